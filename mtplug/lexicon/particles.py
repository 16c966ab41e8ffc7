"""The words that can follow a phrasal verb, and which lemmas have its shape."""

import re


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Before an object these are adverbs, or nearly always so.
ADVERBS = _words(
    "aback ahead apart aside away back down forth forward forwards off out together up"
)
PREPOSITIONS = _words(
    "after against among as at before below between beyond for from into of onto to toward"
    " towards upon with without"
)
ADVERBS_OR_PREPOSITIONS = _words(
    "about above across along around behind by in on over past round through under"
)
# Wiktionary's 44, and also among, forward, forwards and toward.
PARTICLES = ADVERBS | PREPOSITIONS | ADVERBS_OR_PREPOSITIONS
# These end a phrasal verb (`cut short`) only if a source says that it is one.
COMPLEMENTS = _words(
    "aboard adrift afresh aground alive aloft alone ashore asleep astray asunder backward"
    " backwards bare clean clear dead dry even flat free good home it loose low near open shut"
    " short straight tight true"
)

_PLACEHOLDERS = _words("it one oneself someone")
_FIXED_TAILS = frozenset({"afoul of", "go of", "hold of", "rid of", "short of"})
_LONGEST_TITLE = 255  # MediaWiki's limit
_VERB = re.compile(r"'?[^\W\d_]+(?:['-][^\W\d_]+)*")


def is_verb_word(word: str) -> bool:
    return bool(_VERB.fullmatch(word))


def has_phrasal_shape(lemma: str) -> bool:
    """Whether this is one word and then particles, perhaps with a placeholder among them."""
    verb, _, tail = lemma.partition(" ")
    rest = set(tail.split(" ")) - _PLACEHOLDERS
    return is_verb_word(verb) and bool(rest) and (rest <= PARTICLES or tail in _FIXED_TAILS)


def may_be_phrasal(title: str) -> bool:
    """Whether a page with this title is worth opening. It holds for every phrasal shape."""
    if len(title) > _LONGEST_TITLE:
        return False
    verb, *rest = title.split(" ")
    ends_well = bool(rest) and (rest[-1] in PARTICLES or rest[-1] in COMPLEMENTS)
    return (ends_well and is_verb_word(verb)) or has_phrasal_shape(title)


LAST_WORDS = PARTICLES | COMPLEMENTS | _PLACEHOLDERS
