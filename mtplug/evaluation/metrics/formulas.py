"""The metrics' formulas. Each takes sums in its last axis, so it scores all resamples at once."""

import math
from typing import NamedTuple

import numpy as np

from mtplug.evaluation.metrics.conventions import Smoothing
from mtplug.support.arrays import Doubles

BLEU_ORDERS = 4
NIST_ORDERS = 5
CHRF_ORDERS = 6
CHRF_WORD_ORDERS = 2

_CHRF_RECALL_WEIGHT = 2**2
# NIST's penalty is one half for an output of two thirds the length.
_NIST_BETA = -math.log(0.5) / math.log(1.5) / math.log(1.5)


class WordCounts(NamedTuple):
    """Views of the columns that BLEU and NIST share. The last three have one for each order."""

    reference_length: Doubles
    mean_reference_length: Doubles
    totals: Doubles
    matches: Doubles
    information: Doubles

    @staticmethod
    def width(orders: int) -> int:
        return 2 + 3 * orders

    @classmethod
    def of(cls, sums: Doubles) -> "WordCounts":
        orders = (sums.shape[-1] - 2) // 3
        by_order = (sums[..., start : start + orders] for start in range(2, sums.shape[-1], orders))
        return cls(sums[..., 0], sums[..., 1], *by_order)

    @property
    def length(self) -> Doubles:
        return self.totals[..., 0]


class ByOrder(NamedTuple):
    """A metric's value for each order alone, and for all orders up to each."""

    individual: Doubles
    cumulative: Doubles


def ratio(above: Doubles, below: Doubles) -> Doubles:
    """A quotient that is 0 where there is nothing to divide by."""
    quotient = np.zeros(np.broadcast(above, below).shape)
    np.divide(above, below, out=quotient, where=below > 0)
    return quotient


def brevity_penalty(counts: WordCounts) -> Doubles:
    """BLEU's penalty for an output that is shorter than its references."""
    penalty = np.exp(np.minimum(0, 1 - ratio(counts.reference_length, counts.length)))
    return np.where(counts.length > 0, penalty, 0.0)


def bleu_orders(sums: Doubles, smoothing: Smoothing) -> ByOrder:
    """Precisions and BLEU, from 0 to 1.

    With smoothing, the k-th order that has no match counts 1/2^k of one. mteval also takes an
    order without n-grams as perfect; sacreBLEU (`exp`) gives 0 for it, and for no match at all.
    """
    counts = WordCounts.of(sums)
    matches, has_ngrams = counts.matches, counts.totals > 0
    if smoothing != "none":
        unmatched = (matches == 0) & has_ngrams
        smoothed = np.where(unmatched, 0.5 ** np.cumsum(unmatched, axis=-1), matches)
        matches = smoothed if smoothing == "mteval" else smoothed * (matches[..., :1] > 0)
    precisions = np.where(has_ngrams, ratio(matches, counts.totals), float(smoothing == "mteval"))
    with np.errstate(divide="ignore"):
        logs = np.log(precisions)
    means = np.cumsum(logs, axis=-1) / np.arange(1, logs.shape[-1] + 1)
    return ByOrder(np.exp(logs), np.exp(means) * brevity_penalty(counts)[..., None])


def bleu(sums: Doubles, smoothing: Smoothing) -> Doubles:
    """BLEU, from 0 to 100."""
    return 100 * bleu_orders(sums, smoothing).cumulative[..., BLEU_ORDERS - 1]


def sentence_bleu(sums: Doubles, smoothing: Smoothing) -> Doubles:
    """BLEU for single segments. sacreBLEU leaves out the orders that an output is too short for."""
    if smoothing != "exp":
        return bleu(sums, smoothing)
    last_order = np.clip(WordCounts.of(sums).length, 1, BLEU_ORDERS).astype(np.int64) - 1
    cumulative = bleu_orders(sums, smoothing).cumulative
    return 100 * np.take_along_axis(cumulative, last_order[..., None], axis=-1)[..., 0]


def nist_orders(sums: Doubles) -> ByOrder:
    """The information in the matched n-grams, for each n-gram of the output."""
    counts = WordCounts.of(sums)
    relative_length = np.minimum(ratio(counts.length, counts.mean_reference_length), 1)
    with np.errstate(divide="ignore"):
        penalty = np.exp(-_NIST_BETA * np.log(relative_length) ** 2)[..., None]
    terms = counts.information / np.maximum(counts.totals, 1)
    return ByOrder(terms * penalty, np.cumsum(terms, axis=-1) * penalty)


def nist(sums: Doubles) -> Doubles:
    """NIST, as mteval defines it."""
    return nist_orders(sums).cumulative[..., NIST_ORDERS - 1]


def length_ratio(sums: Doubles) -> Doubles:
    """The output's length over that of the references."""
    counts = WordCounts.of(sums)
    return ratio(counts.length, counts.reference_length)


def chrf(sums: Doubles) -> Doubles:
    """chrF2, from 0 to 100, of the output's, the reference's and the matched n-grams."""
    ours, theirs, matched = np.split(sums, 3, axis=-1)
    orders = ((ours > 0) & (theirs > 0)).sum(axis=-1)
    precision = ratio(ratio(matched, ours).sum(axis=-1), orders)
    recall = ratio(ratio(matched, theirs).sum(axis=-1), orders)
    weight = _CHRF_RECALL_WEIGHT
    return 100 * ratio((1 + weight) * precision * recall, weight * precision + recall)


def ter(sums: Doubles) -> Doubles:
    """Edits as a percentage of the references' length. With no reference words, any edit is 100."""
    edits, length = sums[..., 0], sums[..., 1]
    return 100 * np.where(length > 0, ratio(edits, length), np.minimum(edits, 1))


def accuracy(sums: Doubles) -> Doubles:
    """Hits as a percentage of chances, and NaN where there is no chance."""
    return np.where(sums[..., 1] > 0, 100 * ratio(sums[..., 0], sums[..., 1]), np.nan)
