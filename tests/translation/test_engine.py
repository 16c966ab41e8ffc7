import json
import math
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.context import train_context
from mtplug.moses import MosesConfig, read_weights
from mtplug.support.errors import InputError
from mtplug.translation.engine.answers import Phrase, read_answer
from mtplug.translation.engine.assembly import lack_for_context, suits_moses2
from mtplug.translation.engine.decoder import Answer, Decoder
from mtplug.translation.engine.engine import Engine
from mtplug.translation.engine.probing import binarise
from mtplug.translation.engine.second_pass import SecondPass
from mtplug.translation.engine.sentences import LONGEST_PART, Sentence, is_well_nested
from mtplug.translation.engine.ties import untie
from mtplug.translation.system import CONTEXT

SPLIT = "they called the meeting off ."
XML = "[xml-input]\nexclusive\n"


def written(system, folder, *lines):
    """The decoder's input, and the fields of its phrase table's rows."""
    with Engine(system) as engine:
        engine.write_batch(lines, folder)
    rows = (folder / "table.0").read_text(encoding="utf-8").splitlines()
    return (folder / "input.txt").read_text().splitlines(), [row.split(" ||| ") for row in rows]


@pytest.mark.parametrize(
    ("rewrite", "expected"),
    [
        (None, SPLIT),
        ("moved", "they called off the meeting ."),
        ("joined", "they called_off the meeting ."),
    ],
)
def test_the_decoder_gets_the_rewritten_line_and_its_rows(make_system, tmp_path, rewrite, expected):
    lines, rows = written(make_system(rewrite=rewrite), tmp_path, SPLIT)
    assert lines == [expected]
    assert {word for row in rows for word in row[0].split()} == set(expected.split())


def test_markup_stays_with_its_words(make_system, tmp_path):
    line = 'they called the <n translation="a b">meeting</n> off . <wall/>'
    lines, _ = written(make_system(XML, rewrite="moved"), tmp_path, line)
    assert lines == ['they called off the <n translation="a b">meeting</n> .<wall/>']


def test_static_columns_come_from_the_one_index(make_system, tmp_path):
    _, rows = written(make_system(columns=["present"]), tmp_path, "they called off")
    present = {row[0]: math.log(float(row[2].split()[4])) for row in rows}
    assert present == pytest.approx({"called": 0, "called off": 1, "off": 0, "they": 0}, abs=1e-3)
    weights = read_weights(MosesConfig.read(tmp_path / "moses.ini"))
    assert weights["TranslationModel0"][4:] == ["0"]


def test_context_rows_follow_static_columns_and_keep_markup(make_system, tmp_path):
    for name, line in {"en": "they called", "fr": "ils appellent", "points": "0-0 1-1"}.items():
        (tmp_path / name).write_text(f"{line}\n" * 30)
    train_context(*(tmp_path / name for name in ("en", "fr", "points", "context")))
    system = make_system(XML, {CONTEXT: tmp_path / "context"}, columns=["present", "context"])
    lines, rows = written(system, tmp_path, "<zone>they called off</zone> zork")
    weights = read_weights(MosesConfig.read(tmp_path / "moses.ini"))["TranslationModel0"]
    assert {len(row[2].split()) for row in rows} == {len(weights)} != {5}
    assert lines[0].startswith("<zone>")
    assert lines[0].endswith("</zone> zork")
    with Engine(system) as engine:
        assert [line.words for line in engine.translate(["they zork"])] == [["ils", "zork"]]


def test_any_batching_gives_the_same_lines(make_system):
    lines = [SPLIT, "", "zork", " ".join([SPLIT] * 50), ""]
    system = make_system(rewrite="moved")
    with Engine(system, threads=1) as one, Engine(system, threads=3) as three:
        together = [line.words for line in three.translate(lines)]
        assert together == [next(one.translate([line])).words for line in lines]
    assert together[:3] == [["ils", "annulent", "la", "réunion", "."], [], ["zork"]]
    assert together[3:] == [together[0] * 50, []]


def test_several_runs_share_rows_but_each_has_its_own_weights(make_system, tmp_path, monkeypatch):
    system, runs, run = make_system(), [tmp_path / weight for weight in "123"], Decoder.run
    for tuned in runs:
        tuned.mkdir()
        ini = (system / "moses.ini").read_text().replace("LR= 0.3", f"LR= {tuned.name}")
        (tuned / "moses.ini").write_text(ini)

    def showing_the_weight(decoder, folder, *arguments):
        weight = read_weights(MosesConfig.read(folder / "moses.ini"))["LR"][0]
        answer = run(decoder, folder, *arguments)
        return answer._replace(output=answer.output.replace(b"ils", weight.encode()))

    monkeypatch.setattr(Decoder, "run", showing_the_weight)
    with Engine(system, threads=2, tuned=runs) as engine:
        found = list(engine.translate_by_each(["they", "", "the they"], False, None))
    texts = [[" ".join(one.words) for one in line] for line in found]
    assert texts == [["1", "2", "3"], ["", "", ""], ["la 1", "la 2", "la 3"]]


