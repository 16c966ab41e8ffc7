"""Families of words, and traits for the verbs that a lexicon has and a model lacks."""

from collections.abc import Sequence

import numpy as np

from mtplug.support.arrays import Numbers
from mtplug.tagging import scanning
from mtplug.tagging.model.word_classes import EDGE, Traits

_BASE, _PRESENT, _PAST, _GERUND = range(1, 5)
VERB_SHARES = (0.1, 0.5, 0.9)  # the steps by which a word's share of verb uses is graded
_ONLY_VERB = len(VERB_SHARES)
UNSEEN_CLASS = EDGE + 1


def family_of(form: int, verb_share: int, other_part: int) -> int:
    return form * 16 + verb_share * 4 + other_part


def form_of(word: str, lemma: str) -> int:
    if word == lemma:
        return _BASE
    return _GERUND if word.endswith("ing") else _PRESENT if word.endswith("s") else _PAST


def extend_traits(traits: Traits, words: Sequence[str], forms: Numbers, lemmas: Numbers) -> Traits:
    """Add the words beyond the model's own, and make verbs of the lexicon's unknown `forms`."""
    table = np.empty((len(traits), len(words)), np.int32)
    table[:, : len(traits.stem)] = traits
    table[:, len(traits.stem) :] = table[:, [scanning.UNKNOWN]]
    extended = Traits(*table)
    seldom_seen = (forms >= len(traits.stem)) | (extended.usual[forms] >= UNSEEN_CLASS)
    new = seldom_seen & (extended.stem[forms] == scanning.UNKNOWN)
    for form, lemma in set(zip(forms[new].tolist(), lemmas[new].tolist(), strict=True)):
        other_part = extended.family[form] % 4
        share = _ONLY_VERB - 1 if other_part else _ONLY_VERB
        family = family_of(form_of(words[form], words[lemma]), share, other_part)
        extended.stem[form], extended.family[form] = lemma, family
        extended.usual[form] = UNSEEN_CLASS + family
    return extended
