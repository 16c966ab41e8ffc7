"""What aligned pairs say about each word. A pair is a training sentence or a table's row."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mtplug.context.network.pieces import OPTION_WORDS
from mtplug.context.rows import Rows, firsts, numbers
from mtplug.support.arrays import Flags, Ints, Numbers
from mtplug.support.kernels import inlined, kernel
from mtplug.support.segments import Segments
from mtplug.tagging import PhrasalVerb

#: The columns of a source token's place in a phrasal verb. Its verb is so many tokens back.
VERB_DISTANCE, BINDS = range(2)
PAST_WORDS = 4
#: The columns of a target word's past, after the words before it.
PARTNER, JUMP = PAST_WORDS, PAST_WORDS + 1
PAST_COLUMNS = JUMP + 1
_LONGEST_JUMP = 8
JUMPS = 2 * _LONGEST_JUMP + 2


class Pairs(NamedTuple):
    """Pairs laid end to end. Each has `lengths` source tokens, from `starts` in their text."""

    starts: Numbers
    lengths: Numbers
    word_counts: Numbers
    words: Numbers
    link_counts: Numbers
    links: Numbers  # (links, 2), counted within the pair

    @classmethod
    def of(cls, rows: Rows, words: Numbers) -> "Pairs":
        """A table's rows, given the numbers of their target words."""
        counts = rows.words.counts
        link_counts = numbers(np.bincount(rows.links[0], minlength=len(counts)))
        links = np.ascontiguousarray(rows.links[1:].T, np.int32)
        return cls(rows.starts, rows.lengths, counts, words, link_counts, links)

    @property
    def target_text(self) -> Segments:
        return Segments.of(self.words, self.word_counts.astype(np.int64))


def linked_places(pairs: Pairs) -> tuple[Ints, Numbers, Numbers]:
    """For each link: its pair, and the places of its source token and target word among all."""
    owners = np.repeat(np.arange(len(pairs.starts)), pairs.link_counts)
    sources, targets = pairs.links.T
    return owners, pairs.starts[owners] + sources, firsts(pairs.word_counts)[owners] + targets


def verb_places(length: int, pvs: Iterable[PhrasalVerb]) -> list[Sequence[int]]:
    """For each token, how far back its verb is, and whether the two translate as one unit."""
    places: list[Sequence[int]] = [(0, 0)] * length
    for pv in pvs:
        for at in pv.particles:
            places[at] = at - pv.verb, int(pv.kind != "prepositional")
    return places


@inlined
def _give_to_verb(
    linked: Numbers, particle: int, verb: int, binds: int, length: int, size: int
) -> None:
    """Aligners share a phrasal verb's translation out at random, so the verb takes it over.

    It takes all if it has none, the words that both have, and those of a particle that `binds` if
    only unaligned words lie between, as in `remonter le moral`.
    """
    bare = True
    for at in range(size):
        bare = bare and not linked[verb, at]
    for step in (1, -1):
        reached = -1
        for at in range(0 if step > 0 else size - 1, size if step > 0 else -1, step):
            if linked[particle, at] and (bare or linked[verb, at] or (binds and reached >= 0)):
                linked[particle, at] = 0
                for between in range(at if reached < 0 else reached, at + step, step):
                    linked[verb, between] = 1
            if linked[verb, at]:
                reached = at
            else:
                for source in range(length):
                    reached = -1 if linked[source, at] else reached


@inlined
def _give_prefix_back(
    linked: Numbers, particle: int, verb: int, words: Numbers, is_prefix: Flags
) -> None:
    """A separated prefix is the particle's, wherever it stands."""
    for at in range(len(words) - 1, -1, -1):
        if linked[verb, at]:
            if is_prefix[words[at]]:
                linked[verb, at], linked[particle, at] = 0, 1
            break


@kernel
def read_pairs(pairs: Pairs, places: Numbers, is_prefix: Flags) -> tuple[Numbers, Numbers]:
    """Each source token's option, the words aligned to it, and each target word's anchor.

    An anchor is the first source token that the word is aligned to. An unaligned word takes that
    of the next aligned word, or failing that the last (Devlin et al. 2014).
    """
    options = np.zeros((pairs.lengths.sum(), OPTION_WORDS), np.int32)
    anchors = np.empty(len(pairs.words), np.int32)
    linked = np.empty((pairs.lengths.max(), pairs.word_counts.max()), np.int32)
    token = word = link = 0
    for pair in range(len(pairs.starts)):
        start, length, size = pairs.starts[pair], pairs.lengths[pair], pairs.word_counts[pair]
        for source in range(length):
            for at in range(size):
                linked[source, at] = 0
        for point in range(link, link + pairs.link_counts[pair]):
            linked[pairs.links[point, 0], pairs.links[point, 1]] = 1
        for source in range(length):
            distance = places[start + source, VERB_DISTANCE]
            if 0 < distance <= source:
                binds = places[start + source, BINDS]
                _give_to_verb(linked, source, source - distance, binds, length, size)
        for source in range(length):
            distance = places[start + source, VERB_DISTANCE]
            if 0 < distance <= source and places[start + source, BINDS]:
                own = pairs.words[word : word + size]
                _give_prefix_back(linked, source, source - distance, own, is_prefix)
        anchor = start
        for at in range(size):
            anchors[word + at] = -1
            for source in range(length - 1, -1, -1):
                if linked[source, at]:
                    anchor = anchors[word + at] = start + source
        for at in range(word + size - 1, word - 1, -1):
            anchor = anchors[at] = anchor if anchors[at] < 0 else anchors[at]
        for source in range(length):
            filled = 0
            for at in range(size):
                if linked[source, at] and filled < OPTION_WORDS:
                    options[token + source, filled] = pairs.words[word + at]
                    filled += 1
        token, word, link = token + length, word + size, link + pairs.link_counts[pair]
    return options, anchors


@inlined
def jump_class(jump: int) -> int:
    """From 1, since 0 is a jump that is not known."""
    return min(max(jump, -_LONGEST_JUMP), _LONGEST_JUMP) + _LONGEST_JUMP + 1


@kernel
def pasts(
    words: Numbers,
    anchors: Numbers,
    word_counts: Numbers,
    starts: Numbers,
    places: Numbers,
    edge: int,
) -> Numbers:
    """For each target word: the words before it, its partner, and the jump to its anchor.

    The partner is the rarest earlier word of the same source word or phrasal verb, such as `sagte`
    for `ab`. `edge` is the word before a sentence, or 0 for rows, whose past is not known.
    """
    found = np.zeros((len(words), PAST_COLUMNS), np.int32)
    partners = np.zeros(len(places), np.int32)
    first = 0
    for pair in range(len(word_counts)):
        last = first + word_counts[pair]
        for at in range(first, last):
            for back in range(PAST_WORDS):
                found[at, back] = words[at - back - 1] if at - back > first else edge
            unit = anchors[at] - places[anchors[at], VERB_DISTANCE]
            found[at, PARTNER], partners[unit] = partners[unit], max(partners[unit], words[at])
            if at > first or edge:
                jump = anchors[at] - (anchors[at - 1] if at > first else starts[pair] - 1)
                found[at, JUMP] = jump_class(jump)
        for at in range(first, last):
            partners[anchors[at] - places[anchors[at], VERB_DISTANCE]] = 0
        first = last
    return found
