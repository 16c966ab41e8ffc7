"""What the matcher and the tagger return, and the byte ranges that they take."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mtplug.lexicon import Lexicon
from mtplug.support.arrays import Bytes, Numbers, Offsets

KINDS = ("particle", "literal", "prepositional", "expression")
PARTICLE, LITERAL, PREPOSITIONAL, EXPRESSION = range(len(KINDS))
MAX_PHRASE_LENGTH = 7  # Moses' default
REJECTED = -1  # in place of a kind
UNLISTED = -1  # in place of an entry

#: A pairing of a possible verb with the words that may complete it.
CANDIDATE = np.dtype(
    [
        ("unit", np.int32),  # which of the byte ranges
        ("entry", np.int32),  # index into `lexicon.entries`, or UNLISTED
        ("origin", np.int32),  # index of the unit's first token, among the tokens of all units
        ("verb", np.int32),  # index of the verb's token
        ("first", np.int32),  # index of the first particle's token
        ("length", np.int32),  # number of particles
    ]
)
Candidates = NDArray[np.void]


class PhrasalVerb(NamedTuple):
    """One use of a phrasal verb. `verb` and `particles` are token positions, counted from 0."""

    lemma: str
    kind: str
    verb: int
    particles: tuple[int, ...]


class TaggedText(NamedTuple):
    """What `Tagger.tag_raw` returns. `text[start:end]` is the token with these `offsets`."""

    pvs: list[PhrasalVerb]
    tokens: list[str]
    offsets: list[tuple[int, int]]


@dataclass(frozen=True)
class Matches:
    """What `find` returns: parallel arrays with an item for each match, in text order."""

    unit: Numbers  # which of the byte ranges
    entry: Numbers  # index into `lexicon.entries`, or -1 for a verb that the lexicon lacks
    kind: Numbers  # index into KINDS
    verb: Numbers  # token position in the unit
    particle: Numbers  # position of the first particle; any others follow it directly
    particle_count: Numbers

    def __len__(self) -> int:
        return len(self.unit)

    @classmethod
    def of(cls, candidates: Candidates, kinds: Numbers) -> "Matches":
        """Keep the candidates that have a kind."""
        accepted = kinds != REJECTED
        kept = candidates[accepted]
        verb, particle = kept["verb"] - kept["origin"], kept["first"] - kept["origin"]
        return cls(kept["unit"], kept["entry"], kinds[accepted], verb, particle, kept["length"])


class Finder(Protocol):
    """The interface of `Tagger` and `Matcher`: find a lexicon's entries in ranges of bytes."""

    lexicon: Lexicon

    def find(self, data: Bytes, starts: Offsets, ends: Offsets, *, phrases: bool) -> Matches: ...


def line_ranges(block: bytes) -> tuple[Bytes, Offsets, Offsets]:
    """Make the arguments of `find` (data, starts, ends) with a range for each line of a block."""
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == ord("\n"))
    if block and not block.endswith(b"\n"):
        ends = np.append(ends, len(block))
    return data, np.append(0, ends + 1)[:-1], ends


def text_ranges(texts: Sequence[str]) -> tuple[Bytes, Offsets, Offsets]:
    """Make the arguments of `find` (data, starts, ends) with a range for each string."""
    encoded = [text.encode(errors="replace") for text in texts]
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    ends = lengths.cumsum()
    return np.frombuffer(b"".join(encoded), np.uint8), ends - lengths, ends
