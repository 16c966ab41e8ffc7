"""Verbs that come apart, as German `anrufen` does in `ruf mich an`, learnt from text alone.

A prefix is a word that often ends a clause, and that begins many words whose rest is a word too.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from mtplug.moses.tokens import is_word
from mtplug.support.segments import Segments

_SHORTEST_PREFIX, _LONGEST_PREFIX, _SHORTEST_VERB, _ROOT_LENGTH = 2, 12, 3, 5
_LEAST_FINALS, _LEAST_FINAL_SHARE, _ADVERB_FINAL_SHARE = 2, 0.02, 0.3
# A prefix must begin this many words, and this share of all the words.
_LEAST_COMPOUNDS, _LEAST_COMPOUND_SHARE = 2, 0.0008
# With fewer prefixes or brackets than this, they are chance, and the language has none.
_FEWEST_PREFIXES, _LEAST_BRACKETS_A_LINE, _MAIN_PREFIXES = 3, 0.01, 5
_INFIX_LENGTH, _LEAST_INFIX_SHARE = 2, 0.04
_FURTHEST_VERB, _LONGEST_ENDING = 25, 2
# How much a word is believed to be a verb: if seen with this prefix, with another, or with none.
_WITH_THIS, _WITH_ANOTHER, _WITH_NONE = 1.0, 0.5, 0.1
_PRIOR_BRACKETS, _PRIOR_USES, _FUNCTION_WORD_SHARE, _FUNCTION_WORD_COUNT = 0.5, 3, 0.003, 10
_LEAST_PULL, _LATENESS = 0.015, 0.85


def _splits(word: str, prefixes: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each way to take a prefix off a word, the longest first."""
    for length in range(min(len(word) - _SHORTEST_VERB, _LONGEST_PREFIX), _SHORTEST_PREFIX - 1, -1):
        if word[:length] in prefixes:
            yield word[:length], word[length:]


def _learn(final_shares: dict[str, float], words: Sequence[str]) -> tuple[set[str], ...]:
    """The productive prefixes, the rarer ones, and the marks that may follow, such as `ge`."""
    roots = {word[:_ROOT_LENGTH] for word in words}
    splits = [split for word in words for split in _splits(word, final_shares)]
    before = defaultdict(set)
    for prefix, rest in splits:
        if rest[:_ROOT_LENGTH] in roots:
            before[rest[:_ROOT_LENGTH]].add(prefix)
    # A noun begins compounds too, but only prefixes share their verbs with each other.
    shared = [found for found in before.values() if len(found) > 1]
    main = set(dict(Counter(sorted(chain(*shared))).most_common(_MAIN_PREFIXES)))
    compounds = Counter(one for found in shared for one in found if main & found - {one})
    least = max(_LEAST_COMPOUNDS, _LEAST_COMPOUND_SHARE * len(words))
    prefixes = {prefix for prefix, count in compounds.items() if count >= least}
    if len(prefixes) < _FEWEST_PREFIXES:
        return set(), set(), set()
    marked = [
        (prefix, rest[:_INFIX_LENGTH])
        for prefix, rest in splits
        if len(rest) >= _INFIX_LENGTH + _ROOT_LENGTH
        and rest[_INFIX_LENGTH:][:_ROOT_LENGTH] in roots
    ]
    marks = Counter(mark for prefix, mark in marked if prefix in prefixes)
    infixes = {mark for mark, count in marks.items() if count > _LEAST_INFIX_SHARE * marks.total()}
    # Such a mark gives the rarer prefixes away.
    rarer = {prefix for prefix, mark in marked if mark in infixes}
    return prefixes, {one for one in rarer if final_shares[one] > _ADVERB_FINAL_SHARE}, infixes


