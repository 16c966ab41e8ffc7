"""The solver's inner loops. Atoms are rows here, so a word is rebuilt as `code @ atoms`."""

from typing import NamedTuple

import numpy as np

from mtplug.support.arrays import Doubles, Ints, Singles
from mtplug.support.kernels import inlined, vectorised


class Ties(NamedTuple):
    """Word `w` is tied to `neighbours[starts[w]:starts[w + 1]]`. Each tie is listed both ways."""

    starts: Ints
    neighbours: Ints
    strengths: Singles


class Groups(NamedTuple):
    """Group `g`, the words `members[bounds[g]:bounds[g + 1]]`, has no tie to any other."""

    members: Ints
    bounds: Ints


class Quadratic(NamedTuple):
    """The objective as a function of the codes, while the atoms stand still."""

    slopes: Singles
    """Each word's products with the atoms, less its sparsity penalty. The descent uses it up."""
    grams: Singles
    """For each language, the atoms' products with each other."""
    languages: Ints
    """Each word's place in `grams`."""
    ties: Ties


@inlined
def _subtract(total: Singles, factor: np.float32, row: Singles) -> None:
    for k in range(len(total)):
        total[k] -= factor * row[k]


@inlined
def _sweep(
    code: Singles, slope: Singles, gram: Singles, pull: Singles, tie: np.float32
) -> np.float32:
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


@vectorised
def _descend_group(
    codes: Singles, objective: Quadratic, words: Ints, pull: Singles, tolerance: float, sweeps: int
) -> None:
    slopes, grams, ties = objective.slopes, objective.grams, objective.ties
    for word in words:
        for k in range(len(pull)):
            if codes[word, k] > 0:
                _subtract(slopes[word], codes[word, k], grams[objective.languages[word], k])
    for _ in range(sweeps):
        steepest = np.float32(0)
        for word in words:
            for k in range(len(pull)):
                pull[k] = 0
            tie = np.float32(0)
            for link in range(ties.starts[word], ties.starts[word + 1]):
                tie += ties.strengths[link]
                _subtract(pull, -ties.strengths[link], codes[ties.neighbours[link]])
            gram = grams[objective.languages[word]]
            steepest = max(steepest, _sweep(codes[word], slopes[word], gram, pull, tie))
        if steepest < tolerance:
            break


@vectorised
def descend_codes(
    codes: Singles, objective: Quadratic, groups: Groups, tolerance: float, sweeps: int
) -> None:
    """Sweep over each group's codes, in place, until no slope is steeper than `tolerance`."""
    pull = np.empty(codes.shape[1], np.float32)
    for group in range(len(groups.bounds) - 1):
        words = groups.members[groups.bounds[group] : groups.bounds[group + 1]]
        _descend_group(codes, objective, words, pull, tolerance, sweeps)


@vectorised
def code_products(codes: Singles, vectors: Singles) -> tuple[Singles, Singles]:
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


@vectorised
def descend_atoms(atoms: Singles, usage: Doubles, targets: Doubles, sweeps: int) -> None:
    """Move each atom in turn to its best place within the unit ball."""
    for _ in range(sweeps):
        for k in range(len(atoms)):
            if usage[k, k] > 0:
                best = (targets[k] / usage[k, k]).astype(np.float32)
                for other in range(len(atoms)):
                    if other != k and usage[k, other] > 0:
                        _subtract(best, np.float32(usage[k, other] / usage[k, k]), atoms[other])
                atoms[k] = best / max(1.0, np.sqrt((best * best).sum()))


@vectorised
def disagreement(codes: Singles, ties: Ties) -> float:
    """The objective's link term."""
    starts, neighbours, strengths = ties
    total = 0.0
    for word in range(len(codes)):
        for link in range(starts[word], starts[word + 1]):
            gap = np.float32(0)
            for k in range(codes.shape[1]):
                gap += (codes[word, k] - codes[neighbours[link], k]) ** 2
            total += strengths[link] * gap
    return total / 4
