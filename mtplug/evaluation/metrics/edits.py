"""TER's edits (Snover et al. 2006): insertions, deletions, substitutions and shifts of phrases.

The search is greedy, so its limits and its order of preference are part of the metric. They are
sacreBLEU's, which follow Tercom's.
"""

import math

import numpy as np
from numpy.typing import NDArray

from mtplug.support.arrays import Flags, Ints
from mtplug.support.kernels import kernel, loop
from mtplug.support.segments import Segments
from mtplug.support.threads import map_in_order

Tokens = NDArray[np.int32]
# Distances are kept only round the diagonal: where the columns of each row start and stop.
Band = tuple[Ints, Ints]

_LONGEST_PHRASE = 10
_FARTHEST_SHIFT = 50
_MOST_TRIALS = 1000
_BEAM = 25
_UNREACHABLE = 1 << 40
_SEGMENTS_AT_ONCE = 256


def count_edits(outputs: Segments, references: Segments) -> Ints:
    """For each segment, the edits that turn the output into the reference."""
    size = len(outputs.lengths)

    def in_block(start: int) -> Ints:
        stop = min(size, start + _SEGMENTS_AT_ONCE)
        return _block_edits(*outputs.cut(start, stop), *references.cut(start, stop))

    return np.concatenate(list(map_in_order(in_block, range(0, size, _SEGMENTS_AT_ONCE))))


@kernel
def _block_edits(outputs: Tokens, ours: Ints, references: Tokens, theirs: Ints) -> Ints:
    edits = np.empty(len(ours) - 1, np.int64)
    for at in range(len(edits)):
        words, reference = outputs[ours[at] : ours[at + 1]], references[theirs[at] : theirs[at + 1]]
        if len(words) and len(reference):
            edits[at] = _segment_edits(words.copy(), reference)
        else:
            edits[at] = len(words) + len(reference)
    return edits


@kernel
def _segment_edits(words: Tokens, reference: Tokens) -> int:
    """Make the best shift until none lowers the edit distance."""
    slope = len(reference) / len(words)
    beam = math.ceil(slope / 2 + _BEAM) if slope / 2 > _BEAM else _BEAM
    starts, stops = np.empty(len(words) + 1, np.int64), np.empty(len(words) + 1, np.int64)
    for row in range(len(starts)):
        diagonal = math.floor(row * slope)
        starts[row], stops[row] = max(0, diagonal - beam), min(len(reference) + 1, diagonal + beam)
    costs = np.empty((len(starts), min(2 * beam, len(reference) + 1)), np.int64)
    band, shifted, shifts, trials = (starts, stops), np.empty_like(words), 0, 0
    while True:
        distance = _distance(words, reference, costs, band, 0)
        gains, trials = _best_shift(words, reference, costs, band, shifted, trials)
        if not gains:
            return shifts + distance
        words, shifted, shifts = shifted, words, shifts + 1


@loop
def _cost(costs: Ints, band: Band, row: int, column: int) -> int:
    starts, stops = band
    if row == 0:
        return column
    return (
        int(costs[row, column - starts[row]])
        if starts[row] <= column < stops[row]
        else (_UNREACHABLE)
    )


@loop
def _distance(words: Tokens, reference: Tokens, costs: Ints, band: Band, known_row: int) -> int:
    """Fill the rows below `known_row`, and give the edit distance."""
    starts, stops = band
    for row in range(known_row + 1, len(words) + 1):
        cost, diagonal = _UNREACHABLE, _cost(costs, band, row - 1, starts[row] - 1)
        for column in range(starts[row], stops[row]):
            above = _cost(costs, band, row - 1, column)
            cost = min(cost, above) + 1
            if column:
                cost = min(cost, diagonal + (0 if words[row - 1] == reference[column - 1] else 1))
            costs[row, column - starts[row]], diagonal = cost, above
    return _cost(costs, band, len(words), len(reference))


@kernel
def _alignment(
    words: Tokens, reference: Tokens, costs: Ints, band: Band
) -> tuple[Ints, Flags, Flags]:
    """The output words before each gap of the reference, and each side's unmatched words."""
    places = np.zeros(len(reference) + 1, np.int64)
    wrong, missed = np.ones(len(words), np.bool_), np.ones(len(reference), np.bool_)
    row, column = len(words), len(reference)
    while column:
        cost = _cost(costs, band, row, column)
        differ = not row or words[row - 1] != reference[column - 1]
        if row and cost == _cost(costs, band, row - 1, column - 1) + (1 if differ else 0):
            places[column] = row
            row, column = row - 1, column - 1
            wrong[row] = missed[column] = differ
        elif row and cost == _cost(costs, band, row - 1, column) + 1:
            row -= 1
        else:
            places[column] = row
            column -= 1
    return places, wrong, missed


@loop
def _shift(words: Tokens, start: int, length: int, target: int, shifted: Tokens) -> int:
    """Write the words with one phrase moved, and give the number of leading words that stay."""
    place = target - length if target > start + length else min(target, len(words) - length)
    for at in range(len(words)):
        if place <= at < place + length:
            shifted[at] = words[start + at - place]
        else:
            among_others = at if at < place else at - length
            shifted[at] = words[among_others if among_others < start else among_others + length]
    return min(start, place)


@kernel
def _best_shift(
    words: Tokens, reference: Tokens, costs: Ints, band: Band, shifted: Tokens, trials: int
) -> tuple[bool, int]:
    """Write the best shift to `shifted`. Give whether it gains, and the trials used so far."""
    distance = _cost(costs, band, len(words), len(reference))
    places, wrong, missed = _alignment(words, reference, costs, band)
    trial_costs = np.empty_like(costs)
    # The largest gain wins, then the longest phrase, the earliest phrase and the earliest target.
    best = (-distance, 0, 0, 0)
    for start in range(len(words)):
        nearest = max(0, start - _FARTHEST_SHIFT)
        for match in range(nearest, min(len(reference), start + _FARTHEST_SHIFT + 1)):
            any_wrong = any_missed = False
            for last in range(min(_LONGEST_PHRASE, len(words) - start, len(reference) - match)):
                if words[start + last] != reference[match + last]:
                    break
                any_wrong |= wrong[start + last]
                any_missed |= missed[match + last]
                length = last + 1
                if not (any_wrong and any_missed) or start < places[match + 1] <= start + length:
                    continue
                for gap in range(match, match + length + 1):
                    if gap > match and places[gap] == places[gap - 1]:
                        continue
                    trials += 1
                    if trials >= _MOST_TRIALS:
                        return False, trials
                    kept = _shift(words, start, length, places[gap], shifted)
                    for column in range(costs.shape[1]):
                        trial_costs[kept, column] = costs[kept, column]
                    gain = distance - _distance(shifted, reference, trial_costs, band, kept)
                    rank = (gain, length, -start, -places[gap])
                    if rank > best:
                        best = rank
    gain, length, start, target = best
    if gain <= 0:
        return False, trials
    _shift(words, -start, length, -target, shifted)
    return True, trials