class Brackets:
    """The separable prefixes of a language, if it has any, and the verbs that take them."""

    def __init__(self, text: Segments, words: Sequence[str], conjunction: str) -> None:
        self._conjunction = conjunction
        counts = np.bincount(text.tokens, minlength=len(words))
        finals = np.bincount(text.tokens[self._ends_clause(text, words)], minlength=len(words))
        often = np.flatnonzero(finals >= np.maximum(_LEAST_FINALS, _LEAST_FINAL_SHARE * counts))
        shares = {words[at]: finals[at] / counts[at] for at in often.tolist()}
        self._productive, rarer, self._infixes = _learn(shares, words)
        brackets = sum(finals[at] for at in often.tolist() if words[at] in self._productive)
        usual = brackets >= _LEAST_BRACKETS_A_LINE * len(text.lengths)
        self.prefixes = self._productive | rarer if usual else set()
        # What each word can follow, as `ruf` follows `an` in `anrufen`.
        self._takes: defaultdict[str, set[str]] = defaultdict(set)
        for prefix, rest in map(self.split, words):
            shortest = max(_SHORTEST_VERB, len(rest) - _LONGEST_ENDING)
            for length in range(shortest, len(rest) + 1) if prefix else ():
                self._takes[rest[:length]].add(prefix)
        self._counts: dict[str, int] = dict(zip(words, counts.tolist(), strict=True))
        self._common = _FUNCTION_WORD_SHARE * len(text.tokens) + _FUNCTION_WORD_COUNT
        self._in_brackets = Counter(
            word for _, clauses in self._open_clauses(text, words) for _, word in clauses[0]
        )

    def split(self, word: str) -> tuple[str, str]:
        """A word's prefix, if any, and its rest: `an` and `rufen` for `angerufen`."""
        for prefix, rest in _splits(word, self.prefixes) if self.prefixes else ():
            mark, verb = rest[:_INFIX_LENGTH], rest[_INFIX_LENGTH:]
            return prefix, verb if mark in self._infixes and len(verb) > _SHORTEST_VERB else rest
        return "", word

    def find(self, text: Segments, words: Sequence[str]) -> Iterator[tuple[int, int]]:
        """The places in `text.tokens` of each verb and of the prefix that came off it."""
        for final, clauses in self._open_clauses(text, words):
            prefix = words[text.tokens[final]]
            for clause in filter(None, clauses):
                pull, verb = max(
                    (self._pull(word, prefix) * _LATENESS**place, at)
                    for place, (at, word) in enumerate(clause)
                )
                if pull > _LEAST_PULL:
                    yield verb, final
                    break

    def _pull(self, word: str, prefix: str) -> float:
        """How likely the word is to be this prefix's verb."""
        takes = self._takes.get(word) or self._takes.get(word[:-1], set())
        if prefix in takes:
            belief = _WITH_THIS
        elif prefix in self._productive:
            belief = _WITH_ANOTHER if takes & self._productive else _WITH_NONE
        else:
            return 0
        count = self._counts.get(word, 0)
        share = (self._in_brackets[word] + _PRIOR_BRACKETS) / (count + _PRIOR_USES)
        return belief * share / (1 + count / self._common)

    def _open_clauses(
        self, text: Segments, words: Sequence[str]
    ) -> Iterator[tuple[int, list[list[tuple[int, str]]]]]:
        """Each prefix that ends a clause, with the clauses before it, the nearest first."""
        if not self.prefixes:
            return
        is_prefix = np.array([word in self.prefixes for word in words])
        finals = np.flatnonzero(self._ends_clause(text, words) & is_prefix[text.tokens])
        starts = text.offsets[np.searchsorted(text.offsets, finals, "right") - 1]
        starts = starts.clip(finals - _FURTHEST_VERB)
        for start, final in zip(starts.tolist(), finals.tolist(), strict=True):
            clauses: list[list[tuple[int, str]]] = [[]]
            for at, number in enumerate(text.tokens[start:final].tolist(), start):
                if self.parts_clauses(word := words[number]):
                    clauses.append([])
                elif is_word(word):
                    clauses[-1].append((at, word))
            yield final, clauses[::-1]

    def parts_clauses(self, word: str) -> bool:
        return word == self._conjunction or (not is_word(word) and word not in "-'’")

    def _ends_clause(self, text: Segments, words: Sequence[str]) -> NDArray[np.bool_]:
        ends = np.roll(np.fromiter(map(self.parts_clauses, words), np.bool_)[text.tokens], -1)
        ends[text.offsets[1:][text.lengths > 0] - 1] = True
        return ends
