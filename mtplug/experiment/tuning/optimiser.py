"""Tuning by expected BLEU (Rosti et al. 2010). docs/tuning.md gives the method and its figures.

Each hypothesis of a sentence gets a probability from its score, and L-BFGS raises the BLEU of the
expected counts. Unlike MERT's objective this one is smooth, so runs agree with each other.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from threadpoolctl import ThreadpoolController

from mtplug.evaluation.metrics.formulas import BLEU_ORDERS, WordCounts
from mtplug.experiment.tuning.pool import Pool, Weights
from mtplug.moses.nbest import NBest
from mtplug.support.arrays import Doubles

#: The cost of large weights, for each tuning sentence fewer. It keeps the probabilities soft.
_SHRINKAGE = 0.02
#: The cost of leaving the last weights, near which alone the lists are a good guide.
_CAUTION, _RERANKING_CAUTION = 0.0004, 0.00005
#: A feature that hardly varies is charged as if it varied this much, so its weight stays modest.
_LEAST_SPREAD = 0.3
#: Scores are Moses' times this when probabilities are first drawn from them.
_SHARPNESS = 20.0
_BREVITY_EDGE = 300.0
_JITTER = 0.15
#: Tuning ends when the last pass gained less than this, and the next promises less too.
_SETTLED = 0.1
_TOLERATED_LOSS = 0.2
_LIBRARIES = ThreadpoolController()


class Tuning(NamedTuple):
    """The weights found, their BLEU on the tuning set, and the BLEU of each decoding pass."""

    weights: Weights
    bleu: float
    history: list[float]


def _log_bleu(counts: Doubles) -> tuple[float, Doubles]:
    """The logarithm of BLEU, with the corner of its brevity penalty rounded, and its gradient."""
    gradient = np.zeros_like(counts)
    have, slopes = WordCounts.of(counts + 1e-3), WordCounts.of(gradient[None])
    shortfall = _BREVITY_EDGE * (have.reference_length / have.length - 1)
    value = np.log(have.matches / have.totals).mean() - np.logaddexp(0, shortfall) / _BREVITY_EDGE
    slopes.matches[:] = 1 / (BLEU_ORDERS * have.matches)
    slopes.totals[:] = -1 / (BLEU_ORDERS * have.totals)
    slopes.length[:] += expit(shortfall) * have.reference_length / have.length**2
    return float(value), gradient


def optimise(pool: Pool, last: Doubles, caution: float) -> Doubles:
    """Better weights for the pool, on the scale of `last`, which they stay near."""
    sizes = np.diff(pool.starts, append=len(pool.sentences))
    # With each column in one piece, the products below take half as long.
    features, counts = np.asfortranarray(pool.features), np.asfortranarray(pool.counts)
    means = np.add.reduceat(features, pool.starts) / sizes[:, None]
    centred = features - means.T.repeat(sizes, axis=1).T
    spread = np.hypot(centred.std(axis=0), _LEAST_SPREAD)
    features, untuned = centred / spread, _SHARPNESS * pool.untuned
    origin, shrinkage = _SHARPNESS * last * spread, _SHRINKAGE / len(sizes)
    heading = origin / (np.linalg.norm(origin) or 1)

    def loss(weights: Doubles) -> tuple[float, Doubles]:
        scores = features @ weights + untuned
        shares = np.exp(scores - np.maximum.reduceat(scores, pool.starts).repeat(sizes))
        shares /= np.add.reduceat(shares, pool.starts).repeat(sizes)
        value, slopes = _log_bleu(shares @ counts)
        gains = shares * (counts @ slopes)
        gains -= shares * np.add.reduceat(gains, pool.starts).repeat(sizes)
        # Only the weights' direction decides a translation, so only a turn is charged.
        turn = weights - heading * (weights @ heading)
        cost = shrinkage * weights @ weights + caution * turn @ turn
        return cost - value, 2 * (shrinkage * weights + caution * turn) - gains @ features

    options = {"maxiter": 80, "ftol": 1e-7, "gtol": 1e-6}
    # On such thin matrices further threads only wait for each other, at up to ten times the cost.
    with _LIBRARIES.limit(limits=1, user_api="blas"):
        result = minimize(loss, origin, jac=True, method="L-BFGS-B", options=options)
    found: Doubles = result.x / spread
    return found


def _normalised(vector: Doubles) -> Doubles:
    """Moses' own tuners leave weights with an absolute sum of 1."""
    return vector / (np.abs(vector).sum() or 1)


def tune(
    decode: Callable[[Weights], NBest],
    references: Sequence[str],
    start: Weights,
    *,
    seed: int = 1,
    iterations: int = 10,
) -> Tuning:
    """Decode and optimise by turns, until the weights settle or for `iterations` passes.

    `decode` gives Moses' n-best lists of the tuning set under some weights. The seed jitters the
    first step, so that runs explore different hypotheses.
    """
    pool, random = Pool(references, decode(start), start), np.random.default_rng(seed)
    tried, history = [start], pool.history
    while len(tried) < iterations:
        last = _normalised(pool.vector(tried[-1]))
        # The more lists there are, the further they can be trusted.
        found = _normalised(optimise(pool, last, _CAUTION / len(tried) ** 2))
        promise = pool.bleu_of(found) - pool.bleu_of(last)
        if len(tried) == 1:
            found = _normalised(found * random.lognormal(0, _JITTER, len(found)))
        elif max(history[-1] - max(history[:-1]), promise) < _SETTLED:
            break
        tried.append(start | pool.named(found))
        pool.add(decode(tried[-1]), tried[-1])
    # The last weights rest on the most hypotheses, and a slightly higher BLEU before them is luck.
    good = (n for n, value in enumerate(history) if value >= max(history) - _TOLERATED_LOSS)
    kept = max((number for number in good if history[number] > history[0]), default=0)
    return Tuning(tried[kept], history[kept], history)


def rerank(lists: NBest, references: Sequence[str], start: Weights) -> Tuning:
    """Weights for choosing again within the lists that `start` gave. Nothing is decoded."""
    pool = Pool(references, lists, start)
    first = pool.vector(start)
    found = _normalised(optimise(pool, _normalised(first), _RERANKING_CAUTION))
    best = max(first, found, key=pool.bleu_of)
    return Tuning(pool.named(best), pool.bleu_of(best), pool.history)
