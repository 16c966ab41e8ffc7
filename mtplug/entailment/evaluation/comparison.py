"""Comparing systems on a gold set."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from mtplug.entailment.evaluation.labelled import LabelledPairs, read_labelled
from mtplug.entailment.evaluation.metrics import always_yes, evaluate, mcnemar
from mtplug.entailment.model_file import load_model
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.io.rendering import TextTable, as_text
from mtplug.support.arrays import Singles


def compare_systems(
    systems: dict[str, Singles], gold: LabelledPairs, *, covered_only: bool = False, seed: int = 1
) -> dict[str, Any]:
    """Judge several systems' scores for the same pairs, and test each against the first."""
    known = ~np.isnan(np.stack(list(systems.values())))
    kept = known.all(axis=0) | (not covered_only)
    labels = gold.labels[kept]
    results = {name: evaluate(scores[kept], labels, seed=seed) for name, scores in systems.items()}
    results["always yes"] = always_yes(labels)
    first = next(iter(results.values()))
    figures = [
        {
            "name": name,
            "f": result.f,
            "accuracy": result.accuracy,
            "auc": result.auc,
            "coverage": coverage,
            "mcnemar_p": None if result is first else mcnemar(first, result),
        }
        for (name, result), coverage in zip(
            results.items(), [*known.mean(axis=1).tolist(), 1.0], strict=True
        )
    ]
    return {"pairs": len(labels), "positive": int(labels.sum()), "systems": figures}


@guarded
def compare_models(
    models: Sequence[StrPath],
    gold: StrPath,
    measures: Sequence[str] = ("default",),
    *,
    reverse: bool = False,
    compose: bool = True,
    covered_only: bool = False,
    seed: int = 1,
) -> dict[str, Any]:
    """Judge each measure of some model files on a file of labelled pairs."""
    pairs, systems = read_labelled(gold), {}
    for path in models:
        score = load_model(path, reverse=reverse).score
        for name in measures:
            systems[f"{path}, {name}"] = score(
                pairs.first, pairs.second, measure=name, compose=compose
            )
    return compare_systems(systems, pairs, covered_only=covered_only, seed=seed)


def format_comparison(comparison: dict[str, Any]) -> str:
    """Lay out the result of `compare_systems` or `compare_models` as a table of text."""
    rows = [
        [
            system["name"],
            *(f"{system[figure]:.3f}" for figure in ("f", "accuracy", "auc")),
            f"{system['coverage']:.1%}",
            "" if system["mcnemar_p"] is None else f"{system['mcnemar_p']:.2g}",
        ]
        for system in comparison["systems"]
    ]
    title = f"{comparison['pairs']:,} pairs, {comparison['positive']:,} positive"
    table = TextTable(title, ["", "F", "accuracy", "AUC", "coverage", "McNemar p"], rows)
    title, header, _rule, *lines = as_text(table).splitlines()
    return "\n".join([title, header, *lines])
