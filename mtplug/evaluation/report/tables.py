"""A report's figures, laid out as tables."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtplug.evaluation.results import (
    SIGNIFICANCE_LEVEL,
    Comparison,
    Estimate,
    Report,
    Slice,
    SystemScores,
)
from mtplug.io.rendering import TextTable


class Style(NamedTuple):
    """How a metric is named and rounded."""

    title: str
    decimals: int

    def number(self, value: float) -> str:
        return f"{value:.{self.decimals}f}"

    def signed(self, value: float) -> str:
        return f"{value:+z.{self.decimals}f}"


STYLES = {
    "bleu": Style("BLEU", 2),
    "nist": Style("NIST", 4),
    "chrf": Style("chrF", 2),
    "pv_accuracy": Style("PV accuracy", 1),
}
SLICE_TITLES = {"with_pv": "with PV", "without_pv": "without PV"}


def slice_title(part: Slice) -> str:
    return SLICE_TITLES.get(part.name, part.name)


def shown_metrics(systems: Sequence[SystemScores]) -> dict[str, Style]:
    """The metrics that these systems were scored with."""
    return {name: style for name, style in STYLES.items() if name in systems[0].metrics}


def mark(comparison: Comparison | None) -> str:
    """`*` for a significant difference, `†` for one that tuning noise could explain."""
    if comparison is None or comparison.p >= SIGNIFICANCE_LEVEL:
        return " "
    return "*" if comparison.significant else "†"


def p_text(p: float | None) -> str:
    """Three decimals, or four for what would round to 0."""
    return "" if p is None else f"{max(p, 0.0001):.{3 if p >= 0.0005 else 4}f}"


def summary_tables(report: Report) -> list[TextTable]:
    """Scores, tuning runs, differences and slices, as far as the report has them."""
    tables = [_scores(report), _runs(report.systems), _differences(report.systems)]
    if report.slices:
        tables += _slice_tables(report)
    return [table for table in tables if table.rows]


def _with_margin(estimate: Estimate, style: Style) -> str:
    if estimate.interval is None:
        return style.number(estimate.value)
    low, high = estimate.interval
    return f"{style.number(estimate.value)} ± {style.number((high - low) / 2)}"


def _scores(report: Report) -> TextTable:
    styles = shown_metrics(report.systems)
    rows = [
        [
            system.name,
            *(_with_margin(system.metrics[name], style) for name, style in styles.items()),
            f"{system.metrics['length_ratio'].value:.3f}",
        ]
        for system in report.systems
    ]
    has_intervals = report.systems[0].metrics["bleu"].interval is not None
    notes = ["± is half the 95% confidence interval."] if has_intervals else []
    return TextTable(
        f"Scores on {len(report.test_set):,} segment{'s' * (len(report.test_set) > 1)}",
        ["System", *(style.title for style in styles.values()), "Length ratio"],
        rows,
        [*notes, *report.notes, f"Signature: {report.signature}"],
    )


def _runs(systems: Sequence[SystemScores]) -> TextTable:
    rows = [
        [
            system.name,
            style.title,
            " ".join(map(style.number, estimate.runs)),
            *(
                "" if value is None else style.number(value)
                for value in (estimate.value, estimate.run_deviation, estimate.sample_deviation)
            ),
        ]
        for name, style in shown_metrics(systems).items()
        for system in systems
        if len((estimate := system.metrics[name]).runs) > 1
    ]
    note = (
        "s_opt is the standard deviation between runs; s_sel is that from the choice of segments."
    )
    return TextTable(
        "Tuning runs", ["System", "Metric", "Runs", "Mean", "s_opt", "s_sel"], rows, [note], 3
    )


def _comparisons(systems: Sequence[SystemScores]) -> Iterator[tuple[str, Style, Comparison]]:
    for system in systems:
        for name, style in shown_metrics(systems).items():
            if comparison := system.metrics[name].comparison:
                yield system.name, style, comparison


def _differences(systems: Sequence[SystemScores]) -> TextTable:
    comparisons = list(_comparisons(systems))
    has_runs = any(comparison.p_runs is not None for *_, comparison in comparisons)
    rows = [
        [
            name,
            style.title,
            style.signed(comparison.difference) + mark(comparison),
            " to ".join(map(style.signed, comparison.interval)),
            p_text(comparison.p),
            *[p_text(comparison.p_runs)] * has_runs,
        ]
        for name, style, comparison in comparisons
    ]
    tests = " or ".join(dict.fromkeys(comparison.test for *_, comparison in comparisons))
    notes = [f"* p < {SIGNIFICANCE_LEVEL} by {tests}."]
    if has_runs:
        notes.append(
            "† The same, but within the spread between tuning runs (p runs, Welch's test)."
        )
    else:
        notes.append(
            "This tests the outputs: to allow for tuning noise, give several runs of each system."
        )
    header = ["System", "Metric", "Difference", "95% interval", "p", *["p runs"] * has_runs]
    return TextTable(f"Against {systems[0].name}", header, rows, notes, 2)


def _slice_cell(part: Slice, system: int, metric: str) -> str:
    estimate = part.systems[system].metrics.get(metric) if part.systems else None
    if estimate is None:
        return "- "
    return STYLES[metric].number(estimate.value) + mark(estimate.comparison)


def _slice_p(part: Slice, system: int, metric: str) -> str:
    estimate = part.systems[system].metrics.get(metric) if part.systems else None
    return f"{p_text(estimate.comparison.p)} " if estimate and estimate.comparison else ""


def _slice_tables(report: Report) -> Iterator[TextTable]:
    """A table for each metric, with a column for each slice and each system's p under its score."""
    for metric, style in shown_metrics(report.systems).items():
        by_verb = metric == "pv_accuracy"
        parts = [
            part for part in report.slices if not by_verb or part.name not in ("without_pv", "all")
        ]
        sizes = (part.aligned_pvs if by_verb else part.segments for part in parts)
        rows = [["aligned PVs" if by_verb else "segments", *(f"{size:,} " for size in sizes)]]
        for number, system in enumerate(report.systems):
            rows.append([system.name, *(_slice_cell(part, number, metric) for part in parts)])
            if system.metrics[metric].comparison:
                rows.append(["  p", *(_slice_p(part, number, metric) for part in parts)])
        notes = [
            f"The percentage of PVs whose aligned reference words are all in the output; "
            f"{parts[0].aligned_pvs:,} of {parts[0].pvs:,} PVs are aligned."
        ]
        header = ["", *(f"{slice_title(part)} " for part in parts)]
        yield TextTable(f"{style.title} by slice", header, rows, notes if by_verb else [])
