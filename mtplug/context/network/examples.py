"""The training text as numbers."""

from array import array
from collections.abc import Iterable, Mapping, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from mtplug.context.network.forms import (
    function_words,
    lemma_numbers,
    separated_prefixes,
    usual_translation,
    with_prefixes_linked,
)
from mtplug.context.network.model import Forms, Vocabulary
from mtplug.context.network.pairs import BINDS, Pairs, pasts, read_pairs, verb_places
from mtplug.context.network.pieces import (
    AUXILIARIES,
    SourceType,
    common_pieces,
    english_stem,
    source_pieces,
    source_types,
    target_pieces,
)
from mtplug.context.rows import firsts, numbers
from mtplug.lexicon.brackets import Brackets
from mtplug.moses.alignment import AlignedPair
from mtplug.moses.table.fields import words_of
from mtplug.moses.tokens import unescape
from mtplug.support.arrays import Flags, Numbers
from mtplug.tagging import PhrasalVerb

#: Longer sentences are left out, as Moses' training leaves them out.
LONGEST_SENTENCE = 100
_NOTHING_SHARE = 0.1


class Examples(NamedTuple):
    vocabulary: Vocabulary
    forms: Forms
    #: The pieces of each source type, and how often each piece is used.
    of_type: Numbers
    piece_uses: Numbers
    group_names: list[str]
    phrasal_groups: list[int]
    pairs: Pairs
    #: By source token: its type, its group, which of the `options` it became, and with what prefix.
    types: Numbers
    groups: Numbers
    choices: Numbers
    prefixes: Numbers
    options: Numbers
    #: By target word.
    anchors: Numbers
    pasts: Numbers
    #: The sentences that hold a particle verb.
    with_particles: Numbers


def _vocabulary(
    types: dict[SourceType, int], words: dict[str, int], equivalents: dict[str, list[str]]
) -> tuple[Vocabulary, Numbers]:
    """From the uses of each source type and target word. Each source piece's uses come too."""
    ranked, total = sorted(words, key=words.__getitem__, reverse=True), sum(words.values())
    shares = np.log([_NOTHING_SHARE, *(words[word] / total for word in ranked), *[1 / total] * 2])
    sources = common_pieces((source_pieces(each, equivalents) for each in types), types.values())
    targets = ["edge", *common_pieces(map(target_pieces, words), words.values())]
    vocabulary = Vocabulary(list(sources), targets, ranked, shares.astype(np.float32), equivalents)
    return vocabulary, numbers([0, *sources.values()])


def read_examples(
    tagged: Iterable[tuple[AlignedPair, list[PhrasalVerb]]], equivalents: dict[str, list[str]]
) -> Examples:
    type_numbers: dict[SourceType, int] = {}
    word_numbers: dict[str, int] = {}
    types, places, words, links, sizes = (array("i") for _ in range(5))
    for pair, pvs in tagged:
        if pair.links and max(len(pair.source), len(pair.target)) <= LONGEST_SENTENCE:
            own = source_types(pair.source, pvs)
            types.extend([type_numbers.setdefault(each, len(type_numbers)) for each in own])
            places.extend(chain.from_iterable(verb_places(len(own), pvs)))
            words.extend([word_numbers.setdefault(word, len(word_numbers)) for word in pair.target])
            links.extend(chain.from_iterable(pair.links))
            sizes.extend((len(pair.source), len(pair.target), len(pair.links)))

    vocabulary, piece_uses = _vocabulary(
        dict(zip(type_numbers, np.bincount(types).tolist(), strict=True)),
        dict(zip(word_numbers, np.bincount(words).tolist(), strict=True)),
        equivalents,
    )
    size = vocabulary.edge + 1

    lengths, word_counts, link_counts = numbers(sizes).reshape(-1, 3).T.copy()
    starts, by_token = firsts(lengths), numbers(places).reshape(-1, 2)
    renumbered = vocabulary.word_numbers(words_of(list(word_numbers)).hashes)[words]
    pairs = Pairs(
        starts, lengths, word_counts, renumbered, link_counts, numbers(links).reshape(-1, 2)
    )
    spelt = ["-", *map(unescape, vocabulary.words)]
    is_and = numbers(types) == type_numbers.get(SourceType("and"), -1)
    brackets = Brackets(pairs.target_text, spelt, spelt[usual_translation(pairs, is_and)])
    found = numbers(list(brackets.find(pairs.target_text, spelt))).reshape(-1, 2)
    is_break = np.fromiter(map(brackets.parts_clauses, spelt), np.bool_)
    found = separated_prefixes(pairs, by_token, found, is_break)
    pairs, prefixes = with_prefixes_linked(pairs, by_token, found)
    is_prefix = np.bincount(renumbered[found[:, 1]], minlength=size) > 0
    lemmas = lemma_numbers("".join(brackets.split(word)) for word in spelt[1:])
    taken, anchors = read_pairs(pairs, by_token, is_prefix)
    # Two words make one number, and a pair of those sorts far faster than a row of four.
    halves = [np.unique(half, return_inverse=True)[1] for half in taken.view(np.int64).T]
    _, first, choices = np.unique(halves[0] * len(taken) + halves[1], True, True)
    names: dict[str, int] = {}
    group_of_type = numbers([names.setdefault(each.group, len(names)) for each in type_numbers])
    groups = group_of_type[types]
    phrasal_groups = sorted({names[t.group] for t in type_numbers if t.unit and not t.role})
    is_verb = _verb_groups(names, equivalents)
    is_verb[phrasal_groups] = True
    is_function_word = function_words(pairs.words, taken[is_verb[groups]].max(axis=1), size)
    return Examples(
        vocabulary,
        Forms(numbers([0, *lemmas, 0, 0]), is_prefix, is_function_word | is_prefix),
        of_type=vocabulary.of_types(list(type_numbers)),
        piece_uses=piece_uses,
        group_names=list(names),
        phrasal_groups=phrasal_groups,
        pairs=pairs,
        types=numbers(types),
        groups=groups,
        choices=numbers(choices),
        prefixes=prefixes,
        options=taken[first],
        anchors=anchors,
        pasts=pasts(pairs.words, anchors, word_counts, starts, by_token, vocabulary.edge),
        with_particles=numbers(np.flatnonzero(np.add.reduceat(by_token[:, BINDS], starts))),
    )


def _verb_groups(names: Iterable[str], equivalents: Mapping[str, Sequence[str]]) -> Flags:
    """Whether each group is of a verb with a meaning of its own, as far as the lexicon shows."""
    verbs = chain(equivalents, *equivalents.values())
    stems = {english_stem(verb.partition(" ")[0]) for verb in verbs}
    stems -= set(map(english_stem, AUXILIARIES))
    return np.array([name in stems for name in names])
