"""The linear model's five columns."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtplug.context.linear.classifier import CHOICE, probabilities
from mtplug.context.linear.model import ContextModel
from mtplug.context.linear.sentences import Sentences, translations
from mtplug.context.rows import Judged, PhraseRows, Placed, Singles, Span
from mtplug.tagging import PhrasalVerb

_SMALLEST_SHARE = 1e-7


class LinearJudge:
    """Scores every row by how well each source word's translation suits the sentence."""

    columns: tuple[str, ...] = ("context", "word_choice", "rare_choice", "unaligned", "unaligned_long")
    start_weights: tuple[float, ...] = (0.2, 0.05, 0.0, 0.0, 0.0)

    def __init__(self, model: ContextModel) -> None:
        self._model = model

    def _fixed(self, rows: PhraseRows, choices: tuple[int, ...]) -> tuple[NDArray[np.int8], Singles]:
        """The option that each row takes for each word, and the columns that need no sentence."""
        options = [self._model.options_of(choice) for choice in choices]
        texts = (translations(rows.length, *row) for row in zip(rows.targets, rows.links, strict=True))
        taken = np.array(
            [[own.get(text, 0) for own, text in zip(options, row, strict=True)] for row in texts],
            np.int8,
        )
        first = self._model.options.begin[list(choices)]
        prior = self._model.options.prior[first + taken].sum(axis=1)
        rare = np.count_nonzero(taken == 0, axis=1)
        return taken, np.column_stack([-prior, prior, rare, rows.unaligned()]).astype(np.float32)

    def place(
        self, words: Sequence[str], pvs: Sequence[PhrasalVerb], spans: Sequence[Span]
    ) -> Judged:
        sentence = Sentences()
        first = sentence.add(words, pvs)
        tokens = sentence.table(self._model.choice_numbers)
        shares = probabilities(tokens, self._model.options, self._model.weights)[first:]
        log_shares, choices = np.log(shares + _SMALLEST_SHARE), tokens[first:, CHOICE].tolist()
        placed = []
        for start, rows in spans:
            # A word of a phrasal verb has other options than the same word alone.
            own, rows.memo = tuple(choices[start : start + rows.length]), rows.memo or {}
            if own not in rows.memo:
                rows.memo[own] = self._fixed(rows, own)
            taken, fixed = rows.memo[own]
            values = fixed.copy()
            values[:, 0] += log_shares[np.arange(start, start + rows.length), taken].sum(axis=1)
            placed.append(Placed(start, rows, range(len(rows)), values))
        return Judged(placed)
