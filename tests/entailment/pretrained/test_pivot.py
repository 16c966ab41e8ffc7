"""The inclusive codes, on planted categories, which needs no encoder."""

from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy import sparse

from mtplug.entailment import Codes, Model, Settings
from mtplug.entailment.pretrained.pivot import Meanings, Pivot, cut_codes

CATEGORIES, MEMBERS = 6, 20
WORDS = [f"w{n}" for n in range(CATEGORIES * (MEMBERS + 1))]
CATEGORY_OF = np.arange(len(WORDS)) % CATEGORIES


@pytest.fixture(scope="module")
def planted():
    """The first words are the categories. The other language is a noisy copy."""
    random = np.random.default_rng(0)
    vectors = random.normal(size=(CATEGORIES, 40))[CATEGORY_OF] + random.normal(size=(126, 40))
    members = np.arange(CATEGORIES, len(WORDS))
    cells = np.ones(len(members), "f"), (members, CATEGORY_OF[members])
    categories = sparse.csr_array(cells, shape=(len(WORDS),) * 2)
    pivot = Pivot.learn(vectors.astype("f"), categories, Settings(dimensions=128), 1)
    other = pivot.translate((vectors + random.normal(0, 0.2, vectors.shape)).astype("f"))
    sides = (Codes.of(WORDS, cut_codes(m), m.generality) for m in (pivot.meanings, other))
    return Model(*(replace(side, inclusive=True) for side in sides))


@pytest.mark.parametrize("measure", ["default", "balapinc"])
def test_members_entail_their_own_category_and_not_the_reverse(planted, measure):
    members = WORDS[CATEGORIES:]
    own, others = ([WORDS[n] for n in (CATEGORY_OF[CATEGORIES:] + s) % CATEGORIES] for s in (0, 1))
    up = planted.score(members, own, measure=measure)
    assert np.mean(up > planted.score(own, members, measure=measure)) > 0.9
    assert np.mean(up > planted.score(members, others, measure=measure)) > 0.9


@given(arrays(np.float32, 60, elements=st.integers(1, 500), unique=True), st.floats(-1, 9))
def test_a_broader_code_includes_a_narrower_one(strengths, breadth):
    breadths = np.array([breadth, breadth + 1], "f")
    narrow, broad = cut_codes(Meanings(np.stack([strengths] * 2), breadths, breadths)).toarray() > 0
    assert narrow[strengths.argmax()]
    assert (broad >= narrow).all()
    assert broad.sum() <= 15
