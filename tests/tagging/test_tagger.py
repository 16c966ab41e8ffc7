from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.lexicon import Entry, Lexicon
from mtplug.moses.tokens import Factors, split_tokens
from mtplug.support.errors import InputError
from mtplug.tagging import PhrasalVerb, Tagger

TAGGER, STRICT = Tagger(), Tagger(strict=True)
WORDS = "we called call put took it the meeting off up with in on , and [X][X] @-@ \ufeff \r é|x"
sentences = st.lists(st.sampled_from(WORDS.split(" ")), max_size=14).map(" ".join)


def lemmas(text, tagger=TAGGER, phrases=False):
    return [pv.lemma for pv in tagger.tag_batch([text], phrases=phrases)[0]]


@pytest.mark.parametrize(
    ("sentence", "lemma", "kind", "verb", "particles"),
    [
        ("they called the meeting off .", "call off", "particle", 1, (4,)),
        ("they called the very important board meeting off .", "call off", "particle", 1, (7,)),
        ("they called the e @-@ mail campaign off .", "call off", "particle", 1, (7,)),
        ("I can &apos;t put up with it .", "put up with", "particle", 3, (4, 5)),
        ("i do n't give up .", "give up", "particle", 3, (4,)),
        ("she switched on the light .", "switch on", "particle", 1, (2,)),
        ("she handed her report in .", "hand in", "particle", 1, (4,)),
        ("you should work that out .", "work out", "particle", 2, (4,)),
        ("we lay down rules .", "lay down", "particle", 1, (2,)),
        ("they zorped the data out .", "zorp out", "particle", 1, (4,)),
        ("she looks after the children .", "look after", "prepositional", 1, (2,)),
        ("it depends heavily on you .", "depend on", "prepositional", 1, (3,)),
        ("the report is based on facts .", "base on", "prepositional", 3, (4,)),
        ("he fell off the bike .", "fall off", "prepositional", 1, (2,)),
        ("we get off the train here .", "get off", "prepositional", 1, (2,)),
        ("they turned it into a park .", "turn into", "prepositional", 1, (3,)),
        ("she came back yesterday .", "come back", "literal", 1, (2,)),
        ("it 's time to go back home .", "go back", "literal", 4, (5,)),
        ("please sit down here .", "sit down", "particle", 1, (2,)),
        ("it would deprive them of water .", "deprive of", "prepositional", 2, (4,)),
        ("he accused the new mayor of fraud .", "accuse of", "prepositional", 1, (5,)),
        ("i wan na give up .", "give up", "particle", 3, (4,)),
        ("the guards let the prisoners go .", "let go", "expression", 2, (5,)),
        ("we must make sure it works .", "make sure", "expression", 2, (3,)),
    ],
)
def test_finds_in_sentences(sentence, lemma, kind, verb, particles):
    assert TAGGER.tag(sentence) == [PhrasalVerb(lemma, kind, verb, particles)]


@pytest.mark.parametrize(
    "sentence",
    [
        "we work in brussels .",
        "the call off the coast was lost .",
        "they called , off the record .",
        "put the book on the table .",
        "it costs up to 5 euros .",
        "they go to school .",
        "we need a follow @-@ up .",
        "we make a clear distinction .",
        "Let's go!",
        "let &apos;s not go .",
        "they let me go to the concert .",
        "my uncle lives down there .",
        "she made a pot of coffee .",
        "she made a doll for her sister .",
        "they respected sunday as a day off",
        "at a recent meeting with the authorities",
    ],
)
def test_finds_nothing_in_sentences(sentence):
    assert TAGGER.tag(sentence) == []


