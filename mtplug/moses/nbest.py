"""Moses' n-best lists."""

import re
from collections.abc import Iterator, Mapping, Sized
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.support.arrays import Doubles

_FEATURE_NAME = re.compile(rb"(\S+)= ")
#: Asked to report its segmentation, moses marks it in these lists too.
_SEGMENT_MARK = re.compile(rb" \|\d+-\d+\|")


class NBest(NamedTuple):
    """Hypotheses in the order of their sentences, each sentence's best first."""

    sentences: NDArray[np.int64]
    texts: list[str]
    #: By name, the values of each feature as (hypotheses, scores).
    features: dict[str, Doubles]
    totals: Doubles

    def lists(self) -> Iterator[tuple[int, slice]]:
        """Each sentence's number, and where its hypotheses lie."""
        starts = np.flatnonzero(np.diff(self.sentences, prepend=-1)).tolist()
        for start, end in pairwise([*starts, len(self.texts)]):
            yield int(self.sentences[start]), slice(start, end)


def read_nbest(lists: bytes, weights: Mapping[str, Sized]) -> NBest:
    """Read the features that have `weights`. Moses does not list those that cannot be tuned."""
    rows = [line.split(b"|||") for line in lists.split(b"\n") if line.strip()]
    listed = _FEATURE_NAME.findall(rows[0][2]) if rows else []
    widths = {name: len(weights[name.decode()]) for name in listed if name.decode() in weights}
    features = {}
    if widths:
        groups = (rb"%s=((?: \S+){%d})" % (re.escape(n), width) for n, width in widths.items())
        found = map(re.compile(rb".*?".join(groups)).search, (row[2] for row in rows))
        values = np.loadtxt((b"".join(each.groups()) for each in found if each), ndmin=2)
        parts = np.split(values, np.cumsum(list(widths.values()))[:-1], axis=1)
        features = {name.decode(): part for name, part in zip(widths, parts, strict=True)}
    return NBest(
        np.array([int(row[0]) for row in rows], np.int64),
        [_SEGMENT_MARK.sub(b"", row[1]).decode(errors="replace").strip(" ") for row in rows],
        features,
        np.array([float(row[3]) for row in rows]),
    )
