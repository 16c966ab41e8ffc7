"""The network that settles doubtful cases: a bidirectional LSTM over the words round a particle.

`training.student` defines the same network in PyTorch. This is its forward pass in NumPy.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.support.arrays import Numbers, Offsets
from mtplug.tagging.matcher import MAX_GAP
from mtplug.tagging.model.linear import Scores
from mtplug.tagging.scanning import BOUNDARY, UNKNOWN, Tokens

BEFORE, AFTER = 8, 5
WIDTH = BEFORE + 1 + AFTER
REACH = MAX_GAP + 1
VERBS = slice(BEFORE - REACH, BEFORE)  # the places in a window at which the verb may stand
ENDING_BUCKETS = 1021
LINK_KINDS = 4  # particle, literal, selected preposition, free preposition
DIRECTIONS, GATES = 2, 4
_WINDOWS_A_BATCH = 128  # so that the states stay in the processor's cache


class Network(NamedTuple):
    """The network's weights. docs/formats/tagger.md gives their shapes."""

    embeddings: NDArray[np.int8]
    embedding_scales: Scores
    lower_lstm: Scores
    upper_lstm: Scores
    verb_weights: Scores
    particle_weights: Scores
    distance_biases: Scores
    output_weights: Scores
    output_biases: Scores

    def fits(self, word_count: int) -> bool:
        """Whether the weights suit a vocabulary. Unless they suit each other, this raises."""
        links = self.links(np.zeros((1, WIDTH), np.int32))
        has_rows = len(self.embeddings) == word_count + ENDING_BUCKETS
        return has_rows and links.shape == (1, REACH, LINK_KINDS) and bool(np.isfinite(links).all())

    def windows(self, tokens: Tokens, particles: Offsets) -> Numbers:
        """The rows of `embeddings` for the tokens around each particle."""
        places = (particles[:, None] + np.arange(-BEFORE, AFTER + 1)).clip(0, len(tokens) - 1)
        words = tokens["word"][places]
        known = len(self.embeddings) - ENDING_BUCKETS  # The last rows are for unknown words.
        by_ending = known + tokens["ending"][places] % ENDING_BUCKETS
        rows: Numbers = np.where((words == UNKNOWN) | (words >= known), by_ending, words)
        for side in (np.s_[:, BEFORE::-1], np.s_[:, BEFORE:]):  # Hide the neighbouring sentences.
            rows[side][np.logical_or.accumulate(words[side] == BOUNDARY, axis=1)] = BOUNDARY
        return rows

    def links(self, windows: Numbers) -> Scores:
        """By window, verb's place in VERBS and kind of link, the probability of that link."""
        batches = np.split(windows, range(_WINDOWS_A_BATCH, len(windows), _WINDOWS_A_BATCH))
        return np.concatenate([self._links(batch.T) for batch in batches])

    def _links(self, words: Numbers) -> Scores:
        states = self.embeddings[words] * self.embedding_scales
        states = _bidirectional(states, self.lower_lstm, np.s_[:])
        states = _bidirectional(states, self.upper_lstm, np.s_[VERBS.start : BEFORE + 1])
        pairs = states[VERBS] @ self.verb_weights + states[BEFORE] @ self.particle_weights
        pairs += self.distance_biases[:, None]
        scores = np.maximum(pairs, 0) @ self.output_weights + self.output_biases
        odds = np.exp(scores, dtype=np.float64).swapaxes(0, 1)
        odds[words[VERBS].T == BOUNDARY] = 0
        # The particle has one verb or none, and the odds of none are 1.
        links: Scores = (odds / (1 + odds.sum(axis=(1, 2), keepdims=True))).astype(np.float32)
        return links


def _bidirectional(inputs: Scores, weights: Scores, wanted: slice) -> Scores:
    """One layer on inputs by position, window and feature, whole at the `wanted` positions."""
    forward, backward = weights
    outputs = np.zeros((*inputs.shape[:2], DIRECTIONS, weights.shape[-1]), np.float32)
    _lstm(inputs[: wanted.stop], forward, outputs[:, :, 0])
    _lstm(inputs[wanted.start :][::-1], backward, outputs[::-1, :, 1])
    return outputs.reshape(*inputs.shape[:2], DIRECTIONS * weights.shape[-1])


def _lstm(inputs: Scores, weights: Scores, outputs: Scores) -> None:
    """Run one direction. The weights are by gate, source (input, state, bias) and unit.

    Those of the first three gates are halved, so that one tanh serves all four:
    2 sigmoid(2x) = 1 + tanh(x).
    """
    _, count, width = inputs.shape
    units = weights.shape[-1]
    sources = np.zeros((count, width + units + 1), np.float32)
    sources[:, -1] = 1
    state, cell = sources[:, width:-1], np.zeros((count, units), np.float32)
    gates = np.empty((GATES, count, units), np.float32)
    sigmoids, (admit, keep, emit, update) = gates[:-1], gates
    for step, features in enumerate(inputs):
        sources[:, :width] = features
        np.matmul(sources, weights, out=gates)
        np.tanh(gates, out=gates)
        sigmoids += 1
        sigmoids *= 0.5
        cell *= keep
        cell += admit * update
        np.multiply(emit, np.tanh(cell), out=state)
        outputs[step] = state
