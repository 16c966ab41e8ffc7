"""What a feature is: it names its columns and scores a batch of rows."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Protocol, TypeGuard, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from mtplug.moses.table.batch import Batch, Row, RowError, Tally

if TYPE_CHECKING:
    from mtplug.context import Context


@runtime_checkable
class Feature(Protocol):
    """Implement `columns` and `score` to add columns of your own to a phrase table.

    Two more members are optional. `settings` maps names to what the columns depend on, such as a
    lexicon's hash, and goes into the manifest. `remarks(tally, rows)` returns sentences for the
    summary, from what `score` counted in each `batch.tally`.
    """

    @property
    def columns(self) -> Sequence[str]:
        """The names of the columns. A tuned weight follows its column's name."""

    def score(self, batch: Batch) -> ArrayLike:
        """The values v that the decoder should see, of shape (rows, columns), within ±87.

        The table gets exp(v), so 1 is on and 0 is off. Several threads call this at once.
        """


def makes_rows(feature: Feature) -> "TypeGuard[Context]":
    """Whether this is a `Context`, told without the time that importing that class takes."""
    return hasattr(feature, "copy_rows")


def settings_of(feature: Feature) -> Mapping[str, str]:
    return getattr(feature, "settings", {})


def remarks_of(feature: Feature, tally: Tally, rows: int) -> list[str]:
    return feature.remarks(tally, rows) if hasattr(feature, "remarks") else []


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
