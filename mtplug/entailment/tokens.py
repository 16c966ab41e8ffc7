"""What a model makes of a table's tokens, and whether it is a model of the table's languages."""

import struct
from functools import lru_cache

import numpy as np

from mtplug.entailment.arrays import Bytes, Ints
from mtplug.entailment.codes import Codes
from mtplug.entailment.phrases import NO_WORD, Phrases, split_phrases
from mtplug.entailment.vocabulary import UNKNOWN
from mtplug.moses.tokens import Factors, unescape

# The counts that `TokenReader.read` returns: tokens that are words, those that the model knows,
# and those more at home in the model's expected language than in its other one, or the reverse.
WORDS, KNOWN, NATIVE, FOREIGN = range(4)
_REMEMBERED_TOKENS = 1 << 17
_FACTS = struct.Struct("=6i")


def _rank(codes: Codes, row: int) -> float:
    return np.inf if row == UNKNOWN else row * (codes.generality is not None)


class TokenReader:
    """Turns one side of a table into rows of `own` codes."""

    def __init__(self, own: Codes, other: Codes, factors: Factors) -> None:
        self._own, self._other, self._factors = own, other, factors
        self._describe = lru_cache(_REMEMBERED_TOKENS)(self._describe_token)

    def _describe_token(self, token: bytes) -> bytes:
        """The token's row, whether it is a content word, and its part in the four counts."""
        text = token.decode(errors="replace")
        parts = text.split(self._factors.delimiter)
        word = parts[min(self._factors.text or 0, len(parts) - 1)]
        is_word = word.isalpha() or any(map(str.isalpha, unescape(word)))
        if not is_word or (text[0], text[-1]) == ("[", "]"):
            return _FACTS.pack(NO_WORD, 0, 0, 0, 0, 0)
        row, rival = self._own.vocabulary.row(word), self._other.vocabulary.row(word)
        here, there = _rank(self._own, row), _rank(self._other, rival)
        content = row != UNKNOWN and not self._own.is_function_word(row)
        return _FACTS.pack(row, content, 1, row != UNKNOWN, here < there, there < here)

    def read(self, data: Bytes, starts: Ints, ends: Ints) -> tuple[Phrases, Ints]:
        """The phrases in some byte ranges, and the four counts over their tokens."""
        bounds, types, spans = split_phrases(data, starts, ends, ord(" "))
        tokens = map(data.tobytes().__getitem__, map(slice, *spans.T.tolist()))
        facts = np.frombuffer(b"".join(map(self._describe, tokens)), np.int32).reshape(-1, 6)
        rows, content = facts[:, 0].astype(np.int64)[types], facts[:, 1].astype(bool)[types]
        phrases = Phrases(bounds[:-1], bounds[1:], rows, content, np.arange(len(rows)))
        return phrases, np.bincount(types, minlength=len(facts)) @ facts[:, 2:]