@pytest.mark.parametrize(
    ("word", "reason"), [("kaboom", "out of memory"), ("vanish", "2 lines for 3")]
)
def test_a_failing_decoder_names_the_line(make_system, word, reason):
    with (
        Engine(make_system(), threads=1) as engine,
        pytest.raises(InputError, match=f"a:3: .*{reason}"),
    ):
        list(engine.translate(["they", "", f"the {word}", "they"], path="a"))


pieces = st.sampled_from(["a", ",", ".", "<z>b c</z>", "<wall/> d"])


@given(st.lists(pieces, max_size=60), st.integers(1, 12))
def test_a_long_line_is_cut_outside_markup_and_loses_nothing(line, times):
    whole = Sentence.parse(" ".join(line * times), xml=True)
    parts = [part.marked_up(part.words) for part in whole.parts()]
    assert " ".join(parts) == whole.marked_up(whole.words)
    assert all(is_well_nested(part) and len(part.split()) <= LONGEST_PART for part in parts)


def test_a_charts_word_alignment_is_read_as_phrases(tmp_path):
    (tmp_path / "alignments").write_text("1-2 2-2 \n")
    (phrases,) = read_answer(Answer(b"x y\n", None), [Sentence(["a", "b"])], tmp_path)
    assert phrases == [Phrase(["x"], ()), Phrase(["y"], [0, 1])]


def test_equal_rows_get_slightly_different_scores():
    table = b"".join(b"a ||| %d ||| 0.5 0.25 ||| 0-0\n" % n for n in range(5))
    rows = untie(table, "T", {"T": ["0.1", "-0.9"]}, bare=False).splitlines()
    first, second = zip(*(map(float, row.split(b"|||")[2].split()) for row in rows), strict=True)
    assert set(first) == {0.5}
    assert len(set(second)) == 5
    assert second == pytest.approx([0.25] * 5, rel=1e-3)
    assert all(row.endswith(b" ||| 0-0") for row in rows)


@pytest.mark.parametrize(("weights", "winner"), [([1, 0], "a"), ([-1, 0], "b c"), ([1, 2], "b c")])
def test_a_second_pass_weighs_features_and_its_own_score(weights, winner):
    lists = b"0 ||| a ||| F= 0 G= 1 1 ||| 0\n0 ||| b c ||| F= -1 G= 1 1 ||| -1\n"
    second = SecondPass(2, {"F": weights[:1], "Rescorer": [weights[1], 0]})
    rescorers = [SimpleNamespace(scores=lambda found: np.array([[len(w), 0] for w in found]))]
    assert second.winners(lists, rescorers, {"F": ["1"]}) == {0: winner.split()}


@pytest.mark.parametrize(
    ("more", "fast", "lack"),
    [
        ("", True, None),
        (XML, False, None),
        ("[search-algorithm]\n3\n", False, "hierarchical"),
        ("[feature]\nPhraseDictionaryMemory num-features=1 path=t\n", False, "one phrase table"),
        ("[feature]\nLexicalReordering path=binary\n", False, "one of them is binary"),
        ("[feature]\nOpSequenceModel\n", False, "without OpSequenceModel"),
    ],
)
def test_what_a_model_can_do(tmp_path, more, fast, lack):
    (tmp_path / "t").touch()
    ini = f"[feature]\nPhraseDictionaryMemory name=T num-features=1 path=t\n[weight]\nT= 1\n{more}"
    config = MosesConfig(ini, tmp_path / "moses.ini")
    assert suits_moses2(config) == fast
    assert lack in lack_for_context(config) if lack else lack_for_context(config) is None


def test_a_models_own_input_output_and_server_settings_are_dropped(make_system):
    system = make_system("[input-file]\nx\n[server]\n1\n[server-port]\n8080\n[n-best-list]\nx\n5\n")
    assert MosesConfig.read(system / "moses.ini").sections == ["feature", "weight"]
    assert json.loads((system / "system.json").read_text())["version"] == 1


def test_reordering_scores_join_the_rows_of_a_probing_table(make_system, tmp_path):
    written(make_system(program="moses2"), tmp_path, "they called")
    (tmp_path / "table.1").write_text("they ||| ils ||| 0.1 0.9\n")
    (tmp_path / "binariser").write_text('#!/bin/sh\ncp "$2" "$4"\n')
    (tmp_path / "binariser").chmod(0o755)
    binarise(config := MosesConfig.read(tmp_path / "moses.ini"), tmp_path, tmp_path / "binariser")
    rows = [row.split(" ||| ") for row in (tmp_path / "probing").read_text().splitlines()]
    assert [(row[0], row[6]) for row in rows] == [
        ("called", "{{LexRO 1 1}}"),
        ("they", "{{LexRO 0.1 0.9}}"),
    ]
    assert b"ProbingPT name=TranslationModel0" in bytes(config)
