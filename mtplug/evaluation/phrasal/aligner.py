"""A small word aligner: two hidden Markov models, one each way, trained to agree.

Agreement (Liang, Taskar and Klein 2006) and word stems make it usable on a test set alone.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.metrics.ngrams import group_pairs
from mtplug.evaluation.metrics.numbering import Floats, Ints, Segments, TokenNumbers
from mtplug.support.kernels import kernel_with

Pair = tuple[list[str], list[str]]
Cells = NDArray[np.int32]
Strengths = NDArray[np.float32]

MAX_TOKENS = 200

_STEM_LENGTH = 4
_ROUNDS = 8
# The weights of a word that comes from no word, and of one that stands out of its place.
_UNALIGNED, _STRAY = 0.15, 0.4
# At first, landing d words from the next one weighs (d + 1) ** -_FIRST_DECAY.
_FIRST_DECAY = 1.0
_JUMP_PRIOR = 20.0
# Added to each pair's count, and to each stem's: a rare stem must not collect all the stray words.
_PAIR_PRIOR, _STEM_PRIOR = 0.005, 3.0

_kernel = kernel_with(fastmath=True)


@_kernel
def _moves(jumps: Floats, states: int) -> Floats:
    """The chance of going from each position (row) to each other."""
    moves = np.empty((states, states))
    for origin in range(states):
        weights, total = jumps[MAX_TOKENS - origin :], 0.0
        for state in range(states):
            total += weights[state]
        for state in range(states):
            moves[origin, state] = weights[state] / total
    return moves


@_kernel
def _forward(emitted: Floats, aside: Floats, moves: Floats) -> tuple[Floats, Floats]:
    """The chance of each position given the words so far, and the chance of each word."""
    steps, states = emitted.shape
    forward, scales = np.zeros((steps, states)), np.empty(steps)
    for step in range(steps):
        now, total = forward[step], 0.0
        for origin in range(states if step else 0):
            weight, onward = forward[step - 1, origin], moves[origin]
            for state in range(states):
                now[state] += weight * onward[state]
        for state in range(states):
            arrival = now[state] if step else 1 / (state + 1) ** 2
            now[state] = arrival * (emitted[step, state] + aside[step])
            total += now[state]
        for state in range(states):
            now[state] /= total
        scales[step] = total
    return forward, scales


@_kernel
def _posteriors(emitted: Floats, alone: Floats, jumps: Floats, seen: Floats) -> Floats:
    """The chance that each word (row) comes from each word of the other side (column).

    `jumps` weighs each distance, offset by `MAX_TOKENS`; `seen` gains their expected counts.
    """
    steps, states = emitted.shape
    # A word may also come from anywhere without moving the chain, as a verb sent to the end does.
    stray, aside, moves = _STRAY / states, alone.copy(), _moves(jumps, states)
    for step in range(steps):
        aside[step] += stray * emitted[step].sum()
    forward, scales = _forward(emitted, aside, moves)
    backward, ahead = np.ones(states), np.empty(states)
    for step in range(steps - 1, -1, -1):
        now, own, anywhere = forward[step], emitted[step], 0.0
        other, scale = aside[step], scales[step]
        for state in range(states):
            now[state] *= backward[state] / (own[state] + other)
            anywhere += stray * now[state]
            ahead[state] = backward[state] * (own[state] + other) / scale
        for state in range(states):
            now[state] = (now[state] + anywhere) * own[state]
        for origin in range(states if step else 0):
            total, weight = 0.0, forward[step - 1, origin]
            landings, onward = seen[MAX_TOKENS - origin :], moves[origin]
            for state in range(states):
                landings[state] += weight * onward[state] * ahead[state]
                total += onward[state] * ahead[state]
            backward[origin] = total
    return forward


@_kernel
def _expect(
    cells: Cells,
    offsets: tuple[Ints, Ints],
    chances: tuple[Floats, Floats],
    alone: tuple[Floats, Floats],
    jumps: Floats,
    links: Strengths,
) -> Floats:
    """Fill in, for each cell of each sentence pair, how far both models believe in its link.

    Returns each model's expected counts of jumps.
    """
    at, seen = 0, np.zeros_like(jumps)
    for pair in range(len(offsets[0]) - 1):
        source_alone = alone[0][offsets[0][pair] : offsets[0][pair + 1]]
        target_alone = alone[1][offsets[1][pair] : offsets[1][pair + 1]]
        rows, columns = len(source_alone), len(target_alone)
        of_source, of_target = np.empty((rows, columns)), np.empty((columns, rows))
        for row in range(rows):
            for column in range(columns):
                cell = cells[at + row * columns + column]
                of_source[row, column], of_target[column, row] = chances[0][cell], chances[1][cell]
        if rows and columns:
            of_source = _posteriors(of_source, source_alone, jumps[0], seen[0])
            of_target = _posteriors(of_target, target_alone, jumps[1], seen[1])
        for row in range(rows):
            for column in range(columns):
                links[at] = of_source[row, column] * of_target[column, row]
                at += 1
    return seen


def _cells(source: Segments, target: Segments) -> tuple[Cells, Cells, Cells]:
    """Number the distinct pairs of stems: each cell's pair, then each pair's two stems."""
    widths = np.repeat(target.lengths, source.lengths)
    shifts = np.repeat(target.offsets[:-1], source.lengths) - (np.cumsum(widths) - widths)
    rows = np.repeat(source.tokens, widths)
    columns = target.tokens[np.repeat(shifts, widths) + np.arange(len(rows))]
    order, starts, repeats = group_pairs(rows.astype(np.int64), columns)
    cells = np.empty(len(rows), np.int32)
    cells[order] = np.repeat(np.arange(len(starts), dtype=np.int32), repeats)
    return cells, rows[order[starts]], columns[order[starts]]


def _conditional(counts: Floats, given: Cells) -> Floats:
    """The chance of each pair's one stem, given its other."""
    totals = np.bincount(given, counts) + _STEM_PRIOR
    return (1 - _UNALIGNED) * (counts + _PAIR_PRIOR) / totals[given]


