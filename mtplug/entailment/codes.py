"""One language's sparse codes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mtplug.entailment.vocabulary import UNKNOWN, Vocabulary
from mtplug.support.arrays import Ints, Singles, Sparse

MAX_DIMENSIONS = 4096
_FUNCTION_WORDS = 100
_FUNCTION_WORD_LETTERS = 4


@dataclass(frozen=True, eq=False)
class Codes:
    """One language's words with their sparse codes; make it from a matrix with `Codes.of`.

    Word `i` has the `dimensions` and `weights` at `starts[i]:starts[i + 1]`, heaviest first.
    """

    words: Sequence[str]
    size: int
    """K, the number of dimensions."""
    starts: Ints
    dimensions: NDArray[np.uint16]
    weights: Singles
    generality: Singles | None = None
    """How broad each word is, in log-odds. Where it is known, the commonest words come first."""
    forms: Mapping[str, int] = field(default_factory=dict)
    """Inflected forms, each with the row of the word whose code it shares."""
    inclusive: bool = False
    """Whether a category's dimensions include its members', which changes the default score."""

    @classmethod
    def of(cls, words: Sequence[str], matrix: Sparse, generality: Singles | None = None) -> "Codes":
        """Pack a dense or sparse matrix that has a row of non-negative weights for each word."""
        from scipy import sparse  # Slow to import, and scoring does without it.

        rows = sparse.csr_array(matrix, dtype=np.float32)
        rows.sum_duplicates()
        rows.eliminate_zeros()
        owner = np.repeat(np.arange(len(words)), np.diff(rows.indptr))
        # Positive floats order as their bits do, so one integer sort ranks every row.
        order = np.argsort((owner << 32) - rows.data.view(np.int32), kind="stable")
        starts, dimensions = rows.indptr.astype(np.int64), rows.indices[order].astype(np.uint16)
        return cls(words, rows.shape[1], starts, dimensions, rows.data[order], generality)

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self.words, self.forms)

    def matrix(self) -> Sparse:
        """The codes as a sparse array of words × dimensions."""
        from scipy import sparse

        parts = self.weights, self.dimensions, self.starts
        return sparse.csr_array(parts, shape=(len(self), self.size), copy=True)

    def is_function_word(self, row: int) -> bool:
        """Whether a word is short and among the hundred, and the hundredth part, most common."""
        common = self.generality is not None and row < min(_FUNCTION_WORDS, len(self) // 100)
        return common and len(self.words[row]) <= _FUNCTION_WORD_LETTERS

    def look_up(self, entries: Sequence[str], *, compose: bool = True) -> tuple["Codes", Ints]:
        """Each entry's row or UNKNOWN, in codes that also hold the entries composed of parts."""
        rows = self.vocabulary.rows(entries)
        missed = np.flatnonzero(rows == UNKNOWN).tolist() if compose else []
        parts = {e: self.vocabulary.parts(e) for e in dict.fromkeys(entries[at] for at in missed)}
        parts = {entry: found for entry, found in parts.items() if found}
        if not parts:
            return self, rows
        new_rows = {entry: row for row, entry in enumerate(parts, len(self))}
        rows[missed] = [new_rows.get(entries[at], UNKNOWN) for at in missed]
        return self._extended(parts), rows

    def _extended(self, parts: dict[str, list[int]]) -> "Codes":
        """Add entries, each the mean of its content words."""
        from scipy import sparse

        groups = [[r for r in rs if not self.is_function_word(r)] or rs for rs in parts.values()]
        sizes = np.array([len(group) for group in groups])
        cells = np.repeat(1 / sizes, sizes), np.concatenate(groups), np.append(0, sizes.cumsum())
        means = sparse.csr_array(cells, shape=(len(groups), len(self)), dtype=np.float32)
        added, generality = Codes.of(list(parts), means @ self.matrix()), self.generality
        return replace(
            self,
            words=[*self.words, *parts],
            starts=np.append(self.starts, self.starts[-1] + added.starts[1:]),
            dimensions=np.append(self.dimensions, added.dimensions),
            weights=np.append(self.weights, added.weights),
            generality=None if generality is None else np.append(generality, means @ generality),
        )
