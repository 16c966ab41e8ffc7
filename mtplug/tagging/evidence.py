"""What the model sees of a candidate: the words around it, its gap, and its lexicon entry."""

import numpy as np

from mtplug.tagging import linear, matches, scanning, usage
from mtplug.tagging import word_classes as classes
from mtplug.tagging.matches import Table
from mtplug.tagging.scanning import TOKEN_COLUMNS, WORD, helper, loop
from mtplug.tagging.word_classes import CLASS, STEM

# The outcomes are the first three kinds of `matches.KINDS`, and this.
UNRELATED = 3
OUTCOMES = 4
WEIGHT_ROWS = 1 << 17

# What stands between verb and particle, from the mildest to the least likely.
NOTHING, ADVERBS, PRONOUN, NOUN_PHRASE, LONG_PHRASE, OTHER_WORDS, CLAUSE = range(7)

_MEASURED = "blank entry filler gap length shape sequel before frame"
_, ENTRY, FILLER, _GAP, _LENGTH, _SHAPE, _SEQUEL, _BEFORE, FRAME = range(9)
# Each of these is a group of the entry's bits.
_GROUPS = {
    "listed": 0,
    "flags": usage.SEPARABLE | usage.INSEPARABLE | usage.TRANSITIVE | usage.INTRANSITIVE,
    "separable": usage.SEPARABLE | usage.INSEPARABLE | usage.OBJECT_FIRST,
    "idiomatic": usage.IDIOMATIC | usage.MOTION,
    "attested": usage.IDIOMATIC | usage.MOTION | usage.IN_WORDNET,
    "allowed": usage.ADVERBIAL | usage.EXPRESSION | usage.PREPOSITIONAL,
}
# A frame has two bits for what stands before the particle, one for a passive verb, and above them
# a number for the class that follows the particle.
PASSIVE, _FOLLOWER = 4, 8
BEFORE_OBJECT = _FOLLOWER  # the frame of `handed in her report`
_FOLLOWERS = np.array([0, 3, 0, 0, 1, 1, 1, 1, 2, 5, 4, 4, 0, 0, 0, 0, 6], np.int32) * _FOLLOWER

# `v.` is the verb, `p.` the first particle and `z.` the last. The frame sums up the verb's form,
# whether an object stands before the particle, and what follows it.
_FEATURES = """
    blank, p.common, v.stem, v.stem p.common, v.stem p.common listed, v.stem p.common filler,
    v.stem p.common frame, v.stem frame, v.common p.common, v.stem p.common p.class+1,
    v.stem p.common p.common+1, v.stem filler, v.stem z.common length,
    v.class v.verbness, v.verbness filler, v.verbness listed, v.family v.class-1, v.common-1,
    v.class-2 v.class-1 v.class, v.common-1 v.class filler, v.verbness before,
    gap, shape, shape p.class, filler p.common, filler p.common p.class+1, shape p.class+1,
    filler sequel, filler v.class before, p.common-1 filler, p.class-1 p.common, v.common+1 filler,
    p.common p.class, p.common p.common+1, p.common+1, p.common sequel, p.common p.family+1,
    p.common p.common+1 p.common+2, p.common before p.class+1,
    frame, frame p.common, frame flags, frame separable, frame separable p.common, frame allowed,
    frame idiomatic, frame attested, listed p.common, listed filler, entry, flags p.common,
    allowed p.common, separable filler, idiomatic p.common, attested, attested p.common,
    length p.common z.common, length z.class+1
"""
_NAMED = [feature.strip() for feature in _FEATURES.split(",")]
_OWN = (*_MEASURED.split(), *_GROUPS)
_COPIED = sorted({name for feature in _NAMED for name in feature.split()} - set(_OWN))
COLUMNS = (*_OWN, *_COPIED)
FEATURES = linear.compile_features(_NAMED, COLUMNS.index, COLUMNS.index("blank"))
_SOURCES = np.array([("vpz".index(name[0]), classes.cell(name[2:])) for name in _COPIED], np.int32)
_MASKS = np.array([*_GROUPS.values()], np.int32) | usage.LISTED
_FIRST_GROUP, _FIRST_COPIED = FRAME + 1, len(_OWN)


