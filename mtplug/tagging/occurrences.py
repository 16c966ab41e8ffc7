"""Labelling table phrases by how their occurrences were tagged in the training text."""

import copy
from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath, read_lines
from mtplug.moses.tokens import Factors
from mtplug.support.arrays import Bytes, Numbers, Offsets
from mtplug.tagging.matcher import Proposal
from mtplug.tagging.matches import MAX_PHRASE_LENGTH, REJECTED, Candidates, Matches, text_ranges
from mtplug.tagging.scanning import BOUNDARY, CUT, Hashes
from mtplug.tagging.tagger import Tagger, batches
from mtplug.tagging.text.streaming import check_factors

_BASE = 0x9E3779B97F4A7C15
# A vote is a phrase's hash with the kind, or _REJECTED, in its lowest bits.
_KIND_BITS, _REJECTED = 3, 7
_SHARD_BITS = 6


class TrainingTextTagger:
    """Label table phrases by how most of their occurrences were tagged in whole sentences.

    `text` is a file or a list of lines, and `factors` its factors if they are not the table's.
    A tie, a rule with gaps, and a phrase that is not in the text or has more than `max_length`
    words are left to `tagger`.
    """

    @guarded
    def __init__(
        self,
        tagger: Tagger,
        text: StrPath | list[str],
        *,
        factors: Factors | None = None,
        max_length: int = MAX_PHRASE_LENGTH,
    ) -> None:
        self.tagger, self.lexicon = tagger, tagger.lexicon
        factors = factors or tagger.factors
        lines: Iterable[str] = (
            text
            if isinstance(text, list)
            else check_factors(read_lines(text, label="Tagging the training text"), factors, text)
        )
        votes = _votes(tagger, lines, factors, max_length)
        self._phrases, self._kinds = _majorities(votes)

    def find(self, data: Bytes, starts: Offsets, ends: Offsets, *, phrases: bool) -> Matches:
        """As `Tagger.find`."""
        candidates, (kinds, _, _) = self.tagger.verdicts(data, starts, ends, phrases)
        if phrases and len(self._phrases):
            proposal = self.tagger.matcher.propose(data, starts, ends, phrases=True)
            hasher = _SpanHasher(proposal)
            keys = hasher.hash(np.arange(len(candidates)), candidates["origin"], hasher.unit_ends)
            at = np.searchsorted(self._phrases, keys).clip(max=len(self._phrases) - 1)
            kinds = np.where(self._phrases[at] == keys, self._kinds[at], kinds)
        return Matches.of(candidates, kinds)


class _SpanHasher:
    """Hashes a run of tokens together with the place of a candidate in it."""

    def __init__(self, proposal: Proposal) -> None:
        tokens, self._candidates = proposal
        values = tokens["word"].astype(np.uint64) << 24 | tokens["ending"].astype(np.uint64)
        values = (values + 1) * np.uint64(_BASE)
        values ^= values >> 29
        self._sums = np.cumsum(values * np.full(len(values), _BASE, np.uint64).cumprod())
        self._inverses = np.full(len(values), pow(_BASE, -1, 1 << 64), np.uint64).cumprod()
        edges = np.flatnonzero(np.isin(tokens["word"], (CUT, BOUNDARY)))
        self.unit_ends = edges[np.searchsorted(edges, self._candidates["verb"])]

    def hash(self, rows: Offsets, starts: Numbers, ends: Offsets) -> Hashes:
        verbs, firsts = self._candidates["verb"][rows], self._candidates["first"][rows]
        spans = (self._sums[ends - 1] - self._sums[starts - 1]) * self._inverses[verbs]
        hashes: Hashes = (spans + (firsts - verbs).astype(np.uint64)) * np.uint64(
            _BASE
        ) >> _KIND_BITS
        return hashes


def _places(candidates: Candidates) -> Offsets:
    """A rising number for each candidate, the same whichever factors it was found by."""
    unit, verb = candidates["unit"].astype(np.int64), candidates["verb"].astype(np.int64)
    places: Offsets = unit << 40 | (verb - candidates["origin"]) << 8 | candidates["first"] - verb
    return places


def _votes(
    tagger: Tagger, lines: Iterable[str], factors: Factors, max_length: int
) -> Iterator[Hashes]:
    """For each batch of sentences, a vote from each phrase around each candidate."""
    of_text = tagger
    if factors != tagger.factors:
        of_text = Tagger(tagger.lexicon, factors=factors, model=tagger.model, strict=tagger.strict)
    as_table = copy.copy(tagger.matcher)  # It must see no more of a token than the table shows.
    as_table.factors = replace(factors, word=None) if tagger.factors.word is None else factors
    if tagger.factors.lemma is None:
        as_table.factors = replace(as_table.factors, lemma=None)
    for batch in batches(lines):
        ranges = text_ranges(batch)
        judged, verdicts = of_text.verdicts(*ranges, phrases=False)
        proposal = as_table.propose(*ranges, phrases=False)
        candidates, hasher = proposal.candidates, _SpanHasher(proposal)
        _, ours, theirs = np.intersect1d(_places(candidates), _places(judged), return_indices=True)
        kinds = np.full(len(candidates), _REJECTED, np.uint64)
        kinds[ours] = verdicts.kinds[theirs] & _REJECTED
        for left in range(max_length - 1):
            starts = candidates["verb"] - left
            for right in range(max_length - 1 - left):
                ends = (candidates["first"] + 1 + right).astype(np.int64)
                inside = (starts >= candidates["origin"]) & (ends <= hasher.unit_ends)
                rows = np.flatnonzero(inside & (ends - starts <= max_length))
                yield np.bitwise_or(
                    hasher.hash(rows, starts[rows], ends[rows]) << _KIND_BITS, kinds[rows]
                )


def _majorities(votes: Iterable[Hashes]) -> tuple[Hashes, Numbers]:
    """The sorted hashes of the phrases with a majority, and for each its kind or -1."""
    every = np.concatenate([np.empty(0, np.uint64), *votes])
    every.sort()
    cuts = np.searchsorted(
        every, np.arange(1, 1 << _SHARD_BITS, dtype=np.uint64) << 64 - _SHARD_BITS
    )
    phrases, kinds = [], []
    for shard in np.split(every, cuts):  # Counting takes several times the room of the votes.
        keys, owners = np.unique(shard >> _KIND_BITS, return_inverse=True)
        outcomes = (shard & _REJECTED).astype(np.int64)
        counts = np.bincount(owners * 8 + outcomes, minlength=8 * len(keys)).reshape(-1, 8)
        lead = counts[:, :_REJECTED].sum(axis=1) - counts[:, _REJECTED]
        winners = np.where(lead > 0, counts[:, :_REJECTED].argmax(axis=1), REJECTED)
        phrases.append(keys[lead != 0])
        kinds.append(winners[lead != 0].astype(np.int8))
    return np.concatenate(phrases), np.concatenate(kinds)
