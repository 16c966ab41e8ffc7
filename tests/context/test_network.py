import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mtplug
from mtplug.context import load_context_model
from mtplug.context.network.pairs import Pairs, read_pairs
from mtplug.context.network.pieces import english_stem
from mtplug.context.network.training import train_network
from mtplug.context.rows import numbers
from mtplug.context.stage import ContextStage
from mtplug.io import archives

TRAINING = [
    ("they called the whole meeting off", "ils annulent toute la réunion", "0-0 1-1 2-3 3-2 4-4"),
    ("they called the whole team", "ils appellent toute la équipe", "0-0 1-1 2-3 3-2 4-4"),
    ("the river bank", "la rive rivière", "0-0 1-2 2-1"),
    ("the savings bank", "la banque épargne", "0-0 1-2 2-1"),
]
#: Each of these is rare enough to count as a word with a meaning.
FILLER = [("the team " * 20, "la équipe " * 20, " ".join(f"{n}-{n}" for n in range(40)))] * 6
RARE = [("they postponed the meeting", "ils reportent la réunion", "0-0 1-1 2-2 3-3")]
TABLE = {
    "bank": ["banque", "rive"],
    "called": ["appellent"],
    "meeting": ["réunion"],
    "off": ["éteint"],
    "put": ["mettent"],
    "river": ["rivière"],
    "savings": ["épargne"],
    "the": ["la"],
    "they": ["ils"],
    "whole": ["toute"],
    "zig zag": ["zigzag"],
}


def lookup(phrase):
    pairs = [f"{phrase.decode()} ||| {target} |||" for target in TABLE.get(phrase.decode(), ())]
    return (
        "".join(f"{pair} 1 1 0.5 1 ||| 0-0\n" for pair in pairs).encode(),
        "".join(f"{pair} 0.7 0.2 0.1\n" for pair in pairs).encode(),
    )


def train(folder, tagger, budget=20_000, pairs=(TRAINING + FILLER + RARE) * 2):
    paths = [folder / name for name in ("en", "fr", "align")]
    for path, lines in zip(paths, zip(*pairs, strict=True), strict=True):
        path.write_text("".join(f"{line}\n" for line in lines))
    return train_network(*paths, folder / "network", tagger=tagger, budget=budget)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    folder = tmp_path_factory.mktemp("network")
    train(folder, mtplug.Tagger())
    return folder / "network"


@pytest.fixture(scope="module")
def stage(path):
    return ContextStage(path)


def rows_of(stage, made, sentence=0):
    """For each word of a sentence, its own rows' targets with their new values by column."""
    found = {name: {} for name in made.input[sentence].split()}
    for row in made.table.decode().splitlines():
        source, target, scores, _ = map(str.strip, row.split("|||"))
        values = (math.log(float(score)) for score in scores.split()[4:])
        found.get(source, {})[target] = dict(zip(stage.columns, values, strict=True))
    return list(found.values())


def test_the_sentence_decides_between_translations(tmp_path):
    stage = ContextStage(train(tmp_path, None, 10_000, TRAINING[2:] * 10))
    made = stage.build(["the river bank", "the savings bank"], lookup)
    for sentence, right, wrong in ((0, "rive", "banque"), (1, "banque", "rive")):
        bank = rows_of(stage, made, sentence)[2]
        assert bank[right]["choice"] > bank.get(wrong, {"choice": -99})["choice"] + 1


def test_a_split_verb_is_offered_its_translation_and_its_particle_none(stage):
    made = stage.build(["they called the whole meeting off"], lookup)
    _, verb, *_, particle = rows_of(stage, made)
    assert max(verb, key=lambda target: verb[target]["choice"]) == "annulent"
    assert particle[""]["dropped"] == pytest.approx(1, abs=1e-3)
    assert b"||| annulent ||| 0.7 0.2 0.1\n" in made.reordering


