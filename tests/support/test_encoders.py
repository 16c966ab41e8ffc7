import numpy as np
import pytest

from mtplug.support.encoders import Encoder
from mtplug.support.errors import InputError, MtplugError


@pytest.fixture(scope="module")
def encoder():
    return Encoder()


def cosines(first, second):
    return first @ second.T / np.outer(*(np.linalg.norm(rows, axis=1) for rows in (first, second)))


@pytest.mark.pretrained
def test_translations_are_nearest_whatever_their_length(encoder):
    english = encoder.embed(["the weather is fine today", "dog", "a red car"])
    french = encoder.embed(["il fait beau aujourd'hui", "chien", "une voiture rouge"])
    assert cosines(english, french).argmax(axis=1).tolist() == [0, 1, 2]
    assert encoder.embed([]).shape == (0, english.shape[1])


@pytest.mark.pretrained
def test_each_token_gets_a_vector_in_context(encoder):
    sentences = [["the", "red", "car"], [], ["voiture", "rouge"], ["word"] * 600]
    english, empty, french, long = encoder.embed_tokens(sentences)
    assert cosines(french, english).argmax(axis=1).tolist() == [2, 1]
    assert len(empty) == 0
    assert long[0].any()
    assert not long[-1].any()


@pytest.mark.pretrained
def test_a_folder_without_an_encoder_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"folder needs config\.json"):
        Encoder(tmp_path)


def test_a_missing_extra_is_named(monkeypatch):
    monkeypatch.setattr("importlib.util.find_spec", lambda module: None)
    with pytest.raises(MtplugError, match=r"pip install '\.\[pretrained\]'"):
        Encoder()
