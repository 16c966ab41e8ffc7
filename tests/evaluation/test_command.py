import json
from pathlib import Path

import pytest

from mtplug.cli.score import command
from mtplug.evaluation.metrics import conventions, tokenizers
from mtplug.evaluation.report.formats import FORMATS


@pytest.fixture(autouse=True)
def outputs(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, ending in (("ref", "d e"), ("good", "d e"), ("bad", "x y")):
        Path(name).write_text("".join(f"a b c {number} {ending}\n" for number in range(12)))


def test_the_command_offers_what_the_library_has():
    options = {option.name: option for option in command.params}
    assert list(options["like"].type.choices) == list(conventions.SCRIPTS)
    assert tuple(options["form"].type.choices) == FORMATS
    assert all(name in options["tokenize"].help for name in tokenizers.NAMES)


def test_the_bare_number(cli):
    assert cli("score", "good", "-r", "ref", "-b").stdout == "100.00\n"
    assert cli("score", "good", "bad", "-r", "ref", "-b", "-m", "TER").stdout == "0.00\n33.33\n"
    assert cli("score", "good", "-r", "ref", "-b", "--chrf++").stdout == "100.00\t100.00\n"


def test_notes_do_not_spoil_the_bare_number(cli):
    Path("pieces").write_text("a@@ b c d e\n")
    result = cli("score", "pieces", "-r", "pieces", "-b")
    assert result.stdout == "100.00\n"
    assert "subword marks" in result.stderr


@pytest.mark.parametrize("metric", ["bleu", "chrf++", "ter"])
@pytest.mark.parametrize(("systems", "status"), [("good bad", 3), ("bad good", 0), ("bad bad", 0)])
def test_a_worse_system_fails_the_job(cli, metric, systems, status):
    flags = ["-r", "ref", "-m", metric, "--fail-if-worse", "-o", "scores.json"]
    result = cli("score", *systems.split(), *flags)
    assert result.exit_code == status
    assert ("bad is significantly worse than good" in result.stderr) == (status == 3)
    assert metric in json.loads(Path("scores.json").read_text())["systems"][1]


@pytest.mark.parametrize("arguments", [["bad"], ["good", "bad", "--samples", "0"]])
def test_a_job_does_not_pass_for_want_of_a_test(cli, arguments):
    result = cli("score", *arguments, "-r", "ref", "--fail-if-worse")
    assert result.exit_code == 1
    assert "no system was tested" in result.stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-b --json", "Only one"),
        ("-b --sentences -", "Only one"),
        ("--verdicts v.csv", "without the --source"),
        ("--sentences same -o same", "the same file"),
        ("--sentences s.csv -o ref", "overwrite an input"),
    ],
)
def test_outputs_that_clash_leave_nothing(cli, flags, message):
    result = cli("score", "good", "-r", "ref", *flags.split())
    assert message in result.stderr
    assert sorted(path.name for path in Path().iterdir()) == ["bad", "good", "ref"]


def test_the_json_keeps_what_the_first_release_printed(cli):
    Path("reference").write_text("a b c d e f\ng h i j k\n")
    Path("first").write_text("a b c d x f\ng h i j\n")
    Path("second").write_text("a b c d e f\ng h x j k\n")
    old = json.loads((Path(__file__).parents[1] / "fixtures/0.1.0/scores.json").read_text())
    new = json.loads(cli("score", "first", "second", "-r", "reference", "--chrf", "--json").stdout)
    assert (list(new), new["version"]) == (list(old), old["version"])
    for ours, theirs in zip(new["systems"], old["systems"], strict=True):
        for metric, before in theirs["details"].items():
            now = ours["details"][metric]
            assert ours[metric] == pytest.approx(theirs[metric])
            assert now["interval"] == pytest.approx(before["interval"])
            assert list(now["comparison"] or ()) == list(before["comparison"] or ())
