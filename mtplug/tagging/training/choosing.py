"""Choosing the windows that are worth the teacher's time."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from mtplug.lexicon import particles
from mtplug.support.errors import InputError
from mtplug.tagging.matches import PREPOSITIONAL, text_ranges
from mtplug.tagging.model import entries
from mtplug.tagging.model.file import TaggerModel
from mtplug.tagging.model.linear import Scores
from mtplug.tagging.model.network import BEFORE
from mtplug.tagging.model.scorer import Scorer
from mtplug.tagging.tagger import batches
from mtplug.tagging.training.relations import LINKS, Relation
from mtplug.tagging.training.variants import with_variants
from mtplug.tagging.training.windows import Window

#: Added to a model's doubt, so that the student also sees some plain cases of each sort.
_ADVERB_DOUBT, _PREPOSITION_DOUBT, _LEAST_DOUBT = 0.04, 0.015, 0.0003
_STUDENTS_ADVERB_DOUBT = 0.03
_PREPOSITION_WEIGHT = 0.04  # beside doubt about an adverb
#: A variant counts for less, the more so round a preposition, where it is seldom English.
_VARIANT_WEIGHTS = 0.3, 0.04


def doubts(
    lines: Sequence[str], scorer: Scorer, rough: TaggerModel
) -> Iterator[tuple[int, int, float]]:
    """Yield the line and the position of each possible particle, and how much `rough` doubts it."""
    traits = scorer.extended(rough.traits)
    done = 0
    for batch in batches(lines):
        proposal = scorer.matcher.propose(*text_ranges(batch), phrases=False, unlisted=True)
        described = scorer.describe(proposal, traits, rough.class_weights)
        probabilities = described.probabilities(rough.sentence_weights)
        doubt = scorer.doubt(proposal, described.flags, probabilities) + _LEAST_DOUBT
        tokens, candidates = proposal
        doubt[scorer.is_adverb[tokens["word"]]] += _ADVERB_DOUBT
        may_be_selected = (described.flags & entries.PREPOSITIONAL) != 0
        may_be_selected &= probabilities.argmax(axis=1) == PREPOSITIONAL
        doubt[candidates["first"][may_be_selected]] += _PREPOSITION_DOUBT
        plausible = candidates[described.plausible]
        plausible = plausible[scorer.is_particle[tokens["word"][plausible["first"]]]]
        centres = plausible[np.unique(plausible["first"], return_index=True)[1]]
        columns = centres["unit"] + done, centres["first"] - centres["origin"]
        yield from zip(*(c.tolist() for c in (*columns, doubt[centres["first"]])), strict=True)
        done += len(batch)


def _drawn(weights: NDArray[np.float64], random: np.random.Generator) -> NDArray[np.int64]:
    """The order in which items are drawn in proportion to their weights."""
    return np.argsort(random.exponential(size=len(weights)) / weights)


def offer(
    lines: Sequence[str], scorer: Scorer, rough: TaggerModel, most: int, random: np.random.Generator
) -> dict[Window, bool]:
    """Windows around so many places, the more doubtful sooner, and whether each is a variant."""
    fields = [("line", int), ("at", int), ("doubt", float)]
    places = np.fromiter(doubts(lines, scorer, rough), fields)
    if not len(places):
        remedy = "give English text, a sentence a line"
        raise InputError("the text has no verb with a particle to learn from", remedy=remedy)
    drawn = places[_drawn(places["doubt"], random)[:most]].tolist()
    return dict(with_variants(((lines[line].split(" "), at) for line, at, _ in drawn), random))


def hardest(
    offered: dict[Window, bool], links: Scores, most: int, random: np.random.Generator
) -> list[Window]:
    """Draw windows by a student's doubt. Its `links` are by window, verb's place and kind."""
    selected = links[..., LINKS.index(Relation.SELECTED)]
    adverb = links[..., : LINKS.index(Relation.SELECTED)].sum(axis=2)
    doubt = np.minimum(adverb, 1 - adverb)
    doubt += _PREPOSITION_WEIGHT * np.minimum(selected, 1 - selected)
    windows = list(offered)
    is_adverb = np.array([window[BEFORE] in particles.ADVERBS for window in windows])
    plainly = np.maximum(is_adverb, adverb.sum(axis=1)) * _STUDENTS_ADVERB_DOUBT
    weights = doubt.max(axis=1) + plainly + _LEAST_DOUBT
    weights *= np.where(list(offered.values()), np.where(is_adverb, *_VARIANT_WEIGHTS), 1)
    return [windows[at] for at in _drawn(weights, random)[:most]]
