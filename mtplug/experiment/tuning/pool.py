"""The hypotheses of all n-best lists so far, with their features and BLEU counts."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.inputs.streams import Stream
from mtplug.evaluation.metrics.conventions import Convention
from mtplug.evaluation.metrics.formulas import BLEU_ORDERS, bleu
from mtplug.evaluation.metrics.statistics import Tokenized
from mtplug.moses.nbest import NBest
from mtplug.support.arrays import Doubles
from mtplug.support.errors import MtplugError

Weights = dict[str, list[float]]


class Pool:
    """Hypotheses in the order of their sentences, beginning with the lists that `weights` gave."""

    def __init__(self, references: Sequence[str], lists: NBest, weights: Weights) -> None:
        self._references = references
        self._widths = {name: values.shape[1] for name, values in lists.features.items()}
        self._known: dict[int, int] = {}
        self._parts: list[tuple[NDArray[np.int64], Doubles, Doubles, Doubles]] = []
        #: The BLEU of the winners of each set of lists that was added.
        self.history: list[float] = []
        self.add(lists, weights)

    def vector(self, weights: Mapping[str, Sequence[float]]) -> Doubles:
        return np.array([value for name in self._widths for value in weights[name]], np.float64)

    def named(self, vector: Doubles) -> Weights:
        parts = np.split(vector, np.cumsum(list(self._widths.values()))[:-1])
        return {name: part.tolist() for name, part in zip(self._widths, parts, strict=True)}

    def add(self, lists: NBest, weights: Weights) -> None:
        winners = {sentence: own.start for sentence, own in lists.lists()}
        if list(winners) != list(range(len(self._references))):
            raise MtplugError("the decoder's n-best lists lack some of the tuning sentences.")
        features = np.hstack([lists.features[name] for name in self._widths])
        keys = zip(lists.sentences.tolist(), lists.texts, map(bytes, features), strict=True)
        count = len(self._known)
        places = np.array([self._known.setdefault(hash(key), len(self._known)) for key in keys])
        distinct, firsts = np.unique(places, return_index=True)
        if len(new := firsts[distinct >= count]):
            untuned = lists.totals[new] - features[new] @ self.vector(weights)
            counts = self._count([lists.texts[at] for at in new], lists.sentences[new].tolist())
            self._parts.append((lists.sentences[new], features[new], untuned, counts))
        sentences, features, untuned, counts = map(np.concatenate, zip(*self._parts, strict=True))
        order = np.argsort(sentences, kind="stable")
        self.sentences, self.features = sentences[order], features[order]
        #: What the features that are not tuned, such as unknown words, add to each score.
        self.untuned, self.counts = untuned[order], counts[order]
        self.starts = np.searchsorted(self.sentences, np.arange(len(self._references)))
        self.history.append(float(bleu(counts[places[list(winners.values())]].sum(axis=0), "exp")))

    def _count(self, texts: list[str], sentences: list[int]) -> Doubles:
        references = Stream("", "", [self._references[number] for number in sentences])
        both = Tokenized.of([references], [Stream("", "", texts)], Convention.choose(None, "none"))
        return both.statistics(BLEU_ORDERS)[:, 0]

    def bleu_of(self, vector: Doubles) -> float:
        """The BLEU of the hypotheses that these weights prefer."""
        scores = self.features @ vector + self.untuned
        best = np.flatnonzero(scores == np.maximum.reduceat(scores, self.starts)[self.sentences])
        winners = best[np.searchsorted(best, self.starts)]
        return float(bleu(self.counts[winners].sum(axis=0), "exp"))
