"""Numbering words, so that all the spellings of a word, escaped or not, share a number."""

from collections.abc import Iterable, Sequence
from itertools import chain, filterfalse

import numpy as np

from mtplug.moses.tokens import Factors, escape
from mtplug.support.arrays import Bytes, Offsets
from mtplug.tagging import scanning
from mtplug.tagging.matches import line_ranges
from mtplug.tagging.scanning import Tokens

# In the order of scanning.UNKNOWN to scanning.POSSESSIVE. No token holds a space, and a gap in
# a hierarchical rule reads best as an indefinite object.
RESERVED = (
    *("< unknown>", "< cut>", "< boundary>", "< number>", "< punctuation>"),
    *("something", "have", "up", "to", "'s"),
)
JOINING_HYPHEN = "@-@"
_SYMBOLS = ("$", "€", "£", "%", "&", "#", "+", JOINING_HYPHEN)
_MARKS = ("«", "»", "¿", "¡", "·", '"', "'", "[", "]", "<", ">", "|", "-lrb-", "-rrb-")


def is_punctuation(word: str) -> bool:
    """Whether no phrasal verb reaches across this word."""
    return word in _MARKS or not (word in _SYMBOLS or any(map(str.isalnum, word)))


def _respellings(word: str) -> set[str]:
    """Escaped, typographic and upper-case spellings; the hash itself folds only ASCII letters."""
    return {escape(word), word.replace("'", "’"), word.upper(), word.title()} - {word}


class Vocabulary:
    """Numbers for the `known` words, in their order, and then for the `further` ones."""

    def __init__(self, known: Sequence[str] = RESERVED, further: Iterable[str] = ()) -> None:
        self.words = list(dict.fromkeys(chain(known, further, _SYMBOLS, _MARKS)))
        self.numbers = dict(zip(self.words, range(len(self.words)), strict=True))
        unusual = [*filterfalse(str.isalpha, self.words), *filterfalse(str.isascii, self.words)]
        self.stops = np.zeros(len(self.words), np.bool_)
        self.stops[[scanning.CUT, scanning.BOUNDARY, scanning.PUNCTUATION]] = True
        self.stops[[self.numbers[word] for word in unusual if is_punctuation(word)]] = True
        aliases = {
            spelling: self.numbers[word]
            for word in unusual
            for spelling in _respellings(word)
            if spelling not in self.numbers
        }
        spellings = [*self.words, *aliases]
        self._keys = np.zeros(2 << len(spellings).bit_length(), np.uint64)
        slots = np.empty(len(spellings), np.int64)
        scanning.insert(*line_ranges("\n".join(spellings).encode()), self._keys, slots)
        self.spelling_hashes = self._keys[slots]
        self.spelling_numbers = np.append(np.arange(len(self.words)), [*aliases.values()])
        self._slot_numbers = np.zeros(len(self._keys), np.int32)
        self._slot_numbers[slots] = self.spelling_numbers

    def read(
        self, data: Bytes, starts: Offsets, ends: Offsets, factors: Factors, phrases: bool
    ) -> tuple[Tokens, Offsets]:
        """Return the tokens, and the index at which each unit starts and the last one ends."""
        most = int((ends - starts).sum()) // 2 + (scanning.PADDING + 1) * (len(starts) + 1)
        tokens = np.zeros(most, scanning.TOKEN)
        origins = np.empty(len(starts) + 1, np.int64)
        lemma = factors.text if factors.lemma is None else factors.lemma
        word, lemma, pos = (-1 if n is None else n for n in (factors.text, lemma, factors.pos))
        rows = scanning.read_tokens(
            data, starts, ends, (word, lemma, pos), phrases,
            self._keys, self._slot_numbers, tokens, origins,
        )  # fmt: skip
        return tokens[:rows], origins
