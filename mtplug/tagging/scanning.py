"""The inner loops that turn bytes into word numbers. Words are known by a case-blind hash."""

import numpy as np
from numpy.typing import NDArray

from mtplug.support.arrays import Bytes, Numbers, Offsets
from mtplug.support.kernels import helper, loop

Hashes = NDArray[np.uint64]

#: A token. Reading fills the first four fields, and `word_classes.classify` the others.
TOKEN = np.dtype(
    [
        ("word", np.int32),  # its number in the vocabulary
        ("lemma", np.int32),  # the number of its lemma factor, or else of its word
        ("ending", np.int32),  # its last three bytes
        ("given_pos", np.int32),  # GIVEN_VERB or GIVEN_OTHER if it has a POS factor
        ("common", np.int32),  # this and the next three are the word's `Traits`
        ("stem", np.int32),
        ("family", np.int32),
        ("usual", np.int32),
        ("tail", np.int32),  # its last two bytes
        ("class", np.int32),  # its part of speech
        ("verbness", np.int32),  # a grade for the odds that it is a verb
        ("blank", np.int32),  # always 0
    ]
)
Tokens = NDArray[np.void]
PADDING = 2  # tokens on either side of a unit, so that features may look past its ends

# The first word numbers: stand-ins for something other than a spelling, and words that code names.
UNKNOWN, CUT, BOUNDARY, NUMBER, PUNCTUATION, GAP, HAVE, UP, TO, POSSESSIVE = range(10)
GIVEN_VERB, GIVEN_OTHER = 1, 2
FILTER_BITS = 16

_PRIME = np.uint64(0x9E3779B97F4A7C15)
_ZERO = np.uint64(0)
_FILTER_SHIFT = np.uint64(64 - FILTER_BITS)
_LOWER = np.frombuffer(bytes(range(256)).lower(), np.uint8).astype(np.uint64)
_INSIDE = np.array([0 if byte in b" \t\r\n|" else 2**64 - 1 for byte in range(256)], np.uint64)
_SPACE, _TAB, _BAR, _OPEN, _CLOSE, _V, _OTHER_MARK = b" \t|[]v!"
_LETTER, _DIGIT = 1, 2
_BYTE_TYPES = np.array(
    [_DIGIT if 48 <= b <= 57 else _LETTER * (b > 127 or chr(b).isalpha()) for b in range(256)],
    np.uint8,
)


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
def filter_units(
    data: Bytes, starts: Offsets, ends: Offsets, masks: Hashes, always: int, passed: Offsets
) -> int:
    """List the units in which a word is followed, however late, by a particle that it may take.

    The item of `masks` at a word's hash has a bit in its upper half for each particle that the word
    takes, and a bit in its lower half if the word is a particle; any word takes those in `always`.
    The loop over bytes has no branch: guessing where words end would cost more than all the rest.
    """
    count = 0
    for unit in range(len(starts)):
        value, wanted, found = _ZERO, np.uint64(always), _ZERO
        for at in range(_after_bom(data, starts[unit], ends[unit]), ends[unit]):
            byte = data[np.uint64(at)]
            item = masks[(value & ~_INSIDE[byte]) >> _FILTER_SHIFT]
            found |= wanted & item
            wanted |= item >> np.uint64(32)
            value = ((value + _LOWER[byte]) * _PRIME) & _INSIDE[byte]
        passed[count] = unit
        count += int((found | (wanted & masks[value >> _FILTER_SHIFT])) != _ZERO)
    return count


@helper
def _unknown(data: Bytes, start: int, end: int) -> int:
    if end - start == 3 and data[start] == 0xE2 and data[start + 1] == 0x80:
        return PUNCTUATION  # U+2000 to U+203F: dashes, quotation marks and the like
    types = 0
    for at in range(start, end):
        types |= _BYTE_TYPES[data[at]]
    return NUMBER if types & _DIGIT else UNKNOWN if types else PUNCTUATION


@loop
def read_tokens(
    data: Bytes,
    starts: Offsets,
    ends: Offsets,
    factors: tuple[int, int, int],
    phrases: bool,
    keys: Hashes,
    numbers: Numbers,
    tokens: Tokens,
    origins: Offsets,
) -> int:
    """Fill zeroed `tokens`, and note where each unit starts among them. Returns their number."""
    word_factor, lemma_factor, pos_factor = factors
    row = 0
    for unit in range(len(starts) + 1):
        for _ in range(PADDING):
            tokens[row]["word"] = tokens[row]["lemma"] = CUT if phrases else BOUNDARY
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
                    tokens[row]["given_pos"] = GIVEN_VERB if verbal else GIVEN_OTHER
                elif factor == word_factor or factor == lemma_factor:  # noqa: SIM109
                    number = numbers[_slot(keys, value)] or _unknown(data, start, at - 1)
                    if factor == word_factor:
                        tokens[row]["word"] = number
                        tokens[row]["ending"] = ending & np.uint64(0xFFFFFF)
                    if factor == lemma_factor:
                        tokens[row]["lemma"] = number
                factor += 1
            if data[token_start] == _OPEN and data[at - 2] == _CLOSE and at - token_start > 3:
                tokens[row]["word"] = tokens[row]["lemma"] = GAP
                tokens[row]["ending"] = tokens[row]["given_pos"] = 0
                if phrases and at > end and not _is_double(data, token_start, at - 1):
                    break  # the rule's own label
            row += 1
    return row


@helper
def _is_double(data: Bytes, start: int, end: int) -> bool:
    """Tell the gap `[X][X]` from the label `[X]`."""
    brackets = 0
    for at in range(start, end):
        if data[at] == _OPEN:
            brackets += 1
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
