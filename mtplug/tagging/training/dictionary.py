"""Learning the traits of words, from WordNet and from a treebank."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mtplug.io.reading import StrPath
from mtplug.lexicon import inflect
from mtplug.lexicon.sources.wordnet import word_counts
from mtplug.support.arrays import Offsets
from mtplug.tagging import scanning
from mtplug.tagging.model import word_classes as classes
from mtplug.tagging.model.traits import UNSEEN_CLASS, VERB_SHARES, family_of, form_of
from mtplug.tagging.model.word_classes import EDGE, Traits

_PARTS = ("noun", "adj", "adv", "verb")
_EDGE_FAMILY = 255
_COMMON_COUNT, _USUAL_COUNT, _FUNCTION_COUNT = 2, 5, 20


class Dictionary(NamedTuple):
    """WordNet's view of single words: the family of each, and the lemma of each verb form."""

    families: dict[str, int]
    stems: dict[str, str]


def read_dictionary(folder: StrPath, wanted: Iterable[str]) -> Dictionary:
    """Describe every verb form, every word that WordNet has counts for, and the `wanted` words."""
    counts = {
        part: {word: count + 0.5 for word, count in counted.items()}
        for part, counted in word_counts(folder).items()
    }
    lemmas_of: dict[str, Counter[str]] = defaultdict(Counter)
    for lemma, weight in counts["verb"].items():
        for form in inflect(lemma):
            lemmas_of[form][lemma] = round(2 * weight)
    stems = {form: found.most_common(1)[0][0] for form, found in lemmas_of.items()}
    counted = (word for part in _PARTS for word, weight in counts[part].items() if weight > 2)
    families = {}
    for word in dict.fromkeys((*stems, *counted, *wanted)):
        others = [counts[part].get(word, 0) for part in _PARTS[:3]]
        others[0] += counts["noun"].get(word[:-1], 0) * word.endswith("s")
        other_part = 1 + others.index(max(others)) if any(others) else 0
        if word in stems:
            verb = lemmas_of[word].total() / 2
            share = sum(verb / (verb + sum(others)) > step for step in VERB_SHARES)
            families[word] = family_of(form_of(word, stems[word]), share, other_part)
        else:
            families[word] = family_of(0, 0, other_part)
    return Dictionary(families, stems)


def learn_traits(words: Sequence[str], dictionary: Dictionary, counts: Offsets) -> Traits:
    """Combine the dictionary with how often each word had each class in a treebank."""
    numbers = {word: number for number, word in enumerate(words)}
    own = np.arange(len(words))
    total, usual = counts.sum(axis=1), counts.argmax(axis=1)
    family = np.array([dictionary.families.get(word, 0) for word in words])
    stem = np.array([numbers[dictionary.stems.get(word, words[0])] for word in words])
    frequent = total >= _FUNCTION_COUNT
    function_word = frequent & ((usual == classes.AUXILIARY) | (usual >= classes.NUMBER))
    runner_up = np.argsort(-counts, axis=1, kind="stable")[:, 1]
    second = np.where(counts[own, runner_up] * 20 > total, runner_up, usual)
    certain = np.where(frequent & (counts.max(axis=1) >= 0.99 * total), usual, -1)
    family = np.where(function_word, classes.FUNCTION_WORDS + usual * 16 + second, family)
    usual = np.where(total >= _USUAL_COUNT, usual, UNSEEN_CLASS + family)
    common = np.where(total >= _COMMON_COUNT, own, scanning.UNKNOWN)
    edges = [scanning.CUT, scanning.BOUNDARY]
    common[edges], family[edges], usual[edges], certain[edges] = edges, _EDGE_FAMILY, EDGE, EDGE
    return Traits(*np.array([common, stem, family, usual, certain], np.int32))
