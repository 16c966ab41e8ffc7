"""The parts of a small neural network, each with its gradient.

A layer is called on its input and returns its output with a function. Given the loss's gradient
for that output, the function improves the layer and returns the gradient for the input.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from mtplug.support.arrays import Numbers, Singles
from mtplug.support.kernels import inlined, vectorised

Backward = Callable[[Singles], Singles]
#: Row 0 of an embedding table stands for no piece. It stays zero.
NO_PIECE = 0
_ONE, _HALF = np.float32(1), np.float32(0.5)
_MOMENTUM, _MEMORY = np.float32(0.9), np.float32(0.99)
_NOISE_POOL = 1 << 21


@vectorised
def _adam(weights: Singles, gradient: Singles, mean: Singles, square: Singles, rate: float) -> None:
    step = np.float32(rate)
    for at in range(len(weights)):
        mean[at] = _MOMENTUM * mean[at] + (_ONE - _MOMENTUM) * gradient[at]
        square[at] = _MEMORY * square[at] + (_ONE - _MEMORY) * gradient[at] * gradient[at]
        weights[at] -= step * mean[at] / (np.sqrt(square[at]) + np.float32(1e-6))


@vectorised
def _adagrad(
    table: Singles, history: Singles, pieces: Numbers, gradient: Singles, rate: float
) -> None:
    width = table.shape[1]
    for item in range(len(pieces)):
        slope, square = gradient[item], np.float32(0)
        for at in range(width):
            square += slope[at] * slope[at]
        for piece in pieces[item]:
            if piece != NO_PIECE:
                history[piece] += square / width
                row, step = table[piece], np.float32(rate / np.sqrt(history[piece]))
                for at in range(width):
                    row[at] -= step * slope[at]


@vectorised
def sum_pieces(table: Singles, pieces: Numbers) -> Singles:
    """For each row of `pieces`, the sum of those rows of the table."""
    sums = np.zeros((len(pieces), table.shape[1]), np.float32)
    for item in range(len(pieces)):
        total = sums[item]
        for piece in pieces[item]:
            if piece != NO_PIECE:
                row = table[piece]
                for at in range(len(row)):
                    total[at] += row[at]
    return sums


@vectorised
def dot_pieces(table: Singles, pieces: Numbers, queries: Singles, query_of: Numbers) -> Singles:
    """The product of each of `sum_pieces` with its query, without keeping the sums."""
    products = np.empty(len(pieces), np.float32)
    for item in range(len(pieces)):
        query, total = queries[query_of[item]], np.float32(0)
        for piece in pieces[item]:
            if piece != NO_PIECE:
                row = table[piece]
                for at in range(len(row)):
                    total += query[at] * row[at]
        products[item] = total
    return products


@vectorised
def sum_by(values: Singles, places: Numbers, count: int) -> Singles:
    """Add each row of `values` to its place among `count` rows."""
    sums = np.zeros((count, values.shape[1]), np.float32)
    for item in range(len(places)):
        total, row = sums[places[item]], values[item]
        for at in range(len(row)):
            total[at] += row[at]
    return sums


@dataclass
class Learner:
    """What only training needs: the optimisers' memory, and dropout's chance."""

    random: np.random.Generator
    dropout: float
    #: The share of the full step sizes that is taken now.
    pace: float = 1.0
    dense_rate: float = 0.003
    _memory: dict[int, Singles] = field(default_factory=dict)

    def __post_init__(self) -> None:
        kept = self.random.random(_NOISE_POOL) >= self.dropout
        self._noise = (kept / (1 - self.dropout)).astype(np.float32)

    def mask(self, shape: tuple[int, ...]) -> Singles:
        """Dropout's factors, cut from a pool because drawing them costs more than a layer."""
        size = int(np.prod(shape))
        start = self.random.integers(_NOISE_POOL - size)
        return self._noise[start : start + size].reshape(shape)

    def step(self, weights: Singles, gradient: Singles) -> None:
        if id(weights) not in self._memory:
            self._memory[id(weights)] = np.zeros((2, weights.size), np.float32)
        mean, square = self._memory[id(weights)]
        _adam(weights.ravel(), gradient.ravel(), mean, square, self.dense_rate * self.pace)

    def step_rows(
        self, table: Singles, pieces: Numbers, gradient: Singles, rate: float, damping: float
    ) -> None:
        """`damping` is where AdaGrad's sums start, so that faint gradients take short steps."""
        if id(table) not in self._memory:
            self._memory[id(table)] = np.full(len(table), damping, np.float32)
        gradient = np.ascontiguousarray(gradient)
        _adagrad(table, self._memory[id(table)], pieces, gradient, rate * self.pace)


def dense(weights: Singles, values: Singles, learner: Learner | None) -> tuple[Singles, Backward]:
    """An affine map. The last row of `weights` is the bias."""

    def backward(gradient: Singles) -> Singles:
        assert learner
        onward, own = gradient @ weights[:-1].T, np.empty_like(weights)
        np.matmul(values.T, gradient, out=own[:-1])
        gradient.sum(axis=0, out=own[-1])
        learner.step(weights, own)
        return onward

    output = values @ weights[:-1]
    output += weights[-1]
    return output, backward


