"""Scoring whole translations, in which each word's past is known.

moses2 does not say which rows made a hypothesis, so they are found again by a search.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtplug.context.network.layers import Numbers
from mtplug.context.network.model import ContextNetwork
from mtplug.context.network.pairs import pasts
from mtplug.context.rows import Singles
from mtplug.support.kernels import kernel

_JUMP_COST, _STRAY_COST = 1.0, 50.0


class Chart(NamedTuple):
    """A sentence's rows that have words, in the order of their `first_words`."""

    first_words: Numbers
    starts: Numbers
    ends: Numbers
    costs: Singles
    #: Where each row's words and anchors begin, and how many they are.
    offsets: Numbers
    word_counts: Numbers
    words: Numbers
    anchors: Numbers


class Reading(NamedTuple):
    """What the network has made of a sentence."""

    states: Singles
    places: Numbers
    chart: Chart


@kernel
def anchor_words(chart: Chart, length: int, words: Numbers, word_counts: Numbers) -> Numbers:
    """Cut each hypothesis into the cheapest rows, preferring those that follow on in the source.

    A word of no row, such as an unknown one, is anchored after the word before it.
    """
    anchors, longest = np.empty(len(words), np.int32), word_counts.max()
    cost = np.empty((longest + 1, length + 1), np.float32)  # by words made and source position
    rows, origins = (
        np.empty((longest + 1, length + 1), np.int32),
        np.empty((longest + 1, length + 1), np.int32),
    )
    first = 0
    for size in word_counts:
        for made in range(size + 1):
            for position in range(length + 1):
                cost[made, position] = np.inf
        cost[0, 0] = 0
        for made in range(size):
            origin = 0
            for position in range(length + 1):
                if cost[made, position] < cost[made, origin]:
                    origin = position
            after = min(origin + 1, length)
            if cost[made, origin] + _STRAY_COST < cost[made + 1, after]:
                cost[made + 1, after] = cost[made, origin] + _STRAY_COST
                rows[made + 1, after], origins[made + 1, after] = -1, origin
            row, high = 0, len(chart.first_words)
            while row < high:
                middle = (row + high) // 2
                row, high = (
                    (middle + 1, high)
                    if chart.first_words[middle] < words[first + made]
                    else (row, middle)
                )
            while row < len(chart.first_words) and chart.first_words[row] == words[first + made]:
                count, same = chart.word_counts[row], 1
                while (
                    same < min(count, size - made)
                    and chart.words[chart.offsets[row] + same] == words[first + made + same]
                ):
                    same += 1
                for position in range(length + 1 if same == count else 0):
                    total = (
                        cost[made, position]
                        + chart.costs[row]
                        + _JUMP_COST * abs(chart.starts[row] - position)
                    )
                    if total < cost[made + count, chart.ends[row]]:
                        cost[made + count, chart.ends[row]] = total
                        rows[made + count, chart.ends[row]] = row
                        origins[made + count, chart.ends[row]] = position
                row += 1
        made, position = size, 0
        for end in range(length + 1):
            if cost[size, end] < cost[size, position]:
                position = end
        while made:
            row = rows[made, position]
            count = 1 if row < 0 else chart.word_counts[row]
            for at in range(count):
                anchors[first + made - count + at] = (
                    position - 1 if row < 0 else chart.anchors[chart.offsets[row] + at]
                )
            made, position = made - count, origins[made, position]
        first += size
    return anchors


def rescore(
    network: ContextNetwork, reading: Reading, hypotheses: Sequence[Sequence[str]]
) -> Singles:
    """The log probability of each hypothesis' words."""
    counts = np.array(list(map(len, hypotheses)), np.int32)
    vocabulary = network.vocabulary
    words = np.array(vocabulary.word_numbers([w for each in hypotheses for w in each]), np.int32)
    if not len(words):
        return np.zeros(len(counts), np.float32)
    anchors = anchor_words(reading.chart, len(reading.places), words, counts)
    past = pasts(words, anchors, counts, np.zeros_like(counts), reading.places, vocabulary.edge)
    # The hypotheses have most of their words in common.
    keys = np.column_stack([past, words, anchors]) @ _MIXERS
    _, distinct, inverse = np.unique(keys, return_index=True, return_inverse=True)
    scores = network.word_scores(reading.states, words[distinct], anchors[distinct], past[distinct])
    return np.bincount(
        np.repeat(np.arange(len(counts)), counts), scores[inverse], len(counts)
    ).astype(np.float32)


_MIXERS = np.random.default_rng(0).integers(1 << 62, size=8)
