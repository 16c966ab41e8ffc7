"""What an evaluation finds."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

from mtplug.evaluation.metrics.catalogue import METRICS
from mtplug.evaluation.metrics.conventions import Convention
from mtplug.support.errors import InputError

if TYPE_CHECKING:
    from mtplug.evaluation.inputs.testset import TestSet
    from mtplug.evaluation.phrasal.analysis import PhrasalAnalysis
    from mtplug.evaluation.phrasal.verdicts import Reason
    from mtplug.support.arrays import Doubles

JSON_VERSION = 1
SIGNIFICANCE_LEVEL = 0.05

Interval = tuple[float, float]

_SLICE_TITLES = {"with_pv": "with PV", "without_pv": "without PV"}


@dataclass(frozen=True)
class Comparison:
    """A system's score less the baseline's, with the 95% interval and p of that difference."""

    difference: float
    interval: Interval
    test: str
    p: float
    # Welch's test on the runs' scores alone, where both systems have several runs.
    p_runs: float | None = None

    @property
    def significant(self) -> bool:
        """Whether p is under 0.05, which is also whether the interval leaves out 0."""
        return self.p < SIGNIFICANCE_LEVEL


@dataclass(frozen=True)
class Estimate:
    """One metric of one system: the mean over its runs, and how sure that is."""

    value: float
    runs: tuple[float, ...]
    # The standard deviation between runs, and under resampling: MultEval's s_opt and s_sel.
    run_deviation: float | None = None
    sample_deviation: float | None = None
    interval: Interval | None = None
    comparison: Comparison | None = None


@dataclass(frozen=True)
class SystemScores:
    """One system's `Estimate` for each metric, by name: `bleu`, `pv_adequacy` and so on."""

    name: str
    metrics: dict[str, Estimate]
    # The percentage of the verdicts on phrasal verbs that has each reason.
    reasons: "dict[Reason, float]" = field(default_factory=dict)

    @property
    def bleu(self) -> float:
        return self.metrics["bleu"].value

    @property
    def nist(self) -> float:
        return self.metrics["nist"].value

    def to_dict(self) -> dict[str, Any]:
        values = {name: estimate.value for name, estimate in self.metrics.items()}
        details = {name: asdict(estimate) for name, estimate in self.metrics.items()}
        reasons = {reason.value: share for reason, share in self.reasons.items()}
        added = {"pv_reasons": reasons} if reasons else {}
        return {"name": self.name, **values, **added, "details": details}


@dataclass(frozen=True)
class Slice:
    """The scores on one kind of segment, such as those with a split verb; none if it is empty."""

    name: str
    segments: int
    pvs: int
    aligned_pvs: int
    systems: list[SystemScores]
    judged_pvs: int = 0

    @property
    def title(self) -> str:
        return _SLICE_TITLES.get(self.name, self.name)

    def verbs(self, metric: str) -> int:
        """The number of phrasal verbs that `pv_adequacy` or `pv_accuracy` is a percentage of."""
        return self.judged_pvs if metric == "pv_adequacy" else self.aligned_pvs

    def estimate(self, system: int, metric: str) -> Estimate | None:
        """A system's score here, if the slice has what the metric needs."""
        return self.systems[system].metrics.get(metric) if self.systems else None


@dataclass(frozen=True)
class Report:
    """What `score` returns: the scores of every system, the baseline first."""

    systems: list[SystemScores]
    signature: str
    test_set: "TestSet" = field(repr=False)
    notes: list[str]
    slices: list[Slice] = field(default_factory=list)
    phrasal: "PhrasalAnalysis | None" = field(default=None, repr=False)
    convention: Convention = field(default_factory=Convention.choose, repr=False)
    # Each metric's scores for single sentences, as (segments, outputs).
    sentences: "dict[str, Doubles]" = field(default_factory=dict, repr=False, compare=False)

    def estimates(self, metric: str) -> list[Estimate]:
        """Each system's score by one metric."""
        if metric not in self.systems[0].metrics:
            problem = " ".join([f"the report has no {metric}.", *self.notes])
            raise InputError(problem, remedy=f"choose from {', '.join(self.systems[0].metrics)}")
        return [system.metrics[metric] for system in self.systems]

    def worse_systems(self, metric: str = "bleu") -> list[str]:
        """The names of the systems that are significantly worse than the baseline."""
        comparisons = [estimate.comparison for estimate in self.estimates(metric)]
        if not any(comparisons):
            raise InputError(
                "no system was tested against the baseline",
                remedy="give the baseline and then another system, and leave the tests on",
            )
        lower_is_better = metric in METRICS and METRICS[metric].lower_is_better
        return [
            system.name
            for system, found in zip(self.systems, comparisons, strict=True)
            if found and found.significant and (found.difference > 0) == lower_is_better
        ]

    def to_dict(self) -> dict[str, Any]:
        """What `mtplug score --json` prints."""
        found: dict[str, Any] = {
            "version": JSON_VERSION,
            "signature": self.signature,
            "notes": self.notes,
            "segments": len(self.test_set),
            "systems": [system.to_dict() for system in self.systems],
        }
        if self.slices:
            found["slices"] = [
                vars(part) | {"systems": [system.to_dict() for system in part.systems]}
                for part in self.slices
            ]
        return found
