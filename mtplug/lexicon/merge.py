"""Merging what the sources say into entries: see docs/lexicon-building.md."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from mtplug.lexicon.entry import PROPERTIES, Entry
from mtplug.lexicon.evidence import OVERRIDE, RANKS, Claim, Record
from mtplug.lexicon.inflection import inflect
from mtplug.lexicon.particles import ADVERBS, PARTICLES, PREPOSITIONS

RULE = "rule"
_IMPLIES: dict[tuple[str, bool | None], tuple[tuple[str, bool], ...]] = {
    ("separable", True): (("transitive", True),),
    ("transitive", False): (("separable", False), ("intransitive", True)),
}
# Within a tier yes goes first: it needs one sense only, which the other source may lack.
_VALUE_ORDER = (True, False, None)


def _strength(claim: Claim) -> tuple[int, int, str, str]:
    return RANKS[claim.basis], _VALUE_ORDER.index(claim.value), claim.source, claim.basis


def _with_implications(claims: set[Claim]) -> set[Claim]:
    """Add what follows from each claim, unless its source speaks of that property itself."""
    stated = {(claim.property, claim.source, claim.basis) for claim in claims}
    return claims | {
        Claim(name, value, claim.source, claim.basis)
        for claim in claims
        for name, value in _IMPLIES.get((claim.property, claim.value), ())
        if (name, claim.source, claim.basis) not in stated
    }


def _pool_senses(claims: set[Claim]) -> set[Claim]:
    """A source that says yes of one sense and no of another says yes, and is in no conflict."""
    affirmed = {
        (claim.property, claim.source, RANKS[claim.basis]) for claim in claims if claim.value
    }
    attested = {key[:2] for key in affirmed}
    return {
        claim
        for claim in claims
        if claim.value
        or not (
            (claim.property, claim.source, RANKS[claim.basis]) in affirmed
            or (claim.basis == "absent" and (claim.property, claim.source) in attested)
        )
    }


def _ranked(claims: Iterable[Claim], name: str) -> list[Claim]:
    return sorted((claim for claim in claims if claim.property == name), key=_strength)


def _guess_separable(lemma: str, transitive: bool | None) -> Iterator[Claim]:
    """Judge by the type of the particle."""
    rest = lemma.split(" ")[1:]
    if PARTICLES.issuperset(rest) and len(rest) > 1:
        yield Claim("separable", False, RULE, "particle")
    elif transitive and len(rest) == 1 and rest[0] in ADVERBS:
        yield Claim("separable", True, RULE, "particle")


def _merge_forms(lemma: str, records: list[Record]) -> tuple[str, ...]:
    for record in records:
        if record.source == OVERRIDE and record.forms:
            return record.forms
    generated = inflect(lemma.partition(" ")[0])
    given = {form for record in records for form in record.forms}
    return (*generated, *sorted(given.difference(generated)))


def _merge_lemma(lemma: str, records: list[Record]) -> Entry:
    stated = _pool_senses({claim for record in records for claim in record.claims})
    claims = _pool_senses(_with_implications(stated))
    if lemma.partition(" ")[2] in PREPOSITIONS:
        # In `talk him into it` the preposition still stands before its own object.
        claims.add(Claim("separable", False, RULE, "preposition"))
    ranked = {name: _ranked(claims, name) for name in PROPERTIES}
    if not ranked["separable"]:
        transitive = ranked["transitive"][0].value if ranked["transitive"] else None
        ranked["separable"].extend(_guess_separable(lemma, transitive))
    return Entry(
        lemma,
        _merge_forms(lemma, records),
        sources=tuple(sorted({record.source for record in records})),
        evidence=tuple(" ".join(map(str, ranked[name])) for name in PROPERTIES),
        **{name: found[0].value for name, found in ranked.items() if found},
    )


def merge(records: Iterable[Record]) -> list[Entry]:
    """One entry a lemma, sorted. The order of the records makes no difference."""
    by_lemma: defaultdict[str, list[Record]] = defaultdict(list)
    for record in records:
        by_lemma[record.lemma].append(record)
    return [_merge_lemma(lemma, by_lemma[lemma]) for lemma in sorted(by_lemma)]
