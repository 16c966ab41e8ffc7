"""The tagger beside spaCy's en_core_web_sm on one core: accuracy and speed.

Name the parts to run, of `accuracy`, `prepositions`, `speed` and `growth`; by default all.
"""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import csv
import sys
import tempfile
from pathlib import Path

import spacy
from harness import MTPLUG, data_dir, print_table, run_once
from spacy.tokens import Doc

from mtplug.io.reading import read_lines
from mtplug.tagging import Accuracy, PhrasalVerb, Tagger, text_ranges
from mtplug.tagging.training.accuracy import score_sentences
from mtplug.tagging.training.treebank import read_treebank

PEER_LINES = 2000
PHRASE_BATCH = 4000


def europarl():
    return data_dir() / "parallel" / "europarl-en-fr"


def seconds(work):
    """The processor time of this process and its children, which other programs do not disturb."""
    before = os.times()
    work()
    return sum(os.times()[:4]) - sum(before[:4])


def count_tokens(lines):
    return sum(len(line.split()) for line in lines)


def load_peer():
    return spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"])


def peer_tags(nlp, sentences):
    """spaCy's particles and adverbs that depend on an earlier verb."""
    kinds = {"prt": "particle", "advmod": "literal"}
    for doc in nlp.pipe(Doc(nlp.vocab, words) for words in sentences):
        yield [
            PhrasalVerb(f"{t.head.lower_} {t.lower_}", kinds[t.dep_], t.head.i, (t.i,))
            for t in doc
            if t.dep_ in kinds and t.head.i < t.i and t.head.pos_ == "VERB"
        ]


def accuracy(tagger):
    """Attachment on three treebanks that had no part in training or in choosing settings."""
    nlp, rows = load_peer(), []
    paths = sorted((data_dir() / "pv-gold" / "more").glob("eval-*.conllu.gz"))
    sentences = [sentence for path in paths for sentence in read_treebank(path)]
    systems = {
        "spaCy, cased": peer_tags(nlp, ([word.form for word in s.words] for s in sentences)),
        "mtplug": tagger.tag_lines(sentence.text for sentence in sentences),
    }
    for name, tagged in systems.items():
        scores = score_sentences(zip(sentences, tagged, strict=True))
        whole, split = scores["attachment"], scores["split attachment"]
        figures = whole.precision, whole.recall, whole.f, split.f
        rows.append((name, whole.gold, split.gold, *(f"{figure:.3f}" for figure in figures)))
    print_table(("Tagger", "Links", "Split", "Precision", "Recall", "F", "F on split"), rows)


def prepositions(tagger):
    """Prepositional verbs, against the model-labelled sample beside this file."""
    lines = list(read_lines(europarl() / "dev.en.gz"))
    with Path(__file__).with_name("tagging_prepositions.tsv").open() as file:
        table = csv.DictReader((row for row in file if row[0] != "#"), delimiter="\t")
        sample = {
            (int(row["line"]), int(row["verb"]), int(row["preposition"])): row["selected"] == "yes"
            for row in table
        }
    found = {
        (number, pv.verb, pv.particles[0])
        for number, pvs in enumerate(tagger.tag_lines(lines), 1)
        for pv in pvs
        if pv.kind == "prepositional"
    }
    score = Accuracy()
    score.add({place for place, selected in sample.items() if selected}, found & sample.keys())
    row = (score.gold, score.precision, score.recall, score.f)
    print_table(("Prepositional verbs", "Precision", "Recall", "F"), [row])


def speed(tagger):
    nlp, text = load_peer(), europarl() / "train.en.gz"
    nlp.disable_pipe("attribute_ruler")
    lines = list(read_lines(text))
    few = lines[:PEER_LINES]
    tokens, docs = count_tokens(lines), [Doc(nlp.vocab, line.split()) for line in few]
    peer = count_tokens(few) / seconds(lambda: list(nlp.pipe(docs)))
    tag, join = [*MTPLUG, "tag", text], [*MTPLUG, "text", "join", text]
    rates = {
        "spaCy, tagger and parser": peer,
        "Tagger.tag_lines": tokens / seconds(lambda: sum(map(len, tagger.tag_lines(lines)))),
        "mtplug tag, start-up included": tokens / seconds(lambda: run_once(tag)),
        "mtplug text join": tokens / seconds(lambda: run_once(join)),
    }
    rows = [(name, f"{rate:,.0f}", f"{rate / peer:.0f}") for name, rate in rates.items()]
    print_table(("On Europarl", "Tokens a second", "Times spaCy"), rows)
    one = seconds(lambda: [tagger.tag(line) for line in few]) / len(few)
    print(f"Tagger.tag: {one * 1000:.2f} ms a sentence")
    phrase_speed(tagger, europarl() / "phrase-table-fifth.gz")


def growth(_tagger):
    content = "\n".join(read_lines(europarl() / "train.en.gz")) + "\n"
    inputs = {
        "the corpus": content,
        "ten times the corpus": content * 10,
        "one line of 2 MB": content[:2_000_000].replace("\n", " "),
        "one line of 20 MB": content[:20_000_000].replace("\n", " "),
    }
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for name, body in inputs.items():
            Path(folder, "text").write_text(body)
            rows.append((name, *run_once([*MTPLUG, "tag", Path(folder, "text")])))
    print_table(("mtplug tag on", "Seconds", "Megabytes"), rows)


def phrase_speed(tagger, table):
    phrases = list(dict.fromkeys(line.partition(" ||| ")[0] for line in read_lines(table)))
    data, starts, ends = text_ranges(phrases)
    parts = [slice(at, at + PHRASE_BATCH) for at in range(0, len(phrases), PHRASE_BATCH)]
    taken = seconds(lambda: [tagger.find(data, starts[p], ends[p], phrases=True) for p in parts])
    print(f"Tagger.find: {len(phrases) / taken:,.0f} distinct table phrases a second\n")


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    parts = {part.__name__: part for part in (accuracy, prepositions, speed, growth)}
    for name in sys.argv[1:] or parts:
        parts[name](Tagger())


if __name__ == "__main__":
    main()
