"""The report as one self-contained HTML page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import jinja2
import numpy as np

from mtplug.evaluation.report import plot
from mtplug.evaluation.report.sentences import sentence_data
from mtplug.evaluation.report.tables import notes_on_tests, summary_tables, verb_tables
from mtplug.evaluation.results import Report
from mtplug.io.rendering import TextTable

_VERBS_LISTED = 8
_VERBS_MISSED = 20
# Hues this many degrees apart never repeat, and neighbours are far from each other.
_FIRST_HUE, _GOLDEN_ANGLE = 250, 137.5


class Verb(NamedTuple):
    """How many uses of a verb the baseline and a system conveyed, on average over their runs."""

    lemma: str
    uses: int
    before: float
    after: float


class VerbList(NamedTuple):
    """The verbs that a system `gained`, `lost` or `missed` most."""

    system: int
    outcome: str
    verbs: list[Verb]


def _verb_lists(report: Report) -> Iterator[VerbList]:
    """Each system's gains and losses against the baseline, or a lone system's misses."""
    rates = defaultdict(list)
    for use in report.phrasal.uses if report.phrasal else ():
        if use.judged:
            by_system = report.test_set.by_system([one.adequate for one in use.verdicts])
            rates[use.lemma].append([sum(runs) / len(runs) for runs in by_system])
    totals = {lemma: np.sum(own, axis=0).round(9).tolist() for lemma, own in rates.items()}
    for system in range(len(report.systems) if totals else 0):
        verbs = [Verb(v, len(rates[v]), right[0], right[system]) for v, right in totals.items()]
        if system:
            verbs.sort(key=lambda verb: (-abs(verb.after - verb.before), verb.uses, verb.lemma))
            gained = [verb for verb in verbs if verb.after > verb.before]
            lost = [verb for verb in verbs if verb.after < verb.before]
            yield VerbList(system, "gained", gained[:_VERBS_LISTED])
            yield VerbList(system, "lost", lost[:_VERBS_LISTED])
        elif len(report.systems) == 1:
            verbs.sort(key=lambda verb: (verb.after - verb.uses, verb.uses, verb.lemma))
            missed = [verb for verb in verbs if verb.after < verb.uses]
            yield VerbList(system, "missed", missed[:_VERBS_MISSED])


def _colours(systems: int) -> list[str]:
    """Grey for the baseline, and a hue of its own for each other system."""
    hues = ((_FIRST_HUE + number * _GOLDEN_ANGLE) % 360 for number in range(systems - 1))
    return ["#7a8494", *(f"oklch(0.6 0.16 {hue:g})" for hue in hues)]


def render_page(report: Report, tables: Sequence[TextTable] = ()) -> str:
    """The page, with the caller's `tables` after the report's own."""
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader(__package__),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    scores, *details = summary_tables(report)
    on_verbs, data = verb_tables(report), sentence_data(report)
    return environment.get_template("report.html").render(
        report=report,
        names=data["names"],
        colours=_colours(len(report.systems)),
        has_runs=len(report.test_set.outputs) > len(report.systems),
        test_notes=notes_on_tests(report),
        scores=scores,
        on_verbs=on_verbs,
        details=[*(table for table in details if table not in on_verbs), *tables],
        plot=plot,
        panels=list(plot.panels(report)),
        verb_lists=list(_verb_lists(report)),
        lemmas=sorted({pv["lemma"] for one in data["sentences"] for pv in one["pvs"]}),
        data=data,
    )
