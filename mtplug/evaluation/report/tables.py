"""A report's figures, laid out as tables."""

from collections.abc import Iterator, Sequence

from mtplug.evaluation.metrics.catalogue import METRICS, MetricStyle
from mtplug.evaluation.results import (
    SIGNIFICANCE_LEVEL,
    Comparison,
    Estimate,
    Report,
    SystemScores,
)
from mtplug.evaluation.significance import BOOTSTRAP_TEST, RUNS_TEST
from mtplug.io.rendering import TextTable

_MEANINGS = {
    "pv_adequacy": "The percentage of PVs whose meaning the output conveys, in any fitting words",
    "pv_accuracy": "The percentage of PVs whose aligned reference words are all in the output",
}
_NO_FIGURE = "- "


def shown_metrics(systems: Sequence[SystemScores]) -> dict[str, MetricStyle]:
    """The metrics that these systems were scored with."""
    return {name: style for name, style in METRICS.items() if name in systems[0].metrics}


def mark(comparison: Comparison | None) -> str:
    """`*` for a significant difference, and else a blank that keeps the digits in line."""
    return "*" if comparison and comparison.significant else " "


def p_text(p: float) -> str:
    """Three decimals, or four for what would round to 0. It never rounds up to the level."""
    if p < SIGNIFICANCE_LEVEL:
        p = min(p, SIGNIFICANCE_LEVEL - 0.001)
    return f"{max(p, 0.0001):.{3 if p >= 0.0005 else 4}f}"


def notes_on_tests(report: Report) -> list[str]:
    """What each of the tests that were run allows for."""
    tests = {one.name: one.metrics["bleu"].comparison for one in report.systems[1:]}
    over_runs = [name for name, one in tests.items() if one and one.test == RUNS_TEST]
    by_bootstrap = [name for name, one in tests.items() if one and one.test == BOOTSTRAP_TEST]
    notes = []
    if over_runs:
        notes.append(f"The {RUNS_TEST} allows for the choice of segments and for tuning noise.")
        tested = (one for one in report.systems if one.name not in by_bootstrap)
        if alone := [one.name for one in tested if len(set(one.metrics["nist"].runs)) == 1]:
            notes.append(
                f"Tuning noise was not measured for {', '.join(alone)}, for want of runs that "
                "differ, and is taken to be that of the system compared with it."
            )
    if by_bootstrap:
        whose = f", used for {', '.join(by_bootstrap)}," if over_runs else ""
        notes.append(
            f"The {BOOTSTRAP_TEST}{whose} tests only these outputs: to allow for tuning noise, "
            "give several different runs of each system."
        )
    return notes


def verb_tables(report: Report) -> list[TextTable]:
    """PV adequacy by slice, the reasons for it, and PV accuracy, as far as the report has them."""
    tables = []
    for metric, style in shown_metrics(report.systems).items():
        if style.by_verb:
            tables.append(_by_slice(report, metric))
        if metric == "pv_adequacy":
            tables.append(_reasons(report.systems))
    return tables


def summary_tables(report: Report) -> list[TextTable]:
    """Scores, tuning runs, differences and slices, as far as the report has them."""
    tables = [_scores(report), _runs(report.systems), _differences(report), *verb_tables(report)]
    if any(part.pvs for part in report.slices):
        shown = shown_metrics(report.systems)
        tables += [_by_slice(report, metric) for metric in shown if not shown[metric].by_verb]
    return [table for table in tables if table.rows]


def _with_margin(estimate: Estimate, style: MetricStyle) -> str:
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
    notes += [f"Lower {one.title} is better." for one in styles.values() if one.lower_is_better]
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


def _differences(report: Report) -> TextTable:
    rows = [
        [
            system.name,
            style.title,
            style.signed(comparison.difference) + mark(comparison),
            " to ".join(map(style.signed, comparison.interval)),
            p_text(comparison.p),
        ]
        for system in report.systems
        for name, style in shown_metrics(report.systems).items()
        if (comparison := system.metrics[name].comparison)
    ]
    header = ["System", "Metric", "Difference", "95% interval", "p"]
    notes = [f"* p < {SIGNIFICANCE_LEVEL}.", *notes_on_tests(report)]
    return TextTable(f"Against {report.systems[0].name}", header, rows, notes, labels=2)


def _system_rows(
    name: str, style: MetricStyle, estimates: Sequence[Estimate | None]
) -> Iterator[list[str]]:
    """A system's score in each slice, with its interval and its p in the rows below."""
    scores = (one and style.number(one.value) + mark(one.comparison) for one in estimates)
    yield [name, *(cell or _NO_FIGURE for cell in scores)]
    intervals = [one and one.interval for one in estimates]
    if style.by_verb and any(intervals):
        yield [
            "  95% interval",
            *(f"{'-'.join(map(style.number, one or ()))} " for one in intervals),
        ]
    comparisons = [one and one.comparison for one in estimates]
    if any(comparisons):
        yield ["  p", *(f"{p_text(one.p)} " if one else "" for one in comparisons)]


def _by_slice(report: Report, metric: str) -> TextTable:
    style, parts, notes = METRICS[metric], report.slices, []
    if style.by_verb:
        parts = [part for part in parts if part.name not in ("without_pv", "all")]
        counted = "judged" if metric == "pv_adequacy" else "aligned"
        rows = [[f"{counted} PVs", *(f"{part.verbs(metric):,} " for part in parts)]]
        share = f"{parts[0].verbs(metric):,} of {parts[0].pvs:,} PVs are {counted}"
        notes = [f"{_MEANINGS[metric]}; {share}."]
    else:
        rows = [["segments", *(f"{part.segments:,} " for part in parts)]]
    for number, system in enumerate(report.systems):
        rows += _system_rows(system.name, style, [part.estimate(number, metric) for part in parts])
    header = ["", *(f"{part.title} " for part in parts)]
    return TextTable(f"{style.title} by slice", header, rows, notes)


def _reasons(systems: Sequence[SystemScores]) -> TextTable:
    reasons = list(systems[0].reasons)
    rows = [[one.name, *(f"{one.reasons[reason]:.1f}" for reason in reasons)] for one in systems]
    adequate = ", ".join(reason.label for reason in reasons if reason.adequate)
    return TextTable(
        "How the phrasal verbs were translated",
        ["System", *(reason.label for reason in reasons)],
        rows,
        [f"Percentages of the judged PVs. These count as adequate: {adequate}."],
    )
