import random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mtplug.evaluation import score
from mtplug.evaluation.phrasal.learning.spelling import Spelling
from mtplug.evaluation.phrasal.verdicts import Reason
from mtplug.support.errors import InputError

SUBJECTS = {"they": "ils", "we": "nous", "she": "elle", "he": "il", "you": "vous", "i": "je"}
EVENTS = {"meeting": "réunion", "match": "partie", "party": "fête", "trip": "sortie"}
CLOTHES = {"coat": "veste", "shirt": "chemise", "tie": "cravate", "skirt": "jupe"}
CRAFT = {"rocket": "fusée", "shuttle": "navette", "probe": "sonde", "capsule": "nacelle"}
ANYTHING = EVENTS | CLOTHES | CRAFT
# English, French, and the nouns that go with them.
FRENCH = [
    ("{s} called off the {n}", "{s} annule la {n}", EVENTS),
    ("{s} called the {n} off", "{s} annule la {n}", EVENTS),
    ("{s} called off the {n}", "{s} décommande la {n}", EVENTS),
    ("{s} cancelled the {n}", "{s} annule la {n}", EVENTS),
    ("{s} cancelled the {n}", "{s} décommande la {n}", EVENTS),
    ("{s} called the {n}", "{s} appelle la {n}", ANYTHING),
    ("{s} took off the {n}", "{s} enlève la {n}", CLOTHES),
    ("{s} took the {n} off", "{s} enlève la {n}", CLOTHES),
    ("{s} removed the {n}", "{s} enlève la {n}", ANYTHING),
    ("the {n} took off", "la {n} décolle", CRAFT),
    ("{s} took the {n}", "{s} prend la {n}", ANYTHING),
    ("{s} saw the {n}", "{s} regarde la {n}", ANYTHING),
    ("{s} liked the {n}", "{s} adore la {n}", ANYTHING),
]
PEOPLE = {"they": "sie", "we": "wir", "people": "leute", "children": "kinder"}
THINGS = {"door": "tür", "box": "kiste", "lamp": "lampe", "card": "karte", "bag": "tasche"}
VERBS = {"give": "geben", "put": "stellen", "take": "nehmen", "bring": "bringen"}
PARTICLES = {"back": "zurück", "away": "weg", "up": "auf", "down": "ab"}


def french(size=1500):
    rng = random.Random(1)
    for english, translation, nouns in rng.choices(FRENCH, k=size):
        subject, noun = rng.choice(list(SUBJECTS)), rng.choice(list(nouns))
        yield (
            english.format(s=subject, n=noun) + " .",
            translation.format(s=SUBJECTS[subject], n=nouns[noun]) + " .",
        )


def german(size=1500):
    rng = random.Random(1)
    for _ in range(size):
        (who, wer), (thing, ding), (verb, tun), (particle, prefix) = (
            rng.choice(list(words.items())) for words in (PEOPLE, THINGS, VERBS, PARTICLES)
        )
        yield rng.choice(
            [
                (f"{who} {verb} the {thing} {particle} .", f"{wer} {tun} die {ding} {prefix} ."),
                (
                    f"{who} will {verb} the {thing} {particle} .",
                    f"{wer} werden die {ding} {prefix}{tun} .",
                ),
                (f"{who} {verb} the {thing} .", f"{wer} {tun} die {ding} ."),
            ]
        )


def judge(source, reference, *outputs, pairs=None, **options):
    text = tuple(map(list, zip(*(pairs or french()), strict=True)))
    references = [[line] for line in ([reference] if isinstance(reference, str) else reference)]
    options = {"source": [source], "training_text": text, "samples": 0} | options
    (use,) = score([[output] for output in outputs], references, **options).phrasal.uses
    return [
        (verdict.reason, *(output[start:end] for start, end in verdict.spans))
        for output, verdict in zip(outputs, use.verdicts, strict=True)
    ]