def _unaligned(side: Segments) -> Floats:
    """The chance of each token as the translation of nothing."""
    return _UNALIGNED * np.bincount(side.tokens)[side.tokens] / len(side.tokens)


def link_strengths(pairs: Sequence[Pair]) -> list[Strengths]:
    """For each sentence pair, a (source, target) matrix of beliefs in its links, from 0 to 1."""
    stems = TokenNumbers(lambda word: [word[:_STEM_LENGTH]])
    source, target = (stems.encode(pair[side] for pair in pairs) for side in (0, 1))
    cells, source_stems, target_stems = _cells(source, target)
    offsets, alone = (source.offsets, target.offsets), (_unaligned(source), _unaligned(target))
    sizes, longer = source.lengths * target.lengths, np.maximum(source.lengths, target.lengths)
    links = np.repeat((1 / longer.clip(1)).astype(np.float32), sizes)
    distances = np.abs(np.arange(-MAX_TOKENS, MAX_TOKENS + 1) - 1)
    jumps = first_jumps = np.tile(_JUMP_PRIOR * (distances + 1.0) ** -_FIRST_DECAY, (2, 1))
    for _ in range(_ROUNDS):
        # Names, numbers and cognates share a stem, and start with one sighting to their credit.
        counts = np.bincount(cells, links).astype(np.float64) + (source_stems == target_stems)
        chances = _conditional(counts, target_stems), _conditional(counts, source_stems)
        jumps = first_jumps + _expect(cells, offsets, chances, alone, jumps, links)
    parts = np.split(links, np.cumsum(sizes)[:-1])
    return [part.reshape(len(a), len(b)) for part, (a, b) in zip(parts, pairs, strict=True)]
