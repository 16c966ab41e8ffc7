"""Scoring phrase pairs through their word alignment."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from mtplug.entailment.codes import Codes
from mtplug.entailment.measures import score_both_ways
from mtplug.entailment.tokens import NO_WORD, Phrases
from mtplug.entailment.vocabulary import UNKNOWN
from mtplug.support.arrays import Ints, Singles
from mtplug.support.kernels import loop
from mtplug.support.memo import Memo

MAX_UNALIGNED_LINKS = 10_000
_LINKS_AT_ONCE = 1 << 18
_ROW_BITS = 32
_UNLINKED = -1.0


class _Links(NamedTuple):
    """Links between words. Those of phrase pair `p` are at `bounds[p]:bounds[p + 1]`."""

    bounds: Ints
    source_tokens: Ints
    target_tokens: Ints
    word_pairs: Ints
    """Each link's two rows, counted from NO_WORD, in the halves of one number."""


@loop
def _link(source: Phrases, target: Phrases, points: Ints, bounds: Ints, links: _Links) -> None:
    """Fill `links`. Without points, all words are linked."""
    count = 0
    for pair in range(len(source.starts)):
        first, given = bounds[pair], bounds[pair + 1] - bounds[pair]
        width = target.ends[pair] - target.starts[pair]
        for n in range(given if given else width * (source.ends[pair] - source.starts[pair])):
            i, j = (points[1, first + n], points[2, first + n]) if given else divmod(n, width)
            left = source.heads[source.starts[pair] + i]
            right = target.heads[target.starts[pair] + j]
            u, v = source.rows[left], target.rows[right]
            links.source_tokens[count], links.target_tokens[count] = left, right
            links.word_pairs[count] = (u - NO_WORD) << _ROW_BITS | (v - NO_WORD)
            count += int((u != NO_WORD) & (v != NO_WORD))
        links.bounds[pair + 1] = count


@loop
def _average(
    side: Phrases, bounds: Ints, tokens: Ints, scores: Singles, best: Singles, means: Singles
) -> None:
    """For each pair, the mean over the side's words of the best score of a link into the word.

    `best` is room for a number a token. It ends as NaN for a word linked to unknown words alone.
    """
    for pair in range(len(means)):
        start, end = side.starts[pair], side.ends[pair]
        has_content = False
        for token in range(start, end):
            best[token] = _UNLINKED
            has_content |= side.content[token] | (side.rows[token] == UNKNOWN)
        for link in range(bounds[pair], bounds[pair + 1]):
            before, score = best[tokens[link]], scores[link]
            best[tokens[link]] = before if before >= 0 and not score > before else score
        total = words = 0.0
        for token in range(start, end):
            counts = side.content[token] if has_content else side.rows[token] >= 0
            if counts & (side.heads[token] == token) & (not np.isnan(best[token])):
                total += max(best[token], 0)
                words += 1
        means[pair] = total / words if words else np.nan


class PhraseScorer:
    """Scores phrase pairs. A table repeats its word pairs, so their scores are remembered."""

    def __init__(self, source: Codes, target: Codes) -> None:
        self._source, self._target, self._scores = source, target, Memo()

    def _word_scores(self, word_pairs: Ints) -> Singles:
        """Two columns: how strongly each source word entails its target, and the reverse."""

        def score(new: Ints) -> Ints:
            us, vs = (half + NO_WORD for half in np.divmod(word_pairs[new], 1 << _ROW_BITS))
            both = score_both_ways(self._source, us, self._target, vs)
            return np.stack(both, axis=1, dtype=np.float32).view(np.int64)[:, 0]

        return self._scores.look_up(word_pairs, score).view(np.float32).reshape(-1, 2)

    def score(self, source: Phrases, target: Phrases, points: Ints) -> Singles:
        """Two rows: how strongly each source phrase entails its target, and the reverse, or NaN.

        `points` has three rows, of phrase pair, source position and target position.
        """
        given = np.bincount(points[0], minlength=len(source.starts))
        bounds = np.append(0, given.cumsum())
        needed = np.append(0, np.where(given, given, source.sizes() * target.sizes()).cumsum())
        cuts = needed.searchsorted(np.arange(_LINKS_AT_ONCE, needed[-1], _LINKS_AT_ONCE))
        values = np.empty((2, len(given)), np.float32)
        best = np.empty(max(len(source.rows), len(target.rows)), np.float32)
        for start, end in pairwise([0, *cuts, len(given)]):
            sources, targets = (side.pick(slice(start, end)) for side in (source, target))
            room = np.empty((len(_Links._fields) - 1, needed[end] - needed[start]), np.int64)
            links = _Links(np.zeros(end - start + 1, np.int64), *room)
            _link(sources, targets, points, bounds[start : end + 1], links)
            forward, backward = self._word_scores(links.word_pairs[: links.bounds[-1]]).T.copy()
            _average(
                targets, links.bounds, links.target_tokens, forward, best, values[0, start:end]
            )
            _average(
                sources, links.bounds, links.source_tokens, backward, best, values[1, start:end]
            )
        return values
