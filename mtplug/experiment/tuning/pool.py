"""The hypotheses of all n-best lists so far, with their features and BLEU counts."""

import re
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.inputs.streams import Stream
from mtplug.evaluation.metrics.conventions import Convention
from mtplug.evaluation.metrics.formulas import BLEU_ORDERS, bleu
from mtplug.evaluation.metrics.statistics import Tokenized
from mtplug.support.errors import MtplugError

Doubles = NDArray[np.float64]
Weights = dict[str, list[float]]
_FEATURE_NAME = re.compile(rb"(\S+)= ")


class Pool:
    """Hypotheses in the order of their sentences. Only features that Moses lists are tuned."""

    def __init__(
        self,
        references: Sequence[str],
        start: Mapping[str, Sequence[float]],
        frozen: Collection[str],
    ) -> None:
        self._references, self._frozen = references, frozen
        self._widths = {name: len(values) for name, values in start.items()}
        self._known: dict[tuple[bytes, ...], int] = {}
        self._parts: list[tuple[NDArray[np.int64], Doubles, Doubles, Doubles]] = []
        self.names: list[str] = []

    def vector(self, weights: Mapping[str, Sequence[float]]) -> Doubles:
        return np.array([value for name in self.names for value in weights[name]], np.float64)

    def named(self, vector: Doubles) -> Weights:
        ends = np.cumsum([self._widths[name] for name in self.names])
        parts = np.split(vector, ends[:-1])
        return {name: part.tolist() for name, part in zip(self.names, parts, strict=True)}

    def add(self, nbest: bytes, weights: Mapping[str, Sequence[float]]) -> float:
        """Take in the n-best lists that these weights gave, and return their winners' BLEU."""
        rows = [line.split(b"|||")[:4] for line in nbest.split(b"\n") if line.strip()]
        if {int(row[0]) for row in rows} != set(range(len(self._references))):
            raise MtplugError("the decoder's n-best lists lack some of the tuning sentences.")
        if not self.names:
            listed = (name.decode() for name in _FEATURE_NAME.findall(rows[0][2]))
            self.names = [n for n in listed if n in self._widths and n not in self._frozen]
        winners: dict[int, int] = {}
        new = []
        for row in rows:
            place = self._known.setdefault(key := tuple(row[:3]), count := len(self._known))
            winners.setdefault(int(key[0]), place)
            if place == count:
                new.append(row)
        if new:
            self._parts.append(self._read(new, self.vector(weights)))
        sentences, features, untuned, counts = map(np.concatenate, zip(*self._parts, strict=True))
        order = np.argsort(sentences, kind="stable")
        self.sentences, self.features = sentences[order], features[order]
        #: What the features that are not tuned, such as unknown words, add to each score.
        self.untuned, self.counts = untuned[order], counts[order]
        self.starts = np.searchsorted(self.sentences, np.arange(len(self._references)))
        return float(bleu(counts[list(winners.values())].sum(axis=0), "exp"))

    def _read(
        self, rows: list[list[bytes]], weights: Doubles
    ) -> tuple[NDArray[np.int64], Doubles, Doubles, Doubles]:
        sentences = np.array([int(row[0]) for row in rows])
        groups = (
            rb"%s=((?: \S+){%d})" % (re.escape(name.encode()), self._widths[name])
            for name in self.names
        )
        values = re.compile(rb".*?".join(groups))
        found = (match.groups() for row in rows if (match := values.search(row[2])))
        features = np.loadtxt(map(b"".join, found), ndmin=2)
        totals = np.array([float(row[3]) for row in rows])
        texts = Stream("", "", [row[1].decode(errors="replace") for row in rows])
        references = Stream("", "", [self._references[number] for number in sentences.tolist()])
        counted = Tokenized.of([references], [texts], Convention.choose(tokenize="none"))
        return (
            sentences,
            features,
            totals - features @ weights,
            counted.statistics(BLEU_ORDERS)[:, 0],
        )

    def bleu_of(self, vector: Doubles) -> float:
        """The BLEU of the hypotheses that these weights prefer."""
        scores = self.features @ vector + self.untuned
        best = np.flatnonzero(scores == np.maximum.reduceat(scores, self.starts)[self.sentences])
        winners = best[np.searchsorted(best, self.starts)]
        return float(bleu(self.counts[winners].sum(axis=0), "exp"))
