"""The inner loops that turn bytes into word numbers. Words are known by a case-blind hash."""

import numpy as np
from numpy.typing import NDArray

from mtplug.support.kernels import kernel_with
from mtplug.tagging.matches import Bytes, Offsets, Table

Hashes = NDArray[np.uint64]

# The first columns of the token table, which reading fills. `word_classes` fills the others.
WORD, LEMMA, ENDING, GIVEN_POS = range(4)
TOKEN_COLUMNS = 12
PADDING = 2  # rows on either side of a unit, so that features may look past its ends

# Word numbers that stand for something other than a spelling.
UNKNOWN, CUT, BOUNDARY, NUMBER, PUNCTUATION, GAP = range(6)
HAVE, UP, TO, POSSESSIVE = range(6, 10)  # words that the grammar names
GIVEN_VERB, GIVEN_OTHER = 1, 2
SIEVE_BITS = 16

_PRIME = np.uint64(0x9E3779B97F4A7C15)
_ZERO = np.uint64(0)
_SIEVE_SHIFT = np.uint64(64 - SIEVE_BITS)
_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8).astype(np.uint64)
_INSIDE = np.array([0 if byte in b" \t\r\n|" else 2**64 - 1 for byte in range(256)], np.uint64)
_SPACE, _TAB, _BAR, _OPEN, _CLOSE, _V, _OTHER_MARK = b" \t|[]v!"
_LETTER, _DIGIT = 1, 2
_SORTS = np.array(
    [_DIGIT if 48 <= b <= 57 else _LETTER * (b > 127 or chr(b).isalpha()) for b in range(256)],
    np.uint8,
)

helper = kernel_with(no_cpython_wrapper=True, _nrt=False)
loop = kernel_with(_nrt=False)  # These allocate nothing, and so need no reference counts.


@helper
def _hash(data: Bytes, start: int, end: int) -> np.uint64:
    value = _ZERO
    for at in range(start, end):
        value = (value + _LOWER[data[np.uint64(at)]]) * _PRIME
    return value


@helper
def _slot(keys: Hashes, key: np.uint64) -> int:
    mask = len(keys) - 1
    slot = int(np.int64(key >> np.uint64(40))) & mask
    while keys[slot] != key and keys[slot] != _ZERO:
        slot = (slot + 1) & mask
    return slot


@loop
def insert(data: Bytes, starts: Offsets, ends: Offsets, keys: Hashes, slots: Offsets) -> None:
    """Enter spellings in an open hash table, and note the slot of each."""
    for index in range(len(starts)):
        key = _hash(data, starts[index], ends[index])
        slot = _slot(keys, key)
        keys[slot] = key
        slots[index] = slot


@helper
def _after_bom(data: Bytes, at: int, end: int) -> int:
    """Skip a byte order mark, unless it stands alone and so takes up a token position."""
    if end - at > 3 and data[at] == 0xEF and data[at + 1] == 0xBB and data[at + 2] == 0xBF:
        return at if data[at + 3] == _SPACE or data[at + 3] == _TAB else at + 3
    return at


@loop
def sift(
    data: Bytes, starts: Offsets, ends: Offsets, sieve: Hashes, always: int, passed: Offsets
) -> int:
    """List the units in which a word is followed, however late, by a particle that it may take.

    A sieve item has a bit in its upper half for each particle that the word takes, and a bit in
    its lower half if the word is a particle; any word takes those in `always`. The loop over
    bytes has no branch, because guessing where words end would cost more than all the rest.
    """
    count = 0
    for unit in range(len(starts)):
        value, wanted, found = _ZERO, np.uint64(always), _ZERO
        for at in range(_after_bom(data, starts[unit], ends[unit]), ends[unit]):
            byte = data[np.uint64(at)]
            item = sieve[(value & ~_INSIDE[byte]) >> _SIEVE_SHIFT]
            found |= wanted & item
            wanted |= item >> np.uint64(32)
            value = ((value + _LOWER[byte]) * _PRIME) & _INSIDE[byte]
        passed[count] = unit
        count += int((found | (wanted & sieve[value >> _SIEVE_SHIFT])) != _ZERO)
    return count


