"""What the model sees of a candidate: the words around it, its gap, and its lexicon entry."""

from collections.abc import Sequence

import numpy as np

from mtplug.lexicon import Entry
from mtplug.tagging import linear, matches
from mtplug.tagging import word_classes as classes
from mtplug.tagging.matches import Table
from mtplug.tagging.scanning import TOKEN_COLUMNS, helper, loop
from mtplug.tagging.word_classes import CLASS

# The outcomes are the first three kinds of `matches.KINDS`, and this.
UNRELATED = 3
OUTCOMES = 4
WEIGHT_ROWS = 1 << 17

# Bits that describe a lexicon entry.
LISTED, SEPARABLE, INSEPARABLE, IDIOMATIC, INTRANSITIVE, PREPOSITIONAL = (1 << n for n in range(6))
# What stands between verb and particle, from the mildest to the least likely.
NOTHING, ADVERBS, PRONOUN, NOUN_PHRASE, LONG_PHRASE, OTHER_WORDS, CLAUSE = range(7)

_MEASURED = ("blank", "gap", "filler", "shape", "sequel", "before", "length", "entry")
_MEASURED += ("listed", "separable", "idiomatic")  # type: ignore[assignment]
_, GAP, FILLER, _SHAPE, _SEQUEL, _BEFORE, _LENGTH, ENTRY, _LISTED, _SEPARABLE, _IDIOMATIC = range(
    11
)

# `v.` is the verb, `p.` the first particle and `z.` the last.
_FEATURES = """
    blank, p.common, v.stem p.common, v.stem p.common filler, v.stem p.common p.class, v.stem,
    v.stem p.class, v.common p.common, v.stem p.common p.class+1, v.stem p.common p.common+1,
    v.stem filler, v.stem p.common sequel, v.stem p.common v.class,
    v.verbness, v.class v.verbness, v.verbness filler, v.verbness listed, v.family v.class-1,
    v.common-1, v.class-1 v.class, v.class-2 v.class-1 v.class, v.common-1 v.class filler,
    gap, shape, shape p.class, filler p.common, filler p.class, filler p.class listed,
    filler p.common p.class+1, shape p.class+1, filler sequel, filler v.class before,
    p.common-1 filler, p.common-1 p.common, p.class-1 p.common, v.common+1 filler,
    p.class, p.common p.class, p.common p.class+1, p.common p.common+1, p.common+1,
    p.common sequel, p.common p.common+1 p.common+2, p.common p.family+1, p.class p.class+1,
    p.common before p.class+1,
    listed, listed p.common, listed filler, listed p.class, listed p.class+1, entry, entry p.class,
    entry p.common, separable filler, separable p.common p.class+1, idiomatic p.common,
    idiomatic p.class, length p.common z.common, length z.class+1, length p.class
"""
_NAMED = [feature.strip() for feature in _FEATURES.split(",")]
_COPIED = sorted({name for feature in _NAMED for name in feature.split()} - set(_MEASURED))
COLUMNS = (*_MEASURED, *_COPIED)
FEATURES = linear.compile_features(_NAMED, COLUMNS.index, COLUMNS.index("blank"))
_SOURCES = np.array([("vpz".index(name[0]), classes.cell(name[2:])) for name in _COPIED], np.int32)
_FIRST_COPIED = len(_MEASURED)


def entry_bits(entries: Sequence[Entry]) -> Table:
    """Describe each entry, and last of all, as entry -1, a verb that is not listed."""
    bits = [
        LISTED
        | SEPARABLE * (entry.separable is True)
        | INSEPARABLE * (entry.separable is False)
        | IDIOMATIC * (entry.idiomatic is True)
        | INTRANSITIVE * (entry.intransitive is True)
        | PREPOSITIONAL * (entry.transitive is True and entry.separable is False)
        for entry in entries
    ]
    return np.array([*bits, 0], np.int32)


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
    filler = NOTHING
    for row in range(start, end):
        label = tokens[row, CLASS]
        if label == classes.ADVERB:
            sort = ADVERBS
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
    """The class of the nearest word before the verb that is no adverb."""
    row = verb - 1
    while tokens[row, CLASS] == classes.ADVERB and row > verb - 4:
        row -= 1
    return int(tokens[row, CLASS])


@loop
def _gather(
    tokens: Table, cells: Table, candidates: Table, bits: Table, sources: Table, facts: Table
) -> None:
    for row in range(len(candidates)):
        verb, first = candidates[row, matches.VERB], candidates[row, matches.FIRST]
        length, entry = candidates[row, matches.LENGTH], bits[candidates[row, matches.ENTRY]]
        facts[row, 0], facts[row, GAP], facts[row, _LENGTH] = 0, first - verb - 1, length
        facts[row, FILLER] = _filler(tokens, verb + 1, first)
        facts[row, _SHAPE] = _shape(tokens, verb + 1, first)
        facts[row, _SEQUEL] = _shape(tokens, first + 1, first + 3)
        facts[row, _BEFORE] = _before(tokens, verb)
        facts[row, ENTRY], facts[row, _LISTED] = entry, entry & LISTED
        facts[row, _SEPARABLE] = entry & (SEPARABLE | INSEPARABLE | LISTED)
        facts[row, _IDIOMATIC] = entry & (IDIOMATIC | LISTED)
        anchors = (np.int64(verb), np.int64(first), np.int64(first + length - 1))
        for column in range(len(sources)):
            at = anchors[sources[column, 0]] * TOKEN_COLUMNS + sources[column, 1]
            facts[row, _FIRST_COPIED + column] = cells[np.uint64(at)]


def gather(tokens: Table, candidates: Table, bits: Table) -> Table:
    """A row of `COLUMNS` for each candidate. The tokens must have their word classes."""
    facts = np.empty((len(candidates), len(COLUMNS)), np.int32)
    _gather(tokens, tokens.ravel(), candidates, bits, _SOURCES, facts)
    return facts
