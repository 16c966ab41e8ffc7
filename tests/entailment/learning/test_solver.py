import numpy as np
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from scipy import sparse

from mtplug import InputError
from mtplug.entailment import Settings, factorise, standardise

TOPICS = 6


def planted(seed, words=300, widths=(30, 20)):
    """Two languages of different widths whose words share sparse codes."""
    random = np.random.default_rng(seed)
    codes = np.zeros((words, TOPICS))
    for _ in range(2):
        codes[np.arange(words), random.integers(TOPICS, size=words)] = random.uniform(1, 4, words)
    atoms = [np.linalg.qr(random.normal(size=(width, TOPICS)))[0].T for width in widths]
    noisy = [codes @ side + random.normal(0, 0.02, (words, side.shape[1])) for side in atoms]
    return noisy, codes, atoms


def random_links(seed, words=300):
    return sparse.random_array((words, words), density=0.004, rng=seed).toarray()


def objective(vectors, links, found, chosen):
    total = sum(
        ((a @ d - x) ** 2).sum() / 2 + weight * a.sum()
        for x, a, d, weight in zip(
            vectors, found.codes, found.atoms, chosen.sparsities, strict=False
        )
    )
    if links is not None:
        gaps = ((found.codes[0][:, None] - found.codes[1][None]) ** 2).sum(axis=2)
        total += chosen.link_weight / 2 * (links * gaps).sum()
    return total / sum(map(len, vectors))


@settings(max_examples=12, phases=[Phase.generate])
@given(st.integers(0, 1000), st.booleans(), st.floats(0.3, 1), st.floats(0, 30))
def test_the_stated_objective_falls_within_the_constraints(seed, bilingual, sparsity, link_weight):
    vectors = planted(seed)[0][: 1 + bilingual]
    links = random_links(seed) if bilingual else None
    chosen = Settings(8, sparsity, 0.3, link_weight, seed=seed)
    found = factorise(vectors, links, chosen)
    assert found.converged
    assert (np.diff(found.objectives) <= 1e-5).all()
    assert objective(vectors, links, found, chosen) == pytest.approx(found.objectives[-1], rel=5e-3)
    assert all((codes >= 0).all() for codes in found.codes)
    assert all(np.linalg.norm(atoms, axis=1).max() <= 1 + 1e-5 for atoms in found.atoms)


@pytest.mark.parametrize("links", [None, np.eye(300), random_links(1)], ids=["mono", "1:1", "n:m"])
def test_optimality_conditions_hold_at_the_end(links):
    vectors = planted(1)[0][: 1 if links is None else 2]
    chosen = Settings(TOPICS, 0.4, 0.2, tolerance=1e-7, max_rounds=2000)
    found = factorise(vectors, links, chosen)
    for side, (x, a, d) in enumerate(zip(vectors, found.codes, found.atoms, strict=True)):
        residual = a @ d - x
        gradient = residual @ d.T + chosen.sparsities[side]
        if links is not None:
            ties = links.T if side else links
            gradient += chosen.link_weight * (
                ties.sum(1)[:, None] * a - ties @ found.codes[1 - side]
            )
        assert abs(gradient[a > 0]).max() < 5e-3
        assert gradient[a == 0].min() > -5e-3
        # At its optimum in the unit ball an atom points straight down the gradient.
        downhill = -a.T @ residual
        assert (d * downhill).sum(1) == pytest.approx(np.linalg.norm(downhill, axis=1), rel=1e-3)


def test_planted_factors_are_recovered_in_the_same_order_in_both_languages():
    vectors, codes, atoms = planted(2)
    half_linked = np.diag(np.arange(300) % 2)
    found = factorise(vectors, half_linked, Settings(TOPICS, 0.2))
    order = (atoms[0] @ found.atoms[0].T).argmax(axis=1)
    for side in (0, 1):
        assert (atoms[side] * found.atoms[side][order]).sum(1).min() > 0.99
        assert abs(found.codes[side][:, order] - codes).max() < 0.6


def test_the_seed_decides_the_result_and_the_threads_do_not():
    vectors = planted(3, words=9000)[0][:1]
    one, two, other = (
        factorise(vectors, None, Settings(8, seed=seed, max_rounds=3), threads=threads).codes[0]
        for seed, threads in ((1, 1), (1, 2), (2, 1))
    )
    assert np.array_equal(one, two)
    assert not np.array_equal(one, other)


def test_stopping_early_is_reported():
    found = factorise(planted(4)[0][:1], None, Settings(8, max_rounds=1))
    assert (len(found.objectives), found.converged) == (1, False)


@given(st.floats(1e-20, 1e20), st.floats(-5, 5))
def test_standardising_forgets_scale_and_offset(scale, offset):
    matrix = np.random.default_rng(0).normal(size=(20, 5))
    assert standardise((matrix + offset) * scale) == pytest.approx(standardise(matrix), abs=1e-3)


def test_standardising_leaves_an_empty_row_empty():
    lengths = np.linalg.norm(standardise(np.array([[1, 2], [0, 0], [4, 1]], "f")), axis=1)
    assert lengths == pytest.approx([5, 0, 5])


@pytest.mark.parametrize(
    ("vectors", "links", "cause"),
    [
        ([np.eye(2), np.eye(2)], np.zeros((2, 2)), "no links at all"),
        ([np.eye(2), np.eye(2)], -np.eye(2), "not negative"),
        ([np.eye(2), np.eye(2)], np.eye(3), "a row a source word"),
        ([np.eye(2), np.eye(2)], None, "two and the links"),
        ([np.full((2, 2), np.nan)], None, "finite"),
        ([np.ones((200_000, 1))], None, "over the limit"),
    ],
)
def test_bad_problems_are_refused(vectors, links, cause):
    with pytest.raises(InputError, match=cause):
        factorise(vectors, links, Settings(4096))


@pytest.mark.parametrize("bad", [{"dimensions": 5000}, {"sparsity": np.nan}, {"max_rounds": 0}])
def test_bad_settings_are_refused_by_name(bad):
    with pytest.raises(InputError, match=next(iter(bad))):
        Settings(**bad)
