"""The HTML report, in Chromium."""

import shutil

import pytest

from mtplug.evaluation import Runs, Table, score, write_report
from mtplug.evaluation.report import sentences

MARKUP = '</script><img src=x onerror="document.title=1"><!--'


@pytest.fixture
def scored(texts, tagger):
    def run(systems, **settings):
        settings |= {"source": texts.source, "alignment": texts.alignment, "tagger": tagger}
        return score(systems, [texts.reference], samples=100, **settings)

    return run


@pytest.fixture
def report(texts, scored):
    texts.better[2:] = ["il mange le livre .", MARKUP, texts.better[4]]
    return scored({"literal": texts.literal, MARKUP: texts.better})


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


def outputs_shown(page):
    return page.locator(".outputs .text").all_inner_texts()


def test_text_stays_text(visit, report):
    page = visit(report, tables=[Table(MARKUP, [MARKUP], [[MARKUP]], [MARKUP])])
    page.select_option("[name=slice]", "without_pv")
    assert outputs_shown(page)[-1] == MARKUP
    assert page.locator("#tables td").last.inner_text() == MARKUP
    assert page.locator("img").count() == 0


def test_highlights_and_filters(visit, report):
    page = visit(report)
    assert lines_shown(page) == [1, 2, 3, 5]
    first = page.locator(".sentence").first
    assert first.locator(".given mark").all_inner_texts() == ["called", "off", "annulent"]
    assert first.locator(".new").all_inner_texts() == ["annulent"]
    page.select_option("[name=outcome]", "gained")
    assert lines_shown(page) == [1, 2]
    page.fill("[name=text]", "RÉUNION")
    assert lines_shown(page) == [1]
    gained = page.locator(".verbs").first.locator("button")
    assert gained.all_inner_texts() == ["call off", "give up"]
    page.locator(".verbs").last.locator("button").click()
    assert lines_shown(page) == [3]
    page.click("#clear")
    assert lines_shown(page) == [1, 2, 3, 4, 5]


def test_the_plot_leads_with_adequacy_and_puts_gains_right_of_zero(visit, report):
    panel = visit(report).locator("svg").first
    assert panel.get_attribute("aria-label") == "Differences in PV adequacy"
    zero = float(panel.locator(".zero").get_attribute("x1"))
    places = [float(point.get_attribute("cx")) for point in panel.locator("circle").all()]
    assert [(x > zero) - (x < zero) for x in places] == [1, 1, 0, 1, -1]


@pytest.mark.parametrize("systems", [1, 3])
def test_the_page_works_without_a_source(visit, texts, systems):
    runs = Runs(texts.literal * 10, texts.better * 10)
    page = visit(score([runs] * systems, [texts.reference * 10]))
    assert len(lines_shown(page)) == 40
    page.locator("#more").press("Enter")
    assert lines_shown(page) == list(range(1, 51))
    assert page.locator(":focus").inner_text().startswith("Line 41")


def test_only_moses_escapes_are_decoded(visit):
    page = visit(score([["R&D"], ["R&amp;D"]], [["R&D"]]))
    page.select_option("[name=outcome]", "differs")
    assert outputs_shown(page) == ["R&D", "R&amp;D"]
    assert outputs_shown(visit(score([["Tom &amp; Jerry."]], [["Tom."]]))) == ["Tom &amp; Jerry."]
    escaped = ["l&apos; été &amp; vas @-@ y ."]
    assert outputs_shown(visit(score([escaped], [escaped]))) == ["l' été & vas - y ."]


def test_a_verdict_is_that_of_the_run_that_is_shown(visit, texts, scored):
    page = visit(scored([Runs(texts.literal, texts.literal, texts.reference)]))
    first = page.locator(".outputs").first
    assert first.locator(".text").inner_text() == texts.literal[0]
    assert first.locator(".hit").count() == 0
    assert first.locator(".miss").inner_text().endswith("(right in 1 of 3 runs)")


def test_sentence_chrf_ignores_case_when_the_scores_do(visit):
    page = visit(score([["THE FOX"]], [["the fox"]], lowercase=True))
    assert "chrF 100.0" in page.locator(".outputs").inner_text()


def test_the_list_agrees_with_the_controls_after_back(visit, report):
    page = visit(report)
    page.select_option("[name=verb]", "give up")
    page.select_option("[name=outcome]", "gained")
    page.goto("about:blank")
    page.go_back()
    assert page.input_value("[name=verb]") == "give up"
    assert lines_shown(page) == [2]


def test_arabic_runs_leftward_though_it_starts_with_a_latin_word(visit):
    lines = ["Google أعلنت ذلك، ثم ألغت الاجتماع."]
    text = visit(score([lines], [lines])).locator(".outputs .text")
    assert text.evaluate("node => getComputedStyle(node).direction") == "rtl"


def test_nine_systems_have_nine_colours_and_fit_a_phone(visit, texts, scored):
    systems = {f"a-system-with-a-long-name-{n}" * 2: texts.better for n in range(9)}
    page = visit(scored(systems, metrics=["chrf", "chrf++"]))
    dots = page.locator(".sentence").first.locator(".dot")
    assert len(set(dots.evaluate_all("all => all.map(n => getComputedStyle(n).background)"))) == 9
    page.set_viewport_size({"width": 360, "height": 700})
    edges = page.locator("td, svg, .text, select").evaluate_all(
        "all => all.map(node => node.getBoundingClientRect().right)"
    )
    assert max(edges) <= 360


def test_a_lone_system_lists_its_missed_verbs_and_the_keyboard_follows(visit, texts, scored):
    page = visit(scored([texts.literal]))
    missed = page.locator(".verbs button")
    assert sorted(missed.all_inner_texts()) == ["call off", "give up"]
    missed.get_by_text("call off").press("Enter")
    assert page.locator("#filters :focus").input_value() == "call off"
    assert lines_shown(page) == [1]


def test_every_slice_has_sentences_when_not_all_fit(visit, report, monkeypatch):
    monkeypatch.setattr(sentences, "MAX_SENTENCES", 4)
    page = visit(report)
    for part in ("without_pv", "split", "adjacent", "compositional"):
        page.select_option("[name=slice]", part)
        assert lines_shown(page)
