import math
import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug import Factors, InputError, PhrasalVerbs, annotate
from mtplug.entailment import Codes, Model
from mtplug.entailment.tokens import TokenReader
from mtplug.features.columns.entailment import Entailment
from mtplug.moses.table.scanning import scan

DOG_BETE, BETE_DOG = 0.632456, 0.455420
SAME = 0.5**0.5  # balAPinc of a code with itself.


def columns(model, row, **factors):
    return Entailment(model).score(scan(f"{row}\n".encode(), 1, **factors))[0].tolist()


@pytest.mark.parametrize(
    ("source", "target", "points", "expected"),
    [
        ("dog", "bête", "0-0", [DOG_BETE, BETE_DOG]),
        ("Dog , 12", "BÊTE !", "0-0 1-1 2-0", [DOG_BETE, BETE_DOG]),
        ("dog [X][X] [X]", "[X][X] bête [X]", "0-1 1-0", [DOG_BETE, BETE_DOG]),
        # An unaligned word is not entailed, but it does no harm to what its own side entails.
        ("dog", "bête annuler", "0-0", [DOG_BETE / 2, BETE_DOG]),
        # An unknown word is left out, with the words that are aligned to it alone.
        ("dog emu", "bête chat", "0-0 1-1", [DOG_BETE, BETE_DOG]),
        ("emu", "chat", "0-0", [0, 0]),
        ("dog", "", "", [0, 0]),
        ("dog cat", "chat chien", "", [SAME, SAME]),
        ("called it off", "annuler", "0-0 2-0", [SAME, SAME]),
        ("call off", "annuler", "1-0", [SAME, SAME]),
        ("call", "annuler", "0-0", [0, 0]),
    ],
)
def test_rules(model, source, target, points, expected):
    row = f"{source} ||| {target} ||| 1" + (f" ||| {points} ||| 1 1 1" if points else "")
    assert columns(model, row) == pytest.approx(expected, abs=1e-6)


@given(
    st.lists(
        st.lists(st.text("ab", min_size=1) | st.integers(1, 140).map("a".__mul__)), min_size=1
    ),
    st.sampled_from([" ", " \t "]),
)
def test_words_of_any_length_find_their_rows(phrases, blank):
    words = sorted({word for phrase in phrases for word in phrase} | {"c"})
    codes = Codes.of(words, np.ones((len(words), 1)))
    texts = [blank.join(phrase).encode() for phrase in phrases]
    ends = np.cumsum([len(text) for text in texts])
    ranges = np.frombuffer(b"".join(texts), np.uint8), np.append(0, ends[:-1]), ends
    found, _ = TokenReader(codes, codes, Factors()).read(*ranges)
    rows = [found.rows[start:end] for start, end in zip(found.starts, found.ends, strict=True)]
    assert [[words[row] for row in own] for own in rows] == phrases


def test_the_source_is_tagged_once_for_all_columns(model):
    batch = scan(b"called it off ||| annuler ||| 1 ||| 0-0 2-0\n", 1)
    features = PhrasalVerbs(["present"]), Entailment(model)
    assert [each.score(batch)[0, 0] for each in features] == pytest.approx([1, SAME])
    assert len(batch.shared) == 1


def test_factors(model):
    row = "NNS++dog ||| bête|N ||| 1 ||| 0-0"
    factors = Factors(word=None, lemma=1, pos=0, delimiter="++")
    assert columns(model, row, factors=factors) == pytest.approx([DOG_BETE, BETE_DOG], abs=1e-6)


@pytest.fixture
def broad():
    """Five thousand words a side, commonest first."""
    lists = (["the", *(f"{stem}{n}" for n in range(5000))] for stem in ("word", "mots"))
    english = Codes.of(next(lists), np.ones((5001, 1)), np.zeros(5001, "f"))
    return Model(english, replace(english, words=["le", *next(lists)[1:]]))


def test_function_words_count_only_where_there_is_nothing_else(broad):
    assert columns(broad, "word7 ||| le mots7 ||| 1 ||| 0-1") == [0.5, 0.5]
    assert columns(broad, "word7 ||| mots8 mots7 ||| 1 ||| 0-1") == [0.25, 0.5]
    assert columns(broad, "the ||| le ||| 1 ||| 0-0") == [0.5, 0.5]


def test_a_table_gets_exp_of_the_values_and_a_coverage(model_file, write, tmp_path):
    table = write("pt", "dog ||| bête ||| 0.5 ||| 0-0\nemu ||| chat ||| 0.5 ||| 0-0\n")
    summary = annotate(table, tmp_path / "out", [Entailment(model_file)])
    known, unknown = (tmp_path / "out").read_text().splitlines()
    scores = [math.log(float(score)) for score in known.split("|||")[2].split()[1:]]
    assert scores == pytest.approx([DOG_BETE, BETE_DOG], abs=1e-5)
    assert unknown == "emu ||| chat ||| 0.5 1 1 ||| 0-0"
    assert "50.0% of the rows, 50.0% of the source words and 100.0% of" in str(summary)


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ("mots1 ||| word1 ||| 1\n" * 2, "wrong direction"),
        ("word1 ||| Wort ||| 1\n" * 500, "knows only 0% of the table's first target words"),
        ("a ||| b ||| 1 ||| 0-0\na ||| b ||| 1 ||| 0-1\n", "pt:2: the alignment '0-1'"),
        ("a ||| b ||| 1 ||| 0-0x\n", "pt:1: .*malformed"),
        (f"{'a ' * 101}||| {'b ' * 101}||| 1\n", "pass the limit"),
    ],
    ids=["direction", "language", "outside", "malformed", "long"],
)
def test_what_does_not_fit_is_refused(broad, write, tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        annotate(write("pt", rows), tmp_path / "out", [Entailment(broad)])
    assert not (tmp_path / "out").exists()


def test_long_rows_without_an_alignment_take_bounded_memory(model):
    rows = 300
    batch = scan(f"{'dog cat ' * 50}||| {'chat chien ' * 50}||| 1\n".encode() * rows, 1)
    feature = Entailment(model)
    feature.score(scan(b"dog ||| chat ||| 1\n", 1))
    tracemalloc.start()
    values = feature.score(batch)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert values == pytest.approx(np.full((rows, 2), SAME))
    assert peak < 40_000_000
