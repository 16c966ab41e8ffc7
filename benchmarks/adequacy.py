"""Check PV adequacy against labels, second translations, people's judgements and WMT22.

python benchmarks/adequacy.py [labels] [humans] [gaming] [people] [wmt22] [aligner] [speed]

`--encoder` adds the rows that need the extra `pretrained`. `development` is like `labels`, on the
cases that the weights were fitted to.
"""

import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from adequacy_labels import Part, archived, as_systems, error_spans, labelled
from harness import MTPLUG, compare, data_dir, print_table

from mtplug.evaluation import score
from mtplug.evaluation.phrasal.source import Source
from mtplug.io.reading import read_lines, read_text
from mtplug.tagging import Tagger

HELPS = [("text",), (), *([("encoder",)] if "--encoder" in sys.argv else [])]
TATOEBA = ("tatoeba-en-fr", "tatoeba-en-de")


def judge(systems, reference, source, **settings):
    return score(systems, [reference], source=source, samples=0, **settings).phrasal.uses


def name_of(wanted):
    return " and ".join(wanted) or "references only"


def percent(flags):
    return f"{100 * np.mean(flags):.0f}% of {len(flags)}" if flags else "-"


def accepted(cases_by_part, wanted):
    """By corpus, measure, kind and label: whether each judged case was accepted."""
    found = defaultdict(lambda: defaultdict(list))
    for part, cases in cases_by_part.items():
        english = part.lines("en")
        outputs, judged = zip(*as_systems(cases, Source(english, Tagger())), strict=True)
        uses = judge(list(outputs), part.lines(part.language), english, **part.help(wanted))
        for output, pairs in enumerate(judged):
            for use, case in ((uses[at], case) for at, case in pairs):
                if use.judged:
                    key = case.kind, case.right
                    found[part.corpus]["adequacy", *key].append(use.verdicts[output].adequate)
                    found[part.corpus]["accuracy", *key].append(use.hits[output])
    return found


def balanced(right, wrong):
    return f"{50 * (np.mean(right) + 1 - np.mean(wrong)):.1f}" if right and wrong else "-"


def labels(held_out=True):
    shown = [("moses", True), ("moses", False), ("hard", True), ("hard", False)]
    shown += [("commonest", True), ("commonest", False)]
    shown += [("bare", False), ("unrelated", False), ("dropped", False)]
    shown += [("news", True), ("news", False)]
    shown += [] if held_out else [("human", True)]
    rows, cases = [], labelled(held_out)
    for wanted in HELPS:
        for corpus, flags in accepted(cases, wanted).items():
            both = (
                balanced(flags[measure, "moses", True], flags[measure, "moses", False])
                for measure in ("adequacy", "accuracy")
            )
            shares = (percent(flags["adequacy", *key]) for key in shown)
            rows.append([corpus, name_of(wanted), *both, *shares])
    kinds = (f"{kind}, {'right' if right else 'wrong'}" for kind, right in shown)
    print_table(["Text", "Help", "Balanced accuracy on Moses", "Of PV accuracy", *kinds], rows)


def development():
    labels(held_out=False)


def humans():
    cases = {(part := Part(corpus, "test")): part.second_translations() for corpus in TATOEBA}
    rows = [
        [
            corpus,
            name_of(wanted),
            *(percent(flags[m, "human", True]) for m in ("adequacy", "accuracy")),
        ]
        for wanted in HELPS
        for corpus, flags in accepted(cases, wanted).items()
    ]
    print_table(["Second translations", "Help", "PV adequacy", "PV accuracy"], rows)


def gamed(part):
    """Outputs with a verb's commonest translations in training, and the segments that have them."""
    english, reference = part.lines("en"), part.lines(part.language)
    source, target = (list(read_lines(path)) for path in part.help(["text"])["training_text"])
    common = defaultdict(Counter)
    for use in judge([target], target, source):
        words = [target[use.segment][start:end] for start, end in use.reference_spans[0]]
        common[use.lemma][" ".join(words).lower()] += 1
    systems = {count: list(reference) for count in (1, 2, 5)}
    uses = judge([reference], reference, english, **part.help(["text"]))
    uses = {use.segment: use for use in uses}
    choices = {at: distinct(common[use.lemma]) for at, use in uses.items() if use.aligned}
    choices = {at: found for at, found in choices.items() if len(found) >= max(systems)}
    for count, lines in systems.items():
        for at, found in choices.items():
            (first, _), *_ = spans = uses[at].reference_spans[0]
            kept = (c for n, c in enumerate(lines[at]) if not any(a <= n < b for a, b in spans))
            rest = "".join(kept)
            lines[at] = f"{rest[:first]}{' '.join(found[:count])}{rest[first:]}"
    return list(systems.values()), list(choices)


def gaming():
    """In the reference, each verb's words give way to one, two or five common translations."""
    rows = []
    for part in (Part(corpus, "dev") for corpus in TATOEBA):
        systems, segments = gamed(part)
        for wanted in HELPS:
            texts = part.lines(part.language), part.lines("en")
            last = {use.segment: use for use in judge(systems, *texts, **part.help(wanted))}
            verdicts = zip(*(last[at].verdicts for at in segments if last[at].judged), strict=True)
            shares = (percent([verdict.adequate for verdict in found]) for found in verdicts)
            rows.append([part.corpus, name_of(wanted), *shares])
    print_table(["Text", "Help", "The commonest", "Two listed", "Five listed"], rows)


