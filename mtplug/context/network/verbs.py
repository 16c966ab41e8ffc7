"""Choosing a phrasal verb's translation: first its lemma, then its form and any separable prefix.

A lemma's forms share its probability out among them, so that the likeliest single form is often
that of a wrong lemma. Here a lemma has the sum over its forms, and the choice of form is left
mostly to the language model.
"""

import numpy as np

from mtplug.context.network.model import ContextNetwork
from mtplug.context.network.pieces import OPTION_WORDS
from mtplug.support.arrays import Doubles, Numbers, Singles
from mtplug.tagging import PhrasalVerb

#: The network's scores are divided by this before they are summed, since it is too sure.
_TEMPERATURE = 2.0
#: Beside the network's word on a lemma: the weights of its counted odds, and of its form.
_ODDS_WEIGHT, _FORM_WEIGHT = 1.0, 0.5
#: The share of a lemma's uses that may come with a prefix that it was never seen with.
_ANY_PREFIX = 0.03
_OFFERS = 12


class VerbChoice:
    """What the network and the counts make of one phrasal verb in its sentence."""

    def __init__(self, network: ContextNetwork, pv: PhrasalVerb, queries: Singles) -> None:
        self.pv, self._network = pv, network
        self._options, odds = network.offers_to(pv.lemma)
        self._scores = network.scores_for(queries[pv.verb], self._options)
        # The last place is that of any lemma that is not on offer.
        lemmas = network.forms.lemmas[self._options.max(axis=1)]
        self._lemmas, places = np.unique(
            np.append(lemmas, len(network.forms.lemmas)), return_inverse=True
        )
        self._best_forms = np.full(len(self._lemmas), -np.inf)
        np.maximum.at(self._best_forms, places[:-1], self._scores)
        self._merits = np.full(len(self._lemmas), -np.inf)
        np.logaddexp.at(self._merits, places[:-1], self._scores / _TEMPERATURE)
        self._merits *= _TEMPERATURE
        self._odds = np.zeros(len(self._lemmas))
        self._odds[places[:-1]] = _ODDS_WEIGHT * odds
        #: Whether the translation may be a verb with a prefix, which then is the particle's row.
        self.separates = len(network.prefixes) > 1 and pv.kind != "prepositional"
        self._fits = np.zeros((len(self._lemmas), len(network.prefixes)))
        #: Rows for the verb and the particle alone cannot see each other, so both hold to this.
        self.prefix = self._settle_prefix(queries[pv.particles[0]]) if self.separates else 0

    def _settle_prefix(self, query: Singles) -> int:
        network = self._network
        pairs, fits = network.prefixes_of(self.pv.lemma)
        self._fits[
            self._lemmas.searchsorted(pairs[:, 0]), network.prefixes.searchsorted(pairs[:, 1])
        ] = fits
        self._fits = _TEMPERATURE * np.log(self._fits + _ANY_PREFIX)
        options = np.zeros((len(network.prefixes), OPTION_WORDS), np.int32)
        options[:, 0] = network.prefixes
        scores = network.scores_for(query, options)
        if len(self._options):
            scores = scores + ((self._merits + self._odds)[:, None] + self._fits).max(axis=0)
        return int(network.prefixes[scores.argmax()])

    def merits(self, options: Numbers, scores: Singles, prefixes: Numbers | int) -> Doubles:
        """Turn the network's `scores` of some options, each with its prefix, into their merits."""
        lemmas = self._network.forms.lemmas[options.max(axis=1)]
        places = self._lemmas.searchsorted(lemmas)
        places[self._lemmas[places] != lemmas] = -1
        form = (scores - self._best_forms[places]).clip(max=0)
        fits = self._fits[places, self._network.prefixes.searchsorted(prefixes)]
        lemma: Doubles = np.maximum(self._merits[places], scores) + self._odds[places] + fits
        lemma += _FORM_WEIGHT * form
        return lemma

    def offers(self) -> dict[str, float]:
        """The best of the options that training found for the verb, with their probabilities."""
        merits = self.merits(self._options, self._scores, self.prefix)
        best = np.argsort(-merits, kind="stable")[:_OFFERS]
        shares = np.exp(merits[best] - np.logaddexp.reduce(merits[best])).clip(1e-6)
        texts = map(self._network.vocabulary.text_of, self._options[best].tolist())
        return dict(zip(texts, shares.tolist(), strict=True))
