import json
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.evaluation import Runs, render_report, score
from mtplug.evaluation.metrics.numbering import TokenNumbers
from mtplug.evaluation.phrasal.learning.aligner import MAX_TOKENS, Aligner
from mtplug.evaluation.phrasal.words import target_tokens
from mtplug.moses.tokens import Factors
from mtplug.support.errors import InputError
from mtplug.tagging import Tagger


@pytest.fixture
def scored(texts, tagger):
    def run(**changes):
        settings = {"source": texts.source, "alignment": texts.alignment, "tagger": tagger}
        return score([texts.literal, texts.better], [texts.reference], **settings | changes)

    return run


def accuracies(systems):
    return [round(system.metrics["pv_accuracy"].value) for system in systems]


def test_slices_have_their_sizes(scored):
    sizes = {part.name: (part.segments, part.pvs, part.aligned_pvs) for part in scored().slices}
    assert sizes == {
        "with_pv": (4, 4, 3),
        "without_pv": (1, 0, 0),
        "all": (5, 4, 3),
        "split": (1, 1, 1),
        "adjacent": (3, 3, 2),
        "idiomatic": (3, 3, 2),
        "compositional": (1, 1, 1),
    }


def test_a_slice_scores_as_a_file_of_its_own(scored, texts):
    literal, better, reference = (
        [text[row] for row in (0, 1, 2, 4)]
        for text in (texts.literal, texts.better, texts.reference)
    )
    alone = score([literal, better], [reference], chrf=True).systems[1].metrics
    within = scored(chrf=True).slices[0].systems[1].metrics
    assert {name: within[name].value for name in alone} == {n: e.value for n, e in alone.items()}


def test_accuracy_counts_the_pvs_with_all_their_reference_words(scored):
    report = scored()
    slices = {part.name: part.systems for part in report.slices}
    assert accuracies(report.systems) == [33, 67]
    assert accuracies(slices["idiomatic"]) == [0, 100]
    assert accuracies(slices["compositional"]) == [100, 0]
    assert "pv_accuracy" not in slices["without_pv"][0].metrics


def test_accuracy_is_the_mean_over_runs(texts, tagger):
    systems = [Runs(texts.literal, texts.better), texts.reference]
    settings = {"source": texts.source, "alignment": texts.alignment, "tagger": tagger}
    assert accuracies(score(systems, [texts.reference], **settings).systems) == [50, 100]


def test_raw_and_factored_sources_give_the_same(scored, texts, tagger):
    factored = [" ".join(f"X|{word}" for word in line.split()) for line in texts.source]
    report = scored(source=factored, tagger=Tagger(tagger.lexicon, factors=Factors(word=1)))
    assert accuracies(report.systems) == [33, 67]
    raw = [line.replace(" .", ".").capitalize() for line in texts.source]
    alignment = ["1-1 4-1", "1-1 1-2", "1-1", "", ""]
    report = scored(source=raw, alignment=alignment)
    assert accuracies(report.systems) == [33, 67]
    assert [raw[0][start:end] for start, end in report.phrasal.uses[0].spans] == ["called", "off"]


def test_raw_and_tokenised_translations_have_the_same_words():
    assert target_tokens("L'été, vas-y!") == target_tokens("l&apos; été , vas @-@ y !")


def parallel_text(size):
    """An invented language that puts the verb last, and has one word for each phrasal verb."""
    rng = random.Random(1)
    subjects = {"they": "oni", "we": "nie", "she": "tya", "he": "toy"}
    things = "meeting plan match trip game deal search race vote show party fight project lesson"
    nouns = {noun: noun[::-1] for noun in things.split()}
    verbs = {"called off the {}": "otmeni", "gave up the {}": "ostavi"}
    verbs |= {f"{verb} the {{}}": verb[::-1] for verb in ("liked", "saw", "won", "lost", "made")}
    for _ in range(size):
        subject, noun, verb = (rng.choice(list(words)) for words in (subjects, nouns, verbs))
        yield (
            f"{subject} {verb.format(noun)} .",
            f"{subjects[subject]} {nouns[noun]} {verbs[verb]} .",
        )


@pytest.mark.parametrize(("test_size", "training_size"), [(200, 0), (6, 300)])
def test_the_alignment_is_learnt_where_none_is_given(tagger, test_size, training_size):
    source, reference = map(list, zip(*parallel_text(test_size), strict=True))
    text = tuple(map(list, zip(*parallel_text(training_size), strict=True))) or None
    wrong = [line.replace("otmeni", "vika").replace("ostavi", "dava") for line in reference]
    report = score(
        [wrong, reference], [reference], source=source, tagger=tagger, training_text=text
    )
    assert accuracies(report.systems) == [0, 100]
    assert {use.links for use in report.phrasal.uses} == {((2,),)}


