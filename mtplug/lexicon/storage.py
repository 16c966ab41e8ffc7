"""The lexicon file: see docs/formats/lexicon.md."""

import csv
import hashlib
import io
import operator
import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import TextIO

from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath, read_text
from mtplug.io.sheets import MAX_SHEET_BYTES, Sheet, as_text_cell, from_text_cell, parse_sheet
from mtplug.lexicon.cells import SPELLINGS, VALUES, parse_forms, parse_lemma, parse_value
from mtplug.lexicon.entry import PROPERTIES, Entry, Lexicon, without_placeholders
from mtplug.lexicon.particles import has_phrasal_shape
from mtplug.support.errors import InputError, refuse_newer
from mtplug.support.resources import LEXICONS

FORMAT_VERSION = 2
SHIPPED = LEXICONS / "en.tsv"

_EVIDENCE_COLUMNS = tuple(f"{name}_source" for name in PROPERTIES)
_VERSION_1_COLUMNS = ("lemma", *PROPERTIES, "forms", "sources", *_EVIDENCE_COLUMNS)
_COLUMNS = (*_VERSION_1_COLUMNS, "remove", "senses")
_VERSION = re.compile(r"mtplug lexicon format (\d{1,9})", re.IGNORECASE)
# `call off yes`: a row that lacks the header's separator.
_RUN_TOGETHER = re.compile(r"\S \S+(?: \S+)??[ ,;]+(?:yes|no|true|false)\b", re.IGNORECASE)
_CITATION = re.compile(r"^to |\b(?:sth|sb)\b")
_JSON = re.compile(r'\s*(?:\[\s*)*[{\[]\s*(?:"|[}\]]\s*$)')
_SHORTEST_ABBREVIATION = 3

# The entries, and whether each is removed.
_Rows = tuple[list[Entry], list[bool]]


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


def _version(text: str, path: StrPath) -> int:
    found = _VERSION.search(text, 0, 4096)
    refuse_newer(version := int(found[1]) if found else FORMAT_VERSION, FORMAT_VERSION, path)
    return version


def read_table_text(path: StrPath) -> str:
    """The text of a lexicon, list or table. JSON would be misread as rows, and so is refused."""
    text = read_text(path, MAX_SHEET_BYTES)
    if _JSON.match(text):
        remedy = "convert it to a table with a column `lemma`; kaikki's files go to --wiktionary"
        raise InputError("this is JSON, not a list or table", path=path, remedy=remedy)
    return text


def parse_lexicon_sheet(text: str, path: StrPath, other_columns: Sequence[str] = ()) -> Sheet:
    """Split a lexicon into rows, refusing a newer format and a misspelt column."""
    version = _version(text, path)
    sheet = parse_sheet(text, ["lemma"], path)
    sheet = replace(sheet, rows=[row for row in sheet.rows if not row[1]["lemma"].startswith("#")])
    _refuse_misspelt(sheet, (*PROPERTIES, *other_columns), path)
    _refuse_run_together(sheet, path)
    # In version 1, a column with one of the later names is the user's own.
    for name in set(_COLUMNS).difference(_VERSION_1_COLUMNS, other_columns) if version < 2 else ():
        for _, row in sheet.rows:
            row.pop(name, None)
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
        senses_cell=from_text_cell(row.get("senses", "")),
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


def _checked_rows(sheet: Sheet, path: StrPath) -> _Rows:
    seen: dict[str, tuple[int, Entry, bool]] = {}
    for line, row in sheet.rows:
        entry = parse_entry(row, path, line)
        removed = bool(parse_value(row.get("remove", ""), "remove", path, line))
        first_line, *first = seen.setdefault(entry.lemma, (line, entry, removed))
        if first != [entry, removed]:
            raise repeated_lemma(entry.lemma, first_line, path, line)
    return [entry for _, entry, _ in seen.values()], [removed for *_, removed in seen.values()]


