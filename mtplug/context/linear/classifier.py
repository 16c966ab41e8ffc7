"""A log-linear choice among a word's translations, and its training loop.

An option's score is its log relative frequency plus one hashed weight for each template.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.support.arrays import Numbers, Singles
from mtplug.support.kernels import inlined, vectorised

# A row of the token table: the choice to make, then hashes of the token's traits.
CHOICE, WORD, STEM, ENDING, UNIT = range(5)
TOKEN_COLUMNS = 5
REACH = 5  # So many empty rows part the sentences.
MAX_OPTIONS = 32
# An option's parts: its place among the choice's options, then hashes that like options share.
PLACE, OPTION_STEM, OPTION_ENDING, OPTION_FRAME = range(4)
PARTS = 4

_BASES = 1 << 23
WEIGHTS = _BASES + 256
_NEAR = (-2, -1, 1, 2)


def _template(part: int, *traits: tuple[int, int], name: object = None) -> tuple[object, list[int]]:
    """Join one part of the option with up to three (trait, offset) pairs of the sentence."""
    padded = (*traits, *traits[-1:] * 2)[:3]
    return name or (part, traits), [part, *(number for trait in padded for number in trait)]


_NAMED = [
    *(_template(PLACE, (CHOICE, 0), (WORD, at)) for at in (-3, *_NEAR, 3)),
    *(_template(PLACE, (CHOICE, 0), (ENDING, at)) for at in (-1, 1, 2)),
    *(_template(PLACE, (CHOICE, 0), (WORD, a), (WORD, b)) for a, b in ((-2, -1), (-1, 1), (1, 2))),
    *(_template(OPTION_ENDING, (WORD, at)) for at in _NEAR),
    *(_template(OPTION_ENDING, (ENDING, 0), (WORD, at)) for at in (-2, -1, 1)),
    _template(OPTION_ENDING, (WORD, -2), (WORD, -1)),
    *(_template(OPTION_FRAME, (WORD, at)) for at in (-1, 1)),
    # A neighbour's stem counts alike wherever it stands on one side.
    *(
        _template(OPTION_STEM, (STEM, 0), (STEM, side * distance), name=side)
        for side in (-1, 1)
        for distance in range(1, REACH + 1)
    ),
    # These pool a phrasal verb's evidence over its inflections and its split and joined uses.
    _template(OPTION_STEM, (UNIT, 0)),
    _template(OPTION_STEM, (UNIT, 0), (STEM, 0)),
]
_NAMES = [name for name, _ in _NAMED]
_TEMPLATES = np.array([[_NAMES.index(name), *fields] for name, fields in _NAMED])
_PRIME, _MIXER = 1_000_003, 0x9E3779B97F4A7C1
_RATE = np.float32(0.1)
_NEGLIGIBLE = 0.004


class Options(NamedTuple):
    """Choice c's options are `begin[c]` to `begin[c + 1]`; the first stands for any other."""

    begin: Numbers
    prior: Singles
    parts: NDArray[np.uint8]


@inlined
def _score(
    tokens: Numbers, at: int, options: Options, weights: Singles, bases: Numbers, shares: Singles
) -> int:
    """Fill in where each template's weights start, and each option's probability."""
    first = options.begin[tokens[at, CHOICE]]
    count = options.begin[tokens[at, CHOICE] + 1] - first
    for option in range(count):
        shares[option] = options.prior[first + option]
    for number in range(len(_TEMPLATES)):
        key = _TEMPLATES[number, 0]
        for pair in range(2, 8, 2):
            key = key * _PRIME + tokens[at + _TEMPLATES[number, pair + 1], _TEMPLATES[number, pair]]
        # A template's weights lie side by side, which saves a cache miss for each option.
        bases[number] = (key * _MIXER >> 24) & (_BASES - 1)
    for number in range(len(_TEMPLATES)):
        base, part = bases[number], _TEMPLATES[number, 1]
        for option in range(count):
            shares[option] += weights[base + options.parts[first + option, part]]
    highest, total = shares[0], np.float32(0)
    for option in range(count):
        highest = max(highest, shares[option])
    for option in range(count):
        shares[option] = np.exp(shares[option] - highest)
        total += shares[option]
    for option in range(count):
        shares[option] /= total
    return int(count)


@vectorised
def learn(
    tokens: Numbers,
    order: NDArray[np.int64],
    answers: NDArray[np.int8],
    options: Options,
    weights: Singles,
    history: Singles,
) -> float:
    """Take an AdaGrad step on each token. Return their summed loss, each taken before its step."""
    bases, shares = np.empty(len(_TEMPLATES), np.int32), np.empty(MAX_OPTIONS, np.float32)
    loss = 0.0
    for at in order:
        count = _score(tokens, at, options, weights, bases, shares)
        loss -= np.log(shares[answers[at]] + 1e-9)
        shares[answers[at]] -= 1
        first = options.begin[tokens[at, CHOICE]]
        for option in range(count):
            error = shares[option]
            if abs(error) > _NEGLIGIBLE:
                for number in range(len(_TEMPLATES)):
                    row = bases[number] + options.parts[first + option, _TEMPLATES[number, 1]]
                    history[row] += error * error
                    weights[row] -= _RATE * error / np.sqrt(history[row])
    return loss


@vectorised
def probabilities(tokens: Numbers, options: Options, weights: Singles) -> Singles:
    """For each row of the token table, the probability of each of its options."""
    bases = np.empty(len(_TEMPLATES), np.int32)
    shares = np.zeros((len(tokens), MAX_OPTIONS), np.float32)
    for at in range(REACH, len(tokens) - REACH):
        _score(tokens, at, options, weights, bases, shares[at])
    return shares
