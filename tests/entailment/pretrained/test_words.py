import pytest

from mtplug.entailment.pretrained.words import WordList

pytestmark = pytest.mark.pretrained


def test_verbs_are_told_by_their_endings():
    verbs = WordList.commonest("en", 2000).english_verbs()
    assert {"play", "meet", "decide"} <= verbs
    assert not {"dog", "thing", "meeting", "red"} & verbs


def test_a_word_typed_without_its_accent_is_a_form_of_that_word():
    lemma_of = WordList.commonest("fr", 10_000).lemma_of
    assert lemma_of["etoile"] == "étoile"
    assert lemma_of["ou"] != lemma_of["où"]
