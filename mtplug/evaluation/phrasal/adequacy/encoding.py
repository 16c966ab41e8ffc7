"""Further evidence from a pretrained multilingual encoder, for those who have only a test set."""

from collections.abc import Iterator, Sequence
from statistics import fmean

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from mtplug.evaluation.phrasal.adequacy.evidence import Evidence, Wanted
from mtplug.evaluation.phrasal.learning.spelling import NO_PREFIX
from mtplug.evaluation.phrasal.reading import Reader, Reading
from mtplug.evaluation.phrasal.source import positions
from mtplug.evaluation.phrasal.words import fold, target_tokens
from mtplug.support.arrays import Doubles
from mtplug.support.encoders import Encoder, Rows

DEFAULT_ENCODER = "sentence-transformers/LaBSE"

# Words match their translations best some way below the top layer.
_DEPTH = 2 / 3
_SHARPNESS, _ENCODER_SHARE, _LEAST_SPAN, _VERY_NEAR = 9.0, 0.9, 0.01, 0.8


def _unit(vectors: NDArray[np.floating]) -> Rows:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.asarray(vectors / np.where(lengths, lengths, 1), np.float32)


class Encoding:
    """The source as the encoder sees it, with its phrasal verbs and without their particles."""

    def __init__(self, name: str, reader: Reader, reference: Reading) -> None:
        self._encoder = Encoder(name)
        self._layer = round(_DEPTH * self._encoder.model.config.num_hidden_layers)
        self._cache: dict[tuple[str, ...], Rows] = {}
        self._pvs = {use: pv for use, (at, pv) in enumerate(reader.uses) if at in reader.short}
        whole = [list(map(fold, reader.source.words(reader.uses[use][0]))) for use in self._pvs]
        bare = [
            [word for at, word in enumerate(words) if at not in pv.particles]
            for words, pv in zip(whole, self._pvs.values(), strict=True)
        ]
        self._english = dict(zip(self._pvs, self._embed(whole), strict=True))
        self._bare = dict(zip(self._pvs, self._embed(bare), strict=True))
        # Encoders and languages differ in their cosines, so unrelated words are put at 0, and a
        # word's best match at 1.
        cosines = [
            vectors @ _unit(self._english[use]).T for use, _, vectors in self._lines(reference)
        ]
        self._zero = fmean([float(np.median(one)) for one in cosines] or [0])
        best = fmean([float(one.max(axis=1).mean()) for one in cosines] or [1])
        self._span = max(best - self._zero, _LEAST_SPAN)

    def _embed(self, sentences: Sequence[Sequence[str]]) -> list[Rows]:
        new = [one for one in dict.fromkeys(map(tuple, sentences)) if one not in self._cache]
        self._cache.update(zip(new, self._encoder.embed_tokens(new, self._layer), strict=True))
        return [self._cache[tuple(one)] for one in sentences]

    def _lines(self, reading: Reading) -> Iterator[tuple[int, slice, Rows]]:
        """For each use with a translation, the rows of its words and their unit vectors."""
        text, uses = reading.text, np.unique(reading.uses).tolist()
        tokens = self._embed([target_tokens(reading.lines[use]) for use in uses])
        for use, vectors in zip(uses, tokens, strict=True):
            rows = slice(*text.words.offsets[use : use + 2])
            prefixes = text.prefixes[rows]
            detached = np.where(prefixes[:, None] == NO_PREFIX, 0, vectors[prefixes])
            yield use, rows, _unit(vectors[text.places[rows]] + detached)

    def _closeness(self, ours: Rows, theirs: Rows) -> Doubles:
        return np.divide(ours @ _unit(theirs).T - self._zero, self._span, dtype=np.float64)

    def realigned(self, reading: Reading) -> Reading:
        """Blend the aligner's links with those of words that are each other's best match."""
        own, elsewhere = np.zeros((2, len(reading.uses)))
        for use, rows, vectors in self._lines(reading):
            closeness = self._closeness(vectors, self._english[use])
            links = np.sqrt(softmax(_SHARPNESS * closeness, 0) * softmax(_SHARPNESS * closeness, 1))
            own[rows] = links[:, positions(self._pvs[use])].sum(axis=1)
            elsewhere[rows] = links.sum(axis=1) - own[rows]
        return reading._replace(
            own=reading.own + _ENCODER_SHARE * (own.clip(0, 1) - reading.own),
            elsewhere=reading.elsewhere
            + _ENCODER_SHARE * (elsewhere.clip(0, 1) - reading.elsewhere),
        )

    def gather(self, output: Reading, wanted: Wanted) -> Evidence:
        """How close each word is to the reference's words, the phrasal verb and the bare verb."""
        references = {
            use: wanted.weights[use] @ vectors.take(wanted.rows[use] - rows.start, 0, mode="clip")
            for use, rows, vectors in self._lines(wanted.reading)
        }
        ours, theirs = np.zeros((2, 3, len(output.uses)))
        for use, rows, vectors in self._lines(output):
            if use in references:
                pv = self._pvs[use]
                lemma = self._english[use][[pv.verb, pv.particles[0]]].sum(axis=0)
                anchors = np.stack([references[use], lemma, self._bare[use][pv.verb]])
                ours[:, rows] = self._closeness(vectors, anchors).T
                theirs[:, rows] = self._closeness(_unit(anchors[:1]), anchors).T
        to_reference, to_lemma, to_verb = ours
        _, reference_to_lemma, reference_to_verb = theirs
        leaning = (to_verb - to_lemma) - (reference_to_verb - reference_to_lemma)
        return {
            "near_reference": to_reference,
            "very_near_reference": (to_reference - _VERY_NEAR).clip(0),
            "near_lemma": to_lemma,
            "more_literal": leaning.clip(0),
            "reference_near_lemma": reference_to_lemma,
        }
