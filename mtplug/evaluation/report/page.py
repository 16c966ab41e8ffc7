"""The report as one self-contained HTML page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jinja2
import numpy as np

from mtplug.evaluation.report import plot
from mtplug.evaluation.report.sentences import sentence_data
from mtplug.evaluation.report.tables import summary_tables
from mtplug.evaluation.results import Report
from mtplug.io.rendering import TextTable

_VERBS_LISTED = 8


class Change(NamedTuple):
    """How many uses of a verb the baseline and a system translated, on average over their runs."""

    lemma: str
    uses: int
    before: float
    after: float


def _changes(report: Report) -> Iterator[tuple[int, list[Change], list[Change]]]:
    """For each system but the baseline, the verbs that gained most and those that lost most."""
    by_verb = defaultdict(list)
    for use in report.phrasal.uses if report.phrasal else ():
        if use.aligned:
            by_verb[use.lemma].append(use.hit_rates(report.test_set))
    totals = {lemma: np.sum(rates, axis=0).round(9).tolist() for lemma, rates in by_verb.items()}
    for system in range(1, len(report.systems) if totals else 0):
        verbs = [Change(v, len(by_verb[v]), hits[0], hits[system]) for v, hits in totals.items()]
        verbs.sort(key=lambda verb: (-abs(verb.after - verb.before), verb.uses, verb.lemma))
        gained = [verb for verb in verbs if verb.after > verb.before]
        lost = [verb for verb in verbs if verb.after < verb.before]
        yield system, gained[:_VERBS_LISTED], lost[:_VERBS_LISTED]


def render_page(report: Report, tables: Sequence[TextTable] = ()) -> str:
    """The page, with the caller's `tables` after the report's own."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("mtplug.evaluation.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    scores, *details = summary_tables(report)
    return environment.get_template("report.html").render(
        report=report,
        names=[system.name for system in report.systems],
        has_runs=len(report.test_set.outputs) > len(report.systems),
        scores=scores,
        details=[*details, *tables],
        plot=plot,
        panels=list(plot.panels(report)),
        changes=list(_changes(report)),
        sentences=sentence_data(report),
    )
