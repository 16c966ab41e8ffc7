"""Finding and checking the fields of table rows."""

import codecs
import io
import re
from dataclasses import fields

import numpy as np
from numba import types
from numpy.typing import NDArray

from mtplug.moses.table.batch import Batch, RowError
from mtplug.moses.tokens import Factors
from mtplug.support.arrays import Offsets
from mtplug.support.bitmasks import WINDOW, bytes_between, count_bits, lowest_bit
from mtplug.support.kernels import helper, loop

_NEWLINE, _RETURN, _SPACE, _PIPE, _ZERO, _NINE, _DOT, _LETTER_E, _MINUS = b"\n\r |09.e-"
#: The places in a window at which all of a `|||` fits.
_WHOLE_SEPARATORS = (1 << (WINDOW - 2)) - 1
_PLAIN = Factors()
_BATCH_ARRAYS = [field.name for field in fields(Batch) if field.type is Offsets]

_memcmp = types.ExternalFunction("memcmp", types.intc(types.intp, types.intp, types.intp))

# An automaton for blank-separated numbers. A byte's transitions are packed into one word, and a
# state is its shift in that word, so a step costs one shift and no dependent load.
_BLANK, _INTEGER, _FRACTION, _EXPONENT, _SIGN, _POINT, _E, _E_SIGN, _WRONG = range(0, 54, 6)
_TRANSITIONS = {
    b" \t\r": dict.fromkeys((_BLANK, _INTEGER, _FRACTION, _EXPONENT), _BLANK),
    b"0123456789": dict.fromkeys((_BLANK, _SIGN, _INTEGER), _INTEGER)
    | dict.fromkeys((_POINT, _FRACTION), _FRACTION)
    | dict.fromkeys((_E, _E_SIGN, _EXPONENT), _EXPONENT),
    b"+-": {_BLANK: _SIGN, _E: _E_SIGN},
    b".": {_BLANK: _POINT, _SIGN: _POINT, _INTEGER: _FRACTION},
    b"eE": {_INTEGER: _E, _FRACTION: _E},
}


def _pack(moves: dict[int, int]) -> int:
    return sum(moves.get(state, _WRONG) << state for state in range(_BLANK, _WRONG + 1, 6))


_STEPS = np.full(256, _pack({}), np.int64)
for _bytes, _moves in _TRANSITIONS.items():
    _STEPS[list(_bytes)] = _pack(_moves)


@loop
def most_lines(data: NDArray[np.uint8]) -> int:
    """One more than the number of line feeds."""
    count = 1
    for start in range(0, len(data), WINDOW):
        count += count_bits(bytes_between(data, start, _NEWLINE, _NEWLINE))
    return count


@helper
def line_end(data: NDArray[np.uint8], start: int) -> int:
    """Where the next line feed is, or the end."""
    while start < len(data):
        found = bytes_between(data, start, _NEWLINE, _NEWLINE)
        if found:
            return start + int(lowest_bit(found))
        start += WINDOW
    return len(data)


@helper
def field_end(data: NDArray[np.uint8], start: int, end: int) -> int:
    """Where the next `|||` is, or the line's `end`."""
    while start < end:
        pipes = bytes_between(data, start, _PIPE, _PIPE)
        found = pipes & (pipes >> 1) & (pipes >> 2) & _WHOLE_SEPARATORS
        if found:
            return min(start + int(lowest_bit(found)), end)
        start += WINDOW - 2
    return end


@helper
def compare_bytes(data: NDArray[np.uint8], start: int, other_start: int, size: int) -> int:
    """Below 0, 0 or above 0, as the first range sorts before, with or after the other."""
    base = np.intp(data.ctypes.data)
    return int(_memcmp(base + start, base + other_start, size))


@helper
def _count_usual_numbers(data: NDArray[np.uint8], start: int, end: int) -> int:
    """Like `_count_numbers`, for a short range of the forms 1, 0.25 and 4.1e-05 alone."""
    if end - start >= WINDOW - 1:
        return -1
    filled = ((1 << (end - start)) - 1) & ~bytes_between(data, start, _SPACE, _SPACE)
    digits = filled & bytes_between(data, start, _ZERO, _NINE)
    points = filled & bytes_between(data, start, _DOT, _DOT)
    exponents = filled & bytes_between(data, start, _LETTER_E, _LETTER_E)
    signs = filled & bytes_between(data, start, _MINUS, _MINUS)
    firsts = filled & ~(filled << 1)
    # Adding a run's first bit carries it to the byte after the run.
    after_integer = (digits + firsts) & ~digits
    after_fraction = (digits + (points << 1)) & ~digits
    wrong = filled ^ (digits | points | exponents | signs)
    wrong |= (firsts | points << 1 | signs << 1) & ~digits
    wrong |= points & ~after_integer
    wrong |= exponents & ~(after_integer | after_fraction)
    wrong |= signs ^ (exponents << 1)
    return -1 if wrong else int(count_bits(firsts))


