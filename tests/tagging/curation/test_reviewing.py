import csv

import pytest

from mtplug.lexicon import LexiconEditor, load_lexicon
from mtplug.tagging import Tagger

LEXICON = """lemma\ttransitive\tidiomatic\tidiomatic_source
give up\tyes\tyes
call off\tyes\tyes\ta/table=yes b/table=no
wake up\tyes\tyes
"""
TEXT = "she gave up .\n" * 9 + "they called it off .\n" * 2 + "we can ssh into the host .\n" * 3


@pytest.fixture
def review(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "base.tsv").write_text(LEXICON)
    (tmp_path / "text").write_text(TEXT)
    return lambda *options, **more: cli("lexicon", "review", "--lexicon=base.tsv", *options, **more)


def current():
    return LexiconEditor("overrides.tsv", "base.tsv").current


def fill(**changes):
    with open("sheet.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    with open("sheet.csv", "w", newline="") as file:
        writer = csv.DictWriter(file, rows[0], delimiter=";")
        writer.writeheader()
        writer.writerows(row | changes.get(row["lemma"].split()[0], {}) for row in rows)
    return rows


def test_decisions_are_kept_at_once_and_not_asked_again(review):
    first = review("text", stdin="d\ny\n")  # The input ends at the second question.
    assert "give up: unchecked, 9 use(s)" in first.stderr
    assert "1: she gave up ." in first.stderr
    assert current().get("give up").idiomatic is False
    second = review("text", "-o", "new.tsv", stdin="n\nb\ny\ny\n")
    assert "give up" not in second.stderr
    assert len(load_lexicon("new.tsv")) == 4
    assert "nothing left" in review("text").stderr


def test_a_removed_verb_is_not_tagged_as_unlisted(review):
    review("text", stdin="n\n")
    assert Tagger(current()).tag("she gave up .") == []


def test_a_sheet(review):
    review("text", "--sheet", "sheet.csv")
    rows = fill(give={"idiomatic": "NO", "senses": "quit"}, ssh={"decision": "remove"})
    assert [(row["lemma"], row["reason"]) for row in rows] == [
        ("give up", "unchecked"),
        ("call off", "conflict"),
        ("ssh into", "proposal"),
    ]
    assert "may hold decisions" in review("text", "--sheet", "sheet.csv").stderr
    assert "2 decision(s)" in review("--apply", "sheet.csv").stderr
    entry = current().get("give up")
    assert (entry.idiomatic, entry.senses[0].equivalents) == (False, ("quit",))
    assert review("text", "--sheet", "-").stdout.count("\n") == 2


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"decision": "maybe"}, "the decision is 'maybe'"),
        ({"lemma": "cal off"}, "'cal off' looks like a slip"),
        ({"transitive": "no", "separable": "yes"}, "a contradiction"),
    ],
)
def test_a_faulty_sheet_records_nothing(review, tmp_path, change, message):
    review("text", "--sheet", "sheet.csv")
    fill(give={"decision": "keep"}, call=change)
    assert f"sheet.csv:3: {message}" in review("--apply", "sheet.csv").stderr
    assert not (tmp_path / "overrides.tsv").exists()
