"""What a model makes of a table's tokens, and whether it is a model of the table's languages."""

from typing import NamedTuple

import numpy as np

from mtplug.entailment.codes import Codes
from mtplug.entailment.vocabulary import UNKNOWN
from mtplug.moses.tokens import Factors, unescape
from mtplug.support.arrays import Bytes, Flags, Ints
from mtplug.support.bitmasks import WINDOW, bytes_between, eight_bytes, lowest_bit
from mtplug.support.kernels import helper, loop
from mtplug.support.memo import Memo

NO_WORD = -2
"""Stands where a word's row would for punctuation, numbers, and a rule's gaps and label."""
#: What `TokenReader.read` counts: tokens that are words, those that the model knows, and those
#: more at home in the model's expected language than in its other one, or the reverse.
COUNTS = WORDS, KNOWN, NATIVE, FOREIGN = range(4)
# A token's description is its row, above a bit for each of COUNTS and one for a content word.
_CONTENT = len(COUNTS)
_FLAGS = _CONTENT + 1
_COUNTS_OF_FLAGS = np.arange(1 << _FLAGS)[:, None] >> np.array(COUNTS) & 1
_SPACE, _LAST_BYTE = b" \xff"
_MIXER = np.uint64(0xD6E8FEB86659FD93)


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


@loop
def _split(data: Bytes, starts: Ints, ends: Ints, bounds: Ints, edges: Ints) -> None:
    """Note each token's start and end in `edges`, and in `bounds` each phrase's first token."""
    count = 0
    for phrase in range(len(starts)):
        at, end, unfinished = starts[phrase], ends[phrase], 0
        while at <= end:
            filled = bytes_between(data, at, _SPACE + 1, _LAST_BYTE)
            if end - at < WINDOW:
                filled &= (1 << (end - at)) - 1
            changes = filled ^ (filled << 1 | unfinished)
            while changes:
                edges[np.uint64(count)] = at + lowest_bit(changes)
                count, changes = count + 1, changes & (changes - 1)
            at, unfinished = at + WINDOW, int(filled < 0)
        bounds[phrase + 1] = count >> 1


@helper
def _mix(code: np.uint64, number: np.uint64) -> np.uint64:
    code = (code ^ number) * _MIXER
    return code ^ code >> np.uint64(32)


@loop
def _hash(data: Bytes, spans: Ints, hashes: Ints) -> None:
    """Tokens are told apart by 64 bits. Most need one round, which the processor foresees."""
    for token in range(len(spans)):
        at, end, code = spans[token, 0], spans[token, 1], _MIXER
        while at < end:
            code = _mix(_mix(code, eight_bytes(data, at, end)), eight_bytes(data, at + 8, end))
            at += 16
        hashes[token] = code


def _rank(codes: Codes, row: int) -> float:
    """Where the commonest words come first, a word is more at home where it comes earlier."""
    if row == UNKNOWN:
        return np.inf
    return 0 if codes.generality is None else row


class TokenReader:
    """Turns one side of a table into rows of `own` codes."""

    def __init__(self, own: Codes, other: Codes, factors: Factors) -> None:
        self._own, self._other, self._factors = own, other, factors
        self._descriptions = Memo()

    def _describe(self, token: bytes) -> int:
        text = token.decode(errors="replace")
        word = self._factors.text_of(text)
        is_word = word.isalpha() or any(map(str.isalpha, unescape(word)))
        if not is_word or (text[0], text[-1]) == ("[", "]"):
            return NO_WORD << _FLAGS
        row, rival = self._own.vocabulary.row(word), self._other.vocabulary.row(word)
        here, there = _rank(self._own, row), _rank(self._other, rival)
        flags = 1 << WORDS
        if row != UNKNOWN:
            flags |= 1 << KNOWN if self._own.is_function_word(row) else 1 << KNOWN | 1 << _CONTENT
        if here != there:
            flags |= 1 << (NATIVE if here < there else FOREIGN)
        return row << _FLAGS | flags

    def read(self, data: Bytes, starts: Ints, ends: Ints) -> tuple[Phrases, Ints]:
        """The phrases in some byte ranges, and the COUNTS over their tokens."""
        bounds = np.zeros(len(starts) + 1, np.int64)
        edges = np.empty((ends - starts + 1).sum(), np.int64)
        _split(data, starts, ends, bounds, edges)
        spans, hashes = edges[: 2 * bounds[-1]].reshape(-1, 2), np.empty(bounds[-1], np.int64)
        _hash(data, spans, hashes)

        def describe(new: Ints) -> Ints:
            text = data.data
            return np.array([self._describe(bytes(text[a:b])) for a, b in spans[new].tolist()])

        described = self._descriptions.look_up(hashes, describe)
        rows, flags = described >> _FLAGS, described & (1 << _FLAGS) - 1
        content = flags >= 1 << _CONTENT
        phrases = Phrases(bounds[:-1], bounds[1:], rows, content, np.arange(len(rows)))
        return phrases, np.bincount(flags, minlength=1 << _FLAGS) @ _COUNTS_OF_FLAGS
