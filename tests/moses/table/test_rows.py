import math
import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.moses import Factors, RowError, scan
from mtplug.moses.table.new_scores import insert_scores

blanks = st.sampled_from([b"", b" ", b"  ", b"\t"])
phrases = st.binary(max_size=12).filter(lambda text: b"\n" not in text and b"||" not in text + b"|")
numbers = st.sampled_from([b"1", b"0.25", b"2.718", b"4.1e-05", b"1E+3", b".5", b"3.", b"-0.1"])
tails = st.sampled_from(
    [b"", b"||| 0-0", b"||| |||", b"||| 0-0 ||| 1 2 ||| a 1 ||| {{Tree [X a]}}"]
)


@st.composite
def rows(draw, width):
    """A row, cut where its new scores belong."""
    scores = b" ".join(draw(blanks) + draw(numbers) for _ in range(width))
    head = draw(phrases) + b"||| " + draw(phrases) + b"|||" + scores
    return head, draw(blanks) + draw(tails) + draw(st.sampled_from([b"\n", b"\r\n"]))


tables = st.integers(1, 5).flatmap(
    lambda width: st.tuples(st.just(width), st.lists(rows(width), min_size=1, max_size=8))
)


def written(value):
    text = bytes(insert_scores(scan(b"a ||| b ||| 1", 1), np.array([[value]], np.float32)))
    return text.decode().removeprefix("a ||| b ||| 1 ")


@given(tables, st.booleans())
def test_new_scores_follow_the_last_score_and_nothing_else_changes(table, final_newline):
    width, cut_rows = table
    end = None if final_newline else -1
    batch = scan(b"".join(head + tail for head, tail in cut_rows)[:end], width)
    values = np.tile(np.array([1, 0], np.float32), (len(cut_rows), 1))
    expected = b"".join(head + b" 2.718 1" + tail for head, tail in cut_rows)[:end]
    assert insert_scores(batch, values) == expected


@given(tables)
def test_removing_the_new_scores_gives_back_the_input(table):
    width, cut_rows = table
    block = b"".join(head + tail for head, tail in cut_rows)
    values = np.random.default_rng(0).normal(0, 9, (len(cut_rows), 3)).astype(np.float32)
    wider = bytes(insert_scores(scan(block, width), values))
    assert wider != block
    assert insert_scores(scan(wider, width + 3, width), values[:, :0].copy()) == block


@given(st.floats(-87, 87, width=32).filter(lambda value: value != 1))
def test_moses_reads_back_the_value(value):
    assert math.log(float(written(value))) == pytest.approx(value, abs=1e-5)


@pytest.mark.parametrize(
    ("value", "text"),
    [(0, "1"), (1, "2.718"), (2, "7.38906"), (-1, "0.367879"), (-20, "2.06115e-09"), (1e-9, "1")],
)
def test_spelling_of_scores(value, text):
    assert written(value) == text


@given(st.text("0123456789.eE+-x", min_size=1, max_size=6))
def test_a_score_is_accepted_exactly_when_it_is_a_number(score):
    row = f"a ||| b ||| 1 {score} ||| 0-0\n".encode()
    if re.fullmatch(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", score):
        assert next(iter(scan(row, 2))).scores == [1, float(score)]
    else:
        with pytest.raises(RowError, match="is not a number"):
            scan(row, 2)


@given(
    st.lists(st.sampled_from([b"|", b"|||", b" ", b"1", b"\n", b"\r", b"a", b"\0"]), max_size=20)
)
def test_any_bytes_are_read_within_bounds_or_refused(pieces):
    block = b"".join(pieces)
    try:
        batch = scan(block, 1)
    except RowError:
        return
    assert len(batch) == len(re.findall(rb"[^\n]*\n|[^\n]+", block))
    assert (batch.alignment_starts <= batch.alignment_ends).all()
    assert (batch.alignment_ends <= len(block)).all()


def test_a_row_shows_words_without_factors_escapes_or_label():
    block = b"\xef\xbb\xbfDT|the X|&apos;s [X][X] [X] ||| le|D [X][X] [X] ||| 0.5 1 ||| 0-0 2-1\r\n"
    (row,) = scan(block, 2, factors=Factors(word=1))
    assert row.source == ["the", "'s", "[X][X]"]
    assert row.target == ["le", "[X][X]"]
    assert row.alignment == [(0, 0), (2, 1)]


def test_neighbouring_rows_share_their_source_phrase():
    batch = scan(b"a ||| x ||| 1\na ||| y ||| 1\nb ||| x ||| 1\na ||| z ||| 1\n", 1)
    assert batch.phrase_of_row.tolist() == [0, 0, 1, 2]


@given(st.text("01.e- ", max_size=9), st.integers(0, 70), st.integers(0, 70))
def test_scores_are_checked_alike_at_any_place_in_a_block(scores, before, after):
    numbers = [re.fullmatch(r"-?(\d+\.?\d*|\.\d+)(e-?\d+)?", score) for score in scores.split()]
    block = f"{'a' * before}|||b|||1 {scores}|||{'c' * after}".encode()
    if all(numbers):
        assert scan(block, 1 + len(numbers)).target_starts[0] == before + len("|||")
    else:
        with pytest.raises(RowError, match="not a number"):
            scan(block, 1 + len(numbers))
