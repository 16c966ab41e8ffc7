"""Counting n-grams by sorting: each order refines the groups of the order before."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.support.arrays import Ints
from mtplug.support.segments import Segments

# Few enough tokens for a block's arrays to stay in the processor's cache.
_BLOCK_TOKENS = 1 << 16


class Shared(NamedTuple):
    """The n-grams of one order that an output shares with a reference, in a block of segments."""

    order: int
    block: slice
    segment: Ints  # Counted from the start of the block.
    position: Ints  # Of one occurrence, in the references joined end to end.
    references: Ints  # How often each reference has each n-gram: (references, n-grams).
    outputs: Ints


def group_pairs(prefixes: Ints, tokens: NDArray[np.int32]) -> tuple[Ints, Ints, Ints]:
    """A stable order that brings equal pairs together, and the start and size of each group."""
    keys = prefixes * (int(tokens.max(initial=0)) + 1) + tokens
    index_bits = len(keys).bit_length()
    if int(keys.max(initial=0)).bit_length() + index_bits < 64:
        # Sorting values is several times faster than `argsort`, so each key carries its index.
        keys <<= index_bits
        keys |= np.arange(len(keys))
        keys.sort()
        order = keys & ((1 << index_bits) - 1)
        keys >>= index_bits
    else:
        order = np.argsort(keys, kind="stable")
        keys = keys[order]
    is_edge = np.ones(len(keys) + 1, np.bool_)
    np.not_equal(keys[1:], keys[:-1], out=is_edge[1:-1])
    edges = np.flatnonzero(is_edge)
    return order, edges[:-1], edges[1:] - edges[:-1]


def _followed(corpus: Segments) -> NDArray[np.bool_]:
    """Whether each token has another after it in its segment."""
    followed = np.ones(len(corpus.tokens), np.bool_)
    followed[corpus.offsets[1:][corpus.lengths > 0] - 1] = False
    return followed


def corpus_frequencies(corpus: Segments, orders: int) -> NDArray[np.int32]:
    """How often the whole corpus has the n-gram that starts at each token: (orders, tokens)."""
    frequencies = np.ones((orders, len(corpus.tokens)), np.int32)
    frequencies[0] = np.bincount(corpus.tokens)[corpus.tokens]
    followed = _followed(corpus)
    positions = np.flatnonzero(followed & (frequencies[0] > 1))
    prefixes = corpus.tokens[positions].astype(np.int64)
    for last in range(1, orders):
        order, _, sizes = group_pairs(prefixes, corpus.tokens[positions + last])
        # What continues a unique n-gram is unique too, and needs no more sorting.
        repeated = sizes > 1
        positions = positions[order[np.repeat(repeated, sizes)]]
        sizes = sizes[repeated]
        frequencies[last, positions] = np.repeat(sizes, sizes)
        longer = followed[positions + last]
        positions, prefixes = positions[longer], np.repeat(np.arange(len(sizes)), sizes)[longer]
    return frequencies


def shared_ngrams(
    references: Sequence[Segments], outputs: Sequence[Segments], orders: int
) -> Iterator[Shared]:
    """Match all outputs against all references, segment by segment, in one pass."""
    corpora = [*references, *outputs]
    tokens_before = np.sum([corpus.offsets for corpus in corpora], axis=0)
    cuts = np.flatnonzero(np.diff(tokens_before[:-1] // _BLOCK_TOKENS, prepend=-1)).tolist()
    bases = np.cumsum([0, *(len(reference.tokens) for reference in references)])
    for start, stop in pairwise([*cuts, len(tokens_before) - 1]):
        origins = np.concatenate(
            [
                base + np.arange(reference.offsets[start], reference.offsets[stop])
                for base, reference in zip(bases, references, strict=False)
            ]
        )
        block = Segments.join([corpus.cut(start, stop) for corpus in corpora])
        for order, (segment, first, counts) in enumerate(
            _match_block(block, stop - start, len(origins), orders), 1
        ):
            sides = counts[: len(references)], counts[len(references) :]
            yield Shared(order, slice(start, stop), segment, origins[first], *sides)


def _match_block(
    block: Segments, segments: int, reference_tokens: int, orders: int
) -> Iterator[tuple[Ints, Ints, Ints]]:
    """For each order, the shared n-grams' segments, first positions and counts in each text."""
    texts = len(block.lengths) // segments
    text_of = np.repeat(np.arange(texts), np.diff(block.offsets[::segments]))
    segment_of = np.repeat(np.tile(np.arange(segments), texts), block.lengths)
    followed = _followed(block)
    positions, prefixes = np.arange(len(block.tokens)), segment_of
    for last in range(orders):
        order, starts, sizes = group_pairs(prefixes, block.tokens[positions + last])
        positions = positions[order]
        # Positions rise within a group, and the references come first in the block.
        first, final = positions[starts], positions[starts + sizes - 1]
        shared = (first < reference_tokens) & (final >= reference_tokens)
        positions, first = positions[np.repeat(shared, sizes)], first[shared]
        groups = np.repeat(np.arange(len(first)), sizes[shared])
        counts = np.bincount(text_of[positions] * len(first) + groups, minlength=texts * len(first))
        yield segment_of[first], first, counts.reshape(texts, len(first))
        longer = followed[positions + last]
        positions, prefixes = positions[longer], groups[longer]
