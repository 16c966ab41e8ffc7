import gzip
import json
import lzma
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
        (b"", "out has 0, ref has 2"),
        (b"a\n\xe9\n", "out:2: byte 0xe9 is not valid UTF-8"),
    ],
)
def test_broken_output_gets_no_score(error, content, message):
    Path("out").write_bytes(content)
    assert message in error("score", "out", "-r", "ref")
    assert message.replace("out", "standard input") in error("multi-bleu", "ref", stdin=content)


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


def test_markup_is_matched_by_id_and_mixes_with_plain_text(bleu):
    Path("out.xml").write_text(NIST_XML)
    assert bleu("out.xml", "-r", "ref.sgm") == {"reordered": 100, "empty": 0}
    assert bleu("out.sgm", "-r", "ref") == bleu("out", "-r", "ref.sgm") == {"out": 100}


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
        ("</tstset>", "", "ends before its set is closed"),
        ("tstset", "refset", "holds no output segments"),
    ],
)
def test_broken_markup_gets_no_score(error, old, new, message):
    Path("out.sgm").write_text(Path("out.sgm").read_text().replace(old, new))
    assert message in error("score", "out.sgm", "-r", "ref.sgm")
    assert message in error("mteval", "-s", "src.sgm", "-r", "ref.sgm", "-t", "out.sgm")


@pytest.mark.parametrize(
    "text",
    [
        NIST_XML.replace("a b", "a & b"),
        NIST_XML.replace("a b", "<i>" * 3000 + "</i>" * 3000),
        '<?xml version="1.0"?><!DOCTYPE dataset [<!ENTITY e SYSTEM "ref">]>'
        + WMT_XML.replace("&amp;", "&e;"),
    ],
    ids=["ampersand", "nesting", "external entity"],
)
def test_bad_xml_is_refused(error, text):
    Path("out.xml").write_text(text)
    assert "not well-formed XML" in error("score", "out.xml", "-r", "ref")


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
    assert "score --like" in error("mteval", *files, "out")
    Path("out.sgm").write_text(Path("out.sgm").read_text().replace('setid="t"', 'setid="u"'))
    assert "setid is 'u'" in error("mteval", *files, "out.sgm")


def test_a_report_never_replaces_an_input(error):
    assert "overwrite an input" in error("score", "out", "-r", "ref", "-o", "./ref")
    assert Path("ref").read_bytes() == TEXT
