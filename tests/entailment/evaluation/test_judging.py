import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug import InputError
from mtplug.entailment import (
    LabelledPairs,
    always_yes,
    balanced_set,
    evaluate,
    import_text,
    mcnemar,
    read_labelled,
    read_votes,
    translate_pairs,
)

SCORES = st.lists(st.integers(0, 5), min_size=1, max_size=20)


@given(SCORES, SCORES)
def test_auc_is_the_share_of_rightly_ordered_pairs(yes, no):
    expected = np.mean([(a > b) + (a == b) / 2 for a in yes for b in no])
    assert evaluate(yes + no, [True] * len(yes) + [False] * len(no)).auc == pytest.approx(expected)


def test_unknown_pairs_count_as_zero():
    result = evaluate([0.9] * 30 + [np.nan] * 20 + [0.1] * 50, [True] * 40 + [False] * 60)
    assert (result.accuracy, result.coverage) == pytest.approx((0.9, 0.8))
    assert result.f == pytest.approx(2 * 30 / (30 + 40))


def test_a_pair_has_no_say_in_its_own_threshold():
    # One threshold separates these, but not the one that is chosen without the nearest pair.
    assert evaluate([0] * 10 + [1] + [9] * 10, [False] * 10 + [True] * 11).accuracy == 20 / 21


def test_always_yes_and_mcnemar():
    labels = np.array([True] * 30 + [False] * 10)
    baseline, perfect = always_yes(labels), evaluate(labels, labels)
    assert (baseline.f, baseline.accuracy) == pytest.approx((6 / 7, 0.75))
    assert mcnemar(perfect, baseline) == pytest.approx(2 * 0.5**10)
    assert mcnemar(perfect, perfect) == 1


def test_one_class_cannot_be_judged():
    with pytest.raises(InputError, match="both positive and negative"):
        evaluate([1, 2], [True, True])


def test_translating_takes_the_best_two_and_drops_contradictions():
    pairs = [("aspirin", "Drug", True), ("aspirin", "dope", False), ("a", "unlisted", True)]
    dictionary = {("drug", "came"): 1, ("drug", "drogue"): 2, ("drug", "remède"): 3}
    translated = translate_pairs(LabelledPairs.of(pairs), dictionary | {("dope", "drogue"): 1})
    assert translated.rows() == [("aspirin", "remède", True)]


def test_votes_in_columns_rows_and_files_add_up(write):
    files = (
        write("a", "x\ty\tAnn\tBob\ndog\tbête\tyes\t\ndog\tbête\t1\tno\n"),
        write("b", "dog,bête,Y,a note"),
    )
    assert read_votes(files) == {("dog", "bête"): [True, True, False, True]}


@given(st.lists(st.integers(0, 5), max_size=20), st.integers(3, 5))
def test_a_gold_set_is_balanced_and_agreed(ayes, agreement):
    votes = {(str(n), "x"): [True] * k + [False] * (5 - k) for n, k in enumerate([*ayes, 5])}
    gold = balanced_set(votes, agreement, LabelledPairs.of([("extra", "x", False)]))
    assert 2 * gold.labels.sum() == len(gold.labels) > 0
    for first, second, label in gold.rows():
        assert votes.get((first, second), [False] * 5).count(label) >= agreement


@pytest.mark.parametrize(
    ("measure", "f", "accuracy", "auc"),
    [("balapinc", 0.705, 0.694, 0.733), ("cosine", 0.709, 0.680, 0.730)],
)
def test_the_authors_vectors_give_the_known_figures(data_dir, measure, f, accuracy, auc):
    folder = data_dir / "entailment"
    model = import_text(folder / "bisparse_en.txt.gz", folder / "bisparse_fr.txt.gz")
    english, french = set(model.source.words), set(model.target.words)
    rows = read_labelled(folder / "final_dataset.tsv.gz").rows()
    gold = LabelledPairs.of(row for row in rows if row[0] in english and row[1] in french)
    result = evaluate(model.score(gold.first, gold.second, measure=measure), gold.labels)
    assert (len(gold.labels), result.auc) == pytest.approx((1868, auc), abs=0.002)
    # These two move a little with the draw of the folds.
    assert (result.f, result.accuracy) == pytest.approx((f, accuracy), abs=0.006)
