"""Reading tables that people edit, however a spreadsheet or an editor has saved them."""

import csv
import io
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from mtplug.io.reading import StrPath, read_text
from mtplug.support.errors import InputError

SEPARATORS = "\t,;|"
MAX_SHEET_BYTES = 64 << 20
MAX_COLUMNS = 500
_HEADER_SEARCH_ROWS = 200
# A `#` that is a whole cell heads a column of row numbers.
_COMMENT = re.compile(rf' *"?#(?!"?[{SEPARATORS}])')

#: Yes and no as people and spreadsheets spell them, in lower case.
YES_OR_NO = dict.fromkeys(("yes", "y", "true", "t", "1", "1.0"), True) | dict.fromkeys(
    ("no", "n", "false", "f", "0", "0.0"), False
)
# Those least likely inside a cell come first. CELEX separates its fields with backslashes.
_HEADERLESS_SEPARATORS = "\\;|,"
_QUOTED = re.compile(r'"(?:[^"]|"")*+"')
_NEEDS_QUOTES = re.compile(r'[",;]')
_SAMPLE_CHARACTERS = 100_000

Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Sheet:
    """A table's header, the line that it stands on, and its rows with their line numbers."""

    columns: tuple[str, ...]
    header_line: int
    rows: list[tuple[int, dict[str, str]]]


def column_name(cell: str) -> str:
    """Fold a header cell: `Idiomatic Source` and `idiomatic-source` are `idiomatic_source`."""
    return re.sub(r"[\s_-]+", "_", cell.strip().casefold())


def split_rows(text: str, separator: str, path: StrPath) -> Iterator[Row]:
    """Yield each row that is not empty, as its line number and trimmed cells."""
    number = 1

    def lines() -> Iterator[str]:
        for at, line in enumerate(io.StringIO(text, newline=None), 1):
            # A quote in a comment must not swallow the rows below it.
            yield line.replace('"', "") if at == number and line.startswith("# ") else line

    # CELEX, which separates with backslashes, marks stress with a quote.
    quote = None if separator == "\\" else '"'
    reader = csv.reader(
        lines(), delimiter=separator, quotechar=quote, skipinitialspace=True, strict=True
    )
    try:
        for cells in reader:
            if reader.line_num > number and any("\t" in cell and "\n" in cell for cell in cells):
                raise csv.Error("a quoted cell runs on into the next row")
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
    # A comment may list the columns too, so it is the header only if nothing else is.
    for number, line in sorted(enumerate(lines, 1), key=lambda row: bool(_COMMENT.match(row[1]))):
        for separator in sorted(SEPARATORS, key=line.count, reverse=True):
            names = {column_name(cell.strip().strip('"')) for cell in line.split(separator)}
            if names.issuperset(required):
                return separator, number
    raise InputError(
        f"no header row names the column(s) {', '.join(required)}",
        path=path,
        remedy="add a header, and separate cells with tabs, commas or semicolons",
    )


def _check_header(columns: tuple[str, ...], path: StrPath, line: int) -> None:
    names = list(filter(None, columns))
    if len(names) > MAX_COLUMNS:
        problem = f"the header names more than the limit of {MAX_COLUMNS} columns"
        raise InputError(problem, path=path, line=line, remedy="remove those that are not needed")
    if repeated := [name for name in names if names.count(name) > 1]:
        problem = f"two columns are named {repeated[0]}"
        raise InputError(problem, path=path, line=line, remedy="rename or remove one")


def parse_sheet(text: str, required: Collection[str], path: StrPath) -> Sheet:
    """Parse the text of a table whose header names the `required` columns, in any order or case."""
    separator, header_line = _find_header(text, required, path)
    lines = islice(io.StringIO(text, newline=None), header_line - 1, None)
    body = split_rows("\n" * (header_line - 1) + "".join(lines), separator, path)
    columns = tuple(map(column_name, next(body, (0, []))[1]))
    if not set(columns).issuperset(required):
        problem = f"the header's quotes hide the column(s) {', '.join(required)}"
        raise InputError(problem, path=path, line=header_line, remedy="remove the quotes")
    _check_header(columns, path, header_line)
    rows = []
    blank = dict.fromkeys(columns, "")
    for number, cells in body:
        if cells[0].startswith("#"):
            continue
        if any(cells[len(columns) :]):
            raise InputError(
                f"this row has {len(cells)} cells, but the header has {len(columns)}",
                path=path,
                line=number,
                remedy="remove the extra cells, or quote the cell that holds the separator",
            )
        rows.append((number, blank | dict(zip(columns, cells, strict=False))))
    return Sheet(columns, header_line, rows)


def read_sheet(path: StrPath, required: Collection[str]) -> Sheet:
    """Read a table with a header. Titles, `#` comments and empty rows are passed over."""
    return parse_sheet(read_text(path, MAX_SHEET_BYTES), required, path)


def find_separator(text: str) -> str:
    """What separates the cells of a headerless table: a tab, what most lines hold, or a space."""
    lines = [line.strip(" \t") for line in text[:_SAMPLE_CHARACTERS].splitlines()]
    lines = [line for line in lines if line and not line.startswith("# ")]
    if any("\t" in line for line in lines):
        return "\t"
    holding = {mark: sum(mark in line for line in lines) for mark in _HEADERLESS_SEPARATORS}
    commonest = max(holding, key=holding.__getitem__)
    return commonest if 2 * holding[commonest] >= len(lines) else " "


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


def split_headerless(text: str, separator: str, path: StrPath) -> Iterable[Row]:
    """Like `split_rows`, but for scripts' output too, in which only a tab ends a cell."""
    return _split_at_tabs(text) if separator == "\t" else split_rows(text, separator, path)


def parse_headerless(text: str, path: StrPath) -> list[Row]:
    """The rows of a table that may have no header, without comments and empty rows."""
    rows = split_headerless(text, find_separator(text), path)
    return [(number, cells) for number, cells in rows if not cells[0].startswith("#")]


def as_text_cell(text: str) -> str:
    """Keep a spreadsheet from running a cell as a formula."""
    return f"'{text}" if text.lstrip().startswith(("=", "+", "-", "@")) else text


def from_text_cell(cell: str) -> str:
    """Undo `as_text_cell`."""
    return cell[1:] if cell.startswith("'") and as_text_cell(cell[1:]) == cell else cell
