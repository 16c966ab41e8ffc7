"""Testing 64 bytes at once, inside a kernel. Bit `n` of a mask stands for the `n`th byte.

LLVM turns the vectors into whatever instructions the processor has.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from mtplug.support.kernels import helper

WINDOW = 64
_LOW_BYTES = np.array([(1 << 8 * size) - 1 for size in range(9)], np.uint64)


@intrinsic  # type: ignore[untyped-decorator]
def _compare(_typing: Any, _address: Any, _low: Any, _high: Any) -> Any:
    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address, low, high = arguments
        vector = ir.VectorType(ir.IntType(8), WINDOW)
        first_lane = ir.Constant(ir.VectorType(ir.IntType(32), WINDOW), None)

        def repeated(byte: Any) -> Any:
            one = builder.insert_element(ir.Constant(vector, None), byte, ir.IntType(32)(0))
            return builder.shuffle_vector(one, one, first_lane)

        window = builder.load(builder.inttoptr(address, vector.as_pointer()), align=1)
        above_low = builder.sub(window, repeated(low))
        inside = builder.icmp_unsigned("<=", above_low, repeated(builder.sub(high, low)))
        return builder.bitcast(inside, ir.IntType(WINDOW))

    return types.int64(types.intp, types.uint8, types.uint8), generate


@intrinsic  # type: ignore[untyped-decorator]
def _load(_typing: Any, _address: Any) -> Any:
    return types.uint64(types.intp), lambda _c, builder, _s, given: builder.load(
        builder.inttoptr(given[0], ir.IntType(64).as_pointer()), align=1
    )


@intrinsic  # type: ignore[untyped-decorator]
def lowest_bit(_typing: Any, _mask: Any) -> Any:
    """The place of a mask's first set bit, or 64 if it has none."""
    return types.int64(types.int64), lambda _c, builder, _s, given: builder.cttz(
        given[0], ir.IntType(1)(0)
    )


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(_typing: Any, _mask: Any) -> Any:
    return types.int64(types.int64), lambda _c, builder, _s, given: builder.ctpop(given[0])


@helper
def _last_bytes_between(data: NDArray[np.uint8], start: int, low: int, high: int) -> int:
    """Kept apart, so that `bytes_between` is short enough for LLVM to copy into its callers."""
    mask = 0
    for place in range(len(data) - start):
        if low <= data[start + place] <= high:
            mask |= 1 << place
    return mask


@helper
def bytes_between(data: NDArray[np.uint8], start: int, low: int, high: int) -> int:
    """A mask of the bytes from `start` on that lie from `low` to `high`. `data` is contiguous."""
    if start + WINDOW <= len(data):
        return int(_compare(np.intp(data.ctypes.data) + start, low, high))
    return _last_bytes_between(data, start, low, high)


@helper
def eight_bytes(data: NDArray[np.uint8], start: int, end: int) -> np.uint64:
    """The first eight bytes of a range as a little-endian number, padded with zeros."""
    size = min(max(end - start, 0), 8)
    if start + 8 <= len(data):
        kept: np.uint64 = _load(np.intp(data.ctypes.data) + start) & _LOW_BYTES[size]
        return kept
    number = np.uint64(0)
    for place in range(size):
        number |= np.uint64(data[start + place]) << np.uint64(8 * place)
    return number
