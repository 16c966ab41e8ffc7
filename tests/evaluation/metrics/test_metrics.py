import math
import random
from collections import Counter

import numpy as np
import pytest
import sacrebleu
from hypothesis import given
from hypothesis import strategies as st

from mtplug.evaluation import score, sentence_records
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


def with_gaps(references):
    """The references as sacreBLEU's API takes them, with `None` for one that is missing."""
    rows = zip(*references, strict=True)
    kept = ([x if x.strip() or not "".join(row).strip() else None for x in row] for row in rows)
    return list(zip(*kept, strict=True))


@given(
    corpora(awkward | plain), st.sampled_from(["13a", "none", "intl", "char", "zh"]), st.booleans()
)
def test_the_metrics_are_sacrebleus(corpus, tokenize, lowercase):
    outputs, references = corpus
    peers = {
        "bleu": sacrebleu.BLEU(tokenize=tokenize, lowercase=lowercase),
        "chrf": sacrebleu.CHRF(lowercase=lowercase),
        "chrf++": sacrebleu.CHRF(lowercase=lowercase, word_order=2),
        "ter": sacrebleu.TER(),
    }
    settings = {"tokenize": tokenize, "lowercase": lowercase, "metrics": list(peers), "samples": 0}
    report = score(outputs, references, **settings)
    for name, peer in peers.items():
        expected = [peer.corpus_score(one, with_gaps(references)).score for one in outputs]
        assert [one.value for one in report.estimates(name)] == pytest.approx(expected)
    peers["bleu"].effective_order = True
    for record in sentence_records(report):
        theirs = [line for [line] in with_gaps([[line] for line in record["references"]])]
        for name, peer in peers.items():
            expected = peer.corpus_score([record["output"]], [[line] for line in theirs]).score
            assert record[name] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("ours", "theirs", "words"),
    [(12, 12, 4), (30, 22, 15), (70, 70, 60), (45, 45, 3), (2, 130, 5), (90, 4, 5), (20, 75, 20)],
)
def test_ter_is_sacrebleus_at_the_limits_of_its_search(ours, theirs, words):
    rng = random.Random(ours)
    for _ in range(3):
        reference = [str(rng.randrange(words)) for _ in range(theirs)]
        turn = rng.randrange(theirs)
        turned = (reference[turn:] + reference[:turn]) * ours
        output = [word if rng.random() < 0.8 else "0" for word in turned[:ours]]
        pair = " ".join(output), " ".join(reference)
        expected = sacrebleu.TER().sentence_score(pair[0], [pair[1]]).score
        assert one(*pair, metrics=["ter"]).metrics["ter"].value == pytest.approx(expected)


def test_an_empty_reference_line_is_missing_except_to_the_scripts():
    output, full = ["the red fox ran"], ["the red fox ran over the old bridge"]
    report = score([output], [full, [""]])
    assert report.systems[0].bleu == pytest.approx(100 * math.exp(1 - 8 / 4))
    assert report.systems[0].nist == pytest.approx(score([output], [full]).systems[0].nist)
    assert score([output], [full, [""]], like="multi-bleu").systems[0].bleu == pytest.approx(100)
    assert score([output * 2], [full * 2, ["", "a"]]).signature.startswith("nrefs:var|")


@pytest.mark.parametrize(
    ("line", "tokenizer"),
    [
        ("他们取消了会议", "zh"),
        ("Google的CEO取消了会议", "zh"),
        ("彼らは会議を中止した", "char"),
        ("พวกเขายกเลิกการประชุม", "char"),
        ("그들은 어제 회의를 갑자기 취소했다", "13a"),
        ("The sign read 出口 in red paint.", "13a"),
    ],
)
def test_the_tokeniser_fits_the_script(line, tokenizer):
    report = score([[line]], [[line]])
    assert (round(report.systems[0].bleu), report.notes) == (100, [])
    assert f"|tok:{tokenizer}|" in report.signature
    assert "|tok:13a|" in score([[line]], [[line]], tokenize="13a").signature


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
    rows = ([len(x.split()) for x in row if x] or [0] for row in zip(*references, strict=True))
    ratio = min(1, sum(len(line.split()) for line in output) / sum(map(np.mean, rows)))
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
        {"metrics": ["meteor"]},
        {"metrics": ["pv_adequacy"]},
        {"dictionary": "words.tsv"},
    ],
)
def test_impossible_settings_are_refused(settings):
    with pytest.raises(InputError):
        one("a", "a", **settings)
