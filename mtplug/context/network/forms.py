"""What the target's words are: forms of one lemma, function words, or prefixes."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np

from mtplug.context.network.pairs import BINDS, VERB_DISTANCE, Pairs, linked_places
from mtplug.context.rows import numbers
from mtplug.lexicon.brackets import Brackets
from mtplug.support.arrays import Flags, Numbers

#: Two forms share so many letters. After those the shorter and the longer have at most so many.
_ROOT, _SHORT_ENDING, _LONG_ENDING = 4, 3, 6
#: A prefix must be seen so often, and in this share of its brackets, without its own source word.
_LEAST_USES, _BOUND_SHARE = 3, 0.35
_COMMONEST_SHARE, _COMMON_SHARE, _VERB_SHARE = 0.005, 0.0003, 0.3


def _alike(first: str, second: str) -> bool:
    shorter, longer = sorted((len(first), len(second)))
    root = max(shorter - _SHORT_ENDING, longer - _LONG_ENDING, 0)
    return first[:root] == second[:root]


def lemma_numbers(words: Iterable[str]) -> list[int]:
    """For each word, from 1 and commonest first, the commonest word that it seems a form of."""
    heads: defaultdict[str, dict[str, int]] = defaultdict(dict)
    found = []
    for number, word in enumerate(words, 1):
        rivals = heads[word[:_ROOT]]
        head = next((other for other in rivals if _alike(word, other)), word)
        found.append(rivals.setdefault(head, number))
    return found


def function_words(text: Numbers, verbs: Numbers, size: int) -> Flags:
    """By number, whether a word is none, very common, or common and seldom among the `verbs`."""
    uses, as_verb = (np.bincount(words, minlength=size) for words in (text, verbs))
    found: Flags = (uses > _COMMON_SHARE * len(text)) & (as_verb < _VERB_SHARE * uses)
    found |= uses >= _COMMONEST_SHARE * len(text)
    found[0] = True
    return found


def learn_brackets(pairs: Pairs, spelt: Sequence[str], is_and: Flags) -> Brackets:
    """`spelt` are the target's words by number, and `is_and` marks the source's conjunctions."""
    _, sources, targets = linked_places(pairs)
    conjunction = np.bincount(pairs.words[targets[is_and[sources]]], minlength=1).argmax()
    return Brackets(pairs.target_text, spelt, spelt[int(conjunction)])


def separated_prefixes(
    pairs: Pairs, places: Numbers, spelt: Sequence[str], brackets: Brackets
) -> Numbers:
    """The places among `pairs.words` of each verb and of the prefix that came off it.

    A noun that begins compounds looks like a prefix too, but has a source word of its own.
    """
    found = numbers(list(brackets.find(pairs.target_text, spelt))).reshape(-1, 2)
    _, sources, targets = linked_places(pairs)
    units = np.full(len(pairs.words), -1)
    units[targets] = sources - places[sources, VERB_DISTANCE]
    of_verb, of_prefix = units[found.T]
    words = pairs.words[found[:, 1]]
    bound = np.bincount(words, (of_prefix < 0) | (of_prefix == of_verb))
    is_prefix = bound >= np.maximum(_LEAST_USES, _BOUND_SHARE * np.bincount(words))
    return numbers(found[is_prefix[words]])


def with_prefixes_linked(pairs: Pairs, places: Numbers, brackets: Numbers) -> tuple[Pairs, Numbers]:
    """Find the separated prefix, if any, in each source token's translation.

    `brackets` are the places of verbs and their prefixes among `pairs.words`. Aligners mostly leave
    a prefix unaligned, so a phrasal verb's is linked to it here, and to nothing else.
    """
    owners, sources, targets = linked_places(pairs)
    gaps = np.zeros(len(pairs.words), np.int32)
    gaps[brackets[:, 0]] = brackets[:, 1] - brackets[:, 0]
    of_verbs = np.flatnonzero(gaps[targets])
    tokens, prefix_places = sources[of_verbs], (targets + gaps[targets])[of_verbs]
    units = tokens - places[tokens, VERB_DISTANCE]
    prefixes = np.zeros(len(places), np.int32)
    prefixes[units] = pairs.words[prefix_places]

    particles = np.flatnonzero(places[:, BINDS])
    is_phrasal = np.isin(units, particles - places[particles, VERB_DISTANCE])
    old, new = ~np.isin(targets, prefix_places[is_phrasal]), of_verbs[is_phrasal]
    added = pairs.links[new] + np.outer(gaps[targets[new]], [0, 1])
    owners = np.append(owners[old], owners[new])
    links = numbers(np.vstack([pairs.links[old], added])[np.argsort(owners, kind="stable")])
    counts = numbers(np.bincount(owners, minlength=len(pairs.starts)))
    return pairs._replace(link_counts=counts, links=links), prefixes
