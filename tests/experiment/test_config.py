import pytest

from mtplug.experiment import load_experiment
from mtplug.support.errors import InputError
from mtplug.support.resources import MOSES_CONFIGS


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"top": 'setups = ["dynamic4"]'}, "no setup 'dynamic4'; try dynamic-4"),
        ({"top": 'setups = ["static+moved"]'}, "each change the training text"),
        ({"top": "run = 3"}, "no setting 'run' here; try runs"),
        ({"top": "runs = 0"}, "runs: Input should be greater"),
        ({"top": "version = 2"}, "format version is 2"),
        ({"top": "runs = three"}, "not valid TOML.*line 1"),
        ({"top": 'model = "m"', "train": 'monolingual = "t"'}, "keeps its own language model"),
        ({"top": 'model = "m"\nsetups = ["context"]', "train": None}, "model's training text"),
        ({"text": 'language = "fr"\ntruecase = true\nlowercase = true'}, "not both"),
        ({"top": 'lexicon = "${NO_SUCH_VARIABLE}/a"'}, "set the environment variable NO_SUCH"),
        ({"top": 'model = "m"\nsetups = ["static"]', "train": None}, "static retrains"),
        ({"top": 'model = "m"\nsetups = ["entailment"]', "train": None}, "needs entailment ="),
        ({"train": None}, r"give a \[train\] section"),
        ({"tune": None}, "tune: is missing"),
        ({"text": ""}, "give the target language"),
        ({"text": 'language = "fr; ls"'}, "text.language"),
        ({"text": 'language = "fr"', "train": 'alignment = "a"'}, "needs tokenize = false"),
    ],
)
def test_a_mistake_is_named(tmp_path, write_config, change, message):
    with pytest.raises(InputError, match=f"toy.toml: .*{message}"):
        load_experiment(write_config(tmp_path, **change))


def test_the_file_is_read_as_people_save_it(tmp_path, write_config):
    clean = load_experiment(write_config(tmp_path, 'setups_once = ["static+count"]'))
    config = write_config(tmp_path, 'Setups-Once = ["Static + Count"]')
    config.write_bytes(b"\xef\xbb\xbf" + config.read_bytes().replace(b"\n", b"\r\n\r\n"))
    assert load_experiment(config) == clean
    assert clean.test.source == tmp_path / "test.en"


def test_the_baseline_always_comes_first(tmp_path, write_config):
    config = write_config(tmp_path, 'setups = ["count"]\nsetups_once = ["static", "count"]')
    runs = load_experiment(config).runs_by_setup
    assert list(runs.items()) == [("baseline", 3), ("count", 3), ("static", 1)]


@pytest.mark.parametrize("path", sorted(MOSES_CONFIGS.glob("*.toml")), ids=lambda path: path.name)
def test_the_shipped_files_are_valid(path, monkeypatch):
    monkeypatch.setenv("MTPLUG_DATA", "/data")
    monkeypatch.setenv("MTPLUG_FACTORED", "/factored")
    assert len(load_experiment(path).runs_by_setup) > 1
