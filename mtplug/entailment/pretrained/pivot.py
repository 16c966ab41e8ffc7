"""Codes in which a category's dimensions include its members', learnt on English.

The sparse solver gives each English word dimensions of its own. A category gains its members'
dimensions, and a word keeps the more dimensions the broader it is. Words of other languages take
theirs from their likeliest English translations.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mtplug.entailment.arrays import Floats, Sparse
from mtplug.entailment.learning.settings import Settings
from mtplug.entailment.learning.solver import Factorisation, factorise
from mtplug.entailment.learning.vectors import standardise, unit_rows
from mtplug.support.progress import progress

_WIDTH = 256
_ROWS_AT_ONCE = 1000
# Translation, by the cross-domain similarity local scaling of Conneau et al. (2018).
_NEIGHBOURS = 10
_REFERENCE_WORDS = 4000
_TEMPERATURE = 0.04
# The rest was chosen on the halves of the tuning pairs that benchmarks/entailment.py names.
_MEMBER_WEIGHT = 4.0
_OWN_VECTOR_WEIGHT = 1.5
_NARROWEST_CODE = 10
_GROWTH = 3.0
_BREADTH_OF_EXPRESSIONS = 4.0


class Meanings(NamedTuple):
    """What is known of some words before their codes are cut to length."""

    strengths: Floats
    """Words × dimensions. Each row sums to 1."""
    generality: Floats
    breadth: Floats
    """How far each code may grow. It is the generality, but for expressions."""


def _shares(rows: Floats) -> Floats:
    shares: Floats = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-12)
    return shares


def _parts(rows: Floats) -> list[Floats]:
    return np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))


def _with_members(own: Floats, categories: Sparse) -> Floats:
    """Add to each dimension of a word how likely that dimension's nouns are to be its members."""
    nouns = _shares(own**2) * (categories.sum(axis=1) > 0)[:, None]
    inherited = categories.T @ nouns / (nouns.sum(axis=0) + 1)
    relative = own / np.maximum(own.max(axis=1, keepdims=True), 1e-12)
    return _shares(np.sqrt(relative) + _MEMBER_WEIGHT * np.sqrt(inherited))


def _generality(vectors: Floats, categories: Sparse) -> Floats:
    """The log of a word's number of members, plus what a ridge regression expects of that.

    The regression speaks for words that the masked model cannot name, being several pieces long.
    """
    counted, nouns = np.log1p(categories.sum(axis=0)), categories.sum(axis=1) > 0
    known, mean = vectors[nouns], counted[nouns].mean()
    gram = known.T @ known + np.eye(known.shape[1])
    expected = mean + vectors @ np.linalg.solve(gram, known.T @ (counted[nouns] - mean)).astype("f")
    return np.asarray(counted + expected, np.float32)


@dataclass(frozen=True)
class Pivot:
    """The English words through which all others get their meanings."""

    vectors: Floats
    atoms: Floats
    """What each dimension stands for, in the encoder's space."""
    meanings: Meanings
    descent: Factorisation

    @classmethod
    def learn(
        cls, encoded: Floats, categories: Sparse, settings: Settings, threads: int | None
    ) -> "Pivot":
        vectors = standardise(encoded, 1)
        axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -_WIDTH:]
        descent = factorise([standardise(vectors @ axes)], None, settings, threads=threads)
        generality = _generality(vectors, categories)
        meanings = Meanings(_with_members(descent.codes[0], categories), generality, generality)
        return cls(vectors, descent.atoms[0] @ axes.T, meanings, descent)

    def _translations(self, vectors: Floats, reference: Floats) -> Sparse:
        """Shares of each word's nearest English words, discounting those near to everything."""
        count = min(_NEIGHBOURS, len(reference), len(self.vectors))
        crowding = [
            np.partition(part @ reference.T, -count)[:, -count:].mean(axis=1)
            for part in _parts(self.vectors)
        ]
        discount, blocks = np.concatenate(crowding) / 2, []
        for part in _parts(vectors):
            closeness = part @ self.vectors.T - discount
            nearest = np.argpartition(closeness, -count)[:, -count:]
            shares = _shares(np.exp(np.take_along_axis(closeness, nearest, 1) / _TEMPERATURE))
            cells = shares.ravel(), nearest.ravel(), np.arange(len(part) + 1) * count
            blocks.append(sparse.csr_array(cells, shape=closeness.shape))
        return sparse.vstack(blocks, format="csr")

    def _resemblance(self, vectors: Floats) -> Floats:
        """Strengths straight from the encoder: how near each vector is to each dimension's atom."""
        return _shares(np.maximum(vectors @ self.atoms.T, 0) ** 4)

    def translate(self, encoded: Floats, start: int = 0) -> Meanings:
        """The meanings of one language's words from `start` on. The commonest come first."""
        every = standardise(encoded, 1)
        vectors = every[start:]
        with progress("Translating into English"):
            translations = self._translations(vectors, every[:_REFERENCE_WORDS])
        strengths = translations @ self.meanings.strengths
        strengths += _OWN_VECTOR_WEIGHT * self._resemblance(vectors)
        generality = translations @ self.meanings.generality
        return Meanings(_shares(strengths), generality, generality)

    def paraphrase(self, contrasts: Floats) -> Meanings:
        """The meanings of expressions, which are less sure than a word's and so get long codes."""
        typical = np.full(len(contrasts), np.median(self.meanings.generality), np.float32)
        breadth = np.full_like(typical, _BREADTH_OF_EXPRESSIONS)
        return Meanings(self._resemblance(unit_rows(contrasts)), typical, breadth)


def cut_codes(meanings: Meanings) -> Sparse:
    """Keep each word's strongest dimensions: the broader the word, the more, and up to half."""
    strengths = meanings.strengths
    wanted = _NARROWEST_CODE * (1 + _GROWTH * np.maximum(meanings.breadth, 0))
    lengths = np.minimum(wanted.astype(int), (strengths.shape[1] + 1) // 2)
    weakest = np.sort(strengths)[np.arange(len(strengths)), -lengths]
    kept = _shares(strengths * (strengths >= weakest[:, None]))
    # Long codes get light weights, so that the narrow words head each dimension's list.
    codes = kept * (_NARROWEST_CODE / wanted)[:, None]
    return sparse.csr_array(codes.astype(np.float16).astype(np.float32))
