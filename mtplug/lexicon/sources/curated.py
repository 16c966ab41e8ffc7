"""Files in the lexicon's own format: a maintainer's overrides, and a lexicon to build on."""

from collections.abc import Iterator
from typing import NamedTuple

from mtplug.io.reading import StrPath, read_text
from mtplug.io.sheets import MAX_SHEET_BYTES
from mtplug.lexicon.cells import parse_forms, parse_value
from mtplug.lexicon.entry import PROPERTIES, Entry
from mtplug.lexicon.evidence import OVERRIDE, Claim, Record, claims_of
from mtplug.lexicon.merge import RULE
from mtplug.lexicon.sources.tables import source_name
from mtplug.lexicon.storage import (
    load_lexicon,
    parse_entry,
    parse_lexicon_sheet,
    repeated_lemma,
)


class Overrides(NamedTuple):
    records: list[Record]
    removed: set[str]


def read_overrides(path: StrPath) -> Overrides:
    """An empty cell changes nothing, `unknown` clears a value, and `remove` drops the entry."""
    overrides = Overrides([], set())
    lines: dict[str, int] = {}
    for line, row in parse_lexicon_sheet(read_text(path, MAX_SHEET_BYTES), path, ["remove"]).rows:
        entry = parse_entry(row, path, line)
        if lines.setdefault(entry.lemma, line) != line:
            raise repeated_lemma(entry.lemma, lines[entry.lemma], path, line)
        if parse_value(row.get("remove", ""), "remove", path, line):
            overrides.removed.add(entry.lemma)
        findings = [(name, getattr(entry, name), OVERRIDE) for name in PROPERTIES if row.get(name)]
        forms = parse_forms(row.get("forms", ""), entry.lemma)
        overrides.records.append(Record.of(entry.lemma, OVERRIDE, findings, forms))
    return overrides


def _recorded_claims(entry: Entry, source: str) -> Iterator[Claim]:
    for name, value in entry.properties.items():
        claims = claims_of(entry, name)
        if claims and claims[0].value != value:  # The cell was edited after the build.
            yield Claim(name, value, source, OVERRIDE)
            claims = [claim for claim in claims if claim.basis != OVERRIDE]
        elif not claims and value is not None:
            yield Claim(name, value, source, "table")
        yield from (claim for claim in claims if claim.source != RULE)


def read_built_lexicon(path: StrPath) -> Iterator[Record]:
    """Recover the evidence that a lexicon records, so that each claim keeps its rank."""
    own_name = source_name(path)
    for entry in load_lexicon(path):
        claims = tuple(_recorded_claims(entry, own_name))
        for source in entry.sources or [own_name]:
            yield Record(entry.lemma, source, claims, entry.forms)
