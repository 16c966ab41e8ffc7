"""Scoring systems against references, on the whole test set and on its phrasal-verb slices."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.checks import check_source, text_notes
from mtplug.evaluation.inputs.streams import Text
from mtplug.evaluation.inputs.testset import Systems, TestSet, load_test_set
from mtplug.evaluation.metrics import formulas
from mtplug.evaluation.metrics.catalogue import METRICS
from mtplug.evaluation.metrics.conventions import Convention
from mtplug.evaluation.metrics.statistics import Tokenized, chrf_statistics, ter_statistics
from mtplug.evaluation.metrics.tokenizers import fitting_tokenizer
from mtplug.evaluation.results import Report, Slice, SystemScores
from mtplug.evaluation.significance import (
    DEFAULT_SAMPLES,
    Formula,
    Metric,
    as_percentage,
    assess,
)
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.support.arrays import Doubles
from mtplug.support.errors import InputError

if TYPE_CHECKING:
    from mtplug.evaluation.phrasal.analysis import PhrasalAnalysis
    from mtplug.tagging import Tagger

MIN_SAMPLES, MAX_SAMPLES = 100, 100_000

# The metrics that are computed on request: each one's formula, and what counts its statistics.
_OPTIONAL: dict[str, tuple[Formula, Callable[..., Doubles]]] = {
    "chrf": (formulas.chrf, chrf_statistics),
    "chrf++": (formulas.chrf, partial(chrf_statistics, with_words=True)),
    "ter": (formulas.ter, ter_statistics),
}


@guarded
def score(
    systems: Systems,
    references: Sequence[Text],
    *,
    source: Text | None = None,
    tagger: "Tagger | None" = None,
    alignment: Text | None = None,
    training_text: tuple[Text, Text] | None = None,
    dictionary: StrPath | None = None,
    encoder: str | None = None,
    like: str | None = None,
    tokenize: str | None = None,
    lowercase: bool | None = None,
    chrf: bool = False,
    metrics: Collection[str] = (),
    samples: int | None = None,
    seed: int = 1,
    system_ids: Sequence[str] = (),
    reference_ids: Sequence[str] = (),
) -> Report:
    """Score each system against the references, and test whether it differs from the first.

    Each text is a path or a list of sentences, and `Runs` holds a system's tuning runs. BLEU and
    NIST are always computed, and `metrics` may add `chrf`, `chrf++` and `ter`. With the English
    `source`, the report has phrasal-verb slices, PV adequacy and PV accuracy, which an `alignment`
    to the first reference, parallel `training_text`, a `dictionary` or an `encoder` make surer.
    `samples` is 1,000 with several outputs or a source; 0 skips the intervals and tests. The ids
    choose among the systems and references in SGML or XML.
    """
    metrics = {*metrics, "chrf"} if chrf else metrics
    _check_settings(metrics, samples)
    if source is None:
        _refuse_phrasal_settings(metrics, tagger, alignment, training_text, dictionary, encoder)
    test_set = load_test_set(
        systems, references, source, system_ids=system_ids, reference_ids=reference_ids
    )
    if like is None and tokenize is None:
        tokenize = fitting_tokenizer(test_set.references[0].sample())
    convention = Convention.choose(like, tokenize, lowercase)
    if samples is None:
        samples = DEFAULT_SAMPLES if len(test_set.outputs) > 1 or test_set.source else 0
    signature = convention.signature(
        test_set.references,
        ter="lc" if "ter" in metrics else None,
        bs=samples or None,
        seed=seed if samples else None,
    )
    notes = text_notes(test_set, convention, metrics)
    phrasal = None
    if test_set.source:
        notes += check_source(test_set.source, test_set.references[0])
        from mtplug.evaluation.phrasal.analysis import analyse

        phrasal = analyse(test_set, tagger, alignment, training_text, dictionary, encoder)
    scorer = _Scorer.of(test_set, convention, metrics, samples, seed)
    report = Report(
        scorer.assess(),
        signature,
        test_set,
        notes,
        convention=convention,
        sentences=scorer.by_sentence(),
    )
    return _with_slices(report, scorer, phrasal) if phrasal else report


def _check_settings(metrics: Collection[str], samples: int | None) -> None:
    if unknown := [name for name in metrics if name not in METRICS]:
        raise InputError(f"unknown metric {unknown[0]}", remedy=f"choose from {', '.join(METRICS)}")
    if samples and not MIN_SAMPLES <= samples <= MAX_SAMPLES:
        raise InputError(
            f"cannot test with {samples} samples",
            remedy=f"ask for {MIN_SAMPLES} to {MAX_SAMPLES:,}, or 0 for no tests",
        )


def _refuse_phrasal_settings(metrics: Collection[str], *settings: object) -> None:
    if any(one is not None for one in settings) or any(METRICS[name].by_verb for name in metrics):
        raise InputError(
            "the PV metrics and their lexicon, factors, alignment, training text, dictionary and "
            "encoder are of no use without the source",
            remedy="add the English source text",
        )


class _Measure(NamedTuple):
    """A metric's formula, and its statistics as (segments, outputs, columns)."""

    formula: Formula
    statistics: Doubles

    def select(self, chosen: NDArray[np.bool_]) -> "_Measure":
        return self._replace(statistics=self.statistics[chosen])


