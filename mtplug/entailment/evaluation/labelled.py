"""Word pairs with one label, or with the votes of several judges."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from mtplug.entailment.pairs import parse_pairs, write_for_spreadsheet
from mtplug.io.guard import guarded, record_input
from mtplug.io.reading import StrPath, read_text
from mtplug.io.sheets import YES_OR_NO, Row
from mtplug.support.arrays import Flags
from mtplug.support.errors import InputError

Votes = dict[tuple[str, str], list[bool]]

_LABEL_HEADER = re.compile(r"label|gold|class|entail|hyper|answer|truth|value|relation", re.I)


@dataclass(frozen=True, eq=False)
class LabelledPairs:
    """Word pairs, each with a label that says whether its first word entails its second."""

    first: Sequence[str]
    second: Sequence[str]
    labels: Flags

    @classmethod
    def of(cls, rows: Iterable[tuple[str, str, bool]]) -> "LabelledPairs":
        rows = list(rows)
        labels = np.array([row[2] for row in rows], bool)
        return cls([row[0] for row in rows], [row[1] for row in rows], labels)

    def rows(self) -> list[tuple[str, str, bool]]:
        return list(zip(self.first, self.second, self.labels.tolist(), strict=True))


def _verdict_columns(header: list[str], rows: list[Row]) -> set[int]:
    """A column that never says yes or no holds notes, unless the labels are expected in it."""
    voting = {n for _, row in rows for n, cell in enumerate(row[2:]) if cell.lower() in YES_OR_NO}
    named = {n for n, name in enumerate(header[2:]) if _LABEL_HEADER.match(name)}
    return (voting & named or voting) if header and voting else voting | {0}


def _read_verdicts(
    path: StrPath, names_value: Callable[[str], object]
) -> list[tuple[int, str, str, list[bool]]]:
    """Each row's line number, its two words, and the yes or no of each further filled cell."""
    _, header, rows = parse_pairs(read_text(path), path, names_value)
    columns, verdicts = _verdict_columns(header, rows), []
    for number, (first, second, *rest) in rows:
        cells = [cell for place, cell in enumerate(rest) if cell and place in columns]
        if strays := [cell for cell in cells if cell.lower() not in YES_OR_NO]:
            raise InputError(
                f"{strays[0][:40]!r} is neither yes nor no",
                path=path,
                line=number,
                remedy="after the two words write True or False, 1 or 0, or yes or no",
            )
        verdicts.append((number, first, second, [YES_OR_NO[cell.lower()] for cell in cells]))
    return verdicts


@guarded
def read_votes(paths: Iterable[StrPath]) -> Votes:
    """Read each pair's votes from files in which a judge has a column, a row or a whole file."""
    votes: Votes = defaultdict(list)
    for path in paths:
        for _, first, second, cast in _read_verdicts(path, lambda c: c.lower() not in YES_OR_NO):
            votes[first, second] += cast
    return dict(votes)


@guarded
def read_labelled(path: StrPath) -> LabelledPairs:
    """Read rows of two words and a label that says whether the first entails the second."""
    rows = _read_verdicts(path, _LABEL_HEADER.search)
    for number, _, _, labels in rows:
        if len(labels) != 1:
            raise InputError(
                f"expected one label after the two words, found {len(labels)}",
                path=path,
                line=number,
                remedy="give each pair a True or a False",
            )
    return LabelledPairs.of((first, second, labels[0]) for _, first, second, labels in rows)


@guarded
def write_labelled(
    pairs: LabelledPairs, path: StrPath, *, inputs: Iterable[StrPath | None] = ()
) -> None:
    """Write labelled pairs, as a gold set or for judges to open in a spreadsheet."""
    record_input(*inputs)
    write_for_spreadsheet(path, pairs.rows())
