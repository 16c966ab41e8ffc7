"""Merging what the sources say into entries: see docs/lexicon-building.md."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from mtplug.lexicon.entry import PROPERTIES, Entry
from mtplug.lexicon.evidence import MODEL_REVIEWED, OVERRIDE, RANKS, WORDNET, Claim, Record
from mtplug.lexicon.inflection import inflect
from mtplug.lexicon.particles import ADVERBS, PARTICLES, PREPOSITIONS
from mtplug.lexicon.senses import Sense, format_senses

RULE = "rule"
_VOUCHING_SOURCES = {OVERRIDE, WORDNET, "wiktionary", "propbank", "verbnet", "supplement"}
_REFUTED = "refuted"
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
        if (name, claim.source, claim.basis) not in stated and claim.basis != _REFUTED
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


def _with_refutations(claims: set[Claim]) -> set[Claim]:
    """WordNet's frames belong to a whole synset, and yield to a label that was gone over again."""
    denied = {c.property for c in claims if c.basis == MODEL_REVIEWED and c.value is False}
    return {
        claim._replace(basis=_REFUTED)
        if claim.source == WORDNET and claim.value and claim.property in denied
        else claim
        for claim in claims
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


def _is_same_sense(known: Sense, new: Sense) -> bool:
    if {known.transitive, new.transitive} == {True, False}:
        return False
    if known.definition and known.definition.casefold() == new.definition.casefold():
        return True
    if new.sources != known.sources[:1]:
        return not set(known.equivalents).isdisjoint(new.equivalents)
    # A source keeps its own senses apart, unless the new one has nothing to tell it by.
    if new.equivalents:
        return not new.definition and set(new.equivalents) <= set(known.equivalents)
    return not (new.definition or known.definition or known.equivalents)


def _union(first: Iterable[str], second: Iterable[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys((*first, *second)))


def _joined(known: Sense, new: Sense) -> Sense:
    translations = dict(known.translations)
    for language, expressions in new.translations.items():
        translations[language] = _union(translations.get(language, ()), expressions)
    return Sense(
        _union(known.equivalents, new.equivalents),
        known.transitive,
        known.definition or new.definition,
        translations,
        _union(known.sources, new.sources),
    )


def _merge_senses(records: list[Record]) -> list[Sense]:
    """The first source to give senses sets their order, and later ones add to them."""
    given = list(dict.fromkeys(sense for record in records for sense in record.senses))
    if overriding := [sense for sense in given if OVERRIDE in sense.sources]:
        return overriding
    from_wordnet = [sense for sense in given if sense.sources == (WORDNET,)]
    merged: list[Sense] = []
    for sense in (sense for sense in given if sense.sources != (WORDNET,)):
        for place, known in enumerate(merged):
            if _is_same_sense(known, sense):
                merged[place] = _joined(known, sense)
                break
        else:
            merged.append(sense)
    # WordNet's synonyms are often rare or of another sense, so they are the last resort.
    return merged if any(sense.equivalents for sense in merged) else from_wordnet + merged


def _merge_lemma(lemma: str, records: list[Record]) -> Entry:
    stated = _pool_senses({claim for record in records for claim in record.claims})
    claims = _with_refutations(_pool_senses(_with_implications(stated)))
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
        senses_cell=format_senses(_merge_senses(records)),
        **{name: found[0].value for name, found in ranked.items() if found},
    )


def _yield_forms(entries: list[Entry]) -> None:
    """A slip in a user's list, such as `cal off`, must not take *called off* from `call off`."""
    own = [entry for entry in entries if _VOUCHING_SOURCES.isdisjoint(entry.sources)]
    vouched = (
        entry for entry in entries if own and not _VOUCHING_SOURCES.isdisjoint(entry.sources)
    )
    taken = {(form, entry.words[1:]) for entry in vouched for form in entry.forms}
    for entry in own:
        verb, tail = entry.words[0], entry.words[1:]
        entry.forms = tuple(f for f in entry.forms if f == verb or (f, tail) not in taken)


def merge(records: Iterable[Record]) -> list[Entry]:
    """One entry a lemma, sorted. The order of the records decides only that of the senses."""
    by_lemma: defaultdict[str, list[Record]] = defaultdict(list)
    for record in records:
        by_lemma[record.lemma].append(record)
    entries = [_merge_lemma(lemma, by_lemma[lemma]) for lemma in sorted(by_lemma)]
    _yield_forms(entries)
    return entries
