import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.lexicon import Entry, Lexicon
from mtplug.moses.tokens import Factors
from mtplug.tagging import Matcher, line_ranges, text_ranges

LEMMAS = ["put up", "put up with", "get rid of", "credit card", "see off", "saw off", "sauté up"]
LEXICON = Lexicon(map(Entry, [*LEMMAS, "rock 'n roll"]))
MATCHER = Matcher(LEXICON)


def found(text, matcher=MATCHER):
    matches = matcher.find(*text_ranges([text]), phrases=True)
    lemmas = (matcher.lexicon.entries[entry].lemma for entry in matches.entry)
    return list(zip(lemmas, matches.verb.tolist(), strict=True))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("put up with it", [("put up with", 0)]),
        ("we put up", [("put up", 1)]),
        ("GOT RID OF the Credit Card", [("get rid of", 0), ("credit card", 4)]),
        ("\ufeffput up\r", [("put up", 0)]),
        ("  put \t up ", [("put up", 0)]),
        ("SAUTÉ UP", [("sauté up", 0)]),
        ("rock &apos;n roll", [("rock 'n roll", 0)]),
        ("saw off", [("see off", 0)]),
        ("[X][X] put up [X]", [("put up", 1)]),
        ("put|x up|y", [("put up", 0)]),
        ("put it up", []),
        ("put\u00a0up", []),
        ("put up @-@ front", []),
        ("get rid", []),
        ("", []),
    ],
)
def test_contiguous_matches(text, expected):
    assert found(text) == expected


@pytest.mark.parametrize(
    ("factors", "text", "expected"),
    [
        (Factors(0, 1, 2), "saw|saw|VB off|off|RP", [("saw off", 0)]),
        (Factors(0, 1, 2), "putz|put|VBZ up|up|RP", [("put up", 0)]),
        (Factors(None, 0, 1), "put|VB up|RP", [("put up", 0)]),
        (Factors(1), "VB|put RP|up", [("put up", 0)]),
        (Factors(1), "put|VB up|RP", []),
        (Factors(1, delimiter="++"), "a|b++put c++up", [("put up", 0)]),
    ],
)
def test_factors(factors, text, expected):
    assert found(text, Matcher(LEXICON, factors)) == expected


def plain_match(words):
    matches, at = [], 0
    while at < len(words):
        fitting = [
            entry
            for entry in LEXICON
            if words[at] in entry.forms
            and tuple(words[at + 1 : at + len(entry.words)]) == entry.words[1:]
        ]
        longest = max(fitting, key=lambda entry: len(entry.words), default=None)
        if longest:
            matches.append((longest.lemma, at))
        at += len(longest.words) if longest else 1
    return matches


@given(st.lists(st.sampled_from(["put", "puts", "up", "with", "got", "rid", "of", ",", "x"])))
def test_agrees_with_a_plain_list_match(words):
    assert found(" ".join(words)) == plain_match(words)


@given(st.lists(st.binary(max_size=6) | st.sampled_from([b" put up ", b"|", b"[", b"]", b"\n"])))
def test_each_unit_is_matched_alone_whatever_its_bytes(pieces):
    data, starts, ends = line_ranges(b"".join(pieces))
    together = MATCHER.find(data, starts, ends, phrases=True)
    alone = [
        (unit, verb)
        for unit in range(len(starts))
        for verb in MATCHER.find(data, starts[[unit]], ends[[unit]], phrases=True).verb
    ]
    assert list(zip(together.unit, together.verb, strict=True)) == alone


def test_more_candidates_than_tokens():
    proposal = MATCHER.propose(*text_ranges(["put put put up up up " * 50]), phrases=False)
    assert len(proposal.candidates) > len(proposal.tokens)
    assert (np.diff(proposal.candidates["verb"]) >= 0).all()


def test_an_empty_lexicon_matches_nothing():
    assert found("put up", Matcher(Lexicon([]))) == []


def test_a_range_past_the_data_is_refused():
    with pytest.raises(ValueError, match="range"):
        MATCHER.find(np.zeros(3, np.uint8), np.array([0]), np.array([4]), phrases=True)
