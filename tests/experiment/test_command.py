import json
import os
import shutil

import pytest

from mtplug.experiment.folder import claim
from mtplug.experiment.programs import find_aligner

SETUPS = 'runs = 1\nsetups = ["static", "dynamic-4+context"]'
QUICK = "baseline_iterations = 1\niterations = 2"


def test_a_dry_run_lists_the_steps_without_moses(cli, corpus, write_config, monkeypatch):
    monkeypatch.delenv("MOSES_HOME", raising=False)
    result = cli("experiment", write_config(corpus), "-o", corpus / "run", "-n", "--runs", 1)
    steps = result.stdout.split()
    assert (
        steps.index("models/plain") < steps.index("tuned/dynamic-4/1") < steps.index("report/test")
    )
    assert not list(corpus.glob("run/**/done.json"))


def test_everything_wrong_is_said_before_any_step(cli, corpus, write_config, monkeypatch):
    monkeypatch.setenv("MOSES_HOME", str(corpus))
    (corpus / "train.fr").unlink()
    (corpus / "tune.fr").write_text("one line\n")
    (corpus / "test.en").write_text("fine\na | b\n")
    result = cli("experiment", write_config(corpus), "-o", corpus / "my run")
    assert result.exit_code == 1
    for problem in (
        "train.fr: cannot read it",
        "tune.en has 15",
        "test.en:2: a token holds |",
        "a path that holds ' '",
        "lacks bin/moses",
    ):
        assert problem in result.stderr
    assert not (corpus / "my run").exists()


@pytest.mark.parametrize(
    ("manifest", "message"),
    [("[]", "holds other files"), ('{"format": "mtplug experiment", "version": 2}', "upgrade")],
)
def test_a_foreign_or_newer_folder_is_left_alone(cli, corpus, write_config, manifest, message):
    (corpus / "experiment.json").write_text(manifest)
    assert message in cli("experiment", write_config(corpus), "-o", corpus, "-n").stderr.lower()
    assert (corpus / "experiment.json").read_text() == manifest


def test_an_input_inside_a_steps_folder_is_refused(cli, corpus, write_config):
    (corpus / "run/lm").mkdir(parents=True)
    (corpus / "run/lm/0.lm").write_text("an earlier language model")
    config = write_config(corpus, train='language_model = "run/lm/0.lm"')
    result = cli("experiment", config, "-o", corpus / "run", "-n")
    assert "0.lm: the experiment would overwrite this input" in result.stderr


def test_a_folder_in_use_is_refused(cli, corpus, write_config):
    with claim(corpus / "run"):
        result = cli("experiment", write_config(corpus), "-o", corpus / "run", "-n", "--", "-F")
    assert "an experiment is running here" in result.stderr


def test_a_run_fails_resumes_and_reports(cli, tmp_path, moses_home, write_corpus, write_config):
    if find_aligner() is None:
        pytest.skip("install eflomal")
    data, run, broken = tmp_path / "it's {my} $(data)", tmp_path / "run", tmp_path / "moses"
    write_corpus(data)
    config = write_config(data, SETUPS, text='language = "fr"', tune=QUICK)
    shutil.copytree(moses_home.resolve() / "bin", broken / "bin", copy_function=os.symlink)
    (broken / "scripts").symlink_to(moses_home.resolve() / "scripts")
    (broken / "bin/lmplz").unlink()
    (broken / "bin/lmplz").write_text("#!/bin/sh\necho out of memory >&2\nexit 1\n")
    (broken / "bin/lmplz").chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MOSES_HOME", str(broken))
        failed = cli("experiment", config, "-o", run)
    assert "lm failed" in failed.stderr
    assert "  out of memory\n" in failed.stderr

    resumed = cli("experiment", config, "-o", run)
    assert resumed.exit_code == 0, resumed.stderr
    assert "Starting lm" in resumed.stderr
    assert "Starting models/plain" not in resumed.stderr
    assert "Tuned weights" in resumed.stdout
    systems = json.loads((run / "report/test/report.json").read_text())["systems"]
    assert [system["name"] for system in systems] == ["baseline", "static", "dynamic-4+context"]
    assert all(system["bleu"] > 40 for system in systems)
    assert cli("experiment", config, "-o", run, "-n").stdout == ""