@dataclass(frozen=True)
class _Scorer:
    """The statistics of some segments, and the settings of their tests."""

    tokens: Tokenized
    word_statistics: Doubles
    optional: Mapping[str, _Measure]
    runs: dict[str, int]
    samples: int
    seed: int

    @classmethod
    def of(
        cls,
        test_set: TestSet,
        convention: Convention,
        metrics: Collection[str],
        samples: int,
        seed: int,
    ) -> "_Scorer":
        texts = test_set.references, test_set.outputs, convention
        tokens = Tokenized.of(*texts)
        optional = {
            name: _Measure(formula, count(*texts))
            for name, (formula, count) in _OPTIONAL.items()
            if name in metrics
        }
        runs = {name: len(runs) for name, runs in test_set.systems.items()}
        return cls(tokens, tokens.statistics(), optional, runs, samples, seed)

    def select(self, chosen: NDArray[np.bool_], added: Mapping[str, _Measure]) -> "_Scorer":
        """NIST's weights are counted anew, so a slice scores as it would in a file of its own."""
        tokens = self.tokens.select(chosen)
        optional = {name: one.select(chosen) for name, one in {**self.optional, **added}.items()}
        return replace(self, tokens=tokens, word_statistics=tokens.statistics(), optional=optional)

    def assess(self) -> list[SystemScores]:
        by_words: dict[str, Formula] = {
            "bleu": partial(formulas.bleu, smoothing=self.tokens.convention.smoothing),
            "nist": formulas.nist,
            "length_ratio": formulas.length_ratio,
        }
        statistics = self.word_statistics
        metrics = {name: Metric(one, slice(statistics.shape[2])) for name, one in by_words.items()}
        for name, (formula, columns) in self.optional.items():
            start, statistics = statistics.shape[2], np.concatenate([statistics, columns], axis=2)
            metrics[name] = Metric(formula, slice(start, statistics.shape[2]))
        return assess(statistics, metrics, self.runs, self.samples, self.seed)

    def by_sentence(self) -> dict[str, Doubles]:
        return {
            "bleu": formulas.sentence_bleu(self.word_statistics, self.tokens.convention.smoothing),
            "nist": formulas.nist(self.word_statistics),
            **{name: formula(columns) for name, (formula, columns) in self.optional.items()},
        }


def _with_slices(report: Report, scorer: _Scorer, phrasal: "PhrasalAnalysis") -> Report:
    slices: dict[str, Slice] = {}
    for name, chosen, uses in phrasal.slices():
        judged, aligned = sum(use.judged for use in uses), sum(use.aligned for use in uses)
        part = Slice(name, int(chosen.sum()), len(uses), aligned, [], judged)
        if name == "all":
            part.systems.extend(_with_verbs(report.systems, slices["with_pv"].systems))
        elif part.segments:
            rates = {
                metric: _Measure(formulas.accuracy, count(uses))
                for metric, count in (
                    ("pv_adequacy", phrasal.adequacy_table),
                    ("pv_accuracy", phrasal.hit_table),
                )
                if part.verbs(metric)
            }
            systems = scorer.select(chosen, rates).assess()
            for system, reasons in zip(systems, phrasal.reason_shares(uses), strict=True):
                fitted = {m: as_percentage(system.metrics[m], part.verbs(m)) for m in rates}
                shares = reasons if judged else {}
                part.systems.append(SystemScores(system.name, system.metrics | fitted, shares))
        slices[name] = part
    return replace(
        report,
        systems=slices["all"].systems,
        signature=f"{report.signature}|{phrasal.signature}",
        notes=[*report.notes, *phrasal.notes, *_slice_notes(slices)],
        slices=list(slices.values()),
        phrasal=phrasal,
    )


def _with_verbs(whole: list[SystemScores], with_pv: list[SystemScores]) -> list[SystemScores]:
    """Segments without a PV say nothing of the PV metrics, so the whole set takes the slice's."""
    return [
        replace(part, metrics=part.metrics | system.metrics)
        for system, part in zip(whole, with_pv or whole, strict=True)
    ]


def _slice_notes(slices: Mapping[str, Slice]) -> list[str]:
    if not slices["all"].pvs:
        return ["The source has no phrasal verb, so the PV slices are empty and have no scores."]
    notes = []
    if empty := [part.title for part in slices.values() if not part.segments]:
        notes.append(f"These slices are empty, and so have no scores: {', '.join(empty)}.")
    if not slices["all"].judged_pvs:
        notes.append(
            "No translation of a phrasal verb was found in the references, so there is no PV "
            "adequacy: add --training-text or --alignment."
        )
    return notes
