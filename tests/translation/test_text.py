import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.support.errors import InputError
from mtplug.translation.text.detokenising import detokenise
from mtplug.translation.text.recasing import Recaser
from mtplug.translation.text.tokenising import NORMALIZER, TOKENIZER, Tokeniser
from mtplug.translation.text.truecasing import Truecaser, casing_of, train_truecaser

CASED = ["The cat met Tom .", "&quot; Tom saw the Cat and the cat . The cat left", "CAT : Tom"]


@pytest.mark.parametrize(
    ("xml", "line", "expected"),
    [
        (False, "See http://A.b/c_d?e=1&f=(2).", "see http://A.b/c_d?e=1&amp;f=(2) ."),
        (False, "Ask Jo.B@x.org|<b>a\a\rb", "ask Jo.B@x.org &#124; &lt;b&gt; a ␇ b"),
        (False, "Ze\u0301 👩\u200d🎨\x1b[0m", "zé 👩\u200d🎨 ␛&#91;0m"),
        (False, "MTPLUGKEPT www.a.b", "MTPLUGKEPT www.a.b"),
        (True, 'A <n translation="B C">D</n> < e', 'a <n translation="B C"> d </n> &lt; e'),
        (True, 'A <ne entity="1">@num@</ne>.', 'a <ne entity="1">@num@</ne> .'),
        (True, "A <b> c", "a &lt;b&gt; c"),
    ],
)
def test_addresses_and_markup_stay_whole(stand_in_moses, xml, line, expected):
    with Tokeniser(None, "en", lowercase=True, xml=xml) as tokeniser:
        assert tokeniser.tokenise([line, " ", line]) == [expected, "", expected]


def test_a_large_batch_does_not_jam_the_pipes(stand_in_moses):
    with Tokeniser(None, "en", lowercase=False) as tokeniser:
        assert tokeniser.tokenise(["A line."] * 30_000) == ["A line ."] * 30_000


def test_a_curly_apostrophe_within_a_word_is_an_apostrophe(moses_home):
    with Tokeniser(moses_home, "fr", lowercase=False) as tokeniser:
        assert tokeniser.tokenise(["l’été"]) == ["l&apos; été"]


def test_tokens_are_those_of_moses_scripts(moses_home):
    lines = [
        "Mr. O'Neil didn't pay $1,000...",
        "“Why?” – l'été (no. 5) [a|b]",
        "",
        "Wait. it's ok.",
    ]
    text = "".join(f"{line}\n" for line in lines)
    for script in ([NORMALIZER], [TOKENIZER, "-q"]):
        command = ["perl", moses_home / script[0], *script[1:], "-l", "en"]
        text = subprocess.check_output(command, input=text, encoding="utf-8")
    with Tokeniser(moses_home, "en", lowercase=False) as tokeniser:
        assert [tokeniser.tokenise([line])[0] for line in lines] == text.splitlines()


@pytest.mark.parametrize(
    ("language", "tokens", "text"),
    [
        ("fr", "l' eau ( 5 € ) , quoi ? oui .", "L'eau (5 €), quoi ? Oui."),
        (
            "de",
            'geht \' s ? " wann ? " fragte er um 10 : 30 .',
            'Geht\'s? "Wann?" fragte er um 10:30.',
        ),
        ("de", "ich hab ' das", "Ich hab' das"),
        (
            None,
            "www.a.b costs $ 5 , ' he said ' and / or ...",
            "www.a.b costs $5, 'he said' and/or...",
        ),
        ("es", "¿ <b> qué </b> ?", "¿<b>Qué</b>?"),
        ("fr", '" oui ? " " -non . "', '"Oui ?" "-Non."'),
        (None, "iPhone", "iPhone"),
    ],
)
def test_detokenising(language, tokens, text):
    assert detokenise(tokens.split(), language) == text


@given(st.lists(st.sampled_from([*"a1'\".,:?($/-", "l'", "'s"])), st.sampled_from(["fr", None]))
def test_detokenising_changes_only_blanks_and_case(tokens, language):
    assert detokenise(tokens, language).replace(" ", "").lower() == "".join(tokens)


def test_recasing_knows_nouns_names_and_the_polite_you():
    pairs = [
        ("Do you have the book?", "Haben Sie das Buch?"),
        ("Do they have the food?", "Haben sie das Essen?"),
        ("We want to eat.", "Wir wollen essen."),
    ]
    recase = Recaser.learn(pairs * 3).recase
    tokens = ["wollen", "sie", "das", "essen", "im", "zork-buch", "essen", ".", "www.a.de/buch"]
    expected = "wollen Sie das Essen im Zork-Buch essen . www.a.de/buch"
    assert " ".join(recase(tokens, "Do you like Zork?")) == expected
    assert recase(["haben", "sie", "on"], "On Monday they do.") == ["haben", "sie", "on"]


def test_a_letter_keeps_the_case_that_the_source_gives_it():
    recase = Recaser.learn([("It is an X ray.", "Es ist ein X hier.")]).recase
    assert recase(["nimm", "[", "x", "]"], "Take [x]") == ["nimm", "[", "x", "]"]
    assert recase(["nimm", "x"], "Take X") == ["nimm", "X"]


def test_truecasing_gives_first_words_their_usual_case(tmp_path):
    train_truecaser(CASED, tmp_path / "model")
    truecased = Truecaser(tmp_path / "model").truecase('The Cat <n a="The"> tom </n> . Cat Zork')
    assert truecased == 'the Cat <n a="The"> Tom </n> . cat Zork'


def test_truecasing_agrees_with_moses(moses_home, tmp_path):
    (tmp_path / "text").write_text(text := "".join(f"{line}\n" for line in CASED))
    scripts, model = moses_home / "scripts/recaser", ["--model", tmp_path / "model"]
    subprocess.check_call([scripts / "train-truecaser.perl", *model, "--corpus", tmp_path / "text"])
    theirs = subprocess.check_output([scripts / "truecase.perl", *model], input=text, text=True)
    assert list(map(Truecaser(tmp_path / "model").truecase, CASED)) == theirs.splitlines()


def test_a_file_that_is_no_truecaser_is_refused(tmp_path):
    (tmp_path / "model").write_bytes(b"\xef\xbb\xbfthe (2/3) The (1)\r\n\r\nsome text\r\n")
    with pytest.raises(InputError, match="model:3: this is not a line of a truecaser"):
        Truecaser(tmp_path / "model")


@pytest.mark.parametrize(
    ("line", "casing"), [("see http://A.b", "lower"), ("see Tom", "true"), ("See Tom", "natural")]
)
def test_the_casing_of_prepared_text_is_recognised(line, casing):
    assert casing_of([line]) == casing
