from hypothesis import given
from hypothesis import strategies as st

from mtplug.moses.tokens import Factors
from mtplug.tagging import Tagger, TrainingTextTagger, text_ranges

TAGGER = Tagger(unlisted=False)
NOUN, VERB = "the call off shore was lost .", "they will call off the strike ."


def fires(finder, *phrases):
    units = finder.find(*text_ranges(phrases), phrases=True).unit
    return [unit in units for unit in range(len(phrases))]


def test_the_majority_of_occurrences_decides():
    assert fires(TrainingTextTagger(TAGGER, [NOUN, NOUN, VERB]), "call off", "CALL OFF the") == [
        False,
        True,
    ]
    assert fires(TrainingTextTagger(TAGGER, [NOUN, VERB, VERB]), "call off") == [True]


def test_context_can_accept_what_the_phrase_alone_does_not():
    finder = TrainingTextTagger(TAGGER, ["please keep the heating on ."])
    assert fires(TAGGER, "keep the heating on") == [False]
    assert fires(finder, "keep the heating on", "put the book on") == [True, False]


def test_ties_gaps_and_unseen_phrases_are_judged_alone():
    phrases = "call off", "call [X][X] off [X]", "give up", "the call off the"
    for text in ([NOUN, VERB], []):
        assert fires(TrainingTextTagger(TAGGER, text), *phrases) == [True, True, True, False]


def test_a_table_of_lemmas_from_factored_text(tmp_path):
    (tmp_path / "text").write_text("two|two|CD calls|call|NNS off|off|IN shore|shore|NN\n")
    of_lemmas = Tagger(factors=Factors(None, 0))
    finder = TrainingTextTagger(of_lemmas, tmp_path / "text", factors=Factors(0, 1, 2))
    assert fires(of_lemmas, "call off") + fires(finder, "call off") == [True, False]


@given(st.permutations(["they", "called", "the", "meeting", "off", "and", "left"]))
def test_a_phrase_seen_once_gets_the_verdict_of_its_sentence(words):
    sentence = " ".join(words)
    tagged = TAGGER.find(*text_ranges([sentence]), phrases=False)
    found = TrainingTextTagger(TAGGER, [sentence]).find(*text_ranges([sentence]), phrases=True)
    assert (found.verb.tolist(), found.kind.tolist()) == (
        tagged.verb.tolist(),
        tagged.kind.tolist(),
    )
