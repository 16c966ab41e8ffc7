"""What the tagger knows of words out of context, from WordNet and from a treebank."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mtplug.io.reading import StrPath, read_lines
from mtplug.lexicon import inflect
from mtplug.tagging import scanning
from mtplug.tagging.matches import Offsets, Table
from mtplug.tagging.model import word_classes as classes
from mtplug.tagging.model.word_classes import EDGE, Traits

_PARTS = ("noun", "adj", "adv", "verb")
_SENSE_TYPES = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
_BASE, _PRESENT, _PAST, _GERUND = range(1, 5)
_VERB_SHARES = (0.1, 0.5, 0.9)
_ONLY_VERB = len(_VERB_SHARES)
_UNSEEN_CLASS = EDGE + 1
_COMMON_COUNT, _USUAL_COUNT, _FUNCTION_COUNT = 2, 5, 20


class Dictionary(NamedTuple):
    """WordNet's view of single words: the family of each, and the lemma of each verb form."""

    families: dict[str, int]
    stems: dict[str, str]


def _family(form: int, verb_share: int, other_part: int) -> int:
    return form * 16 + verb_share * 4 + other_part


def _form(word: str, lemma: str) -> int:
    if word == lemma:
        return _BASE
    return _GERUND if word.endswith("ing") else _PRESENT if word.endswith("s") else _PAST


def read_dictionary(folder: StrPath, wanted: Iterable[str]) -> Dictionary:
    """Describe every verb form, every word that WordNet has counts for, and the `wanted` words."""
    counts: dict[str, dict[str, float]] = {}
    for part in _PARTS:
        lemmas = (line.split(" ", 1)[0] for line in read_lines(Path(folder, f"index.{part}")))
        counts[part] = dict.fromkeys(filter(str.isalpha, lemmas), 0.5)
    for line in read_lines(Path(folder, "cntlist.rev")):
        key, _, count = line.split()
        lemma, _, sense = key.partition("%")
        if lemma in (of_part := counts[_SENSE_TYPES[sense[0]]]):
            of_part[lemma] += int(count)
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
            share = sum(verb / (verb + sum(others)) > step for step in _VERB_SHARES)
            families[word] = _family(_form(word, stems[word]), share, other_part)
        else:
            families[word] = _family(0, 0, other_part)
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
    usual = np.where(total >= _USUAL_COUNT, usual, _UNSEEN_CLASS + family)
    common = np.where(total >= _COMMON_COUNT, own, scanning.UNKNOWN)
    edges = [scanning.CUT, scanning.BOUNDARY]
    common[edges], family[edges], usual[edges], certain[edges] = edges, 255, EDGE, EDGE
    return Traits(*np.array([common, stem, family, usual, certain], np.int32))


def extend_traits(traits: Traits, words: Sequence[str], forms: Table, lemmas: Table) -> Traits:
    """Add the words beyond the model's own, and make verbs of the lexicon's unknown `forms`."""
    table = np.empty((len(traits), len(words)), np.int32)
    table[:, : len(traits.stem)] = traits
    table[:, len(traits.stem) :] = table[:, [scanning.UNKNOWN]]
    extended = Traits(*table)
    seldom_seen = (forms >= len(traits.stem)) | (extended.usual[forms] >= _UNSEEN_CLASS)
    new = seldom_seen & (extended.stem[forms] == scanning.UNKNOWN)
    for form, lemma in set(zip(forms[new].tolist(), lemmas[new].tolist(), strict=True)):
        other_part = extended.family[form] % 4
        share = _ONLY_VERB - (other_part > 0)
        family = _family(_form(words[form], words[lemma]), share, other_part)
        extended.stem[form], extended.family[form] = lemma, family
        extended.usual[form] = _UNSEEN_CLASS + family
    return extended
