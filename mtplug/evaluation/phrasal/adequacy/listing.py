"""Catching an output that offers several translations of a verb, in the hope that one is right."""

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.phrasal.adequacy.evidence import Evidence
from mtplug.evaluation.phrasal.reading import Reader, Reading
from mtplug.support.arrays import Doubles

_LEAST_UNEXPLAINED = 0.5
_LEAST_SEEN, _LEAST_SHARE, _LEAST_OTHER_MEANING, _MOST_TOGETHER = 0.3, 0.02, 0.6, 0.05
# A word that barely passes is more often part of one translation, as in `rester debout`.
_LEAST_SCORE = 1
_LEAST_SURPLUS, _SHORTEST_RUN = 0.5, 2


def listed(
    reader: Reader, output: Reading, reference: Reading, evidence: Evidence, scores: Doubles
) -> NDArray[np.bool_]:
    """Which words are further translations of the verb, beside the one that scores best.

    They translate nothing else. One alone counts only in an output longer than the reference.
    """
    chosen = output.best(scores)[0][output.uses]
    is_other = np.arange(len(chosen)) != chosen
    spare = is_other & (evidence["unexplained"] > _LEAST_UNEXPLAINED)
    together = reader.glossary.senses.go_together(output.rendering, output.rendering[chosen])
    spare &= (evidence["new"] > 0) & (together < _MOST_TOGETHER)
    surplus = (output.total(output.content) - reference.total(reference.content))[output.uses]
    known = (evidence["seen"] > _LEAST_SEEN) & (output.as_lemma > _LEAST_SHARE)
    known |= (evidence["other_meaning"] > _LEAST_OTHER_MEANING) | (scores > _LEAST_SCORE)
    rivals = spare & known
    rivals &= (surplus > _LEAST_SURPLUS) | (output.total(rivals)[output.uses] > 1)
    # Unknown words give a list away by standing in a row.
    runs = output.uses + np.cumsum(is_other & ~spare & (output.content > _LEAST_UNEXPLAINED))
    beside = spare & (runs == runs[chosen])
    long = np.minimum(output.total(beside)[output.uses], surplus + _LEAST_SURPLUS) >= _SHORTEST_RUN
    found: NDArray[np.bool_] = rivals | (beside & long)
    return found
