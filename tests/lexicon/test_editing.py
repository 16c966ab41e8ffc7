from concurrent.futures import ThreadPoolExecutor

import pytest

from mtplug.lexicon import load_lexicon
from mtplug.lexicon.overrides import read_overrides, record_decisions
from mtplug.support.errors import InputError

SMALL = (
    "lemma\ttransitive\tidiomatic\ncall off\tyes\tyes\nlook after\tyes\tyes\ncarry in\tyes\tno\n"
)


@pytest.fixture
def edit(cli, write, build, tmp_path):
    """Run a command that keeps built.tsv up to date."""
    build(extend=write("small.tsv", SMALL))
    files = ["--overrides", tmp_path / "overrides.tsv", "-o", tmp_path / "built.tsv"]
    return lambda command: cli("lexicon", *command.split(), *files)


def test_add_change_and_remove_survive_a_rebuild(edit, build, tmp_path):
    for command in ("add ssh into --senses access", "change carry in --idiomatic yes"):
        assert edit(command).exit_code == 0
    assert edit("remove look after").exit_code == 0
    kept = load_lexicon(tmp_path / "built.tsv")
    assert [entry.lemma for entry in kept] == ["call off", "carry in", "ssh into"]
    assert kept.get("carry in").idiomatic
    assert kept.get("ssh into").senses[0].equivalents == ("access",)
    rebuilt = build(extend=tmp_path / "small.tsv", overrides=tmp_path / "overrides.tsv")
    assert rebuilt.sha256 == kept.sha256


def test_a_removal_lasts_through_extending_until_it_is_taken_back(edit, build, write, tmp_path):
    edit("remove look after")
    extended = build(extend=write("old.tsv", (tmp_path / "built.tsv").read_bytes()))
    assert [entry.lemma for entry in extended.removed] == ["look after"]
    edit("add look after")
    assert load_lexicon(tmp_path / "built.tsv").get("look after").idiomatic


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("add cal off", "but has 'call off'"),
        ("add called off", "but has 'call off'"),
        ("add call of", "but has 'call off'"),
        ("add call off", "already"),
        ("change carry ni --idiomatic yes", "but has 'carry in'"),
        ("change call off --separable yes --transitive no", "contradiction"),
        ("remove lok after", "but has 'look after'"),
        ("remove blick on", "--confirm"),
    ],
)
def test_a_slip_changes_nothing(edit, tmp_path, command, message):
    before = (tmp_path / "built.tsv").read_bytes()
    assert message in edit(command).stderr
    assert (tmp_path / "built.tsv").read_bytes() == before
    assert not (tmp_path / "overrides.tsv").exists()


@pytest.mark.parametrize("row", ["cal off,yes,", "lok after,,yes"])
def test_a_slip_in_the_overrides_stops_a_build_unless_it_is_confirmed(write, build, row):
    small, text = write("small", SMALL), f"lemma,idiomatic,remove,confirmed\n{row}"
    with pytest.raises(InputError, match=r"o:2: .* looks like a slip"):
        build(extend=small, overrides=write("o", text))
    lexicon = build(extend=small, overrides=write("o", text + ",yes"))
    assert len(lexicon) + len(lexicon.removed) == 4


def test_removing_what_no_source_lists_is_reported(cli, write):
    files = ["--extend", write("l", SMALL), "--overrides", write("o", "lemma,remove\nblick on,y")]
    assert "No source lists 'blick on'" in cli("lexicon", "build", *files, "-o", "-").stderr


def test_an_edited_lexicon_is_not_replaced(edit, write):
    own = write("built.tsv", SMALL + "# my note\n")
    assert "could lose your edits" in edit("remove call off").stderr
    assert own.read_text().endswith("# my note\n")


def test_a_decision_leaves_the_rest_of_the_file_as_it_was(write):
    text = '\ufeffMine\r\nLemma;Note\r\n# why\r\ncall off;"two\r\nlines"\r\ngo on;  as typed'
    path = write("o.csv", text)
    record_decisions(path, {"call off": {"idiomatic": "no"}, "give up": {"idiomatic": "yes"}})
    assert path.read_bytes().decode() == (
        '\ufeffMine\r\nLemma;Note;idiomatic\r\n# why\r\ncall off;"two\r\nlines";no\r\n'
        "go on;  as typed\r\ngive up;;yes\r\n"
    )


def test_decisions_made_at_once_are_all_kept(tmp_path):
    lemmas, path = [f"{letter}ix up" for letter in "abcdefghijklmnop"], tmp_path / "o.tsv"
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda lemma: record_decisions(path, {lemma: {"remove": "yes"}}), lemmas))
    assert sorted(read_overrides(path).rows) == lemmas
