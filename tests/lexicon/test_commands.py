import json

import pytest

from mtplug.cli import _lexicon_editing
from mtplug.lexicon import PROPERTIES, load_lexicon
from mtplug.tagging.curation.reviewing import REASONS

SMALL = "lemma\ttransitive\tseparable\ncall off\t\t\ngive up\tyes\tyes\ngo back\t\t\n"
TEXT = (
    "they called the meeting off .\nwe will call it off .\nshe gave up .\nnothing here .\n"
    "he went straight back .\nshe went straight back .\n"
    "they picked it up .\nshe picked them up .\n"
)


@pytest.mark.parametrize(
    ("query", "lemma"),
    [("GAVE UP", "give up"), ("gave it up", "give up"), ("puts up with", "put up with")],
)
def test_lookup_takes_any_form(cli, query, lemma):
    (found,) = json.loads(cli("lexicon", "lookup", *query.split(), "--json").stdout)
    assert found["lemma"] == lemma
    assert found["evidence"]["idiomatic"][0]["basis"] == "model-reviewed"


def test_lookup_shows_senses(cli):
    assert "cancel (transitive; model-labelled)" in cli("lexicon", "lookup", "call", "off").stdout


def test_check_finds_a_slip_that_takes_over_a_verb(cli, write):
    assert ":5: 'cal off' shares" in cli("lexicon", "check", write("l", SMALL + "cal off\n")).stdout


def test_lookup_of_a_verb_alone_and_of_nothing(cli):
    assert {"give in", "give up"} < set(cli("lexicon", "lookup", "given").stdout.splitlines())
    assert cli("lexicon", "lookup", "blick on").exit_code == 1


def test_check_reports_every_problem_by_line(cli, write):
    path = write("l.tsv", SMALL + "give up\tperhaps\t2\ndie down\tno\tyes\nwalk\n")
    result = cli("lexicon", "check", path)
    assert result.exit_code == 1
    assert [line.split(":")[1] for line in result.stdout.splitlines()] == list("55567")
    assert cli("lexicon", "check", write("l.tsv", SMALL)).exit_code == 0


def test_diff(cli, write):
    new = SMALL.replace("yes\tyes", "yes\t").replace("go back", "go on")
    assert cli("lexicon", "diff", write("a", SMALL), write("b", new)).stdout == (
        "give up\tseparable\tyes\tunknown\ngo back\tremoved\ngo on\tadded\n"
    )


def test_export(cli, write):
    export = ["lexicon", "export", "--lexicon", write("l", SMALL)]
    assert cli(*export).stdout == "call off\ngive up\ngo back\n"
    assert "gave up\n" in (forms := cli(*export, "--only", "separable", "--forms").stdout)
    assert "call" not in forms


def test_coverage_of_text_and_of_a_table(cli, write):
    coverage = ["lexicon", "coverage", "--lexicon", write("l", SMALL)]
    report = json.loads(cli(*coverage, "--json", write("text", TEXT)).stdout)
    assert (report["lines"], report["commonest_listed"]["call off"]) == (8, 2)
    assert report["commonest_unlisted"] == {"pick up": 2}
    table = "gave up ||| a ||| 1\ngave up ||| b ||| 1\ncat ||| give up ||| 1"
    assert "Rows with an entry: 2 of 3" in cli(*coverage, write("table", table)).stdout
    assert "0 of 0" in cli(*coverage, write("empty", "")).stdout


def test_proposals_and_split_uses_go_into_a_build(cli, write, tmp_path):
    small, text, proposals = write("l", SMALL), write("text", TEXT), tmp_path / "new.tsv"
    cli("lexicon", "propose", text, "--lexicon", small, "-o", proposals)
    assert proposals.read_text().splitlines()[1:] == [
        "pick up\tyes\t2\t2\t7: they picked it up . // 8: she picked them up ."
    ]
    sources = ["--extend", small, "--table", proposals, "--corpus", text]
    assert "4 entries" in cli("lexicon", "build", *sources, "-o", tmp_path / "out").stderr
    lexicon = load_lexicon(tmp_path / "out")
    assert lexicon.get("call off").evidence[2] == "corpus/split=yes"
    assert lexicon.get("go back").separable is None
    assert lexicon.get("pick up").separable


def test_a_build_needs_a_source(cli, tmp_path):
    assert "nothing to build from" in cli("lexicon", "build", "-o", tmp_path / "out").stderr


def test_coverage_of_a_table_without_blanks_around_its_bars(cli, write):
    table = write("pt", "house|||call off|||1\ncall off|||x|||1\n")
    report = json.loads(cli("lexicon", "coverage", table, "--json").stdout)
    assert (report["input"], report["listed_uses"]) == ("table", 1)


def test_the_commands_offer_the_librarys_choices():
    assert _lexicon_editing.PROPERTIES == PROPERTIES
    (only,) = (option for option in _lexicon_editing.review.params if option.name == "only")
    assert tuple(only.type.choices) == REASONS
