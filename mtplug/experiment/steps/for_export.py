"""What an exported system needs besides its engine, to take raw text and give cased text."""

import re
import shutil
from collections.abc import Iterator
from dataclasses import asdict
from itertools import chain, islice
from pathlib import Path

from mtplug.experiment.config import Text
from mtplug.experiment.folder import write_json
from mtplug.experiment.steps.model import read_model
from mtplug.experiment.steps.system import copy_lexicon
from mtplug.experiment.steps.text import SOURCE, TARGET, read_factor
from mtplug.io.reading import read_blocks, read_parallel
from mtplug.translation.engine.index import text_tables
from mtplug.translation.system import RECASER, TRUECASER, WORD, Casing, TextForm
from mtplug.translation.text.recasing import Recaser
from mtplug.translation.text.truecasing import casing_of, train_truecaser

FOR_EXPORT, TEXT_FORM = "for-export", "text.json"
_SINGLE_WORD = re.compile(rb"(?m)^([^ |]+)\S* (?:\[X\] )?\|\|\|")
_SAMPLED_LINES = 5000


def _words_of(model: Path) -> Iterator[str]:
    """The source word of each one-word row, placed where a truecaser trusts its case."""
    _, table = text_tables(read_model(model))[0]
    for block in read_blocks(table):
        yield b" ".join([b"-", *_SINGLE_WORD.findall(block)]).decode(errors="replace")


def gather(
    folder: Path,
    text: Path,
    raw: tuple[Path, Path] | None,
    settings: Text,
    truecasers: Path | None,
    lexicon: Path | None,
    factored: bool,
    model: Path | None,
) -> None:
    """Learn from a prepared `text` and the `raw` files that it was made of.

    Without training text, the `model`'s own words show their usual case.
    """
    copy_lexicon(lexicon, folder)
    casing: Casing = "lower" if settings.lowercase else "natural"
    if truecasers:
        casing = "true"
        shutil.copyfile(truecasers / SOURCE, folder / TRUECASER)
    elif not settings.tokenize:
        casing = casing_of(islice(read_factor(text / SOURCE, WORD), _SAMPLED_LINES))
        if casing == "true":
            known = chain(read_factor(text / SOURCE, WORD), _words_of(model) if model else ())
            train_truecaser(known, folder / TRUECASER)
    if recases := casing_of(islice(read_factor(text / TARGET, WORD), _SAMPLED_LINES)) == "lower":
        pairs = read_parallel(*raw) if raw and not factored else ()
        Recaser.learn(pairs).write(folder / RECASER)
    form = TextForm(settings.language, casing, not settings.tokenize, recases)
    write_json(folder / TEXT_FORM, asdict(form))
