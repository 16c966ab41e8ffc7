"""Sentences as the classifier reads them, and a word's translation as it is counted."""

import zlib
from array import array
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from mtplug.context.linear.classifier import CHOICE, REACH, TOKEN_COLUMNS, UNIT, WORD
from mtplug.support.arrays import Numbers
from mtplug.tagging import PhrasalVerb

STEM_LETTERS, ENDING_LETTERS = 5, 2
_GAP = array("i", [0] * REACH)


def translations(length: int, target: Sequence[str], links: Iterable[tuple[int, int]]) -> list[str]:
    """For each source word, the target words aligned to it, each followed by a space."""
    found = [""] * length
    for source_at, target_at in sorted(links):
        found[source_at] += target[target_at] + " "
    return found


def hash_of(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogateescape")) >> 1


class Sentences:
    """Tokens by number. A word of a phrasal verb is a type of its own, as in `took take off 0`."""

    def __init__(self) -> None:
        self._types = {"": 0}
        self._tokens = array("i", _GAP)

    def add(self, words: Sequence[str], pvs: Iterable[PhrasalVerb]) -> int:
        """Append a sentence, and return the row of its first token."""
        types, first = self._types, len(self._tokens)
        names = [word.lower() for word in words]
        for pv in pvs:
            for place, position in enumerate((pv.verb, *pv.particles)):
                names[position] += f" {pv.lemma} {place}"
        self._tokens.extend([types.setdefault(name, len(types)) for name in names])
        self._tokens += _GAP
        return first

    @property
    def types(self) -> list[str]:
        return list(self._types)

    @property
    def tokens(self) -> Numbers:
        return np.array(self._tokens, np.int32)

    def table(self, choices: Mapping[str, int]) -> Numbers:
        """The classifier's token table. A type with no choice of its own takes its plain word's."""
        by_type = np.zeros((len(self._types), TOKEN_COLUMNS), np.int32)
        for number, name in enumerate(self._types):
            word, _, unit = name.partition(" ")
            traits = word, word[:STEM_LETTERS], word[-ENDING_LETTERS:], unit
            by_type[number, WORD : UNIT + 1] = [hash_of(trait) for trait in traits]
            by_type[number, CHOICE] = choices.get(name, choices.get(word, 0))
        return by_type[self.tokens]
