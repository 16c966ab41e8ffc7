"""Scoring candidates: the linear model scores them all, and the network the doubtful ones again."""

from typing import NamedTuple

import numpy as np

from mtplug.lexicon import Lexicon, particles
from mtplug.moses.tokens import Factors
from mtplug.support.arrays import Numbers, Offsets
from mtplug.tagging.matcher import Matcher, Proposal
from mtplug.tagging.matches import LITERAL, PARTICLE, PREPOSITIONAL, UNLISTED
from mtplug.tagging.model import entries, features, word_classes
from mtplug.tagging.model.features import OUTCOMES, UNRELATED, Records
from mtplug.tagging.model.linear import Scores, Weights
from mtplug.tagging.model.network import REACH, Network
from mtplug.tagging.model.traits import extend_traits
from mtplug.tagging.model.word_classes import Traits
from mtplug.tagging.scanning import UNKNOWN

# Chosen on development data, for accuracy at the least cost in time.
MIN_DOUBT = 0.02
PREPOSITION_DOUBT = 0.1  # how much doubt about a preposition counts beside doubt about an adverb
NETWORK_WEIGHT = 0.75  # in the mean of the two models' probabilities
_MIN_VERBNESS = 2


class Described(NamedTuple):
    """Each candidate's entry flags, and records for the `plausible` ones, whose verb may be one."""

    flags: Numbers
    plausible: Offsets
    records: Records

    def probabilities(self, weights: Weights) -> Scores:
        """The linear model's probability of each outcome, for every candidate."""
        probabilities = np.zeros((len(self.flags), OUTCOMES), np.float32)
        probabilities[:, UNRELATED] = 1
        probabilities[self.plausible] = features.probabilities(self.records, weights)
        return probabilities


class Scorer:
    """Joins a model's words with a lexicon's, and describes the candidates that `matcher` finds."""

    def __init__(self, lexicon: Lexicon, factors: Factors, words: list[str]) -> None:
        adverbs = sorted(particles.ADVERBS | particles.ADVERBS_OR_PREPOSITIONS)
        self.matcher = Matcher(lexicon, factors, known=words, open_particles=adverbs)
        self.entry_flags = entries.entry_flags(lexicon.entries)
        numbers = self.matcher.vocabulary.numbers
        self._groups = features.particle_groups(numbers)
        self.is_particle, self.is_adverb = np.zeros((2, len(numbers)), np.bool_)
        self.is_particle[[numbers[word] for word in particles.PARTICLES if word in numbers]] = True
        self.is_adverb[[numbers[word] for word in particles.ADVERBS]] = True

    def extended(self, traits: Traits) -> Traits:
        """A model's traits, with those of the words that only the lexicon has."""
        matcher = self.matcher
        words = matcher.vocabulary.words
        return extend_traits(traits, words, matcher.verb_forms, matcher.verb_lemmas)

    def describe(self, proposal: Proposal, traits: Traits, class_weights: Weights) -> Described:
        """Give the tokens their word classes, and extract features. `traits` are `extended`."""
        tokens, candidates = proposal
        word_classes.classify(tokens, candidates, traits, class_weights)
        may_be_verb = tokens["verbness"][candidates["verb"]] >= _MIN_VERBNESS
        plausible = np.flatnonzero(may_be_verb | (candidates["entry"] != UNLISTED))
        flags = self.entry_flags[candidates["entry"]]
        chosen = candidates.take(plausible)
        records = features.extract(tokens, chosen, flags[plausible], self._groups)
        return Described(flags, plausible, records)

    def doubt(self, proposal: Proposal, flags: Numbers, probabilities: Scores) -> Scores:
        """For each token, how unsure the linear model is whether it is some verb's particle."""
        tokens, candidates = proposal
        adverb = probabilities[:, PARTICLE] + probabilities[:, LITERAL]
        preposition = np.where(flags & entries.PREPOSITIONAL, probabilities[:, PREPOSITIONAL], 0)
        doubts = np.maximum(
            np.minimum(adverb, 1 - adverb),
            np.minimum(preposition, 1 - preposition) * PREPOSITION_DOUBT,
        )
        doubts[~self.is_particle[tokens["word"][candidates["first"]]]] = 0
        by_token = np.zeros(len(tokens), np.float32)
        np.maximum.at(by_token, candidates["first"], doubts)
        return by_token

    def rescore(
        self, proposal: Proposal, flags: Numbers, probabilities: Scores, network: Network
    ) -> None:
        """Let the network change the `probabilities` of the candidates of each doubtful word."""
        tokens, candidates = proposal
        is_doubtful = self.doubt(proposal, flags, probabilities) > MIN_DOUBT
        # The linear model takes no unknown word for a verb, but the network may: `sleepin in`.
        words, adjacent = tokens["word"], candidates["first"] == candidates["verb"] + 1
        after = candidates["first"][adjacent]
        is_doubtful[after] |= (words[after - 1] == UNKNOWN) & self.is_particle[words[after]]
        rows = np.flatnonzero(is_doubtful[candidates["first"]])
        if len(rows):
            centres = np.flatnonzero(is_doubtful)
            links = network.links(network.windows(tokens, centres))
            verb, first = candidates["verb"][rows], candidates["first"][rows]
            chosen = links[np.searchsorted(centres, first), REACH - (first - verb)]
            linked, free = chosen[:, :-1], chosen[:, -1]
            # `fell off the bike`: such a word starts no phrase of time or manner, so this counts.
            linked[:, PREPOSITIONAL] += np.where(self.is_adverb[tokens["word"][first]], free, 0)
            networks = np.column_stack((linked, 1 - linked.sum(axis=1)))
            probabilities[rows] += NETWORK_WEIGHT * (networks - probabilities[rows])
