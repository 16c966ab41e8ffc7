"""Scoring a file of pairs."""

import re
from collections.abc import Iterable

import numpy as np

from mtplug.entailment.model import Model
from mtplug.entailment.pairs import is_spreadsheet, parse_pairs, word_columns, write_for_spreadsheet
from mtplug.entailment.vocabulary import UNKNOWN
from mtplug.io.guard import guarded, record_input
from mtplug.io.reading import StrPath, read_text
from mtplug.io.writing import check_output, text_output
from mtplug.support.arrays import Singles

_PLAIN_CELL = r"""[^\s"#'\[{][^\t\n\r]*+(?<! )"""
_PLAIN_LINES = re.compile(rf"(?:{_PLAIN_CELL}\t{_PLAIN_CELL}\n)++")
_SAMPLE = 2000


def _read(path: StrPath, model: Model) -> tuple[list[str], list[str], list[str]]:
    """The first words, the second words, and the lines that were passed over above them."""
    text = read_text(path)
    # Programs write such files, and one split reads a million pairs several times as fast.
    if _PLAIN_LINES.fullmatch(text):
        cells = text[:-1].replace("\n", "\t").split("\t")
        if not word_columns(cells[:2]):
            return cells[::2], cells[1::2], []
    title, header, rows = parse_pairs(text, path)
    pairs = [cells for _, cells in rows]
    # Two words that look like a header are a pair if the model knows both.
    if len(header) == 2 and not np.isnan(model.score(header[:1], header[1:], compose=False)):
        pairs.insert(0, header)
    elif header:
        title.append(" ".join(header))
    return [pair[0] for pair in pairs], [pair[1] for pair in pairs], title


def _seems_turned(model: Model, first: list[str], second: list[str], scores: Singles) -> bool:
    rows = np.minimum(model.target.vocabulary.rows(first), model.source.vocabulary.rows(second))
    return bool((rows != UNKNOWN).sum() > np.isfinite(scores).sum())


@guarded
def score_file(
    model: Model,
    path: StrPath,
    output: StrPath,
    *,
    measure: str = "default",
    compose: bool = True,
    inputs: Iterable[StrPath | None] = (),
) -> str:
    """Write each pair of a file with its score as a third column, and return a summary."""
    record_input(path, *inputs)
    check_output(output)
    first, second, title = _read(path, model)
    scores = model.score(first, second, measure=measure, compose=compose)
    cells = ("%.6f\n" * len(scores) % tuple(scores.tolist())).replace("nan", "").splitlines()
    rows = zip(first, second, cells, strict=True)
    if is_spreadsheet(output):
        write_for_spreadsheet(output, rows)
    else:
        with text_output(output) as stream:
            stream.write("\n".join([*map("\t".join, rows), ""]))
    summary = f"Scored {np.isfinite(scores).sum():,} of {len(scores):,} pairs."
    if title:
        shown = ", ".join(repr(line[:40]) for line in title)
        summary += f" Passed over as a title or header: {shown}."
    if _seems_turned(model, first[:_SAMPLE], second[:_SAMPLE], scores[:_SAMPLE]):
        summary += " More are known with the languages the other way round: see --reverse."
    return summary
