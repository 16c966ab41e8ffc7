"""Finding things by a 64-bit hash, inside kernels."""

import numpy as np

from mtplug.support.arrays import Ints, Numbers
from mtplug.support.kernels import inlined, loop

ABSENT = -1
NO_BYTES = np.uint64(1)
_FNV_PRIME = np.uint64(0x100000001B3)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


@inlined
def with_byte(code: np.uint64, byte: int) -> np.uint64:
    """The hash of some bytes and one more. It starts as `NO_BYTES`."""
    return (code ^ np.uint64(byte)) * _FNV_PRIME


@inlined
def slot_of(code: int, bits: int) -> np.uint64:
    """Spread codes over a table of 2 ** bits slots."""
    return (np.uint64(code) * _GOLDEN_RATIO) >> np.uint64(64 - bits)


def paired(hashes: Ints, numbers: Ints | Numbers) -> Ints:
    """One key for each hash with its number."""
    return hashes + (numbers.astype(np.uint64) * _GOLDEN_RATIO).view(np.int64)


@loop
def _hash_runs(values: Ints, counts: Numbers, hashes: Ints) -> None:
    at = 0
    for run in range(len(counts)):
        code = NO_BYTES
        for _ in range(counts[run]):
            code = (code ^ np.uint64(values[at])) * _GOLDEN_RATIO
            code, at = code ^ code >> np.uint64(32), at + 1
        hashes[run] = code


def run_hashes(values: Ints, counts: Numbers) -> Ints:
    """One hash for each run of `counts` values."""
    hashes = np.empty(len(counts), np.int64)
    _hash_runs(values, counts, hashes)
    return hashes


@inlined
def _search(keys: Ints, slots: Numbers, bits: int, key: int) -> int:
    slot = np.int64(slot_of(key, bits))
    while slots[slot] != ABSENT and keys[slots[slot]] != key:
        slot = (slot + 1) & (len(slots) - 1)
    return int(slot)


@loop
def _fill(keys: Ints, slots: Numbers, bits: int) -> None:
    for place in range(len(keys) - 1, -1, -1):
        slots[_search(keys, slots, bits, keys[place])] = place


@loop
def _find(keys: Ints, slots: Numbers, bits: int, wanted: Ints, places: Numbers) -> None:
    for at in range(len(wanted)):
        places[at] = slots[_search(keys, slots, bits, wanted[at])]


class HashIndex:
    """Tells where each of some keys first stands."""

    def __init__(self, keys: Ints) -> None:
        self._keys, self._bits = keys, len(keys).bit_length() + 1
        self._slots = np.full(1 << self._bits, ABSENT, np.int32)
        _fill(keys, self._slots, self._bits)

    def places(self, wanted: Ints) -> Numbers:
        """The place of each key, or `ABSENT`."""
        places = np.empty(len(wanted), np.int32)
        _find(self._keys, self._slots, self._bits, wanted, places)
        return places
