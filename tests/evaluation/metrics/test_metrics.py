import math
from collections import Counter

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from mtplug.evaluation import score
from mtplug.evaluation.metrics import ngrams
from mtplug.evaluation.metrics.conventions import Convention
from mtplug.support.errors import InputError

FRAGMENTS = [*"aab.,-01 É!)\"'&中\n\u00a0\x1c", "  ", "&amp;", "&QUOT;", "<skipped>", "word", "Σ"]
awkward = st.lists(st.sampled_from(FRAGMENTS), max_size=25).map("".join)
plain = st.lists(st.sampled_from("abc0"), max_size=9).map(" ".join)


@st.composite
def corpora(draw, sentences):
    size = draw(st.integers(1, 4))
    text = st.lists(sentences, min_size=size, max_size=size)
    return draw(st.lists(text, min_size=1, max_size=2)), draw(
        st.lists(text, min_size=1, max_size=3)
    )


def one(output, *references, **settings):
    return score([[output]], [[line] for line in references], **settings).systems[0]


@pytest.mark.parametrize(
    ("output", "references", "nist", "bleu"),
    [
        ("a z b c d e", ["a z b c d e"], 2.5850, 100),
        ("a 0 b c d e", ["a 0 b c d e"], 3.1020, 100),
        ("a b c d e f", ["a b c x y z", "p q r d e f"], 3.5850, 50.81),
        ("a b", ["a b"], 1.0, 100),
        ("a x y z", ["a b c d"], 0.5, 15.97),
        ("É b c d", ["é b c d"], 1.5, 59.46),
        ("", ["a b c d"], 0, 0),
    ],
)
@pytest.mark.parametrize("script", ["mteval-v13a", "mteval-v14"])
def test_mteval_values(script, output, references, nist, bleu):
    found = one(output, *references, like=script)
    assert (round(found.nist, 4), round(found.bleu, 2)) == (nist, bleu)


@pytest.mark.parametrize(
    ("output", "reference", "settings", "bleu"),
    [
        ("É b c d", "é b c d", {"like": "multi-bleu-detok", "lowercase": True}, 100),
        ("É b c d", "é b c d", {"like": "multi-bleu", "lowercase": True}, 0),
        ("É b c d", "é b c d", {"like": "mteval-v14", "tokenize": "intl"}, 100),
        ("A b c d", "a b c d", {"like": "mteval-v14", "lowercase": False}, 59.46),
        ("É b c d", "é b c d", {"lowercase": True}, 100),
        ("a x y z", "a b c d", {"like": "multi-bleu"}, 0),
        ("a b", "a b", {"like": "multi-bleu"}, 0),
        ("a b c\u00a0d", "a b c d", {"like": "multi-bleu"}, 0),
    ],
)
def test_each_script_has_its_own_rules(output, reference, settings, bleu):
    assert round(one(output, reference, **settings).bleu, 2) == bleu


def test_the_zero_quirk_is_only_mtevals():
    assert one("a 0 b c d e", "a 0 b c d e").nist == pytest.approx(math.log2(6))


@given(
    corpora(awkward | plain), st.sampled_from(["13a", "none", "intl", "char", "zh"]), st.booleans()
)
def test_bleu_and_chrf_are_sacrebleus(corpus, tokenize, lowercase):
    outputs, references = corpus
    report = score(
        outputs, references, tokenize=tokenize, lowercase=lowercase, chrf=True, samples=0
    )
    bleu = sacrebleu.BLEU(tokenize=tokenize, lowercase=lowercase)
    chrf = sacrebleu.CHRF(lowercase=lowercase)
    for system, output in zip(report.systems, outputs, strict=True):
        assert system.bleu == pytest.approx(bleu.corpus_score(output, references).score)
        expected = chrf.corpus_score(output, references).score
        assert system.metrics["chrf"].value == pytest.approx(expected)


@given(st.lists(awkward, min_size=10, max_size=10))
def test_tokenising_by_word_equals_tokenising_by_line(lines):
    theirs, ours = sacrebleu.BLEU().tokenizer, Convention.choose().tokenizer
    assert [ours(line) for line in lines] == [theirs(line.rstrip()).split() for line in lines]


def grams(line, order):
    words = line.split()
    return Counter(tuple(words[at : at + order]) for at in range(len(words) - order + 1))


def nist_by_definition(output, references):
    lines = [line for reference in references for line in reference]
    seen = sum((grams(line, order) for line in lines for order in range(1, 6)), Counter())
    seen[()] = sum(len(line.split()) for line in lines)
    total = 0.0
    for order in range(1, 6):
        information = 0.0
        for line, *others in zip(output, *references, strict=True):
            for gram, count in grams(line, order).items():
                if matched := min(count, max(grams(other, order)[gram] for other in others)):
                    information += matched * math.log2(seen[gram[:-1]] / seen[gram])
        total += information / max(1, sum(grams(line, order).total() for line in output))
    if not total:
        return 0.0
    ratio = min(1, sum(len(line.split()) for line in output) * len(references) / seen[()])
    return total * 0.5 ** (math.log(ratio) / math.log(1.5)) ** 2


@given(corpora(plain), st.sampled_from([4, 1 << 16]))
def test_nist_follows_its_definition_whatever_the_block_size(corpus, block):
    outputs, references = corpus
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ngrams, "_BLOCK_TOKENS", block)
        systems = score(outputs, references, samples=0).systems
    expected = [nist_by_definition(output, references) for output in outputs]
    assert [system.nist for system in systems] == pytest.approx(expected)


def test_grouping_copes_with_keys_too_large_to_carry_their_index():
    prefixes, tokens = np.array([2**40, 1, 2**40, 1]), np.array([2**21, 5, 2**21, 6], np.int32)
    order, _, sizes = ngrams.group_pairs(prefixes, tokens)
    assert (order.tolist(), sizes.tolist()) == ([1, 3, 0, 2], [1, 1, 2])


def test_the_signature_names_the_settings():
    report = score([["a"], ["b"]], [["a"], ["a"]], lowercase=True, tokenize="none", seed=7)
    assert report.signature.startswith("nrefs:2|case:lc|tok:none|smooth:exp|bs:1000|seed:7|mtplug:")


@pytest.mark.parametrize(
    "settings",
    [
        {"like": "bleu"},
        {"tokenize": "spm"},
        {"like": "multi-bleu", "tokenize": "13a"},
        {"samples": 5},
    ],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        one("a", "a", **settings)


def test_accents_written_in_two_ways_draw_a_note():
    composed, apart = ["caf\u00e9"], ["cafe\u0301"]
    assert "Accents in system 1" in score([apart], [composed]).notes[0]
    assert score([apart], [apart]).notes == score([composed], [composed]).notes == []