@helper
def _shape(tokens: Table, start: int, end: int) -> int:
    """A number for a run of word classes, in which a noun and its modifiers count once."""
    shape, previous = 0, -1
    for row in range(start, end):
        label = tokens[row, CLASS]
        if classes.NOUN <= label <= classes.NUMBER:
            label = classes.NOUN
        if label != previous:
            shape = (shape * 17 + label + 1) & 0xFFFFFFF
        previous = label
    return shape


@helper
def _filler(tokens: Table, start: int, end: int) -> int:
    if end == start + 1 and tokens[start, CLASS] in (classes.DETERMINER, classes.SUBORDINATOR):
        return PRONOUN  # `work that out`, `ring her up`
    filler = NOTHING
    for row in range(start, end):
        label = tokens[row, CLASS]
        if label == classes.ADVERB:
            sort = ADVERBS
        elif tokens[row, WORD] == scanning.POSSESSIVE and filler == NOUN_PHRASE and row < end - 1:
            sort = NOUN_PHRASE
        elif label == classes.PRONOUN:
            sort = PRONOUN if filler <= ADVERBS else LONG_PHRASE
        elif label == classes.DETERMINER:
            after_noun = row > start and tokens[row - 1, CLASS] == classes.NOUN
            sort = LONG_PHRASE if after_noun else NOUN_PHRASE
        elif classes.NOUN <= label <= classes.NUMBER:
            sort = NOUN_PHRASE
        elif label in (classes.VERB, classes.AUXILIARY, classes.SUBORDINATOR, classes.TO):
            sort = CLAUSE
        else:
            sort = OTHER_WORDS if row == start or row == end - 1 else LONG_PHRASE
        filler = max(filler, sort)
    return filler


@helper
def _before(tokens: Table, verb: int) -> int:
    """The row of the nearest word before the verb that is no adverb."""
    row = verb - 1
    while tokens[row, CLASS] == classes.ADVERB and row > verb - 4:
        row -= 1
    return row


@loop
def _gather(
    tokens: Table, cells: Table, candidates: Table, bits: Table, sources: Table, facts: Table
) -> None:
    for row in range(len(candidates)):
        verb, first = candidates[row, matches.VERB], candidates[row, matches.FIRST]
        length, entry = candidates[row, matches.LENGTH], bits[candidates[row, matches.ENTRY]]
        facts[row, 0], facts[row, _GAP], facts[row, _LENGTH] = 0, first - verb - 1, length
        facts[row, ENTRY] = entry
        facts[row, FILLER] = filler = _filler(tokens, verb + 1, first)
        frame = (filler > ADVERBS) + (filler > NOUN_PHRASE)
        before = _before(tokens, verb)
        if tokens[verb, CLASS] == classes.PARTICIPLE and tokens[before, STEM] != scanning.HAVE:
            frame += PASSIVE
        facts[row, FRAME] = frame + _FOLLOWERS[tokens[first + 1, CLASS]]
        facts[row, _SHAPE] = _shape(tokens, verb + 1, first)
        facts[row, _SEQUEL] = _shape(tokens, first + 1, first + 3)
        facts[row, _BEFORE] = tokens[before, CLASS]
        for group in range(len(_MASKS)):
            facts[row, _FIRST_GROUP + group] = entry & _MASKS[group]
        anchors = (np.int64(verb), np.int64(first), np.int64(first + length - 1))
        for column in range(len(sources)):
            at = anchors[sources[column, 0]] * TOKEN_COLUMNS + sources[column, 1]
            facts[row, _FIRST_COPIED + column] = cells[np.uint64(at)]


def gather(tokens: Table, candidates: Table, bits: Table) -> Table:
    """A row of `COLUMNS` for each candidate. The tokens must have their word classes."""
    facts = np.empty((len(candidates), len(COLUMNS)), np.int32)
    _gather(tokens, tokens.ravel(), candidates, bits, _SOURCES, facts)
    return facts
