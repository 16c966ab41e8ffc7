"""The user's own lists and tables, read through a column mapping."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from mtplug.io.reading import StrPath
from mtplug.io.sheets import SEPARATORS, column_name, parse_headerless, parse_sheet
from mtplug.lexicon.cells import VALUES, parse_forms, parse_lemma, parse_value, without_gloss
from mtplug.lexicon.entry import PROPERTIES, without_placeholders
from mtplug.lexicon.evidence import MODEL_LABELLED, MODEL_REVIEWED, OVERRIDE, Record
from mtplug.lexicon.particles import has_phrasal_shape
from mtplug.lexicon.senses import parse_senses
from mtplug.lexicon.storage import parse_lexicon_sheet, read_table_text
from mtplug.support.errors import InputError

_FIELDS = ("lemma", "forms", "senses", *PROPERTIES)
_ITEM = re.compile(r"\s*(\w+)\s*=([^<>:]+)(?:([<>])\s*(-?(?:\d*\.)?\d+)\s*|(:)(.+))?")
_LIST_MARK = re.compile(r"^(?:\d+[.)]|[-*•])\s+")
_QUOTES = str.maketrans("", "", '"“”„«»`')
_HEADING = re.compile(r"\b(?:verbs?|lemmas?)\b")
_FOREIGN = re.compile(r"[^\W\da-z]")
_ALTERNATIVES = re.compile(r"[()\[\]/]")

_Rows = list[tuple[int, dict[str, str]]]


class Table(NamedTuple):
    """A table of your own for `Sources`, with a mapping such as `lemma=verb+particle` if needed."""

    path: StrPath
    columns: str = ""


class _Field(NamedTuple):
    columns: list[str]
    test: str = ""
    operand: str = ""

    def text(self, row: Mapping[str, str]) -> str:
        return " ".join(row.get(column, "") for column in self.columns).strip()

    def value(self, row: Mapping[str, str], path: StrPath, line: int) -> bool | None:
        cell, name = self.text(row), f"column {self.columns[0]}"
        if not self.test or VALUES.get(cell.lower(), True) is None:
            return parse_value(cell, name, path, line)
        if self.test == ":":
            return cell.lower() in map(str.strip, self.operand.lower().split("|"))
        try:
            number = float(cell.replace(",", "."))
        except ValueError:
            raise InputError(
                f"{name} is {cell!r}", path=path, line=line, remedy="write a number, or nothing"
            ) from None
        return number < float(self.operand) if self.test == "<" else number > float(self.operand)


def _parse_mapping(mapping: str) -> dict[str, _Field]:
    fields = {}
    for item in filter(str.strip, mapping.split(",")):
        found = _ITEM.fullmatch(item)
        if not found or found[1].lower() not in _FIELDS:
            raise InputError(
                f"cannot read {item!r} in the column mapping",
                remedy=f"write FIELD=COLUMN, where FIELD is one of {', '.join(_FIELDS)}",
            )
        columns = [column_name(column) for column in found[2].split("+")]
        test, operand = found[3] or found[5] or "", found[4] or found[6] or ""
        fields[found[1].lower()] = _Field(columns, test, operand)
    return fields


def _numbered_rows(text: str, needed: list[str], path: StrPath) -> _Rows:
    """The rows of a table with no header, their cells named 1, 2 and so on."""
    rows = [
        (line, {str(number): cell for number, cell in enumerate(cells, 1)})
        for line, cells in parse_headerless(text, path)
    ]
    for column in needed:
        if rows and not any(column in row for _, row in rows):
            raise InputError(
                f"no row has a column {column}", path=path, remedy="count columns from 1"
            )
    return rows


def _read_rows(path: StrPath, fields: Mapping[str, _Field]) -> _Rows:
    text = read_table_text(path)
    if not fields:
        return parse_lexicon_sheet(text, path).rows
    needed = list(dict.fromkeys(column for field in fields.values() for column in field.columns))
    if all(map(str.isdigit, needed)):
        return _numbered_rows(text, needed, path)
    return parse_sheet(text, needed if "lemma" in fields else ["lemma", *needed], path).rows


def source_name(path: StrPath) -> str:
    """What a file is called in the evidence: `celex` for `data/CELEX.csv.gz`."""
    name = re.sub(r"[^\w-]+", "-", Path(path).name.lower().partition(".")[0]).strip("-")
    return name if name and name != OVERRIDE else "table"


def _unmarked(cell: str) -> str:
    return _LIST_MARK.sub("", cell).translate(_QUOTES)


def _lemma(cell: str, path: StrPath, line: int) -> str | None:
    """The lemma in a cell, or None for a simple verb or a heading such as `Phrasal verbs`."""
    lemma = without_placeholders(without_gloss(_unmarked(cell)).replace("+", " ").rstrip(".!"))
    if " " not in lemma or (_HEADING.search(lemma) and not has_phrasal_shape(lemma)):
        return None
    if found := _ALTERNATIVES.search(lemma):
        raise InputError(
            f"the lemma {cell[:80]!r} holds {found[0]!r}",
            path=path,
            line=line,
            remedy="give each alternative a row of its own, and leave out remarks",
        )
    verb, particle, *rest = lemma.split(" ")
    if has_phrasal_shape(f"{verb} {particle}") and _FOREIGN.search("".join(rest)):
        problem = f"the lemma {cell[:80]!r} has run into its translation"
        raise InputError(problem, path=path, line=line, remedy="put a dash between them")
    return parse_lemma(lemma, path, line)


def _not_empty(records: list[Record], path: StrPath) -> list[Record]:
    if not records:
        raise InputError(
            "no lemma here has two words or more",
            path=path,
            remedy="write `call off`, or join two columns with a mapping like lemma=verb+particle",
        )
    return records


def read_table(table: Table, *, model_labelled: bool = False) -> list[Record]:
    """Read a table. A lemma may have several rows, and rows of simple verbs are passed over."""
    path, mapped, source = table.path, _parse_mapping(table.columns), source_name(table.path)
    fields = {name: _Field([name]) for name in _FIELDS} | mapped
    records, rows = [], _read_rows(path, mapped)
    for line, row in rows:
        if not (lemma := _lemma(fields["lemma"].text(row), path, line)):
            continue
        basis, senses = "table", parse_senses(fields["senses"].text(row))
        if model_labelled:
            reviewed = parse_value(row.get("reviewed", ""), "reviewed", path, line)
            basis = MODEL_REVIEWED if reviewed else MODEL_LABELLED
            senses = tuple(replace(sense, sources=(MODEL_LABELLED,)) for sense in senses)
        values = {name: fields[name].value(row, path, line) for name in PROPERTIES}
        findings = ((name, value, basis) for name, value in values.items() if value is not None)
        forms = parse_forms(fields["forms"].text(row), lemma)
        records.append(Record.of(lemma, source, findings, forms, senses))
    return _not_empty(records, path) if rows else []


def read_list(path: StrPath) -> list[Record]:
    """Read one lemma a line."""
    records, source = [], source_name(path)
    for line, text in enumerate(read_table_text(path).splitlines(), 1):
        cell = without_gloss(_unmarked(text.partition("#")[0].strip())).strip(f" {SEPARATORS}")
        if any(separator in cell for separator in SEPARATORS):
            raise InputError(
                "this line has several cells",
                path=path,
                line=line,
                remedy="write one lemma a line, or give the file as a table",
            )
        if lemma := _lemma(cell, path, line):
            records.append(Record(lemma, source))
    return _not_empty(records, path)
