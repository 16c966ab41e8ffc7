from concurrent.futures import ThreadPoolExecutor

import numpy as np

from mtplug.support.memo import Memo


def test_a_key_is_computed_once():
    memo, asked = Memo(), []

    def look_up(*keys):
        keys = np.array(keys, np.int64)
        return memo.look_up(keys, lambda new: asked.extend(keys[new]) or keys[new] - 7).tolist()

    assert look_up(7, -2, 7) == [0, -9, 0]
    assert look_up(9, 7, -2) == [2, 0, -9]
    assert look_up() == []
    assert sorted(asked) == [-2, 7, 9]


def test_threads_that_fight_over_slots_get_the_right_values():
    memo = Memo()

    def is_right(seed):
        keys = np.random.default_rng(seed).integers(1, 4 << 20, 200_000) ** 2
        return (memo.look_up(keys, lambda new: keys[new] // 3) == keys // 3).all()

    with ThreadPoolExecutor(4) as pool:
        assert all(pool.map(is_right, range(8)))