def rectified(
    weights: Singles, values: Singles, learner: Learner | None
) -> tuple[Singles, Backward]:
    """A rectifier, then an affine map. `values` is overwritten."""
    output, backward = dense(weights, np.maximum(values, 0, out=values), learner)
    return output, lambda gradient: backward(gradient) * (values > 0)


def dropped(values: Singles, learner: Learner | None) -> tuple[Singles, Backward]:
    if learner is None:
        return values, lambda gradient: gradient
    mask = learner.mask(values.shape)
    return values * mask, lambda gradient: gradient * mask


@inlined
def _tanh(value: np.float32) -> np.float32:
    """A Padé approximant, which unlike the library's function is vectorised."""
    x = min(max(value, np.float32(-4.9)), np.float32(4.9))
    square = x * x
    above = np.float32(135135) + square * (np.float32(17325) + square * (np.float32(378) + square))
    below = np.float32(62370) + square * (np.float32(3150) + square * np.float32(28))
    return x * above / (np.float32(135135) + square * below)


@vectorised
def _step(gates: Singles, recurrent: Singles, cells: Singles, states: Singles, time: int) -> None:
    """Turn one time's input to the gates into their values, and find the next cells and states."""
    size = cells.shape[3]
    for way in range(2):
        for sentence in range(gates.shape[2]):
            own, added = gates[way, time, sentence], recurrent[way, sentence]
            for at in range(3 * size):
                own[at] = _HALF + _HALF * _tanh(_HALF * (own[at] + added[at]))
            admit, keep, show, fresh = own[:size], own[size:], own[2 * size :], own[3 * size :]
            fresh_added = added[3 * size :]
            for at in range(size):
                fresh[at] = _tanh(fresh[at] + fresh_added[at])
            old, new = cells[way, time, sentence], cells[way, time + 1, sentence]
            for at in range(size):
                new[at] = keep[at] * old[at] + admit[at] * fresh[at]
            state = states[way, time + 1, sentence]
            for at in range(size):
                state[at] = show[at] * _tanh(new[at])


@vectorised
def _step_back(
    gates: Singles, cells: Singles, for_states: Singles, for_cells: Singles, time: int
) -> None:
    """Replace one time's gates by the gradient for their input."""
    size = cells.shape[3]
    for way in range(2):
        for sentence in range(gates.shape[2]):
            own = gates[way, time, sentence]
            admit, keep, show, fresh = own[:size], own[size:], own[2 * size :], own[3 * size :]
            old, new = cells[way, time, sentence], cells[way, time + 1, sentence]
            state, cell = for_states[way, sentence], for_cells[way, sentence]
            for at in range(size):
                squashed = _tanh(new[at])
                cell[at] += state[at] * show[at] * (_ONE - squashed * squashed)
                show[at] = state[at] * squashed * show[at] * (_ONE - show[at])
            for at in range(size):
                admitted, candidate = admit[at], fresh[at]
                admit[at] = cell[at] * candidate * admitted * (_ONE - admitted)
                fresh[at] = cell[at] * admitted * (_ONE - candidate * candidate)
            for at in range(size):
                kept = keep[at]
                keep[at] = cell[at] * old[at] * kept * (_ONE - kept)
                cell[at] *= kept


def bidirectional_lstm(
    entry: Singles, recurrence: Singles, values: Singles, learner: Learner | None
) -> tuple[Singles, Backward]:
    """From (time, sentence, input) to (time, sentence, both directions' states).

    `entry` is (2, input + 1, 4 * size) and `recurrence` is (2, size, 4 * size).
    """
    length, count, _ = values.shape
    size = recurrence.shape[1]
    both = np.ones((2, length, count, entry.shape[1]), np.float32)
    both[0, ..., :-1], both[1, ..., :-1] = values, values[::-1]
    inputs = both.reshape(2, length * count, -1)
    gates = (inputs @ entry).reshape(2, length, count, -1)
    cells, states = np.zeros((2, 2, length + 1, count, size), np.float32)
    for time in range(length):
        _step(gates, states[:, time] @ recurrence, cells, states, time)

    def backward(gradient: Singles) -> Singles:
        assert learner
        outer = np.stack([gradient[..., :size], gradient[::-1, :, size:]])
        for_states, for_cells = np.zeros((2, 2, count, size), np.float32)
        reverse = np.ascontiguousarray(recurrence.transpose(0, 2, 1))
        for time in reversed(range(length)):
            _step_back(gates, cells, for_states + outer[:, time], for_cells, time)
            for_states = gates[:, time] @ reverse
        flat = gates.reshape(2, length * count, -1)
        onward = (flat @ entry[:, :-1].transpose(0, 2, 1)).reshape(2, *values.shape)
        earlier = states[:, :-1].reshape(2, length * count, size)
        learner.step(entry, inputs.transpose(0, 2, 1) @ flat)
        learner.step(recurrence, earlier.transpose(0, 2, 1) @ flat)
        result: Singles = onward[0] + onward[1, ::-1]
        return result

    return np.concatenate([states[0, 1:], states[1, :0:-1]], axis=2), backward
