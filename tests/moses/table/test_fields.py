import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.moses.table.fields import lines_of, score_column, target_words, words_of
from mtplug.moses.table.scanning import scan
from mtplug.moses.tokens import Factors

NUMBERS = st.builds(
    str.format,
    st.sampled_from(["{:g}", "{:+.3E}", "{:f}", "{!r}"]),
    st.floats(-(2.0**90), 2.0**90, width=32),
)
TARGETS = st.lists(st.sampled_from(["a", "b", "ab", "été", "étés", "l&apos;"]), max_size=4)


@given(st.lists(st.tuples(NUMBERS, NUMBERS), min_size=1), st.integers(0, 1))
def test_a_score_column_has_python_s_values(rows, column):
    text = "".join(f"a ||| b |||{first}  {second}||| 0-0\n" for first, second in rows).encode()
    starts, ends, values = score_column(scan(text, 2), column)
    written = [row[column] for row in rows]
    assert [text[a:b].strip().decode() for a, b in zip(starts, ends, strict=True)] == written
    assert values.tolist() == pytest.approx(list(map(float, written)), rel=1e-12)


@given(st.lists(TARGETS, min_size=1))
def test_target_words_are_hashed_by_their_text_factor(targets):
    factored = (" ".join(f"N|{word}|x" for word in words) for words in targets)
    text = "".join(f"s ||| {target} ||| 1\n" for target in factored).encode()
    found = target_words(scan(text, 1, target_factors=Factors(word=1)))
    words = [word for own in targets for word in own]
    assert found.counts.tolist() == list(map(len, targets))
    assert found.hashes.tolist() == words_of(words).hashes.tolist()
    assert len(set(found.hashes)) == len(set(words))
    assert found.is_long.tolist() == [word == "étés" for word in words]


@given(TARGETS, TARGETS)
def test_lines_have_one_hash_for_one_target_however_it_is_spaced(first, second):
    text = f"s ||| {' '.join(first)} ||| 1\nt u|||{'  '.join(second)}|||1\nv ||| 1\n".encode()
    lines = lines_of(np.frombuffer(text, np.uint8))
    assert (lines.targets[0] == lines.targets[1]) == (first == second)
    assert lines.targets[2] not in lines.targets[:2]
    assert (lines.source_ends - [0, *lines.ends[:-1]]).tolist() == [2, 3, 2]
