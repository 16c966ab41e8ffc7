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
        ("bank\rbank\r", TABLE, "text:1: a line ends in a carriage return"),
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


def test_a_model_of_release_0_1_0_opens_and_judges(model):
    released = Path(__file__).parents[1] / "fixtures/0.1.0/context.model"
    copy = model.with_name("released")
    copy.write_bytes(released.read_bytes())
    text, values = annotate(copy, "the river bank\n", output="released-out")
    bank = text.split()[2]
    assert values[bank, "rive"][0] > values[bank, "banque"][0] + 1


def write_model(model, config, **tables):
    for name, rows in tables.items():
        model.with_name(name).write_text(rows)
    model.with_name("own.ini").write_text(config)
    return "own.ini"


@pytest.mark.parametrize(
    "section",
    ["[placeholder-factor]\n1", "[inputtype]\n2", "[input-file]\nother", "[search-algorithm]\n3"],
)
def test_input_that_cannot_be_numbered_is_refused(model, section):
    with pytest.raises(mtplug.InputError, match=r"own\.ini:6: context columns need"):
        annotate(model, "bank", write_model(model, f"{CONFIG}{section}\n"))


def test_rows_are_pruned_by_the_model_s_own_weights(model):
    config = write_model(model, CONFIG + "[weight]\nT= 0 0 -1 0\n")
    kept = annotate(model, "bank", config, output="own-weights", keep=1)[1]
    assert [target for _, target in kept] == ["de cette rive"]


@pytest.mark.parametrize(
    ("limit", "kept"), [("", 60), ("table-limit=0", 71), ("table-limit=5", 15)]
)
def test_the_table_s_own_limit_decides_how_many_rows_stay(model, limit, kept):
    rows = "".join(f"bank ||| rive {n} ||| 1 1 0.5 1 ||| 0-0\n" for n in range(71))
    config = write_model(model, CONFIG.replace("=pt", f"=many {limit}"), many=rows)
    assert len(annotate(model, "bank", config, output="limited")[1]) == kept


def test_a_phrase_longer_than_moses_default_is_kept(model):
    phrase = " ".join(["bank"] * 25)
    config = write_model(
        model, CONFIG.replace("=pt", "=long"), long=f"{phrase} ||| rive ||| 1 1 1 1 ||| 0-0\n"
    )
    assert len(annotate(model, f"{phrase} bank", config, output="long-out")[1]) == 2


def test_a_second_table_without_a_phrase_of_the_text(model):
    second = "PhraseDictionaryMemory name=U num-features=4 path=second\n"
    config = write_model(model, CONFIG + second, second="far ||| loin ||| 1 1 1 1 ||| 0-0\n")
    assert len(annotate(model, "bank", config, output="two")[1]) == 3


def test_no_token_s_number_is_also_a_word(model):
    text, _ = annotate(model, "bank 0000002 0000001")
    words, numbers = zip(*(token.split("|") for token in text.split()), strict=True)
    assert not set(words) & set(numbers)


def test_an_unknown_word_gets_no_number_where_moses_would_copy_it(model):
    config = write_model(model, CONFIG + "[output-factors]\n0\n1\n")
    assert annotate(model, "bank zebra", config, output="hidden")[0] == "bank|0000000 zebra|UNK\n"


def test_raw_text_for_a_lowercased_model_is_refused(model):
    with pytest.raises(mtplug.InputError, match="text:1: the table lacks 'Call' but has 'call'"):
        annotate(model, "Call the river bank.\n")


@pytest.mark.parametrize(
    "pairs",
    [
        [(target, source, "0-0 1-1 2-2") for source, target, _ in TRAINING],
        [("the river bank", "das fluss ufer", "0-0 1-1 2-2")],
    ],
    ids=["reversed", "German"],
)
def test_a_model_of_other_languages_is_refused(model, tmp_path, pairs):
    other = model.with_name("other")
    mtplug.train_context(*write_training(tmp_path, pairs * 30), other)
    with pytest.raises(mtplug.InputError, match="knows hardly any"):
        annotate(other, "call the river bank\n")
