import csv
import json
from pathlib import Path

import pytest

from mtplug.evaluation import (
    Runs,
    score,
    sentence_records,
    verdict_records,
    write_report,
    write_sentences,
    write_verdicts,
)
from mtplug.support.errors import InputError


@pytest.fixture
def report(texts, tagger):
    systems = {"base": texts.literal, "new": Runs(texts.better, texts.reference)}
    settings = {"source": texts.source, "alignment": texts.alignment, "tagger": tagger}
    return score(systems, [texts.reference], **settings, samples=0)


def test_a_verdict_has_its_words_and_their_offsets(report):
    first = [one for one in verdict_records(report) if one["line"] == 1]
    assert [(one["system"], one["run"], one["adequate"]) for one in first] == [
        ("base", 1, False),
        ("new", 1, True),
        ("new", 2, True),
    ]
    assert first[1]["source_words"] == ["called", "off"]
    assert (first[1]["output_words"], first[1]["output_offsets"]) == (["annulent"], [[4, 12]])
    for sentence in sentence_records(report):
        for one in sentence["verdicts"]:
            lines = sentence | {"reference": sentence["references"][one["reference"] - 1]}
            for side in ("source", "reference", "output"):
                found = [lines[side][start:end] for start, end in one[f"{side}_offsets"]]
                assert found == one[f"{side}_words"]


@pytest.mark.parametrize(
    ("key", "metric"), [("adequate", "pv_adequacy"), ("accurate", "pv_accuracy")]
)
def test_the_verdicts_add_up_to_the_score(report, key, metric):
    for system in report.systems:
        own = [one[key] for one in verdict_records(report) if one["system"] == system.name]
        share = own.count(True) / (len(own) - own.count(None))
        assert 100 * share == pytest.approx(system.metrics[metric].value)


def test_the_files_hold_the_records(report, tmp_path):
    write_sentences(report, tmp_path / "sentences.jsonl")
    lines = (tmp_path / "sentences.jsonl").read_text().splitlines()
    assert list(map(json.loads, lines)) == list(sentence_records(report))
    write_verdicts(report, tmp_path / "verdicts.CSV")
    rows = csv.DictReader((tmp_path / "verdicts.CSV").read_text().splitlines())
    assert [(row["lemma"], json.loads(row["source_offsets"])) for row in rows] == [
        (one["lemma"], one["source_offsets"]) for one in verdict_records(report)
    ]


def test_a_formula_stays_text_in_a_sheet(tmp_path):
    write_sentences(score({"=a": ['=cmd,"x"']}, [["b"]]), tmp_path / "scores.csv")
    [row] = csv.DictReader((tmp_path / "scores.csv").read_text().splitlines())
    assert (row["system"], row["output"]) == ("'=a", '\'=cmd,"x"')


def test_the_command_streams_the_sentences(cli, files):
    printed = cli("score", "literal", "better", "-r", "reference", "--ter", "--sentences", "-")
    records = list(map(json.loads, printed.stdout.splitlines()))
    assert [(one["system"], one["line"]) for one in records[:2]] == [("literal", 1), ("better", 1)]
    assert [one["ter"] for one in records[:2]] == [40, 0]


@pytest.mark.parametrize("write", [write_report, write_sentences, write_verdicts])
@pytest.mark.parametrize("name", ["alignment", "source", "literal"])
def test_no_writer_replaces_what_the_report_was_made_from(files, tagger, write, name):
    before = Path(name).read_text()
    report = score("literal", ["reference"], source="source", alignment="alignment", tagger=tagger)
    with pytest.raises(InputError, match="overwrite an input"):
        write(report, name)
    assert Path(name).read_text() == before
