"""The training text as numbers, and the options that it suggests for each phrasal verb."""

from array import array
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from mtplug.context.network.forms import (
    learn_brackets,
    lemma_numbers,
    separated_prefixes,
    with_prefixes_linked,
)
from mtplug.context.network.model import Forms, Vocabulary
from mtplug.context.network.pairs import BINDS, Pairs, pasts, read_pairs, verb_places
from mtplug.context.network.pieces import (
    AUXILIARIES,
    STEM,
    SourceType,
    common_pieces,
    english_stem,
    source_pieces,
    source_types,
    target_pieces,
)
from mtplug.context.network.softmax import Groups
from mtplug.context.rows import firsts, numbers
from mtplug.moses.alignment import AlignedPair
from mtplug.moses.tokens import unescape
from mtplug.support.arrays import Flags, Numbers
from mtplug.tagging import PhrasalVerb

#: Longer sentences are left out, as Moses' training leaves them out.
LONGEST_SENTENCE = 100
_NOTHING_SHARE = 0.1
#: A verb is offered so many of its own options and of each equivalent's, and so many in all.
_OWN, _LENT, _MOST = 150, 25, 400
#: Other forms are sought for an equivalent's best options, through so many words, and so many each.
_BEST_LENT, _PIVOTS, _KIN = 4, 2, 30
#: A phrasal verb with fewer options than this borrows from its equivalents.
_FEW = 60
_BARE = 5
_COMMONEST_SHARE, _COMMON_SHARE, _VERB_SHARE = 0.005, 0.0003, 0.3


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

    word_uses, spellings = np.bincount(words), list(word_numbers)
    order = np.argsort(-word_uses, kind="stable")
    shares = np.log([_NOTHING_SHARE, *(word_uses[order] / len(words)), *[1 / len(words)] * 2])
    sources = common_pieces(
        (source_pieces(each, equivalents) for each in type_numbers), np.bincount(types).tolist()
    )
    targets = ["edge", *common_pieces(map(target_pieces, spellings), word_uses.tolist())]
    ranked = [spellings[number] for number in order.tolist()]
    vocabulary = Vocabulary(list(sources), targets, ranked, shares.astype(np.float32), equivalents)

    lengths, word_counts, link_counts = numbers(sizes).reshape(-1, 3).T.copy()
    starts, by_token = firsts(lengths), numbers(places).reshape(-1, 2)
    renumbered = numbers(np.argsort(order) + 1)[words]
    pairs = Pairs(
        starts, lengths, word_counts, renumbered, link_counts, numbers(links).reshape(-1, 2)
    )
    spelt = ["-", *map(unescape, ranked)]
    is_and = numbers(types) == type_numbers.get(SourceType("and"), -1)
    brackets = learn_brackets(pairs, spelt, is_and)
    found = separated_prefixes(pairs, by_token, spelt, brackets)
    pairs, prefixes = with_prefixes_linked(pairs, by_token, found)
    is_prefix = np.bincount(renumbered[found[:, 1]], minlength=len(shares)) > 0
    lemmas = lemma_numbers("".join(brackets.split(word)) for word in spelt[1:])
    taken, anchors = read_pairs(pairs, by_token, is_prefix)
    # Two words make one number, and a pair of those sorts far faster than a row of four.
    halves = [np.unique(half, return_inverse=True)[1] for half in taken.view(np.int64).T]
    _, first, choices = np.unique(halves[0] * len(taken) + halves[1], True, True)
    names: dict[str, int] = {}
    group_of_type = numbers([names.setdefault(each.group, len(names)) for each in type_numbers])
    examples = Examples(
        vocabulary,
        Forms(numbers([0, *lemmas, 0, 0]), is_prefix, is_function_word=is_prefix),
        of_type=vocabulary.of_types(list(type_numbers)),
        piece_uses=numbers([0, *sources.values()]),
        group_names=list(names),
        phrasal_groups=sorted({names[t.group] for t in type_numbers if t.unit and not t.role}),
        pairs=pairs,
        types=numbers(types),
        groups=group_of_type[types],
        choices=numbers(choices),
        prefixes=prefixes,
        options=taken[first],
        anchors=anchors,
        pasts=pasts(pairs.words, anchors, word_counts, starts, by_token, vocabulary.edge),
        with_particles=numbers(np.flatnonzero(np.add.reduceat(by_token[:, BINDS], starts))),
    )
    forms = examples.forms._replace(is_function_word=_function_words(examples))
    return examples._replace(forms=forms)


