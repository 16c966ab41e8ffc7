import json
import subprocess
import sys
from pathlib import Path

import pytest

from mtplug.evaluation import Runs, Table, render_report, score, write_report


@pytest.fixture
def report(texts, tagger):
    return score(
        {"literal": texts.literal, "better": texts.better},
        [texts.reference],
        source=texts.source,
        alignment=texts.alignment,
        tagger=tagger,
    )


def test_names_stay_text_in_latex_markdown_and_a_terminal():
    report = score({"[a]_b|\\input{x}%&$\n\x1b<i>": ["a"]}, [["a"]])
    escaped = r"{[}a]\_b\textbar{}\textbackslash{}input\{x\}\%\&\$  \textless{}i\textgreater{} &"
    assert escaped in render_report(report, "latex")
    assert r"| \[a\]\_b\|\\input{x}%\&\$  \<i\> |" in render_report(report, "markdown")
    assert "\x1b" not in render_report(report)


def test_the_table_has_the_published_columns(report):
    lines = [" ".join(line.split()) for line in render_report(report).splitlines()]
    assert lines.count("with PV without PV all split adjacent idiomatic compositional") == 2
    assert "segments 4 1 5 1 3 3 1" in lines
    assert "literal 33.3 0.0 50.0 0.0 100.0" in lines


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("r.json", "{"),
        ("r.md", "**"),
        ("r.TEX", "\\begin"),
        ("r.html", "<!DOCTYPE"),
        ("r", "Scores"),
    ],
)
def test_the_suffix_chooses_the_format_and_added_tables_follow(report, tmp_path, name, start):
    write_report(report, tmp_path / name, tables=[Table("Tuned weights", ["w"], [["0.125"]])])
    text = (tmp_path / name).read_text()
    assert text.startswith(start)
    assert "Tuned weights" in text
    assert "0.125" in text


def test_json_is_unrounded(cli, files):
    printed = json.loads(cli("score", "literal", "better", "-r", "reference", "--json").stdout)
    expected = score([Path("better")], [Path("reference")]).systems[0]
    assert [printed["systems"][1][key] for key in ("bleu", "nist")] == pytest.approx(
        [expected.bleu, expected.nist], rel=1e-12
    )


def test_plain_scoring_imports_nothing_heavy(files):
    command = [sys.executable, "-X", "importtime", "-m", "mtplug", "score", "literal", "better"]
    done = subprocess.run([*command, "-r", "reference"], capture_output=True, text=True, check=True)
    imported = {line.split()[-1] for line in done.stderr.splitlines()}
    assert imported & {"numpy", "numba", "scipy", "sacrebleu", "jinja2", "lxml", "rich"} == {
        "numpy"
    }


def test_adequacy_leads_the_phrasal_verb_tables(report):
    text = render_report(report)
    titles = ["PV adequacy by", "How the phrasal verbs", "PV accuracy by", "BLEU by"]
    assert sorted(titles, key=text.index) == titles
    for part in report.to_dict()["slices"]:
        for system in part["systems"] if part["judged_pvs"] else ():
            low, high = system["details"]["pv_adequacy"]["interval"]
            assert 0 <= low <= system["pv_adequacy"] <= high <= 100
            assert high - low > 40  # Four verbs or fewer leave much doubt.
            assert sum(system["pv_reasons"].values()) == pytest.approx(100)


def test_the_notes_claim_only_the_tests_that_were_run(texts):
    def notes(*systems):
        return render_report(score(dict(zip("ab", systems, strict=True)), [texts.reference]))

    several = Runs(texts.better, texts.reference)
    assert "tests only these outputs" in notes(texts.literal, Runs(texts.better, texts.better))
    assert "Tuning noise was not measured for a," in notes(texts.literal, several)
    assert "not measured" not in notes(Runs(texts.literal, texts.better), several)
