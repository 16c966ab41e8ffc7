import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.moses.nbest import read_nbest
from mtplug.support.errors import MtplugError

FORMS = st.sampled_from(["%g", "%.3f", "%.14g", "%r"])
NUMBERS = st.builds(str.__mod__, FORMS, st.floats(-99, 99) | st.floats(allow_nan=False, width=32))


@given(st.lists(st.tuples(NUMBERS, NUMBERS, NUMBERS), min_size=1))
def test_numbers_are_read_as_python_reads_them(rows):
    lines = (f"{n} ||| é ||| A= {a} {b} ||| {total}" for n, (a, b, total) in enumerate(rows))
    found = read_nbest("\n".join(lines).encode(), {"A": [0, 0]})
    assert found.sentences.tolist() == list(range(len(rows)))
    assert found.texts(slice(None)) == ["é"] * len(rows)
    values = np.column_stack([found.features["A"], found.totals])
    assert values == pytest.approx(np.array(rows, float), rel=1e-14, abs=1e-280)


@pytest.mark.parametrize("last", ["1 ||| b ||| A= 3", "1 ||| b ||| B= 3 4 ||| 5", "1 ||| b"])
def test_a_cut_or_incomplete_hypothesis_is_refused(last):
    with pytest.raises(MtplugError, match="hypothesis 2 "):
        read_nbest(f"0 ||| a ||| A= 1 2 ||| 3\n\n{last}".encode(), {"A": [0, 0]})
