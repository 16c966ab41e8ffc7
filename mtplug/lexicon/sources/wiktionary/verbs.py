"""From what Wiktionary says of a verb to a record. The XML and kaikki readers both end here."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from mtplug.lexicon.cells import lemma_fault
from mtplug.lexicon.entry import normal_lemma
from mtplug.lexicon.evidence import Record
from mtplug.lexicon.particles import has_phrasal_shape
from mtplug.lexicon.senses import Sense
from mtplug.lexicon.sources.wiktionary.definitions import Definition, Glossed, attach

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
_INSEPARABLE = {"inseparable", "nonseparable", "non-separable"}
_UNCOMMON = UNUSUAL | {"dated", "rare", "uncommon"}
LABELS = frozenset({LITERAL, "separable"}).union(
    _TRANSITIVE, _INTRANSITIVE, _IDIOMATIC, _INSEPARABLE, _UNCOMMON, _HEDGES
)
_MAX_FORMS = 50
_MAX_DEFINITIONS = 100
_MAIN_SENSES = 10

_INSEPARABLE_NOTE = re.compile(
    r"\b(?:in|non-?)separable\b|\b(?:not|never|cannot)(?: be)? separa(?:ble|ted)\b"
)
_SEPARABLE_NOTE = re.compile(
    r"\bseparable\b|\bobject\b[^.]{0,60}\b(?:before or after|after or before) the particle"
)


@dataclass
class Verb:
    """What a page, or a line of kaikki's, says of an English verb."""

    title: str
    in_category: bool = False
    definitions: list[Definition] = field(default_factory=list)
    forms: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    glossed: list[Glossed] = field(default_factory=list)


def first_word_of(form: str, title: str) -> list[str]:
    """The inflected verb, if `form` is that word and then the rest of the title."""
    verb, _, rest = normal_lemma(form).partition(" ")
    is_word = verb.replace("-", "").replace("'", "").isalpha()
    return [verb] if is_word and rest == normal_lemma(title).partition(" ")[2] else []


def distinct_forms(forms: Iterable[str]) -> list[str]:
    """Each example is searched for every form, so a page gets no more than a verb could have."""
    return list(dict.fromkeys(forms))[:_MAX_FORMS]


def _use(name: str, labels: set[str], senses: list[Definition]) -> Iterator[tuple[str, bool, str]]:
    """Yes if a sense has one of the labels; no if every sense is labelled the other way."""
    if any(sense.labels & labels for sense in senses):
        yield name, True, "label"
        return
    defined = [sense.labels for sense in senses if LITERAL not in sense.labels]
    if defined and all(
        own & (_TRANSITIVE | _INTRANSITIVE) and not own & _HEDGES for own in defined
    ):
        yield name, False, "label"


def _takes_object(definition: Definition) -> bool | None:
    transitive = bool(definition.labels & _TRANSITIVE)
    return None if transitive == bool(definition.labels & _INTRANSITIVE) else transitive


def _living(definitions: list[Definition]) -> list[Definition]:
    return [each for each in definitions if not each.labels & _DEAD] or definitions


def _senses(verb: Verb) -> list[Sense]:
    """A page says nothing of frequency but by its order and by labels such as `rare`."""
    definitions = _living(attach(verb.glossed, verb.definitions[:_MAX_DEFINITIONS]))
    definitions.sort(key=lambda each: bool(each.labels & _UNCOMMON))
    defined = (each for each in definitions if LITERAL not in each.labels)
    senses = (each.as_sense(_takes_object(each)) for each in defined)
    return [s for s in senses if s.equivalents or s.definition or s.translations][:_MAIN_SENSES]


def _separability(verb: Verb, senses: list[Definition]) -> Iterator[tuple[str, bool, str]]:
    if any(sense.split for sense in senses):
        yield "separable", True, "example"
    if any("separable" in sense.labels for sense in senses):
        yield "separable", True, "label"
    with_object = [s for s in senses if s.labels & _INSEPARABLE or _takes_object(s) is not False]
    defined = [sense for sense in with_object if LITERAL not in sense.labels]
    if defined and all(sense.labels & _INSEPARABLE for sense in defined):
        yield "separable", False, "label"
    for note in map(str.lower, verb.notes):
        rest, denials = _INSEPARABLE_NOTE.subn("", note)
        if denials:
            yield "separable", False, "note"
        if _SEPARABLE_NOTE.search(rest):
            yield "separable", True, "note"


def _findings(verb: Verb) -> Iterator[tuple[str, bool, str]]:
    senses = _living(verb.definitions)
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
        [definition for verb in verbs for definition in verb.definitions],
        [form for verb in verbs for form in verb.forms],
        [note for verb in verbs for note in verb.notes],
        [item for verb in verbs for item in verb.glossed],
    )


def to_records(verbs: Iterable[Verb]) -> Iterator[Record]:
    """A record for each phrasal verb, with the senses of all its etymologies taken together."""
    by_lemma = defaultdict(list)
    for verb in verbs:
        by_lemma[normal_lemma(verb.title)].append(verb)
    for lemma, parts in by_lemma.items():
        verb = _pooled(parts)
        is_phrasal = verb.in_category or has_phrasal_shape(lemma)
        if verb.definitions and is_phrasal and not lemma_fault(lemma):
            yield Record.of(lemma, "wiktionary", _findings(verb), verb.forms, _senses(verb))
