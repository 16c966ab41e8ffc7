"""The lexicon file: see docs/formats/lexicon.md."""

import csv
import hashlib
import io
import re
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TextIO

from mtplug.io.reading import StrPath, read_text
from mtplug.io.sheets import MAX_SHEET_BYTES, Sheet, as_text_cell, parse_sheet
from mtplug.lexicon.cells import SPELLINGS, VALUES, parse_forms, parse_lemma, parse_value
from mtplug.lexicon.entry import PROPERTIES, Entry, Lexicon, without_placeholders
from mtplug.lexicon.particles import has_phrasal_shape
from mtplug.support.errors import InputError
from mtplug.support.resources import LEXICONS

FORMAT_VERSION = 1
SHIPPED = LEXICONS / "en.tsv"

_EVIDENCE_COLUMNS = tuple(f"{name}_source" for name in PROPERTIES)
_COLUMNS = ("lemma", *PROPERTIES, "forms", "sources", *_EVIDENCE_COLUMNS)
_VERSION = re.compile(r"mtplug lexicon format (\d{1,9})", re.IGNORECASE)
# `call off yes`: a row that lacks the header's separator.
_RUN_TOGETHER = re.compile(r"\S \S+(?: \S+)??[ ,;]+(?:yes|no|true|false)\b", re.IGNORECASE)
_CITATION = re.compile(r"^to |\b(?:sth|sb)\b")
_SHORTEST_ABBREVIATION = 3


def _refuse_misspelt(sheet: Sheet, names: Sequence[str], path: StrPath) -> None:
    """A column that is passed over would leave its property unknown, and so off, without a word."""
    for column in sorted(set(sheet.columns).difference(_COLUMNS, names)):
        from difflib import get_close_matches

        stem = column.rstrip(".")
        meant = [n for n in names if len(stem) >= _SHORTEST_ABBREVIATION and n.startswith(stem)]
        meant += get_close_matches(column[:100], names, n=1, cutoff=0.75)
        if meant and meant[0] not in sheet.columns:
            raise InputError(
                f"there is a column {column}, but none named {meant[0]}",
                path=path,
                line=sheet.header_line,
                remedy=f"rename it to {meant[0]}, or to something unlike it if it is your own",
            )


def _refuse_run_together(sheet: Sheet, path: StrPath) -> None:
    names = [name for name in PROPERTIES if name in sheet.columns]
    for line, row in sheet.rows if names else ():
        if not any(row[name] for name in names) and _RUN_TOGETHER.search(row["lemma"][:200]):
            raise InputError(
                f"the lemma {row['lemma'][:80]!r} has run into its values",
                path=path,
                line=line,
                remedy="separate the cells as the header does",
            )


def parse_lexicon_sheet(text: str, path: StrPath, other_columns: Sequence[str] = ()) -> Sheet:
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
    sheet = replace(sheet, rows=[row for row in sheet.rows if not row[1]["lemma"].startswith("#")])
    _refuse_misspelt(sheet, (*PROPERTIES, *other_columns), path)
    _refuse_run_together(sheet, path)
    return sheet


def parse_entry(row: Mapping[str, str], path: StrPath, line: int) -> Entry:
    """Read one row of a lexicon."""
    lemma = parse_lemma(row["lemma"], path, line)
    if _CITATION.search(lemma) and has_phrasal_shape(plain := without_placeholders(lemma)):
        problem = f"the lemma {lemma!r} would match those very words alone"
        raise InputError(problem, path=path, line=line, remedy=f"write `{plain}`")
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
    text = read_text(path, MAX_SHEET_BYTES)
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


def as_lexicon(lexicon: Lexicon | StrPath | None) -> Lexicon:
    """A lexicon that is given as itself, as its file, or as None for the shipped one."""
    return lexicon if isinstance(lexicon, Lexicon) else load_lexicon(lexicon)
