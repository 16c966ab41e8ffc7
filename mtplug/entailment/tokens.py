"""What a model makes of a table's tokens, and whether it is a model of the table's languages."""

import threading
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.entailment.codes import Codes
from mtplug.entailment.vocabulary import UNKNOWN
from mtplug.moses.tokens import Factors, unescape
from mtplug.support.arrays import Bytes, Flags, Ints
from mtplug.support.kernels import inlined, loop

NO_WORD = -2
"""Stands where a word's row would for punctuation, numbers, and a rule's gaps and label."""
#: What `TokenReader.read` counts: tokens that are words, those that the model knows, and those
#: more at home in the model's expected language than in its other one, or the reverse.
COUNTS = WORDS, KNOWN, NATIVE, FOREIGN = range(4)
_DESCRIPTION = np.dtype(
    [("hash", "i8"), ("row", "i8"), ("content", "?"), ("counts", "?", len(COUNTS))]
)
_REMEMBERED_TOKENS = 1_000_003  # A prime, so that every bit of a hash has a say in its slot.
_SLOT_BITS = 15
_SPACE = ord(" ")
_FNV_PRIME = np.uint64(0x100000001B3)
_GOLDEN_RATIO = np.uint64(0x9E3779B97F4A7C15)


class Phrases(NamedTuple):
    """One side of some phrase pairs. Pair `p` has the tokens `starts[p]:ends[p]` of the rest."""

    starts: Ints
    ends: Ints
    rows: Ints
    """Each token's row in the model, UNKNOWN or NO_WORD."""
    content: Flags
    """Whether it is a known word other than a function word."""
    heads: Ints
    """The token that stands for it: itself, or the first of a multiword unit."""

    def sizes(self) -> Ints:
        return self.ends - self.starts

    def pick(self, which: Ints | slice) -> "Phrases":
        return self._replace(starts=self.starts[which], ends=self.ends[which])


class _Tokens(NamedTuple):
    bounds: Ints
    """Where each phrase's tokens begin."""
    types: Ints
    """Each token's place in the rest, which describe the distinct tokens."""
    starts: Ints
    ends: Ints
    hashes: Ints


@inlined
def slot_of(code: np.uint64, bits: int) -> np.uint64:
    """Spread codes over a table of 2 ** bits slots."""
    return (code * _GOLDEN_RATIO) >> np.uint64(64 - bits)


@loop
def _split(data: Bytes, starts: Ints, ends: Ints, tokens: _Tokens, recent: Ints) -> int:
    """Fill `tokens`, and return the number of types. Tokens are told apart by a 64-bit hash.

    A token that has lost its slot in `recent` is listed again, which does no harm.
    """
    count = distinct = 0
    for phrase in range(len(starts)):
        at, end = starts[phrase], ends[phrase]
        while at < end:
            first, code = at, np.uint64(1)
            while at < end and data[np.uint64(at)] > _SPACE:
                code = (code ^ np.uint64(data[np.uint64(at)])) * _FNV_PRIME
                at += 1
            if at > first:
                slot = slot_of(code, _SLOT_BITS)
                if recent[slot] >= distinct or tokens.hashes[recent[slot]] != np.int64(code):
                    recent[slot], tokens.hashes[distinct] = distinct, code
                    tokens.starts[distinct], tokens.ends[distinct] = first, at
                    distinct += 1
                tokens.types[count] = recent[slot]
                count += 1
            at += 1
        tokens.bounds[phrase + 1] = count
    return distinct


def _rank(codes: Codes, row: int) -> float:
    """Where the commonest words come first, a word is more at home where it comes earlier."""
    if row == UNKNOWN:
        return np.inf
    return 0 if codes.generality is None else row


class TokenReader:
    """Turns one side of a table into rows of `own` codes."""

    def __init__(self, own: Codes, other: Codes, factors: Factors) -> None:
        self._own, self._other, self._factors = own, other, factors
        self._remembered, self._lock = np.zeros(_REMEMBERED_TOKENS, _DESCRIPTION), threading.Lock()

    def _describe(self, code: int, token: bytes) -> tuple[int, int, bool, tuple[bool, ...]]:
        text = token.decode(errors="replace")
        word = self._factors.text_of(text)
        is_word = word.isalpha() or any(map(str.isalpha, unescape(word)))
        if not is_word or (text[0], text[-1]) == ("[", "]"):
            return code, NO_WORD, False, (False,) * len(COUNTS)
        row, rival = self._own.vocabulary.row(word), self._other.vocabulary.row(word)
        here, there = _rank(self._own, row), _rank(self._other, rival)
        content = row != UNKNOWN and not self._own.is_function_word(row)
        return code, row, content, (True, row != UNKNOWN, here < there, there < here)

    def _described(self, data: Bytes, tokens: _Tokens, distinct: int) -> NDArray[Any]:
        """Only tokens that are not remembered from earlier blocks pass through Python."""
        hashes = tokens.hashes[:distinct]
        slots = hashes % _REMEMBERED_TOKENS
        with self._lock:
            described = self._remembered.take(slots)
        new, text = np.flatnonzero(described["hash"] != hashes), data.data
        places = (column[new].tolist() for column in (hashes, tokens.starts, tokens.ends))
        described[new] = np.array(
            [self._describe(code, bytes(text[a:b])) for code, a, b in zip(*places, strict=True)],
            _DESCRIPTION,
        )
        with self._lock:
            self._remembered[slots[new]] = described[new]
        return described

    def read(self, data: Bytes, starts: Ints, ends: Ints) -> tuple[Phrases, Ints]:
        """The phrases in some byte ranges, and the COUNTS over their tokens."""
        room = np.empty((len(_Tokens._fields) - 1, ((ends - starts + 1) // 2).sum()), np.int64)
        tokens = _Tokens(np.zeros(len(starts) + 1, np.int64), *room)
        distinct = _split(data, starts, ends, tokens, np.zeros(1 << _SLOT_BITS, np.int64))
        described = self._described(data, tokens, distinct)
        bounds, types = tokens.bounds, tokens.types[: tokens.bounds[-1]]
        rows, content = described["row"].take(types), described["content"].take(types)
        phrases = Phrases(bounds[:-1], bounds[1:], rows, content, np.arange(len(rows)))
        return phrases, np.bincount(types, minlength=distinct) @ described["counts"]
