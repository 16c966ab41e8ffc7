"""The words, scores and targets of many rows at once, as arrays."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtplug.moses.table.batch import Batch
from mtplug.moses.table.scanning import field_end, line_end, most_lines
from mtplug.support.arrays import Bytes, Doubles, Flags, Ints, Numbers, Offsets
from mtplug.support.hashing import NO_BYTES, with_byte
from mtplug.support.kernels import helper, loop

BARS = len("|||")
_TAB, _SPACE, _PIPE, _AMPERSAND, _MINUS, _POINT, _ZERO, _NINE, _E, _I = b"\t |&-.09ei"
_LOWER_CASE = 0x20
_CONTINUATION_BITS, _CONTINUATION = 0xC0, 0x80
_SHORT_WORD = 3
_LARGEST_POWER = 308
_POWERS = np.array([float(f"1e{power}") for power in range(_LARGEST_POWER + 1)])


class Words(NamedTuple):
    """The words of some texts, laid end to end, and how many each text has."""

    counts: Numbers
    hashes: Ints
    #: Whether a word has over three letters, none of them escaped.
    is_long: Flags


class Lines(NamedTuple):
    """For each line of a table: where its source ends, where it ends, and its target's hash.

    The hash is 0 if the line has no target, as in some reordering tables.
    """

    source_ends: Offsets
    ends: Offsets
    targets: Ints


@loop
def _read_words(data: Bytes, starts: Offsets, ends: Offsets, factor: int, words: Words) -> int:
    (counts, hashes, is_long), count = words, 0
    for text in range(len(starts)):
        at, end, first = starts[text], ends[text], count
        while at < end:
            begin, code, letters, bars, escaped = at, NO_BYTES, 0, 0, False
            while at < end and data[at] != _SPACE and data[at] != _TAB:
                if data[at] == _PIPE:
                    bars += 1
                    if bars <= factor:
                        code, letters, escaped = NO_BYTES, 0, False
                elif bars <= factor:
                    code, escaped = with_byte(code, data[at]), escaped or data[at] == _AMPERSAND
                    letters += int(data[at] & _CONTINUATION_BITS != _CONTINUATION)
                at += 1
            if at > begin:
                hashes[count], is_long[count] = code, letters > _SHORT_WORD and not escaped
                count += 1
            at += 1
        counts[text] = count - first
    return count


def words_in(data: Bytes, starts: Offsets, ends: Offsets, factor: int = 0) -> Words:
    """The words of some byte ranges, by one of their factors."""
    most = (ends - starts + 1).sum() // 2
    room = Words(np.empty(len(starts), np.int32), np.empty(most, np.int64), np.empty(most, bool))
    count = _read_words(data, starts, ends, factor, room)
    return Words(room.counts, room.hashes[:count], room.is_long[:count])


def target_words(batch: Batch) -> Words:
    """The words of each row's target, by the factor that holds their text."""
    factor = batch.target_factors.text or 0
    return words_in(batch.data, batch.target_starts, batch.target_ends, factor)


def words_of(texts: Sequence[str]) -> Words:
    """The words of some texts, hashed as `target_words` would."""
    encoded = [text.encode(errors="surrogateescape") for text in texts]
    bounds = np.cumsum([0, *map(len, encoded)])
    return words_in(np.frombuffer(b"".join(encoded), np.uint8), bounds[:-1], bounds[1:])


@helper
def read_number(data: Bytes, start: int, end: int) -> float:
    """A decimal such as `-4.1e-05`. C's `strtod` is slower, and heeds a host program's locale."""
    at, digits, power, step = start + int(data[start] <= _MINUS), 0.0, 0, 0
    while at < end and data[np.uint64(at)] <= _NINE:
        byte = data[np.uint64(at)]
        if byte == _POINT:
            step = -1
        else:
            digits, power = digits * 10 + (byte - _ZERO), power + step
        at += 1
    if at < end and data[at] | _LOWER_CASE != _E:
        digits = np.inf if data[at] | _LOWER_CASE == _I else np.nan
    elif at < end:
        exponent = 0
        for place in range(at + 1 + int(data[at + 1] <= _MINUS), end):
            exponent = min(exponent * 10 + data[place] - _ZERO, 2 * _LARGEST_POWER)
        power += -exponent if data[at + 1] == _MINUS else exponent
    # Up to 15 digits and a power of 22, both numbers are exact, and the result is the nearest.
    scale = _POWERS[min(abs(power), _LARGEST_POWER)]
    value = digits / scale if power < 0 else digits * scale
    return float(-value if data[start] == _MINUS else value)


@loop
def _read_scores(
    data: Bytes, limits: Offsets, column: int, starts: Offsets, ends: Offsets, values: Doubles
) -> None:
    for row in range(len(limits)):
        at = first = ends[row]
        for _ in range(column + 1):
            starts[row] = at
            while data[at] <= _SPACE:
                at += 1
            first = at
            while at < limits[row] and data[at] > _SPACE:
                at += 1
        ends[row], values[row] = at, read_number(data, first, at)


def score_column(batch: Batch, column: int) -> tuple[Offsets, Offsets, Doubles]:
    """One score of each row: where the blanks before it start, where it ends, and its value."""
    ends = batch.target_ends + BARS
    starts, values = np.empty_like(ends), np.empty(len(ends))
    _read_scores(batch.data, batch.score_ends, column, starts, ends, values)
    return starts, ends, values


@loop
def _read_lines(data: Bytes, lines: Lines) -> int:
    count = start = 0
    while start < len(data):
        end = line_end(data, start)
        source_end = field_end(data, start, end)
        target_end, code = field_end(data, source_end + BARS, end), NO_BYTES
        for at in range(source_end + BARS, target_end):
            if data[at] > _SPACE:
                code = with_byte(code, data[at])
                if at + 1 == target_end or data[at + 1] <= _SPACE:
                    code = with_byte(code, _SPACE)
        code = code if target_end < end else np.uint64(0)
        start = min(end + 1, len(data))
        lines.source_ends[count], lines.ends[count], lines.targets[count] = source_end, start, code
        count += 1
    return count


def lines_of(data: Bytes) -> Lines:
    """Find the lines of a phrase table or a reordering table."""
    found = np.empty((len(Lines._fields), most_lines(data)), np.int64)
    return Lines(*found[:, : _read_lines(data, Lines(*found))])
