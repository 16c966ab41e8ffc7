"""The hypotheses of all n-best lists so far, with their features and BLEU counts."""

from collections.abc import Mapping, Sequence

import numpy as np

from mtplug.evaluation.metrics.conventions import Convention
from mtplug.evaluation.metrics.formulas import BLEU_ORDERS, bleu
from mtplug.evaluation.metrics.statistics import Tokenized
from mtplug.moses.nbest import NBest
from mtplug.moses.table.fields import Words, words_of
from mtplug.support.arrays import Doubles, Ints
from mtplug.support.errors import MtplugError
from mtplug.support.hashing import ABSENT, HashIndex, run_hashes
from mtplug.support.segments import Segments

Weights = dict[str, list[float]]


class Pool:
    """Hypotheses in the order of their sentences, beginning with the lists that `weights` gave."""

    def __init__(self, references: Sequence[str], lists: NBest, weights: Weights) -> None:
        words = words_of(references)
        self._vocabulary, self._size = HashIndex(words.hashes), len(references)
        self._references = self._numbered(words)
        self._widths = {name: values.shape[1] for name, values in lists.features.items()}
        self._keys = np.empty(0, np.int64)
        self._parts: list[tuple[Ints, Doubles, Doubles, Doubles]] = []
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
        if list(winners) != list(range(self._size)):
            raise MtplugError("the decoder's n-best lists lack some of the tuning sentences.")
        features = np.hstack([lists.features[name] for name in self._widths])
        words = lists.words()
        texts = run_hashes(words.hashes, words.counts)
        parts = np.column_stack((lists.sentences, texts, features.view(np.int64)))
        keys = run_hashes(parts.ravel(), np.full(len(parts), parts.shape[1], np.int32))
        is_first = HashIndex(keys).places(keys) == np.arange(len(keys))
        if len(new := np.flatnonzero(is_first & (HashIndex(self._keys).places(keys) == ABSENT))):
            untuned = lists.totals[new] - features[new] @ self.vector(weights)
            counts = self._count(self._numbered(words), new, lists.sentences[new])
            self._parts.append((lists.sentences[new], features[new], untuned, counts))
            self._keys = np.append(self._keys, keys[new])
        places = HashIndex(self._keys).places(keys[list(winners.values())])
        sentences, features, untuned, counts = map(np.concatenate, zip(*self._parts, strict=True))
        order = np.argsort(sentences, kind="stable")
        self.sentences, self.features = sentences[order], features[order]
        #: What the features that are not tuned, such as unknown words, add to each score.
        self.untuned, self.counts = untuned[order], counts[order]
        self.starts = np.searchsorted(self.sentences, np.arange(self._size))
        self.history.append(float(bleu(counts[places].sum(axis=0), "exp")))

    def _count(self, hypotheses: Segments, rows: Ints, sentences: Ints) -> Doubles:
        """The nth hypotheses of all sentences are scored as one output, against one reference."""
        ranks, size = np.arange(len(rows)) - sentences.searchsorted(sentences), self._size
        grid = np.zeros((ranks.max() + 1, size), np.int64)  # Any hypothesis may fill a gap.
        grid[ranks, sentences] = rows
        laid_out = hypotheses.take(grid.ravel())
        outputs = [laid_out.cut(start, start + size) for start in range(0, grid.size, size)]
        present, convention = np.ones((size, 1), np.bool_), Convention.choose(None, "none")
        both = Tokenized([self._references], outputs, present, {}, convention)
        counts: Doubles = both.statistics(BLEU_ORDERS)[sentences, ranks]
        return counts

    def _numbered(self, words: Words) -> Segments:
        """A word's number is its first place in the references, from 1, or else 0."""
        return Segments.of(self._vocabulary.places(words.hashes) - ABSENT, words.counts)

    def bleu_of(self, vector: Doubles) -> float:
        """The BLEU of the hypotheses that these weights prefer."""
        scores = self.features @ vector + self.untuned
        best = np.flatnonzero(scores == np.maximum.reduceat(scores, self.starts)[self.sentences])
        winners = best[np.searchsorted(best, self.starts)]
        return float(bleu(self.counts[winners].sum(axis=0), "exp"))
