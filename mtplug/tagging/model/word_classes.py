"""A greedy part-of-speech tagger with sixteen coarse classes, blind to letter case."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.support.arrays import Numbers, Offsets
from mtplug.support.kernels import loop
from mtplug.tagging import scanning
from mtplug.tagging.matches import Candidates
from mtplug.tagging.model import linear
from mtplug.tagging.scanning import PADDING, TOKEN, Tokens

CLASSES = (
    *("verb", "gerund", "participle", "auxiliary", "noun", "adjective", "number", "determiner"),
    *("pronoun", "adverb", "particle", "preposition", "subordinator", "coordinator", "to", "other"),
)
VERB, GERUND, PARTICIPLE, AUXILIARY, NOUN, ADJECTIVE, NUMBER, DETERMINER = range(8)
PRONOUN, ADVERB, PARTICLE, PREPOSITION, SUBORDINATOR, COORDINATOR, TO, OTHER = range(8, 16)
EDGE = 16  # the class of padding

_GRADES = 8  # of verbness. A word in the upper half is more likely a verb than not.
TOKEN_CELLS = len(TOKEN.descr)

# A function word's family is this plus its two commonest classes, as digits to base 16.
FUNCTION_WORDS = 256
ARTICLES = FUNCTION_WORDS + DETERMINER * len(CLASSES) + DETERMINER

WEIGHT_ROWS = 1 << 17
_VERBNESS_STEP = 48
_RUN_UP = 6  # how many words before a verb are classified, for the sake of the later ones


class Traits(NamedTuple):
    """What is known of each word out of context, by word number."""

    common: Numbers  # its own number if it is frequent enough to have weights
    stem: Numbers  # its lemma as a verb
    family: Numbers  # shared by the words that can be the same parts of speech
    usual: Numbers  # its commonest class, or EDGE + 1 if it was seen too seldom
    certain: Numbers  # its only class, or -1


def cell(name: str) -> int:
    """How far a cell such as `class-1`, the previous token's class, is from a token's start."""
    field, *offset = re.split(r"(?=[+-])", name)
    return int(offset[0] if offset else 0) * TOKEN_CELLS + (TOKEN.names or ()).index(field)


FEATURES = linear.compile_features(
    (
        *("common", "family", "ending", "tail class-1", "common-1", "common+1", "class-1 class-2"),
        *("common class-1", "family class-1", "common usual+1", "family family+1", "family-1"),
        *("family common-1", "family common+1", "class-1 usual+1 usual+2", "common-2", "common+2"),
        *("common common+1", "common common-1", "tail+1 usual+1", "usual class-1 usual+1"),
    ),
    cell,
)


@loop
def describe(tokens: Tokens, traits: Traits) -> None:
    """Fill the fields that depend on the word alone."""
    for index in range(len(tokens)):
        token = tokens[index]
        word = token["word"]
        token["common"], token["stem"] = traits.common[word], traits.stem[word]
        token["family"], token["usual"] = traits.family[word], traits.usual[word]
        token["class"] = traits.certain[word]
        if traits.certain[word] >= 0:
            token["ending"] = 0  # Escapes change the endings of such words.
        token["tail"] = token["ending"] & 0xFFFF


@loop
def _classify(
    tokens: Tokens,
    cells: Numbers,
    starts: Numbers,
    ends: Numbers,
    features: Offsets,
    weights: NDArray[np.uint64],
    sums: Numbers,
) -> None:
    for run in range(len(starts)):
        for index in range(starts[run], ends[run]):
            token = tokens[index]
            if token["class"] > AUXILIARY and token["given_pos"] != scanning.GIVEN_VERB:
                continue  # Its class is certain.
            linear.add_sixteen(cells, index * TOKEN_CELLS, features, weights, sums)
            verb = other = 0  # the best of each: a score in the upper bits, its class in the rest
            for label in range(AUXILIARY):
                verb = max(verb, sums[label] << 4 | label)
            for label in range(AUXILIARY, EDGE):
                other = max(other, sums[label] << 4 | label)
            if token["given_pos"] == scanning.GIVEN_VERB and other & 15 != AUXILIARY:
                other = 0
            elif token["given_pos"] == scanning.GIVEN_OTHER:
                verb = 0
            token["class"] = max(verb, other) & 15
            grade = (verb - other >> 4) // _VERBNESS_STEP + _GRADES // 2
            token["verbness"] = min(max(grade, 0), _GRADES - 1)


def classify(
    tokens: Tokens, candidates: Candidates, traits: Traits, weights: linear.Weights
) -> None:
    """Classify the words in and around each candidate. A POS factor settles what is a verb."""
    describe(tokens, traits)
    ends = np.maximum.accumulate(candidates["first"] + candidates["length"] + PADDING)
    starts = np.maximum(candidates["origin"], candidates["verb"] - _RUN_UP)
    starts[1:] = np.maximum(starts[1:], ends[:-1])
    sums = np.empty(len(CLASSES), np.int32)
    _classify(tokens, tokens.view(np.int32), starts, ends, FEATURES, weights.view(np.uint64), sums)