@pytest.mark.parametrize(
    ("sentence", "lemma"),
    [
        ("Why don't you put your clothes back on?", "put on"),
        ("turn it back on .", "turn on"),
        ("put it back on the shelf .", "put back"),
        ("they talked the child out of it .", "talk out of"),
        ("stop showin off", "showin off"),
        ("tom took a week off .", "take off"),
        ("Don't listen to her.", "listen to"),
    ],
)
def test_finds_the_right_lemma(sentence, lemma):
    assert lemmas(sentence) == [lemma]


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("call off", ["call off"]),
        ("CALLED IT OFF", ["call off"]),
        ("called the whole meeting off", ["call off"]),
        ("called john &apos;s party off", ["call off"]),
        ("call [X][X] off [X]", ["call off"]),
        ("[X][X] called off [X][X] [X]", ["call off"]),
        ("turn the engine on", ["turn on"]),
        ("hand the report in", ["hand in"]),
        ("put up with", ["put up with"]),
        ("look after", ["look after"]),
        ("depend on the", ["depend on"]),
        ("broke down and carried it in", ["break down", "carry in"]),
        ("the call off the coast", []),
        ("the set up", []),
        ("call , off", []),
        ("call &quot; off", []),
        ("call — off", []),
        ("work in the", []),
        ("have a debate on", []),
        ("look it after", []),
        ("let &apos;s go", []),
        ("deprive them of", ["deprive of"]),
        ("zorp it up", []),
    ],
)
def test_phrases(phrase, expected):
    assert lemmas(phrase, phrases=True) == expected


@pytest.mark.parametrize("phrase", ["called the whole meeting off", "carried it in"])
def test_a_final_particle_after_an_object_is_no_preposition(phrase):
    assert TAGGER.tag_batch([phrase], phrases=True)[0][0].kind in ("particle", "literal")


def test_every_shipped_entry_fires_as_a_bare_phrase():
    phrases = [entry.lemma for entry in TAGGER.lexicon]
    tagged = TAGGER.tag_batch(phrases, phrases=True)
    assert [phrase for phrase, pvs in zip(phrases, tagged, strict=True) if not pvs] == []


def test_a_lexicon_of_ones_own():
    own = Tagger(Lexicon([Entry("zorp off"), Entry("frob with")]))
    for phrase in ("zorp off", "zorped the meeting off", "to zorp it off", "zorps off the meeting"):
        assert lemmas(phrase, own, phrases=True) == ["zorp off"]
    assert lemmas("frobs with [X][X] [X]", own, phrases=True) == ["frob with"]
    assert lemmas("give up", own, phrases=True) == []


def test_unlisted_verbs_can_be_turned_off():
    sentence = "she picked the box up ."
    assert lemmas(sentence, Tagger(Lexicon([]))) == ["pick up"]
    assert lemmas(sentence, Tagger(Lexicon([]), unlisted=False)) == []


def test_strict_keeps_expressions_and_drops_free_combinations():
    sentence = "we looked for a way to deal with it ."
    assert lemmas(sentence) == ["look for", "deal with"]
    assert lemmas(sentence, STRICT) == ["deal with"]


@given(sentences | st.just("then the alarm went off and the manager came over ."))
def test_what_strict_keeps_is_never_literal(line):
    kept = STRICT.tag(line)
    assert {pv[2:] for pv in kept} <= {pv[2:] for pv in TAGGER.tag(line)}
    assert "literal" not in {pv.kind for pv in kept}


@pytest.mark.parametrize(("idiomatic", "expected"), [(True, ["come across"]), (False, [])])
def test_strict_heeds_what_the_lexicon_calls_idiomatic(idiomatic, expected):
    lexicon = Lexicon([replace(TAGGER.lexicon.get("come across"), idiomatic=idiomatic)])
    assert lemmas("i came across a letter .", Tagger(lexicon, strict=True)) == expected


def test_only_a_distilled_model_takes_a_preposition_after_an_object():
    tagger = Tagger(model=replace(TAGGER.model, network=None))
    assert lemmas("it would deprive them of water .", tagger) == []


def test_lemma_and_pos_factors_overrule_the_word():
    factored = Tagger(factors=Factors(0, 1, 2))
    assert lemmas("call|call|VB off|off|RP", factored, phrases=True) == ["call off"]
    assert lemmas("call|call|NN off|off|IN", factored, phrases=True) == []
    assert lemmas("we|we|PRP calld|call|VBD it|it|PRP off|off|RP", factored) == ["call off"]
    assert lemmas("we|PRP call|VBD it|PRP off|RP", Tagger(factors=Factors(None, 0, 1))) == [
        "call off"
    ]


def test_factors_without_words_are_refused():
    with pytest.raises(InputError, match="word or a lemma"):
        Tagger(factors=Factors(None, None, 0))


