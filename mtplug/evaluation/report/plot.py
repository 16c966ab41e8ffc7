"""The geometry of the report's plot: each difference from the baseline, with its interval."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from mtplug.evaluation.metrics.catalogue import MetricStyle
from mtplug.evaluation.report.tables import p_text, shown_metrics
from mtplug.evaluation.results import Comparison, Report, SystemScores

WIDTH, LEFT, RIGHT = 380, 124, 316
_ROW, _GAP, _TOP = 15, 9, 6


class Bar(NamedTuple):
    system: int
    y: float
    low: float
    middle: float
    high: float
    significant: bool
    value: str
    description: str


class Panel(NamedTuple):
    """One metric. Labels and ticks are each a coordinate and a text."""

    title: str
    height: float
    zero: float
    labels: list[tuple[float, str]]
    ticks: list[tuple[float, str]]
    bars: list[Bar]


def panels(report: Report) -> Iterator[Panel]:
    """A panel for each metric, the PV metrics first, with a group of bars for each slice."""
    parts = sorted(report.slices, key=lambda part: part.name != "all")
    groups = {part.title: part.systems for part in parts} or {"all": report.systems}
    shown = shown_metrics(report.systems)
    for metric, style in sorted(shown.items(), key=lambda one: not one[1].by_verb):
        compared = {
            title: found
            for title, systems in groups.items()
            if (found := _comparisons(systems, metric)) and not (style.by_verb and title == "all")
        }
        if compared:
            yield _panel(style, compared)


def _comparisons(systems: list[SystemScores], metric: str) -> list[tuple[str, Comparison]]:
    estimates = ((system.name, system.metrics.get(metric)) for system in systems)
    return [(name, one.comparison) for name, one in estimates if one and one.comparison]


def _ticks(low: float, high: float) -> list[float]:
    """A few round values that span the range."""
    rough = (high - low) / 4 or 0.5
    magnitude = 10 ** math.floor(math.log10(rough))
    step = next(n * magnitude for n in (1, 2, 5, 10) if n * magnitude >= rough)
    first, last = math.floor(low / step), math.ceil(high / step)
    return [n * step for n in (range(first, last + 1) if last > first else (-1, 0, 1))]


def _panel(style: MetricStyle, groups: dict[str, list[tuple[str, Comparison]]]) -> Panel:
    values = [
        round(value, 9)
        for group in groups.values()
        for _, found in group
        for value in (0, found.difference, *found.interval)
    ]
    ticks = _ticks(min(values), max(values))

    def x(value: float) -> float:
        return round(LEFT + (value - ticks[0]) / (ticks[-1] - ticks[0]) * (RIGHT - LEFT), 1)

    top, labels, bars = _TOP, [], []
    for title, group in groups.items():
        labels.append((top + len(group) * _ROW / 2, title))
        for system, (name, found) in enumerate(group, 1):
            (low, high), value = found.interval, style.signed(found.difference)
            span = f"{style.signed(low)} to {style.signed(high)}"
            description = f"{name}: {value} ({span}), p = {p_text(found.p)}"
            places = top + (system - 0.5) * _ROW, x(low), x(found.difference), x(high)
            bars.append(Bar(system, *places, found.significant, value, description))
        top += len(group) * _ROW + _GAP
    title = f"{style.title} (lower is better)" if style.lower_is_better else style.title
    return Panel(title, top, x(0), labels, [(x(t), f"{t:.3g}") for t in ticks], bars)
