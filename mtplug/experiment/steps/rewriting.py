"""The setups that change the text itself, and so train a model of their own."""

import shutil
from itertools import chain
from pathlib import Path

from mtplug.experiment.steps.text import (
    ALIGNMENT,
    SOURCE,
    TARGET,
    write_lines,
)
from mtplug.io.reading import read_lines
from mtplug.io.writing import text_output
from mtplug.lexicon import load_lexicon
from mtplug.moses.alignment import read_aligned
from mtplug.tagging import Tagger, extract_pairs, join_text, move_particles
from mtplug.tagging.sharing import shared_tagger
from mtplug.translation.engine import rewriting
from mtplug.translation.engine.sentences import Sentence
from mtplug.translation.system import factors_of

REWRITES = {"joined": join_text, "moved": move_particles}


def make_tagger(lexicon: Path | None, factored: bool) -> Tagger:
    return shared_tagger(load_lexicon(lexicon), factors_of(factored))


def rewrite(folder: Path, text: Path, how: str, lexicon: Path | None, factored: bool) -> None:
    REWRITES[how](text / SOURCE, folder / SOURCE, tagger=make_tagger(lexicon, factored))
    shutil.copyfile(text / TARGET, folder / TARGET)


def move(folder: Path, text: Path, alignment: Path, lexicon: Path | None, factored: bool) -> None:
    """Move the particles of a word-aligned text, and their alignment points with them."""
    pairs = read_aligned(text / SOURCE, text / TARGET, alignment / ALIGNMENT)
    tagged = make_tagger(lexicon, factored).tag_lines(read_lines(text / SOURCE))
    with text_output(folder / SOURCE) as source, text_output(folder / ALIGNMENT) as points:
        for pair, pvs in zip(pairs, tagged, strict=True):
            moved, places = rewriting.rewrite(Sentence(list(pair.source)), pvs, rewriting.MOVED)
            print(moved.text, file=source)
            print(*(f"{places[i]}-{j}" for i, j in pair.links), file=points)
    shutil.copyfile(text / TARGET, folder / TARGET)


def add_pairs(
    folder: Path, text: Path, alignment: Path, lexicon: Path | None, factored: bool
) -> None:
    """Append each phrasal verb and its aligned translation as a further sentence pair."""
    inputs = (text / SOURCE, text / TARGET, alignment / ALIGNMENT)
    extract_pairs(*inputs, folder / SOURCE, folder / TARGET, tagger=make_tagger(lexicon, factored))
    for side in (SOURCE, TARGET):
        pairs = list(read_lines(folder / side))
        write_lines(folder / side, chain(read_lines(text / side), pairs))
