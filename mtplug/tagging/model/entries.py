"""What the tagger makes of a lexicon entry: its properties, and the kinds that they allow."""

from collections.abc import Sequence

import numpy as np

from mtplug.lexicon import Entry, particles
from mtplug.support.arrays import Numbers

# Stored models have weights for these very numbers.
LISTED = 1 << 0
SEPARABLE = 1 << 1
INSEPARABLE = 1 << 2
TRANSITIVE = 1 << 4
INTRANSITIVE = 1 << 5
ADVERBIAL = 1 << 9  # The properties leave room for a particle verb.
EXPRESSION = 1 << 10
PREPOSITIONAL = 1 << 11
MAY_BE_ADVERB = 1 << 12  # The first particle can be one, whatever the properties say.
ENDS_PHRASE = 1 << 13  # In the table phrase `hand the report in`, nothing need follow.
IDIOMATIC = 1 << 14  # The lexicon does not say otherwise.
AFTER_OBJECT = 1 << 15  # Its preposition may follow an object: `deprive them of`.

# `go to school`, `is in Brussels`: listed for some idiom, but nearly always a free combination.
_LIGHT_VERBS = frozenset(
    "be bring come do eat get go have live move return stay take travel walk".split()  # noqa: SIM905
)
# `take the floor on`: after these verbs' objects, such a word mostly starts a further phrase.
_ADJUNCT_VERBS = _LIGHT_VERBS.union(
    "allow ask build give hold keep lead leave make play put see set show vote work write".split()  # noqa: SIM905
)
_PLAIN_PREPOSITIONS = frozenset({"at", "by", "for", "in", "on", "to"})
_OF_RESULT = (["into"], ["out", "of"])  # `turn it into`, `talk him out of`


def _is_prepositional(entry: Entry, verb: str, rest: list[str]) -> bool:
    """Whether the verb with a following prepositional phrase can be this entry."""
    if len(rest) > 1:
        return True
    if verb in _LIGHT_VERBS and rest[0] in _PLAIN_PREPOSITIONS:
        return False
    if rest[0] == "in":  # It starts so many adjuncts that silence in the lexicon is not enough.
        return entry.separable is False and entry.transitive is not False
    if rest[0] in ("on", "off") and entry.separable:  # `get off` may be one too, but not `put on`
        return bool(entry.intransitive)
    if rest[0] == "by" or rest[0] in particles.ADVERBS:
        return not entry.separable and entry.transitive is not False
    return entry.transitive is not False or rest[0] in particles.PREPOSITIONS


def _flags(entry: Entry) -> int:
    verb, *rest = entry.lemma.split(" ")
    if not rest:
        return 0
    first = rest[0]
    never_adverb = entry.transitive and entry.intransitive is False and entry.separable is False
    may_be_adverb = first in particles.ADVERBS or first in particles.ADVERBS_OR_PREPOSITIONS
    adverbial = first in particles.ADVERBS or (
        may_be_adverb and not (never_adverb and not rest[1:])
    )
    ends_phrase = first in particles.ADVERBS or verb not in _ADJUNCT_VERBS
    # Most idioms keep their words together, so that `make a doll for` is not `make for`.
    is_plain = entry.idiomatic is False and entry.separable is False
    after_object = is_plain or rest in _OF_RESULT
    return (
        LISTED
        | (SEPARABLE if entry.separable else 0)
        | (INSEPARABLE if entry.separable is False else 0)
        | (TRANSITIVE if entry.transitive else 0)
        | (INTRANSITIVE if entry.intransitive else 0)
        | (0 if entry.idiomatic is False else IDIOMATIC)
        | (AFTER_OBJECT if after_object else 0)
        | (ADVERBIAL if adverbial else 0)
        | (MAY_BE_ADVERB if may_be_adverb else 0)
        | (ENDS_PHRASE if may_be_adverb and ends_phrase else 0)
        | (0 if first in particles.PARTICLES or rest[-1] in particles.PARTICLES else EXPRESSION)
        | (PREPOSITIONAL if _is_prepositional(entry, verb, rest) else 0)
    )


def entry_flags(entries: Sequence[Entry]) -> Numbers:
    """The flags of each entry, and last of all, at index UNLISTED, those of any other verb."""
    return np.array([*map(_flags, entries), ADVERBIAL | MAY_BE_ADVERB], np.int32)