def test_explain_gives_the_reason_for_a_rejection():
    (explanation,) = TAGGER.explain("the call off the coast")
    assert (explanation.lemma, explanation.accepted) == ("call off", False)
    assert "no verb" in explanation.reason


@pytest.mark.parametrize(
    ("form", "lemma"),
    [("zorped", "zorp"), ("glamming", "glam"), ("yassified", "yassify"), ("snorgled", "snorgle")],
)
def test_guessed_lemmas(form, lemma):
    assert lemmas(f"they|PRP {form}|VB it|PRP up|RP", Tagger(factors=Factors(pos=1))) == [
        f"{lemma} up"
    ]


@given(st.lists(sentences, max_size=5), st.booleans())
def test_neither_case_nor_neighbouring_lines_matter(lines, phrases):
    shouted = [TAGGER.tag_batch([line.upper()], phrases=phrases)[0] for line in lines]
    assert TAGGER.tag_batch(lines, phrases=phrases) == shouted


@given(sentences)
def test_matches_name_their_own_words_once_and_cross_no_comma(line):
    tokens, pvs = split_tokens(line), TAGGER.tag(line)
    used = [position for pv in pvs for position in (pv.verb, *pv.particles)]
    assert len(used) == len(set(used))
    for pv in pvs:
        assert [tokens[position] for position in pv.particles] == pv.lemma.split(" ")[1:]
        assert "," not in tokens[pv.verb : pv.particles[-1]]


@pytest.mark.parametrize(
    ("text", "lemma", "verb", "particle"),
    [
        ("They gave up!", "give up", 1, 2),
        ('"Give up," she said.', "give up", 0, 1),
        ("He didn't call Ann’s party off… did he?", "call off", 2, 5),
        ("(We sorted it out.)", "sort out", 1, 3),
        ("Well—hurry up;please", "hurry up", 0, 1),
        ("“Zorp it up!”", "zorp up", 0, 2),
        ("They called the U.S. tour off.", "call off", 1, 5),
        ("\ufeffWake up!\r", "wake up", 0, 1),
    ],
)
def test_clinging_punctuation_hides_no_word(text, lemma, verb, particle):
    assert [(pv.lemma, pv.verb, pv.particles) for pv in TAGGER.tag(text)] == [
        (lemma, verb, (particle,))
    ]


def test_clinging_punctuation_still_ends_a_clause():
    assert TAGGER.tag("They called, off the record.") == []


def test_raw_text_comes_with_offsets():
    text = "Don't  call it off!"
    (pv,), tokens, offsets = TAGGER.tag_raw(text)
    assert [text[start:end] for start, end in offsets] == tokens
    assert [offsets[at] for at in (pv.verb, *pv.particles)] == [(7, 11), (15, 18)]


RAW = ["They ", "gave ", "call ", "it ", "up", "off", " ", "!", ",", "'s ", "(", "“", "+", "\t"]


@given(st.lists(st.sampled_from(RAW), max_size=14).map("".join))
def test_positions_in_raw_text_point_at_the_words(text):
    tokens = split_tokens(text)
    pvs = TAGGER.tag(text)
    assert {pv.lemma for pv in pvs} <= {pv.lemma for pv in TAGGER.tag_raw(text).pvs}
    used = [position for pv in pvs for position in (pv.verb, *pv.particles)]
    assert len(used) == len(set(used))
    for pv in pvs:
        assert pv.lemma.split(" ")[1] in tokens[pv.particles[0]].lower()


def test_a_removed_verb_does_not_return_as_an_unlisted_one():
    lexicon = Lexicon([], removed=[Entry("call off")])
    assert lemmas("they called it off and gave up .", Tagger(lexicon)) == ["give up"]


def test_idiomaticity_changes_no_verdict():
    flipped = Tagger(Lexicon(replace(e, idiomatic=not e.idiomatic) for e in TAGGER.lexicon))
    text = "she took on the job , went back in and looked at it"
    assert flipped.explain(text, phrases=False) == TAGGER.explain(text, phrases=False) != []


def test_threads_share_a_tagger():
    lines = [f"{'very ' * n}well , they called it off ." for n in range(200)]
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(TAGGER.tag_batch, [lines] * 8))
    assert results == [list(TAGGER.tag_lines(lines))] * 8
