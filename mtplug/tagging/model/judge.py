"""Deciding on candidates: the model's probabilities, within the limits that grammar sets."""

from typing import NamedTuple

import numpy as np

from mtplug.tagging import matches, scanning
from mtplug.tagging.matches import FIRST, LENGTH, LITERAL, PARTICLE, PREPOSITIONAL, VERB, Table
from mtplug.tagging.model import evidence, linear, usage
from mtplug.tagging.model import word_classes as classes
from mtplug.tagging.model.evidence import ENTRY, FILLER, UNRELATED
from mtplug.tagging.model.linear import UNIT_WEIGHT, Scores
from mtplug.tagging.model.word_sorts import CORE_GROUP, MOTION
from mtplug.tagging.scanning import WORD, helper, loop

REASONS = (
    "the context suits a phrasal verb",
    "the phrase is the entry itself, at most with its object",
    "the particle follows the verb's object, and has none of its own",
    "the first word is no verb here",
    "another clause starts between the verb and the particle",
    "the particle seems not to belong to this verb",
    "the particle is a preposition here, and seems to start a free phrase",
    "an object stands between verb and particle, and the entry is not separable",
    "the lexicon lacks it, and it is not clearly a particle verb",
    "a likelier phrasal verb uses one of its words",
    "PARSEME's guidelines would hardly count it as an expression",
)
LIKELY, BARE, SHIFTED = range(3)  # These accept, and the others reject.
NO_VERB, NEW_CLAUSE, DETACHED, FREE_PREPOSITION, INSEPARABLE = range(3, 8)
UNLISTED, OVERLAPPED, NOT_LEXICALISED = range(8, 11)

# Chosen by cross-validation. Treebanks disagree on which adverbs are particles, so once a word is
# surely the verb's adverb, a modest share makes it one, and less will do for the commonest
# particles or after an object.
RELATED_THRESHOLD = 0.55
ADVERBIAL_THRESHOLD = 0.55
PARTICLE_SHARE, CORE_SHARE, UNLISTED_SHARE, SHIFT_ALLOWANCE = 0.55, 0.4, 0.7, 0.2
STRICT_THRESHOLD = 0.25
_RIVALS = np.array([[outcome != LITERAL] for outcome in range(evidence.OUTCOMES)], np.float64)


class Verdicts(NamedTuple):
    """For each candidate: its kind or -1, why, and the odds that the particle is the verb's."""

    kinds: Table
    reasons: Table
    confidence: Scores


def probabilities(facts: Table, weights: linear.Weights) -> Scores:
    """The probability of each outcome, for each row of `evidence.gather`.

    The first column of weights is for any adverb, and the second for its being a literal one.
    """
    scores = np.empty((len(facts), evidence.OUTCOMES), np.int32)
    linear.score_rows(facts.ravel(), facts.shape[1], evidence.FEATURES, weights, scores)
    odds = np.exp(scores * (1 / UNIT_WEIGHT))  # in double precision, which no score overflows
    literal_odds = odds[:, LITERAL].copy()
    odds /= odds @ _RIVALS
    odds[:, PARTICLE] /= 1 + literal_odds
    odds[:, LITERAL] = odds[:, PARTICLE] * literal_odds
    shares: Scores = odds.astype(np.float32)
    return shares


def decide(tokens: Table, candidates: Table, facts: Table, shares: Scores) -> Verdicts:
    """Accept or reject each candidate, so that no word belongs to two phrasal verbs."""
    kinds, reasons = np.empty((2, len(candidates)), np.int32)
    _decide(tokens, candidates, facts, shares, kinds, reasons)
    return Verdicts(kinds, reasons, 1 - shares[:, UNRELATED])


def keep_lexicalised(verdicts: Verdicts, shares: Scores) -> None:
    """Reject what the strict weights, which gave these `shares`, take for a free combination."""
    dropped = (verdicts.kinds >= 0) & (1 - shares[:, UNRELATED] < STRICT_THRESHOLD)
    verdicts.kinds[dropped], verdicts.reasons[dropped] = -1, NOT_LEXICALISED


@helper
def _is_bare(tokens: Table, verb: int, first: int, end: int, filler: int, entry: int) -> bool:
    """Whether a table phrase is just `call off`, `call it off` or `called the meeting off`."""
    if tokens[verb - 1, WORD] != scanning.CUT or tokens[end, WORD] != scanning.CUT:
        return False
    if first == verb + 1:
        return True
    if entry & usage.INSEPARABLE:
        return False
    if first == verb + 2 and filler == evidence.PRONOUN:
        return True
    return (
        filler == evidence.NOUN_PHRASE
        and tokens[verb + 1, classes.USUAL] == classes.DETERMINER
        and entry & usage.CLOSES_PHRASE != 0
    )


@helper
def _follows_object(tokens: Table, verb: int, first: int, filler: int, entry: int) -> bool:
    """`carried it in .`: a particle after the verb's object, and with none of its own."""
    if entry & (usage.CLOSES_PHRASE | usage.INSEPARABLE) != usage.CLOSES_PHRASE:
        return False
    if tokens[verb, classes.CLASS] > classes.PARTICIPLE:
        return False
    if filler == evidence.NOUN_PHRASE and tokens[first + 1, WORD] == scanning.CUT:
        return bool(tokens[first, classes.USUAL] != classes.PREPOSITION)
    closing = (classes.COORDINATOR, classes.OTHER, classes.EDGE)
    return (
        evidence.PRONOUN <= filler <= evidence.NOUN_PHRASE
        and tokens[first + 1, classes.CLASS] in closing
    )


