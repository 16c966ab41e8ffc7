"""The solver's inner loops. Atoms are rows here, so a word is rebuilt as `code @ atoms`."""

import numpy as np

from mtplug.entailment.arrays import Doubles, Floats, Ints
from mtplug.support.kernels import kernel_with

_vectorised = kernel_with(fastmath=True)
# These allocate nothing, so they can take rows of arrays without counting references.
_unowned = kernel_with(fastmath=True, _nrt=False)
_inlined = kernel_with(fastmath=True, inline="always")


@_inlined
def _subtract(total: Floats, factor: np.float32, row: Floats) -> None:
    for k in range(len(total)):
        total[k] -= factor * row[k]


@_inlined
def _sweep(code: Floats, slope: Floats, gram: Floats, pull: Floats, tie: np.float32) -> np.float32:
    """Step along each coordinate of one code. Returns the steepest slope that it met."""
    # Tightly tied words creep towards their optimum in turns; over-relaxing cures that.
    coupling = tie / (1 + tie)
    boost = np.float32(2 / (1 + np.sqrt(1 - coupling * coupling)))
    steepest = np.float32(0)
    for k in range(len(code)):
        if code[k] > 0 or slope[k] + pull[k] > 0:
            downhill = slope[k] + pull[k] - tie * code[k]
            step = max(-code[k], boost * downhill / (gram[k, k] + tie + np.float32(1e-12)))
            code[k] += step
            _subtract(slope, step, gram[k])
            steepest = max(steepest, abs(downhill))
    return steepest


@_unowned
def descend_codes(
    codes: Floats,
    slopes: Floats,
    grams: Floats,
    sides: Ints,
    graph: tuple[Ints, Ints, Floats],
    members: Ints,
    bounds: Ints,
    tolerance: float,
    sweeps: int,
    pull: Floats,
) -> None:
    """Minimise over the codes of each group of linked words, `members[bounds[g]:bounds[g + 1]]`.

    `slopes` comes in as each word's products with the atoms, less its sparsity penalty.
    `pull` is room for K numbers.
    """
    starts, neighbours, ties = graph
    for group in range(len(bounds) - 1):
        words = members[bounds[group] : bounds[group + 1]]
        for word in words:
            for k in range(len(pull)):
                if codes[word, k] > 0:
                    _subtract(slopes[word], codes[word, k], grams[sides[word], k])
        for _ in range(sweeps):
            steepest = np.float32(0)
            for word in words:
                for k in range(len(pull)):
                    pull[k] = 0
                tie = np.float32(0)
                for link in range(starts[word], starts[word + 1]):
                    tie += ties[link]
                    _subtract(pull, -ties[link], codes[neighbours[link]])
                slope = _sweep(codes[word], slopes[word], grams[sides[word]], pull, tie)
                steepest = max(steepest, slope)
            if steepest < tolerance:
                break


@_vectorised
def code_products(codes: Floats, vectors: Floats) -> tuple[Floats, Floats]:
    """`codes.T @ codes` and `codes.T @ vectors`, skipping the zeros."""
    size = codes.shape[1]
    usage = np.zeros((size, size), np.float32)
    targets = np.zeros((size, vectors.shape[1]), np.float32)
    for word in range(len(codes)):
        for k in range(size):
            if codes[word, k] > 0:
                _subtract(usage[k], -codes[word, k], codes[word])
                _subtract(targets[k], -codes[word, k], vectors[word])
    return usage, targets


@_vectorised
def descend_atoms(atoms: Floats, usage: Doubles, targets: Doubles, sweeps: int) -> None:
    """Move each atom in turn to its best place within the unit ball."""
    for _ in range(sweeps):
        for k in range(len(atoms)):
            if usage[k, k] > 0:
                best = (targets[k] / usage[k, k]).astype(np.float32)
                for other in range(len(atoms)):
                    if other != k and usage[k, other] > 0:
                        _subtract(best, np.float32(usage[k, other] / usage[k, k]), atoms[other])
                atoms[k] = best / max(1.0, np.sqrt((best * best).sum()))


@_vectorised
def disagreement(codes: Floats, graph: tuple[Ints, Ints, Floats]) -> float:
    """The objective's link term. The graph lists each link twice."""
    starts, neighbours, ties = graph
    total = 0.0
    for word in range(len(codes)):
        for link in range(starts[word], starts[word + 1]):
            gap = np.float32(0)
            for k in range(codes.shape[1]):
                gap += (codes[word, k] - codes[neighbours[link], k]) ** 2
            total += ties[link] * gap
    return total / 4
