import random

import pytest

from mtplug.evaluation import render_report, score
from mtplug.evaluation.checks import check_source
from mtplug.evaluation.inputs.streams import Stream
from mtplug.support.errors import InputError


def test_accents_written_in_two_ways_draw_a_note():
    composed, apart = ["un caf\u00e9 au lait"], ["un cafe\u0301 au lait"]
    assert "Accents in system 1" in score([apart], [composed]).notes[0]
    assert score([apart], [apart]).notes == score([composed], [composed]).notes == []


@pytest.mark.parametrize("word", ["Bürger@@ meister", "▁Bürger meister", "Bürger ##meister"])
@pytest.mark.parametrize("tokenize", [None, "none"])
def test_subword_marks_are_named(word, tokenize):
    lines = [f"der {word} kam spät ."]
    [note] = score([lines], [lines], tokenize=tokenize).notes
    assert "subword marks" in note


@pytest.mark.parametrize("line", ["le|DET chat|NN dort|V ici|ADV", "le chat |0-1| dort ici |2-3|"])
def test_moses_factors_and_spans_are_named(line):
    [note] = score([[line]], [["le chat dort ici"]]).notes
    assert "system 1 has Moses' factors or phrase spans" in note


def test_ordinary_signs_are_not_taken_for_subword_marks():
    lines = ["Write to a@b.org, or @anna @@ noon.", "## Ġużeppi u Ġorġ marru d-dar."]
    assert score([lines], [lines]).notes == []


def test_segments_too_short_for_bleu_draw_a_note():
    assert "go by chrF" in score([["a b", "c"]], [["a b", "c"]]).notes[0]


def fit(change):
    """Check a source of 400 lines, changed in some way, against its translation."""
    rng = random.Random(1)
    lengths = [rng.randint(3, 40) for _ in range(400)]
    source = change(["word " * length for length in lengths])
    reference = ["mot " * round(length * rng.uniform(0.8, 1.5)) for length in lengths]
    return check_source(Stream("en", "en", source), Stream("fr", "fr", reference))


def test_a_source_in_another_order_is_refused():
    assert fit(list) == []
    with pytest.raises(InputError, match="en: this source does not fit fr"):
        fit(lambda lines: [*lines[1:], "one more"])


def test_a_source_that_slips_part_way_is_pointed_out():
    [note] = fit(lambda lines: [*lines[:300], *lines[301:], "one more"])
    assert "lines 301 to 400" in note


def test_empty_slices_are_named(texts, tagger):
    def notes(rows):
        source, reference = (
            [text[row] for row in rows] for text in (texts.source, texts.reference)
        )
        return render_report(score([reference], [reference], source=source, tagger=tagger))

    assert "empty, and so have no scores: without PV, split, compositional." in notes([1])
    assert "The source has no phrasal verb" in notes([3])
