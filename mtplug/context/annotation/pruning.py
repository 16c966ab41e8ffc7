"""Choosing the rows of a phrase that are worth a copy for each of its places."""

import heapq
import math
from dataclasses import dataclass

from mtplug.moses.config.components import Component, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.weights import read_weights

_MOSES_TABLE_LIMIT = "20"
#: Moses' own pruning also asks the language model, so it is left a wider choice than it takes.
_MARGIN = 3
_LOWEST = -100.0


@dataclass(frozen=True)
class Pruner:
    """Keeps the `keep` rows that the model's own weights like best; 0 keeps all."""

    keep: int
    weights: list[float]
    word_weight: float

    @classmethod
    def of(cls, config: MosesConfig, table: Component, keep: int | None) -> "Pruner":
        weights, components = read_weights(config), read_components(config).values()
        limits = [table.get("table-limit") or config.value("ttable-limit", _MOSES_TABLE_LIMIT)]
        combined = (
            c for c in components if table.name in c.listed("members") + c.listed("components")
        )
        # A combining table prunes by its own weights, after it has seen all its members' rows.
        limits += ["0" for _ in combined]
        if keep is None:
            keep = _MARGIN * min(int(limit.split()[0]) for limit in limits)
        penalties = (weights.get(c.name, ["1"]) for c in components if c.kind == "WordPenalty")
        word_weight = float(next(penalties, [config.value("weight-w", "0")])[0])
        own = weights.get(table.name, ["1"] * table.width)
        return cls(keep, list(map(float, own)), word_weight)

    def _merit(self, row: bytes) -> float:
        _, target, scores, *_ = row.split(b"|||", 3)
        logs = (max(math.log(p), _LOWEST) if p > 0 else _LOWEST for p in map(float, scores.split()))
        weighted = sum(weight * value for weight, value in zip(self.weights, logs, strict=False))
        return weighted - self.word_weight * len(target.split())

    def __call__(self, rows: list[bytes]) -> list[bytes]:
        if not 0 < self.keep < len(rows):
            return rows
        best = heapq.nlargest(self.keep, range(len(rows)), lambda row: self._merit(rows[row]))
        return [rows[row] for row in sorted(best)]
