"""The lexicon file: see docs/formats/lexicon.md."""

import csv
import hashlib
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping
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
_VERSION = re.compile(r"mtplug lexicon format (\d+)", re.IGNORECASE)
_NOT_WORDS = re.compile(r"[<>*|\x00-\x1f\u200b\ufeff]")
_FORM_SEPARATORS = str.maketrans(",;|/", "    ")

SPELLINGS = {True: "yes", False: "no", None: ""}
VALUES = (
    dict.fromkeys(("yes", "y", "true", "1"), True)
    | dict.fromkeys(("no", "n", "false", "0"), False)
    | dict.fromkeys(("", "unknown", "?", "na", "n/a", "nan"))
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


def _unguarded(cell: str) -> str:
    """Undo `as_text_cell`."""
    return cell[1:] if cell.startswith("'") and as_text_cell(cell[1:]) == cell else cell


def parse_lemma(cell: str, path: StrPath, line: int) -> str:
    """Read a lemma of two words or more."""
    lemma = normal_lemma(_unguarded(cell))
    if not 0 < lemma.count(" ") < MAX_WORDS:
        raise InputError(
            f"the lemma {cell[:80]!r} does not have 2 to {MAX_WORDS} words",
            path=path,
            line=line,
            remedy="write the whole expression in one cell, as in `call off`",
        )
    if found := _NOT_WORDS.search(lemma):
        raise InputError(
            f"the lemma {cell[:80]!r} holds {found[0]!r}, so it would match nothing",
            path=path,
            line=line,
            remedy="remove the markup or the invisible character",
        )
    return lemma


def parse_forms(cell: str, lemma: str) -> tuple[str, ...]:
    """Read forms of the first word. `calls off, called off` gives `calls` and `called`."""
    words = _unguarded(cell).lower().translate(_FORM_SEPARATORS).split()
    verb, *rest = lemma.split(" ")
    return tuple([word for word in words if word == verb or word not in rest])


def parse_entry(row: Mapping[str, str], path: StrPath, line: int) -> Entry:
    """Read one row of a lexicon."""
    lemma = parse_lemma(row["lemma"], path, line)
    return Entry(
        lemma,
        parse_forms(row.get("forms", ""), lemma),
        sources=tuple(row.get("sources", "").split()),
        evidence=tuple(row.get(column, "") for column in _EVIDENCE_COLUMNS),
        **{name: parse_value(row.get(name, ""), name, path, line) for name in PROPERTIES},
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


def _first_line(rest: str) -> str:
    return f"# mtplug lexicon format {FORMAT_VERSION} checksum {zlib.crc32(rest.encode()):08x}"


def _unedited_entries(text: str) -> Iterator[Entry] | None:
    """A file that is just as it was written needs no checks, and is read column by column."""
    first_line, _, rest = text.partition("\n")
    body = rest.partition("\t".join(_COLUMNS) + "\n")[2]
    if first_line != _first_line(rest) or not body or '"' in body or "\n'" in rest:
        return None
    cells = body[:-1].replace("\n", "\t").split("\t")
    column = {name: cells[start :: len(_COLUMNS)] for start, name in enumerate(_COLUMNS)}
    words = {cell: tuple(cell.split()) for cell in {*column["forms"], *column["sources"]}}
    return map(
        Entry,
        column["lemma"],
        map(words.__getitem__, column["forms"]),
        *(map(VALUES.__getitem__, column[name]) for name in PROPERTIES),
        map(words.__getitem__, column["sources"]),
        zip(*(column[name] for name in _EVIDENCE_COLUMNS), strict=True),
    )


def load_lexicon(path: StrPath | None = None) -> Lexicon:
    """Read a lexicon file, or the shipped one. Only the `lemma` column is required."""
    path = SHIPPED if path is None else path
    text = read_text(path)
    entries = _unedited_entries(text) or _distinct_entries(parse_lexicon_sheet(text, path), path)
    return Lexicon(entries, hashlib.sha256(text.encode()).hexdigest())


def write_rows(stream: TextIO, rows: Iterable[Iterable[object]]) -> None:
    """Write tab-separated rows whose cells a spreadsheet will not run."""
    writer = csv.writer(stream, delimiter="\t", lineterminator="\n")
    writer.writerows([as_text_cell(str(cell)) for cell in row] for row in rows)


def write_lexicon(stream: TextIO, entries: Iterable[Entry], comments: Iterable[str] = ()) -> None:
    """Write entries in the current format."""
    rest = io.StringIO()
    rest.writelines(f"# {comment}\n" for comment in comments)
    write_rows(rest, [_COLUMNS, *map(_row, entries)])
    stream.write(f"{_first_line(rest.getvalue())}\n{rest.getvalue()}")


def _row(entry: Entry) -> tuple[str, ...]:
    values = (SPELLINGS[value] for value in entry.properties.values())
    return (entry.lemma, *values, " ".join(entry.forms), " ".join(entry.sources), *entry.evidence)
