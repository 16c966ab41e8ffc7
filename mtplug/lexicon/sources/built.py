"""A lexicon as a source to build on."""

from collections.abc import Iterator
from dataclasses import replace

from mtplug.lexicon.entry import Entry, Lexicon
from mtplug.lexicon.evidence import OVERRIDE, Claim, Record, claims_of
from mtplug.lexicon.merge import RULE


def _recorded_claims(entry: Entry, source: str) -> Iterator[Claim]:
    for name, value in entry.properties.items():
        claims = claims_of(entry, name)
        if claims and claims[0].value != value:  # The cell was edited after the build.
            yield Claim(name, value, source, OVERRIDE)
            claims = [claim for claim in claims if claim.basis != OVERRIDE]
        elif not claims and value is not None:
            yield Claim(name, value, source, "table")
        yield from (claim for claim in claims if claim.source != RULE)


def lexicon_records(lexicon: Lexicon, own_name: str) -> Iterator[Record]:
    """Recover the evidence that a lexicon records, so that each claim keeps its rank."""
    for entry in (*lexicon, *lexicon.removed):
        claims = tuple(_recorded_claims(entry, own_name))
        senses = tuple(
            sense if sense.sources else replace(sense, sources=(own_name,))
            for sense in entry.senses
        )
        for source in entry.sources or [own_name]:
            yield Record(entry.lemma, source, claims, entry.forms, senses)
