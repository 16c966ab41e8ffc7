"""The jobs of run.py: each command's arguments, its API twin and its peer.

They run beside the inputs of run_inputs.py, and write into the empty folder `out`.
"""

import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from annotate import awk_pipeline
from run_inputs import CORPUS, JUDGE_EXPORT, SIZES
from scoring import SACREBLEU

import mtplug
from mtplug import entailment, load_lexicon
from mtplug.support.resources import MOSES_CONFIGS

NOT_LARGE, UNSIZED = SIZES[:2], SIZES[:1]


class Peer(NamedTuple):
    """`probe` is a command that fails if the peer is missing."""

    name: str
    command: str
    probe: str
    sizes: tuple[str, ...] = SIZES


class Job(NamedTuple):
    name: str
    arguments: str
    call: Callable[[], object] | None
    peer: Peer | None = None
    sizes: tuple[str, ...] = SIZES


def python(code: str) -> str:
    return shlex.join([sys.executable, "-c", code])


def has_module(name: str) -> str:
    return python(f"import importlib.util; assert importlib.util.find_spec({name!r})")


def pipeline(table: str, read: str = "pigz") -> Peer:
    command = awk_pipeline(Path(table), Path("out/table.gz"), f"{read} -dc")
    return Peer(f"{read}, awk, pigz", command, f"type {read} awk pigz")


def sacrebleu(arguments: str) -> Peer:
    return Peer("sacreBLEU", f"{shlex.join(SACREBLEU)} {arguments}", has_module("sacrebleu"))


def moses_script(name: str, arguments: str, sizes: tuple[str, ...] = SIZES) -> Peer:
    script = f'"$MOSES_HOME/scripts/generic/{name}"'
    return Peer(name, f"perl {script} {arguments}", f"perl -c {script}", sizes)


def annotate(name: str, table: str, peer: Peer | None = None, factors: str = "word") -> Job:
    return Job(
        f"annotate, {name}",
        f"annotate {table} --factors {factors} -o out/table.gz",
        lambda: mtplug.annotate(table, "out/table.gz", factors=mtplug.Factors.parse(factors)),
        peer or pipeline(table),
    )


def annotate_model(name: str, options: str, features: Callable[[], list | None]) -> Job:
    return Job(
        f"annotate, {name}",
        f"annotate moses/moses.ini {options} -o out/model",
        lambda: mtplug.annotate("moses/moses.ini", "out/model", features()),
        pipeline("europarl.gz"),
    )


def job(arguments: str, call: Callable[[], object] | None, *others, **named) -> Job:
    """A job that is named after its command."""
    return Job(" ".join(arguments.split()[:2]), arguments, call, *others, **named)


def model() -> entailment.Model:
    return entailment.load_model("entail.model")


def evaluate_model() -> object:
    gold, loaded = entailment.read_labelled("pairs.tsv"), model()
    measures = "default", "balapinc", "cosine"
    scores = {name: loaded.score(gold.first, gold.second, measure=name) for name in measures}
    return entailment.compare_systems(scores, gold)


def train_model() -> object:
    files = entailment.TrainingFiles(
        source_text="text.en", target_text="text.fr", alignment="text.align"
    )
    return entailment.train_files(files, "out/model")


def translate_pairs() -> None:
    pairs = entailment.read_labelled("pairs.tsv")
    translated = entailment.translate_pairs(pairs, entailment.read_dictionary("dictionary.tsv"))
    entailment.write_labelled(translated, "out/pairs")


def choose_gold() -> None:
    chosen = entailment.balanced_set(entailment.read_votes(["votes.tsv"]))
    entailment.write_labelled(chosen, "out/gold")


def translate() -> None:
    with mtplug.Translator("../usual/system") as translator:
        translator.translate(Path("unseen.en").read_text(encoding="utf-8"))


_SPACY = """
import spacy
nlp = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer", "attribute_ruler"])
for doc in nlp.pipe(spacy.tokens.Doc(nlp.vocab, line.split()) for line in open("text.en")):
    print([(token.head.i, token.i) for token in doc if token.dep_ == "prt"])
"""
WORDNET = "/usr/share/wordnet"
EXPERIMENT = MOSES_CONFIGS / "en-bg.toml"
DUMP = "dump/multi.xml.bz2"
PHRASE = "called the meeting off"
SYSTEMS, REFERENCES = ["set/first", "set/second"], ["set/reference"]
SGML = "set/srcset.sgm", "set/refset.sgm", "set/tstset.sgm"
MTEVAL = "-s {} -r {} -t {}".format(*SGML)
# These two stay the same as the table grows.
WHOLE_MODEL, CONTEXT_MODEL = "../large/entail.model", "../usual/context.model"

