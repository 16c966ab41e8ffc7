"""Scoring whole translations, in which each word's past is known.

moses2 does not say which rows made a hypothesis, so they are found again by a search.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtplug.context.network.model import ContextNetwork, Targets
from mtplug.context.network.ordering import Paths, follow
from mtplug.context.network.pairs import VERB_DISTANCE, pasts
from mtplug.context.rows import firsts, sum_runs
from mtplug.moses.table.fields import words_of
from mtplug.support.arrays import Flags, Numbers, Singles
from mtplug.support.kernels import kernel

_JUMP_COST, _STRAY_COST = 1.0, 50.0


class Sentence(NamedTuple):
    """By source token: the network's state, and its place in a phrasal verb."""

    states: Singles
    places: Numbers


class RowWords(NamedTuple):
    """Rows that cover `lengths` tokens from `starts`, with `counts` target words each."""

    starts: Numbers
    lengths: Numbers
    counts: Numbers
    words: Numbers
    anchors: Numbers

    def select(self, kept: Flags) -> "RowWords":
        own = np.repeat(kept, self.counts)
        by_row = self.starts[kept], self.lengths[kept], self.counts[kept]
        return RowWords(*by_row, self.words[own], self.anchors[own])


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
    def of(cls, rows: RowWords, costs: Singles) -> "Chart":
        offsets, order = firsts(rows.counts), np.flatnonzero(rows.counts)
        order = order[np.argsort(rows.words[offsets[order]], kind="stable")]
        columns = rows.starts, rows.starts + rows.lengths, costs, offsets, rows.counts
        by_row = (column[order] for column in columns)
        return cls._make([rows.words[offsets[order]], *by_row, rows.words, rows.anchors])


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
    sentence: Sentence
    chart: Chart

    def _anchored(self, hypotheses: Sequence[str]) -> tuple[Numbers, Numbers, Numbers]:
        counts, hashes, _ = words_of(hypotheses)
        words = self.network.vocabulary.word_numbers(hashes)
        return words, anchor_words(self.chart, len(self.sentence.places), words, counts), counts

    def scores(self, hypotheses: Sequence[str]) -> Singles:
        """For each hypothesis, the log probabilities of its words and of their order."""
        words, anchors, counts = self._anchored(hypotheses)
        edge = self.network.vocabulary.edge
        past = pasts(words, anchors, counts, np.zeros_like(counts), self.sentence.places, edge)
        fluency, predicted, shared = self.network.fluency(
            self.sentence.states, Targets(words, anchors, past)
        )
        paths = Paths(counts, np.zeros_like(counts), anchors, np.arange(len(words), dtype=np.int32))
        pointers = predicted.pointers[shared] + self.network.turns(words)[0]
        keys = predicted.keys[:, None]
        order = follow(paths, pointers, keys, pointers[:0], keys[:0])
        return np.column_stack([sum_runs(fluency, counts), order])

    def sources(self, hypothesis: str) -> list[list[int]]:
        units = np.arange(len(self.sentence.places)) - self.sentence.places[:, VERB_DISTANCE]
        return [
            np.flatnonzero(units == units[at]).tolist() for at in self._anchored([hypothesis])[1]
        ]
