import bz2
import json
import random
import subprocess
import sys

import numpy as np
import pytest

from mtplug.entailment import Corpus, load_model

TOPICS = [
    {"dog": "chien", "cat": "chat", "fur": "poil", "tail": "queue"},
    {"law": "loi", "vote": "scrutin", "court": "cour", "judge": "juge"},
    {"rain": "pluie", "wind": "vent", "snow": "neige", "cloud": "nuage"},
]


@pytest.fixture
def text():
    """Aligned lines. French has one token more, so the points fit only English to French."""
    choose = random.Random(0)
    sentences = [choose.sample(list(topic.items()), 3) for topic in TOPICS * 40]
    return {
        "en": [" ".join(word for word, _ in sentence) for sentence in sentences],
        "fr": [f"{n} " + " ".join(mot for _, mot in s) for n, s in enumerate(sentences)],
        "align": ["0-1 1-2 2-3"] * len(sentences),
    }


def lines(rows):
    return "".join(f"{row}\n" for row in rows)


def assert_knows_topics(path):
    near, far = load_model(path).score(["dog", "dog"], ["chat", "loi"], measure="cosine")
    assert near > 0.7 > 0.3 > far


def train(cli, tmp_path, *arguments):
    return cli("entail", "train", *arguments, "--dimensions", 3, "-o", tmp_path / "m")


def text_options(write, text):
    names = {"--source-text": "en", "--target-text": "fr", "--alignment": "align"}
    return [f"{option}={write(f'c.{name}', lines(text[name]))}" for option, name in names.items()]


def test_training_from_aligned_text_is_recorded_and_repeatable(cli, write, text, tmp_path):
    assert "converged after" in train(cli, tmp_path, *text_options(write, text)).stderr
    assert_knows_topics(tmp_path / "m")
    record = json.loads(cli("entail", "info", tmp_path / "m", "--json").stdout)
    assert (record["inputs"]["alignment"], record["links"]) == ("c.align", 12)
    first = (tmp_path / "m").read_bytes()
    train(cli, tmp_path, *text_options(write, text), "--threads", 1)
    assert (tmp_path / "m").read_bytes() == first


@pytest.mark.parametrize("layout", ["giza", "text", "ems"])
def test_training_from_a_moses_folder(cli, write, text, tmp_path, layout):
    run = ".1" * (layout == "ems")
    write(f"t/model/aligned{run}.grow-diag-final-and", lines(text.pop("align")))
    numbered = {}
    for language, rows in text.items():
        write(f"t/corpus/tuning.{language}", lines(rows[:5]))
        if layout != "giza":
            write(f"t/training/corpus{run}.{language}", lines(rows))
        words = sorted(set(" ".join(rows).split()))
        write(f"t/corpus/{language}.vcb", lines(f"{n}\t{w}\t1" for n, w in enumerate(words)))
        numbered[language] = [" ".join(str(words.index(w)) for w in row.split()) for row in rows]
    for f, e in [("en", "fr"), ("fr", "en")] * (layout == "giza"):
        triples = (f"1\n{b}\n{a}" for a, b in zip(numbered[f], numbered[e], strict=True))
        write(f"t/corpus/{f}-{e}-int-train.snt", lines(triples))
    train(cli, tmp_path, "--moses-folder", tmp_path / "t")
    assert_knows_topics(tmp_path / "m")


def test_a_folder_that_fits_both_ways_needs_its_source_named(cli, write, text, tmp_path):
    text_options(write, text | {"align": ["1-2 2-2"] * 120})
    assert "--source-language" in train(cli, tmp_path, "--moses-folder", tmp_path).stderr
    train(cli, tmp_path, "--moses-folder", tmp_path, "--source-language", "fr")
    assert "chien" in load_model(tmp_path / "m").source.words


def test_training_from_vectors_and_a_dictionary_or_from_one_language(cli, write, text, tmp_path):
    options = []
    for side, language in (("source", "en"), ("target", "fr")):
        found = Corpus(row.split() for row in text[language]).vectors()
        rows = (" ".join(map(str, [w, *x])) for w, x in zip(found.words, found.matrix, strict=True))
        options.append(f"--{side}-vectors={write(language, lines(rows))}")
    dictionary = write("d", "cat\tchat\nlaw\tloi\nrain\tpluie\n")
    train(cli, tmp_path, *options, "--dictionary", dictionary)
    assert_knows_topics(tmp_path / "m")
    assert "no links at all" in train(cli, tmp_path, *options).stderr
    train(cli, tmp_path, options[0])
    near, far = load_model(tmp_path / "m").score(["dog", "dog"], ["cat", "law"])
    assert near > far


@pytest.mark.parametrize(
    ("points", "cause"), [("0-1 3-0", "c.align:1: the point 3-0 lies outside"), ("", "no links")]
)
def test_bad_alignments_leave_no_model(cli, write, text, tmp_path, points, cause):
    result = train(cli, tmp_path, *text_options(write, text | {"align": [points] * 120}))
    assert (result.exit_code, cause in result.stderr) == (1, True)
    assert not (tmp_path / "m").exists()


def test_score_prints_a_third_column_in_either_direction(cli, model_file):
    forward = cli("entail", "score", model_file, "-", stdin="dog\tbête\nemu\tchat\n")
    assert forward.stdout == "dog\tbête\t0.632456\nemu\tchat\t\n"
    backward = cli("entail", "score", model_file, "-", "--reverse", stdin="bête\tdog\n")
    assert backward.stdout == "bête\tdog\t0.455420\n"
    assert "--reverse" in cli("entail", "score", model_file, "-", stdin="bête\tdog\n").stderr


