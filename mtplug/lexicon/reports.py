"""Entries, builds and coverage in words."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from typing import Any

from mtplug.lexicon.entry import PROPERTIES, Entry, Lexicon
from mtplug.lexicon.evidence import OVERRIDE, VALUE_NAMES, claims_of, find_conflicts
from mtplug.lexicon.senses import USE_NAMES, Sense


def _share(part: int, whole: int) -> str:
    return f"{part:,} of {whole:,}" + (f" ({part / whole:.1%})" if whole else "")


def _counts(counts: Mapping[str, int]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts.items()) or "none"


def entry_as_json(entry: Entry) -> dict[str, Any]:
    """An entry with its evidence, the deciding claim first."""
    evidence = {
        name: [
            {"source": claim.source, "basis": claim.basis, "value": claim.value}
            for claim in claims_of(entry, name)
        ]
        for name in PROPERTIES
    }
    listing = {"forms": entry.forms, "sources": entry.sources, "evidence": evidence}
    senses = [asdict(sense) for sense in entry.senses]
    return {"lemma": entry.lemma, **entry.properties, **listing, "senses": senses}


def _describe_sense(sense: Sense, number: int) -> Iterator[str]:
    meaning = ": ".join(filter(None, [", ".join(sense.equivalents), sense.definition]))
    remarks = "; ".join(filter(None, [USE_NAMES.get(sense.transitive), ", ".join(sense.sources)]))
    yield f"  {f'sense {number}':14}{meaning}{f' ({remarks})' if remarks else ''}"
    for language, expressions in sense.translations.items():
        yield f"  {'':14}{language}: {', '.join(expressions)}"


def describe_entry(entry: Entry) -> Iterator[str]:
    """The lines that show an entry with its evidence and senses."""
    yield entry.lemma
    yield f"  {'forms':14}{' '.join(entry.forms)}"
    if entry.sources:
        yield f"  {'listed by':14}{' '.join(entry.sources)}"
    for (name, value), evidence in zip(entry.properties.items(), entry.evidence, strict=True):
        yield f"  {name:14}{VALUE_NAMES[value]:9}{evidence}".rstrip()
    for number, sense in enumerate(entry.senses, 1):
        yield from _describe_sense(sense, number)


def describe_build(entries: Lexicon) -> Iterator[str]:
    """The lines that sum up a new lexicon."""
    for entry in entries.removed:
        if entry.sources == (OVERRIDE,):
            yield f"No source lists {entry.lemma!r}, so removing it only stops its tagging."
    if not entries:
        yield "The sources hold no phrasal verb, so the lexicon is empty."
        return
    sources = Counter(source for entry in entries for source in entry.sources)
    yield f"{len(entries):,} entries. Listed by: {_counts(dict(sources.most_common()))}."
    for name in PROPERTIES:
        known = sum(getattr(entry, name) is not None for entry in entries)
        yield f"  {name} is known for {_share(known, len(entries))}"
    known = sum(bool(entry.senses_cell) for entry in entries)
    yield f"  senses are known for {_share(known, len(entries))}"
    if conflicts := find_conflicts(entries):
        yield f"Sources disagree on {len(conflicts):,} value(s): see `mtplug lexicon conflicts`."


def describe_coverage(report: Mapping[str, Any]) -> Iterator[str]:
    """The lines that show a report from `lexicon_coverage`."""
    listed, unlisted = report["listed_uses"], report["unlisted_uses"]
    unit = "Rows" if report["input"] == "table" else "Lines"
    yield f"{unit} with an entry: {_share(report['lines_with_entry'], report['lines'])}"
    yield f"Entries in use: {_share(report['entries_used'], report['entries'])}"
    if unlisted is not None:
        yield f"Uses that the lexicon lists: {_share(listed, listed + unlisted)}"
    yield f"Uses with a property unknown: {_counts(report['uses_with_unknown'])}"
    yield f"Commonest entries: {_counts(report['commonest_listed'])}"
    if unlisted is not None:
        yield f"Commonest unlisted: {_counts(report['commonest_unlisted'])}"
