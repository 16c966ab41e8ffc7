"""What the examples teach: how to align a translation, and what its words mean in English."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence

import numpy as np
from scipy import sparse

from mtplug.evaluation.metrics.numbering import TokenNumbers
from mtplug.evaluation.phrasal.learning.aligner import MAX_TOKENS, Aligner
from mtplug.evaluation.phrasal.learning.examples import Example
from mtplug.evaluation.phrasal.learning.senses import Senses
from mtplug.evaluation.phrasal.learning.spelling import (
    STEM_LENGTH,
    Spelling,
    Words,
    root_length,
    segment_of_each,
)
from mtplug.support.arrays import Doubles, Ints
from mtplug.support.segments import Segments, range_places

# A word's meanings lean on those of the words that start like it, as if on so many uses.
_BORROWED_USES, _TRUST_A_LETTER = 1.5, 0.85
_RAREST_MEANING = 0.003
_FUNCTION_WORD_SHARE, _FUNCTION_WORD_COUNT, _LONGEST_FUNCTION_WORD = 0.004, 8, 5


def _word_for(stem: int | None, source: Segments, target: Segments) -> int | None:
    """The word that shares its sentences best with an English stem, by Dice's coefficient."""
    chosen = np.zeros(len(source.lengths), np.bool_)
    chosen[segment_of_each(source)[source.tokens == stem]] = True
    counts = np.bincount(target.tokens)
    shared = np.bincount(target.select(chosen).tokens, minlength=len(counts))
    return int(np.argmax(shared / (counts + chosen.sum()))) if shared.any() else None


class Glossary:
    """Learnt from the examples alone. An output's new words get numbers, and teach nothing."""

    def __init__(self, examples: Sequence[Example]) -> None:
        self.english, self.spelling = TokenNumbers(lambda stem: [stem]), Spelling()
        source = self.english.encode(example.english for example in examples)
        contexts = self.english.encode(list(example.context) for example in examples)
        target = self.spelling.number(example.translation for example in examples)
        # The links of both verb and particle count for the phrasal verb.
        meant, numbers = source.tokens.copy(), self.english.numbers
        for start, example in zip(source.offsets.tolist(), examples, strict=False):
            for pv in example.pvs:
                lemma = numbers.setdefault(pv.lemma, len(numbers))
                meant[start + pv.verb] = meant[start + pv.particles[0]] = lemma
        fit = np.maximum(source.lengths, target.lengths) <= MAX_TOKENS
        meant = meant[np.repeat(fit, source.lengths)]
        source, target, contexts = (text.select(fit) for text in (source, target, contexts))
        conjunction = _word_for(self.english.numbers.get("and"), source, target)
        # A dictionary's entry is no clause.
        self.spelling.learn_brackets(target.select(source.lengths > 1), conjunction)
        target = self.spelling.join(target).words
        english, stems = list(self.english.numbers), self._stemmed(target)
        twins = [self.spelling.stem_numbers.get(stem[:STEM_LENGTH], -1) for stem in english]
        self._aligner = Aligner(source, stems, np.array(twins, np.int64))
        links = self._aligner.links.tocoo()
        self._count(target.tokens, target.tokens[links.col], meant[links.row], links.data)
        is_lemma = np.array([" " in stem for stem in english], np.bool_)
        self.senses = Senses(links, Segments(meant, source.offsets), stems, contexts, is_lemma)

    def _count(self, text: Words, words: Words, english: Words, strengths: Doubles) -> None:
        """Count links with the words in order, so that those with one start are a range."""
        spelt = [" ".join(parts) for parts in self.spelling.parts]
        order = np.array(sorted(range(len(spelt)), key=spelt.__getitem__), np.int64)
        self._sorted = [spelt[word] for word in order]
        self._counts = np.bincount(text, minlength=len(spelt) + 1)
        self._counts_before = [0, *np.cumsum(self._counts[order]).tolist()]
        shape = len(spelt), len(self.english.numbers)
        self._links = sparse.csr_array((strengths, (np.argsort(order)[words], english)), shape)
        cells, weights = (english, self.spelling.stems[words]), strengths * self.content(words)
        totals = np.bincount(english, weights).clip(1)[english]
        # For each English stem or phrasal verb, the share of each stem among its translations.
        self.translations = sparse.csr_array((weights / totals, cells), shape[::-1])

    def _stemmed(self, text: Segments) -> Segments:
        return Segments(self.spelling.stems[text.tokens], text.offsets)

    def align(self, source: Segments, target: Segments) -> sparse.csr_array:
        """Beliefs in the links between English stems (rows) and the words of translations."""
        return self._aligner.align(source, self._stemmed(target))

    def content(self, words: Words) -> Doubles:
        """1 for a content word, little for a short and common one, and 0 for punctuation."""
        common = _FUNCTION_WORD_SHARE * self._counts_before[-1] + _FUNCTION_WORD_COUNT
        rarity = 1 / (1 + (self._counts.take(words, mode="clip") / common) ** 2)
        letters = self.spelling.letters[words]
        return np.where(
            letters > _LONGEST_FUNCTION_WORD, 1, rarity * (letters / STEM_LENGTH).clip(max=1)
        )

    def overlap(self, ours: Ints, theirs: Ints) -> Doubles:
        """How far English stems or phrasal verbs share their translations, from 0 to 1."""
        shared: Doubles = (self.translations[ours] * self.translations[theirs]).sqrt().sum(axis=1)
        return shared

    def meanings(self, words: Words) -> tuple[sparse.csr_array, Doubles]:
        """For each word, the share of its uses that translate each English stem or phrasal verb.

        With it comes the number of uses that this rests on.
        """
        found = [(row, *one) for row, word in enumerate(words.tolist()) for one in self._kin(word)]
        *numbers, weights = np.array(found).reshape(-1, 5).T
        rows, firsts, lasts, counts = np.array(numbers, np.int64)
        sizes = lasts - firsts
        cells = np.repeat(rows, sizes), range_places(firsts, sizes)
        blend = sparse.csr_array(
            (np.repeat(weights, sizes), cells), (len(words), len(self._sorted))
        )
        shares = blend @ self._links
        shares.data[shares.data < _RAREST_MEANING] = 0
        shares.eliminate_zeros()
        shares.sort_indices()
        return shares, np.bincount(rows, weights * counts**2, len(words)).astype(np.float64)

    def _kin(self, word: int) -> Iterator[tuple[int, int, int, float]]:
        """Widening ranges of words that start like this one, their uses and each use's weight."""
        prefix, rest = self.spelling.parts[word]
        spelt, trust = f"{prefix} {rest}", 1.0
        for length in range(len(rest) + 1, min(root_length(prefix) - 1, len(rest)), -1):
            start = spelt[: len(prefix) + 1 + length]
            first = bisect_left(self._sorted, start)
            last = bisect_left(self._sorted, start + ("\0" if length > len(rest) else "\U0010ffff"))
            if count := self._counts_before[last] - self._counts_before[first]:
                yield first, last, count, trust / (count + _BORROWED_USES)
                trust *= _BORROWED_USES / (count + _BORROWED_USES)
            if length <= len(rest):
                trust *= _TRUST_A_LETTER
