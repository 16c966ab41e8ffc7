"""Each segment's sufficient statistics, from whose sums the scores follow."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.inputs.streams import Stream
from mtplug.evaluation.metrics.conventions import Convention
from mtplug.evaluation.metrics.formulas import CHRF_ORDERS, NIST_ORDERS, WordCounts, chrf
from mtplug.evaluation.metrics.ngrams import Shared, corpus_frequencies, shared_ngrams
from mtplug.evaluation.metrics.numbering import (
    Floats,
    Ints,
    Segments,
    TokenNumbers,
    encode_characters,
)

# multi-bleu starts its search for the closest reference from this length and this distance.
_MULTI_BLEU_LIMIT = 9999


class Match(NamedTuple):
    """Shared n-grams, with each output's clipped counts and NIST's information weights."""

    ngrams: Shared
    counts: Ints
    information: Floats


@dataclass(frozen=True)
class Tokenized:
    """References and outputs, numbered by one vocabulary."""

    references: list[Segments]
    outputs: list[Segments]
    numbers: dict[str, int]
    convention: Convention

    @classmethod
    def of(
        cls, references: Sequence[Stream], outputs: Sequence[Stream], convention: Convention
    ) -> "Tokenized":
        tokenizer = convention.tokenizer
        vocabulary = TokenNumbers(tokenizer.tokens)
        output_words = tokenizer.output_words or tokenizer.words
        return cls(
            [vocabulary.encode(map(tokenizer.words, convention.lines(one))) for one in references],
            [vocabulary.encode(map(output_words, convention.lines(one))) for one in outputs],
            vocabulary.numbers,
            convention,
        )

    def select(self, chosen: NDArray[np.bool_]) -> "Tokenized":
        """Some of the segments, as a test set of their own."""
        return replace(
            self,
            references=[corpus.select(chosen) for corpus in self.references],
            outputs=[corpus.select(chosen) for corpus in self.outputs],
        )

    def matches(self, orders: int) -> Iterator[Match]:
        """The matched n-grams of every order, a block of segments at a time."""
        joined = Segments.join(self.references)
        frequencies = corpus_frequencies(joined, orders)
        # To Perl these two words are false, so mteval takes them for no prefix at all.
        zero, empty = (self.numbers.get(word, -1) for word in ("0", ""))
        for ngrams in shared_ngrams(self.references, self.outputs, orders):
            order, at = ngrams.order, ngrams.position
            counts = np.minimum(ngrams.outputs, ngrams.references.max(axis=0))
            prefix = frequencies[order - 2, at] if order > 1 else len(joined.tokens)
            if self.convention.is_mteval and order <= 2:
                word = joined.tokens[at]
                prefix = np.where((word == zero) | (word == empty), len(joined.tokens), prefix)
                counts[:, (word == empty) & (order == 1)] = 0
            yield Match(ngrams, counts, -np.log(frequencies[order - 1, at] / prefix) / math.log(2))

    def statistics(self, orders: int = NIST_ORDERS) -> Floats:
        """What BLEU and NIST need, as (segments, outputs, columns of `WordCounts`)."""
        lengths = np.stack([corpus.lengths for corpus in self.outputs], axis=1)
        reference_lengths = np.stack([corpus.lengths for corpus in self.references], axis=1)
        table = np.zeros((*lengths.shape, WordCounts.width(orders)))
        columns = WordCounts.of(table)
        columns.reference_length[:] = self._effective_lengths(lengths, reference_lengths)
        columns.mean_reference_length[:] = reference_lengths.mean(axis=1, keepdims=True)
        columns.totals[:] = _ngram_totals(lengths, orders)
        for ngrams, counts, information in self.matches(orders):
            cells = ngrams.block, slice(None), ngrams.order - 1
            columns.matches[cells] = _sum_by_segment(ngrams, counts)
            columns.information[cells] = _sum_by_segment(ngrams, counts * information)
        return table

    def _effective_lengths(self, lengths: Ints, reference_lengths: Ints) -> Ints:
        """The reference length for BLEU's penalty: the closest, and of two such the shorter."""
        rising = np.sort(reference_lengths, axis=1)
        if self.convention.shortest_reference:
            return rising[:, :1]
        distances = np.abs(rising[:, None, :] - lengths[:, :, None])
        closest: Ints = np.take_along_axis(rising, distances.argmin(axis=2), axis=1)
        if self.convention.like and not self.convention.is_mteval:
            far = distances.min(axis=2) + (closest > _MULTI_BLEU_LIMIT) > _MULTI_BLEU_LIMIT
            closest[far] = _MULTI_BLEU_LIMIT
        return closest


def _ngram_totals(lengths: Ints, orders: int) -> Ints:
    totals: Ints = np.maximum(lengths[..., None] - np.arange(orders), 0)
    return totals


def _sum_by_segment(ngrams: Shared, values: Ints | Floats) -> Floats:
    """Sum (outputs, n-grams) to (segments of the block, outputs)."""
    size = ngrams.block.stop - ngrams.block.start
    sums = [np.bincount(ngrams.segment, row, size) for row in values]
    return np.array(sums, np.float64).T


def character_statistics(
    references: Sequence[Stream], outputs: Sequence[Stream], lowercase: bool
) -> Floats:
    """What chrF needs, as (segments, outputs, columns), each against its best reference."""
    ours, theirs = (
        [encode_characters(map(str.lower if lowercase else str, one.lines)) for one in streams]
        for streams in (outputs, references)
    )
    table = np.zeros((len(theirs), len(ours[0].lengths), len(ours), 3, CHRF_ORDERS))
    totals = _ngram_totals(np.stack([corpus.lengths for corpus in ours], axis=1), CHRF_ORDERS)
    for against, reference in zip(table, theirs, strict=True):
        against[:, :, 1] = _ngram_totals(reference.lengths, CHRF_ORDERS)[:, None]
        against[:, :, 0] = totals * (against[:, :, 1] > 0)
    for ngrams in shared_ngrams(theirs, ours, CHRF_ORDERS):
        for against, counts in zip(table, ngrams.references, strict=True):
            matched = _sum_by_segment(ngrams, np.minimum(ngrams.outputs, counts))
            against[ngrams.block, :, 2, ngrams.order - 1] = matched
    flat = table.reshape(*table.shape[:3], -1)
    best: Floats = np.take_along_axis(flat, chrf(flat).argmax(axis=0)[None, ..., None], axis=0)[0]
    return best
