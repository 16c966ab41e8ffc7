"""Parsing lines of a word and its numbers, at the speed that gigabytes of them need."""

import numpy as np

from mtplug.entailment.arrays import Bytes, Floats, Ints
from mtplug.support.kernels import kernel, kernel_with

_TAB, _NEWLINE, _RETURN, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _E = b"\t\n\r +-.09e"
_POWERS = 10.0 ** np.arange(-300, 301)
_inlined = kernel_with(inline="always")


@_inlined
def _in_field(data: Bytes, at: int) -> bool:
    """Other control characters than white space do occur in the words of web text."""
    return bool(data[at] > _SPACE or not (data[at] == _SPACE or _TAB <= data[at] <= _RETURN))


@_inlined
def _digits(data: Bytes, at: int, value: float) -> tuple[int, float]:
    while _ZERO <= data[at] <= _NINE:
        value = value * 10 + (data[at] - _ZERO)
        at += 1
    return at, value


@_inlined
def _sign(data: Bytes, at: int) -> tuple[int, int]:
    negative = data[at] == _MINUS
    return at + (negative | (data[at] == _PLUS)), 1 - 2 * negative


@_inlined
def _number(data: Bytes, start: int) -> tuple[int, float]:
    """The end of the field at `start`, and its value or NaN."""
    first, sign = _sign(data, start)
    at, value = _digits(data, first, 0.0)
    digits, exponent = at - first, 0.0
    if data[at] == _POINT:
        end, value = _digits(data, at + 1, value)
        digits, exponent, at = digits + end - at - 1, at + 1.0 - end, end
    if data[at] | 32 == _E:
        first, exponent_sign = _sign(data, at + 1)
        at, power = _digits(data, first, 0.0)
        exponent += exponent_sign * power
        digits *= at > first
    while _in_field(data, at):
        at, digits = at + 1, 0
    if not digits or abs(exponent) > 300:
        return at, np.nan
    return at, sign * value * _POWERS[int(exponent) + 300]


@kernel
def parse_rows(data: Bytes, values: Floats, places: Ints) -> int:
    """Fill a row of `values` for each line that is not empty, while they last; return how many.

    `data` ends in a newline. A field that is no number gives NaN. A row of `places` gets the
    word's start and end, the number of fields after it, and the line's number from 0.
    """
    at = row = line = 0
    while at < len(data) and row < len(values):
        count = -1
        while data[at] != _NEWLINE:
            if not _in_field(data, at):
                at += 1
            elif count < 0:
                places[row, 0] = at
                while _in_field(data, at):
                    at += 1
                places[row, 1], count = at, 0
            else:
                at, value = _number(data, at)
                if count < values.shape[1]:
                    values[row, count] = value
                count += 1
        places[row, 2], places[row, 3] = count, line
        at, row, line = at + 1, row + (count >= 0), line + 1
    return row