@loop
def _count_numbers(data: NDArray[np.uint8], start: int, end: int) -> int:
    """How many numbers the range holds, or -1 if it holds anything else."""
    state, count = np.int64(_BLANK), 0
    for position in range(np.uint64(start), np.uint64(end)):
        following = (_STEPS[data[position]] >> state) & 63
        count += int(state == _BLANK and following != _BLANK)
        state = following
    return count if state <= _EXPONENT else -1


@helper
def _ends_of_scores(data: NDArray[np.uint8], end: int, dropped: int) -> tuple[int, int]:
    """Where a field's numbers end without the last `dropped` of them, and with them."""
    while data[end - 1] <= _SPACE:
        end -= 1
    kept_end = end
    for _ in range(dropped):
        while data[kept_end - 1] > _SPACE:
            kept_end -= 1
        while data[kept_end - 1] <= _SPACE:
            kept_end -= 1
    return kept_end, end


@loop
def _scan(
    data: NDArray[np.uint8], start: int, width: int, own_width: int, offsets: Offsets
) -> tuple[int, int, int]:
    """Fill `offsets` in `Batch`'s order. Return the rows and phrases read, and where it stopped."""
    row = phrases = last_start = 0
    last_size = -1
    while start < len(data):
        end = line_end(data, start)
        source_end = field_end(data, start, end)
        target_end = field_end(data, source_end + 3, end)
        scores_end = field_end(data, target_end + 3, end)
        if target_end == end or (
            _count_usual_numbers(data, target_end + 3, scores_end) != width
            and _count_numbers(data, target_end + 3, scores_end) != width
        ):
            break
        size = source_end - start
        if size != last_size or compare_bytes(data, start, last_start, size):
            offsets[0, phrases], offsets[1, phrases] = start, source_end
            last_start, last_size = start, size
            phrases += 1
        text_end = end - int(data[end - 1] == _RETURN)
        offsets[2, row] = phrases - 1
        offsets[3, row], offsets[4, row] = source_end + 3, target_end
        offsets[5, row], offsets[6, row] = _ends_of_scores(data, scores_end, width - own_width)
        offsets[7, row] = min(scores_end + 3, text_end)
        offsets[8, row] = field_end(data, scores_end + 3, text_end)
        row += 1
        start = end + 1
    return row, phrases, start


def _diagnose(line: bytes, row: int, width: int) -> RowError:
    parts = line.split(b"|||")
    if not line.strip():
        return RowError(row, "the line is empty", "remove it: Moses cannot load it either")
    if len(parts) < 3:
        found = line[:60].decode(errors="replace")
        problem = f"expected `source ||| target ||| scores`, found {found!r}"
        return RowError(row, problem, "give a Moses text table, and check that it is not cut off")
    scores = parts[2].split()
    for score in scores:
        if _count_numbers(np.frombuffer(score, np.uint8), 0, len(score)) != 1:
            problem = f"the score {score[:40].decode(errors='replace')!r} is not a number"
            if re.fullmatch(rb"\d+-\d+", score):
                remedy = "this looks like a half table, with alignments third: consolidate it first"
            else:
                remedy = "correct the row; a `|` inside a phrase must be escaped as &#124;"
            return RowError(row, problem, remedy)
    problem = f"the row has {len(scores)} scores, but the table should have {width}"
    return RowError(row, problem, "correct the row, or rebuild the table")


def width_of(block: bytes) -> int:
    """The number of scores in a block's first row, or 0 if it has no such field."""
    return len(b"".join(io.BytesIO(block).readline().split(b"|||")[2:3]).split())


def scan(
    block: bytes,
    width: int,
    own_width: int | None = None,
    factors: Factors = _PLAIN,
    target_factors: Factors = _PLAIN,
) -> Batch:
    """Read whole lines that each have `width` scores, the first `own_width` the table's own."""
    data = np.frombuffer(block, np.uint8)
    offsets = np.empty((len(_BATCH_ARRAYS), most_lines(data)), np.int64)
    first = len(codecs.BOM_UTF8) if block.startswith(codecs.BOM_UTF8) else 0
    rows, phrases, stop = _scan(data, first, width, own_width or width, offsets)
    if stop < len(block):
        raise _diagnose(block[stop:].partition(b"\n")[0], rows, width)
    by_phrase, by_row = offsets[:2, :phrases], offsets[2:, :rows]
    arrays = dict(zip(_BATCH_ARRAYS, (*by_phrase, *by_row), strict=True))
    return Batch(data, **arrays, factors=factors, target_factors=target_factors)
