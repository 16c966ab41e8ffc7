"""The rows of a sentence's phrases as arrays, and what a context model makes of them."""

from collections.abc import Iterable, Sequence, Sized
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mtplug.moses.alignment_kernels import NO_FAULT, read_links
from mtplug.moses.table.batch import Batch
from mtplug.moses.table.fields import Words, score_column, target_words
from mtplug.moses.table.filtering import DIRECT_PROBABILITY, STANDARD_SCORES
from mtplug.moses.table.scanning import scan, width_of
from mtplug.moses.tokens import Factors
from mtplug.support.arrays import Doubles, Flags, Numbers, Offsets, Singles
from mtplug.support.errors import InputError
from mtplug.support.segments import range_places
from mtplug.tagging import PhrasalVerb

RESCORER_WIDTH = 2


def numbers(values: ArrayLike) -> Numbers:
    return np.array(values, np.int32)


def firsts(counts: Numbers) -> Numbers:
    """Where each of some runs starts, if they are laid end to end."""
    return numbers(counts.cumsum() - counts)


def begins(runs: Iterable[Sized]) -> Numbers:
    """Where each run starts if they are laid end to end, and where the last ends."""
    return numbers(np.cumsum([0, *map(len, runs)]))


def sum_runs(values: NDArray[np.generic], counts: Numbers) -> Singles:
    """The sums of runs of `counts` values."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return np.bincount(owners, values, len(counts)).astype(np.float32)


class Span(NamedTuple):
    """Some words of a sentence, with their lines of the phrase and reordering tables."""

    start: int
    length: int
    rows: bytes
    reordering: bytes = b""
    #: Whether a context model made these rows up.
    is_new: bool = False


class Rows(NamedTuple):
    """Rows that each cover `lengths` source tokens from `starts`."""

    batch: Batch
    #: By row, the number of its span.
    spans: Numbers
    starts: Numbers
    lengths: Numbers
    words: Words
    #: For each link: its row, its source position and its target position.
    links: Offsets

    @classmethod
    def of(cls, spans: Sequence[Span], factors: Factors | None = None) -> "Rows":
        text = b"".join([span.rows for span in spans])
        batch = scan(text, width_of(text), target_factors=factors or Factors())
        return cls.of_batch(batch, [(s.start, s.length, s.rows.count(b"\n")) for s in spans])

    @classmethod
    def of_batch(cls, batch: Batch, spans: Sequence[tuple[int, int, int]]) -> "Rows":
        """Each span is its start, its length and its number of rows."""
        starts, lengths, sizes = numbers(spans).T
        owners, words = np.repeat(numbers(range(len(sizes))), sizes), target_words(batch)
        points = batch.alignment_starts, batch.alignment_ends
        limits = (each.astype(np.int64) for each in (lengths[owners], words.counts))
        links, row = read_links(batch.data, *points, *limits)
        if row != NO_FAULT:
            target = batch.text(batch.target_starts[row], batch.target_ends[row]).strip()
            shown = batch.text(points[0][row], points[1][row]).strip()
            problem = f"the row with the target {target!r} has the alignment {shown!r}"
            raise InputError(problem, remedy="give points within the phrases")
        return cls(batch, owners, starts[owners], lengths[owners], words, links)

    def tokens(self) -> Numbers:
        """Each row's source tokens in turn."""
        return numbers(range_places(self.starts, self.lengths))

    def linked_words(self) -> Offsets:
        """For each link, the place of its target word among all `words`."""
        places: Offsets = firsts(self.words.counts)[self.links[0]] + self.links[2]
        return places

    def unaligned(self) -> Singles:
        """For each row, how many target words are unaligned, and how many of those are long."""
        loose = np.ones(len(self.words.hashes), np.bool_)
        loose[self.linked_words()] = False
        kinds = loose, loose & self.words.is_long
        return np.column_stack([sum_runs(kind, self.words.counts) for kind in kinds])

    def direct_probabilities(self) -> Doubles:
        """Each row's p(target | source), or 1 if the table lacks Moses' four standard scores."""
        if len(next(iter(self.batch)).scores) < STANDARD_SCORES:
            return np.ones(len(self.batch))
        return score_column(self.batch, DIRECT_PROBABILITY)[-1]


class Rescorer(Protocol):
    """Judges the whole translations of one sentence."""

    def scores(self, hypotheses: Sequence[str]) -> Singles:
        """Further scores, as (hypotheses, `RESCORER_WIDTH`)."""

    def sources(self, hypothesis: str) -> list[list[int]]:
        """For each of its words, the places of the source words that it translates."""


class Judged(NamedTuple):
    """A sentence's spans and their rows, of which the decoder gets the `kept`, with new `values`.

    If the model can score whole translations, the way to do that comes with them.
    """

    spans: Sequence[Span]
    rows: Rows
    kept: Flags
    values: Singles
    rescorer: Rescorer | None = None


class Judge(Protocol):
    """What the stage asks of a context model."""

    columns: tuple[str, ...]
    start_weights: tuple[float, ...]

    def judge(
        self, words: Sequence[str], pvs: Sequence[PhrasalVerb], spans: Sequence[Span]
    ) -> Judged:
        """Judge a sentence's spans, which are in order. The result depends on nothing else."""
