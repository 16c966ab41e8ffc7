"""What a source says about a lemma, and how much that weighs."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

from mtplug.lexicon.entry import PROPERTIES, Entry
from mtplug.lexicon.senses import Sense

OVERRIDE = "override"
MODEL_LABELLED = "model-labelled"
MODEL_REVIEWED = "model-reviewed"
WORDNET = "wordnet"
# The kinds of evidence, strongest first. docs/lexicon-building.md says what each one is.
_TIERS = (
    (OVERRIDE,),
    ("table", "label", "note", "example", "frame"),
    ("split",),
    ("preposition",),
    (MODEL_LABELLED, MODEL_REVIEWED),
    ("absent", "particle", "refuted"),
)
RANKS = {basis: rank for rank, tier in enumerate(_TIERS) for basis in tier}

VALUE_NAMES = {True: "yes", False: "no", None: "unknown"}
_VALUES = {name: value for value, name in VALUE_NAMES.items()}
_CLAIM = re.compile(rf"([\w.-]+)/({'|'.join(RANKS)})=(yes|no|unknown)")


class Claim(NamedTuple):
    """What one source says of one property, and on what basis: `wordnet/frame=yes`."""

    property: str
    value: bool | None
    source: str
    basis: str

    def __str__(self) -> str:
        return f"{self.source}/{self.basis}={VALUE_NAMES[self.value]}"


@dataclass(frozen=True)
class Record:
    """A source's listing of a lemma, with any claims, forms of its first word and senses."""

    lemma: str
    source: str
    claims: tuple[Claim, ...] = ()
    forms: tuple[str, ...] = ()
    senses: tuple[Sense, ...] = ()

    @classmethod
    def of(
        cls,
        lemma: str,
        source: str,
        findings: Iterable[tuple[str, bool | None, str]],
        forms: Iterable[str] = (),
        senses: Iterable[Sense] = (),
    ) -> "Record":
        """Make a record from findings, each a property, its value and the basis."""
        claims = (Claim(name, value, source, basis) for name, value, basis in findings)
        credited = (replace(sense, sources=sense.sources or (source,)) for sense in senses)
        return cls(lemma, source, tuple(claims), tuple(forms), tuple(credited))


def claims_of(entry: Entry, name: str) -> list[Claim]:
    """List what each source says of one of an entry's properties, the deciding claim first."""
    cell = entry.evidence[PROPERTIES.index(name)]
    return [
        Claim(name, _VALUES[value], source, basis) for source, basis, value in _CLAIM.findall(cell)
    ]


class Conflict(NamedTuple):
    """Claims that disagree about a property. The first one won."""

    lemma: str
    property: str
    claims: list[Claim]


def find_conflicts(entries: Iterable[Entry]) -> list[Conflict]:
    """List the properties for which one source says yes and another no."""
    found = (
        Conflict(entry.lemma, name, claims_of(entry, name))
        for entry in entries
        for name in PROPERTIES
    )
    return [each for each in found if {True, False} <= {claim.value for claim in each.claims}]
