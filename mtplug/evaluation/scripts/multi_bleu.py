"""What multi-bleu.perl and multi-bleu-detok.perl print."""

import os
from collections.abc import Sequence
from itertools import count, takewhile

from mtplug.evaluation.inputs.streams import Text
from mtplug.evaluation.inputs.testset import load_test_set
from mtplug.evaluation.metrics.conventions import Convention
from mtplug.evaluation.metrics.formulas import (
    BLEU_ORDERS,
    WordCounts,
    bleu,
    brevity_penalty,
    length_ratio,
    ratio,
)
from mtplug.evaluation.metrics.statistics import Tokenized
from mtplug.io.guard import guarded
from mtplug.support.errors import InputError


def expand_stem(stem: str) -> list[str]:
    """The references that the scripts find: `stem0`, `stem1` and so on, and `stem` itself."""
    if not os.path.exists(stem) and not os.path.exists(f"{stem}0"):
        stem += ".ref" if os.path.exists(f"{stem}.ref0") else ""
    numbered = list(takewhile(os.path.exists, (f"{stem}{number}" for number in count())))
    return numbered + [stem] * (os.path.exists(stem) or not numbered)


@guarded
def multi_bleu_line(
    output: Text, references: Sequence[Text], *, lowercase: bool = False, detok: bool = False
) -> str:
    """Score an output as Moses' multi-bleu.perl does, and give the line that it would print."""
    convention = Convention.choose("multi-bleu-detok" if detok else "multi-bleu", None, lowercase)
    test_set = load_test_set([output], references)
    if len(test_set.outputs) > 1:
        raise InputError(
            f"it holds {len(test_set.outputs)} systems",
            path=test_set.outputs[0].origin,
            remedy=f"use mtplug score --like {convention.like}",
        )
    tokens = Tokenized.of(test_set.references, test_set.outputs, convention)
    sums = tokens.statistics(BLEU_ORDERS).sum(axis=(0, 1))
    counts = WordCounts.of(sums)
    if not counts.reference_length:
        return "BLEU = 0, 0/0/0/0 (BP=0, ratio=0, hyp_len=0, ref_len=0)"
    precisions = "/".join(f"{100 * share:.1f}" for share in ratio(counts.matches, counts.totals))
    return (
        f"BLEU = {bleu(sums, 'none'):.2f}, {precisions} (BP={brevity_penalty(counts):.3f}, "
        f"ratio={length_ratio(sums):.3f}, hyp_len={counts.length:.0f}, "
        f"ref_len={counts.reference_length:.0f})"
    )
