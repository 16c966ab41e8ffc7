"""From dense vectors and links to a model."""

from dataclasses import asdict
from typing import Any

import numpy as np

from mtplug.entailment.codes import Codes
from mtplug.entailment.learning.links import Links, link_matrix
from mtplug.entailment.learning.settings import Settings
from mtplug.entailment.learning.solver import factorise
from mtplug.entailment.learning.vectors import LENGTH, Vectors, standardise
from mtplug.entailment.model import Model
from mtplug.support.arrays import Doubles, Singles
from mtplug.support.errors import InputError
from mtplug.version import __version__

_TYPICAL_RANK = 5000
_GENERALITY_PER_LOG = 0.3


def generality_from(frequencies: Doubles) -> Singles:
    """Commoner words are broader. Both languages are centred on words of the same rank."""
    typical = np.sort(frequencies)[::-1][min(_TYPICAL_RANK, len(frequencies) // 2)]
    return np.asarray(_GENERALITY_PER_LOG * np.log(frequencies / typical), np.float32)


def _codes(vectors: Vectors, weights: Singles) -> Codes:
    frequencies = vectors.frequencies
    generality = None if frequencies is None else generality_from(frequencies)
    # Eleven significant bits lose nothing that the descent had settled, and compress well.
    return Codes.of(vectors.words, weights.astype(np.float16).astype(np.float32), generality)


def train(
    source: Vectors,
    target: Vectors | None = None,
    links: Links | None = None,
    settings: Settings | None = None,
    *,
    weighted: bool = False,
    threads: int | None = None,
) -> Model:
    """Learn a model from vectors in memory: bilingual, or with `source` alone monolingual.

    Each source word is tied to its heaviest link, or if `weighted` to all in proportion.
    """
    settings = settings or Settings()
    sides, matrix = [source], None
    if target is not None:
        sides.append(target)
        matrix = link_matrix(links or {}, source.vocabulary, target.vocabulary, weighted=weighted)
    elif links:
        raise InputError("links need vectors of the target language too")
    dense = [standardise(side.matrix) for side in sides]
    found = factorise(dense, matrix, settings, threads=threads)
    codes = [_codes(side, weights) for side, weights in zip(sides, found.codes, strict=True)]
    if not all(len(side.weights) for side in codes):
        raise InputError(
            "every code came out empty",
            remedy="lower the sparsity, and check that the vectors differ from word to word",
        )
    record: dict[str, Any] = {
        "mtplug": __version__,
        "settings": asdict(settings) | {"weighted_links": weighted, "row_length": LENGTH},
        "input_widths": [side.matrix.shape[1] for side in sides],
        "links": 0 if matrix is None else matrix.nnz,
        "objectives": found.objectives,
        "converged": bool(found.converged),
    }
    return Model(codes[0], codes[-1], record)
