import pytest

from mtplug.experiment.mira import check_mira
from mtplug.support.errors import MtplugError


def kbmira_saying(folder, answer):
    (folder / "kbmira").write_text(f"#!/bin/sh\necho '{answer}' >&2\n")
    (folder / "kbmira").chmod(0o755)
    return folder / "kbmira"


def test_a_sound_kbmira_passes(tmp_path):
    assert check_mira(kbmira_saying(tmp_path, "....Initial BLEU = 1")) is None


@pytest.mark.parametrize(
    ("answer", "message"), [("....Initial BLEU = 0.134", "discards"), ("no libboost", "not run")]
)
def test_one_that_cannot_work_is_refused(tmp_path, answer, message):
    with pytest.raises(MtplugError, match=message):
        check_mira(kbmira_saying(tmp_path, answer))
