"""Scoring pairs as programs write them: two words and a tab a line, and nothing else.

Only distinct words become Python strings, which is most of the speed.
"""

import re

import numpy as np

from mtplug.entailment.codes import Codes
from mtplug.entailment.measures import score_rows_on_threads
from mtplug.entailment.model import Model
from mtplug.entailment.pairs import word_columns
from mtplug.support.arrays import Bytes, Ints, Singles
from mtplug.support.hashing import NO_BYTES, with_byte
from mtplug.support.kernels import loop
from mtplug.support.memo import Memo

_CELL = r"""[^\s"#'\[{][^\t\n\r]*+(?<! )"""
_LINES = re.compile(rf"(?:{_CELL}\t{_CELL}\n)++")
_TAB, _NEWLINE, _POINT, _ZERO = b"\t\n.0"
_DECIMALS = 6
_SCORE_SIZE = len("\t0.") + _DECIMALS
_CELLS_AT_ONCE = 1 << 16


def is_plain(text: str) -> bool:
    """Whether every line is a pair that needs no unquoting or trimming."""
    return bool(_LINES.fullmatch(text)) and not word_columns(text[: text.index("\n")].split("\t"))


@loop
def _find_cells(data: Bytes, starts: Ints, hashes: Ints) -> None:
    cell, code = 0, NO_BYTES
    for at in range(len(data)):
        code = with_byte(code, data[at])
        if data[at] == _TAB or data[at] == _NEWLINE:
            starts[cell + 1], hashes[cell] = at + 1, code
            cell, code = cell + 1, NO_BYTES


def _look_up(
    codes: Codes, raw: bytes, bounds: tuple[Ints, Ints], hashes: Ints, compose: bool
) -> tuple[Codes, Ints]:
    """`Codes.look_up` for one column, given as its cells' starts, ends and hashes."""
    words: list[str] = []

    def number_new(places: Ints) -> Ints:
        starts, ends = (bound[start + places].tolist() for bound in bounds)
        words.extend(raw[first:end].decode() for first, end in zip(starts, ends, strict=True))
        return np.arange(len(words) - len(places), len(words))

    memo, numbers = Memo(), []
    for start in range(0, len(hashes), _CELLS_AT_ONCE):
        numbers.append(memo.look_up(hashes[start : start + _CELLS_AT_ONCE], number_new))
    extended, rows = codes.look_up(words, compose=compose)
    return extended, rows[np.concatenate(numbers)]


@loop
def _append_scores(data: Bytes, scores: Singles, out: Bytes) -> int:
    """Copy each line with its score from 0 to 1, or none for NaN. Return the size."""
    line = at = 0
    for byte in data:
        if byte == _NEWLINE:
            out[at] = _TAB
            if np.isnan(scores[line]):
                at += 1
            else:
                digits = round(np.float64(scores[line]) * 10**_DECIMALS)
                for place in range(at + _SCORE_SIZE - 1, at + 2, -1):
                    out[place], digits = _ZERO + digits % 10, digits // 10
                out[at + 1], out[at + 2] = _ZERO + digits, _POINT
                at += _SCORE_SIZE
            line += 1
        out[at] = byte
        at += 1
    return at


def score_plain(model: Model, text: str, measure: str, compose: bool) -> tuple[Singles, memoryview]:
    """The scores of a text that `is_plain`, and its lines with them as a third column."""
    raw, pairs = text.encode(), text.count("\n")
    data = np.frombuffer(raw, np.uint8)
    starts, hashes = np.zeros(2 * pairs + 1, np.int64), np.empty(2 * pairs, np.int64)
    _find_cells(data, starts, hashes)
    first, second = (
        _look_up(codes, raw, (starts[side::2], starts[side + 1 :: 2] - 1), hashes[side::2], compose)
        for side, codes in enumerate((model.source, model.target))
    )
    scores = score_rows_on_threads(*first, *second, measure)
    out = np.empty(len(data) + pairs * _SCORE_SIZE, np.uint8)
    return scores, out[: _append_scores(data, scores, out)].data
