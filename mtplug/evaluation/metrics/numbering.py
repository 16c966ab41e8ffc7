"""Text as arrays of token numbers."""

import sys
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.metrics.tokenizers import Split
from mtplug.support.arrays import Ints

_TOKEN_BYTES = 4


class Segments(NamedTuple):
    """Segment `i` is `tokens[offsets[i]:offsets[i + 1]]`."""

    tokens: NDArray[np.int32]
    offsets: Ints

    @classmethod
    def of(cls, tokens: NDArray[np.int32], lengths: Ints) -> "Segments":
        return cls(tokens, np.concatenate([[0], np.cumsum(lengths)]))

    @classmethod
    def join(cls, corpora: Sequence["Segments"]) -> "Segments":
        """The segments of each corpus in turn."""
        tokens = np.concatenate([corpus.tokens for corpus in corpora])
        return cls.of(tokens, np.concatenate([corpus.lengths for corpus in corpora]))

    @property
    def lengths(self) -> Ints:
        return self.offsets[1:] - self.offsets[:-1]

    def cut(self, start: int, stop: int) -> "Segments":
        """A run of segments."""
        offsets = self.offsets[start : stop + 1]
        return Segments(self.tokens[offsets[0] : offsets[-1]], offsets - offsets[0])

    def select(self, chosen: NDArray[np.bool_]) -> "Segments":
        """The segments that a mask chooses."""
        return Segments.of(self.tokens[np.repeat(chosen, self.lengths)], self.lengths[chosen])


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
