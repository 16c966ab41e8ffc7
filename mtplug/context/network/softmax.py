"""Learning a choice among very many items from a few of them: a sampled softmax.

The right item competes with its group's commonest items, with a window of the group's others, and
with a sample of all items that the batch shares. Each is weighted by its chance of being drawn.
"""

from typing import NamedTuple

import numpy as np

from mtplug.context.network.layers import Learner, sum_pieces
from mtplug.support.arrays import Numbers, Singles
from mtplug.support.kernels import kernel, vectorised

_COMMONEST, _WINDOW, _SHARED = 10, 10, 160
_RIVALS = 1 + _COMMONEST + _WINDOW
_ABSENT = -1
_NEVER = np.float32(-40)
_RATE, _DAMPING = 0.04, 0.1


class Groups(NamedTuple):
    """Group g's items are `members[begin[g]:begin[g + 1]]`, commonest first."""

    begin: Numbers
    members: Numbers

    @classmethod
    def tally(cls, groups: Numbers, items: Numbers, size: int) -> "Groups":
        span = int(items.max()) + 1
        pairs, uses = np.unique(groups.astype(np.int64) * span + items, return_counts=True)
        group, item = np.divmod(pairs, span)
        begin = np.searchsorted(group, np.arange(size + 1))
        return cls(begin.astype(np.int32), item[np.lexsort((-uses, group))].astype(np.int32))

    def of(self, group: int) -> Numbers:
        return self.members[self.begin[group] : self.begin[group + 1]]


@kernel
def _draw(
    right: Numbers, group_of: Numbers, groups: Groups, shared: Numbers, turn: int, slot_of: Numbers
) -> tuple[Numbers, Numbers, Singles]:
    """The items in play, shared ones first; each case's rivals among them; their log weights."""
    items = np.empty(len(shared) + len(right) * _RIVALS, np.int32)
    slots = np.full((len(right), _RIVALS), _ABSENT, np.int32)
    weights = np.zeros((len(right), _RIVALS), np.float32)
    count = len(shared)
    for slot in range(count):
        items[slot], slot_of[shared[slot]] = shared[slot], slot
    for case in range(len(right)):
        first = groups.begin[group_of[case]]
        size = groups.begin[group_of[case] + 1] - first
        weight = weights[case, 0] = np.log(max(size - _COMMONEST, _WINDOW) / _WINDOW)
        for rival in range(min(size + 1, _RIVALS)):
            item = right[case]
            if rival > _COMMONEST:
                place = _COMMONEST + (turn + rival) % (size - _COMMONEST)
                item, weights[case, rival] = groups.members[first + place], weight
            elif rival:
                item = groups.members[first + rival - 1]
                if item == right[case]:
                    weights[case, 0] = 0
            if rival == 0 or item != right[case]:
                if slot_of[item] == _ABSENT:
                    items[count], slot_of[item] = item, count
                    count += 1
                slots[case, rival] = slot_of[item]
    for slot in range(count):
        slot_of[items[slot]] = _ABSENT
    return items[:count], slots, weights


@vectorised
def _score_rivals(
    queries: Singles,
    vectors: Singles,
    priors: Singles,
    slots: Numbers,
    own: Singles,
    shared: Singles,
) -> None:
    """Add each rival's score to `own`, and keep it from counting again among the `shared`."""
    for case in range(len(queries)):
        query = queries[case]
        for rival in range(_RIVALS):
            slot = slots[case, rival]
            if slot == _ABSENT:
                own[case, rival] = _NEVER
                continue
            vector, score = vectors[slot], priors[slot]
            for at in range(len(query)):
                score += query[at] * vector[at]
            own[case, rival] += score
            if slot < shared.shape[1]:
                shared[case, slot] = _NEVER


@vectorised
def _add_gradients(
    queries: Singles,
    vectors: Singles,
    slots: Numbers,
    errors: Singles,
    for_queries: Singles,
    for_vectors: Singles,
) -> None:
    for case in range(len(queries)):
        query, for_query = queries[case], for_queries[case]
        for rival in range(_RIVALS):
            slot, error = slots[case, rival], errors[case, rival]
            if slot != _ABSENT and abs(error) > 1e-3:
                vector, for_vector = vectors[slot], for_vectors[slot]
                for at in range(len(query)):
                    for_query[at] += error * vector[at]
                for at in range(len(query)):
                    for_vector[at] += error * query[at]


class SampledSoftmax:
    """Items have `pieces` in `table`, and fixed `priors`. `taken` are the corpus' choices.

    A cost of `pull` times the squared log of the sum draws scores towards log probabilities, so
    that they need no normalising later (Devlin et al. 2014).
    """

    def __init__(
        self,
        table: Singles,
        pieces: Numbers,
        priors: Singles,
        groups: Groups,
        taken: Numbers,
        pull: float,
    ) -> None:
        self._table, self._pieces, self._priors = table, pieces, priors
        self._groups, self._pull = groups, pull
        chances = np.bincount(taken, minlength=len(pieces)) ** 0.75
        chances /= chances.sum()
        self._cumulative = chances.cumsum()[:-1]
        self._weights = -np.log(1e-12 - np.expm1(-_SHARED * chances)).astype(np.float32)
        self._slot_of = np.full(len(pieces), _ABSENT, np.int32)

    def learn(
        self, queries: Singles, right: Numbers, group_of: Numbers, learner: Learner
    ) -> tuple[float, Singles]:
        """Improve the table. Return the summed loss, and its gradient for the queries."""
        drawn = self._cumulative.searchsorted(learner.random.random(_SHARED))
        common = np.unique(drawn).astype(np.int32)
        turn = int(learner.random.integers(1 << 30))
        items, slots, own = _draw(right, group_of, self._groups, common, turn, self._slot_of)
        pieces, priors, right_weight = self._pieces[items], self._priors[items], own[:, 0].copy()
        vectors = sum_pieces(self._table, pieces)
        shared = queries @ vectors[: len(common)].T
        shared += priors[: len(common)] + self._weights[common]
        _score_rivals(queries, vectors, priors, slots, own, shared)

        errors = np.concatenate([own, shared], axis=1)
        highest = errors.max(axis=1)
        errors -= highest[:, None]
        # Tiny numbers would be denormal, and a hundred times slower to multiply.
        np.exp(np.maximum(errors, _NEVER, out=errors), out=errors)
        total = errors.sum(axis=1)
        loss = float((np.log(total) + highest - own[:, 0]).sum())
        plain_total = np.maximum(total - errors[:, 0] * -np.expm1(-right_weight), 1e-6)
        excess = (2 * self._pull * (np.log(plain_total) + highest)).clip(-0.9, 0.9)
        errors *= ((1 + excess) / total)[:, None]
        errors[:, 0] -= 1

        for_queries = errors[:, _RIVALS:] @ vectors[: len(common)]
        for_vectors = np.zeros_like(vectors)
        for_vectors[: len(common)] = errors[:, _RIVALS:].T @ queries
        _add_gradients(queries, vectors, slots, errors, for_queries, for_vectors)
        moved = np.flatnonzero(for_vectors[:, 0])
        learner.step_rows(self._table, pieces[moved], for_vectors[moved], _RATE, _DAMPING)
        return loss, for_queries
