"""Describing a model."""

import numpy as np

from mtplug.entailment.model import Model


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
