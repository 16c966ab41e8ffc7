"""Files of word pairs that people edit: pairs to score, dictionaries, gold sets and votes."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, takewhile
from pathlib import PurePath
from typing import Any, NamedTuple

from mtplug.io.reading import StrPath
from mtplug.io.sheets import (
    YES_OR_NO,
    Row,
    as_text_cell,
    column_name,
    find_separator,
    from_text_cell,
    split_headerless,
)
from mtplug.io.writing import text_output
from mtplug.support.errors import InputError

_TITLE_LINES = 5
_SPECIAL_IN_A_SPREADSHEET = re.compile(r'[\t\n][=+\-@]|"')
_JSON = re.compile(r'\s*(?:\{\s*"|\[\s*[\[{"])')
_FIRST_WORD = re.compile(r"word_?[1a]|(?:source|src)(?:_word)?|hyponym|narrower")
_SECOND_WORD = re.compile(r"word_?[2b]|(?:target|tgt)(?:_word)?|hypernym|broader")
_LANGUAGE = re.compile(
    r"ar|bg|cs|de|en|es|fr|it|ru|zh"
    r"|arabic|bulgarian|chinese|czech|english|french|german|italian|russian|spanish"
)


class PairFile(NamedTuple):
    """A file's rows. The two words come first, wherever a header put them."""

    title: list[str]
    header: list[str]
    """The header's cells, in the order of the rows' cells. Empty if there is none."""
    rows: list[Row]


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith("# ") or (cells[0].startswith("#") and not any(cells[1:]))


def word_columns(cells: Sequence[str]) -> list[int]:
    """Where a header names the first and the second word. Empty for a row that is no header."""
    if any(cell.lower() in YES_OR_NO or cell[:1].isdigit() for cell in cells[2:3]):
        return []
    names = [column_name(cell.removeprefix("#")) for cell in cells]
    first, second, languages = (
        [place for place, name in enumerate(names) if pattern.fullmatch(name)]
        for pattern in (_FIRST_WORD, _SECOND_WORD, _LANGUAGE)
    )
    if first and second:
        return [first[0], second[0]]
    return languages if len({names[place] for place in languages}) == len(languages) == 2 else []


def _words_first(rows: list[Row], places: list[int]) -> list[Row]:
    """Move the words' columns to the front, and drop row numbers that stood before them."""
    header = rows[0][1]
    numbering = header[0].lower() in ("", "#", "id", "no", "no.", "index")
    start = 1 if numbering else 0
    order = places + [place for place in range(start, len(header)) if place not in places]
    padded = ((number, cells + [""] * (len(header) - len(cells))) for number, cells in rows)
    return [(n, [cells[place] for place in order] + cells[len(header) :]) for n, cells in padded]


def parse_pairs(
    text: str, path: StrPath, names_value: Callable[[str], object] = lambda cell: False
) -> PairFile:
    """Parse rows of two words and any further cells, passing over a title and comments.

    The first row is a header if it names both words' columns, or if `names_value` holds of its
    third cell.
    """
    if _JSON.match(text):
        raise InputError("this is JSON", path=path, remedy="give a row of two words for each pair")
    separator = find_separator(text)
    rows = [row for row in split_headerless(text, separator, path) if not _is_comment(row[1])]
    title = list(takewhile(lambda row: sum(map(bool, row[1])) < 2, islice(rows, _TITLE_LINES)))
    del rows[: len(title)]
    if not rows and text.strip():
        raise InputError("no line holds two words", path=path, remedy="put a tab between them")
    top = rows[0][1] if rows else []
    if places := word_columns(top):
        rows = _words_first(rows, places)
    header = rows.pop(0)[1] if places or any(map(names_value, filter(None, top[2:3]))) else []
    for number, cells in rows:
        filled = len(cells) > 1 and cells[0] and cells[1]
        if not filled or "\n" in cells[0] + cells[1] or (separator == " " and any(cells[2:])):
            raise InputError(
                f"expected two words with a tab between them, found {separator.join(cells)[:60]!r}",
                path=path,
                line=number,
                remedy="complete or remove the line",
            )
        cells[:2] = map(from_text_cell, cells[:2])
    return PairFile(["".join(cells) for _, cells in title], header, rows)


def is_spreadsheet(path: StrPath) -> bool:
    """Whether a spreadsheet program would open a file of this name."""
    return not {".csv", ".tsv", ".xls"}.isdisjoint(PurePath(str(path).lower()).suffixes)


def _separator_for(path: StrPath) -> str:
    return "," if ".csv" in PurePath(str(path).lower()).suffixes else "\t"


def needs_rewriting(path: StrPath, text: str) -> bool:
    """Whether trimmed cells with tabs between them would look different in a file of this name."""
    return is_spreadsheet(path) and (
        _separator_for(path) != "\t" or bool(_SPECIAL_IN_A_SPREADSHEET.search(f"\n{text}"))
    )


def write_for_spreadsheet(path: StrPath, rows: Iterable[Sequence[Any]]) -> None:
    """Write two words and a value a row, so that no word is run as a formula."""
    with text_output(path) as stream:
        writer = csv.writer(stream, delimiter=_separator_for(path), lineterminator="\n")
        writer.writerows((as_text_cell(a), as_text_cell(b), value) for a, b, value in rows)
