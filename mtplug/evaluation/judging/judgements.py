"""Summing up judged sheets: each system's shares, and how far the judges agree."""

import os
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from itertools import combinations
from typing import Any

import numpy as np

from mtplug.evaluation.judging.formats import VERDICTS, Key, Marks, key_beside, read_key, read_marks
from mtplug.evaluation.metrics.formulas import ratio
from mtplug.evaluation.report.tables import mark
from mtplug.evaluation.results import JSON_VERSION, SystemScores
from mtplug.evaluation.significance import DEFAULT_SAMPLES, Metric, assess
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.io.rendering import TextTable
from mtplug.support.arrays import Doubles
from mtplug.support.errors import InputError


@dataclass(frozen=True)
class Agreement:
    """Cohen's kappa for two judges, Fleiss' for more; none if they only ever gave one verdict."""

    judges: list[str]
    items: int
    observed: float
    kappa: float | None


@dataclass(frozen=True)
class Judgements:
    """What judges found: each system's share of each verdict, and how far the judges agree."""

    systems: list[SystemScores]
    judged_pvs: int
    pvs: int
    agreement: list[Agreement]

    def to_dict(self) -> dict[str, Any]:
        """What `mtplug judge report --json` prints."""
        systems = [system.to_dict() for system in self.systems]
        return {"version": JSON_VERSION, **asdict(self), "systems": systems}

    def tables(self) -> list[TextTable]:
        rows = [
            [system.name, *(f"{e.value:.2f}{mark(e.comparison)}" for e in system.metrics.values())]
            for system in self.systems
        ]
        notes = [f"* Differs from {self.systems[0].name} at p < 0.05, by paired bootstrap."]
        shares = TextTable(
            f"Judgements of {self.judged_pvs:,} of {self.pvs:,} phrasal verbs",
            ["System", *(f"{verdict} " for verdict in VERDICTS)],
            rows,
            notes if len(rows) > 1 else [],
        )
        agreeing = [
            [
                ", ".join(one.judges),
                str(one.items),
                f"{one.observed:.2f}",
                "-" if one.kappa is None else f"{one.kappa:z.2f}",
            ]
            for one in self.agreement
        ]
        note = "Kappa is Cohen's for two judges, and Fleiss' for more."
        agreement = TextTable("Agreement", ["Judges", "Items", "Agree", "Kappa"], agreeing, [note])
        return [shares, agreement] if agreeing else [shares]


@guarded
def read_judgements(
    sheets: Sequence[StrPath], key: StrPath | None = None, *, seed: int = 1
) -> Judgements:
    """Read the filled-in sheets of `export_sheet`, one for each judge, and compare the systems.

    The `key` is by default the one beside the first sheet.
    """
    if len({os.path.realpath(sheet) for sheet in sheets}) < max(len(sheets), 1):
        raise InputError("a sheet is missing or given twice", remedy="give one for each judge")
    beside = key_beside(sheets[0])
    if key is None and not os.path.exists(beside):
        raise InputError("there is no key here", path=beside, remedy="name the key with --key")
    unblinding = read_key(key or beside)
    items = {item for use in unblinding.uses for item in use}
    marks = {os.fspath(sheet): read_marks(sheet, items) for sheet in sheets}
    table = _verdict_table(unblinding, marks.values())
    if not len(table):
        raise InputError(
            "no phrasal verb has been judged for every system",
            path=sheets[0],
            remedy=f"fill in the judgement column with {', '.join(VERDICTS)}",
        )
    shares = {
        verdict: Metric(lambda sums: ratio(sums[..., 0], sums[..., 1]), slice(2 * n, 2 * n + 2))
        for n, verdict in enumerate(VERDICTS)
    }
    systems = assess(table, shares, dict.fromkeys(unblinding.systems, 1), DEFAULT_SAMPLES, seed)
    panels = [*combinations(marks, 2), *[tuple(marks)] * (len(marks) > 2)]
    agreement = (_agreement({judge: marks[judge] for judge in panel}) for panel in panels)
    return Judgements(systems, len(table), len(unblinding.uses), list(filter(None, agreement)))


def _verdict_table(key: Key, judges: Collection[Marks]) -> Doubles:
    """For each judged use and system, each verdict's share of the judges, and a 1 to divide by."""
    table = np.zeros((len(key.uses), len(key.systems), len(VERDICTS), 2))
    for row, items in zip(table, key.uses, strict=True):
        complete = [marks for marks in judges if all(item in marks for item in items)]
        for marks in complete:
            row[range(len(items)), [marks[item] for item in items], 0] += 1 / len(complete)
            row[..., 1] = 1
    return table[table.any(axis=(1, 2, 3))].reshape(-1, len(key.systems), 2 * len(VERDICTS))


def _agreement(judges: dict[str, Marks]) -> Agreement | None:
    first, *others = judges.values()
    items = [item for item in first if all(item in marks for marks in others)]
    if not items:
        return None
    given = np.array([[marks[item] for item in items] for marks in judges.values()])
    observed = float(np.mean([ours == theirs for ours, theirs in combinations(given, 2)]))
    habits = np.array([np.bincount(row, minlength=len(VERDICTS)) for row in given]) / len(items)
    chance = float(habits[0] @ habits[1] if len(judges) == 2 else (habits.mean(axis=0) ** 2).sum())
    kappa = (observed - chance) / (1 - chance) if chance < 1 else None
    return Agreement(list(judges), len(items), observed, kappa)
