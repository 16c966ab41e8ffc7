"""Which source token the next target word translates: the network's model of word order."""

from typing import NamedTuple

import numpy as np

from mtplug.context.network.pairs import JUMPS, jump_class
from mtplug.support.arrays import Numbers, Singles
from mtplug.support.kernels import vectorised

#: A pointer is a query for the tokens' keys, a score for each jump, and one for a covered token.
KEY_SIZE = 32
_COVERED = KEY_SIZE + JUMPS
POINTER_SIZE = _COVERED + 1


class Paths(NamedTuple):
    """Translations laid end to end, as the source `positions` of their words."""

    word_counts: Numbers
    #: By translation, its sentence in the batch.
    sentences: Numbers
    #: By word, its anchor's place in the sentence, and which pointer follows it.
    positions: Numbers
    pointers: Numbers


@vectorised
def follow(
    paths: Paths, pointers: Singles, keys: Singles, slopes: Singles, key_slopes: Singles
) -> Singles:
    """Each path's log probability. `keys` are (time, sentence, key).

    Unless they are empty, the two slopes gain the gradient of its negative.
    """
    length = len(keys)
    totals = np.zeros(len(paths.word_counts), np.float32)
    shares, covered = np.empty(length, np.float32), np.empty(length, np.float32)
    first = 0
    for path in range(len(totals)):
        sentence = paths.sentences[path]
        for token in range(length):
            covered[token] = 0
        for word in range(first, first + paths.word_counts[path] - 1):
            here, following = paths.positions[word], paths.positions[word + 1]
            pointer, covered[here] = pointers[paths.pointers[word]], 1
            highest, total = np.float32(-1e9), np.float32(0)
            for token in range(length):
                key = keys[token, sentence]
                score = (
                    pointer[KEY_SIZE + jump_class(token - here)]
                    + pointer[_COVERED] * covered[token]
                )
                for at in range(KEY_SIZE):
                    score += pointer[at] * key[at]
                shares[token], highest = score, max(highest, score)
            totals[path] += shares[following] - highest
            for token in range(length):
                shares[token] = np.exp(max(shares[token] - highest, np.float32(-30)))
                total += shares[token]
            totals[path] -= np.log(total)
            if len(slopes):
                slope = slopes[paths.pointers[word]]
                shares[following] -= total
                for token in range(length):
                    error, key, key_slope = (
                        shares[token] / total,
                        keys[token, sentence],
                        key_slopes[token, sentence],
                    )
                    slope[KEY_SIZE + jump_class(token - here)] += error
                    slope[_COVERED] += error * covered[token]
                    for at in range(KEY_SIZE):
                        slope[at] += error * key[at]
                        key_slope[at] += error * pointer[at]
        first += paths.word_counts[path]
    return totals
