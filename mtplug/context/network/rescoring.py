"""Scoring whole translations, in which each word's past is known.

moses2 does not say which rows made a hypothesis, so they are found again by a search.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from mtplug.context.network.layers import numbers
from mtplug.context.network.model import ContextNetwork, Targets
from mtplug.context.network.ordering import Paths, follow
from mtplug.context.network.pairs import PAST_COLUMNS, VERB_DISTANCE, pasts, sum_runs
from mtplug.support.arrays import Numbers, Singles
from mtplug.support.kernels import kernel

_MIXERS = np.random.default_rng(0).integers(1 << 62, size=PAST_COLUMNS + 2)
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

    @classmethod
    def of(
        cls,
        starts: Numbers,
        lengths: Numbers,
        costs: Singles,
        word_counts: Numbers,
        words: Numbers,
        anchors: Numbers,
    ) -> "Chart":
        offsets, order = numbers(word_counts.cumsum() - word_counts), np.flatnonzero(word_counts)
        order = order[np.argsort(words[offsets[order]], kind="stable")]
        by_row = (
            column[order] for column in (starts, starts + lengths, costs, offsets, word_counts)
        )
        return cls._make([words[offsets[order]], *by_row, words, anchors])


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


class NetworkRescorer(NamedTuple):
    """What the network has made of a sentence, kept until Moses has translated it."""

    network: ContextNetwork
    states: Singles
    places: Numbers
    chart: Chart

    def _anchored(self, hypotheses: Sequence[Sequence[str]]) -> tuple[Numbers, Numbers, Numbers]:
        counts = numbers(list(map(len, hypotheses)))
        words = numbers(self.network.vocabulary.word_numbers(list(chain.from_iterable(hypotheses))))
        return words, anchor_words(self.chart, len(self.places), words, counts), counts

    def scores(self, hypotheses: Sequence[Sequence[str]]) -> Singles:
        """For each hypothesis, the log probabilities of its words and of their order."""
        words, anchors, counts = self._anchored(hypotheses)
        edge = self.network.vocabulary.edge
        past = pasts(words, anchors, counts, np.zeros_like(counts), self.places, edge)
        # The hypotheses have most of their words in common.
        keys = np.column_stack([past, words, anchors]) @ _MIXERS
        _, once, inverse = np.unique(keys, return_index=True, return_inverse=True)
        targets = Targets(words[once], anchors[once], past[once])
        predicted, _ = self.network.predict(self.states, targets)
        fluency = self.network.word_scores(predicted.queries, targets.words)[inverse]
        paths = Paths(counts, np.zeros_like(counts), anchors, inverse.astype(np.int32))
        pointers, keys = predicted.pointers, predicted.keys[:, None].copy()
        order = follow(paths, pointers, keys, pointers[:0], keys[:0])
        return np.column_stack([sum_runs(fluency, counts), order])

    def sources(self, words: Sequence[str]) -> list[list[int]]:
        units = np.arange(len(self.places)) - self.places[:, VERB_DISTANCE]
        return [np.flatnonzero(units == units[at]).tolist() for at in self._anchored([words])[1]]
