"""Finding a word in a list, however it is cased, joined or escaped."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import repeat

import numpy as np

from mtplug.moses.tokens import unescape
from mtplug.support.arrays import Ints

UNKNOWN = -1
# Blanks, underscores and hyphens join parts; an elided article, as in cours_d'eau, is no part.
_JOINTS = re.compile(r"(?:[_-]|(?<![^_-])\w{1,2}'(?=\w))+")
_UNSPACED = re.compile(r"[\u3040-\u30ff\u4e00-\u9fff]{2,100}")
_LONGEST_UNSPACED_WORD = 8
_OPTIONAL_MARKS = re.compile(r"[\u0307\u05b0-\u05bd\u05c1\u05c2\u0640\u064b-\u065f\u0670]")


def fold(word: str) -> str:
    """The spelling under which `Call off`, `call_off` and `CALL OFF` are one entry."""
    word = word.lower().replace(" ", "_")
    if "&" in word or "@" in word:
        word = unescape(word)
    return word if word.isascii() else unicodedata.normalize("NFC", word).replace("’", "'")


def _as_counted(word: str) -> str:
    """Frequency lists have `strasse` for `straße`, and Arabic and Hebrew without vowel signs."""
    return _OPTIONAL_MARKS.sub("", word.casefold())


class Vocabulary:
    """Words and their rows. An exact spelling wins over a folded one, then the earlier row."""

    def __init__(self, words: Sequence[str], forms: Mapping[str, int] | None = None) -> None:
        self.words, self.forms = words, forms or {}

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def spellings(self) -> dict[str, int]:
        """The row of each word and form, as listed and as folded."""
        words = [*self.forms, *reversed(self.words)]
        rows = [*self.forms.values(), *reversed(range(len(self)))]
        index = dict(zip(words, rows, strict=True))
        text = "\n".join(words)
        if fold(text) == text:  # One call settles it for a lower-case vocabulary.
            return index
        return dict(zip(map(fold, words), rows, strict=True)) | index

    def row(self, word: str) -> int:
        """A word's row, or UNKNOWN."""
        found = self.spellings.get(word)
        if found is None:
            word = fold(word.strip() or word)
            found = self.spellings.get(word)
        return self.spellings.get(_as_counted(word), UNKNOWN) if found is None else found

    def rows(self, words: Sequence[str]) -> Ints:
        """The row of each word, or UNKNOWN."""
        rows = np.fromiter(map(self.spellings.get, words, repeat(UNKNOWN)), np.int64, len(words))
        missed = np.flatnonzero(rows == UNKNOWN).tolist()
        again = {word: self.row(word) for word in {words[place] for place in missed}}
        rows[missed] = [again[words[place]] for place in missed]
        return rows

    def parts(self, entry: str) -> list[int]:
        """The rows of a multiword entry's words; none unless all are known."""
        parts = filter(None, _JOINTS.split(fold(entry)))
        rows = [row for part in parts for row in self._unspaced_words(part)]
        return [] if UNKNOWN in rows else rows

    def _unspaced_words(self, text: str) -> Iterator[int]:
        """Chinese and Japanese put no space between words, so take the longest known in turn."""
        if not _UNSPACED.fullmatch(text):
            yield self.row(text)
            return
        while text:
            sizes = range(min(len(text), _LONGEST_UNSPACED_WORD), 1, -1)
            size = next((size for size in sizes if text[:size] in self.spellings), 1)
            yield self.row(text[:size])
            text = text[size:]
