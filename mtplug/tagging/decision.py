"""From probabilities to verdicts, within the limits that the lexicon and a POS factor set."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np

from mtplug.support.arrays import Flags, Numbers, Offsets
from mtplug.support.kernels import helper, loop
from mtplug.tagging import scanning
from mtplug.tagging.matcher import Proposal
from mtplug.tagging.matches import (
    EXPRESSION,
    LITERAL,
    PARTICLE,
    PREPOSITIONAL,
    REJECTED,
    Candidates,
)
from mtplug.tagging.model import entries, features
from mtplug.tagging.model import word_classes as classes
from mtplug.tagging.model.features import UNRELATED
from mtplug.tagging.model.linear import Scores
from mtplug.tagging.model.scorer import Described
from mtplug.tagging.scanning import Tokens

# Chosen on development data.
ADVERB_IN_SENTENCE, ADVERB_IN_PHRASE = 0.55, 0.45
RELATED_THRESHOLD = 0.5
AFTER_OBJECT_THRESHOLD = 0.7  # `deprive them of`
PARTICLE_SHARE = 0.4  # of an adverb's probability. Treebanks divide the two kinds unevenly.
# For `--strict`, the odds of a use must pass this. An idiom's and a particle verb's count for more.
STRICT_ODDS, IDIOM_FACTOR, PARTICLE_FACTOR = 7.5, 7.5, 4.5


class Reason(IntEnum):
    """Why a candidate stands (the first two) or falls."""

    LIKELY = 0
    BARE = 1
    NO_VERB = 2
    DETACHED = 3
    FREE_PREPOSITION = 4
    INSEPARABLE = 5
    OVERLAPPED = 6
    NOT_LEXICALISED = 7


WORDING = {
    Reason.LIKELY: "the context suits a phrasal verb",
    Reason.BARE: "the phrase ends with the entry itself, at most with its object",
    Reason.NO_VERB: "the first word is no verb here",
    Reason.DETACHED: "the particle seems not to belong to this verb",
    Reason.FREE_PREPOSITION: "the particle is a preposition here, and seems to start a free phrase",
    Reason.INSEPARABLE: "an object stands before the particle, and the entry is not separable",
    Reason.OVERLAPPED: "a likelier phrasal verb uses one of its words",
    Reason.NOT_LEXICALISED: "PARSEME's guidelines would hardly count it as an expression",
}


class Verdicts(NamedTuple):
    """For each candidate: its kind or REJECTED, why, and how likely the particle is the verb's."""

    kinds: Numbers
    reasons: Numbers
    confidence: Scores

    def reject(self, rows: Flags, reason: Reason) -> None:
        self.kinds[rows], self.reasons[rows] = REJECTED, reason


NO_VERDICTS = Verdicts(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))


@helper
def _is_bare(tokens: Tokens, verb: int, first: int, end: int, flags: int, filler: int) -> bool:
    """Whether a table phrase is `call off` or `call the talks off`, or ends in `call it off`."""
    if tokens[end]["word"] != scanning.CUT:
        return False
    starts: bool = tokens[verb - 1]["word"] == scanning.CUT
    if first == verb + 1:
        return starts
    if flags & entries.INSEPARABLE:
        return False
    is_complete = flags & entries.ENDS_PHRASE != 0
    if filler == features.PRONOUN and first == verb + 2:
        return starts or (is_complete and tokens[verb]["class"] < classes.AUXILIARY)
    is_noun = filler == features.NOUN_PHRASE and tokens[verb + 1]["usual"] == classes.DETERMINER
    return starts and is_complete and is_noun


@helper
def _reason(flags: int, has_object: bool, confidence: float, is_selected: bool) -> Reason:
    """Why a candidate that is neither bare nor an adverb stands or falls."""
    if confidence < RELATED_THRESHOLD:
        return Reason.DETACHED
    is_expression = flags & entries.EXPRESSION != 0
    if is_selected and flags & entries.AFTER_OBJECT and not is_expression:
        has_object = False  # It is in its right place.
    is_displaced = has_object and flags & entries.SEPARABLE != 0  # `passed a law on trade`
    if not is_expression and (is_displaced or not flags & entries.PREPOSITIONAL):
        return Reason.FREE_PREPOSITION
    if has_object and flags & entries.INSEPARABLE:
        return Reason.INSEPARABLE
    return Reason.LIKELY