def test_each_verdict_has_its_reason_and_its_words():
    expected = {
        "Nous annule la fête.": ("same_word", "annule"),
        "Nous ANNULERONS la fête.": ("other_form", "ANNULERONS"),
        "Nous décommandons la fête.": ("other_translation", "décommandons"),
        "Nous appelle la fête.": ("literal", "appelle"),
        "Nous la fête.": ("left_out",),
        "": ("left_out",),
        "Nous called la fête.": ("left_in_english", "called"),
        "Nous regarde la fête.": ("wrong", "regarde"),
        "Nous xylophone la fête.": ("wrong", "xylophone"),
    }
    found = judge("We called the party off.", "Nous annule la fête.", *expected)
    assert found == list(expected.values())


@pytest.mark.parametrize(
    ("meaning", "reason"), [("submit", "other_translation"), ("paint", "wrong")]
)
def test_a_translation_of_the_lexicons_equivalent_passes(meaning, reason):
    """Only the lexicon, where `hand in` is `submit`, ties `soumet` to the phrasal verb."""
    pairs = [
        (f"{who} {verb} the {thing} .", f"{qui} {verbe} la {chose} .")
        for verb, verbe in (("handed in", "remet"), (meaning, "soumet"))
        for who, qui in SUBJECTS.items()
        for thing, chose in CLOTHES.items()
    ]
    texts = "we handed in the coat .", "nous remet la veste .", "nous soumet la veste ."
    assert judge(*texts, pairs=[*french(), *pairs]) == [(reason, "soumet")]


def test_a_paraphrase_of_the_references_word_passes():
    """`retire` is only ever `removed`, which is also what the reference's `enlève` can be."""
    more = [(e, f.replace("enlève", "retire")) for e, f in french() if "removed" in e]
    texts = "she took off the coat .", "elle enlève la veste .", "elle retire la veste ."
    assert judge(*texts, pairs=[*french(), *more]) == [("other_translation", "retire")]


def test_the_commonest_translation_fails_in_another_sense():
    found = judge(
        "the rocket took off .", "la fusée décolle .", "la fusée enlève .", "la fusée décollera ."
    )
    assert found == [("wrong", "enlève"), ("other_form", "décollera")]


@pytest.mark.parametrize(
    "listing",
    ["enlève décolle", "décolle , enlève", "décolle envole soulève", "envole / décolle / soulève"],
)
def test_listing_several_translations_fails(listing):
    [(reason, *words)] = judge(
        "the rocket took off .", "la fusée décolle .", f"la fusée {listing} ."
    )
    assert (reason, words) == ("several_listed", [w for w in listing.split() if w.isalpha()])


def test_listing_two_right_translations_fails():
    [(reason, *_)] = judge(
        "we called off the party .", "nous annule la fête .", "nous annule décommande la fête ."
    )
    assert reason == "several_listed"


def test_a_verb_bracket_is_one_word():
    expected = {
        "wir werden die karte zurückgeben .": ("same_word", "zurückgeben"),
        "wir geben die karte zurück .": ("same_word", "geben", "zurück"),
        "wir geben die karte .": ("literal", "geben"),
    }
    source, reference = "we give the card back .", "wir geben die karte zurück ."
    assert judge(source, reference, *expected, pairs=german()) == list(expected.values())
    [(reason, *_)] = judge(source, reference, "wir stellen die karte auf .", pairs=german())
    assert not reason.adequate


@pytest.mark.parametrize(
    ("ours", "theirs", "share"),
    [
        ("ausbräche", "ausbreche", 1),
        ("verheilt", "heilt", 2 / 3),
        ("xylophon", "heilt", 0),
        ("donné", "abandonné", 0),
    ],
)
def test_a_root_is_found_anywhere_but_not_in_a_word_that_lost_its_prefix(ours, theirs, share):
    spelling = Spelling()
    text = spelling.number([f"{ours} {theirs}"])
    spelling.learn_brackets(text, None)
    first, second = spelling.join(text).words.tokens[:, None]
    assert spelling.shared_root(first, second) == pytest.approx([share])


def test_any_reference_will_do():
    references = ["nous annule la fête .", "nous supprime la fête ."]
    found = judge("we called off the party .", references, "nous supprimons la fête .")
    assert found == [("other_form", "supprimons")]