def widened_groups(examples: Examples) -> tuple[Groups, dict[str, list[int]]]:
    """Each group's options, and what may be offered to each phrasal verb.

    A phrasal verb gains the options of its equivalents, and other forms of its options' heads.
    """
    groups = Groups.tally(examples.groups, examples.choices, len(examples.group_names))
    group_numbers = {name: number for number, name in enumerate(examples.group_names)}
    heads = examples.options.max(axis=1)
    has_meaning = (~examples.forms.is_function_word[heads]).tolist()
    stems = examples.vocabulary.of_word[heads, STEM]
    sources = Groups.tally(
        heads[examples.choices], examples.groups, len(examples.vocabulary.of_word)
    )

    def options_of(name: str, most: int) -> list[int]:
        return groups.of(group_numbers[name])[:most].tolist() if name in group_numbers else []

    @cache
    def kin(group: int, stem: int) -> list[int]:
        options = groups.of(group)
        alike: list[int] = options[stems[options] == stem][:_KIN].tolist()
        return alike

    def forms(option: int) -> Iterator[int]:
        """Options with the same stem, of the words that this option's head mostly translates."""
        for group in sources.of(heads[option])[:_PIVOTS].tolist() if stems[option] else ():
            yield from kin(group, int(stems[option]))

    units = [examples.group_names[group] for group in examples.phrasal_groups]
    offered = {}
    for unit in dict.fromkeys([*units, *examples.vocabulary.equivalents]):
        own = options_of(unit, _OWN)
        lenders = examples.vocabulary.equivalents.get(unit, ()) if len(own) < _FEW else ()
        lent = [options_of(english_stem(verb), _LENT) for verb in lenders]
        likely = chain(own[:_LENT], *(some[:_BEST_LENT] for some in lent))
        bare = options_of(english_stem(unit.partition(" ")[0]), _BARE)
        found = dict.fromkeys(chain(own, *lent, bare, *map(forms, likely)))
        offered[unit] = [option for option in found if has_meaning[option]][:_MOST]

    def rivals(name: str) -> list[int]:
        """A phrasal verb's options must above all outdo those of its bare verb."""
        own = groups.of(group_numbers[name]).tolist()
        if name in offered:
            bare = options_of(english_stem(name.partition(" ")[0]), _BARE)
            own = [*own[:_BARE], *bare, *own, *offered[name]]
        return list(dict.fromkeys(own))

    members = list(map(rivals, examples.group_names))
    begin = numbers(np.cumsum([0, *map(len, members)]))
    return Groups(begin, numbers(list(chain.from_iterable(members)))), offered


def _function_words(examples: Examples) -> Flags:
    """By word number, whether it is very common, or common and seldom translates a verb."""
    vocabulary = examples.vocabulary
    verbs = chain(vocabulary.equivalents, *vocabulary.equivalents.values())
    stems = {english_stem(verb.partition(" ")[0]) for verb in verbs}
    stems -= set(map(english_stem, AUXILIARIES))
    is_verb = np.array([name in stems for name in examples.group_names])
    is_verb[examples.phrasal_groups] = True
    heads = examples.options.max(axis=1)[examples.choices[is_verb[examples.groups]]]
    as_verb, uses = (
        np.bincount(each, minlength=len(vocabulary.shares))
        for each in (heads, examples.pairs.words)
    )
    is_common = uses > _COMMON_SHARE * len(examples.pairs.words)
    found: Flags = is_common & (as_verb < _VERB_SHARE * uses)
    found |= (vocabulary.shares >= np.log(_COMMONEST_SHARE)) | examples.forms.is_prefix
    return found
