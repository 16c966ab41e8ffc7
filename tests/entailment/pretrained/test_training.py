"""`entail train --pretrained` end to end, with real encoders on a small vocabulary."""

import subprocess
import sys

import pytest

from mtplug.entailment import load_model
from mtplug.entailment.pretrained import cache
from mtplug.support.encoders import MULTILINGUAL_ENCODER, Encoder

pytestmark = pytest.mark.pretrained

LEXICON = """lemma	senses
give up
go down
give out	sell; source: mine
give over	sell; source: wordnet
give off
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pretrained")
    (folder / "verbs.tsv").write_text(LEXICON)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(cache, "cache_file", lambda: folder / "cache")
        yield folder


@pytest.fixture
def train(cli, folder, tmp_path):
    def run(source, target, *options, lexicon=folder / "verbs.tsv", words=1500, dimensions=768):
        small = "--max-words", words, "--dimensions", dimensions, "--encoder", MULTILINGUAL_ENCODER
        arguments = "--pretrained", source, target, "--lexicon", lexicon, *small
        return cli("entail", "train", *arguments, *options, "-o", tmp_path / "m")

    return run


def test_a_model_knows_direction_forms_and_phrasal_verbs(train, tmp_path):
    assert train("en", "fr").exit_code == 0
    model = load_model(tmp_path / "m")
    for measure in ("default", "balapinc"):
        up, down, apart = model.score(
            ["dog", "animal", "dog"], ["animal", "chien", "loi"], measure=measure
        )
        assert up > max(down, apart)
    assert model.score(["dogs"], ["animaux"]) == model.score(["dog"], ["animal"])
    own, bare = model.score(["give up", "gave up"], ["abandonner", "donner"], compose=False)
    assert own > bare


def test_paraphrases_give_an_expression_its_meaning_unless_they_are_wordnets(train, tmp_path):
    train("en", "fr")
    model, verbs = load_model(tmp_path / "m"), ["give out", "give over", "give off"]
    assert "vendre" in dict(model.entailed_by("give out", 3))
    (tmp_path / "plain.tsv").write_text("\n".join(["lemma", *verbs]))
    train("en", "fr", lexicon=tmp_path / "plain.tsv")
    helped, plain = (m.score(verbs, ["vendre"] * 3) for m in (model, load_model(tmp_path / "m")))
    assert helped[0] > plain[0]
    assert helped[1:] == pytest.approx(plain[1:], abs=1e-3)


def test_the_smallest_model_allowed_trains(train):
    assert train("en", "fr", words=100, dimensions=100).exit_code == 0


def test_an_interrupted_run_resumes_and_gives_the_same_model(train, tmp_path, monkeypatch):
    apply, encoded = Encoder.apply, []

    def interrupt_once(encoder, texts, read):
        encoded.append(set(texts))
        if len(encoded) == 2:
            raise KeyboardInterrupt
        return apply(encoder, texts, read)

    monkeypatch.setattr(Encoder, "apply", interrupt_once)
    assert train("bg", "en").exit_code != 0
    assert not (tmp_path / "m").exists()
    assert train("bg", "en").exit_code == 0
    assert encoded[0].isdisjoint(set().union(*encoded[2:]))
    first, calls = (tmp_path / "m").read_bytes(), len(encoded)
    train("bg", "en")
    assert ((tmp_path / "m").read_bytes(), len(encoded)) == (first, calls)
    assert "dog" in dict(load_model(tmp_path / "m").entailed_by("кучето"))


def test_a_dictionary_adds_words_and_links_between_any_two_languages(train, write, tmp_path):
    rows = "chien\tкуче\nloi\tзакон\nzorglub\tкуче\n"
    assert train("fr", "bg", "--dictionary", write("d", rows)).exit_code == 0
    model = load_model(tmp_path / "m")
    linked, other = model.score(["zorglub"] * 2, ["куче", "закон"])
    assert linked > other
    assert "from target to source" in train("bg", "fr", "--dictionary", write("d", rows)).stderr


def test_an_unknown_language_is_refused_with_the_known_ones(train):
    assert "language 'xx'. Use one of ar, bg," in train("en", "xx").stderr


def test_scoring_needs_no_part_of_the_extra(train, tmp_path):
    train("en", "fr")
    script = """
import sys
sys.modules.update(dict.fromkeys(["torch", "transformers", "wordfreq", "simplemma"]))
from mtplug import entailment
assert entailment.load_model(sys.argv[1]).score(["dog"], ["animal"]) > 0
"""
    subprocess.run([sys.executable, "-c", script, tmp_path / "m"], check=True)
