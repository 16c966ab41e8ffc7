"""Alignment points in bulk, from the fields of table rows or from the lines of a file."""

from collections.abc import Iterator

import numpy as np

from mtplug.io.reading import StrPath, read_blocks
from mtplug.moses.alignment import parse_links, read_aligned
from mtplug.support.arrays import Bytes, Offsets
from mtplug.support.kernels import helper, loop

#: What `read_links` gives as the faulty range when there is none.
NO_FAULT = -1
_NEWLINE, _RETURN, _TAB, _SPACE, _HYPHEN, _ZERO, _NINE = b"\n\r\t -09"
_BEYOND_ANY_SENTENCE = 1 << 30


@helper
def _position(data: Bytes, at: int, end: int) -> tuple[int, int]:
    """Where a number ends, and its value or -1."""
    value = -1
    while at < end and _ZERO <= data[at] <= _NINE:
        value = min(max(value, 0) * 10 + data[at] - _ZERO, _BEYOND_ANY_SENTENCE)
        at += 1
    return at, value


@helper
def _point(data: Bytes, at: int, end: int) -> tuple[int, int, int]:
    """Where a point ends, and its two positions, one of which is negative if it is malformed."""
    if at + 3 < end and data[at + 1] == _HYPHEN and data[at + 3] <= _SPACE:  # As most in a table.
        i, j = data[at] - _ZERO, data[at + 2] - _ZERO
        return at + 3, i if max(i, j) <= _NINE - _ZERO else -1, j
    at, i = _position(data, at, end)
    joined = at < end and data[at] == _HYPHEN
    at, j = _position(data, at + 1, end)
    return at, i if joined and (at >= end or data[at] <= _SPACE) else -1, j


@loop
def _read_links(
    data: Bytes, starts: Offsets, ends: Offsets, sizes: tuple[Offsets, Offsets], links: Offsets
) -> tuple[int, int]:
    count = 0
    for pair in range(len(starts)):
        at, end = starts[pair], ends[pair]
        while at < end:
            if data[at] > _SPACE:
                at, i, j = _point(data, at, end)
                if not (0 <= i < sizes[0][pair] and 0 <= j < sizes[1][pair]):
                    return count, pair
                links[0, count], links[1, count], links[2, count] = pair, i, j
                count += 1
            at += 1
    return count, NO_FAULT


def read_links(
    data: Bytes, starts: Offsets, ends: Offsets, source_sizes: Offsets, target_sizes: Offsets
) -> tuple[Offsets, int]:
    """The points in each range, as three rows: range, source position and target position.

    With them comes the first range whose points are malformed or outside its sizes, or `NO_FAULT`.
    """
    links = np.empty((3, (ends - starts + 1).sum() // len("0-0 ")), np.int64)
    count, faulty = _read_links(data, starts, ends, (source_sizes, target_sizes), links)
    return links[:, :count], faulty


def _lines(path: StrPath) -> Iterator[tuple[Bytes, Offsets, Offsets]]:
    for block in read_blocks(path, keep_bom=False):
        data = np.frombuffer(block.removesuffix(b"\n") + b"\n", np.uint8)
        ends = np.flatnonzero(data == _NEWLINE)
        yield data, np.append(0, ends[:-1] + 1), ends


def count_tokens(path: StrPath) -> Offsets:
    """The number of tokens on each line of a text."""
    counts = [np.zeros(0, np.int64)]
    for data, _, ends in _lines(path):
        blank = (data == _SPACE) | (data == _NEWLINE) | (data == _TAB) | (data == _RETURN)
        last_bytes = np.flatnonzero(blank[1:] & ~blank[:-1])
        counts.append(np.diff(last_bytes.searchsorted(ends), prepend=0))
    return np.concatenate(counts)


def check_aligned(source: StrPath, target: StrPath, alignment: StrPath) -> None:
    """Refuse unequal numbers of lines and faulty points, as `read_aligned` does but far sooner."""
    sizes, done = (count_tokens(source), count_tokens(target)), 0
    for data, starts, ends in _lines(alignment):
        first, done = done, done + len(ends)
        if done > min(map(len, sizes)):
            break
        own = sizes[0][first:done], sizes[1][first:done]
        if (line := read_links(data, starts, ends, *own)[1]) != NO_FAULT:
            points = data[starts[line] : ends[line]].tobytes().decode(errors="replace").strip()
            parse_links(points, own[0][line], own[1][line], alignment, first + line + 1)
    if not done == len(sizes[0]) == len(sizes[1]):
        for _ in read_aligned(source, target, alignment):  # This ends by giving the three counts.
            pass
