"""Each segment's sufficient statistics, from whose sums the scores follow."""

import math
import string
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.inputs.streams import Stream
from mtplug.evaluation.metrics.conventions import Convention
from mtplug.evaluation.metrics.formulas import (
    CHRF_ORDERS,
    CHRF_WORD_ORDERS,
    NIST_ORDERS,
    WordCounts,
    chrf,
)
from mtplug.evaluation.metrics.ngrams import Shared, corpus_frequencies, shared_ngrams
from mtplug.evaluation.metrics.numbering import TokenNumbers, encode_characters
from mtplug.support.arrays import Doubles, Ints
from mtplug.support.segments import Segments

# multi-bleu starts its search for the closest reference from this length and this distance.
_MULTI_BLEU_LIMIT = 9999


class Match(NamedTuple):
    """Shared n-grams, with each output's clipped counts and NIST's information weights."""

    ngrams: Shared
    counts: Ints
    information: Doubles


@dataclass(frozen=True)
class Tokenized:
    """References and outputs, numbered by one vocabulary."""

    references: list[Segments]
    outputs: list[Segments]
    # Which references each segment has: (segments, references).
    present: NDArray[np.bool_]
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
            convention.present(references),
            vocabulary.numbers,
            convention,
        )

    def select(self, chosen: NDArray[np.bool_]) -> "Tokenized":
        """Some of the segments, as a test set of their own."""
        return replace(
            self,
            references=[corpus.select(chosen) for corpus in self.references],
            outputs=[corpus.select(chosen) for corpus in self.outputs],
            present=self.present[chosen],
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

    def statistics(self, orders: int = NIST_ORDERS) -> Doubles:
        """What BLEU and NIST need, as (segments, outputs, columns of `WordCounts`)."""
        lengths = np.stack([corpus.lengths for corpus in self.outputs], axis=1)
        reference_lengths = np.stack([corpus.lengths for corpus in self.references], axis=1)
        statistics = np.zeros((*lengths.shape, WordCounts.width(orders)))
        columns = WordCounts.of(statistics)
        columns.reference_length[:] = self._effective_lengths(lengths, reference_lengths)
        columns.mean_reference_length[:] = reference_lengths.mean(
            axis=1, keepdims=True, where=self.present
        )
        columns.totals[:] = _ngram_totals(lengths, orders)
        for ngrams, counts, information in self.matches(orders):
            cells = ngrams.block, slice(None), ngrams.order - 1
            columns.matches[cells] = _sum_by_segment(ngrams, counts)
            columns.information[cells] = _sum_by_segment(ngrams, counts * information)
        return statistics

    def _effective_lengths(self, lengths: Ints, reference_lengths: Ints) -> Ints:
        """The reference length for BLEU's penalty: the closest, and of two such the shorter."""
        longest = reference_lengths.max(axis=1, keepdims=True)
        rising = np.sort(np.where(self.present, reference_lengths, longest), axis=1)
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


def _sum_by_segment(ngrams: Shared, values: Ints | Doubles) -> Doubles:
    """Sum (outputs, n-grams) to (segments of the block, outputs)."""
    size = ngrams.block.stop - ngrams.block.start
    sums = [np.bincount(ngrams.segment, row, size) for row in values]
    return np.array(sums, np.float64).T


def _overlap(references: list[Segments], outputs: list[Segments], orders: int) -> Doubles:
    """The output's, the reference's and the matched n-grams.

    The shape is (references, segments, outputs, those three, orders).
    """
    overlap = np.zeros((len(references), len(outputs[0].lengths), len(outputs), 3, orders))
    ours, theirs, matched = np.moveaxis(overlap, 3, 0)
    theirs[:] = _ngram_totals(np.stack([one.lengths for one in references]), orders)[:, :, None]
    totals = _ngram_totals(np.stack([one.lengths for one in outputs], axis=1), orders)
    ours[:] = np.where(theirs > 0, totals, 0)
    for ngrams in shared_ngrams(references, outputs, orders):
        for against, counts in zip(matched, ngrams.references, strict=True):
            clipped = np.minimum(ngrams.outputs, counts)
            against[ngrams.block, :, ngrams.order - 1] = _sum_by_segment(ngrams, clipped)
    return overlap


def _chrf_words(word: str) -> list[str]:
    """chrF++ splits one punctuation mark off a word: its last character, or else its first."""
    if len(word) > 1 and word[-1] in string.punctuation:
        return [word[:-1], word[-1]]
    if len(word) > 1 and word[0] in string.punctuation:
        return [word[0], word[1:]]
    return [word]


def chrf_statistics(
    references: Sequence[Stream],
    outputs: Sequence[Stream],
    convention: Convention,
    *,
    with_words: bool = False,
) -> Doubles:
    """What chrF needs, or chrF++, as (segments, outputs, columns), against the best reference."""
    fold: Callable[[str], str] = str.lower if convention.lowercase else str
    sides = references, outputs
    theirs, ours = ([encode_characters(map(fold, one.lines)) for one in side] for side in sides)
    overlap = _overlap(theirs, ours, CHRF_ORDERS)
    if with_words:
        encode = TokenNumbers(_chrf_words).encode
        theirs, ours = (
            [encode(fold(line).split() for line in one.lines) for one in side] for side in sides
        )
        overlap = np.concatenate([overlap, _overlap(theirs, ours, CHRF_WORD_ORDERS)], axis=-1)
    flat = overlap.reshape(*overlap.shape[:3], -1)
    scores = np.where(convention.present(references).T[..., None], chrf(flat), -np.inf)
    best: Doubles = np.take_along_axis(flat, scores.argmax(axis=0)[None, ..., None], axis=0)[0]
    return best


def ter_statistics(
    references: Sequence[Stream], outputs: Sequence[Stream], convention: Convention
) -> Doubles:
    """The fewest edits to any reference, and their mean length, as (segments, outputs, 2)."""
    from mtplug.evaluation.metrics.edits import count_edits

    encode = TokenNumbers(lambda word: [word]).encode
    theirs, ours = (
        [encode(line.lower().split() for line in one.lines) for one in side]
        for side in (references, outputs)
    )
    present = convention.present(references).T
    length = np.mean([one.lengths for one in theirs], axis=0, where=present)
    edits = np.array([[count_edits(output, one) for one in theirs] for output in ours])
    fewest = np.where(present, edits, np.inf).min(axis=1).T
    return np.stack(np.broadcast_arrays(fewest, length[:, None]), axis=2)
