"""What the tagger makes of a lexicon entry: its flags, and how its words are mostly used.

The word lists are model-labelled. The trained weights say how far the first two are trusted.
"""

from collections.abc import Sequence

import numpy as np

from mtplug.lexicon import Entry, particles
from mtplug.tagging.matches import Table

LISTED, SEPARABLE, INSEPARABLE, IDIOMATIC, TRANSITIVE, INTRANSITIVE = (1 << n for n in range(6))
OBJECT_FIRST, IN_WORDNET = 1 << 7, 1 << 8  # `evidence` adds `word_sorts.MOTION` before these.
# Which kinds grammar allows. An entry with neither of the first two bits is always prepositional.
ADVERBIAL, EXPRESSION, PREPOSITIONAL = (1 << n for n in range(9, 12))
CLOSES_PHRASE = 1 << 12  # In the table phrase `hand the report in`, nothing need follow.
MOSTLY_PARTICLE = 1 << 13


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Treebanks tend to mark these as particle verbs, although the verb is one of motion or the
# particle is mostly a plain adverb.
_MOSTLY_PARTICLE = {
    "up": _words("creep drive head hurry look move ride rise roll run sit slip stand stay step"),
    "down": _words("kneel lie run sit stand step"),
    "out": _words("drop look move ride roll run stand step"),
    "off": _words("come drift drop fall go head ride run slip"),
    "on": _words(
        "add bring carry catch come drag egg go hang hold keep let live log move pass press put"
        " sign switch take try turn wear"
    ),
    "in": _words(
        "break cash cave check chip dial factor fill fit give hand join key kick lock log opt phase"
        " plug rake reel rein set settle sign sink step stir swear trade tuck tune turn type usher"
        " weigh zoom"
    ),
    "over": _words(
        "boil carry flip gloss hand knock mull pull roll run start take talk think turn win"
    ),
    "away": _words("clear do give pass put stash stow sweep take throw tuck wash wipe"),
    "back": _words("buy call cut fight hold pay roll scale set win"),
    "through": _words("break carry come fall follow get pull push think"),
    "around": _words("boss fool hang mess turn"),
    "round": _words("turn"),
    "about": _words("bring come"),
    "aside": _words("brush put set"),
    "apart": _words("fall take tear"),
    "forward": _words("put"),
    "forth": _words("put set"),
    "along": _words("get"),
    "by": _words("get"),
}
# `took on the job`: before a noun phrase, the word after these is mostly a particle.
_OBJECT_FIRST = {
    "on": _words(
        "add bring carry cheer egg hand pass pile pull put slip spur strap switch tack take throw"
        " try turn urge"
    ),
    "in": _words(
        "box breathe bring call carry cash chip dial draft drag draw factor fence fill hand haul"
        " key let lock pencil phase plug pull pump punch rake reel rein rope send sign smuggle"
        " squeeze stir suck swear throw toss tuck turn type usher"
    ),
    "over": _words("bring carry flip fork hand knock mull push send switch take think turn win"),
    "through": _words("carry force follow push put railroad ram think"),
    "around": _words("boss bring change pass push switch throw toss turn"),
    "about": _words("bandy bring"),
    "along": _words("bring pass send take"),
}
# `go to school`, `is in Brussels`: listed for some idiom, but nearly always a free combination.
_LIGHT_VERBS = _words("be bring come do eat get go have live move return stay take travel walk")
_PLAIN_PREPOSITIONS = _words("at by for in on to")
# `take the floor on`: after these verbs' objects, such a word mostly starts a further phrase.
_ADJUNCT_VERBS = _LIGHT_VERBS | _words(
    "allow ask build give hold keep lead leave make play put see set show vote work write"
)
# Separable in one sense, and mostly prepositional.
_ALSO_PREPOSITIONAL = frozenset({"build on", "deal in", "draw on", "feed on", "trade in"})


def _is_prepositional(entry: Entry, verb: str, rest: list[str]) -> bool:
    """Whether the verb with a following prepositional phrase is likely to be this entry."""
    if len(rest) > 1 or entry.lemma in _ALSO_PREPOSITIONAL:
        return True
    if verb in _LIGHT_VERBS and rest[0] in _PLAIN_PREPOSITIONS:
        return False
    if rest[0] == "in":  # It starts so many adjuncts that silence in the lexicon is not enough.
        return entry.separable is False and entry.transitive is not False
    if rest[0] in ("on", "by") or rest[0] in particles.ADVERBS:
        return not entry.separable and entry.transitive is not False
    return entry.transitive is not False or rest[0] in particles.PREPOSITIONS


def _bits(entry: Entry) -> int:
    verb, *rest = entry.lemma.split(" ")
    if not rest:
        return 0
    first = rest[0]
    never_adverb = entry.transitive and entry.intransitive is False and entry.separable is False
    adverbial = first in particles.ADVERBS or (
        first in particles.ADVERBS_OR_PREPOSITIONS and not (never_adverb and len(rest) == 1)
    )
    closes = first in particles.ADVERBS or verb not in _ADJUNCT_VERBS
    return (
        LISTED
        | (entry.separable is not None and (SEPARABLE if entry.separable else INSEPARABLE))
        | (IDIOMATIC if entry.idiomatic else 0)
        | (TRANSITIVE if entry.transitive else 0)
        | (INTRANSITIVE if entry.intransitive else 0)
        | (MOSTLY_PARTICLE if verb in _MOSTLY_PARTICLE.get(first, ()) else 0)
        | (OBJECT_FIRST if verb in _OBJECT_FIRST.get(first, ()) else 0)
        | (IN_WORDNET if "wordnet" in entry.sources else 0)
        | (ADVERBIAL if adverbial else 0)
        | (0 if first in particles.PARTICLES or rest[-1] in particles.PARTICLES else EXPRESSION)
        | (CLOSES_PHRASE if closes and first not in particles.PREPOSITIONS else 0)
        | (PREPOSITIONAL if _is_prepositional(entry, verb, rest) else 0)
    )


def entry_bits(entries: Sequence[Entry]) -> Table:
    """Describe each entry, and last of all, as entry -1, a verb that is not listed."""
    return np.array([*map(_bits, entries), ADVERBIAL], np.int32)