@loop
def _decide(
    tokens: Tokens,
    candidates: Candidates,
    entry_flags: Numbers,
    fillers: Numbers,
    probabilities: Scores,
    threshold: float,
    is_distilled: bool,
    verdicts: Verdicts,
) -> None:
    for row in range(len(candidates)):
        verb, first = candidates[row]["verb"], candidates[row]["first"]
        flags, filler, confidence = entry_flags[row], fillers[row], verdicts.confidence[row]
        particle, preposition = probabilities[row, PARTICLE], probabilities[row, PREPOSITIONAL]
        adverb, has_object = particle + probabilities[row, LITERAL], filler > features.ADVERBS
        is_bare = _is_bare(tokens, verb, first, first + candidates[row]["length"], flags, filler)
        # A bare phrase stands anyway, so only its kind is in question.
        is_adverb = (has_object or adverb > preposition) if is_bare else adverb > threshold
        is_adverb &= flags & entries.MAY_BE_ADVERB != 0

        given = tokens[verb]["given_pos"]
        after_article = tokens[verb - 1]["family"] == classes.ARTICLES
        if given == scanning.GIVEN_OTHER or (after_article and not given):
            reason = Reason.NO_VERB
        elif is_bare:
            reason = Reason.BARE
        elif is_adverb:
            reason = Reason.LIKELY
        else:
            is_selected = is_distilled and confidence > AFTER_OBJECT_THRESHOLD
            reason = _reason(flags, has_object, confidence, is_selected)
            if reason != Reason.LIKELY and tokens[verb]["class"] > classes.AUXILIARY:
                reason = Reason.NO_VERB

        if reason > Reason.BARE:
            kind = REJECTED
        elif flags & entries.EXPRESSION:
            kind = EXPRESSION
        elif is_adverb:
            kind = PARTICLE if particle > PARTICLE_SHARE * adverb else LITERAL
        else:
            kind = PREPOSITIONAL
        verdicts.kinds[row], verdicts.reasons[row] = kind, reason


def decide(
    proposal: Proposal,
    described: Described,
    probabilities: Scores,
    phrases: bool,
    is_distilled: bool,
) -> Verdicts:
    """Accept or reject each candidate by itself.

    Only a distilled model can tell whether a verb selects the preposition after its object.
    """
    fillers, kinds, reasons = np.zeros((3, len(probabilities)), np.int32)
    fillers[described.plausible] = described.records["filler"]
    verdicts = Verdicts(kinds, reasons, 1 - probabilities[:, UNRELATED])
    threshold = ADVERB_IN_PHRASE if phrases else ADVERB_IN_SENTENCE
    _decide(*proposal, described.flags, fillers, probabilities, threshold, is_distilled, verdicts)
    return verdicts


@loop
def _claim(candidates: Candidates, order: Offsets, taken: Flags, verdicts: Verdicts) -> None:
    for row in order:
        verb, first = candidates[row]["verb"], candidates[row]["first"]
        end, is_taken = first + candidates[row]["length"], taken[verb]
        for word in range(first, end):
            is_taken |= taken[word]
        if is_taken:
            verdicts.kinds[row], verdicts.reasons[row] = REJECTED, Reason.OVERLAPPED
        else:
            taken[verb] = True
            for word in range(first, end):
                taken[word] = True


def means_again(proposal: Proposal, verdicts: Verdicts, back: int) -> Flags:
    """Whether a candidate is the word `back` before another particle, as in `turn it back on`."""
    firsts = proposal.candidates["first"]
    is_adverb = np.zeros(len(proposal.tokens), np.bool_)
    is_adverb[firsts[(verdicts.kinds == PARTICLE) | (verdicts.kinds == LITERAL)]] = True
    found: Flags = (proposal.tokens["word"][firsts] == back) & is_adverb[firsts + 1]
    return found


def drop_overlaps(proposal: Proposal, verdicts: Verdicts, gives_way: Flags) -> None:
    """Where accepted candidates share a word, keep the earliest kind, or else the likeliest."""
    rows = np.flatnonzero(verdicts.kinds != REJECTED)
    order = rows[np.lexsort((-verdicts.confidence[rows], verdicts.kinds[rows], gives_way[rows]))]
    _claim(proposal.candidates, order, np.zeros(len(proposal.tokens), np.bool_), verdicts)


def keep_lexicalised(verdicts: Verdicts, flags: Numbers, strict_probabilities: Scores) -> None:
    """Reject what the strict weights and the lexicon take for a free combination.

    An adverb that is kept is part of an expression, and so no longer literal: `the alarm went off`.
    """
    factors = np.where(flags & entries.IDIOMATIC, IDIOM_FACTOR, 1)
    factors[verdicts.kinds == PARTICLE] *= PARTICLE_FACTOR
    free = strict_probabilities[:, UNRELATED]
    is_free = factors * (1 - free) < STRICT_ODDS * free
    verdicts.reject(is_free & (verdicts.kinds != REJECTED), Reason.NOT_LEXICALISED)
    verdicts.kinds[verdicts.kinds == LITERAL] = PARTICLE