_TABLES = [
    annotate("gzip", "plain.gz"),
    annotate("factored", "factored.gz", factors="word,lemma,pos"),
    annotate("hierarchical", "hierarchical.gz"),
    annotate("long runs", "runs.gz"),
    annotate("dense with PVs", "dense.gz"),
    annotate("Cyrillic", "cyrillic.gz"),
    annotate("bz2, a fifth of the rows", "plain.bz2", pipeline("plain.bz2", "bzip2")),
    annotate("xz", "plain.xz", pipeline("plain.xz", "xz")),
    annotate("zstd", "plain.zst", pipeline("plain.zst", "zstd")),
    annotate_model("moses.ini", "", lambda: None),
    annotate_model(
        "--entailment",
        f"--entailment {WHOLE_MODEL}",
        lambda: [mtplug.PhrasalVerbs(), mtplug.Entailment(WHOLE_MODEL)],
    ),
    annotate_model(
        "--context",
        f"--context {CONTEXT_MODEL} input.en",
        lambda: [mtplug.PhrasalVerbs(), mtplug.Context(CONTEXT_MODEL, "input.en")],
    ),
    annotate_model(
        "--training-text",
        "--training-text text.en",
        lambda: [mtplug.PhrasalVerbs(training_text="text.en")],
    ),
    Job(
        "context",
        f"context {CORPUS} -o out/model",
        lambda: mtplug.train_context(*CORPUS.split(), "out/model"),
    ),
    Job("demo", "demo -o out/demo", lambda: mtplug.demo("out/demo"), sizes=UNSIZED),
    Job("explain", f"explain '{PHRASE}'", lambda: mtplug.explain(PHRASE), sizes=UNSIZED),
]
_TEXT = [
    Job(
        "tag",
        "tag text.en -o out/text",
        lambda: mtplug.tag_text("text.en", "out/text"),
        Peer("spaCy", python(_SPACY), has_module("en_core_web_sm"), NOT_LARGE),
    ),
    job("text join text.en -o out/text", lambda: mtplug.join_text("text.en", "out/text")),
    job("text move text.en -o out/text", lambda: mtplug.move_particles("text.en", "out/text")),
    job("text split joined.en -o out/text", lambda: mtplug.split_text("joined.en", "out/text")),
    job(
        f"text pairs {CORPUS} --source-output out/en --target-output out/fr",
        lambda: mtplug.extract_pairs(*CORPUS.split(), "out/en", "out/fr"),
    ),
    job(
        "text select text.en text.fr --with 1 --without 1 --rest -o out/test",
        lambda: mtplug.select_sentences(["text.en", "text.fr"], "out/test", 1, 1, rest=True),
    ),
    job("tagger evaluate treebank.conllu", lambda: mtplug.evaluate_tagger(["treebank.conllu"])),
    job(
        f"tagger train treebank.conllu --wordnet {WORDNET} -o out/model",
        lambda: mtplug.train_tagger(["treebank.conllu"], WORDNET).to_bytes(),
        sizes=NOT_LARGE,
    ),
]
_LEXICON = [
    job(
        f"lexicon build --wiktionary {DUMP} -o out/lexicon",
        lambda: mtplug.build_lexicon(mtplug.Sources(wiktionary=DUMP), "out/lexicon"),
        Peer("bzcat", f"bzcat {DUMP}", "type bzcat"),
    ),
    job("lexicon check edited.tsv", lambda: mtplug.check_lexicon("edited.tsv")),
    job(
        "lexicon diff lexicon.tsv edited.tsv",
        lambda: mtplug.compare_lexicons(load_lexicon("lexicon.tsv"), load_lexicon("edited.tsv")),
    ),
    job(
        "lexicon lookup abode by --lexicon lexicon.tsv",
        lambda: mtplug.look_up(load_lexicon("lexicon.tsv"), "abode by"),
    ),
    job(
        "lexicon conflicts lexicon.tsv",
        lambda: list(mtplug.find_conflicts(load_lexicon("lexicon.tsv"))),
    ),
    job(
        "lexicon export --lexicon lexicon.tsv --forms -o out/list",
        lambda: mtplug.export_lemmas("out/list", "lexicon.tsv", forms=True),
    ),
    job("lexicon coverage text.en", lambda: mtplug.lexicon_coverage("text.en")),
    job("lexicon review text.en --sheet out/sheet.csv", None),
    job("lexicon propose text.en -o out/new", lambda: mtplug.propose_entries("text.en", "out/new")),
]
_SCORING = [
    Job(
        "score, one system",
        "score set/first -r set/reference",
        lambda: mtplug.score(SYSTEMS[:1], REFERENCES),
        sacrebleu("set/reference -i set/first"),
    ),
    Job(
        "score, two systems",
        "score set/first set/second -r set/reference",
        lambda: mtplug.score(SYSTEMS, REFERENCES),
        sacrebleu("set/reference -i set/first set/second --paired-bs -f text"),
    ),
    Job(
        "score, --source",
        "score set/first set/second -r set/reference --source set/source",
        lambda: mtplug.score(SYSTEMS, REFERENCES, source="set/source"),
    ),
    Job(
        "multi-bleu",
        "multi-bleu set/reference < set/first",
        lambda: mtplug.multi_bleu_line("set/first", REFERENCES),
        moses_script("multi-bleu.perl", "set/reference < set/first"),
    ),
    Job(
        "mteval",
        f"mteval {MTEVAL}",
        lambda: list(mtplug.mteval_lines(*SGML)),
        moses_script("mteval-v13a.pl", MTEVAL, NOT_LARGE),
    ),
    job(
        f"{JUDGE_EXPORT} -o out/sheet.csv",
        lambda: mtplug.export_sheet(SYSTEMS, REFERENCES, "set/source", "out/sheet.csv"),
    ),
    job(
        "judge report sheets/first.csv sheets/second.csv --key sheets/blank.key.json",
        lambda: mtplug.read_judgements(
            ["sheets/first.csv", "sheets/second.csv"], "sheets/blank.key.json"
        ),
    ),
]
_ENTAILMENT = [
    job(
        "entail train --source-text text.en --target-text text.fr --alignment text.align -o out/m",
        train_model,
    ),
    job(
        "entail score entail.model pairs.tsv",
        lambda: entailment.score_file(model(), "pairs.tsv", "out/scores"),
    ),
    job("entail evaluate entail.model pairs.tsv", evaluate_model),
    job("entail query entail.model 000", lambda: model().entailed_by("000", 10)),
    job("entail dimensions entail.model", lambda: list(model().top_words(8))),
    job(
        "entail export entail.model out/en out/fr",
        lambda: entailment.export_text(model(), "out/en", "out/fr"),
    ),
    job(
        "entail import codes.en codes.fr -o out/model",
        lambda: entailment.save_model(entailment.import_text("codes.en", "codes.fr"), "out/model"),
    ),
    job("entail info entail.model", lambda: entailment.describe(model())),
    job(
        "entail reverse entail.model -o out/model",
        lambda: entailment.save_model(model().reversed(), "out/model"),
    ),
    job("entail gold votes.tsv -o out/gold", choose_gold),
    job("entail translate-pairs pairs.tsv --dictionary dictionary.tsv -o out/p", translate_pairs),
]
_OTHERS = [
    Job(
        "experiment --dry-run",
        f"experiment {shlex.quote(str(EXPERIMENT))} --dry-run -o out/run",
        lambda: mtplug.run_experiment(mtplug.load_experiment(EXPERIMENT), "out/run", dry_run=True),
        sizes=UNSIZED,
    ),
    Job(
        "export",
        "export ../usual/trained --setup dynamic-4 -o out/system",
        lambda: mtplug.export_system("../usual/trained", "dynamic-4", "out/system"),
        sizes=UNSIZED,
    ),
    Job("translate", "translate ../usual/system unseen.en", translate),
    Job("--help", "--help", None, sacrebleu("--help"), UNSIZED),
]
JOBS = {one.name: one for one in _TABLES + _TEXT + _LEXICON + _SCORING + _ENTAILMENT + _OTHERS}
