import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.experiment import load_experiment, plan_steps
from mtplug.experiment.setups import SETUPS
from mtplug.lexicon import load_lexicon
from mtplug.support.resources import LEXICONS


def plan(config, **overrides):
    return {step.name: step for step in plan_steps(load_experiment(config, **overrides))}


def affected(before, after):
    """The steps whose orders differ, and all that follow from them."""
    changed = set()
    for name, step in after.items():
        if before.get(name) != step or changed.intersection(step.needs):
            changed.add(name)
    return changed


def kinds(names):
    return {name.split("/")[0] for name in names}


@pytest.fixture(scope="module")
def config(tmp_path_factory, write_corpus, write_config):
    folder = tmp_path_factory.mktemp("plan")
    write_corpus(folder)
    return write_config(folder)


@given(st.sets(st.sampled_from(sorted(SETUPS)), max_size=4), st.integers(1, 3))
def test_every_step_comes_after_those_it_needs_and_serves_the_report(config, setups, runs):
    steps = plan(config, setups=sorted(setups), runs=runs)
    seen = set()
    for name, step in steps.items():
        assert seen.issuperset(step.needs)
        # A step empties its folder, so none may lie inside another.
        assert not any(other.startswith(f"{name}/") for other in steps)
        seen.add(name)
    ends = seen - {needed for step in steps.values() for needed in step.needs}
    assert ends == {"report/test", "for-export"}
    assert sum(name.startswith("output/") for name in steps) == len({"baseline", *setups}) * runs


def test_setups_share_all_they_can(config):
    steps = plan(config, setups=["dynamic-1", "dynamic-4", "entailment", "static", "static+count"])
    shared = [name for name in steps if kinds([name]) <= {"models", "alignments", "lm"}]
    assert sorted(shared) == [
        *("alignments/joined", "alignments/plain", "lm", "models/joined", "models/plain")
    ]


def test_every_setup_is_tuned_alike_on_rows_that_its_runs_share(config):
    tunings = [step for name, step in plan(config).items() if name.startswith("tuned/")]
    assert len(tunings) == 6
    assert len({step.arguments["rows"] for step in tunings}) == 2
    assert {(step.action, step.arguments["iterations"]) for step in tunings} == {
        ("tuning.tune", 15)
    }


def test_with_mert_each_run_starts_from_its_own_tuned_baseline(corpus, write_config):
    steps = plan(write_config(corpus, tune='optimizer = "mert"'))
    for run in (1, 2, 3):
        for setup in ("baseline", "dynamic-4"):
            arguments = steps[f"tuned/{setup}/{run}"].arguments
            assert (arguments["start"], arguments["seed"]) == (f"tuned/from-defaults/{run}", run)
    assert steps["tuned/from-defaults/1"].arguments["start"] is None


def test_a_new_test_set_tunes_nothing_again(corpus, write_config):
    before = plan(write_config(corpus))
    (corpus / "test.en").write_text("we give up .\n" * 20)
    changed = affected(before, plan(corpus / "toy.toml"))
    assert "report/test" in changed
    assert all(name.endswith("/test") for name in changed)


def test_monolingual_text_trains_no_table_again(corpus, write_config):
    before = plan(write_config(corpus))
    changed = affected(before, plan(write_config(corpus, train='monolingual = "train.fr"')))
    assert kinds(changed) == {
        "text",
        "lm",
        "systems",
        "engines",
        "rows",
        "tuned",
        "decoded",
        "output",
        "report",
    }


def test_a_new_lexicon_leaves_the_baseline_alone(corpus, write_config):
    before = plan(write_config(corpus))
    rows = (LEXICONS / "en.tsv").read_text(encoding="utf-8").splitlines(keepends=True)
    (corpus / "mine.tsv").write_text("".join(rows[:-1]), encoding="utf-8")
    assert load_lexicon(corpus / "mine.tsv").sha256 != load_lexicon().sha256
    changed = affected(before, plan(corpus / "toy.toml", lexicon="mine.tsv"))
    assert "tuned/dynamic-4/1" in changed
    assert not any("baseline" in name or "models" in name for name in changed)


def test_threads_and_dates_affect_nothing(corpus, write_config):
    before = plan(write_config(corpus))
    (corpus / "train.en").touch()
    assert plan(corpus / "toy.toml", threads=9) == before


def test_the_dev_report_never_reads_the_test_set(corpus, write_config):
    dev = {"source": "tune.en", "target": "tune.fr"}
    steps = plan_steps(load_experiment(write_config(corpus), dev=dev), "dev")
    assert steps[-1].name == "report/dev"
    assert not any(str(corpus / "test.en") in step.fingerprints for step in steps)


def test_a_trained_model_is_watched_and_not_retrained(corpus, write_config):
    (corpus / "table").write_text("a ||| b ||| 0.5\n")
    (corpus / "moses.ini").write_text(
        "[feature]\nPhraseDictionaryMemory num-features=1 path=table\n"
    )
    config = write_config(corpus, 'model = "moses.ini"', train=None, tune="baseline_iterations = 0")
    before = plan(config)
    assert not kinds(before) & {"lm", "alignments"}
    assert "tuned/from-defaults/1" not in before
    (corpus / "table").write_text("a ||| c ||| 0.5\n")
    assert "models/plain" in affected(before, plan(config))
