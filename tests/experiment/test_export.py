"""From a trained model to an exported system, with a stand-in for the decoder."""

import json
import os
import shutil
import tarfile
from pathlib import Path

import pytest

from mtplug import Translator, export_system
from mtplug.experiment import load_experiment, plan_steps
from mtplug.experiment.folder import due_steps
from mtplug.moses import MosesConfig, read_weights
from mtplug.support.errors import InputError
from mtplug.support.resources import LEXICONS

# The untuned weights prefer `sonnons`, and the references `appelons`.
TABLE = """call off ||| annulons ||| 0.5 0.5 ||| 0-0 1-0
call ||| appelons ||| 0.9 0.1 ||| 0-0
call ||| sonnons ||| 0.2 0.9 ||| 0-0
the ||| la ||| 1 1 ||| 0-0
we ||| nous ||| 1 1 ||| 0-0
"""
INI = """[feature]
PhraseDictionaryMemory name=TranslationModel0 num-features=2 path=table
[weight]
TranslationModel0= 0.2 0.2
"""
ENGLISH = ["We call the Zork off.", "We call the Zork.", "We call the blip."]
FRENCH = ["Nous annulons la Zork.", "Nous appelons la Zork.", "Nous appelons la blip."]


@pytest.fixture
def experiment(tmp_path, write_config, stand_in_moses):
    """Write a trained model with its text, and return a function that writes the TOML file."""
    (tmp_path / "table").write_text(TABLE)
    (tmp_path / "moses.ini").write_text(INI)
    for part in ("tune", "test"):
        for language, lines in {"en": ENGLISH, "fr": FRENCH}.items():
            (tmp_path / f"{part}.{language}").write_text("\n".join(lines * 3) + "\n")
    training = {"en": "we call the Zork off .", "fr": "nous annulons la Zork ."}
    for name, line in (training | {"points": "0-0 1-1 2-2 3-3 4-1 5-4"}).items():
        (tmp_path / f"train.{name}").write_text(f"{line}\n" * 25)

    def write(top="", text="", train=None):
        top, text = f'model = "moses.ini"\nruns = 2\n{top}', f'language = "fr"\n{text}'
        return write_config(tmp_path, top, text=text, train=train)

    return write


def translated(system, lines=ENGLISH):
    with Translator(system) as translator:
        return list(translator.translate_lines(lines))


def test_a_trained_model_is_improved_exported_and_moved(experiment, run_steps, tmp_path):
    config = experiment(
        'setups = ["moved+context"]', "truecase = true", 'alignment = "train.points"'
    )
    run = run_steps(config, tmp_path / "run")
    assert (run / "text/moved/train/text.align").read_text().startswith("0-0 1-1 3-2 4-3 2-1 5-4\n")
    scored = (run / "output/moved+context/1/test/output.tgt").read_text().splitlines()
    assert scored[0] == "nous annulons la Zork ."
    record = export_system(
        run.rename(tmp_path / "elsewhere"), "Moved + Context", tmp_path / "a", run=1
    )
    assert str(tmp_path / "train.points") in record["inputs"]
    shutil.rmtree(tmp_path / "elsewhere")
    (tmp_path / "table").unlink()
    lines = translated((tmp_path / "a").rename(tmp_path / "a b#c"))
    assert [line.tokens for line in lines] == scored[:3]
    assert lines[0].text == FRENCH[0]


def test_the_best_run_is_exported_with_the_experiments_lexicon(
    experiment, run_steps, tmp_path, cli
):
    rows = (LEXICONS / "en.tsv").read_text(encoding="utf-8").splitlines(keepends=True)
    mine = "".join(row for row in rows if not row.startswith("call off\t"))
    (tmp_path / "mine.tsv").write_text(mine, encoding="utf-8")
    run = run_steps(experiment('lexicon = "mine.tsv"\nsetups = ["dynamic-1"]'), tmp_path / "run")
    assert "NO FAIR COMPARISON" not in (run / "report/test/report.md").read_text()
    (run / "tuned/baseline/1/tuning.json").write_text('{"bleu": 1, "history": [1]}')
    for setup in ("dynamic-1", "baseline"):  # The second replaces the first.
        result = cli("export", run, "--setup", setup, "-o", tmp_path / "system")
        assert (tmp_path / "system/lexicon.tsv").read_text(encoding="utf-8") == mine
    assert "Exported run 2 of baseline" in result.stderr
    assert translated(tmp_path / "system")[1].text == FRENCH[1]

    (tmp_path / "system/tables.sqlite").write_bytes(b"cut short")
    assert "has changed since" in cli("translate", tmp_path / "system").stderr