def distinct(translations):
    """The commonest translations first, without those that repeat a word's start."""
    chosen, starts = [], set()
    for translation, _ in translations.most_common():
        longest = max(translation.split(), key=len, default="")
        if longest and longest[:4] not in starts:
            chosen.append(translation)
            starts.add(longest[:4])
    return chosen


def people():
    """Wrong is a major fault of meaning on the verb's words; right is not even a minor one."""
    news = archived("en-de-train-2021-news", "mqm-newstest2021_ende.tsv")
    talks = read_text(data_dir() / "judged/mqm_ted_ende.tsv.gz")
    german, rows = Part(TATOEBA[1], ""), []
    for title, text, reference in (("newstest2021", news, "ref.A"), ("TED", talks, "ref")):
        english, outputs, marks = error_spans(text)
        human = outputs.pop(reference)
        # As references, the outputs show where each has the verb, whatever the verdict on it.
        texts = list(outputs.values())
        places = score([human], texts, source=english, **german.help(["text"])).phrasal.uses
        for wanted in HELPS:
            flags = defaultdict(list)
            for use, place in zip(
                judge(outputs, human, english, **german.help(wanted)), places, strict=True
            ):
                found = zip(outputs, place.reference_spans, use.verdicts, use.hits, strict=False)
                for name, words, verdict, hit in found:
                    on_verb = {
                        severity
                        for start, end, severity in marks[name][use.segment]
                        if any(start < last and first < end for first, last in words)
                    }
                    if words and (not on_verb or "Major" in on_verb):
                        flags["adequacy", not on_verb].append(verdict.adequate)
                        flags["accuracy", not on_verb].append(hit)
            both = (balanced(flags[m, True], flags[m, False]) for m in ("adequacy", "accuracy"))
            shares = (percent(flags["adequacy", right]) for right in (True, False))
            rows.append([title, name_of(wanted), *both, *shares])
    print_table(["MQM", "Help", "Balanced accuracy", "Of PV accuracy", "Right", "Wrong"], rows)


def wmt22():
    """The second human translation beside the nine systems, against the first."""
    folder = data_dir() / "scoring/wmt22-en-hr"
    everything = folder / "wmttest2022.en-hr.all.xml.gz"
    for wanted in (one for one in HELPS if "text" not in one):
        report = score(
            [folder / "generaltest2022.en-hr.ref.stud.hr.gz", everything],
            [everything],
            source=everything,
            reference_ids=["A"],
            encoder=Part("", "").help(wanted)["encoder"],
        )
        found = {one.name: one.metrics for one in report.systems}
        rows = [
            [
                name,
                one["pv_adequacy"].value,
                getattr(one["pv_adequacy"].comparison, "p", "-"),
                one["pv_accuracy"].value,
            ]
            for name, one in found.items()
        ]
        print_table([name_of(wanted), "PV adequacy", "p against the human", "PV accuracy"], rows)


def aligner():
    """The words learnt for each PV, against those that eflomal finds with all 151,000 pairs."""
    texts = [Part("europarl-en-fr", "train").lines(side) for side in ("en", "fr", "align")]

    def links(part, **settings):
        english, french = (text[part] for text in texts[:2])
        uses = judge([french], french, english, **settings)
        return {(n, at) for n, use in enumerate(uses) for at in use.links[0]}

    rows, training = [], tuple(text[:140_000] for text in texts[:2])
    for size, text in ((50, None), (500, None), (2000, None), (2000, training)):
        found, gold = set(), set()
        for start in range(145_000, 147_000, size):
            part = slice(start, start + size)
            found |= {(start, link) for link in links(part, training_text=text)}
            gold |= {(start, link) for link in links(part, alignment=texts[2][part])}
        both = len(found & gold)
        rows.append([size, "yes" if text else "no", both / len(found), both / len(gold)])
    print_table(["Segments", "Training text", "Precision", "Recall"], rows)


def speed():
    """Two systems, each the reference less some of its words."""
    rows = []
    for corpus, name, size, wanted in (
        ("europarl-en-fr", "pv-test", 2000, ()),
        ("europarl-en-fr", "test", 2000, ()),
        ("europarl-en-fr", "train", 20_000, ()),
        ("europarl-en-fr", "pv-test", 2000, ("text",)),
        ("tatoeba-en-de", "tune", 1200, ("text",)),
    ):
        part = Part(corpus, name)
        texts = {"source": part.lines("en")[:size], "reference": part.lines(part.language)[:size]}
        for gap in (4, 5):
            kept = (
                (w for n, w in enumerate(line.split(), 1) if n % gap) for line in texts["reference"]
            )
            texts[f"output{gap}"] = list(map(" ".join, kept))
        with tempfile.TemporaryDirectory() as folder:
            source, reference, *outputs = paths = [Path(folder, name) for name in texts]
            for path, lines in zip(paths, texts.values(), strict=True):
                path.write_text("\n".join(lines) + "\n")
            command = [*MTPLUG, "score", *outputs, "-r", reference, "-s", source]
            command += ["--training-text", *part.help(wanted)["training_text"]] if wanted else []
            rows.append([f"{corpus} {name}", size, name_of(wanted), *compare({"": command})[""]])
    print_table(["Text", "Segments", "Help", "Seconds", "MB"], rows)


def main():
    parts = {one.__name__: one for one in (labels, humans, gaming, people, wmt22, aligner, speed)}
    for name in [name for name in sys.argv[1:] if name != "--encoder"] or parts:
        (parts | {"development": development})[name]()


if __name__ == "__main__":
    main()
