"""A block of table rows as bytes, with arrays that say where each field lies."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtplug.io.reading import StrPath
from mtplug.moses.alignment import parse_points
from mtplug.moses.tokens import Factors, split_tokens, unescape
from mtplug.support.arrays import Offsets
from mtplug.support.errors import InputError

#: Named counts, each a number or an array.
Tally = dict[str, Any]


class RowError(Exception):
    """A fault in a batch's row. Whoever reads the table adds the file and the line number."""

    def __init__(self, row: int, problem: str, remedy: str) -> None:
        super().__init__(problem)
        self.row, self.problem, self.remedy = row, problem, remedy

    def located(self, path: StrPath, rows_before: int) -> InputError:
        line = rows_before + int(self.row) + 1
        return InputError(self.problem, path=path, line=line, remedy=self.remedy)


@dataclass(frozen=True)
class Batch:
    """Rows of a table. Row `r`'s target is `data[target_starts[r]:target_ends[r]]`, and so on.

    Neighbouring rows with the same source share a phrase: row `r`'s source is phrase
    `phrase_of_row[r]`, found at `phrase_starts` and `phrase_ends`. Fields keep their outer blanks.
    """

    data: NDArray[np.uint8]
    phrase_starts: Offsets
    phrase_ends: Offsets
    phrase_of_row: Offsets
    target_starts: Offsets
    target_ends: Offsets
    #: Where the table's own scores end, and where all end, an earlier annotation's included.
    own_score_ends: Offsets
    score_ends: Offsets
    alignment_starts: Offsets
    alignment_ends: Offsets
    factors: Factors = field(default_factory=Factors)
    target_factors: Factors = field(default_factory=Factors)
    #: Whatever a feature counts here is summed over the table and handed to its `remarks`.
    tally: Tally = field(default_factory=dict)
    #: What one feature has worked out about these rows and another may use, under any key.
    shared: dict[object, Any] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.phrase_of_row)

    def text(self, start: int, end: int) -> str:
        """Decode part of the block. Bytes that are not UTF-8 become lone surrogates."""
        return self._bytes[start:end].decode(errors="surrogateescape")

    @cached_property
    def _bytes(self) -> bytes:
        return self.data.tobytes()

    def __iter__(self) -> Iterator["Row"]:
        return (Row(self, index) for index in range(len(self)))


class Row:
    """One row of a batch, parsed as far as it is asked."""

    __slots__ = ("_batch", "_index")

    def __init__(self, batch: Batch, index: int) -> None:
        self._batch, self._index = batch, index

    def _tokens(self, starts: Offsets, ends: Offsets, index: int) -> list[str]:
        return split_tokens(self._batch.text(starts[index], ends[index]))

    @property
    def source_tokens(self) -> list[str]:
        """The source side as the table has it, with factors, escapes, gaps and label."""
        batch = self._batch
        phrase = batch.phrase_of_row[self._index]
        return self._tokens(batch.phrase_starts, batch.phrase_ends, phrase)

    @property
    def target_tokens(self) -> list[str]:
        """The target side as the table has it."""
        return self._tokens(self._batch.target_starts, self._batch.target_ends, self._index)

    @property
    def source(self) -> list[str]:
        """The source words, unescaped. A rule's gaps stay; its final label does not."""
        return _words(self.source_tokens, self._batch.factors)

    @property
    def target(self) -> list[str]:
        """The target words, like `source`."""
        return _words(self.target_tokens, self._batch.target_factors)

    @property
    def scores(self) -> list[float]:
        """The table's own scores."""
        batch, index = self._batch, self._index
        scores = batch.text(batch.target_ends[index] + len("|||"), batch.own_score_ends[index])
        return [float(score) for score in scores.split()]

    @property
    def alignment(self) -> list[tuple[int, int]]:
        """The (source, target) positions that are aligned; empty if the table has none."""
        batch, index = self._batch, self._index
        return parse_points(batch.text(batch.alignment_starts[index], batch.alignment_ends[index]))


def _words(tokens: list[str], factors: Factors) -> list[str]:
    if tokens and tokens[-1].startswith("[") and tokens[-1].endswith("]"):
        tokens = tokens[:-1]
    return [unescape(factors.text_of(token)) for token in tokens]