@pytest.mark.parametrize("arguments", [["reverse", "-o"], ["export"], ["score", "-", "-o"]])
def test_the_model_is_never_overwritten(cli, model_file, arguments):
    result = cli("entail", arguments[0], model_file, *arguments[1:], model_file, stdin="a\tb\n")
    assert "would overwrite an input" in result.stderr


def test_the_text_format_goes_out_and_comes_in(cli, model, model_file, tmp_path):
    files = tmp_path / "en.txt", tmp_path / "fr.txt"
    cli("entail", "export", model_file, *files)
    assert files[0].read_text().startswith("dog\t3.0\t1.0\t0\t0\n")
    cli("entail", "import", *files, "-o", tmp_path / "again")
    again = load_model(tmp_path / "again").target
    assert again.words == model.target.words
    assert np.array_equal(again.matrix().toarray(), model.target.matrix().toarray())


def test_evaluate_reports_baseline_and_coverage(cli, model_file, write):
    gold = write("g", "dog\tchien\tTrue\ncat\tannuler\tFalse\nemu\tchat\tFalse\n" * 10)
    report = json.loads(cli("entail", "evaluate", model_file, gold, "--json").stdout)
    first, *_, baseline = report["systems"]
    assert (first["accuracy"], first["coverage"]) == pytest.approx((1, 2 / 3))
    assert (baseline["f"], baseline["mcnemar_p"]) == pytest.approx((0.5, 2 * 0.5**20))
    assert cli("entail", "evaluate", model_file, gold, "--covered-only").stdout.startswith("20 ")


@pytest.mark.parametrize(
    ("content", "word"),
    [
        ("1 2\na\u00a0b 0.1 0.2\n", "a\u00a0b"),
        ("1 2\ncat 0.1 0.2 \n", "cat"),
        ("the 0.1 0.2\ncat 0.3 0.4\n", "the"),
    ],
)
def test_fewer_words_than_dimensions(cli, write, tmp_path, content, word):
    vectors, pairs = write("v", content), write("d", f"{word}\t{word}\n")
    options = "--source-vectors", vectors, "--target-vectors", vectors, "--dictionary", pairs
    cli("entail", "train", *options, "-o", tmp_path / "m")
    scored = cli("entail", "score", tmp_path / "m", pairs, "--measure", "cosine").stdout
    assert float(scored.removeprefix(f"{word}\t{word}\t")) > 0.99


@pytest.mark.parametrize("value", ["nan", "1e300"])
def test_a_penalty_that_would_overflow_is_refused(cli, tmp_path, value):
    result = train(cli, tmp_path, "--source-text", "t", "--link-weight", value)
    assert "link_weight must be from 0 to" in result.stderr


def test_a_model_folder_finds_its_own_alignment_and_the_text_beside_it(cli, write, text, tmp_path):
    for run in ("model", "model-old"):
        write(f"{run}/aligned.grow-diag-final", lines(text["align"]))
    for language in ("en", "fr"):
        write(f"corpus/c.{language}.bz2", bz2.compress(lines(text[language]).encode()))
    train(cli, tmp_path, "--moses-folder", tmp_path / "model")
    assert_knows_topics(tmp_path / "m")


def test_a_factored_ems_run_is_read_by_its_surface_words(cli, write, text, tmp_path):
    write("model/aligned.1.grow-diag-final-and", lines(text["align"]))
    for language in ("en", "fr"):
        write(f"model/aligned.1.0.{language}", lines(text[language]))
        write(f"corpus/tags.{language}", "A B C D\n" * len(text["align"]))
    train(cli, tmp_path, "--moses-folder", tmp_path)
    assert_knows_topics(tmp_path / "m")


def test_the_gold_set_commands(cli, write):
    pairs, dictionary = write("p", "a\tdog\tTrue\nb\tdog\tFalse\n"), write("d", "dog\tchien\n")
    candidates = cli("entail", "translate-pairs", pairs, "--dictionary", dictionary).stdout
    assert candidates == "a\tchien\tTrue\nb\tchien\tFalse\n"
    votes = write("v", "a\tchien\ty\ty\ty\ty\tn\n")
    assert cli("entail", "gold", votes, "--negatives", write("c", candidates)).stdout == candidates


def test_commands_that_score_nothing_do_not_import_numba(model_file):
    script = """
import sys
from mtplug.cli import app
for name, *rest in (["info"], ["dimensions"], ["export", "-"], ["reverse", "-o", "-"]):
    app(["entail", name, sys.argv[1], *rest], standalone_mode=False)
sys.exit("numba" in sys.modules)
"""
    done = subprocess.run([sys.executable, "-c", script, model_file], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_query_answers_for_the_words_that_it_knows(cli, model_file):
    result = cli("entail", "query", model_file, "emu", "cat", "--top", 1, "--measure", "cosine")
    assert (result.stdout, result.exit_code) == ("cat\tchat\t1.000000\n", 1)
    assert "does not know 'emu'" in result.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--pretrained", "en", "fr"], "pip install '.[pretrained]'"),
        (["--pretrained", "en", "fr", "--link-weight", 2], "--link-weight does not go with"),
        (["--source-text", "t", "--encoder", "e"], "--encoder needs --pretrained"),
    ],
)
def test_what_pretrained_encoders_need(cli, tmp_path, monkeypatch, options, cause):
    monkeypatch.setitem(sys.modules, "torch", None)
    assert cause in train(cli, tmp_path, *options).stderr