def test_any_reference_will_do(tagger):
    source, first = map(list, zip(*parallel_text(200), strict=True))
    second = [line.replace("otmeni", "anulira").replace("ostavi", "zaryaza") for line in first]
    report = score([first, second], [first, second], source=source, tagger=tagger, samples=0)
    assert accuracies(report.systems) == [100, 100]


words = st.lists(st.sampled_from(["a", "b", "c", "dddddd"]), max_size=6)


@given(st.lists(st.tuples(words, words), min_size=1, max_size=5))
def test_a_word_is_linked_at_most_once_in_all(pairs):
    numbers = TokenNumbers(lambda word: [word])
    source, target = (numbers.encode(side) for side in zip(*pairs, strict=True))
    aligner = Aligner(source, target, np.arange(4))
    for matrix in (aligner.links.toarray(), aligner.align(source, target).toarray()):
        assert matrix.shape == (len(source.tokens), len(target.tokens))
        assert np.all(matrix >= 0)
        assert np.all(np.concatenate([matrix.sum(axis=0), matrix.sum(axis=1)]) < 1.001)


@pytest.mark.parametrize(
    ("source", "reference", "pvs"),
    [
        ("no verb here .", "a", 0),
        ("we gave up .", "", 1),
        ("we gave up .", "a " * (MAX_TOKENS + 1), 1),
    ],
    ids=["no PV", "empty reference", "too long"],
)
def test_nothing_to_align_leaves_accuracy_out(tagger, source, reference, pvs):
    report = score([["a"], [""]], [[reference]], source=[source], tagger=tagger)
    assert (report.slices[0].pvs, report.slices[0].aligned_pvs) == (pvs, 0)
    assert "PV accuracy" not in render_report(report) + render_report(report, "html")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"alignment": ["0-9", "", "", "", ""]}, "alignment:1: the point 0-9 lies outside"),
        ({"alignment": ["0-0"]}, "alignment has 1"),
        ({"source": ["one line"]}, "source has 1"),
        ({"source": None}, "without the source"),
        ({"alignment": None, "training_text": (["a"], [])}, "line counts differ"),
    ],
)
def test_bad_input_is_refused(scored, changes, message):
    with pytest.raises(InputError, match=message):
        scored(**changes)


def test_the_command_needs_only_the_source(cli, files):
    printed = json.loads(
        cli("score", "literal", "better", "-r", "reference", "-s", "source", "--json").stdout
    )
    assert [part["segments"] for part in printed["slices"][:3]] == [4, 1, 5]
    assert ["looks tokenised" in printed["notes"][0], "roughly" in printed["notes"][1]] == [
        True
    ] * 2
    assert printed["signature"].endswith("align:learnt")
    assert printed["slices"][0]["systems"][1]["details"]["pv_accuracy"]["comparison"]["p"] > 0.05


def test_an_abbreviation_does_not_make_factored_text_look_raw(tagger):
    source = ["Mr.|mr. Li|li called|call it|it off|off .|."]
    report = score([["a"]], [["a"]], source=source, tagger=tagger, alignment=[""])
    assert [use.lemma for use in report.phrasal.uses] == ["call off"]


def test_one_aligned_verb_leaves_a_wide_interval(texts, tagger):
    alignment = [texts.alignment[0], "", "", "", ""]
    systems, references = [texts.literal, texts.better], [texts.reference]
    report = score(systems, references, source=texts.source, tagger=tagger, alignment=alignment)
    accuracy = report.systems[1].metrics["pv_accuracy"]
    assert accuracy.interval == pytest.approx((20.7, 100), abs=0.1)
    assert accuracy.comparison.interval == (0, 100)


def test_gizas_format_is_named(scored):
    giza = ["# Sentence pair (1) source length 2 target length 1", "oui", "NULL ({ }) yes ({ 1 })"]
    with pytest.raises(InputError, match="GIZA"):
        scored(alignment=giza * 5)


def test_a_given_alignment_serves_a_line_of_any_length(tagger):
    repeats = 2000
    source, reference = ["we gave up . " * repeats], ["on abandonne . " * repeats]
    points = " ".join(f"{4 * n + 1}-{3 * n + 1}" for n in range(repeats))
    report = score([reference], [reference], source=source, tagger=tagger, alignment=[points])
    assert [use.links for use in report.phrasal.uses] == [((3 * n + 1,),) for n in range(repeats)]
    assert accuracies(report.systems) == [100]


def test_an_abbreviation_does_not_hide_a_split_verb():
    report = score([["a"]], [["a"]], source=["They called the U.S. tour off."])
    assert [use.lemma for use in report.phrasal.uses] == ["call off"]


@pytest.mark.parametrize("role", ["source", "training_text"])
def test_text_that_is_not_english_is_refused(texts, role):
    source, reference = texts.source * 20, texts.reference * 20
    settings = {"source": source} | {role: reference if role == "source" else (reference, source)}
    with pytest.raises(InputError, match="not English"):
        score([reference], [reference], **settings)
