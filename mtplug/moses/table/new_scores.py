"""Writing new scores into table rows, as Moses needs them."""

import math

import numpy as np
from numba import types
from numpy.typing import NDArray

from mtplug.moses.table.batch import Batch
from mtplug.support.arrays import Offsets
from mtplug.support.kernels import helper, loop

#: Moses keeps a score in a 32-bit float, which holds exp(v) only for v within this.
MAX_VALUE = 87.0

_DIGITS = 6
_LONGEST = len(" 0.000123456")
_SPACE, _POINT, _ZERO, _E, _MINUS = b" .0e-"
_ON = np.frombuffer(b" 2.718", np.uint8)
_TEN = np.uint64(10)  # Unsigned numbers divide sooner.
_SMALLEST_POWER = -45
_POWERS = 10.0 ** np.arange(_SMALLEST_POWER, -_SMALLEST_POWER + 1)

_memmove = types.ExternalFunction("memmove", types.intp(types.intp, types.intp, types.intp))


@helper
def _write_exp(out: NDArray[np.uint8], at: int, value: float) -> int:
    """Write a space and exp(value) to six significant digits. Return where it ends."""
    exponent = math.floor(value / math.log(10))
    digits = np.uint64(math.exp(value) * _POWERS[_DIGITS - 1 - exponent - _SMALLEST_POWER] + 0.5)
    if digits >= 10**_DIGITS:
        digits, exponent = digits // _TEN, exponent + 1
    scientific = not -4 <= exponent < _DIGITS
    decimals = _DIGITS - 1 - (0 if scientific else exponent)
    point = at + 2 + (0 if scientific else max(exponent, 0))
    end = point + 1 + decimals
    out[at], out[point] = _SPACE, _POINT
    for back in range(1, end - at - 1):
        position = end - back - int(back > decimals)
        out[np.uint64(position)], digits = _ZERO + digits % _TEN, digits // _TEN
    while out[end - 1] == _ZERO:
        end -= 1
    end -= int(end - 1 == point)
    if scientific:
        out[end], out[end + 1] = _E, _MINUS
        end += 4 if exponent < 0 else 3
        out[end - 2], out[end - 1] = _ZERO + abs(exponent) // 10, _ZERO + abs(exponent) % 10
    return end


@loop
def _splice(
    data: NDArray[np.uint8],
    cuts: Offsets,
    resumes: Offsets,
    values: NDArray[np.float32],
    out: NDArray[np.uint8],
) -> int:
    source, target = np.intp(data.ctypes.data), np.intp(out.ctypes.data)
    copied = at = 0
    for row in range(len(cuts)):
        _memmove(target + at, source + copied, cuts[row] - copied)
        at += cuts[row] - copied
        copied = resumes[row]
        for column in range(values.shape[1]):
            value = values[row, column]
            if value == 0:
                out[at], out[at + 1] = _SPACE, _ZERO + 1
                at += 2
            elif value == 1:
                for byte in _ON:
                    out[at] = byte
                    at += 1
            else:
                at = _write_exp(out, at, np.float64(value))
    _memmove(target + at, source + copied, len(data) - copied)
    return at + len(data) - copied


def insert_scores(batch: Batch, values: NDArray[np.float32]) -> memoryview:
    """The batch's bytes with exp of each value after its row's own scores; 1 becomes `2.718`.

    Scores that an earlier annotation added are replaced. Values must lie within `MAX_VALUE`.
    """
    out = np.empty(len(batch.data) + values.size * _LONGEST, np.uint8)
    size = _splice(batch.data, batch.own_score_ends, batch.score_ends, values, out)
    return out[:size].data
