"""The linear model of a candidate: features of its words, its gap and its lexicon entry."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from mtplug.support.arrays import Numbers
from mtplug.support.kernels import helper, loop
from mtplug.tagging import scanning
from mtplug.tagging.matches import LITERAL, PARTICLE, Candidates
from mtplug.tagging.model import entries, linear
from mtplug.tagging.model import word_classes as classes
from mtplug.tagging.model.linear import UNIT_WEIGHT, Scores
from mtplug.tagging.scanning import Tokens

# The outcomes are the first three of `matches.KINDS`, and this.
UNRELATED = 3
OUTCOMES = UNRELATED + 1
WEIGHT_ROWS = 1 << 17

# The filler is what stands between verb and particle, from the mildest to the least likely.
NOTHING, ADVERBS, PRONOUN, NOUN_PHRASE, LONG_PHRASE, OTHER_WORDS, CLAUSE = range(7)

# A feature joins up to three fields. `v.`, `p.` and `z.` name a field of the token of the verb, of
# the first particle and of the last, or with `+1` of the next token. Add new features at the end.
# Only the first ones tell a particle verb from a literal pair.
_KIND_FEATURES = """
    blank, p.common, v.stem, v.stem p.common, v.stem p.common filler, filler p.common, p.common+1,
    p.common p.class, frame group, -, flags group, -, -, -
"""
_OTHER_FEATURES = """
    v.stem p.common listed, v.stem p.common frame, v.stem frame, v.stem p.common p.class+1,
    v.stem p.common p.common+1,
    v.class v.verbness, v.verbness filler, v.family v.class-1, v.common-1, v.verbness v.family-1,
    v.class-2 v.class-1 v.class, v.common-1 v.class filler, v.verbness before,
    v.class before group, v.class p.class+1 group,
    gap, shape, shape p.class, filler p.common p.class+1, shape p.class+1, filler sequel,
    filler v.class before, p.common-1 filler, p.class-1 p.common, v.common+1 filler,
    p.common p.common+1, p.common sequel, p.common p.common+1 p.common+2,
    p.common before p.class+1, -, -,
    frame p.common, frame flags, frame separable p.common, frame allowed, -,
    listed p.common, -, separable filler, length p.common z.common, length z.class+1,
    v.stem p.common p.common+2, p.common-1 p.common, v.stem p.common p.common-1,
    v.common-1 v.stem p.common, v.common p.common
