"""Scoring a file of pairs."""

from collections.abc import Iterable

import numpy as np

from mtplug.entailment.model import Model
from mtplug.entailment.pairs import (
    is_spreadsheet,
    needs_rewriting,
    parse_pairs,
    write_for_spreadsheet,
)
from mtplug.entailment.plain_pairs import is_plain, score_plain
from mtplug.entailment.vocabulary import UNKNOWN
from mtplug.io.guard import guarded, record_input
from mtplug.io.reading import StrPath, read_text
from mtplug.io.writing import atomic_output, check_output, text_output
from mtplug.support.arrays import Singles

_SAMPLE = 2000


def _parse(text: str, path: StrPath, model: Model) -> tuple[list[str], list[str], list[str]]:
    """The first words, the second words, and the lines that were passed over above them."""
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


def _write(output: StrPath, first: list[str], second: list[str], scores: Singles) -> None:
    cells = ("%.6f\n" * len(scores) % tuple(scores.tolist())).replace("nan", "").splitlines()
    rows = zip(first, second, cells, strict=True)
    if is_spreadsheet(output):
        write_for_spreadsheet(output, rows)
    else:
        with text_output(output) as stream:
            stream.write("\n".join([*map("\t".join, rows), ""]))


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
    text, title = read_text(path), list[str]()
    if is_plain(text):
        scores, lines = score_plain(model, text, measure, compose)
        if needs_rewriting(output, text):
            rows = str(lines[:-1], "utf-8").split("\n")
            write_for_spreadsheet(output, (row.split("\t") for row in rows))
        else:
            with atomic_output(output) as stream:
                stream.write(lines)
        sample = [line.split("\t") for line in text.split("\n", _SAMPLE)[:-1]]
        first, second = ([pair[side] for pair in sample] for side in range(2))
    else:
        first, second, title = _parse(text, path, model)
        scores = model.score(first, second, measure=measure, compose=compose)
        _write(output, first, second, scores)
    summary = f"Scored {np.isfinite(scores).sum():,} of {len(scores):,} pairs."
    if title:
        shown = ", ".join(repr(line[:40]) for line in title)
        summary += f" Passed over as a title or header: {shown}."
    if _seems_turned(model, first[:_SAMPLE], second[:_SAMPLE], scores[:_SAMPLE]):
        summary += " More are known with the languages the other way round: see --reverse."
    return summary
