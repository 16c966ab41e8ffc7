"""The translations of phrasal verbs that PV adequacy is fitted and checked on.

adequacy_labels.tsv is model-labelled, without sight of the measure's verdicts. Its outputs are from
Moses (`moses`), or are the reference with other words in the verb's place: a common translation of
the phrasal verb (`commonest`), that of the bare verb (`bare`), an `unrelated` verb, or nothing
(`dropped`). The last two are wrong by construction. Doubtful cases were left out. In an output,
`2:5` stands for the reference's tokens from 2 up to 5, so the file holds none of the data sets.
"""

import csv
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from harness import data_dir

from mtplug.evaluation.phrasal.words import target_tokens
from mtplug.io.reading import read_lines

HELD_OUT_EVERY = 3


class Case(NamedTuple):
    """An output for a segment. With no lemma, the label holds for each of its phrasal verbs."""

    segment: int
    lemma: str | None
    kind: str
    right: bool
    output: str


class Part(NamedTuple):
    """A part of a parallel corpus, such as `tatoeba-en-fr` and `dev`."""

    corpus: str
    name: str

    @property
    def language(self):
        return self.corpus[-2:]

    def path(self, name):
        return data_dir() / "parallel" / self.corpus / f"{name}.gz"

    def lines(self, side):
        return list(read_lines(self.path(f"{self.name}.{side}")))

    def help(self, wanted):
        """The arguments of `score` for some of `text`, `dictionary` and `encoder`."""
        from mtplug.evaluation.phrasal.adequacy.encoding import DEFAULT_ENCODER

        return {
            "training_text": (self.path("train.en"), self.path(f"train.{self.language}"))
            if "text" in wanted
            else None,
            "dictionary": data_dir() / f"dictionaries/en-{self.language}.tsv.gz"
            if "dictionary" in wanted
            else None,
            "encoder": DEFAULT_ENCODER if "encoder" in wanted else None,
        }

    def second_translations(self):
        if not self.path(f"{self.name}.others.tsv").exists():
            return []
        rows = (line.split("\t") for line in self.lines("others.tsv"))
        return [Case(int(line) - 1, None, "human", True, text) for line, text in rows]


def labelled(held_out):
    """Each part's cases. Every third segment is held out, and chooses no setting."""
    with Path(__file__).with_suffix(".tsv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    parts = {name: Part(*name.split("/")) for name in dict.fromkeys(row["set"] for row in rows)}
    references = {name: part.lines(part.language) for name, part in parts.items()}
    cases = defaultdict(list)
    for row in rows:
        segment = int(row["line"]) - 1
        output = _expand(row["output"], target_tokens(references[row["set"]][segment]))
        case = Case(segment, row["lemma"], row["kind"], row["label"] == "right", output)
        cases[parts[row["set"]]].append(case)
    return {
        part: [
            case
            for case in found + ([] if held_out else part.second_translations())
            if (case.segment % HELD_OUT_EVERY == 0) == held_out
        ]
        for part, found in cases.items()
    }


def _expand(output, reference):
    return re.sub(
        r"(\d+):(\d+)", lambda run: " ".join(reference[int(run[1]) : int(run[2])]), output
    )


def as_systems(cases, source):
    """Pack the cases into as few outputs as hold them. Yields each with its cases, by use."""
    uses = defaultdict(list)
    found = ((segment, pv) for segment, pvs in source.pvs.items() for pv in pvs)
    for use, (segment, pv) in enumerate(found):
        uses[segment].append((use, pv.lemma))
    systems, places = defaultdict(lambda: ([""] * len(source.lines), [])), defaultdict(dict)
    for case in cases:
        known = places[case.segment]
        lines, judged = systems[known.setdefault(case.output, len(known))]
        lines[case.segment] = case.output
        judged += [(use, case) for use, lemma in uses[case.segment] if case.lemma in (None, lemma)]
    return list(systems.values())