def test_a_system_of_truecased_text_learns_to_take_raw_text(experiment, run_steps, tmp_path):
    config = experiment("setups = []", "tokenize = false")
    for part in ("tune", "test"):
        (tmp_path / f"{part}.en").write_text("call the Zork .\n")
        (tmp_path / f"{part}.fr").write_text("appelons la Zork .\n")
    export_system(run_steps(config, tmp_path / "run"), "baseline", tmp_path / "system")
    assert translated(tmp_path / "system", ["We call off Zork."])[0].text == "Nous annulons Zork."


def test_a_baseline_that_stays_untuned_is_not_compared(experiment, run_steps, tmp_path):
    (tmp_path / "table").write_text(TABLE.replace("call ||| appelons ||| 0.9 0.1 ||| 0-0\n", ""))
    run = run_steps(experiment('setups = ["moved"]'), tmp_path / "run")
    report = (run / "report/test/report.md").read_text()
    assert "NO FAIR COMPARISON" in report
    assert "Against baseline" not in report


def test_what_cannot_be_exported_is_refused(experiment, run_steps, tmp_path):
    run, output = run_steps(experiment("setups = []"), tmp_path / "run"), tmp_path / "system"

    def refused(message, folder=run, setup="baseline", to=output, **options):
        with pytest.raises(InputError, match=message):
            export_system(folder, setup, to, **options)
        assert not output.exists()

    refused("not an experiment's folder", tmp_path)
    refused("no setup 'context' has been tuned here. Choose from baseline", setup="context")
    refused("has no run 3", run=3)
    refused("lies in the experiment's folder", to=run / "lm")
    refused("moses.ini: .*(did not write|overwrite an input)", to=tmp_path)
    (tmp_path / "table").write_text(TABLE * 2)
    refused("table: this file has changed")
    (run / "indexes/plain/done.json").unlink()
    refused("have changed since it was tuned")


@pytest.mark.parametrize(
    ("table", "ini", "message"),
    [
        (TABLE.title(), "", "its source words have capitals"),
        (TABLE, "[search-algorithm]\n3\n", "context needs a phrase-based model"),
        (TABLE, "[inputtype]\n2\n", "takes lattices"),
    ],
)
def test_what_a_model_lacks_is_said_first(experiment, tmp_path, cli, table, ini, message):
    (tmp_path / "table").write_text(table)
    (tmp_path / "moses.ini").write_text(INI + ini)
    config = experiment('setups = ["context"]', train='alignment = "train.points"')
    assert message in cli("experiment", config, "-o", tmp_path / "run", "-n").stderr


@pytest.fixture
def old_folder(tmp_path):
    with tarfile.open(Path(__file__).parents[1] / "fixtures/0.1.0/experiment.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path / "toy"


def test_a_folder_of_0_1_0_is_exported(old_folder, tmp_path, monkeypatch):
    monkeypatch.delenv("MOSES_HOME", raising=False)
    system, cased = tmp_path / "system", tmp_path / "toy.fr"
    record = export_system(old_folder, "moved+dynamic-1", system, cased_text=cased)
    assert record["tuning_bleu"] == 100
    tuned = old_folder / f"tuned/moved+dynamic-1/{record['run']}"
    weights = [read_weights(MosesConfig.read(each / "moses.ini")) for each in (tuned, system)]
    assert weights[0] == weights[1]
    assert json.loads((system / "system.json").read_text())["rewrite"] == "moved"
    assert "Paris" in (system / "recaser.json").read_text()


@pytest.mark.parametrize("setup", ["baseline", "moved+dynamic-1"])
def test_it_gives_the_words_that_0_1_0_scored(old_folder, tmp_path, moses_home, setup):
    export_system(old_folder, setup, tmp_path / "system", run=2)
    lines = translated(tmp_path / "system", (tmp_path / "small.en").read_text().splitlines())
    scored = (old_folder / f"output/{setup}/2/test/output.tgt").read_text().splitlines()
    assert [line.tokens for line in lines] == scored


def test_the_training_of_a_folder_of_0_1_0_is_kept(old_folder):
    for order in old_folder.glob("steps/text/plain/*.json"):
        written = order.stat().st_mtime
        order.write_text(order.read_text().replace("/tmp/toy", str(old_folder.parent)))
        os.utime(order, (written, written))
    steps = plan_steps(load_experiment(old_folder.with_suffix(".toml"), setups=[]))
    kept = {step.name for step in steps}.difference(due_steps(old_folder, steps))
    assert kept == {
        "alignments/plain",
        "lm",
        "models/plain",
        *(f"text/plain/{p}" for p in ("train", "tune", "test")),
    }
