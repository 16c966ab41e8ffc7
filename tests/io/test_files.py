import bz2
import gzip
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug import InputError
from mtplug.io import reading
from mtplug.io.sheets import as_text_cell, from_text_cell, parse_headerless, read_sheet
from mtplug.io.writing import is_stream
from mtplug.moses import escape, read_aligned, split_tokens, unescape
from mtplug.moses.alignment_kernels import check_aligned


@given(st.binary(max_size=200), st.integers(1, 50))
def test_blocks_hold_whole_lines_and_all_the_bytes(tmp_path_factory, content, size):
    path = tmp_path_factory.getbasetemp() / "blocks"
    path.write_bytes(gzip.compress(content))
    blocks = list(reading.read_blocks(path, size=size))
    assert b"".join(blocks) == content
    assert all(block.endswith(b"\n") for block in blocks[:-1])


def test_only_a_line_feed_ends_a_line(tmp_path):
    (tmp_path / "text").write_bytes("\ufeffa\rb\u2028c\r\n\nd".encode())
    assert list(reading.read_lines(tmp_path / "text")) == ["a\rb\u2028c", "", "d"]


def test_invalid_utf8_names_its_line(tmp_path):
    (tmp_path / "text").write_bytes(b"a\nb\n\xe9\n")
    with pytest.raises(InputError, match="text:3: byte 0xe9"):
        list(reading.read_lines(tmp_path / "text"))


def test_a_whole_file_has_a_limit_after_decompression(tmp_path):
    (tmp_path / "text").write_bytes(gzip.compress(b"a" * 1000))
    assert len(reading.read_text(tmp_path / "text", 1000)) == 1000
    with pytest.raises(InputError, match="larger than the limit"):
        reading.read_text(tmp_path / "text", 999)


def test_a_redirected_descriptor_is_a_stream(tmp_path):
    with open(tmp_path / "out", "wb") as file:
        assert is_stream(f"/dev/fd/{file.fileno()}")
    assert not is_stream(tmp_path / "out")


def test_an_endless_line_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(reading, "MAX_LINE_BYTES", 10)
    (tmp_path / "text").write_text("a" * 30)
    with pytest.raises(InputError, match="longer than the limit"):
        list(reading.read_blocks(tmp_path / "text", size=5))


@pytest.mark.parametrize(
    ("target", "points", "message"),
    [
        ("x\ny\nz\n", "0-0\n", "en has 1, .*fr has 3, .*align has 1"),
        ("x\n", "0-1\n", "align:1: the point 0-1 lies outside"),
        ("x\n", "0:0\n", "align:1: expected alignment points"),
        ("x\n", "# Sentence pair (1) source length 2\n", "GIZA"),
    ],
)
def test_bad_aligned_text(tmp_path, target, points, message):
    paths = [tmp_path / name for name in ("en", "fr", "align")]
    for path, text in zip(paths, ("a b\n", target, points), strict=True):
        path.write_text(text)
    with pytest.raises(InputError, match=message):
        list(read_aligned(*paths))
    with pytest.raises(InputError, match=message):
        check_aligned(*paths)


@given(st.text("&|<>'\"[]a#;p ", max_size=12))
def test_escaping_can_be_undone(text):
    assert unescape(escape(text)) == text


def test_a_no_break_space_is_part_of_a_word():
    assert split_tokens(" a\u00a0b\tc  d") == ["a\u00a0b", "c", "d"]


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, separator, newline):
    text = '\ufeffMy "verbs"~\n\nNote ~ LEMMA\n~\n"a, b"~ call off\n# aside\n~give up'
    (tmp_path / "sheet").write_bytes(text.replace("~", separator).replace("\n", newline).encode())
    assert read_sheet(tmp_path / "sheet", ["lemma"]).rows == [
        (5, {"note": "a, b", "lemma": "call off"}),
        (7, {"note": "", "lemma": "give up"}),
    ]


@pytest.mark.parametrize("text", ["a;b;0,9\nc;d;1", "a\tb\t0,9\n# x\nc\td\t1", 'a,b,"0,9"\nc,d,1'])
def test_a_decimal_comma_separates_no_cells(text):
    rows = [cells for _, cells in parse_headerless(text, "sheet")]
    assert rows == [
        ["a", "b", "0,9"],
        ["c", "d", "1"],
    ]


@given(st.text("=+@a -", max_size=5))
def test_the_formula_guard_can_be_undone(text):
    assert not as_text_cell(text).lstrip().startswith(tuple("=+-@"))
    assert from_text_cell(as_text_cell(text)) == text


def test_a_large_bzip2_file_is_read_whole_or_refused(tmp_path):
    content = random.Random(1).randbytes(reading.BLOCK_BYTES + 1000)
    packed = bz2.compress(content, 1)
    (tmp_path / "text").write_bytes(packed + bz2.compress(b"more"))
    assert b"".join(reading.read_blocks(tmp_path / "text")) == content + b"more"
    (tmp_path / "text").write_bytes(packed[:-20])
    with pytest.raises(InputError, match="cut off"):
        list(reading.read_blocks(tmp_path / "text"))


def test_a_quote_between_tabs_is_a_letter_unless_a_spreadsheet_added_it():
    rows = parse_headerless('"so" called\tdit\n"a, b"\t"\n', "sheet")
    assert rows == [(1, ['"so" called', "dit"]), (2, ["a, b", '"'])]
