import csv
import json
from pathlib import Path

import pytest

from mtplug.evaluation import export_sheet, read_judgements
from mtplug.support.errors import InputError

VERDICTS = {"appellent": "incorrect", "donné": "i", "donnons": "Incorrect ", "prend": "A"}


@pytest.fixture
def export(texts, tagger, files):
    def run(name="sheet.csv", **settings):
        systems = {"literal": texts.literal, "better": texts.better}
        export_sheet(systems, [texts.reference], texts.source, name, tagger=tagger, **settings)
        with open(name, encoding="utf-8-sig", newline="") as file:
            return list(csv.DictReader(file))

    return run


def judged(rows):
    for row in rows:
        marks = (mark for word, mark in VERDICTS.items() if word in row["translation"].split())
        yield row | {"judgement": next(marks, "good")}


def save(name, rows, encoding="utf-8", title="", **dialect):
    rows = list(rows)
    with open(name, "w", encoding=encoding, newline="") as file:
        file.write(title)
        csv.writer(file, **dialect).writerows(
            [map(str.title, rows[0]), *(r.values() for r in rows)]
        )
    return name


def shares(found):
    return {one.name: [e.value for e in one.metrics.values()] for one in found.systems}


def test_the_sheet_is_blind_shuffled_and_asks_nothing_twice(export):
    rows = export()
    assert len(rows) == 7
    assert not {"literal", "better"} & set(Path("sheet.csv").read_text().replace('"', " ").split())
    assert "they [[called]] the meeting [[off]] ." in {row["source"] for row in rows}
    assert rows == export("again.csv")
    assert [r["translation"] for r in rows] != [
        r["translation"] for r in export("other.csv", seed=2)
    ]
    assert len({row["source"] for row in export("few.csv", size=2)}) == 2


def test_a_formula_stays_text(export, texts):
    texts.better[0] = " =1+1"
    assert "'=1+1" in {row["translation"] for row in export()}


@pytest.mark.parametrize(
    "saving",
    [{}, {"delimiter": ";", "encoding": "cp1252"}, {"delimiter": "\t", "title": "Ana\n\n"}],
)
def test_shares_survive_a_spreadsheet(export, saving):
    rows = sorted(judged(export()), key=lambda row: row["translation"])
    found = read_judgements([save("sheet.csv", rows, **saving)])
    assert shares(found) == {"literal": [0.25, 0, 0.75], "better": [0.5, 0.25, 0.25]}


def test_a_verb_counts_only_once_judged_for_every_system(export):
    rows = [row for row in judged(export()) if "prend" not in row["translation"]]
    found = read_judgements([save("sheet.csv", rows)])
    assert (found.judged_pvs, found.pvs, shares(found)["literal"]) == (3, 4, [0, 0, 1])


def test_agreement(export):
    rows = export()
    sheets = [
        save(name, (row | {"judgement": mark} for row, mark in zip(rows, marks, strict=True)))
        for name, marks in (("a", "ggggiii"), ("b", "gggiiig"), ("c", "ggggiii"))
    ]
    found = read_judgements(sheets, "sheet.key.json").agreement
    assert [one.observed for one in found] == pytest.approx([5 / 7, 1, 5 / 7, 17 / 21])
    assert [one.kappa for one in found] == pytest.approx([5 / 12, 1, 5 / 12, 11 / 18])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"judgement": "maybe"}, "sheet.csv:2: cannot take 'maybe'"),
        ({"item": "pv000000-1"}, "sheet.csv:2: the key has no item"),
        ({"judgement": ""}, "no phrasal verb has been judged"),
    ],
)
def test_a_bad_sheet_is_refused(export, change, message):
    save("sheet.csv", [row | change for row in judged(export())])
    with pytest.raises(InputError, match=message):
        read_judgements(["sheet.csv"])


def test_no_judged_row_is_passed_over_in_silence(export):
    first, *others = ({"comment": "", **row} for row in judged(export()))
    save("sheet.csv", [first | {"comment": "#1 is odd"}, *others])
    with pytest.raises(InputError, match=f"sheet.csv:2: item {first['item']} is not"):
        read_judgements(["sheet.csv"])


def test_utf16_is_named_as_the_cause(export):
    with pytest.raises(InputError, match="UTF-16"):
        read_judgements([save("sheet.csv", judged(export()), "utf-16")])


@pytest.mark.parametrize("name", ["", ".", "x" * 300])
def test_a_path_that_names_no_file_is_refused(name):
    with pytest.raises(InputError, match="no key here"):
        read_judgements([name])


@pytest.mark.parametrize(
    ("key", "message"),
    [('{"version": 2}', "upgrade"), ("[1]", "not the key"), ("[" * 100_000, "not the key")],
    ids=["newer", "other", "nested"],
)
def test_a_bad_key_is_refused(export, key, message):
    export()
    Path("sheet.key.json").write_text(key)
    with pytest.raises(InputError, match=f"(?i){message}"):
        read_judgements(["sheet.csv"])


def test_the_commands_and_their_care_for_a_judged_sheet(cli, files):
    command = [
        "judge",
        "export",
        "literal",
        "better",
        "-r",
        "reference",
        "-s",
        "source",
        "-o",
        "s.csv",
    ]
    assert "Wrote 7 translations of 4 phrasal verbs" in cli(*command).stderr
    with open("s.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    save("s.csv", judged(rows))
    assert "exists already" in cli(*command).stderr
    assert json.loads(cli("judge", "report", "s.csv", "--json").stdout)["systems"][1]["good"] == 0.5
    assert "literal 0.25 0.00 0.75" in " ".join(cli("judge", "report", "s.csv").stdout.split())


def test_a_sheet_and_key_of_release_0_1_0_still_open(tmp_path):
    stored = Path(__file__).parents[2] / "fixtures/0.1.0/judging"
    with open(stored / "sheet.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    marked = (row | {"judgement": mark} for row, mark in zip(rows, "igg", strict=True))
    found = read_judgements([save(tmp_path / "ana.csv", marked)], stored / "sheet.key.json")
    assert shares(found) == {"base": [0.5, 0, 0.5], "new": [1, 0, 0]}
