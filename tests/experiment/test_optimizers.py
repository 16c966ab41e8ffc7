import pytest

from mtplug.experiment import load_experiment
from mtplug.experiment.optimizers import with_sound_optimizer
from mtplug.support.errors import MtplugError

SOUND, FAULTY = "....Initial BLEU = 1", "....Initial BLEU = 0.134"


def chosen(folder, write_config, answer, setting=""):
    kbmira = folder / "bin/kbmira"
    kbmira.parent.mkdir()
    kbmira.write_text(f"#!/bin/sh\necho '{answer}' >&2\n")
    kbmira.chmod(0o755)
    experiment = load_experiment(write_config(folder, tune=setting))
    return with_sound_optimizer(experiment, folder).tune.optimizer


def test_a_sound_kbmira_is_used_quietly(tmp_path, write_config, caplog):
    assert chosen(tmp_path, write_config, SOUND) != "mert"
    assert not caplog.text


def test_a_faulty_kbmira_gives_way_to_mert(tmp_path, write_config, caplog):
    assert chosen(tmp_path, write_config, FAULTY) == "mert"
    assert "FeatureDataIterator.cpp" in caplog.text


@pytest.mark.parametrize(("answer", "message"), [(FAULTY, "discards"), ("no libboost", "not run")])
def test_mira_by_name_is_refused_if_it_cannot_work(tmp_path, write_config, answer, message):
    with pytest.raises(MtplugError, match=message):
        chosen(tmp_path, write_config, answer, 'optimizer = "mira"')
