"""Dense word vectors, and what their order says about frequency."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtplug.entailment.vocabulary import Vocabulary
from mtplug.support.arrays import Doubles, Singles
from mtplug.support.errors import InputError

LENGTH = 5.0
_FEWEST_TO_RANK = 1000


@dataclass(frozen=True, eq=False)
class Vectors:
    """Dense vectors, a row of `matrix` a word. With `frequencies`, the commonest come first."""

    words: Sequence[str]
    matrix: Singles
    frequencies: Doubles | None = None
    """Counts or shares, or None if nothing is known of them."""

    def __post_init__(self) -> None:
        if self.matrix.ndim != 2 or len(self.matrix) != len(self.words):
            raise InputError(f"{len(self.words)} words need a matrix with as many rows")
        counts = self.frequencies
        if counts is not None and not (len(counts) == len(self.words) and (counts > 0).all()):
            raise InputError("each word needs a frequency above 0")

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.words)


def frequencies_from_order(words: Sequence[str]) -> Doubles | None:
    """Zipf's law for a list that starts with its commonest words, as word2vec and GloVe write it.

    Common words are short, which tells such a list from a sorted or shuffled one.
    """
    if len(words) < _FEWEST_TO_RANK:
        return None
    lengths = np.fromiter(map(len, words), float)
    tenth = len(words) // 10
    commonest, next_commonest = lengths[: tenth // 5].mean(), lengths[tenth // 5 : tenth].mean()
    if commonest < 0.9 * lengths[tenth:].mean() and commonest < next_commonest:
        return 1 / (np.arange(len(words)) + 2.7)
    return None


def unit_rows(rows: Singles) -> Singles:
    scaled: Singles = rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-12)
    return scaled


def regress(vectors: Singles, values: Doubles) -> Singles:
    """The weights of a ridge regression of centred values on the vectors."""
    gram = vectors.T @ vectors + np.eye(vectors.shape[1])
    return np.linalg.solve(gram, vectors.T @ values.astype(np.float32)).astype(np.float32)


def standardise(matrix: Singles, length: float = LENGTH) -> Singles:
    """Centre vectors and give them one length, so that one sparsity suits anyone's vectors.

    A row of zeros says nothing of its word, and stays zero. A lone row is not centred.
    """
    present = matrix.any(axis=1)
    scaled: Singles = np.divide(matrix, max(matrix.max(), -matrix.min()) or 1, dtype=np.float32)
    if present.sum() > 1:
        scaled -= scaled.sum(axis=0, dtype=float).astype(np.float32) / present.sum()
    norms = np.sqrt(np.einsum("ij,ij->i", scaled, scaled))
    scaled *= (present * length / np.maximum(norms, 1e-12)).astype(np.float32)[:, None]
    return scaled
