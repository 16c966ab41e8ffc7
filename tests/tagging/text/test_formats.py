import gzip
import json

import pytest

from mtplug.tagging import PhrasalVerb
from mtplug.tagging.text.formats import as_highlighted
from mtplug.tagging.text.streaming import Line
from mtplug.tagging.training.treebank import Expression, read_treebank

SENTENCE = "they called the meeting off ."
CALL_OFF = {"lemma": "call off", "kind": "particle", "verb": 1, "particles": [4]}


def test_json_lines_keep_empty_lines(cli):
    result = cli("tag", "-", "--format", "jsonl", stdin=f"\n{SENTENCE}\n\n")
    assert result.stdout == f'{{"pvs": []}}\n{json.dumps({"pvs": [CALL_OFF]})}\n{{"pvs": []}}\n'
    assert "Lines: 3" in result.stderr


@pytest.mark.parametrize(
    "content",
    [f"\ufeff{SENTENCE}\r\n".encode(), SENTENCE.encode(), gzip.compress(SENTENCE.upper().encode())],
)
def test_how_a_file_was_saved_does_not_matter(cli, content):
    assert json.loads(cli("tag", stdin=content).stdout) == {"pvs": [CALL_OFF]}


def test_the_factor_keeps_every_other_byte(cli):
    result = cli("tag", "--format", "factor", stdin="\ufeffcall  it\toff\r\n\nno")
    assert result.stdout_bytes.decode() == "\ufeffcall|PV  it|O\toff|PRT\r\n\nno|O"


def test_raw_text_comes_with_tokens_and_offsets(cli):
    text = "Don't call Mr. Smith's party off!"
    record = json.loads(cli("tag", "--raw", stdin=text).stdout)
    assert record["tokens"] == ["Do", "n't", "call", "Mr.", "Smith", "'s", "party", "off", "!"]
    assert [text[start:end] for start, end in record["offsets"]] == record["tokens"]
    assert [(pv["verb"], pv["particles"]) for pv in record["pvs"]] == [(2, [7])]


def test_raw_text_is_escaped_for_moses(cli):
    assert cli("tag", "--raw", "--format", "factor", stdin="a|b").stdout == "a|O &#124;|O b|O"


def test_cupt_reads_back(cli, tmp_path):
    text = "we|we|PRP &apos;ll|will|MD call|call|VB it|it|PRP off|off|RP\n\n"
    cli("tag", "--format", "cupt", "--factors", "word,lemma,pos", "-o", tmp_path / "a", stdin=text)
    (sentence,) = read_treebank(tmp_path / "a")
    assert sentence.words[1][:4] == ("'ll", "will", "_", "MD")
    assert sentence.expressions == [Expression("VPC.full", (2, 4))]
    assert (tmp_path / "a").read_text().count("# source_sent_id") == 2


def test_highlighting(cli):
    result = cli("tag", "--format", "highlight", stdin=f"{SENTENCE} \x1b")
    assert result.stdout == "they [called] the meeting [off] . \ufffd\n"
    line = Line(1, "", "give up", "\n", False, [PhrasalVerb("give up", "particle", 0, (1,))])
    assert as_highlighted(line, colour=True) == "\x1b[1;4;32mgive\x1b[0m \x1b[1;4;32mup\x1b[0m\n"


def test_kinds_filter(cli):
    assert cli("tag", "--kinds", "prepositional", stdin=SENTENCE).stdout == '{"pvs": []}\n'


def test_a_very_long_line(cli):
    pvs = json.loads(cli("tag", stdin=f"{SENTENCE} " * 20_000).stdout)["pvs"]
    assert [pv["verb"] for pv in pvs] == list(range(1, 120_000, 6))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        (b"fine\n" * 70_000 + b"caf\xe9\n", [], "in:70001: byte 0xe9"),
        (b"a|a|DT\nb\n", ["--factors", "word,lemma,pos"], "in:2: expected 3 factors"),
        (b"a\n", ["--raw", "--factors", "word,pos"], "raw text has no factors"),
    ],
    ids=["encoding", "factors", "raw"],
)
def test_bad_input_leaves_no_output(cli, tmp_path, content, options, message):
    (tmp_path / "in").write_bytes(content)
    result = cli("tag", tmp_path / "in", "-o", tmp_path / "out", *options)
    assert result.exit_code == 1
    assert message in result.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


@pytest.mark.parametrize("victim", ["text", "lexicon"])
def test_no_input_is_overwritten(cli, tmp_path, victim):
    for name in ("text", "lexicon"):
        (tmp_path / name).write_text("lemma\ncall off\n")
    result = cli(
        "tag", tmp_path / "text", "--lexicon", tmp_path / "lexicon", "-o", tmp_path / victim
    )
    assert "overwrite" in result.stderr
    assert (tmp_path / victim).read_text() == "lemma\ncall off\n"
