"""What a feature is: it names its columns and scores a batch of rows."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from mtplug.io.reading import StrPath
from mtplug.moses.batch import Batch, Row, RowError, Tally
from mtplug.moses.components import Component
from mtplug.moses.ini import MosesConfig


@runtime_checkable
class Feature(Protocol):
    """One or more new columns of a phrase table."""

    @property
    def columns(self) -> Sequence[str]:
        """The names of the columns. A tuned weight follows its column's name."""

    def score(self, batch: Batch) -> ArrayLike:
        """The values v that the decoder should see, of shape (rows, columns), within ±87.

        The table gets exp(v), so 1 is on and 0 is off. Several threads call this at once.
        """


@runtime_checkable
class Described(Protocol):
    """What a feature may offer besides: a record for the manifest and lines for the summary."""

    @property
    def settings(self) -> Mapping[str, str]:
        """What the columns depend on, such as a lexicon's hash."""

    def remarks(self, tally: Tally, rows: int) -> list[str]:
        """Sentences about a whole table, from what `score` counted in each `batch.tally`."""


@runtime_checkable
class TiedToInput(Protocol):
    """A feature for one input text, which changes a model's rows and its input too."""

    def check(self, config: MosesConfig, folder: Path) -> None:
        """Refuse a model that it cannot serve, or an output folder that holds its input."""

    def copy_rows(self, batches: Iterable[Batch], table: StrPath) -> Iterator[bytes]:
        """The blocks of rows to annotate in place of a table's own."""

    def install(self, config: MosesConfig, tables: Iterable[Component], folder: Path) -> Path:
        """Edit the new configuration, write the decoder's input beside it, and return that."""


@dataclass(frozen=True)
class RowFeature:
    """A column computed by a plain function of one row."""

    function: Callable[[Row], float]
    columns: tuple[str]

    def score(self, batch: Batch) -> ArrayLike:
        values = np.empty((len(batch), 1), np.float32)
        for index, row in enumerate(batch):
            try:
                values[index, 0] = self.function(row)
            except Exception as error:
                problem = f"the feature {self.columns[0]} failed on this row with {error!r}"
                raise RowError(index, problem, "correct the feature or the row") from error
        return values


def row_feature(function: Callable[[Row], float]) -> RowFeature:
    """Turn a function of one `Row` into a feature whose column has the function's name."""
    return RowFeature(function, (function.__name__,))
