"""Parsing lines of a word and its numbers, at the speed that gigabytes of them need."""

import numpy as np

from mtplug.entailment.arrays import Bytes, Floats, Ints
from mtplug.jit import kernel, kernel_with

_NEWLINE, _SPACE, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _E = b"\n +-.09e"
_POWERS = 10.0 ** np.arange(-300, 301)
_inlined = kernel_with(inline="always")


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
    while data[at] > _SPACE:
        at, digits = at + 1, 0
    scale = _POWERS[int(min(max(exponent, -300), 300)) + 300]
    return at, sign * value * scale if digits else np.nan


@kernel
def parse_rows(data: Bytes, values: Floats, word_spans: Ints) -> Ints:
    """Fill a row of `values` for each line, and return how many fields follow each first one.

    `data` ends in a newline. An empty line has -1 fields; a field that is no number gives NaN.
    """
    counts = np.full(len(values), -1)
    at = 0
    for line in range(len(values)):
        while data[at] != _NEWLINE:
            if data[at] <= _SPACE:
                at += 1
            elif counts[line] < 0:
                word_spans[line, 0] = at
                while data[at] > _SPACE:
                    at += 1
                word_spans[line, 1], counts[line] = at, 0
            else:
                at, value = _number(data, at)
                if counts[line] < values.shape[1]:
                    values[line, counts[line]] = value
                counts[line] += 1
        at += 1
    return counts
