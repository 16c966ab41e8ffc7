"""Adding columns to one table, in a single pass."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.features.annotation.manifest import (
    SUFFIX,
    Manifest,
    earlier_annotation,
    first_row_fingerprint,
)
from mtplug.features.annotation.repeats import repeated_columns
from mtplug.features.annotation.summary import TableSummary
from mtplug.features.protocol import Feature, remarks_of, settings_of
from mtplug.io.packing import BlockOutput, Packed, block_output
from mtplug.io.reading import StrPath, read_blocks
from mtplug.moses.table.batch import Batch, RowError, Tally
from mtplug.moses.table.kinds import first_row_width, is_reordering
from mtplug.moses.table.new_scores import MAX_VALUE, insert_scores
from mtplug.moses.table.scanning import scan
from mtplug.moses.tokens import Factors
from mtplug.support.errors import InputError
from mtplug.support.threads import available_cores, map_in_order

if TYPE_CHECKING:
    from mtplug.context import Context

#: Each block costs the features a millisecond however small it is.
BLOCK_BYTES = 3 << 20
#: Each thread holds a few blocks, and beyond this many the one reading thread sets the pace.
MAX_THREADS = 8
_LARGE_ARRAY_BYTES = 31 << 20


@dataclass(frozen=True)
class TableJob:
    """A table to annotate. A `width` is the number of scores that its moses.ini declares.

    With a `context`, the rows that it makes for its text are annotated in place of the table's.
    """

    source: StrPath
    output: StrPath
    factors: Factors = field(default_factory=Factors)
    target_factors: Factors = field(default_factory=Factors)
    width: int | None = None
    context: "Context | None" = None
    #: Its last scores, where moses.ini says that they are our columns.
    earlier_columns: tuple[str, ...] = ()
    name: str = ""


class _Part(NamedTuple):
    """An annotated batch."""

    text: memoryview
    rows: int
    fired: NDArray[np.int64]
    extremes: NDArray[np.float32]
    tally: Tally


def column_names(features: Sequence[Feature]) -> tuple[str, ...]:
    names = tuple(name for feature in features for name in feature.columns)
    if not names:
        raise InputError("there is no column to add", remedy="choose at least one feature")
    if odd := [name for name in names if not name.isprintable()]:
        raise InputError(f"a column cannot be named {odd[0]!r}", remedy="rename it")
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"two columns are named {repeated[0]}", remedy="drop or rename one")
    return names


def _values(feature: Feature, batch: Batch) -> NDArray[np.float32]:
    values = np.asarray(feature.score(batch), np.float32)
    values = values[:, None] if values.ndim == 1 else values
    if values.shape != (expected := (len(batch), len(feature.columns))):
        problem = f"{feature.columns[0]} gave values of shape {values.shape}, not {expected}"
        raise InputError(problem, remedy="return one value for each row and column")
    return values


def _annotate_batch(batch: Batch, features: Sequence[Feature]) -> _Part:
    values = np.ascontiguousarray(np.hstack([_values(feature, batch) for feature in features]))
    by_column = np.ascontiguousarray(values.T)
    extremes = np.stack([by_column.min(axis=1), by_column.max(axis=1)])
    if not (np.abs(extremes) <= MAX_VALUE).all():
        row, column = np.argwhere(~(np.abs(values) <= MAX_VALUE))[0]
        problem = f"{column_names(features)[column]} gave the value {values[row, column]}"
        raise RowError(row, problem, f"keep values within ±{MAX_VALUE:g}, as Moses needs")
    fired = np.array([np.count_nonzero(column != 0) for column in by_column])
    return _Part(insert_scores(batch, values), len(batch), fired, extremes, batch.tally)


def annotate_rows(batch: Batch, features: Sequence[Feature]) -> bytes:
    """A batch's rows with the features' scores added."""
    return bytes(_annotate_batch(batch, features).text)


def _checked_width(job: TableJob, head: bytes) -> int:
    width = first_row_width(head, job.source)
    if job.width is None and head and is_reordering(head, job.source):
        raise InputError(
            "this is a reordering table, which needs no new columns",
            path=job.source,
            remedy="annotate the phrase table, or the model's moses.ini",
        )
    if width and job.width not in (None, width):
        raise InputError(
            f"the row has {width} scores, but moses.ini declares {job.width}",
            path=job.source,
            line=1,
            remedy="correct num-features and the weights, or point the path at the right table",
        )
    return job.width or width


def _refuse_repeats(annotated: bytes, summary: TableSummary) -> None:
    if not summary.replaced and (repeated := repeated_columns(annotated, summary.columns)):
        raise InputError(
            f"it seems to be annotated already: {', '.join(repeated)} would only repeat its scores",
            path=summary.source,
            remedy=f"annotate the original table, or name this one with its {SUFFIX} beside it",
        )


def _write(
    parts: Iterable[tuple[_Part, Packed]], output: BlockOutput, summary: TableSummary, tally: Tally
) -> str:
    """Write the parts and sum up what they hold. Return the first row's fingerprint."""
    fired = np.zeros(len(summary.columns), np.int64)
    lowest, highest = np.full(len(fired), np.inf), np.full(len(fired), -np.inf)
    head = b""
    for part, packed in parts:
        if not head:
            head = bytes(part.text)
            _refuse_repeats(head, summary)
        output.write(packed)
        summary.rows += part.rows
        tally |= {name: tally.get(name, 0) + count for name, count in part.tally.items()}
        fired += part.fired
        lowest, highest = (
            np.minimum(lowest, part.extremes[0]),
            np.maximum(highest, part.extremes[1]),
        )
    summary.fired = dict(zip(summary.columns, fired.tolist(), strict=True))
    varies = zip(summary.columns, lowest < highest, strict=True)
    summary.constant = tuple(name for name, varied in varies if not varied)
    return first_row_fingerprint(head)