@helper
def _unknown(data: Bytes, start: int, end: int) -> int:
    if end - start == 3 and data[start] == 0xE2 and data[start + 1] == 0x80:
        return PUNCTUATION  # U+2000 to U+203F: dashes, quotation marks and the like
    sorts = 0
    for at in range(start, end):
        sorts |= _SORTS[data[at]]
    return NUMBER if sorts & _DIGIT else UNKNOWN if sorts else PUNCTUATION


@loop
def read_tokens(
    data: Bytes,
    starts: Offsets,
    ends: Offsets,
    factors: tuple[int, int, int],
    phrases: bool,
    keys: Hashes,
    numbers: Table,
    tokens: Table,
    origins: Offsets,
) -> int:
    """Fill a zeroed token table and the row at which each unit starts. Returns the rows used."""
    word_factor, lemma_factor, pos_factor = factors
    row = 0
    for unit in range(len(starts) + 1):
        for _ in range(PADDING):
            tokens[row, WORD] = tokens[row, LEMMA] = CUT if phrases else BOUNDARY
            row += 1
        origins[unit] = row
        if unit == len(starts):
            break
        end = ends[unit]
        at = _after_bom(data, starts[unit], end)
        while end > at and data[end - 1] != _BAR and not _INSIDE[data[end - 1]]:
            end -= 1
        while at < end:
            if data[at] == _SPACE or data[at] == _TAB:
                at += 1
                continue
            token_start, factor, byte = at, 0, _BAR
            while byte == _BAR:
                start, value, ending = at, _ZERO, _ZERO
                while True:
                    byte = data[np.uint64(at)] if at < end else _SPACE
                    at += 1
                    if byte == _SPACE or byte == _TAB or byte == _BAR:  # noqa: SIM109
                        break
                    value = (value + _LOWER[byte]) * _PRIME
                    ending = ending << np.uint64(8) | _LOWER[byte]
                if factor == pos_factor:
                    verbal = at - start > 1 and _LOWER[data[start]] == _V
                    tokens[row, GIVEN_POS] = GIVEN_VERB if verbal else GIVEN_OTHER
                elif factor == word_factor or factor == lemma_factor:  # noqa: SIM109
                    number = numbers[_slot(keys, value)] or _unknown(data, start, at - 1)
                    if factor == word_factor:
                        tokens[row, WORD] = number
                        tokens[row, ENDING] = ending & np.uint64(0xFFFFFF)
                    if factor == lemma_factor:
                        tokens[row, LEMMA] = number
                factor += 1
            if data[token_start] == _OPEN and data[at - 2] == _CLOSE and at - token_start > 3:
                tokens[row, WORD] = tokens[row, LEMMA] = GAP
                tokens[row, ENDING] = tokens[row, GIVEN_POS] = 0
                if phrases and at > end and not _is_double(data, token_start, at - 1):
                    break  # the rule's own label
            row += 1
    return row


@helper
def _is_double(data: Bytes, start: int, end: int) -> bool:
    """Tell the gap `[X][X]` from the label `[X]`."""
    brackets = 0
    for at in range(start, end):
        brackets += data[at] == _OPEN
    return brackets > 1


@loop
def unify_delimiter(
    data: Bytes, starts: Offsets, ends: Offsets, delimiter: Bytes, copy: Bytes
) -> None:
    """Copy the ranges with `|` for another factor delimiter, and point them at the copy."""
    size = 0
    for unit in range(len(starts)):
        at, end = starts[unit], ends[unit]
        starts[unit] = size
        while at < end:
            same = 0
            while same < min(len(delimiter), end - at) and data[at + same] == delimiter[same]:
                same += 1
            if same == len(delimiter):
                copy[size], at = _BAR, at + same
            else:
                copy[size], at = _OTHER_MARK if data[at] == _BAR else data[at], at + 1
            size += 1
        ends[unit] = size
