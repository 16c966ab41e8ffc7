"""A greedy part-of-speech tagger with sixteen coarse classes, blind to letter case."""

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.tagging import matches, scanning
from mtplug.tagging.matches import Table
from mtplug.tagging.model import linear
from mtplug.tagging.scanning import ENDING, GIVEN_POS, PADDING, TOKEN_COLUMNS, WORD, helper, loop

CLASSES = (
    *("verb", "gerund", "participle", "auxiliary", "noun", "adjective", "number", "determiner"),
    *("pronoun", "adverb", "particle", "preposition", "subordinator", "coordinator", "to", "other"),
)
VERB, GERUND, PARTICIPLE, AUXILIARY, NOUN, ADJECTIVE, NUMBER, DETERMINER = range(8)
PRONOUN, ADVERB, PARTICLE, PREPOSITION, SUBORDINATOR, COORDINATOR, TO, OTHER = range(8, 16)
EDGE = 16  # the class of padding

# COMMON is the word if it is frequent enough to have weights; STEM is its lemma as a verb;
# FAMILY groups words that can be the same parts of speech; VERBNESS grades the odds of a verb.
_COLUMNS = "word lemma ending given common stem family tail class verbness usual blank"
COMMON, STEM, FAMILY, TAIL, CLASS, VERBNESS, USUAL, BLANK = range(4, TOKEN_COLUMNS)
EVEN_ODDS = 4  # the least VERBNESS of a word that is more likely a verb than not

# A function word's FAMILY is this plus its two commonest classes, as digits to base 16.
FUNCTION_WORDS = 256
ARTICLES = FUNCTION_WORDS + DETERMINER * 17

WEIGHT_ROWS = 1 << 17
_VERBNESS_STEP = 48
_RUN_UP = 6  # how many words before a verb are classified, for the sake of the later ones


class Traits(NamedTuple):
    """What is known of each word out of context, by word number."""

    common: Table
    stem: Table
    family: Table
    usual: Table  # its commonest class, or EDGE + 1 if it was seen too seldom
    certain: Table  # its only class, or -1


def cell(name: str) -> int:
    """The distance of a cell such as `class-1` from the start of a token's row."""
    column, *offset = re.split(r"(?=[+-])", name)
    return int(offset[0] if offset else 0) * TOKEN_COLUMNS + _COLUMNS.split().index(column)


FEATURES = linear.compile_features(
    (
        *("common", "family", "ending", "tail class-1", "common-1", "common+1", "class-1 class-2"),
        *("common class-1", "family class-1", "common usual+1", "family family+1", "family-1"),
        *("family common-1", "family common+1", "class-1 usual+1 usual+2", "common-2", "common+2"),
        *("common common+1", "common common-1", "tail+1 usual+1", "usual class-1 usual+1"),
    ),
    cell,
    BLANK,
)


@loop
def describe(tokens: Table, traits: Traits) -> None:
    """Fill the columns that depend on the word alone."""
    for row in range(len(tokens)):
        word = tokens[row, WORD]
        tokens[row, COMMON], tokens[row, STEM] = traits.common[word], traits.stem[word]
        tokens[row, FAMILY], tokens[row, USUAL] = traits.family[word], traits.usual[word]
        tokens[row, CLASS] = traits.certain[word]
        if traits.certain[word] >= 0:
            tokens[row, ENDING] = 0  # Escapes change the endings of such words.
        tokens[row, TAIL] = tokens[row, ENDING] & 0xFFFF


@helper
def _choose(tokens: Table, row: int, sums: Table) -> None:
    verb = other = 0  # a score in the upper bits, its class in the lower four
    for label in range(AUXILIARY):
        verb = max(verb, sums[label] << 4 | label)
    for label in range(AUXILIARY, EDGE):
        other = max(other, sums[label] << 4 | label)
    if tokens[row, GIVEN_POS] == scanning.GIVEN_VERB and other & 15 != AUXILIARY:
        other = 0
    elif tokens[row, GIVEN_POS] == scanning.GIVEN_OTHER:
        verb = 0
    tokens[row, CLASS] = max(verb, other) & 15
    grade = (verb - other >> 4) // _VERBNESS_STEP + EVEN_ODDS
    tokens[row, VERBNESS] = min(max(grade, 0), 2 * EVEN_ODDS - 1)


@loop
def _classify(
    tokens: Table,
    cells: Table,
    candidates: Table,
    features: Table,
    weights: NDArray[np.uint64],
    sums: Table,
) -> None:
    done = 0
    for index in range(len(candidates)):
        start = max(
            done, candidates[index, matches.ORIGIN], candidates[index, matches.VERB] - _RUN_UP
        )
        end = candidates[index, matches.FIRST] + candidates[index, matches.LENGTH] + PADDING
        for row in range(start, end):
            if tokens[row, CLASS] <= AUXILIARY or tokens[row, GIVEN_POS] == scanning.GIVEN_VERB:
                linear.add_sixteen(cells, row * TOKEN_COLUMNS, features, weights, sums)
                _choose(tokens, row, sums)
        done = max(done, end)


def classify(tokens: Table, candidates: Table, traits: Traits, weights: linear.Weights) -> None:
    """Classify the words in and around each candidate. A POS factor settles what is a verb."""
    describe(tokens, traits)
    sums = np.empty(len(CLASSES), np.int32)
    _classify(tokens, tokens.ravel(), candidates, FEATURES, weights.view(np.uint64), sums)
