import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtplug.support.hashing import ABSENT, HashIndex

KEYS = st.lists(st.integers(-9, 9) | st.integers(-(2**63), 2**63 - 1))


@given(KEYS, KEYS)
def test_an_index_finds_the_first_place_of_each_key(keys, others):
    wanted = keys + others
    found = HashIndex(np.array(keys, np.int64)).places(np.array(wanted, np.int64))
    assert found.tolist() == [keys.index(key) if key in keys else ABSENT for key in wanted]
