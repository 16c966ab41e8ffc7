"""A source phrase's rows taken apart, and what a context model makes of them in a sentence."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np

from mtplug.moses.table.filtering import DIRECT_PROBABILITY, STANDARD_SCORES
from mtplug.moses.tokens import Factors, split_tokens
from mtplug.support.arrays import Singles
from mtplug.support.errors import InputError
from mtplug.tagging import PhrasalVerb

Links = tuple[tuple[int, int], ...]
SEPARATOR = b"|||"
RESCORER_WIDTH = 2
_SHORT_WORD = 3


@lru_cache(1 << 16)
def _links(points: bytes) -> tuple[Links, int, int]:
    """A row's links, and the least source and target lengths that they need."""
    links = tuple((int(i), int(j)) for i, j in (point.split(b"-") for point in points.split()))
    sources, targets = zip(*links, (-1, -1), strict=True)
    return links, max(sources) + 1, max(targets) + 1


class PhraseRows:
    """The rows of one source phrase, ready to be written again under another name.

    A row is its source, its head (the target and the scores), any new scores, and its tail.
    """

    def __init__(
        self,
        length: int,
        lines: Sequence[bytes],
        reordering: Sequence[bytes] = (),
        factors: Factors | None = None,
    ) -> None:
        self.length = length
        self.heads: list[bytes] = []
        self.tails: list[bytes] = []
        self.scores: list[bytes] = []
        self.targets: list[list[str]] = []
        self.links: list[Links] = []
        #: Each row's line of the reordering table, less its source, and the lines of no one row.
        self.orientations: list[bytes] = []
        by_target = {}
        for line in reordering:
            rest = line.partition(SEPARATOR)[2].rstrip()
            by_target[rest.partition(SEPARATOR)[0].strip()] = b"|||%s\n" % rest
        used = set()
        for line in lines:
            _, target, scores, *tail = line.rstrip(b"\r\n").split(SEPARATOR, 3)
            self.heads.append(b"|||%s|||%s" % (target, scores.rstrip()))
            self.tails.append(b" |||%s\n" % tail[0] if tail else b"\n")
            self.scores.append(scores)
            self._add_target(target, tail[0].partition(SEPARATOR)[0] if tail else b"", factors)
            self.orientations.append(by_target.get(key := target.strip(), b""))
            used.add(key)
        self.other_orientations = [line for key, line in by_target.items() if key not in used]
        #: Whatever a judge wants to remember about these rows.
        self.memo: Any = None

    def _add_target(self, target: bytes, points: bytes, factors: Factors | None) -> None:
        words = split_tokens(target.decode(errors="surrogateescape"))
        if b"|" in target:
            words = [(factors or Factors()).text_of(word) for word in words]
        try:
            links, sources, targets = _links(points)
        except ValueError:
            sources = targets = 1 << 30
        if sources > self.length or targets > len(words):
            text, shown = (field.decode(errors="replace").strip() for field in (target, points))
            problem = f"the row with the target {text!r} has the alignment {shown!r}"
            raise InputError(problem, remedy="give points within the phrases")
        self.targets.append(words)
        self.links.append(links)

    def __len__(self) -> int:
        return len(self.heads)

    def direct_probabilities(self) -> Singles:
        """Each row's p(target | source), or 1 if the table lacks Moses' four standard scores."""
        rows = (scores.split() for scores in self.scores)
        found = (own[DIRECT_PROBABILITY] if len(own) >= STANDARD_SCORES else 1 for own in rows)
        return np.array(list(map(float, found)), np.float32)

    def shared_orientations(self) -> list[bytes]:
        """The reordering lines that hold for any target."""
        return [line for line in self.other_orientations if line.count(SEPARATOR) == 1]

    def unaligned(self) -> Singles:
        """For each row, how many target words are unaligned, and how many of those are long."""
        counts = np.zeros((len(self), 2), np.float32)
        for row, (words, links) in enumerate(zip(self.targets, self.links, strict=True)):
            if len(aligned := {j for _, j in links}) < len(words):
                loose = [word for j, word in enumerate(words) if j not in aligned]
                counts[row] = len(loose), sum(len(w) > _SHORT_WORD and "&" not in w for w in loose)
        return counts


class Span(NamedTuple):
    """A phrase's rows, at the place in a sentence where it starts."""

    start: int
    rows: PhraseRows


class Placed(NamedTuple):
    """The `chosen` rows of a span, each with its new values."""

    start: int
    rows: PhraseRows
    chosen: Sequence[int]
    values: Singles


class Rescorer(Protocol):
    """Judges the whole translations of one sentence."""

    def scores(self, hypotheses: Sequence[Sequence[str]]) -> Singles:
        """Further scores, as (hypotheses, `RESCORER_WIDTH`)."""

    def sources(self, words: Sequence[str]) -> list[list[int]]:
        """For each word of one, the places of the source words that it translates."""


class Judged(NamedTuple):
    """A sentence's rows and, if the model can score whole translations, the way to do that."""

    placed: list[Placed]
    rescorer: Rescorer | None = None


class Judge(Protocol):
    """What the stage asks of a context model."""

    columns: tuple[str, ...]
    start_weights: tuple[float, ...]

    def place(
        self, words: Sequence[str], pvs: Sequence[PhrasalVerb], spans: Sequence[Span]
    ) -> Judged:
        """The rows that the decoder gets for a sentence. They depend on that sentence alone."""
