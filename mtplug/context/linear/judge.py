"""The linear model's five columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtplug.context.linear.classifier import CHOICE, probabilities
from mtplug.context.linear.model import ContextModel
from mtplug.context.linear.sentences import Sentences
from mtplug.context.rows import Judged, Rows, Span, firsts, sum_runs
from mtplug.moses.table.fields import words_of
from mtplug.support.arrays import Ints, Numbers, Singles
from mtplug.support.hashing import ABSENT, HashIndex, paired
from mtplug.tagging import PhrasalVerb

_SMALLEST_SHARE = 1e-7


class Reading(NamedTuple):
    """For each token of a text: its options' log probabilities, and its choice."""

    log_shares: Singles
    choices: Numbers


def _folded(hashes: Ints, owners: Ints, count: int) -> Ints:
    """One hash for each owner's words, which are given in order."""
    ranks, folded = np.arange(len(owners)) - owners.searchsorted(owners), np.zeros(count, np.int64)
    np.add.at(folded, owners, hashes * (2 * ranks + 1))
    return folded


def _translations(rows: Rows) -> Ints:
    """For each source token of each row, a hash of the target words aligned to it."""
    owners, words = firsts(rows.lengths)[rows.links[0]] + rows.links[1], rows.linked_words()
    order = np.lexsort((words, owners))
    return _folded(rows.words.hashes[words[order]], owners[order], int(rows.lengths.sum()))


class LinearJudge:
    """Scores every row by how well each source word's translation suits the sentence."""

    columns: tuple[str, ...] = (
        "context",
        "word_choice",
        "rare_choice",
        "unaligned",
        "unaligned_long",
    )
    start_weights: tuple[float, ...] = (0.2, 0.05, 0.0, 0.0, 0.0)

    def __init__(self, model: ContextModel) -> None:
        self._model = model
        begin, words = model.options.begin, words_of(model.translations)
        count = len(model.translations)
        texts = _folded(words.hashes, np.repeat(np.arange(count), words.counts), count)
        keys = paired(texts, np.repeat(np.arange(len(begin) - 1), np.diff(begin)))
        # A choice's first option stands for all rare translations, and has no text.
        keys[begin[:-1]] = ABSENT
        self._options = HashIndex(keys)

    def _taken(self, translations: Ints, choices: Numbers) -> Numbers:
        """The place of each translation among its choice's options."""
        found = self._options.places(paired(translations, choices))
        return np.where(found == ABSENT, 0, found - self._model.options.begin[choices])

    def read(self, words: Sequence[str], pvs: Sequence[PhrasalVerb]) -> Reading:
        sentence = Sentences()
        first = sentence.add(words, pvs)
        tokens = sentence.table(self._model.choice_numbers)
        shares = probabilities(tokens, self._model.options, self._model.weights)
        own = slice(first, first + len(words))
        return Reading(np.log(shares[own] + _SMALLEST_SHARE), tokens[own, CHOICE].copy())

    def values(self, reading: Reading, rows: Rows) -> Singles:
        tokens, options = rows.tokens(), self._model.options
        choices = reading.choices[tokens]
        taken = self._taken(_translations(rows), choices)
        prior = options.prior[options.begin[choices] + taken]
        by_token = reading.log_shares[tokens, taken] - prior, prior, taken == 0
        sums = (sum_runs(values, rows.lengths) for values in by_token)
        return np.column_stack([*sums, rows.unaligned()])

    def knows(self, word: str, rows: Rows) -> bool:
        """Whether any of a word's rows has a translation that the model learnt for it."""
        texts, choice = _translations(rows), self._model.choice_numbers.get(word.lower(), 0)
        return bool(self._taken(texts, np.full(len(texts), choice, np.int32))[texts != 0].any())

    def judge(
        self, words: Sequence[str], pvs: Sequence[PhrasalVerb], spans: Sequence[Span]
    ) -> Judged:
        rows = Rows.of(spans)
        values = self.values(self.read(words, pvs), rows)
        return Judged(spans, rows, np.ones(len(values), np.bool_), values)
