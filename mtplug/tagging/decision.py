"""From probabilities to verdicts, within the limits that the lexicon and a POS factor set."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.support.arrays import Numbers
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

    def reject(self, rows: NDArray[np.bool_] | list[int], reason: Reason) -> None:
        self.kinds[rows], self.reasons[rows] = REJECTED, reason


NO_VERDICTS = Verdicts(np.empty(0, np.int32), np.empty(0, np.int32), np.empty(0, np.float32))


def _is_bare(proposal: Proposal, flags: Numbers, filler: Numbers) -> NDArray[np.bool_]:
    """Whether a table phrase is `call off` or `call the talks off`, or ends in `call it off`."""
    tokens, candidates = proposal
    verb, first, words = candidates["verb"], candidates["first"], tokens["word"]
    starts = words[verb - 1] == scanning.CUT
    ends = words[first + candidates["length"]] == scanning.CUT
    is_pronoun = (filler == features.PRONOUN) & (first == verb + 2)
    is_noun = (filler == features.NOUN_PHRASE) & (tokens["usual"][verb + 1] == classes.DETERMINER)
    is_complete = (flags & entries.ENDS_PHRASE) != 0
    has_its_object = starts & (is_pronoun | (is_noun & is_complete))
    has_its_object |= is_pronoun & is_complete & (tokens["class"][verb] < classes.AUXILIARY)
    has_its_object &= (flags & entries.INSEPARABLE) == 0
    is_bare: NDArray[np.bool_] = ends & ((starts & (first == verb + 1)) | has_its_object)
    return is_bare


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
    tokens, candidates = proposal
    flags = described.flags
    filler = np.zeros_like(flags)
    filler[described.plausible] = described.records["filler"]
    adverb = probabilities[:, PARTICLE] + probabilities[:, LITERAL]
    confidence = 1 - probabilities[:, UNRELATED]

    is_bare = _is_bare(proposal, flags, filler)
    has_object = filler > features.ADVERBS
    is_expression = (flags & entries.EXPRESSION) != 0
    # A bare phrase stands anyway, so only its kind is in question.
    suits_adverb = has_object | (adverb > probabilities[:, PREPOSITIONAL])
    is_adverb = np.where(
        is_bare, suits_adverb, adverb > (ADVERB_IN_PHRASE if phrases else ADVERB_IN_SENTENCE)
    )
    is_adverb &= (flags & entries.MAY_BE_ADVERB) != 0
    kinds = np.full(len(flags), PREPOSITIONAL, np.int32)
    kinds[is_adverb] = LITERAL
    kinds[is_adverb & (probabilities[:, PARTICLE] > PARTICLE_SHARE * adverb)] = PARTICLE
    kinds[is_expression] = EXPRESSION

    # Of the reasons that apply, the last one counts.
    reasons = np.full(len(flags), Reason.LIKELY, np.int32)
    is_selected = is_distilled & (probabilities[:, PREPOSITIONAL] > AFTER_OBJECT_THRESHOLD)
    is_selected &= (flags & entries.IDIOMATIC) == 0  # `make a doll for` is not `make for`.
    may_split = ((flags & entries.INSEPARABLE) == 0) | (is_selected & ~is_expression)
    reasons[has_object & ~may_split] = Reason.INSEPARABLE
    is_free = (flags & entries.PREPOSITIONAL) == 0
    is_free |= has_object & ((flags & entries.SEPARABLE) != 0)  # `passed a law on trade`
    reasons[is_free & ~is_expression] = Reason.FREE_PREPOSITION
    reasons[confidence < RELATED_THRESHOLD] = Reason.DETACHED
    verbs = candidates["verb"]
    reasons[(reasons != Reason.LIKELY) & (tokens["class"][verbs] > classes.AUXILIARY)] = (
        Reason.NO_VERB
    )
    reasons[is_adverb] = Reason.LIKELY
    reasons[is_bare] = Reason.BARE
    given, after_article = (
        tokens["given_pos"][verbs],
        tokens["family"][verbs - 1] == classes.ARTICLES,
    )
    reasons[np.where(given, given == scanning.GIVEN_OTHER, after_article)] = Reason.NO_VERB
    kinds[reasons > Reason.BARE] = REJECTED
    return Verdicts(kinds, reasons, confidence)


def drop_overlaps(candidates: Candidates, verdicts: Verdicts) -> None:
    """Where accepted candidates share a word, keep the earliest kind, or else the likeliest."""
    rows = np.flatnonzero(verdicts.kinds != REJECTED)
    if len(rows) < 2:
        return
    verb, first, length = (candidates[name][rows] for name in ("verb", "first", "length"))
    # Candidates are in the order of their verbs, so only those whose spans meet need a look.
    meets_earlier = verb[1:] < np.maximum.accumulate(first + length)[:-1]
    contested = np.flatnonzero(np.append(meets_earlier, False) | np.append(False, meets_earlier))
    order = np.lexsort((-verdicts.confidence[rows[contested]], verdicts.kinds[rows[contested]]))
    columns = (column[contested[order]].tolist() for column in (rows, verb, first, length))
    taken: set[int] = set()
    losers = []
    for row, word, start, count in zip(*columns, strict=True):
        words = (word, *range(start, start + count))
        if taken.isdisjoint(words):
            taken.update(words)
        else:
            losers.append(row)
    verdicts.reject(losers, Reason.OVERLAPPED)


def keep_lexicalised(verdicts: Verdicts, flags: Numbers, strict_probabilities: Scores) -> None:
    """Reject what the strict weights and the lexicon take for a free combination."""
    factors = np.where(flags & entries.IDIOMATIC, IDIOM_FACTOR, 1)
    factors[verdicts.kinds == PARTICLE] *= PARTICLE_FACTOR
    free = strict_probabilities[:, UNRELATED]
    is_free = factors * (1 - free) < STRICT_ODDS * free
    verdicts.reject(is_free & (verdicts.kinds != REJECTED), Reason.NOT_LEXICALISED)
