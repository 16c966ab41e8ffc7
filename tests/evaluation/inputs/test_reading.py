import gzip
import json
import lzma
import re
from pathlib import Path

import pytest

TEXT = b"a b c d\ne f g h\n"
SGML = """<{tag} setid="t" srclang="en" trglang="fr">
<DOC sysid="{name}" docid="one"><p><seg id=1>a b c d</seg></p></DOC>
<doc docid='two' sysid="{name}"><seg id="1">e f
g h</seg></doc>
</{tag}>
"""
NIST_XML = """<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE mteval SYSTEM "mteval-xml-v1.3.dtd">
<mteval>
<tstset setid="t" srclang="en" trglang="fr" sysid="reordered">
<doc docid="two"><seg id="1">e f g h</seg></doc><doc docid="one"><seg id="1">a b c d</seg></doc>
</tstset>
<tstset setid="t" srclang="en" trglang="fr" sysid="empty">
<doc docid="one"><seg id="1"/></doc><doc docid="two"><seg id="1"></seg></doc>
</tstset>
</mteval>
"""
WMT_XML = """<dataset id="t">
<doc id="one"><src lang="en"><p><seg id="1">w</seg></p></src>
<ref translator="A"><p><seg id="1">a &amp; c d</seg></p></ref>
<ref translator="B"><p><seg id="1">p q r s</seg></p></ref>
<hyp system="x"><p><seg id="1">a &amp; c d</seg></p></hyp>
<hyp system="y"><p><seg id="1">p q r s</seg></p></hyp></doc>
<doc id="suite" testsuite="s"><hyp system="x"><p><seg id="1">z</seg></p></hyp></doc>
</dataset>
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("ref").write_bytes(TEXT)
    Path("out").write_bytes(TEXT)
    for tag, name in (("refset", "ref"), ("srcset", "src"), ("tstset", "out")):
        Path(f"{name}.sgm").write_text(SGML.format(tag=tag, name=name))


@pytest.fixture
def bleu(cli):
    def run(*arguments, stdin=None):
        result = cli("score", "--json", *arguments, stdin=stdin)
        assert result.exit_code == 0, result.stderr
        return {one["name"]: round(one["bleu"], 6) for one in json.loads(result.stdout)["systems"]}

    return run


@pytest.fixture
def error(cli):
    def run(*arguments, stdin=None):
        result = cli(*arguments, stdin=stdin)
        assert (result.exit_code, result.stdout) == (1, "")
        return result.stderr

    return run


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf" + TEXT,
        TEXT.replace(b"\n", b"\r\n"),
        TEXT.rstrip(),
        b"a b\rc d\ne f\x0cg h\n",
        "a b\u2028c d\ne f\x85g h\n".encode(),
        gzip.compress(TEXT),
        lzma.compress(TEXT),
    ],
)
def test_the_way_a_file_is_saved_changes_no_score(bleu, content):
    Path("ref").write_bytes(content)
    assert bleu("out", "-r", "ref") == {"out": 100}
    assert bleu("-r", "out", stdin=content) == {"standard input": 100}


@pytest.mark.parametrize("like", [[], ["--like", "multi-bleu"], ["--like", "mteval-v13a"]])
@pytest.mark.parametrize("reference", [TEXT, b"\n\n"])
def test_empty_lines_score_zero(bleu, like, reference):
    Path("ref").write_bytes(reference)
    Path("blank").write_bytes(b"\n\n")
    assert bleu("blank", "blank", "-r", "ref", "--chrf", *like) == {"blank": 0, "blank (2)": 0}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"a b c d\n", "out has 1, ref has 2"),
        (TEXT + b"\n", "out has 3, ref has 2"),
        (TEXT + b" \n", "Remove the blank lines at the end of out"),
        (TEXT.replace(b"\n", b"\r"), "out: its lines end in carriage returns"),
        (b"", "out has 0, ref has 2"),
        (b"a\n\xe9\n", "out:2: byte 0xe9 is not valid UTF-8"),
    ],
)
def test_broken_output_gets_no_score(error, content, message):
    Path("out").write_bytes(content)
    assert message in error("score", "out", "-r", "ref")
    assert re.sub(r"\bout\b", "standard input", message) in error(
        "multi-bleu", "ref", stdin=content
    )


def test_a_missing_or_empty_reference_gets_no_score(error):
    Path("empty").touch()
    assert "lost: cannot read it" in error("score", "out", "-r", "ref", "-r", "lost")
    assert "lost: cannot read it" in error("multi-bleu", "ref", "lost", stdin=TEXT)
    assert "no reference" in error("score", "empty", "-r", "empty")


def test_standard_input_cannot_be_scored_against_itself(error):
    assert "standard input" in error("score", "-r", "-", stdin=TEXT)


def test_names_and_runs(bleu):
    Path("run.1").write_bytes(TEXT)
    Path("run.2").write_bytes(b"\n\n")
    Path("a=b").write_bytes(TEXT)
    found = bleu("one=out", "list=run.1,run.2", "pattern=run.*", "a=b", "-r", "ref")
    assert found == {"one": 100, "list": 50, "pattern": 50, "a=b": 100}


def test_a_missing_file_is_named_in_full(error):
    assert "lr=0.1/out: there is no such file" in error("score", "lr=0.1/out", "-r", "ref")


def test_markup_is_matched_by_id_and_mixes_with_plain_text(bleu):
    Path("out.xml").write_text(NIST_XML)
    assert bleu("out.xml", "-r", "ref.sgm") == {"reordered": 100, "empty": 0}
    assert bleu("out.sgm", "-r", "ref") == bleu("out", "-r", "ref.sgm") == {"out": 100}


def test_xml_may_have_the_capitals_of_sgml(bleu):
    text = NIST_XML.replace("<doc docid", "<DOC DocID").replace("</doc>", "</DOC>")
    Path("out.xml").write_text(text.replace("<seg", "<SEG").replace("</seg", "</SEG"))
    assert bleu("out.xml", "-r", "ref.sgm") == {"reordered": 100, "empty": 0}


def test_metrics_matr_replaces_only_earlier_scores(cli, error):
    command = ["mteval", "--metricsMATR", "-s", "src.sgm", "-r", "ref.sgm", "-t", "out.sgm"]
    Path("BLEU-seg.scr").write_text("my notes\n")
    assert "something other than scores" in error(*command)
    assert [path.read_text() for path in Path().glob("*.scr")] == ["my notes\n"]
    Path("BLEU-seg.scr").unlink()
    assert [cli(*command).exit_code for _ in range(2)] == [0, 0]


def test_wmt_xml_serves_every_role(bleu, error):
    both = ["-", "-r", "-"]
    assert bleu(*both, stdin=WMT_XML) == {"x": 100, "y": 100}
    chosen = bleu(
        *both, "--reference-id", "B", "--system-id", "y", "--system-id", "x", stdin=WMT_XML
    )
    assert list(chosen.items()) == [("y", 100), ("x", 0)]
    assert "Choose from x, y" in error("score", *both, "--system-id", "z", stdin=WMT_XML)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("id=1", "id=7", "lacks segment 1 of document one"),
        ("</p>", "<seg id=2>z</seg></p>", "lacks segment 2 of document one"),
        ("'two'", "one", "out.sgm:3: segment 1 of document one stands here a second time"),
        ("<seg id=1>", "<seg>", "out.sgm:2: a segment has no id"),
        ("d</seg>", "d", "out.sgm:2: this segment is never closed"),
        ("d</seg>", 'd<seg genre="x" id=2>z</seg>', "out.sgm:2: this segment is never closed"),
        ("id=1>", "id=1 ", "out.sgm:2: this <seg tag never ends"),
        ("a b", "a </seg> b", "out.sgm:2: this </seg> closes no segment"),
        ("</tstset>", "</tstset><seg id=2>z</seg>", "out.sgm:5: this segment stands in no set"),
        ("</tstset>", "", "ends before its set is closed"),
        ("tstset", "refset", "holds no output segments"),
    ],
)
def test_broken_markup_gets_no_score(error, old, new, message):
    Path("out.sgm").write_text(Path("out.sgm").read_text().replace(old, new))
    assert message in error("score", "out.sgm", "-r", "ref.sgm")
    assert message in error("mteval", "-s", "src.sgm", "-r", "ref.sgm", "-t", "out.sgm")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (NIST_XML.replace("a b", "a & b"), "not well-formed"),
        (NIST_XML.replace("a b", "a&nbsp;b"), "not well-formed"),
        (NIST_XML.replace("a b", "<i>" * 3000 + "</i>" * 3000), "not well-formed"),
        ('<!DOCTYPE dataset [<!ENTITY e SYSTEM "ref">]>' + WMT_XML, "never fetched or expanded"),
        ('<!DOCTYPE dataset [<!ENTITY e "w">]>' + WMT_XML, "never fetched or expanded"),
        (NIST_XML.replace("a b", '<seg id="2">a</seg>'), "5: this <seg> stands inside a <seg>"),
        (NIST_XML.replace("</doc>", '</doc><seg id="2"/>'), "5: a segment has no document id"),
        (WMT_XML.replace("</hyp>", "<hyp/></hyp>"), "5: this <hyp> stands inside a <hyp>"),
        (WMT_XML.replace('"A"', '"A" lang="de"').replace('"B"', '"B" lang="fr"'), "(de, fr)"),
    ],
    ids=lambda value: value[-20:],
)
def test_bad_xml_is_refused(error, text, message):
    Path("out.xml").write_text(text)
    assert message in error("score", "out.xml", "-r", "ref")


@pytest.mark.parametrize("start", ["<!-- run 3 -->\n", "<!DOCTYPE tstset>\n", "Run 3\n\n"])
@pytest.mark.parametrize("name", ["out.sgm", "wrapped.1"])
def test_markup_is_known_whatever_stands_before_it(bleu, start, name):
    Path(name).write_text(start + SGML.format(tag="tstset", name="x"))
    assert bleu(name, "-r", "ref") == {"x": 100}


@pytest.mark.parametrize(
    "line",
    [
        "<dataset> is a tag",
        '<?xml version="1.0"?> comes first',
        '<seg id="1">a b c d</seg>',
        'put <seg id="1"> in <refset> tags',
    ],
)
def test_a_sentence_about_markup_is_text(bleu, line):
    Path("ref").write_text(f"{line}\n")
    assert bleu("-r", "ref", stdin=line) == {"standard input": 100}


def test_plain_text_follows_the_order_of_the_source(bleu):
    first, second = (line for line in SGML.replace("e f\n", "e f ").splitlines() if "docid" in line)
    Path("ref.sgm").write_text(f"<refset>{second}{first}</refset>".format(name="ref"))
    assert bleu("out", "-r", "ref.sgm", "-s", "src.sgm") == {"out": 100}


def test_outputs_are_matched_by_id_beside_a_plain_reference(bleu):
    Path("out.xml").write_text(NIST_XML)
    assert bleu("out.sgm", "out.xml", "-r", "ref") == {"out": 100, "reordered": 100, "empty": 0}


def test_names_are_where_mteval_looks_for_them(bleu):
    Path("out.xml").write_text(NIST_XML.replace("<doc ", '<doc sysid="src" '))
    Path("out.sgm").write_text(SGML.format(tag="tstset", name="x").replace("setid", 'refid="r" s'))
    assert list(bleu("out.sgm", "out.xml", "-r", "ref")) == ["x", "reordered", "empty"]


def test_an_empty_sgml_segment_may_close_itself(bleu):
    text = SGML.format(tag="tstset", name="x").replace("<seg id=1>a b c d</seg>", "<seg id=1/>")
    assert bleu("-r", "ref.sgm", stdin=text) == {"x": 36.787944}


def test_wmt_xml_leaves_out_an_untranslated_segment_as_sacrebleu_does(bleu):
    text = WMT_XML.replace("</p></ref>", '<seg id="2"/></p></ref>')
    text = text.replace("</p></hyp>", '<seg id="2">z z z z</seg></p></hyp>')
    assert bleu("-", "-r", "-", stdin=text) == {"x": 100, "y": 100}


def test_multi_bleu_expands_a_stem(cli):
    Path("set.ref0").write_bytes(b"a b c d\nz z z z\n")
    Path("set.ref1").write_bytes(b"z z z z\ne f g h\n")
    line = "BLEU = 100.00, 100.0/100.0/100.0/100.0 (BP=1.000, ratio=1.000, hyp_len=8, ref_len=8)\n"
    assert cli("multi-bleu", "-lc", "set", stdin=TEXT.upper()).stdout == line


def test_mteval_prints_the_lines_that_ems_reads(cli, error):
    files = ["-s", "src.sgm", "-r", "ref.sgm", "-t"]
    printed = cli("mteval", "-c", *files, "out.sgm").stdout.splitlines()
    assert "length ratio: 1 (8/8), penalty (log): 0" in printed
    assert 'NIST score = 3.0000  BLEU score = 1.0000 for system "out"' in printed
    assert "length ratio" not in cli("mteval", "-no-smoothing", *files, "out.sgm").stdout
    assert "(8/8)" in cli("mteval", "-brevity-penalty", "shortest", *files, "out.sgm").stdout
    assert "score --like" in error("mteval", *files, "out")
    Path("out.sgm").write_text(Path("out.sgm").read_text().replace('setid="t"', 'setid="u"'))
    assert "setid is 'u'" in error("mteval", *files, "out.sgm")


def test_a_report_never_replaces_an_input(error):
    assert "overwrite an input" in error("score", "out", "-r", "ref", "-o", "./ref")
    assert Path("ref").read_bytes() == TEXT
    unchosen = ["score", "out", "out.sgm", "-r", "ref", "--system-id", "standard input", "-"]
    assert "overwrite an input" in error(*unchosen, "-o", "out.sgm", stdin=TEXT)


def test_a_name_that_is_not_utf8_reaches_the_page(cli):
    assert cli("score", "caf\udce9=out", "-r", "ref", "-o", "page.html").exit_code == 0
    assert "caf?" in Path("page.html").read_text()
