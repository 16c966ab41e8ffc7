"""Describing a model, and comparing systems on a gold set."""

from typing import Any

import numpy as np

from mtplug.entailment.arrays import Floats
from mtplug.entailment.metrics import always_yes, evaluate, mcnemar
from mtplug.entailment.model import Model
from mtplug.entailment.pairs import LabelledPairs


def describe(model: Model) -> str:
    """A model's size, and how its training ended."""
    sides = {"source": model.source, "target": model.target}
    lines = [f"{model.source.size} dimensions"]
    for name, codes in ({"words": model.source} if model.source is model.target else sides).items():
        sizes = np.diff(codes.starts)
        lines.append(
            f"{name}: {len(codes):,} words, {sizes.mean():.1f} non-zero weights a word, "
            f"{np.count_nonzero(sizes == 0):,} words with none"
        )
    if objectives := model.record.get("objectives"):
        verdict = "converged" if model.record["converged"] else "NOT converged (raise --max-rounds)"
        lines.append(
            f"{model.record['links']:,} links; {verdict} after {len(objectives)} rounds; "
            f"mean objective {objectives[0]:.4f} -> {objectives[-1]:.4f}"
        )
    if model.source.generality is None or model.target.generality is None:
        lines.append("default score: balAPinc, since the words' frequencies are unknown")
    else:
        lines.append("default score: similarity of the codes, weighed by the words' generality")
    return "\n".join(lines)


def compare_systems(
    systems: dict[str, Floats], gold: LabelledPairs, *, covered_only: bool = False, seed: int = 1
) -> dict[str, Any]:
    """Each system's figures beside the always-yes baseline, with McNemar's p against the first."""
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


def format_comparison(comparison: dict[str, Any]) -> str:
    """`compare_systems` as a table."""
    width = max(len(system["name"]) for system in comparison["systems"])
    lines = [
        f"{comparison['pairs']:,} pairs, {comparison['positive']:,} positive",
        f"{'':{width}}      F  accuracy    AUC  coverage  McNemar p",
    ]
    for system in comparison["systems"]:
        p = "" if system["mcnemar_p"] is None else f"  {system['mcnemar_p']:9.2g}"
        lines.append(
            f"{system['name']:{width}}  {system['f']:.3f}  {system['accuracy']:8.3f}  "
            f"{system['auc']:.3f}  {system['coverage']:8.1%}{p}"
        )
    return "\n".join(lines)
