"""The lexicon file: see docs/formats/lexicon.md."""

import csv
import hashlib
import re
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import TextIO

from mtplug.errors import InputError
from mtplug.files import StrPath, read_text
from mtplug.lexicon.entry import PROPERTIES, Entry, Lexicon, normal_lemma
from mtplug.resources import LEXICONS
from mtplug.sheets import Sheet, as_text_cell, parse_sheet

FORMAT_VERSION = 1
SHIPPED = LEXICONS / "en.tsv"
MAX_WORDS = 12

_EVIDENCE_COLUMNS = tuple(f"{name}_source" for name in PROPERTIES)
_COLUMNS = ("lemma", *PROPERTIES, "forms", "sources", *_EVIDENCE_COLUMNS)
_CELLS = itemgetter(*_COLUMNS)
_BLANK_ROW = dict.fromkeys(_COLUMNS, "")
_VERSION = re.compile(r"mtplug lexicon format (\d+)", re.IGNORECASE)
_FORM_SEPARATORS = str.maketrans(",;|/", "    ")

SPELLINGS = {True: "yes", False: "no", None: ""}
VALUES = (
    dict.fromkeys(("yes", "y", "true", "1"), True)
    | dict.fromkeys(("no", "n", "false", "0"), False)
    | dict.fromkeys(("", "unknown", "?", "na", "n/a"))
)


def parse_value(cell: str, column: str, path: StrPath, line: int) -> bool | None:
    """Read yes, no or unknown, as people and spreadsheets spell them."""
    if (spelling := cell.lower()) not in VALUES:
        raise InputError(
            f"{column} is {cell!r}", path=path, line=line, remedy="write yes or no, or nothing"
        )
    return VALUES[spelling]


def parse_lexicon_sheet(text: str, path: StrPath) -> Sheet:
    """Split a lexicon into rows, refusing a newer format and a misspelt column."""
    found = _VERSION.search(text, 0, 4096)
    if found and int(found[1]) > FORMAT_VERSION:
        raise InputError(
            f"this lexicon has format version {found[1]}, and mtplug reads up to {FORMAT_VERSION}",
            path=path,
            line=text.count("\n", 0, found.start()) + 1,
            remedy="upgrade mtplug",
        )
    sheet = parse_sheet(text, ["lemma"], path)
    for column in sorted(set(sheet.columns).difference(_COLUMNS)):
        from difflib import get_close_matches

        meant = get_close_matches(column, PROPERTIES, n=1, cutoff=0.75)
        if meant and meant[0] not in sheet.columns:
            raise InputError(
                f"there is a column {column}, but none named {meant[0]}",
                path=path,
                line=len(sheet.preamble) + 1,
                remedy=f"rename it to {meant[0]}, or to something unlike it if it is your own",
            )
    rows = [row for row in sheet.rows if not row[1]["lemma"].startswith("#")]
    return Sheet(sheet.columns, rows, sheet.preamble)


def parse_lemma(cell: str, path: StrPath, line: int) -> str:
    """Read a lemma of two words or more."""
    if cell.startswith("'") and as_text_cell(cell[1:]) == cell:
        cell = cell[1:]
    lemma = normal_lemma(cell)
    if not 0 < lemma.count(" ") < MAX_WORDS:
        raise InputError(
            f"the lemma {cell[:80]!r} does not have 2 to {MAX_WORDS} words",
            path=path,
            line=line,
            remedy="write the whole expression in one cell, as in `call off`",
        )
    return lemma


def parse_forms(cell: str, lemma: str) -> tuple[str, ...]:
    """Read forms of the first word. `calls off, called off` gives `calls` and `called`."""
    words = cell.lower().translate(_FORM_SEPARATORS).split()
    verb, *rest = lemma.split(" ")
    return tuple([word for word in words if word == verb or word not in rest])


def parse_entry(row: Mapping[str, str], path: StrPath, line: int) -> Entry:
    """Read one row of a lexicon."""
    cells = _CELLS(row if row.keys() >= _BLANK_ROW.keys() else {**_BLANK_ROW, **row})
    lemma = parse_lemma(cells[0], path, line)
    return Entry(
        lemma,
        parse_forms(cells[5], lemma),
        parse_value(cells[1], "transitive", path, line),
        parse_value(cells[2], "intransitive", path, line),
        parse_value(cells[3], "separable", path, line),
        parse_value(cells[4], "idiomatic", path, line),
        tuple(cells[6].split()),
        cells[7:],
    )


def repeated_lemma(lemma: str, first_line: int, path: StrPath, line: int) -> InputError:
    """The error for a lemma with a second row."""
    return InputError(
        f"{lemma!r} is a duplicate of line {first_line}",
        path=path,
        line=line,
        remedy="keep one row for each lemma",
    )


def _distinct_entries(sheet: Sheet, path: StrPath) -> Iterator[Entry]:
    seen: dict[str, tuple[int, Entry]] = {}
    for line, row in sheet.rows:
        entry = parse_entry(row, path, line)
        first_line, first = seen.setdefault(entry.lemma, (line, entry))
        if first is entry:
            yield entry
        elif first != entry:
            raise repeated_lemma(entry.lemma, first_line, path, line)


def load_lexicon(path: StrPath | None = None) -> Lexicon:
    """Read a lexicon file, or the shipped one. Only the `lemma` column is required."""
    path = SHIPPED if path is None else path
    text = read_text(path)
    entries = _distinct_entries(parse_lexicon_sheet(text, path), path)
    return Lexicon(entries, hashlib.sha256(text.encode()).hexdigest())


def write_rows(stream: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """Write tab-separated rows whose cells a spreadsheet will not run."""
    writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
    writer.writerows([as_text_cell(str(cell)) for cell in row] for row in rows)


def write_lexicon(stream: TextIO, entries: Iterable[Entry], comments: Iterable[str] = ()) -> None:
    """Write entries in the current format."""
    for comment in (f"mtplug lexicon format {FORMAT_VERSION}", *comments):
        stream.write(f"# {comment}\n")
    write_rows(stream, [_COLUMNS, *map(_row, entries)])


def _row(entry: Entry) -> tuple[str, ...]:
    values = (SPELLINGS[value] for value in entry.properties.values())
    return (entry.lemma, *values, " ".join(entry.forms), " ".join(entry.sources), *entry.evidence)
