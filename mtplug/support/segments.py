"""A text as one array of word numbers."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtplug.support.arrays import Flags, Ints, Numbers


def range_places(starts: Ints | Numbers, lengths: Ints | Numbers) -> Ints:
    """All the places in some ranges, one range after another."""
    shifts = np.repeat(starts + lengths - np.cumsum(lengths), lengths)
    places: Ints = shifts + np.arange(len(shifts))
    return places


class Segments(NamedTuple):
    """Segment `i` is `tokens[offsets[i]:offsets[i + 1]]`."""

    tokens: Numbers
    offsets: Ints

    @classmethod
    def of(cls, tokens: Numbers, lengths: Ints | Numbers) -> "Segments":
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

    def take(self, numbers: Ints) -> "Segments":
        """The segments with these numbers, in their order."""
        lengths = self.lengths[numbers]
        return Segments.of(self.tokens[range_places(self.offsets[numbers], lengths)], lengths)

    def select(self, chosen: Flags) -> "Segments":
        """The segments that a mask chooses."""
        return Segments.of(self.tokens[np.repeat(chosen, self.lengths)], self.lengths[chosen])
