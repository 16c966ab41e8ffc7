"""A trained model, and the questions that it answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mtplug.entailment.codes import Codes
from mtplug.entailment.vocabulary import UNKNOWN
from mtplug.support.arrays import Ints, Singles
from mtplug.support.errors import InputError

_FUNCTION_WORD_RANK, _COMMON_RANK = 100, 1000


@dataclass(frozen=True, eq=False)
class Model:
    """Scores how strongly a word of one language entails a word of the other.

    It holds both languages' sparse codes. In a monolingual model `target is source`.
    """

    source: Codes
    target: Codes
    record: Mapping[str, Any] = field(default_factory=dict)
    """How it was made: inputs, settings and convergence, as JSON values."""

    def __post_init__(self) -> None:
        if self.source.size != self.target.size:
            raise InputError(
                f"the source has {self.source.size} dimensions and the target {self.target.size}",
                remedy="give two sets of codes that were trained together",
            )

    def reversed(self) -> "Model":
        """The same model with source and target changing places."""
        record = {**self.record, "reversed": not self.record.get("reversed", False)}
        return replace(self, source=self.target, target=self.source, record=record)

    def score(
        self,
        first: Sequence[str],
        second: Sequence[str],
        *,
        measure: str = "default",
        compose: bool = True,
    ) -> Singles:
        """How strongly each source word entails the target word beside it; NaN if one is unknown.

        With `compose`, an unlisted multiword entry whose words are all known gets their mean code.
        """
        if isinstance(first, str) or len(first) != len(second):
            raise InputError("give two lists of words that are equally long")
        sources, us = self.source.look_up(first, compose=compose)
        targets, vs = self.target.look_up(second, compose=compose)
        return _score_rows(sources, us, targets, vs, measure)

    def entailed_by(
        self, word: str, count: int = 10, *, measure: str = "default"
    ) -> list[tuple[str, float]]:
        """The target words that a source word entails most strongly, with their scores."""
        sources, row = self.source.look_up([word])
        if row[0] == UNKNOWN:
            in_target = self.target.vocabulary.row(word) != UNKNOWN
            remedy = "it is a word of the other language: see --reverse" if in_target else ""
            raise InputError(f"the model does not know {word!r}", remedy=remedy)
        everyone = np.arange(len(self.target))
        scores = _score_rows(sources, row.repeat(len(everyone)), self.target, everyone, measure)
        best = np.argsort(-scores, kind="stable")[:count]
        return [(self.target.words[at], float(scores[at])) for at in best if scores[at] > 0]

    def top_words(self, count: int = 8) -> list[tuple[list[str], list[str]]]:
        """For each dimension, the source and the target words that weigh most on it."""
        return list(zip(_heaviest(self.source, count), _heaviest(self.target, count), strict=True))


def _score_rows(first: Codes, us: Ints, second: Codes, vs: Ints, measure: str) -> Singles:
    from mtplug.entailment.measures import score_rows_on_threads  # Numba is slow to import.

    return score_rows_on_threads(first, us, second, vs, measure)


def _heaviest(codes: Codes, count: int) -> list[list[str]]:
    columns = codes.matrix().tocsc()
    if codes.inclusive:
        # Broad words have light codes, and the rarest and very commonest tell a reader little.
        columns.data /= columns.sum(axis=1)[columns.indices]
        ranks = columns.indices.astype(float)
        columns.data *= (ranks + _FUNCTION_WORD_RANK) / (ranks + _COMMON_RANK) ** 2
    rows, weights = (np.split(a, columns.indptr[1:-1]) for a in (columns.indices, columns.data))
    return [
        [codes.words[row] for row in members[np.argsort(-weight, kind="stable")[:count]]]
        for members, weight in zip(rows, weights, strict=True)
    ]


def describe(model: Model) -> str:
    """Describe a model in a few lines: its size, and how its training ended."""
    sides = {"source": model.source, "target": model.target}
    lines = [f"{model.source.size} dimensions"]
    for name, codes in ({"words": model.source} if model.source is model.target else sides).items():
        sizes = np.diff(codes.starts)
        lines.append(
            f"{name}: {len(codes):,} words, {sizes.mean():.1f} non-zero weights a word, "
            f"{np.count_nonzero(sizes == 0):,} words with none"
            + (f", {len(codes.forms):,} further forms" if codes.forms else "")
        )
    if objectives := model.record.get("objectives"):
        verdict = "converged" if model.record["converged"] else "NOT converged (raise --max-rounds)"
        lines.append(
            f"{model.record['links']:,} links; {verdict} after {len(objectives)} rounds; "
            f"mean objective {objectives[0]:.4f} -> {objectives[-1]:.4f}"
        )
    if model.source.generality is None or model.target.generality is None:
        lines.append("default score: balAPinc, since the words' frequencies are unknown")
    elif model.source.inclusive:
        lines.append("default score: balAPinc, weighed by the words' generality")
    else:
        lines.append("default score: similarity of the codes, weighed by the words' generality")
    return "\n".join(lines)
