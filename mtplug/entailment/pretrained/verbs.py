"""Dimensions that only verbs hold, one for each of the commonest English verbs.

No category inherits them, so a phrasal verb that is coded in them entails verbs and not nouns.
"""

from dataclasses import dataclass

import numpy as np

from mtplug.entailment.learning.vectors import regress, unit_rows
from mtplug.support.arrays import Flags, Singles

# Chosen on the half of the dictionaries' verbs that benchmarks/entailment.py names.
_WHITENING = 0.75
_NEIGHBOURS = 50
_TEMPERATURE = 0.2
_NO_VERB, _SURELY_VERB = 0.15, 0.5


@dataclass(frozen=True)
class VerbSpace:
    """Tells how much of a verb a word of any language is, and which English verbs it is near."""

    centre: Singles
    atoms: Singles
    crowding: Singles
    """How near each atom is to verbs in general, which counts against it."""
    detector: Singles
    share_of_verbs: float

    @classmethod
    def learn(cls, vectors: Singles, is_verb: Flags, size: int) -> "VerbSpace":
        """`vectors` are the English words', commonest first. It has at most `size` atoms."""
        verbs = vectors[is_verb]
        centre = verbs.mean(axis=0)
        centred = verbs - centre
        # A few directions, such as that of removal, would otherwise decide most verbs' neighbours.
        spread, axes = np.linalg.eigh(centred.T @ centred)
        damped = axes * (spread / (spread.mean() or 1) + 1) ** -_WHITENING
        atoms = unit_rows(centred[:size] @ damped @ axes.T)
        crowding = np.sort(atoms @ verbs.T)[:, -_NEIGHBOURS:].mean(axis=1) / 2
        detector = regress(vectors, is_verb - is_verb.mean())
        return cls(centre, atoms, crowding, detector, float(is_verb.mean()))

    def verbness(self, vectors: Singles) -> Singles:
        """From 0 for a word that is no verb, to 1."""
        expected = self.share_of_verbs + vectors @ self.detector
        return np.interp(expected, [_NO_VERB, _SURELY_VERB], [0, 1]).astype(np.float32)

    def strengths(self, directions: Singles) -> Singles:
        """How strongly each direction from the centre holds each dimension."""
        closeness = unit_rows(directions) @ self.atoms.T - self.crowding
        strengths: Singles = np.exp(closeness / _TEMPERATURE)
        return strengths
