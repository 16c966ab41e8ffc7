"""The tagger beside spaCy's en_core_web_sm on one core: speed, and accuracy on EWT dev and test."""

import os

os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"

import tempfile
import time
from pathlib import Path

import spacy
from harness import MTPLUG, data_dir, print_table, run_once
from spacy.tokens import Doc

from mtplug.io.reading import read_lines
from mtplug.tagging import PhrasalVerb, Tagger, text_ranges
from mtplug.tagging.training.accuracy import score_sentences
from mtplug.tagging.training.treebank import read_treebank

PEER_LINES = 2000
PHRASE_BATCH = 4000


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def count_tokens(lines):
    return sum(len(line.split()) for line in lines)


def peer_tags(nlp, sentences):
    for doc in nlp.pipe(Doc(nlp.vocab, words) for words in sentences):
        yield [PhrasalVerb("", "particle", t.head.i, (t.i,)) for t in doc if t.dep_ == "prt"]


def accuracy(nlp, tagger):
    paths = (data_dir() / "pv-gold" / f"en_ewt-ud-{part}.conllu.gz" for part in ("dev", "test"))
    sentences = [sentence for path in paths for sentence in read_treebank(path)]
    systems = {
        "spaCy, cased": peer_tags(nlp, ([word.form for word in s.words] for s in sentences)),
        "mtplug, lowercased": tagger.tag_lines(sentence.text for sentence in sentences),
    }
    rows = []
    for name, tagged in systems.items():
        whole, split = score_sentences(zip(sentences, tagged, strict=True)).values()
        figures = whole.precision, whole.recall, whole.f, split.recall
        rows.append((name, *(f"{figure:.3f}" for figure in figures)))
    print_table(("Tagger", "Precision", "Recall", "F", "Recall on split"), rows)


def speed(nlp, tagger, text):
    lines = list(read_lines(text))
    few = lines[:PEER_LINES]
    tokens = count_tokens(lines)
    peer = count_tokens(few) / seconds(lambda: list(peer_tags(nlp, map(str.split, few))))
    rates = {
        "spaCy, tagger and parser": peer,
        "`Tagger.tag_lines`": tokens / seconds(lambda: sum(map(len, tagger.tag_lines(lines)))),
        "`mtplug tag`, start-up included": tokens / run_once([*MTPLUG, "tag", text]).seconds,
        "`mtplug text join`": tokens / run_once([*MTPLUG, "text", "join", text]).seconds,
    }
    rows = [(name, f"{rate:,.0f}", f"{rate / peer:.0f}") for name, rate in rates.items()]
    print_table(("On Europarl", "Tokens a second", "Times spaCy"), rows)


def growth(text):
    content = "\n".join(read_lines(text)) + "\n"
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
    print_table(("`mtplug tag` on", "Seconds", "Megabytes"), rows)


def phrase_speed(tagger, table):
    phrases = list(dict.fromkeys(line.partition(" ||| ")[0] for line in read_lines(table)))
    data, starts, ends = text_ranges(phrases)
    parts = [slice(at, at + PHRASE_BATCH) for at in range(0, len(phrases), PHRASE_BATCH)]
    taken = seconds(lambda: [tagger.find(data, starts[p], ends[p], phrases=True) for p in parts])
    print(f"`Tagger.find`: {len(phrases) / taken:,.0f} distinct table phrases a second\n")


def main():
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer", "attribute_ruler"])
    tagger, europarl = Tagger(), data_dir() / "parallel" / "europarl-en-fr"
    accuracy(nlp, tagger)
    speed(nlp, tagger, europarl / "train.en.gz")
    growth(europarl / "train.en.gz")
    phrase_speed(tagger, europarl / "phrase-table-fifth.gz")


if __name__ == "__main__":
    main()
