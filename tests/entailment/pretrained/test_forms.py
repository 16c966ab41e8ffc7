"""Which forms become words, with an encoder that knows only what the test tells it."""

import numpy as np
import pytest

from mtplug.entailment.pretrained import training
from mtplug.entailment.pretrained.words import WordList

pytestmark = pytest.mark.pretrained


def test_a_form_stands_in_for_a_lemma_that_looks_english_and_otherwise_goes_free(monkeypatch):
    meaning_of = {"Tier": 0, "tiere": 1, "wiegen": 2, "wagen": 3, "Hund": 4, "hunde": 4}
    monkeypatch.setattr(
        training, "_embed", lambda _, texts, label: np.eye(5)[[meaning_of[t] for t in texts]]
    )
    lemma_of = {"tiere": "Tier", "wagen": "wiegen", "hunde": "Hund"}
    words = WordList("de", lemma_of, dict.fromkeys(lemma_of, 1.0))
    encoded = training._encode(None, words, {})
    rows = encoded.vocabulary.rows(["Tier", "tiere", "wagen", "hunde"])
    assert encoded.vectors[rows].argmax(axis=1).tolist() == [1, 1, 3, 4]