"""
_KINDS_NAMED, _OTHERS_NAMED = (
    [feature.strip() for feature in text.split(",")] for text in (_KIND_FEATURES, _OTHER_FEATURES)
)
KIND_FEATURES = len(_KINDS_NAMED) - _KINDS_NAMED.count(linear.RETIRED)
_SEPARABILITY = entries.SEPARABLE | entries.INSEPARABLE
_FLAG_FIELDS = {
    "listed": entries.LISTED,
    "separable": entries.LISTED | _SEPARABILITY,
    "flags": entries.LISTED | _SEPARABILITY | entries.TRANSITIVE | entries.INTRANSITIVE,
    "allowed": entries.LISTED | entries.ADVERBIAL | entries.EXPRESSION | entries.PREPOSITIONAL,
}
_PARTS = {part for feature in (*_KINDS_NAMED, *_OTHERS_NAMED) for part in feature.split()}
_COPIED = sorted(part for part in _PARTS if "." in part)
_NAMES = list(dict.fromkeys((*_COPIED, *_FLAG_FIELDS, *sorted(_PARTS - {linear.RETIRED}))))
_MASKS = np.array(list(_FLAG_FIELDS.values()))
_ANCHORS = np.array(["vpz".index(name[0]) for name in _COPIED])
_CELLS = np.array([classes.cell(name[2:]) for name in _COPIED])

RECORD = np.dtype([(name, np.int32) for name in _NAMES])
Records = NDArray[np.void]
FEATURES = linear.compile_features([*_KINDS_NAMED, *_OTHERS_NAMED], _NAMES.index)

# Treebanks treat the particles of one group much alike.
_GROUPS = (
    "up down out off",
    "back away together forward apart ahead aside forth",
    "in on",
    "over around round through along about by across",
)


def _by_class(default: int, values: Mapping[int, tuple[int, ...]]) -> Numbers:
    table = np.full(classes.EDGE + 1, default, np.int32)
    for value, labels in values.items():
        table[list(labels)] = value
    return table


_NOMINAL = (classes.NOUN, classes.ADJECTIVE, classes.NUMBER)
_AS_NOUN = np.array([classes.NOUN if n in _NOMINAL else n for n in range(classes.EDGE + 1)])
_FILLERS = _by_class(
    OTHER_WORDS,
    {
        ADVERBS: (classes.ADVERB,),
        PRONOUN: (classes.PRONOUN,),
        NOUN_PHRASE: (*_NOMINAL, classes.DETERMINER),
        CLAUSE: (classes.VERB, classes.AUXILIARY, classes.SUBORDINATOR, classes.TO),
    },
)
# A frame adds up what stands before the particle, whether the verb is passive, and what follows.
_OBJECT_FRAMES = np.array([0, 0, 1, 1, 2, 2, 2])  # by filler
_PASSIVE_FRAME = 4
_FOLLOWER_FRAMES = _by_class(
    0,
    {
        8: (*_NOMINAL, classes.DETERMINER),
        16: (classes.PRONOUN,),
        24: (classes.GERUND,),
        32: (classes.PARTICLE, classes.PREPOSITION),
        40: (classes.ADVERB,),
        48: (classes.EDGE,),
    },
)
_MOST_ADVERBS = 3  # between an auxiliary and its verb


def particle_groups(numbers: Mapping[str, int]) -> Numbers:
    """The group of each word of a vocabulary, counted from 1, or 0 if it is no such particle."""
    groups = np.zeros(len(numbers), np.int32)
    for group, words in enumerate(_GROUPS, 1):
        groups[[numbers[word] for word in words.split()]] = group
    return groups


@helper
def _shape(tokens: Tokens, start: int, end: int) -> int:
    """A number for a run of classes, in which a noun and its modifiers count once."""
    shape, previous = 0, -1
    for at in range(start, end):
        label = _AS_NOUN[tokens[at]["class"]]
        if label != previous:
            shape, previous = shape * (classes.EDGE + 1) + label + 1, label
    return shape


@helper
def _filler(tokens: Tokens, start: int, end: int) -> int:
    """The least likely thing in a gap."""
    found, previous, filler = NOTHING, classes.EDGE, NOTHING
    for at in range(start, end):
        label = tokens[at]["class"]
        if tokens[at]["word"] == scanning.POSSESSIVE:
            label = classes.ADJECTIVE
        is_second = label == classes.PRONOUN and filler > ADVERBS
        is_second |= label == classes.DETERMINER and previous == classes.NOUN
        previous, filler = label, _FILLERS[label]
        if is_second or (filler == OTHER_WORDS and start < at < end - 1):
            filler = LONG_PHRASE
        if end - start == 1 and label in (classes.DETERMINER, classes.SUBORDINATOR):
            filler = PRONOUN  # `work that out`, `ring her up`
        found = max(found, filler)
    return found


@loop
def _extract(
    tokens: Tokens,
    token_cells: Numbers,
    candidates: Candidates,
    flags: Numbers,
    groups: Numbers,
    records: Records,
    cells: Numbers,
) -> None:
    for row in range(len(candidates)):
        record, candidate = records[row], candidates[row]
        verb, first, length = candidate["verb"], candidate["first"], candidate["length"]
        anchors = verb, first, np.int32(first + length - 1)
        for field in range(len(_CELLS)):
            at = anchors[_ANCHORS[field]] * classes.TOKEN_CELLS + _CELLS[field]
            cells[row, field] = token_cells[at]
        for field in range(len(_MASKS)):
            cells[row, len(_CELLS) + field] = flags[row] & _MASKS[field]
        before = verb - 1  # the nearest word before the verb that is no adverb
        while tokens[before]["class"] == classes.ADVERB and verb - before <= _MOST_ADVERBS:
            before -= 1
        filler = _filler(tokens, verb + 1, first)
        frame = _OBJECT_FRAMES[filler] + _FOLLOWER_FRAMES[tokens[first + 1]["class"]]
        if tokens[verb]["class"] == classes.PARTICIPLE and tokens[before]["stem"] != scanning.HAVE:
            frame += _PASSIVE_FRAME
        record["gap"], record["length"] = first - verb - 1, length
        record["shape"] = _shape(tokens, verb + 1, first)
        record["sequel"] = _shape(tokens, first + 1, first + 3)
        record["filler"], record["frame"] = filler, frame
        record["before"], record["group"] = tokens[before]["class"], groups[tokens[first]["word"]]


def extract(tokens: Tokens, candidates: Candidates, flags: Numbers, groups: Numbers) -> Records:
    """A record for each candidate, given its entry's flags. The tokens must be classified."""
    cells = np.zeros((len(candidates), len(_NAMES)), np.int32)
    records = cells.reshape(-1).view(RECORD)
    _extract(tokens, tokens.view(np.int32), candidates, flags, groups, records, cells)
    return records


def probabilities(records: Records, weights: linear.Weights) -> Scores:
    """The probability of each outcome for each record.

    The weights under PARTICLE are for any adverb, and those under LITERAL for its being literal.
    """
    scores = np.empty((len(records), OUTCOMES), np.int32)
    linear.score_rows(records.view(np.int32), len(_NAMES), FEATURES, weights, scores)
    odds = np.exp(scores * (1 / UNIT_WEIGHT))  # in double precision, which no score overflows
    literal_odds = odds[:, LITERAL].copy()
    odds[:, LITERAL] = 0
    odds /= odds.sum(axis=1, keepdims=True)
    odds[:, PARTICLE] /= 1 + literal_odds
    odds[:, LITERAL] = odds[:, PARTICLE] * literal_odds
    rounded: Scores = odds.astype(np.float32)
    return rounded
