"""Remembering a costly function of 64-bit keys, in bounded memory that threads may share."""

from collections.abc import Callable

import numpy as np

from mtplug.support.arrays import Ints
from mtplug.support.hashing import slot_of
from mtplug.support.kernels import loop

_SLOT_BITS = 19


@loop
def _recall(slots: Ints, keys: Ints, values: Ints, missed: Ints) -> int:
    """Fill `values`, list the places of the keys that are not there, and return their number."""
    count = 0
    for place in range(len(keys)):
        slot = slot_of(keys[place], _SLOT_BITS)
        values[place], missed[count] = slots[slot, 0], place
        count += int(values[place] ^ slots[slot, 1] != keys[place])
    return count


@loop
def _store(slots: Ints, keys: Ints, values: Ints) -> None:
    for place in range(len(keys)):
        slot = slot_of(keys[place], _SLOT_BITS)
        slots[slot, 0], slots[slot, 1] = values[place], values[place] ^ keys[place]


class Memo:
    """The latest values of about half a million keys. No key may be 0.

    A slot holds a value, and its key XOR that value. One that another thread has half written
    so fits no key, and no lock is needed (Hyatt and Mann's lockless hashing).
    """

    def __init__(self) -> None:
        self._slots = np.zeros((1 << _SLOT_BITS, 2), np.int64)

    def look_up(self, keys: Ints, compute: Callable[[Ints], Ints]) -> Ints:
        """Each key's value. `compute` gives those of the new keys, from their places in `keys`."""
        values, missed = np.empty((2, len(keys)), np.int64)
        missed = missed[: _recall(self._slots, keys, values, missed)]
        if len(missed):
            new, kinds = np.unique(keys[missed], return_inverse=True)
            places = np.empty_like(new)
            places[kinds] = missed
            computed = compute(places)
            values[missed] = computed[kinds]
            _store(self._slots, new, computed)
        return np.asarray(values)
