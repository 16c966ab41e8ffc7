"""From Wiktionary's senses to claims. The XML and kaikki readers both end here."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from mtplug.lexicon.cells import lemma_fault
from mtplug.lexicon.entry import normal_lemma
from mtplug.lexicon.evidence import Record
from mtplug.lexicon.particles import has_phrasal_shape

CATEGORY = "English phrasal verbs"
LITERAL = "&lit"
UNUSUAL = frozenset({"archaic", "dialectal", "nonstandard", "obsolete"})

_BOTH = {"ambitransitive", "ergative"}
_TRANSITIVE = _BOTH | {"transitive", "transitively", "ditransitive", "reflexive"}
_INTRANSITIVE = _BOTH | {"intransitive", "intransitively"}
_IDIOMATIC = {"idiomatic", "idiom", "idiomatically"}
_DEAD = {"archaic", "obsolete"}
# `usually|intransitive` does not rule the other use out.
_HEDGES = {"also", "chiefly", "mostly", "often", "sometimes", "usually"}
LABELS = frozenset({LITERAL, *_TRANSITIVE, *_INTRANSITIVE, *_IDIOMATIC, *_DEAD, *_HEDGES})
_MAX_FORMS = 50

_INSEPARABLE_NOTE = re.compile(
    r"\b(?:in|non-?)separable\b|\b(?:not|never|cannot)(?: be)? separa(?:ble|ted)\b"
)
_SEPARABLE_NOTE = re.compile(
    r"\bseparable\b|\bobject\b[^.]{0,60}\b(?:before or after|after or before) the particle"
)


@dataclass
class Sense:
    """A sense's labels, and whether one of its examples splits verb and particle."""

    labels: frozenset[str]
    split: bool = False


@dataclass
class Verb:
    """What a page, or a line of kaikki's, says of an English verb."""

    title: str
    in_category: bool = False
    senses: list[Sense] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def first_word_of(form: str, title: str) -> list[str]:
    """The inflected verb, if `form` is that word and then the rest of the title."""
    verb, _, rest = normal_lemma(form).partition(" ")
    is_word = verb.replace("-", "").replace("'", "").isalpha()
    return [verb] if is_word and rest == normal_lemma(title).partition(" ")[2] else []


def distinct_forms(forms: Iterable[str]) -> list[str]:
    """Each example is searched for every form, so a page gets no more than a verb could have."""
    return list(dict.fromkeys(forms))[:_MAX_FORMS]


def _use(name: str, labels: set[str], senses: list[Sense]) -> Iterator[tuple[str, bool, str]]:
    """Yes if a sense has one of the labels; no if every sense is labelled the other way."""
    if any(sense.labels & labels for sense in senses):
        yield name, True, "label"
        return
    defined = [sense.labels for sense in senses if LITERAL not in sense.labels]
    if defined and all(
        own & (_TRANSITIVE | _INTRANSITIVE) and not own & _HEDGES for own in defined
    ):
        yield name, False, "label"


def _separability(verb: Verb, senses: list[Sense]) -> Iterator[tuple[str, bool, str]]:
    if any(sense.split for sense in senses):
        yield "separable", True, "example"
    for note in map(str.lower, verb.notes):
        rest, denials = _INSEPARABLE_NOTE.subn("", note)
        if denials:
            yield "separable", False, "note"
        if _SEPARABLE_NOTE.search(rest):
            yield "separable", True, "note"


def _findings(verb: Verb) -> Iterator[tuple[str, bool, str]]:
    senses = [sense for sense in verb.senses if not sense.labels & _DEAD] or verb.senses
    yield from _use("transitive", _TRANSITIVE, senses)
    yield from _use("intransitive", _INTRANSITIVE, senses)
    yield from _separability(verb, senses)
    if any(sense.labels & _IDIOMATIC and LITERAL not in sense.labels for sense in senses):
        yield "idiomatic", True, "label"
    elif all(LITERAL in sense.labels for sense in senses):
        yield "idiomatic", False, "label"


def _pooled(verbs: list[Verb]) -> Verb:
    return Verb(
        verbs[0].title,
        any(verb.in_category for verb in verbs),
        [sense for verb in verbs for sense in verb.senses],
        [form for verb in verbs for form in verb.forms],
        [note for verb in verbs for note in verb.notes],
    )


def to_records(verbs: Iterable[Verb]) -> Iterator[Record]:
    """A record for each phrasal verb, with the senses of all its etymologies taken together."""
    by_lemma = defaultdict(list)
    for verb in verbs:
        by_lemma[normal_lemma(verb.title)].append(verb)
    for lemma, parts in by_lemma.items():
        verb = _pooled(parts)
        is_phrasal = verb.in_category or has_phrasal_shape(lemma)
        if verb.senses and is_phrasal and not lemma_fault(lemma):
            yield Record.of(lemma, "wiktionary", _findings(verb), verb.forms)
