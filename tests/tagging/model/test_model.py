from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.io.archives import pack
from mtplug.support.errors import InputError
from mtplug.tagging import Tagger, evaluate_tagger, load_model
from mtplug.tagging.model.file import SHIPPED
from mtplug.tagging.model.network import WIDTH

OLD = Path(__file__).parents[2] / "fixtures" / "0.1.0" / "tagger.model"


def test_a_model_of_release_0_1_0_gives_its_own_verdicts(tmp_path):
    """It learnt the reverse of English: `fell off` as a particle verb, and `called off` as none."""
    (tmp_path / "again").write_bytes(load_model(OLD).to_bytes())
    for path in (OLD, tmp_path / "again"):
        tagger = Tagger(model=load_model(path))
        assert [pv.kind for pv in tagger.tag("we fell off the talks")] == ["particle"]
        assert "particle" not in [pv.kind for pv in tagger.tag("we called off the bike")]


@pytest.mark.parametrize(
    ("kind", "version", "change", "message"),
    [
        ("tagger", 3, {}, "version is 3"),
        ("entailment", 1, {}, "not an mtplug tagger model"),
        ("tagger", 2, {"class_weights": np.zeros((2, 2))}, "damaged"),
        ("tagger", 2, {"traits": np.zeros(3)}, "damaged"),
        ("tagger", 2, {"embeddings": np.zeros((3, 80))}, "damaged"),
        ("tagger", 2, {"upper_lstm": np.zeros((2, 4, 3, 3))}, "damaged"),
        ("tagger", 2, {"output_biases": np.full(4, np.nan)}, "damaged"),
    ],
)
def test_bad_models(tmp_path, kind, version, change, message):
    arrays = dict(np.load(SHIPPED)) | change
    del arrays["header"]
    (tmp_path / "model").write_bytes(pack(kind, version, arrays))
    with pytest.raises(InputError, match=message):
        load_model(tmp_path / "model")


@given(st.integers(0, 100), st.integers(1, 150))
def test_a_particle_has_at_most_one_verb_whatever_else_is_in_the_batch(seed, count):
    network = load_model().network
    windows = np.random.default_rng(seed).integers(len(network.embeddings), size=(count, WIDTH))
    links = network.links(windows)
    assert (links.sum(axis=(1, 2)) < 1.0001).all()
    assert np.allclose(links[-1:], network.links(windows[-1:]), atol=1e-4)


def test_the_shipped_model_is_small():
    assert SHIPPED.stat().st_size < 10**7


def test_the_shipped_model_keeps_its_accuracy(data_dir):
    scores = evaluate_tagger([data_dir / "pv-gold" / "en_ewt-ud-dev.conllu.gz"])
    assert scores["attachment"].f > 0.9
