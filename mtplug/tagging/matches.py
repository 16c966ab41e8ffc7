"""What the matcher and the tagger return, and the byte ranges that they take."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from mtplug.lexicon import Lexicon

Bytes = NDArray[np.uint8]
Offsets = NDArray[np.int64]
Table = NDArray[np.int32]

KINDS = ("particle", "literal", "prepositional", "expression")
PARTICLE, LITERAL, PREPOSITIONAL, EXPRESSION = range(len(KINDS))

# The columns of a table of candidates, which has a row for each pairing of a verb and a particle.
# VERB and FIRST are rows of the token table, and ORIGIN is the row of the unit's first token.
UNIT, ENTRY, ORIGIN, VERB, FIRST, LENGTH = range(6)
CANDIDATE_COLUMNS = 6


class PhrasalVerb(NamedTuple):
    """One use of a phrasal verb. `verb` and `particles` are token positions, counted from 0."""

    lemma: str
    kind: str
    verb: int
    particles: tuple[int, ...]


@dataclass(frozen=True)
class Matches:
    """Parallel arrays with an item for each match, ordered by unit and then by position."""

    unit: Table  # which of the byte ranges
    entry: Table  # index into `lexicon.entries`, or -1 for a verb that the lexicon lacks
    kind: Table  # index into KINDS
    verb: Table  # token position in the unit
    particle: Table  # position of the first particle; any others follow it directly
    particle_count: Table

    def __len__(self) -> int:
        return len(self.unit)

    @classmethod
    def of(cls, candidates: Table, kinds: Table) -> "Matches":
        """Keep the candidates whose kind is not negative."""
        kept = kinds >= 0
        unit, entry, origin, verb, first, length = candidates[kept].T
        return cls(unit, entry, kinds[kept], verb - origin, first - origin, length)


class Finder(Protocol):
    """Whatever finds a lexicon's entries in byte ranges."""

    lexicon: Lexicon

    def find(self, data: Bytes, starts: Offsets, ends: Offsets, *, phrases: bool) -> Matches: ...


def line_ranges(block: bytes) -> tuple[Bytes, Offsets, Offsets]:
    """The arguments of `find` for each line of a block."""
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == ord("\n"))
    if block and not block.endswith(b"\n"):
        ends = np.append(ends, len(block))
    return data, np.append(0, ends + 1)[:-1], ends


def text_ranges(texts: Sequence[str]) -> tuple[Bytes, Offsets, Offsets]:
    """The arguments of `find` for each of some strings."""
    encoded = [text.encode(errors="replace") for text in texts]
    lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
    ends = lengths.cumsum()
    return np.frombuffer(b"".join(encoded), np.uint8), ends - lengths, ends
