"""Text as arrays of token numbers."""

import sys
from collections.abc import Iterable

import numpy as np

from mtplug.evaluation.metrics.tokenizers import Split
from mtplug.support.segments import Segments

_TOKEN_BYTES = 4


def _from_packed(segments: list[bytes]) -> Segments:
    sizes = np.fromiter(map(len, segments), np.int64, len(segments))
    return Segments.of(np.frombuffer(b"".join(segments), np.int32), sizes // _TOKEN_BYTES)


class TokenNumbers(dict[str, bytearray]):
    """Maps a word to the packed numbers of its tokens, which are worked out when it is new."""

    def __init__(self, tokens: Split) -> None:
        self._tokens = tokens
        self.numbers: dict[str, int] = {}

    def __missing__(self, word: str) -> bytearray:
        numbers, packed = self.numbers, bytearray()
        for token in self._tokens(word):
            packed += numbers.setdefault(token, len(numbers)).to_bytes(_TOKEN_BYTES, sys.byteorder)
        self[word] = packed
        return packed

    def encode(self, segments: Iterable[list[str]]) -> Segments:
        """Number the tokens of segments that are given as words."""
        lookup = self.__getitem__
        return _from_packed([b"".join(map(lookup, words)) for words in segments])


def encode_characters(lines: Iterable[str]) -> Segments:
    """Segments as their code points, without blanks."""
    return _from_packed(
        ["".join(line.split()).encode(f"utf-32-{sys.byteorder[0]}e") for line in lines]
    )
