import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from mtplug.evaluation import Runs, Table, render_report, score, write_report

HOSTILE = '</script><img src=x onerror="document.title=1"><!--'


@pytest.fixture
def report(texts, tagger):
    texts.better[3] = HOSTILE
    return score(
        {"literal": texts.literal, HOSTILE: texts.better},
        [texts.reference],
        source=texts.source,
        alignment=texts.alignment,
        tagger=tagger,
    )


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium")):
        pytest.skip("install Chromium")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture
def visit(browser, tmp_path):
    """Open a report. A script error or a request for anything else fails the test."""
    page, path, problems = browser.new_page(), tmp_path / "report.html", []
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda sent: sent.url == path.as_uri() or problems.append(sent.url))

    def open_report(report, **settings):
        write_report(report, path, **settings)
        page.goto(path.as_uri())
        return page

    yield open_report
    page.close()
    assert not problems


def lines_shown(page):
    captions = page.locator(".given > :first-child .caption > :first-child").all_inner_texts()
    return [int(caption.split()[1]) for caption in captions]


def test_the_page_keeps_text_as_text(visit, report):
    page = visit(report, tables=[Table(HOSTILE, [HOSTILE], [[HOSTILE]], [HOSTILE])])
    page.select_option("[name=slice]", "without_pv")
    assert page.locator(".outputs .text").last.inner_text() == HOSTILE
    assert page.locator("#tables td").last.inner_text() == HOSTILE
    assert page.locator("img").count() == 0


def test_the_page_highlights_and_filters(visit, report):
    page = visit(report)
    assert lines_shown(page) == [1, 2, 3, 5]
    marked = page.locator(".sentence").first.locator("mark").all_inner_texts()
    assert marked == ["called", "off", "annulent", "annulent"]
    page.select_option("[name=outcome]", "gained")
    assert lines_shown(page) == [1, 2]
    page.fill("[name=text]", "RÉUNION")
    assert lines_shown(page) == [1]
    assert page.locator(".verbs").first.locator("button").all_inner_texts() == [
        "call off",
        "give up",
    ]
    page.locator(".verbs").last.locator("button").click()
    assert lines_shown(page) == [3]


def test_the_plot_puts_gains_right_of_zero(visit, report):
    panel = visit(report).locator("svg").last
    zero = float(panel.locator(".zero").get_attribute("x1"))
    places = [float(point.get_attribute("cx")) for point in panel.locator("circle").all()]
    assert [(x > zero) - (x < zero) for x in places] == [1, 1, 0, 1, -1]


@pytest.mark.parametrize("systems", [1, 3])
def test_the_page_works_without_a_source(visit, texts, systems):
    page = visit(
        score([Runs(texts.literal * 10, texts.better * 10)] * systems, [texts.reference * 10])
    )
    assert len(lines_shown(page)) == 40
    page.click("#more")
    assert lines_shown(page) == list(range(1, 51))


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
