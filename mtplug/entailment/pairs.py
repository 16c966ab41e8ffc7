"""Files of word pairs that people edit: pairs to score, dictionaries, gold sets and votes."""

import csv
import io
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np

from mtplug.entailment.arrays import Flags
from mtplug.io.reading import StrPath, read_text
from mtplug.io.sheets import SEPARATORS, Row, as_text_cell, column_name, split_rows
from mtplug.io.writing import text_output
from mtplug.support.errors import InputError

_TITLE_LINES = 5
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_NEEDS_QUOTES = re.compile(r'[",;]')
_HEADER = re.compile(
    r"(?:word_?[12ab]|(?:source|target|src|tgt)(?:_word)?|hyp(?:o|er)nym|narrower|broader)"
)
_LANGUAGE_HEADERS = ({"en", "fr"}, {"english", "french"})
_LABEL_HEADER = re.compile(r"label|gold|class|entail|hyper|answer|truth|value|relation", re.I)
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
    """Whether a row has the usual names of two columns of words, and no label or weight."""
    if len(cells) == 3 and (cells[2].lower() in _VERDICTS or cells[2][:1].isdigit()):
        return False
    names = {column_name(cell.removeprefix("#")) for cell in cells[:2]}
    return names in _LANGUAGE_HEADERS or (len(names) == 2 and all(map(_HEADER.fullmatch, names)))


def _separator(text: str) -> str:
    """A tab, or what most lines hold. Failing that a space, as in MUSE's dictionaries."""
    lines = [line.strip(" \t") for line in text[:100_000].splitlines()]
    lines = [line for line in lines if line and not line.startswith("# ")]
    if any("\t" in line for line in lines):
        return "\t"
    held = (s for s in SEPARATORS if 2 * sum(s in line for line in lines) >= len(lines))
    return next(held, " ")


def _split_at_tabs(text: str) -> list[Row]:
    """Quotes and no-break spaces belong to the words, but for the quotes that spreadsheets add."""
    lines = enumerate(io.StringIO(text, newline=None), 1)
    rows = [(n, [c.strip(" \n") for c in line.split("\t")]) for n, line in lines if line.strip()]
    if '"' not in text:
        return rows
    pairs = [cells[:2] for _, cells in rows if len(cells) > 1]
    always = 2 * sum(all(map(_QUOTED.fullmatch, pair)) for pair in pairs) > len(pairs)

    def unquoted(cell: str) -> str:
        added = _QUOTED.fullmatch(cell) and (always or _NEEDS_QUOTES.search(cell[1:-1]))
        return cell[1:-1].replace('""', '"').strip(" ") if added else cell

    rows = [(number, list(map(unquoted, cells))) for number, cells in rows]
    return [row for row in rows if any(row[1])]


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") or (cells[0].startswith("#") and not any(cells[1:]))


def parse_rows(text: str, path: StrPath) -> tuple[list[Row], list[Row]]:
    """The lines of a text's title, and its other rows but for comments."""
    separator = _separator(text)
    split = _split_at_tabs(text) if separator == "\t" else split_rows(text, separator, path)
    rows = [row for row in split if not _is_comment(row[1])]
    title = list(takewhile(lambda row: sum(map(bool, row[1])) < 2, islice(rows, _TITLE_LINES)))
    del rows[: len(title)]
    if not rows and text.strip():
        raise InputError("no line holds two words", path=path, remedy="put a tab between them")
    for number, cells in rows:
        filled = len(cells) > 1 and cells[0] and cells[1]
        if not filled or "\n" in cells[0] + cells[1] or (separator == " " and any(cells[2:])):
            raise InputError(
                f"expected two words with a tab between them, found {separator.join(cells)[:60]!r}",
                path=path,
                line=number,
                remedy="complete or remove the line",
            )
    return title, rows


def read_rows(path: StrPath, names_column: Callable[[str], object]) -> list[Row]:
    """Each row's line number and cells, of which the first two are words.

    The first row is a header also if `names_column` holds of its third cell.
    """
    _, rows = parse_rows(read_text(path), path)
    if not rows:
        return rows
    first = rows[0][1]
    named = len(first) > 2 and first[2] and names_column(first[2])
    return rows[1:] if named or is_header(first) else rows


def _as_typed(word: str) -> str:
    """Undo `as_text_cell`."""
    return word[1:] if as_text_cell(word[1:]) == word else word


def read_verdicts(
    path: StrPath, names_column: Callable[[str], object] = lambda c: c.lower() not in _VERDICTS
) -> list[tuple[int, str, str, list[bool]]]:
    """Each row's line number, its two words, and the yes or no of each further filled cell."""
    rows = read_rows(path, names_column)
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
        cast = [_VERDICTS[cell.lower()] for cell in cells if cell]
        verdicts.append((number, _as_typed(first), _as_typed(second), cast))
    return verdicts


def read_labelled(path: StrPath) -> LabelledPairs:
    """Read rows of two words and whether the first entails the second."""
    rows = read_verdicts(path, _LABEL_HEADER.search)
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
