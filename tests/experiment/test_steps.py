import pytest

from mtplug.experiment.config import Text
from mtplug.experiment.steps.alignment import symal_record
from mtplug.experiment.steps.text import prepare


@pytest.mark.parametrize(("longest", "expected"), [(2, "a b\n"), (None, "a b\n\nc d e\n")])
def test_only_training_text_loses_lines(tmp_path, longest, expected):
    (tmp_path / "en").write_bytes(b"\xef\xbb\xbfa \t b\r\n\r\nc d e")
    (tmp_path / "fr").write_text("x\ny\nz\n")
    prepare(tmp_path, tmp_path / "en", tmp_path / "fr", Text(tokenize=False), None, longest)
    assert (tmp_path / "text.src").read_text() == expected
    assert (tmp_path / "text.tgt").read_text().count("\n") == expected.count("\n")


def test_symal_gets_each_words_partner():
    record = symal_record("call off it", "annule le", "0-0 2-1", "0-0 1-0")
    assert record.split("\n") == ["1", "2 w w # 1 3", "3 w w w # 1 1 0"]
