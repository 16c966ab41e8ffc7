"""Codes in which a category's dimensions include its members', learnt on English.

An English word's own dimensions come from the sparse solver and from the categories that it
belongs to. A category then gains its members' dimensions, and a word keeps the more dimensions the
broader it is. Words of other languages take theirs from their likeliest English translations.
Verbs also hold dimensions of their own, and expressions hold only those.
"""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from mtplug.entailment.learning.settings import Settings
from mtplug.entailment.learning.solver import Factorisation, factorise
from mtplug.entailment.learning.vectors import regress, standardise, unit_rows
from mtplug.entailment.pretrained.verbs import VerbSpace
from mtplug.support.arrays import Flags, Ints, Singles, Sparse
from mtplug.support.progress import progress

_WIDTH = 256
_ROWS_AT_ONCE = 1000
# Translation, by the cross-domain similarity local scaling of Conneau et al. (2018).
_NEIGHBOURS = 10
_REFERENCE_WORDS = 4000
_TEMPERATURE = 0.04
# The rest was chosen on the halves of the tuning pairs that benchmarks/entailment.py names.
_CATEGORIES_A_WORD = 6
_CONFIDENCE = 1.5
_MEMBER_WEIGHT = 4.0
_REGRESSION_WEIGHT = 2.0
_OWN_VECTOR_WEIGHT = 2.0
_SHARPNESS = 4
_COMMON_RANK = 5000
_NARROWEST_CODE = 10
_GROWTH, _ACCELERATION = 2.0, 1.5
_LONGEST_SHARE = 0.25
_SHARE_OF_A_VERB = 0.25
# An expression is narrower than a plain verb.
_VERBNESS_OF_EXPRESSIONS = 0.375
_GENERALITY_OF_EXPRESSIONS = -1.0


class Meanings(NamedTuple):
    """What is known of some words before their codes are cut to length."""

    strengths: Singles
    """Words × dimensions. Each row sums to 1."""
    generality: Singles
    verb_strengths: Singles
    """Words × the dimensions of verbs."""
    verbness: Singles
    """How many of those a word keeps, where a plain verb has 1."""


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
    kept: Singles = rows * (rows >= np.where(counts, weakest, np.inf)[:, None])
    return kept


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
    mean = counted[nouns].mean()
    expected = mean + vectors @ regress(vectors[nouns], counted[nouns] - mean)
    return np.asarray(counted + _REGRESSION_WEIGHT * expected, np.float32)


def _resemblance(vectors: Singles, atoms: Singles) -> Singles:
    """Strengths straight from the encoder: how near each vector is to each dimension's atom."""
    return _shares(np.maximum(vectors @ atoms.T, 0) ** _SHARPNESS)


def _as_verbs(vectors: Singles, verbs: VerbSpace) -> tuple[Singles, Singles]:
    return verbs.strengths(vectors - verbs.centre), verbs.verbness(vectors)


@dataclass(frozen=True)
class Pivot:
    """The English words through which all others get their meanings."""

    vectors: Singles
    atoms: Singles
    """What each dimension stands for, in the encoder's space."""
    verbs: VerbSpace
    meanings: Meanings
    descent: Factorisation

    @classmethod
    def learn(
        cls,
        encoded: Singles,
        categories: Sparse,
        is_verb: Flags,
        settings: Settings,
        threads: int | None,
    ) -> "Pivot":
        """Verbs, categories and the solver each get a third of the dimensions."""
        vectors, third = standardise(encoded, 1), settings.dimensions // 3
        verbs = VerbSpace.learn(vectors, is_verb, third)
        largest = np.argsort(-categories.sum(axis=0), kind="stable")[:third]
        solved = settings.dimensions - len(verbs.atoms) - len(largest)
        axes = np.linalg.eigh(vectors.T @ vectors).eigenvectors[:, -_WIDTH:]
        descent = factorise(
            [standardise(vectors @ axes)],
            None,
            replace(settings, dimensions=solved),
            threads=threads,
        )
        confident = categories.power(_CONFIDENCE)
        memberships = _strongest(confident[:, largest].toarray(), _CATEGORIES_A_WORD)
        own = np.hstack([_relative(descent.codes[0]), _relative(memberships)])
        strengths = _with_members(own, confident)
        # Half of a category's weight is on its own dimension, which tells members from strangers.
        strengths[largest, solved + np.arange(len(largest))] += 1
        meanings = Meanings(
            _shares(strengths), _generality(vectors, categories), *_as_verbs(vectors, verbs)
        )
        return cls(vectors, unit_rows(own.T**2 @ vectors), verbs, meanings, descent)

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
        for rows, part in zip(_parts(strengths), _parts(vectors), strict=True):
            rows[:] = _shares(rows + _OWN_VECTOR_WEIGHT * _resemblance(part, self.atoms))
        # A word that is much rarer than its translations is a narrower word for them.
        ranks = translations @ np.arange(len(self.vectors)), np.arange(start, len(every))
        as_common = np.minimum(1, (ranks[0] + _COMMON_RANK) / (ranks[1] + _COMMON_RANK))
        generality = translations @ self.meanings.generality * np.sqrt(as_common, dtype=np.float32)
        # Generality is that of English nouns: `boire` is not as broad as `a drink`.
        verb_strengths, verbness = _as_verbs(vectors, self.verbs)
        return Meanings(strengths, generality * (1 - verbness**2 / 2), verb_strengths, verbness)

    def express(self, contrasts: Singles) -> Meanings:
        """The meanings of expressions, from what sets each apart from its first word."""
        each = np.ones(len(contrasts), np.float32)
        return Meanings(
            np.zeros((len(contrasts), len(self.atoms)), np.float32),
            _GENERALITY_OF_EXPRESSIONS * each,
            self.verbs.strengths(contrasts),
            _VERBNESS_OF_EXPRESSIONS * each,
        )


def _cut(
    strengths: Singles, generality: Singles, verb_strengths: Singles, verbness: Singles
) -> Sparse:
    longest = math.ceil(_LONGEST_SHARE * strengths.shape[1])
    breadth = 1 + _GROWTH * np.maximum(generality, 0) ** _ACCELERATION
    lengths = np.minimum((_NARROWEST_CODE * breadth).astype(int), longest)
    of_verbs = np.rint(_SHARE_OF_A_VERB * verb_strengths.shape[1] * verbness).astype(int)
    as_word = _shares(_strongest(strengths, lengths))
    # A broad word such as `plant` is above all a noun.
    as_verb = _shares(_strongest(verb_strengths, of_verbs)) * (verbness**2 / breadth)[:, None]
    # With light weights in long codes, LIN asks mostly how much of the narrower word is included.
    codes = _shares(np.hstack([as_word, as_verb])) / np.sqrt(breadth)[:, None]
    # Rounded weights compress to a smaller file.
    return sparse.csr_array(codes.astype(np.float16).astype(np.float32))


def cut_codes(meanings: Meanings) -> Sparse:
    """Keep each word's strongest dimensions: the broader the word, the more."""
    return sparse.vstack(list(map(_cut, *map(_parts, meanings))), format="csr")
