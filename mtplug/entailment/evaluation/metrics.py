"""Judging scores against labels: cross-validated F and accuracy, AUC, and McNemar's test."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr

from mtplug.support.arrays import Doubles, Flags, Ints
from mtplug.support.errors import InputError

FOLDS = 10


@dataclass(frozen=True, eq=False)
class Evaluation:
    """One system's figures on one set of pairs. F and accuracy each have their own threshold."""

    f: float
    accuracy: float
    auc: float
    coverage: float
    correct: Flags
    """For each pair, whether the cross-validated decision that gave `accuracy` was right."""


def _f_score(hits: Ints, accepted: Ints, labels: Flags) -> Doubles:
    return np.asarray(2 * hits / np.maximum(accepted + labels.sum(), 1))


def _accuracy(hits: Ints, accepted: Ints, labels: Flags) -> Doubles:
    return np.asarray((2 * hits - accepted + (~labels).sum()) / len(labels))


_Goal = Callable[[Ints, Ints, Flags], Doubles]


def _best_threshold(scores: Doubles, labels: Flags, goal: _Goal) -> float:
    values, groups = np.unique(scores, return_inverse=True)
    cuts = np.concatenate([[-np.inf], (values[1:] + values[:-1]) / 2, [np.inf]])
    hits, accepted = (
        np.append(np.bincount(members, minlength=len(values))[::-1].cumsum()[::-1], 0)
        for members in (groups[labels], groups)
    )
    return float(cuts[goal(hits, accepted, labels).argmax()])


def _decide(scores: Doubles, labels: Flags, folds: Ints, goal: _Goal) -> Flags:
    """Decide each fold with the threshold that is best on the other folds."""
    decisions = np.zeros(len(scores), bool)
    for fold in np.unique(folds):
        held = folds == fold
        decisions[held] = scores[held] > _best_threshold(scores[~held], labels[~held], goal)
    return decisions


def area_under_curve(scores: Doubles, labels: Flags) -> float:
    """The chance that a positive pair outscores a negative one, ties counting half."""
    negatives = np.sort(scores[~labels])
    below = negatives.searchsorted(scores[labels]) + negatives.searchsorted(scores[labels], "right")
    return float(below.mean() / 2 / len(negatives))


def evaluate(scores: ArrayLike, labels: ArrayLike, *, seed: int = 1) -> Evaluation:
    """Judge scores against labels by F, accuracy and AUC. An unknown pair, NaN, counts as 0."""
    given, truth = np.asarray(scores, float), np.asarray(labels, bool)
    if truth.all() or not truth.any():
        raise InputError(
            f"of {len(truth)} pairs {truth.sum()} are positive",
            remedy="give both positive and negative pairs",
        )
    values = np.nan_to_num(given)
    folds = np.random.default_rng(seed).permutation(len(truth)) % FOLDS
    accepted = _decide(values, truth, folds, _f_score)
    correct = _decide(values, truth, folds, _accuracy) == truth
    f = float(_f_score((accepted & truth).sum(), accepted.sum(), truth))
    coverage = float(1 - np.isnan(given).mean())
    return Evaluation(f, float(correct.mean()), area_under_curve(values, truth), coverage, correct)


def always_yes(labels: Flags) -> Evaluation:
    """Evaluate the baseline that accepts every pair."""
    share = float(labels.mean())
    return Evaluation(2 * share / (1 + share), share, 0.5, 1.0, labels)


def mcnemar(first: Evaluation, second: Evaluation) -> float:
    """Test whether two systems are equally often right on the same pairs: the exact p-value."""
    wins = int((first.correct & ~second.correct).sum())
    losses = int((second.correct & ~first.correct).sum())
    return min(1.0, 2 * float(bdtr(min(wins, losses), wins + losses, 0.5)))
