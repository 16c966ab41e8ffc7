import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtplug.support.segments import Segments


@given(st.lists(st.lists(st.integers(0, 9), max_size=4), min_size=1), st.data())
def test_segments_are_taken_in_any_order(lines, data):
    numbers = data.draw(st.lists(st.integers(0, len(lines) - 1)))
    tokens = np.array([token for line in lines for token in line], np.int32)
    taken = Segments.of(tokens, np.array(list(map(len, lines)))).take(np.array(numbers, np.int64))
    found = [taken.cut(at, at + 1).tokens.tolist() for at in range(len(numbers))]
    assert found == [lines[number] for number in numbers]
