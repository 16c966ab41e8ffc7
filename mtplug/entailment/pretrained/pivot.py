"""Codes in which a category's dimensions include its members', learnt on English.

An English word's own dimensions come from the sparse solver and from the categories that it
belongs to. A category then gains its members' dimensions, and a word keeps the more dimensions the
broader it is. Words of other languages take theirs from their likeliest English translations.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mtplug.entailment.learning.settings import Settings
from mtplug.entailment.learning.solver import Factorisation, factorise
from mtplug.entailment.learning.vectors import standardise, unit_rows
from mtplug.support.arrays import Ints, Singles, Sparse
from mtplug.support.progress import progress

_WIDTH = 256
_ROWS_AT_ONCE = 1000
# Translation, by the cross-domain similarity local scaling of Conneau et al. (2018).
_NEIGHBOURS = 10
_REFERENCE_WORDS = 4000
_TEMPERATURE = 0.04
# The rest was chosen on the halves of the tuning pairs that benchmarks/entailment.py names.
_CATEGORIES_A_WORD = 6
_POPULARITY_DISCOUNT = 0.3
_MEMBER_WEIGHT = 4.0
_REGRESSION_WEIGHT = 2.0
_OWN_VECTOR_WEIGHT = 2.0
_SHARPNESS = 4
_COMMON_RANK = 5000
_NARROWEST_CODE = 10
_GROWTH = 4.0
_LONGEST_SHARE = 0.25
_BREADTH_OF_EXPRESSIONS = 3.0


class Meanings(NamedTuple):
    """What is known of some words before their codes are cut to length."""

    strengths: Singles
    """Words × dimensions. Each row sums to 1."""
    generality: Singles
    breadth: Singles
    """How far each code may grow. It is the generality, but for expressions."""


def _shares(rows: Singles) -> Singles:
    shares: Singles = rows / np.maximum(rows.sum(axis=1, keepdims=True), 1e-12)
    return shares


def _parts(rows: Singles) -> list[Singles]:
    return np.split(rows, range(_ROWS_AT_ONCE, len(rows), _ROWS_AT_ONCE))


def _relative(rows: Singles) -> Singles:
    relative: Singles = rows / np.maximum(rows.max(axis=1, keepdims=True), 1e-12)
    return relative


def _strongest(rows: Singles, counts: Ints | int) -> Singles:
    """Set all but some of each row's largest values to 0."""
    weakest = np.sort(rows)[np.arange(len(rows)), -np.minimum(counts, rows.shape[1])]
    kept: Singles = rows * (rows >= weakest[:, None])
    return kept


def _memberships(categories: Sparse, size: int) -> Singles:
    """A dimension for each of the largest categories, held by the words that it suits best."""
    members = categories.sum(axis=0)
    largest = np.argsort(-members, kind="stable")[:size]
    telling = categories[:, largest].toarray() / (members[largest] + 1) ** _POPULARITY_DISCOUNT
    return _strongest(telling.astype(np.float32), _CATEGORIES_A_WORD)


def _with_members(own: Singles, categories: Sparse) -> Singles:
    """Add to each dimension of a word how likely that dimension's nouns are to be its members."""
    nouns = _shares(own**2) * (categories.sum(axis=1) > 0)[:, None]
    inherited = categories.T @ nouns / (nouns.sum(axis=0) + 1)
    return _shares(np.sqrt(own) + _MEMBER_WEIGHT * np.sqrt(inherited))


def _generality(vectors: Singles, categories: Sparse) -> Singles:
    """The log of a word's number of members, plus what a ridge regression expects of that.

    The regression speaks for words that the masked model cannot name, being several pieces long.
    """
    counted, nouns = np.log1p(categories.sum(axis=0)), categories.sum(axis=1) > 0
    known, mean = vectors[nouns], counted[nouns].mean()
    gram = known.T @ known + np.eye(known.shape[1])
    expected = mean + vectors @ np.linalg.solve(gram, known.T @ (counted[nouns] - mean)).astype("f")
    return np.asarray(counted + _REGRESSION_WEIGHT * expected, np.float32)


def _resemblance(vectors: Singles, atoms: Singles) -> Singles:
    """Strengths straight from the encoder: how near each vector is to each dimension's atom."""
    return _shares(np.maximum(vectors @ atoms.T, 0) ** _SHARPNESS)


@dataclass(frozen=True)
class Pivot:
    """The English words through which all others get their meanings."""

    vectors: Singles
    atoms: Singles
    """What each dimension stands for, in the encoder's space."""
    meanings: Meanings
    descent: Factorisation

    @classmethod
    def learn(
        cls, encoded: Singles, categories: Sparse, settings: Settings, threads: int | None
    ) -> "Pivot":
        vectors = standardise(encoded, 1)
        axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -_WIDTH:]
        memberships = _memberships(categories, settings.dimensions // 2)
        settings = replace(settings, dimensions=settings.dimensions - memberships.shape[1])
        descent = factorise([standardise(vectors @ axes)], None, settings, threads=threads)
        own = np.hstack([_relative(descent.codes[0]), _relative(memberships)])
        generality = _generality(vectors, categories)
        meanings = Meanings(_with_members(own, categories), generality, generality)
        return cls(vectors, unit_rows(own.T**2 @ vectors), meanings, descent)

    def _translations(self, vectors: Singles, reference: Singles) -> Sparse:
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

    def translate(self, encoded: Singles, start: int = 0) -> Meanings:
        """The meanings of one language's words from `start` on. The commonest come first."""
        every = standardise(encoded, 1)
        vectors = every[start:]
        with progress("Translating into English"):
            translations = self._translations(vectors, every[:_REFERENCE_WORDS])
        strengths = translations @ self.meanings.strengths
        strengths += _OWN_VECTOR_WEIGHT * _resemblance(vectors, self.atoms)
        # A word that is much rarer than its translations is a narrower word for them.
        ranks = translations @ np.arange(len(self.vectors)), np.arange(start, len(every))
        as_common = np.minimum(1, (ranks[0] + _COMMON_RANK) / (ranks[1] + _COMMON_RANK))
        generality = translations @ self.meanings.generality * np.sqrt(as_common, dtype=np.float32)
        return Meanings(_shares(strengths), generality, generality)

    def paraphrase(self, contrasts: Singles) -> Meanings:
        """The meanings of expressions, which are less sure than a word's and so get long codes."""
        typical = np.full(len(contrasts), np.median(self.meanings.generality), np.float32)
        breadth = np.full_like(typical, _BREADTH_OF_EXPRESSIONS)
        # The categories, whose dimensions come last, are those of nouns.
        solved = np.arange(len(self.atoms)) < len(self.descent.atoms[0])
        strengths = _resemblance(unit_rows(contrasts), self.atoms * solved[:, None])
        return Meanings(strengths, typical, breadth)


def cut_codes(meanings: Meanings) -> Sparse:
    """Keep each word's strongest dimensions: the broader the word, the more."""
    longest = math.ceil(_LONGEST_SHARE * meanings.strengths.shape[1])
    wanted = _NARROWEST_CODE * (1 + _GROWTH * np.maximum(meanings.breadth, 0))
    kept = _shares(_strongest(meanings.strengths, np.minimum(wanted.astype(int), longest)))
    # Long codes get light weights, so that the narrow words head each dimension's list.
    codes = kept * (_NARROWEST_CODE / wanted)[:, None]
    return sparse.csr_array(codes.astype(np.float16).astype(np.float32))
