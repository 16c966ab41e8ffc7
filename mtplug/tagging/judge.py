"""Deciding on candidates: the model's probabilities, within the limits that grammar sets."""

from typing import NamedTuple

import numpy as np

from mtplug.tagging import evidence, linear, scanning
from mtplug.tagging import word_classes as classes
from mtplug.tagging.evidence import ENTRY, FILLER, UNRELATED
from mtplug.tagging.linear import UNIT_WEIGHT, Scores
from mtplug.tagging.matches import FIRST, LENGTH, LITERAL, PARTICLE, PREPOSITIONAL, VERB, Table
from mtplug.tagging.scanning import WORD, helper, loop

REASONS = (
    "the context suits a phrasal verb",
    "the phrase is the entry itself, at most with its object",
    "the first word is no verb here",
    "another clause starts between the verb and the particle",
    "the particle seems not to belong to this verb",
    "the particle is a preposition here, and the entry has no prepositional use",
    "an object stands between verb and particle, and the entry is not separable",
    "the lexicon lacks it, and it is not clearly a particle verb",
    "a likelier phrasal verb uses one of its words",
)
LIKELY, BARE, NO_VERB, NEW_CLAUSE, DETACHED, FREE_PREPOSITION, INSEPARABLE = range(7)
UNLISTED, OVERLAPPED = range(7, 9)

# Chosen by cross-validation. A particle needs less than even odds, which is best for F.
RELATED_THRESHOLD = 0.5
PARTICLE_THRESHOLD = 0.35


class Verdicts(NamedTuple):
    """For each candidate: its kind or -1, why, and the odds that the particle is the verb's."""

    kinds: Table
    reasons: Table
    confidence: Scores


def probabilities(facts: Table, weights: linear.Weights) -> Scores:
    """The probability of each outcome, for each row of `evidence.gather`."""
    scores = np.empty((len(facts), evidence.OUTCOMES), np.int32)
    linear.score_rows(facts.ravel(), facts.shape[1], evidence.FEATURES, weights, scores)
    odds = np.exp(scores.clip(-40 * UNIT_WEIGHT, 40 * UNIT_WEIGHT).astype(np.float32) / UNIT_WEIGHT)
    shares: Scores = odds / (odds @ np.ones((evidence.OUTCOMES, 1), np.float32))
    return shares


def decide(tokens: Table, candidates: Table, facts: Table, shares: Scores) -> Verdicts:
    """Accept or reject each candidate, so that no word belongs to two phrasal verbs."""
    kinds, reasons = np.empty((2, len(candidates)), np.int32)
    _decide(tokens, candidates, facts, shares, kinds, reasons)
    return Verdicts(kinds, reasons, 1 - shares[:, UNRELATED])


@helper
def _is_bare(tokens: Table, verb: int, first: int, end: int, filler: int, entry: int) -> bool:
    """Whether a table phrase is just `call off`, `call it off` or `called the meeting off`."""
    if tokens[verb - 1, WORD] != scanning.CUT or tokens[end, WORD] != scanning.CUT:
        return False
    if first == verb + 1:
        return True
    if entry & evidence.INSEPARABLE:
        return False
    if first == verb + 2 and filler == evidence.PRONOUN:
        return True
    return (
        filler == evidence.NOUN_PHRASE
        and tokens[verb + 1, classes.USUAL] == classes.DETERMINER
        and tokens[first, classes.USUAL] != classes.PREPOSITION
    )


@helper
def _objection(kind: int, related: float, filler: int, entry: int) -> int:
    """Why a candidate of this kind cannot stand, or LIKELY if it can."""
    if filler == evidence.CLAUSE:
        return NEW_CLAUSE
    if related < RELATED_THRESHOLD and kind != PARTICLE:
        return DETACHED
    if not entry & evidence.LISTED:
        return LIKELY if kind == PARTICLE else UNLISTED
    if kind == PREPOSITIONAL and not entry & evidence.PREPOSITIONAL:
        return FREE_PREPOSITION
    if kind != PARTICLE and filler > evidence.ADVERBS and entry & evidence.INSEPARABLE:
        return INSEPARABLE
    return LIKELY


@loop
def _decide(
    tokens: Table, candidates: Table, facts: Table, shares: Scores, kinds: Table, reasons: Table
) -> None:
    for row in range(len(candidates)):
        verb, first = candidates[row, VERB], candidates[row, FIRST]
        filler, entry = facts[row, FILLER], facts[row, ENTRY]
        kind = PARTICLE
        if shares[row, PARTICLE] < PARTICLE_THRESHOLD:
            adverbial = shares[row, PARTICLE] + shares[row, LITERAL] > shares[row, PREPOSITIONAL]
            kind = LITERAL if adverbial else PREPOSITIONAL
        if tokens[verb, scanning.GIVEN_POS] == scanning.GIVEN_OTHER:
            reason = NO_VERB
        elif _is_bare(tokens, verb, first, first + candidates[row, LENGTH], filler, entry):
            reason = BARE
        else:
            reason = _objection(kind, 1 - shares[row, UNRELATED], filler, entry)
            if reason > BARE and tokens[verb, classes.CLASS] > classes.AUXILIARY:
                reason = NO_VERB
        kinds[row], reasons[row] = kind, reason
    _drop_overlaps(candidates, shares, kinds, reasons)
    for row in range(len(candidates)):
        if reasons[row] > BARE:
            kinds[row] = -1


@helper
def _drop_overlaps(candidates: Table, shares: Scores, kinds: Table, reasons: Table) -> None:
    """Of two that share a word, keep the particle verb, or else the likelier."""
    for row in range(len(candidates)):
        verb, first = candidates[row, VERB], candidates[row, FIRST]
        end = first + candidates[row, LENGTH]
        other = row + 1
        while reasons[row] <= BARE and other < len(candidates) and candidates[other, VERB] < end:
            start = candidates[other, FIRST]
            if reasons[other] <= BARE and (
                candidates[other, VERB] == verb
                or candidates[other, VERB] >= first
                or (start < end and first < start + candidates[other, LENGTH])
            ):
                lead = shares[other, UNRELATED] - shares[row, UNRELATED]
                lead += kinds[other] - kinds[row]
                reasons[other if lead >= 0 else row] = OVERLAPPED
            other += 1
