"""What an evaluation finds."""

from dataclasses import asdict, dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mtplug.evaluation.inputs.testset import TestSet
    from mtplug.evaluation.phrasal.analysis import PhrasalAnalysis

JSON_VERSION = 1
SIGNIFICANCE_LEVEL = 0.05

Interval = tuple[float, float]


@dataclass(frozen=True)
class Comparison:
    """A system's score less the baseline's."""

    difference: float
    interval: Interval
    test: str
    p: float
    # Welch's test on the runs' scores, where both systems have several runs.
    p_runs: float | None = None

    @property
    def significant(self) -> bool:
        """Whether neither the choice of segments nor, where it is known, tuning explains it."""
        return max(self.p, self.p_runs or 0) < SIGNIFICANCE_LEVEL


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
    """A system's `bleu`, `nist` and `length_ratio`, and perhaps `chrf` and `pv_accuracy`."""

    name: str
    metrics: dict[str, Estimate]

    @property
    def bleu(self) -> float:
        return self.metrics["bleu"].value

    @property
    def nist(self) -> float:
        return self.metrics["nist"].value

    def to_dict(self) -> dict[str, Any]:
        values = {name: estimate.value for name, estimate in self.metrics.items()}
        details = {name: asdict(estimate) for name, estimate in self.metrics.items()}
        return {"name": self.name, **values, "details": details}


@dataclass(frozen=True)
class Slice:
    """The scores on some of the segments. An empty slice has no systems."""

    name: str
    segments: int
    pvs: int
    aligned_pvs: int
    systems: list[SystemScores]


@dataclass(frozen=True)
class Report:
    """The scores of every system, the baseline first."""

    systems: list[SystemScores]
    signature: str
    test_set: "TestSet" = field(repr=False)
    notes: list[str]
    slices: list[Slice] = field(default_factory=list)
    phrasal: "PhrasalAnalysis | None" = field(default=None, repr=False)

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
