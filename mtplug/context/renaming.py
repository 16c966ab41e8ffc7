"""Writing a sentence's rows again, with its tokens' own names as their source."""

from collections.abc import Sequence

import numpy as np

from mtplug.context.rows import Judged, numbers
from mtplug.moses.table.fields import Lines, lines_of
from mtplug.support.arrays import Bytes, Flags, Numbers, Offsets
from mtplug.support.hashing import ABSENT, HashIndex, paired
from mtplug.support.kernels import loop


@loop
def _join(texts: tuple[Bytes, Bytes], starts: Offsets, ends: Offsets, out: Bytes) -> None:
    """Copy ranges from each of two texts in turn."""
    size = np.uint64(0)
    for line in range(starts.shape[1]):
        for side in range(len(texts)):
            text = texts[side]
            for at in range(np.uint64(starts[side, line]), np.uint64(ends[side, line])):
                out[size] = text[at]
                size += np.uint64(1)


def renamed(judged: Judged, names: Sequence[bytes]) -> tuple[bytes, bytes]:
    """The kept rows, and their lines of the reordering table with those that are of no one row."""
    spans, rows, kept = judged.spans, judged.rows, judged.kept
    sentence = np.frombuffer(b" ".join([*names, b""]), np.uint8)
    bounds = np.cumsum([0, *(len(name) + 1 for name in names)])
    sources = bounds[np.array([(span.start, span.start + span.length) for span in spans])]

    def written(data: Bytes, lines: Lines, owners: Numbers, chosen: Flags) -> bytes:
        own = sources[owners[chosen]]
        starts = np.array([own[:, 0], lines.source_ends[chosen]])
        ends = np.array([own[:, 1], lines.ends[chosen]])
        out = np.empty((ends - starts).sum(), np.uint8)
        _join((sentence, data), starts, ends, out)
        return out.tobytes()

    reordering = np.frombuffer(b"".join([span.reordering for span in spans]), np.uint8)
    row_lines, lines = lines_of(rows.batch.data), lines_of(reordering)
    owners = np.repeat(numbers(range(len(spans))), [s.reordering.count(b"\n") for s in spans])
    row = HashIndex(paired(row_lines.targets, rows.spans)).places(paired(lines.targets, owners))
    is_used = np.bincount(rows.spans[kept], minlength=len(spans)) > 0
    wanted = np.where(row == ABSENT, is_used[owners], kept[row])
    return (
        written(rows.batch.data, row_lines, rows.spans, kept),
        written(reordering, lines, owners, wanted),
    )
