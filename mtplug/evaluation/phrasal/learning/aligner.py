"""A small word aligner: two hidden Markov models, one each way, trained to agree.

Agreement (Liang, Taskar and Klein 2006) and word stems make it usable on a test set alone.
"""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mtplug.evaluation.metrics.ngrams import group_pairs
from mtplug.support.arrays import Doubles, Ints
from mtplug.support.kernels import vectorised
from mtplug.support.segments import Segments, range_places
from mtplug.support.threads import map_in_order

Cells = NDArray[np.int32]
Strengths = NDArray[np.float32]

MAX_TOKENS = 200

_ROUNDS = 7
_CELLS_A_BLOCK = 1 << 17
_WEAKEST_LINK = 0.02
# The weights of a word that comes from no word, and of one that stands out of its place.
_UNALIGNED, _STRAY = 0.15, 0.4
# At first, landing d words from the next one weighs (d + 1) ** -_FIRST_DECAY.
_FIRST_DECAY = 1.0
_JUMP_PRIOR = 20.0
# Added to each pair's count, and to each stem's: a rare stem must not collect all the stray words.
_PAIR_PRIOR, _STEM_PRIOR = 0.005, 3.0


@vectorised
def _moves(jumps: Doubles, states: int) -> Doubles:
    """The chance of going from each position (row) to each other."""
    moves = np.empty((states, states))
    for origin in range(states):
        weights, total = jumps[MAX_TOKENS - origin :], 0.0
        for state in range(states):
            total += weights[state]
        for state in range(states):
            moves[origin, state] = weights[state] / total
    return moves


@vectorised
def _forward(emitted: Doubles, aside: Doubles, moves: Doubles) -> tuple[Doubles, Doubles]:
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


@vectorised
def _posteriors(emitted: Doubles, alone: Doubles, jumps: Doubles, seen: Doubles) -> Doubles:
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


@vectorised
def _expect(
    cells: Cells,
    offsets: tuple[Ints, Ints],
    chances: tuple[Doubles, Doubles],
    alone: tuple[Doubles, Doubles],
    jumps: Doubles,
    links: Strengths,
) -> Doubles:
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


def pair_keys(first: NDArray[np.integer], second: NDArray[np.integer]) -> Ints:
    """One number for each pair of 32-bit numbers, which sorts as the pair does."""
    keys: Ints = first.astype(np.int64) << 32 | second
    return keys


def look_up(table: Ints, keys: Ints) -> Ints:
    """Each key's place in a sorted table, or the table's length if it is not there."""
    places = np.searchsorted(table, keys)
    return np.where(np.append(table, -1)[places] == keys, places, len(table))


class _Grid:
    """A cell for each source token with each target token of its sentence pair."""

    def __init__(self, source: Segments, target: Segments) -> None:
        self.source, self.target = source, target
        widths = np.repeat(target.lengths, source.lengths)
        firsts = np.repeat(target.offsets[:-1], source.lengths)
        self.rows = np.repeat(np.arange(len(source.tokens), dtype=np.int32), widths)
        self.columns = range_places(firsts, widths).astype(np.int32)
        ours, theirs = source.tokens[self.rows].astype(np.int64), target.tokens[self.columns]
        order, starts, repeats = group_pairs(ours, theirs)
        # The distinct pairs of stems in rising order, and which of them each cell is.
        self.stems = ours[order[starts]], theirs[order[starts]].astype(np.int64)
        self.keys = pair_keys(*self.stems)
        self.cells = np.empty(len(order), np.int32)
        self.cells[order] = np.repeat(np.arange(len(starts), dtype=np.int32), repeats)
        sizes, longer = source.lengths * target.lengths, np.maximum(source.lengths, target.lengths)
        self.starts = np.concatenate([[0], np.cumsum(sizes)])
        self.links = np.repeat((1 / longer.clip(1)).astype(np.float32), sizes)

    def expect(
        self, chances: tuple[Doubles, Doubles], alone: tuple[Doubles, Doubles], jumps: Doubles
    ) -> Doubles:
        """Renew `links`, and return the expected counts of jumps."""

        def block(pairs: tuple[int, int]) -> Doubles:
            first, last = pairs
            cells = slice(self.starts[first], self.starts[last])
            offsets = self.source.offsets[first : last + 1], self.target.offsets[first : last + 1]
            return _expect(self.cells[cells], offsets, chances, alone, jumps, self.links[cells])

        edges = np.searchsorted(self.starts, range(0, self.starts[-1], _CELLS_A_BLOCK)).tolist()
        blocks = pairwise([*edges, len(self.starts) - 1])
        return sum(map_in_order(block, blocks), np.zeros_like(jumps))

    def matrix(self) -> sparse.csr_array:
        kept = np.flatnonzero(self.links > _WEAKEST_LINK)
        shape = len(self.source.tokens), len(self.target.tokens)
        return sparse.csr_array((self.links[kept], (self.rows[kept], self.columns[kept])), shape)


def _at(counts: Doubles, stems: NDArray[np.integer]) -> Doubles:
    """Each stem's count, which is 0 for a stem that training did not have."""
    return np.append(counts, 0).take(stems, mode="clip")


class Aligner:
    """Learns from sentence pairs of numbered stems, of at most `MAX_TOKENS` a side.

    `twins` gives each source stem the target stem that is spelt like it, or -1. `links` is a
    (source tokens, target tokens) matrix of beliefs from 0 to 1.
    """

    def __init__(self, source: Segments, target: Segments, twins: Ints) -> None:
        grid = _Grid(source, target)
        self._twins, self._keys = twins, grid.keys
        self._frequencies = [
            np.bincount(side.tokens) / max(len(side.tokens), 1) for side in (source, target)
        ]
        self._rarest = 1 / (len(target.tokens) + 1)
        distances = np.abs(np.arange(-MAX_TOKENS, MAX_TOKENS + 1) - 1)
        self._jumps = prior = np.tile(_JUMP_PRIOR * (distances + 1.0) ** -_FIRST_DECAY, (2, 1))
        for _ in range(_ROUNDS):
            self._counts = np.bincount(grid.cells, grid.links).astype(np.float64)
            self._totals = [np.bincount(stems, self._counts).astype(float) for stems in grid.stems]
            self._jumps = prior + self._expect(grid, self._counts)
        self.links = grid.matrix()

    def align(self, source: Segments, target: Segments) -> sparse.csr_array:
        """The links of further pairs, from which nothing is learnt. Target stems may be new."""
        grid = _Grid(source, target)
        self._expect(grid, _at(self._counts, look_up(self._keys, grid.keys)))
        return grid.matrix()

    def _expect(self, grid: _Grid, counts: Doubles) -> Doubles:
        # Names, numbers and cognates start with one sighting to their credit.
        credit = np.where(self._twins[grid.stems[0]] == grid.stems[1], 1, 0)
        of_target, of_source = (
            (1 - _UNALIGNED)
            * (counts + credit + _PAIR_PRIOR)
            / (_at(totals, stems) + credit + _STEM_PRIOR)
            for totals, stems in zip(self._totals, grid.stems, strict=True)
        )
        source_alone, target_alone = (
            _UNALIGNED * _at(frequencies, side.tokens).clip(self._rarest)
            for frequencies, side in zip(self._frequencies, (grid.source, grid.target), strict=True)
        )
        return grid.expect((of_source, of_target), (source_alone, target_alone), self._jumps)
