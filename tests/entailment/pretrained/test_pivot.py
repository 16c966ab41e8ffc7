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
VERBS = [f"v{n}" for n in range(60)]


def codes_of(words, meanings):
    return replace(Codes.of(words, cut_codes(meanings), meanings.generality), inclusive=True)


@pytest.fixture(scope="module")
def pivot():
    """The first words are the categories, and the last are verbs."""
    random = np.random.default_rng(0)
    kinds = np.append(CATEGORY_OF, [CATEGORIES] * len(VERBS))
    vectors = random.normal(size=(CATEGORIES + 1, 40))[kinds] + random.normal(size=(len(kinds), 40))
    members = np.arange(CATEGORIES, len(WORDS))
    cells = np.ones(len(members), "f"), (members, CATEGORY_OF[members])
    categories = sparse.csr_array(cells, shape=(len(kinds),) * 2)
    settings = Settings(dimensions=192)
    return Pivot.learn(vectors.astype("f"), categories, kinds == CATEGORIES, settings, 1)


@pytest.fixture(scope="module")
def planted(pivot):
    """The other language is a noisy copy."""
    noise = np.random.default_rng(1).normal(0, 0.02, pivot.vectors.shape).astype("f")
    other = pivot.translate(pivot.vectors + noise)
    return Model(codes_of(WORDS + VERBS, pivot.meanings), codes_of(WORDS + VERBS, other))


def test_an_expression_entails_the_verb_that_it_points_at_and_no_category(pivot, planted):
    contrasts = pivot.vectors[len(WORDS) :] - pivot.verbs.centre
    model = Model(codes_of(VERBS, pivot.express(contrasts)), planted.target)
    assert np.mean([verb in dict(model.entailed_by(verb, 3)) for verb in VERBS]) > 0.9
    assert not set(WORDS[:CATEGORIES]) & {w for v in VERBS for w, _ in model.entailed_by(v)}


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
    rows = np.stack([strengths] * 2)
    narrow, broad = cut_codes(Meanings(rows, breadths, rows, np.zeros(2, "f"))).toarray() > 0
    assert narrow[strengths.argmax()]
    assert (broad >= narrow).all()
    assert broad.sum() <= 15
