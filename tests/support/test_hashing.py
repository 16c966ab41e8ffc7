import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from mtplug.support.hashing import ABSENT, HashIndex, run_hashes

KEYS = st.lists(st.integers(-9, 9) | st.integers(-(2**63), 2**63 - 1))


@given(KEYS, KEYS)
def test_an_index_finds_the_first_place_of_each_key(keys, others):
    wanted = keys + others
    found = HashIndex(np.array(keys, np.int64)).places(np.array(wanted, np.int64))
    assert found.tolist() == [keys.index(key) if key in keys else ABSENT for key in wanted]


@given(st.lists(st.lists(st.floats(-4, 4).map(round).map(float), max_size=4), max_size=30))
def test_runs_have_the_same_hash_only_if_they_are_the_same(runs):
    values = np.array([value for run in runs for value in run], np.float64).view(np.int64)
    hashes = run_hashes(values, np.array(list(map(len, runs)), np.int32)).tolist()
    assert list(map(hashes.index, hashes)) == list(map(runs.index, runs))
