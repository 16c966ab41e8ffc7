"""Dense vectors from one's own text: PPMI of nearby words, reduced by truncated SVD."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np
from scipy import linalg, sparse

from mtplug.entailment.learning.links import first_factor
from mtplug.entailment.learning.vectors import Vectors
from mtplug.entailment.vocabulary import fold
from mtplug.support.arrays import Ints, Singles, Sparse
from mtplug.support.errors import InputError

WIDTH = 200
WINDOW = 3
MAX_CONTEXTS = 20_000
_TOKENS_AT_ONCE = 1 << 21
# In a text this large, words seen once or twice are many and their vectors are noise.
_TOKENS_TO_DROP_RARE_WORDS = 100_000
_RARE = 2
_GAP = 0


class Corpus:
    """Tokenised sentences from which `vectors` derives dense word vectors."""

    def __init__(self, sentences: Iterable[list[str]] = ()) -> None:
        self._numbers: dict[str, int] = defaultdict(count(_GAP + 1).__next__)
        self._text = array("i")
        for sentence in sentences:
            self.add(sentence)

    def add(self, sentence: list[str]) -> None:
        self._text.extend(map(self._numbers.__getitem__, sentence))
        self._text.extend([_GAP] * WINDOW)

    def _ranked_words(self, max_words: int | None) -> tuple[list[str], Ints, Ints]:
        """The folded words, commonest first; their counts; and each token number's row or -1."""
        folded: dict[str, int] = defaultdict(count().__next__)
        word_of = np.array([folded[fold(first_factor(token))] for token in self._numbers], int)
        token_counts = np.bincount(np.frombuffer(self._text, np.int32), minlength=1)[1:]
        counts = np.bincount(word_of, token_counts).astype(int)
        least = _RARE + 1 if counts.sum() >= _TOKENS_TO_DROP_RARE_WORDS else 1
        kept = np.argsort(-counts, kind="stable")[: (counts >= least).sum()][:max_words]
        row_of = np.full(len(folded), -1)
        row_of[kept] = np.arange(len(kept))
        words = list(folded)
        return [words[number] for number in kept], counts[kept], np.append(-1, row_of[word_of])

    def words(self) -> list[str]:
        """The words that would get a vector, commonest first."""
        return self._ranked_words(None)[0]

    def _cooccurrences(self, row_of: Ints, size: int) -> Sparse:
        text = np.frombuffer(self._text, np.int32)
        total = sparse.csr_array((size, size), dtype=np.float32)
        for start in range(0, len(text), _TOKENS_AT_ONCE):
            rows = row_of[text[start : start + _TOKENS_AT_ONCE + WINDOW]].astype(np.int32)
            for distance in range(1, WINDOW + 1):
                right = rows[distance:][:_TOKENS_AT_ONCE]
                left = rows[: len(right)]
                both = (left >= 0) & (right >= 0)
                weights = np.full(both.sum(), 1 / distance, np.float32)
                total += sparse.csr_array((weights, (left[both], right[both])), shape=total.shape)
        return (total + total.T).tocsr()[:, :MAX_CONTEXTS]

    def vectors(self, *, max_words: int | None = None, seed: int = 1) -> Vectors:
        """A vector for each of the commonest words, with case folded and escapes undone."""
        words, counts, row_of = self._ranked_words(max_words)
        together = self._cooccurrences(row_of, len(words))
        if not together.nnz:
            raise InputError(
                "the text has no two words side by side to learn from",
                remedy="give tokenised sentences, one a line",
            )
        return Vectors(words, _reduce(_positive_pmi(together), seed), counts.astype(float))


def _positive_pmi(together: Sparse) -> Sparse:
    """With the context counts smoothed as Levy, Goldberg and Dagan (2015) advise."""
    contexts = together.sum(axis=0) ** 0.75
    cells = together.tocoo()
    expected = together.sum(axis=1)[cells.row] * (contexts / contexts.sum())[cells.col]
    cells.data = np.maximum(np.log(cells.data / expected), 0).astype(np.float32)
    cells.eliminate_zeros()
    return cells.tocsr()


def _reduce(matrix: Sparse, seed: int) -> Singles:
    """U·√Σ of a randomised truncated SVD."""
    width = min(WIDTH, *matrix.shape)
    probe = np.random.default_rng(seed).standard_normal((matrix.shape[0], width + 20), np.float32)
    for _ in range(2):
        basis = linalg.qr(matrix.T @ probe, mode="economic", check_finite=False)[0]
        probe = matrix @ basis
    squares, axes = np.linalg.eigh((probe.T @ probe).astype(float))
    scaled = axes[:, -width:] / np.maximum(squares[-width:], 1e-9) ** 0.25
    reduced: Singles = probe @ scaled.astype(np.float32)
    return reduced