def _scanned(
    blocks: Iterable[bytes], read: Callable[[bytes], Batch], path: StrPath
) -> Iterator[Batch]:
    rows = 0
    for block in blocks:
        try:
            batch = read(block)
        except RowError as error:
            raise error.located(path, rows) from error
        rows += len(batch)
        yield batch


def annotate_table(
    job: TableJob, features: Sequence[Feature], threads: int | None = None
) -> tuple[TableSummary, Manifest]:
    """Write the annotated table. The caller stores the manifest."""
    columns = column_names(features)
    # Once glibc has freed so large an array, it reuses smaller ones instead of mapping each anew.
    np.empty(_LARGE_ARRAY_BYTES, np.uint8)
    threads = min(threads or available_cores(), MAX_THREADS)
    with closing(
        read_blocks(job.source, size=BLOCK_BYTES, label="Annotating", threads=threads)
    ) as later:
        head = next(later, b"")
        blocks: Iterator[bytes] = chain([head] if head else [], later)
        width = _checked_width(job, head)
        earlier = earlier_annotation(job.source, head, width)
        replaced = earlier.columns if earlier else job.earlier_columns
        own_width = width - len(replaced)
        summary = TableSummary(str(job.source), str(job.output), own_width, columns)
        summary.replaced = replaced

        def read(block: bytes) -> Batch:
            return scan(block, width, own_width, job.factors, job.target_factors)

        def work(block: bytes) -> tuple[_Part, Packed]:
            part = _annotate_batch(read(block), features)
            return part, output.pack(part.text)

        if job.context:
            blocks = job.context.copy_rows(_scanned(blocks, read, job.source), job.name, job.source)

        tally: Tally = {}
        try:
            with block_output(job.output) as output:
                first_row = _write(map_in_order(work, blocks, threads), output, summary, tally)
        except RowError as error:
            raise error.located(job.source, summary.rows) from error
    settings: dict[str, str] = {}
    for feature in features:
        settings |= settings_of(feature)
        summary.remarks += remarks_of(feature, tally, summary.rows)
    return summary, Manifest(own_width, columns, first_row, settings)
