"""The linear model's five columns."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.context.linear.classifier import CHOICE, probabilities
from mtplug.context.linear.model import ContextModel
from mtplug.context.linear.sentences import Sentences, translations
from mtplug.context.rows import Judged, PhraseRows, Placed, Span
from mtplug.support.arrays import Singles
from mtplug.tagging import PhrasalVerb

_SMALLEST_SHARE = 1e-7


class Reading(NamedTuple):
    """For each token of a sentence: its options' log probabilities, and its choice."""

    log_shares: Singles
    choices: NDArray[np.int32]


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

    def _fixed(
        self, rows: PhraseRows, choices: tuple[int, ...]
    ) -> tuple[NDArray[np.int8], Singles]:
        """The option that each row takes for each word, and the columns that need no sentence."""
        options = [self._model.options_of(choice) for choice in choices]
        texts = (
            translations(rows.length, *row) for row in zip(rows.targets, rows.links, strict=True)
        )
        taken = np.array(
            [[own.get(text, 0) for own, text in zip(options, row, strict=True)] for row in texts],
            np.int8,
        )
        first = self._model.options.begin[list(choices)]
        prior = self._model.options.prior[first + taken].sum(axis=1)
        rare = np.count_nonzero(taken == 0, axis=1)
        return taken, np.column_stack([-prior, prior, rare, rows.unaligned()]).astype(np.float32)

    def read(self, words: Sequence[str], pvs: Sequence[PhrasalVerb]) -> Reading:
        sentence = Sentences()
        first = sentence.add(words, pvs)
        tokens = sentence.table(self._model.choice_numbers)
        shares = probabilities(tokens, self._model.options, self._model.weights)
        own = slice(first, first + len(words))
        return Reading(np.log(shares[own] + _SMALLEST_SHARE), tokens[own, CHOICE].copy())

    def values(self, reading: Reading, start: int, rows: PhraseRows) -> Singles:
        end, rows.memo = start + rows.length, rows.memo or {}
        # A word of a phrasal verb has other options than the same word alone.
        if (choices := tuple(reading.choices[start:end].tolist())) not in rows.memo:
            rows.memo[choices] = self._fixed(rows, choices)
        taken, fixed = rows.memo[choices]
        values: Singles = fixed.copy()
        values[:, 0] += reading.log_shares[np.arange(start, end), taken].sum(axis=1)
        return values

    def knows(self, word: str, rows: PhraseRows) -> bool:
        """Whether any of a word's rows has a translation that the model learnt for it."""
        options = self._model.options_of(self._model.choice_numbers.get(word.lower(), 0))
        texts = (translations(1, *row)[0] for row in zip(rows.targets, rows.links, strict=True))
        return any(text in options for text in texts if text)

    def place(
        self, words: Sequence[str], pvs: Sequence[PhrasalVerb], spans: Sequence[Span]
    ) -> Judged:
        reading = self.read(words, pvs)
        return Judged(
            [Placed(*span, range(len(span.rows)), self.values(reading, *span)) for span in spans]
        )