def _first_line(rest: bytes | memoryview, version: int = FORMAT_VERSION) -> bytes:
    return f"# mtplug lexicon format {version} checksum {zlib.crc32(rest):08x}\n".encode()


def _is_unedited(content: bytes, version: int) -> bool:
    """Whether a lexicon's bytes are just as a build wrote them."""
    return content.startswith(_first_line(memoryview(content)[content.find(b"\n") + 1 :], version))


def is_build_output(path: StrPath) -> bool:
    """Whether this is a lexicon just as a build wrote it, which holds nothing of anyone's own."""
    if not os.path.isfile(path):
        return False
    text = read_text(path, MAX_SHEET_BYTES)
    return _is_unedited(text.encode(), _version(text, path))


def _unchecked_rows(text: str, version: int) -> _Rows | None:
    """Read a file that needs no checks column by column, unless a cell is quoted or guarded."""
    names = _VERSION_1_COLUMNS if version < 2 else _COLUMNS
    body = text.partition("\t".join(names) + "\n")[2]
    if not body or '"' in body:
        return None
    cells = body.replace("\n", "\t").split("\t")
    column = {name: cells[start : -1 : len(names)] for start, name in enumerate(names)}
    if min(column["lemma"]) < "a" and any(cell.startswith("'") for cell in column["lemma"]):
        return None
    empty = [""] * len(column["lemma"])
    words = {cell: tuple(cell.split()) for cell in {*column["forms"], *column["sources"]}}
    entries = map(
        Entry,
        column["lemma"],
        map(words.__getitem__, column["forms"]),
        *(map(VALUES.__getitem__, column[name]) for name in PROPERTIES),
        map(words.__getitem__, column["sources"]),
        zip(*(column[name] for name in _EVIDENCE_COLUMNS), strict=True),
        column.get("senses", empty),
    )
    return list(entries), list(map(bool, column.get("remove", empty)))


@guarded
def load_lexicon(path: StrPath | None = None) -> Lexicon:
    """Read a lexicon file, or the shipped one. Only the `lemma` column is required."""
    path = SHIPPED if path is None else path
    text = read_table_text(path)
    content, version = text.encode(), _version(text, path)
    rows = _unchecked_rows(text, version) if _is_unedited(content, version) else None
    entries, removed = rows or _checked_rows(parse_lexicon_sheet(text, path), path)
    kept = compress(entries, map(operator.not_, removed))
    return Lexicon(kept, hashlib.sha256(content).hexdigest(), compress(entries, removed))


def write_rows(stream: TextIO, rows: Iterable[Iterable[object]], separator: str = "\t") -> None:
    """Write rows whose cells a spreadsheet will not run."""
    writer = csv.writer(stream, delimiter=separator, lineterminator="\n")
    writer.writerows([as_text_cell(str(cell)) for cell in row] for row in rows)


def write_lexicon(stream: TextIO, lexicon: Lexicon, comments: Iterable[str] = ()) -> None:
    """Write a lexicon in the current format."""
    rest = io.StringIO()
    rest.writelines(f"# {comment}\n" for comment in comments)
    write_rows(rest, [_COLUMNS, *(_row(entry, remove="") for entry in lexicon)])
    write_rows(rest, (_row(entry, remove="yes") for entry in lexicon.removed))
    stream.write(_first_line(rest.getvalue().encode()).decode() + rest.getvalue())


def _row(entry: Entry, remove: str) -> tuple[str, ...]:
    values = (SPELLINGS[value] for value in entry.properties.values())
    forms, sources = " ".join(entry.forms), " ".join(entry.sources)
    return (entry.lemma, *values, forms, sources, *entry.evidence, remove, entry.senses_cell)


def as_lexicon(lexicon: Lexicon | StrPath | None) -> Lexicon:
    """A lexicon that is given as itself, as its file, or as None for the shipped one."""
    return lexicon if isinstance(lexicon, Lexicon) else load_lexicon(lexicon)
