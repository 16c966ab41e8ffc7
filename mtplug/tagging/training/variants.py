"""Variants of real windows for the teacher to label, since text has few difficult cases."""

from collections.abc import Iterable, Iterator

import numpy as np

from mtplug.lexicon import particles
from mtplug.tagging.training.annotation import ADVERBIAL, MAX_SHIFT
from mtplug.tagging.training.windows import Window, window_at

Place = tuple[list[str], int]  # a sentence's words, and the position of its particle

# How often each change is tried. A change that would alter nothing gives way to a splice.
_SHIFT_SHARE, _UNPUNCTUATED_SHARE, _SWAP_SHARE = 0.45, 0.2, 0.15

#: How people write in haste or in chat. The teacher's label holds for either spelling.
_INFORMAL = dict(
    pair.split(":")
    for pair in """
    you:u your:ur are:r the:da them:em and:& with:w to:2 for:4 my:ma that:dat this:dis just:jus
    because:cuz through:thru about:bout please:pls people:ppl what:wat n't:nt 'm:m 's:s 'll:ll
    """.split()  # noqa: SIM905
)


def informal(word: str) -> str:
    """A word's informal spelling, or else the word: `u` for `you`, `goin` for `going`."""
    return (
        word[:-1] if len(word) > len("king") and word.endswith("ing") else _INFORMAL.get(word, word)
    )


def _shifted(words: list[str], at: int) -> Place:
    """Move the particle to the end of the next phrase: `pick the box up from the floor`."""
    end = at + 1
    while end < len(words) and words[end].isalpha() and words[end] not in particles.PARTICLES:
        end += 1
    if end - at > MAX_SHIFT:
        return words, at
    return [*words[:at], *words[at + 1 : end], words[at], *words[end:]], end - 1


def _unpunctuated(words: list[str], at: int) -> Place:
    """As people write in haste."""
    before, after = ([w for w in side if w[-1].isalnum()] for side in (words[:at], words[at:]))
    return before + after, len(before)


def with_variants(
    places: Iterable[Place], random: np.random.Generator
) -> Iterator[tuple[Window, bool]]:
    """Yield each place's window and, if its particle can be an adverb, a variant, marked True."""
    endings: dict[str, list[str]] = {}  # what followed each particle when it was last seen
    previous = "up"
    for words, at in places:
        yield (window := window_at(words, at)), False
        particle = words[at]
        if particle not in ADVERBIAL:
            continue
        changes = (
            (_SHIFT_SHARE, _shifted(words, at)),
            (_UNPUNCTUATED_SHARE, _unpunctuated(words, at)),
            (_SWAP_SHARE, ([*words[:at], previous, *words[at + 1 :]], at)),
        )
        tried = (window_at(*place) for share, place in changes if random.random() < share)
        spliced = window_at([*words[:at], *endings.get(particle, [particle])], at)
        yield next((variant for variant in tried if variant != window), spliced), True
        endings[particle], previous = words[at:], particle
