"""What the model sees of a candidate: the words around it, its gap, and its lexicon entry."""

import numpy as np

from mtplug.tagging import matches, scanning
from mtplug.tagging.matches import Table
from mtplug.tagging.model import linear, usage
from mtplug.tagging.model import word_classes as classes
from mtplug.tagging.model.word_classes import CLASS, STEM
from mtplug.tagging.model.word_sorts import GROUP_BITS, MOTION, PATH, TIME
from mtplug.tagging.scanning import TOKEN_COLUMNS, WORD, helper, loop

# The outcomes are the first three kinds of `matches.KINDS`, and this.
UNRELATED = 3
OUTCOMES = 4
WEIGHT_ROWS = 1 << 17

# What stands between verb and particle, from the mildest to the least likely.
NOTHING, ADVERBS, PRONOUN, NOUN_PHRASE, LONG_PHRASE, OTHER_WORDS, CLAUSE = range(7)

_MEASURED = "blank entry filler gap length shape sequel before group head frame"
_, ENTRY, FILLER, _GAP, _LENGTH, _SHAPE, _SEQUEL, _BEFORE, GROUP, _HEAD, FRAME = range(11)
# Each of these is a group of the entry's bits.
_GROUPS = {
    "listed": 0,
    "flags": usage.SEPARABLE | usage.INSEPARABLE | usage.TRANSITIVE | usage.INTRANSITIVE,
    "separable": usage.SEPARABLE | usage.INSEPARABLE | usage.OBJECT_FIRST,
    "motion": MOTION,
    "prior": usage.MOSTLY_PARTICLE | MOTION,
    "attested": usage.IDIOMATIC | MOTION | usage.IN_WORDNET,
    "allowed": usage.ADVERBIAL | usage.EXPRESSION | usage.PREPOSITIONAL,
}
# A frame has two bits for what stands before the particle, one for a passive verb, and above them
# a number for the class that follows the particle.
PASSIVE, _FOLLOWER = 4, 8
BEFORE_OBJECT = _FOLLOWER  # the frame of `handed in her report`
_FOLLOWERS = np.array([0, 3, 0, 0, 1, 1, 1, 1, 2, 5, 4, 4, 0, 0, 0, 0, 6], np.int32) * _FOLLOWER

# `v.` is the verb, `p.` the first particle and `z.` the last. The frame sums up the verb's form,
# whether an object stands before the particle, and what follows it. The group is the particle's,
# and the head is the sort of the noun phrase after it. Only the first features tell a particle
# verb from a literal pair: treebanks divide those so unevenly that more would learn noise.
_KIND_FEATURES = """
    blank, p.common, v.stem, v.stem p.common, v.stem p.common filler, filler p.common, p.common+1,
    p.common p.class, frame group, attested group, flags group, prior, prior group, motion group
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
    p.common before p.class+1, head p.common filler, head motion group,
    frame p.common, frame flags, frame separable p.common, frame allowed, frame prior group,
    listed p.common, entry, separable filler, length p.common z.common, length z.class+1
"""
KIND_FEATURES = len(_KIND_FEATURES.split(","))
_NAMED = [feature.strip() for feature in f"{_KIND_FEATURES},{_OTHER_FEATURES}".split(",")]
_OWN = (*_MEASURED.split(), *_GROUPS)
_COPIED = sorted({name for feature in _NAMED for name in feature.split()} - set(_OWN))
COLUMNS = (*_OWN, *_COPIED)
FEATURES = linear.compile_features(_NAMED, COLUMNS.index, COLUMNS.index("blank"))
_SOURCES = np.array([("vpz".index(name[0]), classes.cell(name[2:])) for name in _COPIED], np.int32)
_MASKS = np.array([*_GROUPS.values()], np.int32) | usage.LISTED
_LONGEST_OBJECT = 5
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


@loop
def _gather(
    tokens: Table,
    cells: Table,
    candidates: Table,
    bits: Table,
    sorts: Table,
    sources: Table,
    facts: Table,
) -> None:
    for row in range(len(candidates)):
        # As wide as their sums, so that each helper is compiled for one type only.
        verb = int(np.int64(candidates[row, matches.VERB]))
        first = int(np.int64(candidates[row, matches.FIRST]))
        length, entry = candidates[row, matches.LENGTH], bits[candidates[row, matches.ENTRY]]
        entry |= sorts[tokens[verb, STEM]] & MOTION
        facts[row, 0], facts[row, _GAP], facts[row, _LENGTH] = 0, first - verb - 1, length
        facts[row, ENTRY] = entry
        facts[row, FILLER] = filler = _filler(tokens, verb + 1, first)
        frame = (filler > ADVERBS) + (filler > NOUN_PHRASE)
        before = verb - 1  # the nearest word before the verb that is no adverb
        while tokens[before, CLASS] == classes.ADVERB and before > verb - 4:
            before -= 1
        if tokens[verb, CLASS] == classes.PARTICIPLE and tokens[before, STEM] != scanning.HAVE:
            frame += PASSIVE
        facts[row, FRAME] = frame + _FOLLOWERS[tokens[first + 1, CLASS]]
        facts[row, _SHAPE] = _shape(tokens, verb + 1, first)
        facts[row, _SEQUEL] = _shape(tokens, first + 1, first + 3)
        facts[row, _BEFORE] = tokens[before, CLASS]
        facts[row, GROUP], facts[row, _HEAD] = sorts[tokens[first, WORD]] & GROUP_BITS, -1
        for after in range(first + 1, first + 1 + _LONGEST_OBJECT):
            label = tokens[after, CLASS]  # So far from the particle, most words have none yet.
            if label >= 0 and not classes.NOUN <= label <= classes.DETERMINER - (after > first + 1):
                break
            facts[row, _HEAD] = sorts[tokens[after, WORD]] & (PATH | TIME)
        for group in range(len(_MASKS)):
            facts[row, _FIRST_GROUP + group] = entry & _MASKS[group]
        anchors = (verb, first, first + length - 1)
        for column in range(len(sources)):
            at = anchors[sources[column, 0]] * TOKEN_COLUMNS + sources[column, 1]
            facts[row, _FIRST_COPIED + column] = cells[np.uint64(at)]


def gather(tokens: Table, candidates: Table, bits: Table, sorts: Table) -> Table:
    """A row of `COLUMNS` for each candidate. The tokens must have their word classes."""
    facts = np.empty((len(candidates), len(COLUMNS)), np.int32)
    _gather(tokens, tokens.ravel(), candidates, bits, sorts, _SOURCES, facts)
    return facts
