"""Files of word pairs that people edit: pairs to score, dictionaries, gold sets and votes."""

import csv
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import dropwhile

import numpy as np

from mtplug.entailment.arrays import Flags
from mtplug.errors import InputError
from mtplug.files import StrPath, read_text
from mtplug.outputs import text_output
from mtplug.sheets import SEPARATORS, Row, as_text_cell, column_name, split_rows

_HEADER = re.compile(
    r"(?:word_?[12ab]|(?:source|target|src|tgt)(?:_word)?|hyp(?:o|er)nym|narrower|broader)"
)
_LANGUAGE_HEADERS = ({"en", "fr"}, {"english", "french"})
_VERDICTS = dict.fromkeys(("true", "1", "1.0", "yes", "y", "t"), True) | dict.fromkeys(
    ("false", "0", "0.0", "no", "n", "f"), False
)


@dataclass(frozen=True, eq=False)
class LabelledPairs:
    """Word pairs, each with whether its first word entails its second."""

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


def is_header(cells: Sequence[str]) -> bool:
    names = {column_name(cell) for cell in cells[:2]}
    return names in _LANGUAGE_HEADERS or (len(names) == 2 and all(map(_HEADER.fullmatch, names)))


def _separator(text: str) -> str:
    """The first separator that most lines hold. Failing that a space, as in MUSE's dictionaries."""
    lines = [line for line in text[:100_000].splitlines() if line.strip() and line[0] != "#"]
    if "\t" in text:
        return "\t"
    held = (s for s in SEPARATORS if 2 * sum(s in line for line in lines) >= len(lines))
    return next(held, " ")


def parse_rows(text: str, path: StrPath) -> list[Row]:
    """The rows of a text, without its title, header and comments."""
    separator = _separator(text)
    split = (row for row in split_rows(text, separator, path) if not _is_comment(row[1]))
    rows = list(dropwhile(lambda row: sum(map(bool, row[1])) < 2, split))  # A title.
    if not rows and text.strip():
        raise InputError("no line holds two words", path=path, remedy="put a tab between them")
    for number, cells in rows:
        if len(cells) < 2 or not all(cells[:2]) or (separator == " " and any(cells[2:])):
            raise InputError(
                f"expected two words with a tab between them, found {separator.join(cells)[:60]!r}",
                path=path,
                line=number,
                remedy="complete or remove the line",
            )
    return rows[1:] if rows and is_header(rows[0][1]) else rows


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") or (cells[0].startswith("#") and not any(cells[1:]))


def read_rows(path: StrPath) -> list[Row]:
    """Each row's line number and cells, of which the first two are words."""
    return parse_rows(read_text(path), path)


def read_verdicts(path: StrPath) -> list[tuple[int, str, str, list[bool]]]:
    """Each row's line number, its two words, and the yes or no of each further filled cell."""
    rows = read_rows(path)
    if rows and any(rows[0][1][2:]) and not any(c.lower() in _VERDICTS for c in rows[0][1][2:]):
        rows = rows[1:]  # A header.
    # A later column that never says yes or no holds notes.
    voting = {0} | {n for _, row in rows for n, c in enumerate(row[2:]) if c.lower() in _VERDICTS}
    verdicts = []
    for number, (first, second, *rest) in rows:
        cells = [cell for place, cell in enumerate(rest) if place in voting]
        if strays := [cell for cell in cells if cell and cell.lower() not in _VERDICTS]:
            raise InputError(
                f"{strays[0][:40]!r} is neither yes nor no",
                path=path,
                line=number,
                remedy="after the two words write True or False, 1 or 0, or yes or no",
            )
        verdicts.append((number, first, second, [_VERDICTS[c.lower()] for c in cells if c]))
    return verdicts


def read_labelled(path: StrPath) -> LabelledPairs:
    """Read rows of two words and whether the first entails the second."""
    rows = read_verdicts(path)
    for number, _, _, labels in rows:
        if len(labels) != 1:
            raise InputError(
                f"expected one label after the two words, found {len(labels)}",
                path=path,
                line=number,
                remedy="give each pair a True or a False",
            )
    return LabelledPairs.of((first, second, labels[0]) for _, first, second, labels in rows)


def write_labelled(
    pairs: LabelledPairs, path: StrPath, *, inputs: Iterable[StrPath | None] = ()
) -> None:
    """Write a gold set, or candidates for judges to open in a spreadsheet."""
    rows = ((as_text_cell(a), as_text_cell(b), label) for a, b, label in pairs.rows())
    with text_output(path, inputs=inputs) as stream:
        csv.writer(stream, delimiter="\t", lineterminator="\n").writerows(rows)
