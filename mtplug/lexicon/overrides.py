"""A maintainer's overrides file: reading it, putting it in force, and recording decisions in it."""

import codecs
import csv
import fcntl
import io
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from mtplug.io.reading import StrPath, open_input
from mtplug.io.sheets import SEPARATORS, as_text_cell
from mtplug.io.writing import blaming, text_output
from mtplug.lexicon.cells import parse_forms, parse_lemma, parse_value
from mtplug.lexicon.entry import PROPERTIES, Lexicon
from mtplug.lexicon.evidence import OVERRIDE, Record
from mtplug.lexicon.slips import KnownLemmas
from mtplug.lexicon.storage import (
    parse_entry,
    parse_lexicon_sheet,
    read_table_text,
    repeated_lemma,
)
from mtplug.support.errors import InputError

_OWN_COLUMNS = ("remove", "confirmed")
_NEW_FILE = "\t".join(("lemma", *PROPERTIES, *_OWN_COLUMNS)) + "\n"


class Override(NamedTuple):
    record: Record
    line: int
    remove: bool
    confirmed: bool


def _without_overrides(record: Record) -> Record:
    claims = tuple(claim for claim in record.claims if claim.basis != OVERRIDE)
    senses = tuple(sense for sense in record.senses if OVERRIDE not in sense.sources)
    return replace(record, claims=claims, senses=senses)


@dataclass
class Overrides:
    """The rows of an overrides file, by lemma."""

    rows: dict[str, Override] = field(default_factory=dict)
    path: StrPath | None = None

    def refuse_slips(self, known: KnownLemmas) -> None:
        for lemma, row in self.rows.items():
            if not row.confirmed and (meant := known.meant_by(lemma)):
                raise InputError(
                    f"no source lists {lemma!r}, which looks like a slip for {meant!r}",
                    path=self.path,
                    line=row.line,
                    remedy="correct it, or write yes in a column `confirmed` if you mean it",
                )

    def apply(self, records: Iterable[Record]) -> list[Record]:
        """Put the overrides in, in place of any for the same lemma in an extended lexicon."""
        result = [row.record for row in self.rows.values()]
        for record in records:
            if record.lemma not in self.rows:
                result.append(record)
            elif record.source != OVERRIDE:
                result.append(_without_overrides(record))
        return result

    def removed(self, base: Lexicon) -> set[str]:
        """The lemmas that are removed here, or in the extended lexicon and have no row here."""
        earlier = {entry.lemma for entry in base.removed} - self.rows.keys()
        return earlier | {lemma for lemma, row in self.rows.items() if row.remove}


def _parse(text: str, path: StrPath) -> Overrides:
    overrides = Overrides(path=path)
    for line, row in parse_lexicon_sheet(text, path, _OWN_COLUMNS).rows:
        entry = parse_entry(row, path, line)
        if entry.lemma in overrides.rows:
            raise repeated_lemma(entry.lemma, overrides.rows[entry.lemma].line, path, line)
        findings = [(name, getattr(entry, name), OVERRIDE) for name in PROPERTIES if row.get(name)]
        forms = parse_forms(row.get("forms", ""), entry.lemma)
        senses = (replace(sense, sources=()) for sense in entry.senses)
        marks = (bool(parse_value(row.get(name, ""), name, path, line)) for name in _OWN_COLUMNS)
        record = Record.of(entry.lemma, OVERRIDE, findings, forms, senses)
        overrides.rows[entry.lemma] = Override(record, line, *marks)
    return overrides


def read_overrides(path: StrPath) -> Overrides:
    """An empty cell changes nothing, `unknown` clears a value, and `remove` drops the entry."""
    return _parse(read_table_text(path), path)


def _with_decisions(text: str, decisions: Mapping[str, Mapping[str, str]], path: StrPath) -> str:
    """Change only the header and the rows concerned, so that comments and notes are kept."""
    sheet = parse_lexicon_sheet(text, path, _OWN_COLUMNS)
    ending = "\r\n" if "\r\n" in text else "\n"
    lines = list(io.StringIO(text if text.endswith(("\r", "\n")) else text + ending, newline=""))
    separator = max(SEPARATORS, key=lines[sheet.header_line - 1].count)
    wanted = dict.fromkeys(name for cells in decisions.values() for name in cells)
    added = [name for name in wanted if name not in sheet.columns]
    columns = [*sheet.columns, *added]

    def change(line: int, cells: Mapping[str, str]) -> None:
        following = (lines[at] for at in range(line - 1, len(lines)))
        reader = csv.reader(following, delimiter=separator, skipinitialspace=True)
        row = (next(reader) + [""] * len(columns))[: len(columns)]
        for name, cell in cells.items():
            row[columns.index(name)] = as_text_cell(cell)
        csv.writer(new := io.StringIO(), delimiter=separator, lineterminator=ending).writerow(row)
        # A quoted cell may span lines. Emptying the later ones keeps the other rows' numbers.
        spanned = reader.line_num
        lines[line - 1 : line - 1 + spanned] = [new.getvalue(), *[""] * (spanned - 1)]

    if added:
        change(sheet.header_line, {name: name for name in added})
    places = {parse_lemma(row["lemma"], path, line): line for line, row in sheet.rows}
    for lemma, cells in decisions.items():
        if lemma not in places:
            lines.append(ending)
        change(places.get(lemma, len(lines)), {"lemma": lemma, **cells})
    return "".join(lines)


@contextmanager
def _alone_with(path: StrPath) -> Iterator[None]:
    """Keep other runs off a file, which the run before may have replaced while this one waited."""
    while True:
        with blaming(path), open(os.open(path, os.O_RDONLY | os.O_CREAT, 0o666), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            if os.path.samestat(os.fstat(file.fileno()), os.stat(path)):
                yield
                return


def record_decisions(path: StrPath, decisions: Mapping[str, Mapping[str, str]]) -> None:
    """Set these cells in each lemma's row. The file, rows and columns are made as needed."""
    with _alone_with(path):
        text = read_table_text(path)
        with open_input(path) as stream:  # Excel needs its byte order mark back.
            mark = "\ufeff" if stream.read(len(codecs.BOM_UTF8)) == codecs.BOM_UTF8 else ""
        changed = _with_decisions(text if text.strip() else _NEW_FILE, decisions, path)
        _parse(changed, path)  # What a build would refuse is not written.
        with text_output(path, editing=True) as output:
            output.write(mark + changed)
