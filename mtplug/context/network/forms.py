"""What the target's words are: forms of one lemma, function words, or prefixes."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from mtplug.context.network.pairs import BINDS, VERB_DISTANCE, Pairs, linked_places
from mtplug.context.rows import firsts, numbers
from mtplug.support.arrays import Flags, Ints, Numbers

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


def usual_translation(pairs: Pairs, chosen: Flags) -> int:
    """The target word that the `chosen` source tokens are most often linked to."""
    _, sources, targets = linked_places(pairs)
    return int(np.bincount(pairs.words[targets[chosen[sources]]], minlength=1).argmax())


def _binding_verbs(places: Numbers) -> Numbers:
    """The source tokens that are the verbs of particle verbs."""
    particles = np.flatnonzero(places[:, BINDS])
    return numbers(particles - places[particles, VERB_DISTANCE])


def _verb_before(at: int, start: int, verbs: Ints, words: Numbers) -> int | None:
    """The rarest word of the last phrasal verb in `start:at`. `verbs` is -1 for other words."""
    found = start + np.flatnonzero(verbs[start:at] >= 0)
    if not len(found):
        return None
    own = found[verbs[found] == verbs[found[-1]]]
    return int(own[words[own].argmax()])


def separated_prefixes(pairs: Pairs, places: Numbers, found: Numbers, is_break: Flags) -> Numbers:
    """Correct the places among `pairs.words` of verbs and their prefixes, by the alignment.

    They were `found` in the target text alone. `is_break` marks the words that part clauses.
    """
    _, sources, targets = linked_places(pairs)
    units, words = np.full(len(pairs.words), -1), pairs.words
    units[targets] = sources - places[sources, VERB_DISTANCE]
    # A noun that begins compounds looks like a prefix too, but has a source word of its own.
    (of_verb, of_prefix), seen = units[found.T], words[found[:, 1]]
    bound = np.bincount(seen, (of_prefix < 0) | (of_prefix == of_verb), len(is_break))
    least = np.maximum(_LEAST_USES, _BOUND_SHARE * np.bincount(seen, minlength=len(is_break)))
    is_prefix = (bound >= least)[words]
    verb_of = {prefix: verb for verb, prefix in found[is_prefix[found[:, 1]]].tolist()}

    # The text does not show that so common a verb as `sagte` has a prefix, but its source does.
    phrasal = np.where(np.isin(units, _binding_verbs(places)) & ~is_prefix, units, -1)
    opens = is_break[words]
    opens[firsts(pairs.word_counts)] = True
    openings = np.flatnonzero(opens)
    for at in np.flatnonzero(is_prefix & np.roll(opens, -1)).tolist():
        verb = _verb_before(at, openings[openings.searchsorted(at, "right") - 1], phrasal, words)
        if verb is not None and units[at] in (-1, units[verb]):
            verb_of[at] = verb
    return numbers([(verb, prefix) for prefix, verb in verb_of.items()]).reshape(-1, 2)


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

    is_phrasal = np.isin(units, _binding_verbs(places))
    old, new = ~np.isin(targets, prefix_places[is_phrasal]), of_verbs[is_phrasal]
    added = pairs.links[new] + np.outer(gaps[targets[new]], [0, 1])
    owners = np.append(owners[old], owners[new])
    links = numbers(np.vstack([pairs.links[old], added])[np.argsort(owners, kind="stable")])
    counts = numbers(np.bincount(owners, minlength=len(pairs.starts)))
    return pairs._replace(link_counts=counts, links=links), prefixes
