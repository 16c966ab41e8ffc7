"""Scoring systems against references, on the whole test set and on its phrasal-verb slices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.inputs.streams import Text
from mtplug.evaluation.inputs.testset import Systems, load_test_set
from mtplug.evaluation.metrics import formulas
from mtplug.evaluation.metrics.cautions import cautions
from mtplug.evaluation.metrics.conventions import Convention
from mtplug.evaluation.metrics.numbering import Floats
from mtplug.evaluation.metrics.statistics import Tokenized, character_statistics
from mtplug.evaluation.results import Report, Slice, SystemScores
from mtplug.evaluation.significance import (
    DEFAULT_SAMPLES,
    SHUFFLES_PER_SAMPLE,
    Formula,
    Metric,
    assess,
)
from mtplug.support.errors import InputError

if TYPE_CHECKING:
    from mtplug.evaluation.phrasal.analysis import PhrasalAnalysis
    from mtplug.tagging import Tagger

MIN_SAMPLES, MAX_SAMPLES = 100, 100_000


def score(
    systems: Systems,
    references: Sequence[Text],
    *,
    source: Text | None = None,
    tagger: "Tagger | None" = None,
    alignment: Text | None = None,
    training_text: tuple[Text, Text] | None = None,
    like: str | None = None,
    tokenize: str | None = None,
    lowercase: bool | None = None,
    chrf: bool = False,
    samples: int | None = None,
    seed: int = 1,
    system_ids: Sequence[str] = (),
    reference_ids: Sequence[str] = (),
) -> Report:
    """Score each system with BLEU and NIST, and test it against the first.

    Each text is a path or a list of sentences, and `Runs` holds a system's tuning runs. With the
    English `source`, the report has phrasal-verb slices and PV accuracy. That rests on an
    `alignment` of the source to the first reference, or else on one learnt from the test set and
    any parallel `training_text`. `samples` is 1,000 when there is anything to compare; 0 skips
    the intervals and tests. The ids choose among the systems and references in SGML or XML.
    """
    _check_settings(source, tagger, alignment, training_text, samples)
    convention = Convention.choose(like, tokenize, lowercase)
    test_set = load_test_set(
        systems, references, source, system_ids=system_ids, reference_ids=reference_ids
    )
    outputs = test_set.outputs
    if samples is None:
        samples = DEFAULT_SAMPLES if len(outputs) > 1 else 0
    scorer = _Scorer(
        Tokenized.of(test_set.references, outputs, convention),
        character_statistics(test_set.references, outputs, convention.lowercase) if chrf else None,
        {name: len(runs) for name, runs in test_set.systems.items()},
        samples,
        seed,
    )
    shuffles = len(outputs) > len(test_set.systems) > 1
    signature = convention.signature(
        len(test_set.references),
        bs=samples or None,
        ar=samples * SHUFFLES_PER_SAMPLE if samples and shuffles else None,
        seed=seed if samples else None,
    )
    notes = list(cautions(test_set, convention))
    if source is None:
        return Report(scorer.assess(), signature, test_set, notes)
    from mtplug.evaluation.phrasal.analysis import analyse

    phrasal = analyse(test_set, tagger, alignment, training_text)
    slices = _slices(scorer, phrasal)
    return Report(
        slices["all"].systems,
        f"{signature}|{phrasal.signature}",
        test_set,
        notes + phrasal.notes,
        list(slices.values()),
        phrasal,
    )


def _check_settings(
    source: object, tagger: object, alignment: object, training_text: object, samples: int | None
) -> None:
    if source is None and (tagger, alignment, training_text) != (None, None, None):
        raise InputError(
            "a lexicon, factors, an alignment or training text is of no use without the source",
            remedy="add the source text",
        )
    if alignment is not None and training_text is not None:
        raise InputError(
            "training text serves only to learn an alignment", remedy="give one of them, not both"
        )
    if samples and not MIN_SAMPLES <= samples <= MAX_SAMPLES:
        raise InputError(
            f"cannot test with {samples} samples",
            remedy=f"ask for {MIN_SAMPLES} to {MAX_SAMPLES:,}, or 0 for no tests",
        )


@dataclass(frozen=True)
class _Scorer:
    tokens: Tokenized
    characters: Floats | None
    runs: dict[str, int]
    samples: int
    seed: int

    def select(self, chosen: NDArray[np.bool_]) -> "_Scorer":
        """NIST's weights are counted anew, so a slice scores as it would in a file of its own."""
        characters = None if self.characters is None else self.characters[chosen]
        return replace(self, tokens=self.tokens.select(chosen), characters=characters)

    def assess(self, pv_hits: Floats | None = None) -> list[SystemScores]:
        rules: dict[str, Formula] = {
            "bleu": partial(formulas.bleu, smoothing=self.tokens.convention.smoothing),
            "nist": formulas.nist,
            "length_ratio": formulas.length_ratio,
        }
        table = self.tokens.statistics()
        wanted = {name: Metric(rule, slice(table.shape[2])) for name, rule in rules.items()}
        optional = (
            ("chrf", formulas.chrf, self.characters),
            ("pv_accuracy", formulas.accuracy, pv_hits),
        )
        for name, formula, columns in optional:
            if columns is not None:
                start, table = table.shape[2], np.concatenate([table, columns], axis=2)
                wanted[name] = Metric(formula, slice(start, table.shape[2]))
        return assess(table, wanted, self.runs, self.samples, self.seed)


def _slices(scorer: _Scorer, phrasal: "PhrasalAnalysis") -> dict[str, Slice]:
    slices = {}
    for name, chosen, uses in phrasal.slices():
        aligned = sum(use.aligned for use in uses)
        hits = phrasal.hit_table(uses)[chosen] if aligned and name != "all" else None
        systems = scorer.select(chosen).assess(hits) if chosen.any() else []
        slices[name] = Slice(name, int(chosen.sum()), len(uses), aligned, systems)
    # Segments without a PV say nothing of PV accuracy, so the whole set takes the slice's figure.
    if slices["with_pv"].aligned_pvs:
        for whole, part in zip(slices["all"].systems, slices["with_pv"].systems, strict=True):
            whole.metrics["pv_accuracy"] = part.metrics["pv_accuracy"]
    return slices