def test_an_unseen_verb_borrows_from_its_equivalent(stage):
    assert "reportent" in rows_of(stage, stage.build(["they put the meeting off"], lookup))[1]


def test_without_phrasal_verbs_nothing_is_offered(tmp_path):
    blind = ContextStage(train(tmp_path, None, budget=2000))
    made = blind.build(["they called the whole meeting off"], lookup)
    assert [list(rows) for rows in rows_of(blind, made)[1::4]] == [["appellent"], ["éteint"]]


def test_the_second_pass_prefers_the_target_s_own_order(stage):
    (rescorer,) = stage.build(["the river bank"], lookup).rescorers
    right, wrong = rescorer.scores(["la rive rivière", "la rivière rive"])
    assert (right > wrong).all()
    assert rescorer.sources("la rive rivière") == [[0], [2], [1]]


WORDS = st.sampled_from([*" ".join(TABLE).split(), "zebra"])


@settings(max_examples=25)
@given(st.lists(st.lists(WORDS, max_size=7).map(" ".join), min_size=1, max_size=4))
def test_a_sentence_s_rows_do_not_depend_on_its_batch(stage, lines):
    together = stage.build(lines, lookup)
    sources = [row.partition(b"|||")[0] for row in together.table.splitlines()]
    assert sources.count(b"zig zag ") <= 1
    for number, line in enumerate(lines):
        assert rows_of(stage, together, number) == rows_of(stage, stage.build([line], lookup))
        names = zip(line.split(), together.input[number].split(), strict=True)
        assert all((word == name) == (word not in TABLE) for word, name in names)


@pytest.mark.parametrize(
    ("links", "binds", "verb", "particle"),
    [
        ([(0, 0), (1, 0)], 0, [1], []),
        ([(1, 2)], 0, [3], []),
        ([(0, 0), (1, 2)], 1, [1, 2, 3], []),
        ([(0, 0), (1, 2)], 0, [1], [3]),
        ([(0, 0), (2, 1), (1, 2)], 1, [1], [3]),
    ],
    ids=["shared", "unaligned verb", "unaligned between", "preposition", "verb bracket"],
)
def test_the_verb_takes_over_its_particle_s_words(links, binds, verb, particle):
    pairs = Pairs(*map(numbers, ([0], [3], [3], [1, 2, 3], [len(links)], links)))
    options, _ = read_pairs(pairs, numbers([(0, 0), (1, binds), (0, 0)]), np.zeros(4, bool))
    assert [[word for word in option if word] for option in options[:2]] == [verb, particle]


@pytest.mark.parametrize(
    "forms",
    ["cancel cancels cancelled", "take took taking", "carry carries carried", "stop stopped"],
)
def test_a_verb_s_forms_share_a_stem(forms):
    assert len(set(map(english_stem, forms.split()))) == 1


def test_a_model_may_allow_longer_phrases_than_moses_default(stage):
    phrase = " ".join(["long"] * 25)
    row = f"{phrase} ||| rive ||| 1 1 1 1 ||| 0-0\n".encode()
    made = stage.build([phrase], lambda asked: (row * (asked.decode() == phrase), b""), 30)
    assert made.table.startswith(f"{phrase} ||| rive".encode())


def test_training_is_seeded(tmp_path):
    assert train(tmp_path, None, 500).sha256 == train(tmp_path, None, 500).sha256


def test_arrays_that_do_not_fit_are_refused(path, tmp_path):
    arrays = {name: array for name, array in np.load(path).items() if name != "header"}
    record = load_context_model(path).record
    short = arrays | {"words": arrays["words"][:3]}
    (tmp_path / "file").write_bytes(archives.pack("context", 2, short, record=record))
    with pytest.raises(mtplug.InputError, match="damaged"):
        load_context_model(tmp_path / "file")


def test_a_network_does_not_annotate(path):
    with pytest.raises(mtplug.InputError, match="mtplug export"):
        mtplug.Context(path, path.with_name("en"))
