"""Scoring phrase pairs through their word alignment."""

from typing import NamedTuple

import numpy as np

from mtplug.entailment.arrays import Bytes, Flags, Floats, Ints
from mtplug.entailment.codes import Codes
from mtplug.entailment.measures import score_both_ways
from mtplug.entailment.vocabulary import UNKNOWN
from mtplug.support.kernels import kernel, kernel_with

NO_WORD = -2
"""Stands where a word's row would for punctuation, numbers, and a rule's gaps and label."""
MAX_UNALIGNED_LINKS = 10_000
_SPACE, _HYPHEN, _ZERO, _NINE = b" -09"
_FNV_PRIME = np.uint64(0x100000001B3)
_inlined = kernel_with(inline="always")


class Phrases(NamedTuple):
    """One side of some phrase pairs. Pair `p` has the tokens `starts[p]:ends[p]` of the rest."""

    starts: Ints
    ends: Ints
    rows: Ints
    """Each token's row in the model, UNKNOWN or NO_WORD."""
    content: Flags
    """Whether it is a known word other than a function word."""
    heads: Ints
    """The token that stands for it: itself, or the first of a multiword unit."""


@kernel
def split_phrases(data: Bytes, starts: Ints, ends: Ints, blank: int) -> tuple[Ints, Ints, Ints]:
    """Tokenise ranges: where each one's tokens begin, each token's type, and each type's span.

    Bytes up to `blank` separate tokens, which are told apart by a 64-bit hash.
    """
    most = ((ends - starts + 1) // 2).sum()
    bounds, types = np.zeros(len(starts) + 1, np.int64), np.empty(most, np.int64)
    spans, hashes = np.empty((most, 2), np.int64), np.empty(most, np.uint64)
    bits = int(np.log2(most + 1)) + 1
    slots = np.full(1 << bits, -1, np.int32)
    tokens = distinct = 0
    for phrase in range(len(starts)):
        at = starts[phrase]
        while at < ends[phrase]:
            first, code = at, np.uint64(1)
            while at < ends[phrase] and data[at] > blank:
                code = (code ^ np.uint64(data[at])) * _FNV_PRIME
                at += 1
            if at > first:
                slot = np.int64((code * np.uint64(0x9E3779B97F4A7C15)) >> np.uint64(64 - bits))
                while slots[slot] >= 0 and hashes[slots[slot]] != code:
                    slot = (slot + 1) & (len(slots) - 1)
                if slots[slot] < 0:
                    slots[slot], hashes[distinct] = distinct, code
                    spans[distinct, 0], spans[distinct, 1] = first, at
                    distinct += 1
                types[tokens] = slots[slot]
                tokens += 1
            at += 1
        bounds[phrase + 1] = tokens
    return bounds, types[:tokens], spans[:distinct]


@_inlined
def _position(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """Where a number ends, and its value or -1."""
    value = -1
    while at < end and _ZERO <= data[at] <= _NINE:
        value = min(max(value, 0) * 10 + data[at] - _ZERO, 1 << 30)
        at += 1
    return at, value


@kernel
def read_links(
    data: Bytes, starts: Ints, ends: Ints, source_sizes: Ints, target_sizes: Ints
) -> tuple[Ints, int]:
    """Rows of pair, source position and target position; and the first faulty pair or -1.

    Where a pair has no points, every word is linked to every word.
    """
    everything = np.minimum(source_sizes * target_sizes, MAX_UNALIGNED_LINKS)
    links = np.empty((3, np.maximum((ends - starts + 1) // 4, everything).sum()), np.int64)
    count = 0
    for pair in range(len(starts)):
        at, end, before = starts[pair], ends[pair], count
        while at < end:
            if data[at] > _SPACE:
                at, i = _position(data, at, end)
                joined = at < end and data[at] == _HYPHEN
                at, j = _position(data, at + 1, end)
                ended = at >= end or data[at] <= _SPACE
                inside = 0 <= i < source_sizes[pair] and 0 <= j < target_sizes[pair]
                if not (joined and ended and inside):
                    return links[:, :count], pair
                links[0, count], links[1, count], links[2, count] = pair, i, j
                count += 1
            at += 1
        if count == before:
            if everything[pair] < source_sizes[pair] * target_sizes[pair]:
                return links[:, :count], pair
            for cell in range(everything[pair]):
                i, j = divmod(cell, target_sizes[pair])
                links[0, count], links[1, count], links[2, count] = pair, i, j
                count += 1
    return links[:, :count], -1


@kernel
def _average(side: Phrases, pairs: Ints, tokens: Ints, scores: Floats) -> Floats:
    """For each pair, the mean over the side's words of the best score of a link into the word."""
    means = np.full(len(side.starts), np.nan, np.float32)
    best, blind = np.empty(len(side.rows), np.float32), np.empty(len(side.rows), np.bool_)
    link = 0
    for pair in range(len(means)):
        start, end = side.starts[pair], side.ends[pair]
        has_content = False
        for token in range(start, end):
            best[token], blind[token] = -1, False
            has_content |= side.content[token] or side.rows[token] == UNKNOWN
        while link < len(pairs) and pairs[link] == pair:
            if np.isnan(scores[link]):
                blind[tokens[link]] = True
            else:
                best[tokens[link]] = max(best[tokens[link]], scores[link])
            link += 1
        total = words = 0.0
        for token in range(start, end):
            counts = side.content[token] if has_content else side.rows[token] >= 0
            if counts and side.heads[token] == token and (best[token] >= 0 or not blind[token]):
                total += max(best[token], 0)
                words += 1
        if words:
            means[pair] = total / words
    return means


def score_phrases(
    codes: tuple[Codes, Codes], sides: tuple[Phrases, Phrases], links: Ints
) -> tuple[Floats, Floats]:
    """How strongly each source phrase entails its target, and the reverse; NaN if none can say."""
    tokens = [side.heads[side.starts[links[0]] + links[n]] for n, side in enumerate(sides, 1)]
    rows = [side.rows[at] for side, at in zip(sides, tokens, strict=True)]
    kept = np.flatnonzero((rows[0] != NO_WORD) & (rows[1] != NO_WORD))
    forward, backward = score_both_ways(codes[0], rows[0][kept], codes[1], rows[1][kept])
    return (
        _average(sides[1], links[0][kept], tokens[1][kept], forward),
        _average(sides[0], links[0][kept], tokens[0][kept], backward),
    )
