import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtplug
from mtplug.context import load_context_model
from mtplug.io import archives
from mtplug.moses import MosesConfig, read_weights

TRAINING = [
    ("the river bank", "la rivière rive", "0-0 1-1 2-2"),
    ("the savings bank", "la épargne banque", "0-0 1-1 2-2"),
    ("they call the whole meeting off", "ils annulent toute la réunion", "0-0 1-1 2-3 3-2 4-4"),
    ("they call the whole team", "ils appellent toute la équipe", "0-0 1-1 2-3 3-2 4-4"),
]
TABLE = """\
bank ||| banque ||| 1 1 0.5 1 ||| 0-0
bank ||| de cette rive ||| 1 1 0.1 1 ||| 0-2
bank ||| rive ||| 1 1 0.4 1 ||| 0-0
call ||| annulent ||| 1 1 0.5 1 ||| 0-0
call ||| appellent ||| 1 1 0.5 1 ||| 0-0
the river ||| la rivière ||| 1 1 1 1 ||| 0-0 1-1
unused ||| inutile ||| 1 1 1 1 ||| 0-0
"""
CONFIG = "[input-factors]\n0\n[feature]\nPhraseDictionaryMemory name=T num-features=4 path=pt\n"


def write_training(folder, pairs):
    paths = [folder / name for name in ("en", "fr", "align")]
    for path, lines in zip(paths, zip(*pairs, strict=True), strict=True):
        path.write_text("".join(f"{line}\n" for line in lines))
    return paths


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("context")
    (folder / "pt").write_text(TABLE)
    (folder / "moses.ini").write_text(CONFIG)
    mtplug.train_context(*write_training(folder, TRAINING * 30), folder / "model")
    return folder / "model"


def annotate(model, text, config="moses.ini", output="out", weights=None, **options):
    """The numbered input, and the new values of each row by its source and target."""
    folder = model.parent
    (folder / "text").write_text(text)
    feature = mtplug.Context(model, folder / "text", **options)
    summary = mtplug.annotate(folder / config, folder / output, [feature], weights=weights)
    rows = [row.split(" ||| ") for row in Path(summary.tables[0].output).read_text().splitlines()]
    values = {(s, t): [math.log(float(x)) for x in scores.split()[4:]] for s, t, scores, _ in rows}
    return summary.input.read_text(), values


def test_the_sentence_decides_between_translations(model):
    text, values = annotate(model, "the river bank\n\nthe savings bank\n")
    river, _, savings = (line.rpartition(" ")[2] for line in text.splitlines())
    assert values[river, "rive"][0] > values[river, "banque"][0] + 1
    assert values[savings, "banque"][0] > values[savings, "rive"][0] + 1
    assert values[river, "de cette rive"][2:] == pytest.approx([0, 2, 1], abs=1e-3)
    assert "[input-factors]\n0\n1\n" in (model.parent / "out/moses.ini").read_text()


def test_a_distant_particle_changes_the_verb(model):
    text, values = annotate(model, "they call the whole meeting off\nthey call the whole team\n")
    split, plain = (line.split()[1] for line in text.splitlines())
    assert sum(values[split, "annulent"][:2]) > sum(values[split, "appellent"][:2]) + 1
    assert sum(values[plain, "appellent"][:2]) > sum(values[plain, "annulent"][:2]) + 1


@settings(max_examples=10)
@given(st.lists(st.lists(st.sampled_from(["the", "river", "bank", "new"]), max_size=5), max_size=4))
def test_every_place_has_just_its_phrase_s_rows_in_moses_order(model, sentences):
    lines = ["call", *map(" ".join, sentences)]
    text, values = annotate(model, "".join(f"{line}\n" for line in lines))
    expected = set()
    for line, numbered in zip(lines, text.splitlines(), strict=True):
        tokens = numbered.split()
        assert [token.partition("|")[0] for token in tokens] == line.split()
        for source, target, *_ in (row.split(" ||| ") for row in TABLE.splitlines()):
            size = len(source.split())
            places = (n for n in range(len(tokens)) if line.split()[n : n + size] == source.split())
            expected |= {(" ".join(tokens[n : n + size]), target) for n in places}
    assert list(values) == sorted(expected, key=lambda row: " ||| ".join(row))


def test_a_phrase_keeps_its_likeliest_translations(model):
    assert [target for _, target in annotate(model, "bank", keep=2)[1]] == ["banque", "rive"]


def test_tuned_weights_carry_over_to_another_text(model):
    annotate(model, "bank", output="tuning")
    tuned = model.with_name("tuned.ini")
    tuned.write_text(
        model.with_name("tuning")
        .joinpath("moses.ini")
        .read_text()
        .replace(" 0 0 0 0 0", " 1 2 3 4 5")
    )
    annotate(model, "call", weights=tuned)
    assert read_weights(MosesConfig.read(model.parent / "out/moses.ini"))["T"][4:] == list("12345")
    with pytest.raises(mtplug.InputError, match="annotate the original model"):
        annotate(model, "call", config="tuned.ini")


@pytest.mark.parametrize(
    ("text", "table", "message"),
    [
        ("bank\nbank|NN", TABLE, "text:2: the line holds"),
        ("bank", "bank ||| rive ||| 1 1 1 1\n", "no row has both"),
        ("bank", "bank [X] ||| rive [X] ||| 1 1 1 1 ||| 0-0\n", "phrase-based"),
        ("bank", "bank ||| rive ||| 1 1 1 1 ||| 0-1\n", "alignment '0-1'"),
        ("bank", TABLE + "broken\n", "bad:8"),
    ],
)
def test_bad_input(model, text, table, message):
    model.with_name("bad").write_text(table)
    model.with_name("bad.ini").write_text(CONFIG.replace("=pt", "=bad"))
    with pytest.raises(mtplug.InputError, match=message):
        annotate(model, text, config="bad.ini", output="none")
    assert not model.with_name("none").exists()


def test_training_is_seeded_and_reports_its_gain(cli, model, tmp_path):
    done = cli("context", *write_training(tmp_path, TRAINING * 30), "-o", tmp_path / "again")
    again = load_context_model(tmp_path / "again")
    assert again.sha256 == load_context_model(model).sha256
    assert again.record["perplexity"] < again.record["perplexity_without_context"]
    assert "in context" in done.stderr


@pytest.mark.parametrize(
    ("pair", "message"), [(("a", "b", ""), "no alignment points"), (("a|x", "b", "0-0"), "factors")]
)
def test_unusable_training_text(tmp_path, pair, message):
    with pytest.raises(mtplug.InputError, match=message):
        mtplug.train_context(*write_training(tmp_path, [pair]), tmp_path / "model")
    assert not (tmp_path / "model").exists()


def test_damaged_and_foreign_model_files(model, tmp_path):
    arrays = {name: array for name, array in np.load(model).items() if name != "header"}
    for content, message in [
        (model.read_bytes()[:-100], "cut off"),
        (b"text", "not an mtplug context model"),
        (archives.pack("other", 1, {}), "not an mtplug context model"),
        (archives.pack("context", 3, {}), "Upgrade"),
        (archives.pack("context", 1, arrays | {"weights": np.zeros(3)}, record={}), "damaged"),
    ]:
        (tmp_path / "file").write_bytes(content)
        with pytest.raises(mtplug.InputError, match=message):
            load_context_model(tmp_path / "file")