@pytest.mark.parametrize(
    "entries",
    [
        "source\ttarget\tpos\tsense\ncall off\tannuler\tv\tcancel\ncall off\tabroger\tv\tcancel\n",
        "\ufeffto call sth. off;annuler, abroger\r\ncancel;annuler, abroger\r\n",
    ],
)
def test_a_dictionary_teaches_further_translations(tmp_path, entries):
    path = tmp_path / "words.csv"
    path.write_text(entries)
    texts = "we called off the party .", "nous annule la fête .", "nous abrogeons la fête ."
    options = {"training_text": None, "alignment": ["0-0 1-1 2-1 3-2 4-3"]}
    assert judge(*texts, **options) == [("wrong", "abrogeons")]
    assert judge(*texts, **options, dictionary=path) == [("other_translation", "abrogeons")]


def test_training_text_in_another_language_is_refused():
    def text(ending):
        return [f"the{ending} word{n}{ending} ." for n in range(400)]

    with pytest.raises(InputError, match="not in the language of"):
        score([text("a")], [text("a")], source=text(""), training_text=(text(""), text("u")))


def test_a_verb_that_stands_twice_is_found_twice():
    source, reference = (
        "we called off the party and they called off the trip .",
        "nous annule la fête et ils annule la sortie .",
    )
    text = tuple(map(list, zip(*french(), strict=True)))
    outputs = [[reference], ["nous annule la fête et ils appelle la sortie ."]]
    uses = score(outputs, [[reference]], source=[source], training_text=text).phrasal.uses
    assert [[found.reason for found in use.verdicts] for use in uses] == [
        ["same_word"] * 2,
        ["same_word", "literal"],
    ]


@pytest.mark.parametrize(
    "rows", ["annuler\nabroger\n", "nous\twe\nla\tthe\nprojet\tplan\nau\tat\nnuit\tnight\n"]
)
def test_a_word_list_or_a_reversed_dictionary_is_refused(tmp_path, rows):
    (path := tmp_path / "words").write_text(rows)
    with pytest.raises(InputError, match="an English word and then"):
        judge("we gave up the plan at night .", "a", "a", dictionary=path)


line = st.lists(
    st.sampled_from(["la", "fête", "annule", "enlève", "off", ",", "İß", "&amp;"]), max_size=6
).map(" ".join)


@settings(max_examples=20, deadline=None, derandomize=True)
@given(st.lists(line, min_size=40, max_size=40), st.lists(line, min_size=40, max_size=40))
def test_a_reference_is_adequate_and_other_systems_change_no_verdict(tagger, ours, theirs):
    source, reference = map(list, zip(*french(40), strict=True))

    def verdicts(*outputs):
        report = score(outputs, [reference], source=source, tagger=tagger, samples=0)
        return [use.verdicts for use in report.phrasal.uses if use.judged]

    together = verdicts(theirs, ours, reference)
    assert [(found[1],) for found in together] == verdicts(ours)
    assert {found[2].reason for found in together} == {Reason.SAME_WORD}


def test_the_shares_of_the_reasons_add_up_to_the_score(texts, tagger):
    options = {"source": texts.source, "alignment": texts.alignment, "tagger": tagger}
    report = score([texts.literal, texts.better], [texts.reference], **options)
    for system, shares in zip(
        report.systems, report.phrasal.reason_shares(report.phrasal.uses), strict=True
    ):
        adequate = sum(share for reason, share in shares.items() if reason.adequate)
        assert sum(shares.values()) == pytest.approx(100)
        assert system.metrics["pv_adequacy"].value == pytest.approx(adequate)


@pytest.mark.pretrained
def test_an_encoder_knows_synonyms_without_training_text():
    from mtplug.evaluation.phrasal.adequacy.encoding import DEFAULT_ENCODER

    found = judge(
        "My grandfather passed away last year.",
        "Mon grand-père est décédé l'an dernier.",
        "Mon grand-père est mort l'an dernier.",
        "Mon grand-père est passé l'an dernier.",
        "",
        training_text=None,
        encoder=DEFAULT_ENCODER,
    )
    assert found[0] == ("other_translation", "mort")
    assert not any(reason.adequate for reason, *_ in found[1:])
