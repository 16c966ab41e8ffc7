"""Moses' n-best lists."""

import re
from collections.abc import Iterator, Mapping, Sized
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mtplug.moses.table.fields import Words, read_number, words_in
from mtplug.moses.table.scanning import compare_bytes, field_end, line_end, most_lines
from mtplug.support.arrays import Bytes, Doubles, Ints, Offsets
from mtplug.support.bitmasks import WINDOW, bytes_between, lowest_bit
from mtplug.support.errors import MtplugError
from mtplug.support.kernels import helper, loop

_UP_TO_FEATURES = re.compile(rb"\s*(?:.*?\|\|\|){2}(.*?)\|\|\|")
_FEATURE_NAME = re.compile(rb"(\S+)=(?= )")
#: Asked to report its segmentation, moses marks it in these lists too.
_SEGMENT_MARK = re.compile(rb" \|\d+-\d+\|")
_SPACE = ord(" ")


class NBest(NamedTuple):
    """Hypotheses in the order of their sentences, each sentence's best first."""

    sentences: Ints
    #: The lists as Moses wrote them, and where each hypothesis' words start and end.
    content: bytes
    spans: Offsets
    #: By name, the values of each feature as (hypotheses, scores).
    features: dict[str, Doubles]
    totals: Doubles

    def lists(self) -> Iterator[tuple[int, slice]]:
        """Each sentence's number, and where its hypotheses lie."""
        starts = np.flatnonzero(np.diff(self.sentences, prepend=-1)).tolist()
        for start, end in pairwise([*starts, len(self.sentences)]):
            yield int(self.sentences[start]), slice(start, end)

    def texts(self, rows: slice | list[int]) -> list[str]:
        """Some of the hypotheses, without any marks of their segmentation."""
        marked = (self.content[start:end] for start, end in self.spans[rows].tolist())
        return [_SEGMENT_MARK.sub(b"", one).decode(errors="replace").strip(" ") for one in marked]

    def words(self) -> Words:
        """The hashed words of all hypotheses, which must have no such marks."""
        return words_in(np.frombuffer(self.content, np.uint8), *self.spans.T.copy())


@helper
def _token(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """Where the next token starts and ends."""
    while at < end and data[np.uint64(at)] <= _SPACE:
        at += 1
    stop, size = at, WINDOW
    while size == WINDOW and stop < end:
        size = lowest_bit(bytes_between(data, stop, 0, _SPACE))
        stop += size
    return at, min(stop, end)


@helper
def _read_features(data: Bytes, at: int, end: int, names: Offsets, values: Doubles) -> bool:
    """Fill `values`, and say whether all were there. Other features may stand between.

    Each of `names` is the start and size of a feature's name in the first line, and its width.
    """
    column = 0
    for name in range(len(names)):
        name_start, name_size, width = names[name, 0], names[name, 1], names[name, 2]
        while True:
            start, at = _token(data, at, end)
            if start == at:
                return False
            if at - start == name_size and not compare_bytes(data, start, name_start, name_size):
                break
        for _ in range(width):
            start, at = _token(data, at, end)
            if start == at:
                return False
            values[column] = read_number(data, start, at)
            column += 1
    return True


@loop
def _read_lines(
    data: Bytes, names: Offsets, sentences: Ints, spans: Offsets, values: Doubles
) -> tuple[int, int]:
    """Fill a row for each line, with the total last. Return the rows read, and where it stopped."""
    row = start = 0
    while start < len(data):
        end = line_end(data, start)
        first, last = _token(data, start, end)
        if first < last:
            number_end = field_end(data, start, end)
            text_end = field_end(data, number_end + 3, end)
            features_end = field_end(data, text_end + 3, end)
            total, total_end = _token(data, features_end + 3, end)
            if total >= end or not _read_features(
                data, text_end + 3, features_end, names, values[row]
            ):
                break
            sentences[row] = read_number(data, first, min(last, number_end))
            spans[row, 0], spans[row, 1] = number_end + 3, text_end
            values[row, -1] = read_number(data, total, total_end)
            row += 1
        start = end + 1
    return row, start


def read_nbest(lists: bytes, weights: Mapping[str, Sized]) -> NBest:
    """Read the features that have `weights`. Moses does not list those that cannot be tuned."""
    first = _UP_TO_FEATURES.match(lists)
    listed = _FEATURE_NAME.finditer(lists, *first.span(1)) if first else ()
    places = {name: found.span() for found in listed if (name := found[1].decode()) in weights}
    widths = [len(weights[name]) for name in places]
    names = [
        (start, end - start, n) for (start, end), n in zip(places.values(), widths, strict=True)
    ]
    data = np.frombuffer(lists, np.uint8)
    most = most_lines(data)
    sentences, spans = np.empty(most, np.int64), np.empty((most, 2), np.int64)
    values = np.empty((most, sum(widths) + 1))
    rows, stop = _read_lines(
        data, np.array(names, np.int64).reshape(-1, 3), sentences, spans, values
    )
    if stop < len(lists):
        raise MtplugError(
            f"hypothesis {rows + 1} of Moses' n-best list is cut off or lacks a feature."
        )
    *features, totals = np.split(values[:rows], np.cumsum(widths, dtype=int), axis=1)
    return NBest(
        sentences[:rows],
        lists,
        spans[:rows],
        dict(zip(places, features, strict=True)),
        totals[:, 0],
    )
