"""The setups that change the text itself, and so train a model of their own."""

import shutil
from itertools import chain
from pathlib import Path

from mtplug.experiment.steps.text import (
    ALIGNMENT,
    SOURCE,
    TARGET,
    WORDS,
    factors_of,
    write_lines,
)
from mtplug.io.reading import read_lines
from mtplug.lexicon import load_lexicon
from mtplug.tagging import Tagger, extract_pairs, join_text, move_particles

REWRITES = {"joined": join_text, "moved": move_particles}


def make_tagger(lexicon: Path | None, factored: bool) -> Tagger:
    return Tagger(load_lexicon(lexicon), factors=factors_of(factored))


def rewrite(folder: Path, text: Path, how: str, lexicon: Path | None, factored: bool) -> None:
    REWRITES[how](text / SOURCE, folder / SOURCE, tagger=make_tagger(lexicon, factored))
    for name in (TARGET, WORDS):
        if (text / name).exists():
            shutil.copyfile(text / name, folder / name)


def add_pairs(
    folder: Path, text: Path, alignment: Path, lexicon: Path | None, factored: bool
) -> None:
    """Append each phrasal verb and its aligned translation as a further sentence pair."""
    inputs = (text / SOURCE, text / TARGET, alignment / ALIGNMENT)
    extract_pairs(*inputs, folder / SOURCE, folder / TARGET, tagger=make_tagger(lexicon, factored))
    for side in (SOURCE, TARGET):
        write_lines(folder / side, chain(read_lines(text / side), read_lines(folder / side)))
