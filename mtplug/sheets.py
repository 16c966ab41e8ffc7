"""Reading tables that people edit, however a spreadsheet or an editor has saved them."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import islice

from mtplug.errors import InputError
from mtplug.files import StrPath, read_text

SEPARATORS = "\t,;|"
_HEADER_SEARCH_ROWS = 200

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """A table's header, its rows with their line numbers, and what stood above the header."""

    columns: tuple[str, ...]
    rows: list[tuple[int, dict[str, str]]]
    preamble: list[str]


def column_name(cell: str) -> str:
    """Fold a header cell: `Idiomatic Source` and `idiomatic-source` are `idiomatic_source`."""
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())


def split_rows(text: str, separator: str, path: StrPath) -> Iterator[Row]:
    """Yield each row that is not empty, as its line number and trimmed cells."""
    lines = io.StringIO(text, newline=None)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    number = 1
    try:
        for cells in reader:
            if any(cells := [cell.strip() for cell in cells]):
                yield number, cells
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"cannot split this row ({error})",
            path=path,
            line=number,
            remedy='check its quotes: a cell that starts with " must end with one',
        ) from error


def _find_header(text: str, required: Collection[str], path: StrPath) -> tuple[str, int]:
    """The separator and line number of the first row that names every required column."""
    lines = islice(io.StringIO(text, newline=None), _HEADER_SEARCH_ROWS)
    for number, line in enumerate(lines, 1):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            names = {column_name(cell.strip().strip('"')) for cell in line.split(separator)}
            if names.issuperset(required):
                return separator, number
    raise InputError(
        f"no header row names the column(s) {', '.join(required)}",
        path=path,
        remedy="add a header, and separate cells with tabs, commas or semicolons",
    )


def parse_sheet(text: str, required: Collection[str], path: StrPath) -> Sheet:
    """Parse the text of a table whose header names the `required` columns, in any order or case."""
    separator, header_line = _find_header(text, required, path)
    lines = io.StringIO(text, newline=None)
    preamble = [line.rstrip("\n") for line in islice(lines, header_line - 1)]
    body = split_rows("\n" * len(preamble) + lines.read(), separator, path)
    columns = tuple(map(column_name, next(body)[1]))
    if repeated := [name for name in columns if name and columns.count(name) > 1]:
        raise InputError(
            f"two columns are named {repeated[0]}",
            path=path,
            line=header_line,
            remedy="rename or remove one",
        )
    rows = []
    blank = dict.fromkeys(columns, "")
    for number, cells in body:
        if any(cells[len(columns) :]) and not cells[0].startswith("#"):
            raise InputError(
                f"this row has {len(cells)} cells, but the header has {len(columns)}",
                path=path,
                line=number,
                remedy="remove the extra cells, or quote the cell that holds the separator",
            )
        if not cells[0].startswith("#"):
            rows.append((number, blank | dict(zip(columns, cells, strict=False))))
    return Sheet(columns, rows, preamble)


def read_sheet(path: StrPath, required: Collection[str]) -> Sheet:
    """Read a table with a header. Titles, `#` comments and empty rows are passed over."""
    return parse_sheet(read_text(path), required, path)


def as_text_cell(text: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text
