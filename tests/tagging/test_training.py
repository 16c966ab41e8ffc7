import io
import json

import numpy as np
import pytest

from mtplug.errors import InputError
from mtplug.tagging import Tagger, evaluate_tagger, load_model, train_tagger
from mtplug.tagging.examples import reordered
from mtplug.tagging.treebank import read_treebank

PARTICLE = "we/PRON/2/nsubj {}/VERB/0/root off/ADP/2/compound:prt the/DET/5/det talks/NOUN/2/obj"
PREPOSITION = "we/PRON/2/nsubj {}/VERB/0/root off/ADP/5/case the/DET/5/det bike/NOUN/2/obl"


def conllu(*sentences, codes=()):
    rows = []
    for sentence in sentences:
        for number, word in enumerate(sentence.split(), 1):
            form, upos, head, relation = word.split("/")
            columns = (str(number), form, form, upos, "_", "_", head, relation, "_", "_")
            rows.append("\t".join((*columns, *codes[number - 1 : number])))
        rows.append("")
    return "\n".join(rows)


@pytest.fixture
def wordnet(tmp_path):
    for part, words in {"verb": "call fall", "noun": "bike", "adj": "red", "adv": "off"}.items():
        (tmp_path / f"index.{part}").write_text("".join(f"{w} x 1\n" for w in words.split()))
    (tmp_path / "cntlist.rev").write_text("call%2:32:00:: 1 5\n")
    return tmp_path


def test_a_trained_model_follows_its_treebank(cli, wordnet, tmp_path):
    """The labels are the reverse of English, so the shipped weights cannot pass for these."""
    sentences = [
        f"{pattern.format(verb)} {n}/NUM/2/obl"
        for n in range(40)
        for pattern, verb in ((PARTICLE, "fell"), (PREPOSITION, "called"))
    ]
    treebank, model = tmp_path / "train.conllu", tmp_path / "model.npz"
    treebank.write_text(conllu(*sentences))
    assert cli("tagger", "train", treebank, "--wordnet", wordnet, "-o", model).exit_code == 0
    for tagger, is_perfect in ((Tagger(model=load_model(model)), True), (Tagger(), False)):
        score = evaluate_tagger([treebank], tagger=tagger)["particle : compound:prt"]
        assert (score.f == 1) == is_perfect


def test_excluded_sentences_teach_nothing(wordnet, tmp_path):
    (tmp_path / "a").write_text(conllu(PARTICLE.format("called")))
    with pytest.raises(InputError, match="compound:prt"):
        train_tagger([tmp_path / "a"], wordnet, exclude=[tmp_path / "a"])


def test_reordering_moves_the_particle_both_ways(tmp_path):
    (tmp_path / "a").write_text(conllu(PARTICLE.format("called")))
    (original,) = read_treebank(tmp_path / "a")
    (shifted,) = reordered(original)
    assert shifted.text == "we called the talks off"
    assert list(reordered(shifted)) == [original]


def test_evaluate_counts(cli):
    sentences = PARTICLE.format("called"), PREPOSITION.format("called"), PARTICLE.format("the")
    cupt = conllu(*sentences, codes=("*", "1:VPC.full", "1", "*", "*"))
    saved = "\ufeff# a comment\n1-2" + "\t_" * 10 + "\n" + cupt.replace("\n", "\r\n")
    scores = json.loads(cli("tagger", "evaluate", "-", "--json", "--phrases", stdin=saved).stdout)
    counts = {name: (s["gold"], s["found"], s["correct"]) for name, s in scores.items()}
    assert counts["particle : compound:prt"] == (2, 2, 1)
    assert counts["particle : VPC"] == (3, 2, 2)
    assert counts["phrases by training text"] == (12, 12, 6)
    assert "0.500" in cli("tagger", "evaluate", "-", stdin=saved).stdout


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("plain text\n", ":1: expected 10 columns"),
        (conllu("a/X/7/root"), ":1: the head '7'"),
        (conllu("a/X/0/root b/X/1/dep").replace("2\tb", "3\tb"), ":2: expected word number 2"),
        (conllu("a/X/_/_"), "no sentence has dependency relations"),
    ],
)
def test_bad_treebanks(cli, content, message):
    result = cli("tagger", "evaluate", "-", stdin=content)
    assert result.exit_code == 1
    assert message in result.stderr


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "format version 2"),
        ({"class_weights": np.zeros((2, 2))}, "do not fit together"),
        ({"words": np.array([{}])}, "not a tagger model"),
    ],
)
def test_bad_models(tmp_path, change, message):
    np.savez(tmp_path / "model", **dict(np.load(io.BytesIO(load_model().to_bytes()))) | change)
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model.npz")


def test_the_shipped_model_keeps_its_accuracy(data_dir):
    scores = evaluate_tagger([data_dir / "pv-gold" / "en_ewt-ud-dev.conllu.gz"])
    assert scores["particle : compound:prt"].f > 0.74
