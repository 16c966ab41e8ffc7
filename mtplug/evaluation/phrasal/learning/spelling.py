"""A translation's words as numbers, and how alike they are spelt."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.metrics.numbering import TokenNumbers
from mtplug.evaluation.phrasal.learning.aligner import MAX_TOKENS
from mtplug.evaluation.phrasal.words import target_tokens
from mtplug.lexicon.brackets import Brackets
from mtplug.moses.tokens import is_word, without_accents
from mtplug.support.arrays import Doubles, Ints
from mtplug.support.segments import Segments

Words = NDArray[np.int32]

NO_PREFIX = -1
STEM_LENGTH = 4

_COMPARED_LETTERS = 20
# What a letter after the shared start costs in the shorter and in the longer word.
_SHORTER_ENDING, _LONGER_ENDING = 0.5, 0.15
_UNLIKE, _ALIKE, _OTHER_FORM = 0.4, 0.75, 0.95
_VOWELS, _CHANCE_LETTERS, _SHORTEST_ROOT = re.compile("[aeiouy]+"), 2, 3


class Translations(NamedTuple):
    """Numbered words, in which a verb is one word with any prefix that came off it."""

    words: Segments
    # Each word's position among its line's `target_tokens`, and that of its prefix.
    places: Ints
    prefixes: Ints


def segment_of_each(text: Segments) -> Ints:
    return np.repeat(np.arange(len(text.lengths)), text.lengths)


class Spelling:
    """The words met so far. `learn_brackets` must come before `join`."""

    def __init__(self) -> None:
        self._numbers = TokenNumbers(target_tokens)
        self.stem_numbers: dict[str, int] = {}
        # For each word: its separable prefix and its rest, folded for comparing.
        self.parts: list[tuple[str, str]] = []
        self.words: list[str] = []
        self.stems = np.zeros(0, np.int32)
        # The number that a word's prefix has as a word.
        self.prefixes = np.zeros(0, np.int64)
        # A word's length, which is 0 for punctuation.
        self.letters = np.zeros(0, np.int64)

    def number(self, lines: Iterable[str]) -> Segments:
        text = self._numbers.encode(map(str.split, lines))
        self.words += islice(self._numbers.numbers, len(self.words), None)
        return text

    def learn_brackets(self, text: Segments, conjunction: int | None) -> None:
        word = "" if conjunction is None else self.words[conjunction]
        self._brackets = Brackets(text, self.words, word)

    def join(self, text: Segments) -> Translations:
        """Put separated verbs together, and keep the first `MAX_TOKENS` words of each line."""
        tokens, numbers = text.tokens.copy(), self._numbers.numbers
        places = np.arange(len(tokens)) - np.repeat(text.offsets[:-1], text.lengths)
        prefixes, kept = np.full(len(tokens), NO_PREFIX), places < MAX_TOKENS
        for verb, prefix in self._brackets.find(text, self.words):
            if kept[verb] and prefixes[verb] == NO_PREFIX:
                joined = self.words[tokens[prefix]] + self.words[tokens[verb]]
                tokens[verb] = numbers.setdefault(joined, len(numbers))
                prefixes[verb], kept[prefix] = places[prefix], False
        self.words += islice(numbers, len(self.words), None)
        self._describe(self.words[len(self.parts) :])
        offsets = np.concatenate([[0], np.cumsum(kept)])[text.offsets]
        return Translations(Segments(tokens[kept], offsets), places[kept], prefixes[kept])

    def _describe(self, words: list[str]) -> None:
        stems, prefixes = [], []
        for word in words:
            prefix, rest = self._brackets.split(word)
            prefixes.append(self._numbers.numbers.get(prefix, NO_PREFIX))
            prefix, rest = without_accents(prefix), without_accents(rest)
            self.parts.append((prefix, rest))
            stem = prefix + rest[: root_length(prefix)]
            stems.append(self.stem_numbers.setdefault(stem, len(self.stem_numbers)))
        self.stems = np.append(self.stems, np.array(stems, np.int32))
        self.prefixes = np.append(self.prefixes, np.array(prefixes, np.int64))
        letters = [len(word) if is_word(word) else 0 for word in words]
        self.letters = np.append(self.letters, np.array(letters, np.int64))

    def likeness(self, ours: Words, theirs: Words) -> Doubles:
        """How surely words are forms of each other, if their prefixes are left aside."""
        (first, second), lengths = self._spelt(ours, theirs, str)
        shared = np.logical_and.accumulate(first == second, axis=-1).sum(axis=-1)
        shorter, longer = np.sort(lengths, axis=0) - shared.clip(max=lengths[0])
        # A shared prefix vouches for a short root, as in `aufgab` and `aufgeben`.
        vouched = (self.prefixes[ours] == self.prefixes[theirs]) & (
            self.prefixes[ours] != NO_PREFIX
        )
        shared = np.where(vouched & (shared > 0), shared + 1, shared)
        share = shared / (shared + _SHORTER_ENDING * shorter + _LONGER_ENDING * longer + 1)
        return np.where(longer, np.interp(share, (_UNLIKE, _ALIKE), (0, _OTHER_FORM)), 1)

    def shared_root(self, ours: Words, theirs: Words) -> Doubles:
        """How much words share anywhere, with any vowels, as `gestorben` and `verstarb` do.

        It is 0 where ours is theirs without its start, as `prendre` is of `reprendre`.
        """
        (first, second), lengths = self._spelt(ours, theirs, partial(_VOWELS.sub, "a"))
        runs = np.zeros((len(ours), _COMPARED_LETTERS + 1), np.int8)
        longest, inside = runs.copy(), np.zeros(len(ours), np.bool_)
        for length, letter in enumerate(first.T[..., None], 1):
            runs[:, 1:] = np.where((letter == second) & (letter > 0), runs[:, :-1] + 1, 0)
            np.maximum(longest, runs, out=longest)
            if length == _SHORTEST_ROOT:
                inside = (runs[:, length + 1 :] == length).any(axis=1)
        possible = (lengths.min(axis=0) - _CHANCE_LETTERS).clip(_SHORTEST_ROOT)
        return np.where(inside, 0, (longest.max(axis=1) - _CHANCE_LETTERS).clip(0) / possible)

    def _spelt(
        self, ours: Words, theirs: Words, respell: Callable[[str], str]
    ) -> tuple[NDArray[np.uint32], Ints]:
        """Both sides' letters after any prefix, filled up with zeros, and how many there are."""
        distinct, numbers = np.unique([ours, theirs], return_inverse=True)
        rests = np.array([respell(self.parts[at][1]) for at in distinct], f"U{_COMPARED_LETTERS}")
        letters = rests.view(np.uint32).reshape(-1, _COMPARED_LETTERS)
        return letters[numbers], np.strings.str_len(rests)[numbers]


def root_length(prefix: str) -> int:
    """How many letters after its prefix all forms of a word are taken to share."""
    return STEM_LENGTH - 1 if prefix else STEM_LENGTH
