import pytest

from mtplug.experiment.config import Text
from mtplug.experiment.steps.alignment import symal_records
from mtplug.experiment.steps.rewriting import add_pairs
from mtplug.experiment.steps.system import complete
from mtplug.experiment.steps.text import learn_truecasers, prepare, truecase
from mtplug.moses import MosesConfig, read_components, read_weights


@pytest.mark.parametrize(("longest", "expected"), [(2, "a b\n"), (None, "a b\n\nc d e\n")])
def test_only_training_text_loses_lines(tmp_path, longest, expected):
    (tmp_path / "en").write_bytes(b"\xef\xbb\xbfa \t b\r\n\r\nc d e")
    (tmp_path / "fr").write_text("x\ny\nz\n")
    prepare(tmp_path, tmp_path / "en", tmp_path / "fr", Text(tokenize=False), None, longest)
    assert (tmp_path / "text.src").read_text() == expected
    assert (tmp_path / "text.tgt").read_text().count("\n") == expected.count("\n")


def test_symal_gets_each_words_partner():
    pairs = [("call off it", "annule le", "0-0 2-1", "0-0 1-0"), ("a", "b c", "", "0-1")]
    assert symal_records(pairs) == b"1 2 w w # 1 3 3 w w w # 1 1 0 1 2 w w # 0 0 1 w # 2 "


def test_the_users_truecaser_serves_the_source_and_the_target_gets_its_own(tmp_path):
    text, casers, result = folders = [tmp_path / name for name in ("text", "casers", "result")]
    for folder in folders:
        folder.mkdir()
    (text / "text.src").write_text("We met tom\n")
    (text / "text.tgt").write_text("La vie et la Seine\n")
    (tmp_path / "mine").write_text("we (3/3)\nTom (2/2)\n")
    learn_truecasers(casers, text, tmp_path / "mine", None)
    truecase(result, text, casers)
    assert (result / "text.src").read_text() == "we met Tom\n"
    assert (result / "text.tgt").read_text() == "la vie et la Seine\n"


def test_pairs_follow_the_training_text(tmp_path):
    (tmp_path / "out").mkdir()
    lines = {
        "text.src": "we gave it up",
        "text.tgt": "nous le laissons",
        "text.align": "0-0 1-2 2-1 3-2",
    }
    for name, line in lines.items():
        (tmp_path / name).write_text(f"{line}\n")
    add_pairs(tmp_path / "out", tmp_path, tmp_path, None, factored=False)
    assert (tmp_path / "out/text.src").read_text() == "we gave it up\ngave up\n"
    assert (tmp_path / "out/text.tgt").read_text() == "nous le laissons\nlaissons\n"


def test_a_trained_model_gets_a_language_model_for_each_factor(tmp_path):
    (tmp_path / "moses.ini").write_text("[feature]\nKENLM name=LM0 path=x\n[weight]\nLM0= 0.5\n")
    for factor in (1, 2):
        (tmp_path / f"{factor}.lm").write_text("mmap lm http://kheafield.com/code")
    complete(tmp_path, tmp_path, tmp_path)
    config = MosesConfig.read(tmp_path / "moses.ini")
    assert [found.get("factor") for found in read_components(config).values()] == ["1", "2"]
    assert read_weights(config) == {"LM0": ["0.25"], "LM1": ["0.25"]}
