"""The translations of phrasal verbs that PV adequacy is fitted and checked on.

adequacy_labels.tsv is model-labelled, without sight of the measure's verdicts. Its outputs are from
Moses (`moses`), or from a better Moses system where it lacks the reference's words (`hard`), or are
the reference with other words in the verb's place: a common translation of the phrasal verb
(`commonest`), that of the bare verb (`bare`), an `unrelated` verb, or nothing (`dropped`). The last
two are wrong by construction. Doubtful cases were left out. In an output, `2:5` stands for the
reference's tokens from 2 up to 5, so the file holds none of the data sets.

Second translations, from Tatoeba (`human`) and newstest2020 (`news`), need no labels.
"""

import csv
import io
import re
import tarfile
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import NamedTuple

from harness import data_dir

from mtplug.evaluation import score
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


class News(Part):
    """Long sentences, freely translated twice. The corpus only lends its training text."""

    def lines(self, side):
        english, outputs, _ = _newstest2020()
        return english if side == "en" else outputs["Human-B.0"]

    def cases(self):
        """The other translation, and the same with a verb that it shares dropped or replaced."""
        english, outputs, faults = _newstest2020()
        other, reference = outputs["Human-A.0"], self.lines(self.language)
        uses, unaided = (
            score([other], [reference], source=english, samples=0, **self.help(wanted)).phrasal.uses
            for wanted in (["text"], [])
        )
        cases = [
            Case(at, None, "news", True, other[at])
            for at in dict.fromkeys(use.segment for use in uses)
            if all(severity != "Major" for *_, severity in faults["Human-A.0"][at])
        ]
        # The verb's word is taken as known where two alignments agree, and both texts have it once.
        shared = []
        for use, again in zip(uses, unaided, strict=True):
            words = [reference[use.segment][start:end] for start, end in use.reference_spans[0]]
            agreed = len(words) == 1 and use.reference_spans == again.reference_spans
            if agreed and len(around := re.split(rf"\b{words[0]}\b", other[use.segment])) == 2:
                shared.append((use, words[0], around))
        for number, (use, _, around) in enumerate(shared):
            stranger, word, _ = shared[number - len(shared) // 2]
            line = (word if number % 3 and stranger.lemma != use.lemma else "").join(around)
            cases.append(Case(use.segment, use.lemma, "news", False, line))
        return cases


def archived(archive, name):
    with tarfile.open(data_dir() / f"judged/{archive}.tar.gz") as files:
        return files.extractfile(f"{archive}/{name}").read().decode()


@cache
def _newstest2020():
    return error_spans(archived("en-de-train-2020", "mqm_newstest2020_ende.tsv"))


def error_spans(text):
    """MQM's rows as sources, each system's outputs, and the faults that raters marked in them."""
    sources, outputs, faults = {}, defaultdict(dict), defaultdict(list)
    for row in csv.DictReader(io.StringIO(text), delimiter="\t", quoting=csv.QUOTE_NONE):
        segment, marked = (row["doc"], row["doc_id"]), row["target"]
        plain = {
            side: row[side].replace("<v>", "").replace("</v>", "") for side in ("source", "target")
        }
        sources[segment], outputs[row["system"]][segment] = plain.values()
        if row["category"].startswith(("Accuracy", "Terminology")):
            span = marked.find("<v>"), marked.find("</v>") - len("<v>")
            faults[row["system"], segment].append((*span, row["severity"]))
    segments = [one for one in sources if all(one in lines for lines in outputs.values())]
    texts = {name: [lines[one] for one in segments] for name, lines in outputs.items()}
    marks = {name: [faults[name, one] for one in segments] for name in outputs}
    return [sources[one] for one in segments], texts, marks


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
    news = News("tatoeba-en-de", "newstest2020")
    cases[news] = news.cases()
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