@helper
def _is_no_verb(tokens: Table, verb: int) -> bool:
    """Whether a POS factor says so, or failing that an article before the word."""
    if tokens[verb, scanning.GIVEN_POS]:
        return bool(tokens[verb, scanning.GIVEN_POS] == scanning.GIVEN_OTHER)
    return bool(tokens[verb - 1, classes.FAMILY] == classes.ARTICLES)


@helper
def _is_detached(tokens: Table, first: int, entry: int) -> bool:
    """`make a clear call` and `costs up to 5 euros`."""
    if tokens[first - 1, classes.FAMILY] == classes.ARTICLES:
        return True
    if tokens[first, WORD] != scanning.UP or tokens[first + 1, WORD] != scanning.TO:
        return False
    return bool(tokens[first + 2, classes.CLASS] == classes.NUMBER or not entry & usage.LISTED)


@helper
def _kind(shares: Scores, filler: int, entry: int, group: int, shifted: bool, frame: int) -> int:
    before_object = frame == evidence.BEFORE_OBJECT
    if entry & usage.EXPRESSION:
        return matches.EXPRESSION
    surely_adverb = shifted or (before_object and entry & usage.OBJECT_FIRST != 0)
    adverbial = shares[PARTICLE] + shares[LITERAL]
    likely_adverb = adverbial > ADVERBIAL_THRESHOLD * (adverbial + shares[PREPOSITIONAL])
    if not (entry & usage.ADVERBIAL and (surely_adverb or likely_adverb)):
        return PREPOSITIONAL
    if before_object and entry & (usage.SEPARABLE | MOTION) == usage.SEPARABLE:
        return PARTICLE  # A plain adverb seldom stands between a verb and its object.
    needed = CORE_SHARE if group == CORE_GROUP else PARTICLE_SHARE
    if not entry & usage.LISTED:
        needed = UNLISTED_SHARE
    elif filler > evidence.ADVERBS:
        needed -= SHIFT_ALLOWANCE
    return PARTICLE if shares[PARTICLE] > needed * adverbial else LITERAL


@helper
def _objection(kind: int, related: float, filler: int, entry: int) -> int:
    """Why a candidate of this kind cannot stand, or LIKELY if it can."""
    if filler == evidence.CLAUSE:
        return NEW_CLAUSE
    if related < RELATED_THRESHOLD:
        return DETACHED
    if not entry & usage.LISTED:
        return LIKELY if kind == PARTICLE else UNLISTED
    if kind == PREPOSITIONAL and not entry & usage.PREPOSITIONAL:
        return FREE_PREPOSITION
    if kind != PARTICLE and filler > evidence.ADVERBS and entry & usage.INSEPARABLE:
        return INSEPARABLE
    return LIKELY


@loop
def _decide(
    tokens: Table, candidates: Table, facts: Table, shares: Scores, kinds: Table, reasons: Table
) -> None:
    for row in range(len(candidates)):
        verb, first = candidates[row, VERB], candidates[row, FIRST]
        filler, entry = facts[row, FILLER], facts[row, ENTRY]
        bare = _is_bare(tokens, verb, first, first + candidates[row, LENGTH], filler, entry)
        shifted = first > verb + 1 and (bare or _follows_object(tokens, verb, first, filler, entry))
        group, frame = facts[row, evidence.GROUP], facts[row, evidence.FRAME]
        kind = _kind(shares[row], filler, entry, group, shifted, frame)
        if _is_no_verb(tokens, verb):
            reason = NO_VERB
        elif _is_detached(tokens, first, entry):
            reason = DETACHED
        elif bare:
            reason = BARE
        elif shifted:
            reason = SHIFTED
        else:
            reason = _objection(kind, 1 - shares[row, UNRELATED], filler, entry)
            if reason > SHIFTED and tokens[verb, classes.CLASS] > classes.AUXILIARY:
                reason = NO_VERB
        kinds[row], reasons[row] = kind, reason
    _drop_overlaps(candidates, shares, kinds, reasons)
    for row in range(len(candidates)):
        if reasons[row] > SHIFTED:
            kinds[row] = -1


@helper
def _drop_overlaps(candidates: Table, shares: Scores, kinds: Table, reasons: Table) -> None:
    """Of two that share a word, keep the particle verb, or else the likelier."""
    for row in range(len(candidates)):
        verb, first = candidates[row, VERB], candidates[row, FIRST]
        end = first + candidates[row, LENGTH]
        other = row + 1
        while reasons[row] <= SHIFTED and other < len(candidates) and candidates[other, VERB] < end:
            start = candidates[other, FIRST]
            if reasons[other] <= SHIFTED and (
                candidates[other, VERB] == verb
                or candidates[other, VERB] >= first
                or (start < end and first < start + candidates[other, LENGTH])
            ):
                lead = shares[other, UNRELATED] - shares[row, UNRELATED]
                lead += kinds[other] - kinds[row]
                reasons[other if lead >= 0 else row] = OVERLAPPED
            other += 1
