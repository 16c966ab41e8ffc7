import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.experiment.config import Text
from mtplug.experiment.steps.alignment import symal_record
from mtplug.experiment.steps.filtering import filter_model
from mtplug.experiment.steps.text import prepare
from mtplug.moses import AlignedPair
from mtplug.support.errors import InputError

phrases = st.lists(st.sampled_from("abc"), min_size=1, max_size=4).map(" ".join)


def filtered(folder, rows, sentence, keep=0, settings=""):
    """The rows that filtering leaves of a phrase table, and of a reordering table like it."""
    (folder / "table").write_text("".join(f"{row}\n" for row in rows))
    (folder / "text.src").write_text(f"{sentence}\n")
    shared = f"num-features=4 path={folder}/table {settings}"
    features = f"PhraseDictionaryMemory {shared}\nLexicalReordering type=msd-fe {shared}"
    (folder / "moses.ini").write_text(f"[feature]\n{features}\n")
    (folder / "out").mkdir(exist_ok=True)
    filter_model(folder / "out", folder, folder, keep)
    table, reordering = ((folder / f"out/{n}.table").read_text() for n in (0, 1))
    assert reordering == table
    return table.splitlines()


@given(st.sets(phrases), phrases)
def test_filtering_keeps_just_the_phrases_that_occur(tmp_path_factory, sources, sentence):
    rows = {source: f"{source} ||| x ||| 1 1 1 1" for source in sorted(sources)}
    expected = [row for source, row in rows.items() if source in sentence]
    assert filtered(tmp_path_factory.mktemp("filter"), rows.values(), sentence) == expected


def test_pruning_keeps_the_likeliest_translations_in_order(tmp_path):
    rows = [f"a ||| {t} ||| 1 1 {p} 1" for t, p in (("x", 0.3), ("y", "1e-05"), ("z", 0.6))]
    assert filtered(tmp_path, rows, "a", keep=2) == [rows[0], rows[2]]


def test_filtering_understands_rules_and_factors(tmp_path):
    sources = ["<s> [X]", "[X][S] [X][X] [S]", "call [X][X] off [X]", "call [X][X] up [X]"]
    rows = [f"{source} ||| x [X] ||| 1 1 1 1" for source in sources]
    assert filtered(tmp_path, rows, "called|call it|it off|off", 0, "input-factor=1") == rows[:3]


def test_a_row_without_scores_names_its_table(tmp_path):
    with pytest.raises(InputError, match=r"table: a row for .* no valid scores"):
        filtered(tmp_path, ["a ||| x ||| 1 1 1 1", "a ||| y ||| 1"], "a", keep=1)


@pytest.mark.parametrize(("longest", "expected"), [(2, "a b\n"), (None, "a b\n\nc d e\n")])
def test_only_training_text_loses_lines(tmp_path, longest, expected):
    (tmp_path / "en").write_bytes(b"\xef\xbb\xbfa \t b\r\n\r\nc d e")
    (tmp_path / "fr").write_text("x\ny\nz\n")
    prepare(tmp_path, tmp_path / "en", tmp_path / "fr", Text(tokenize=False), None, longest)
    assert (tmp_path / "text.src").read_text() == expected
    assert (tmp_path / "text.tgt").read_text().count("\n") == expected.count("\n")


def test_symal_gets_each_words_partner():
    source, target = ["call", "off", "it"], ["annule", "le"]
    forward = AlignedPair(source, target, [(0, 0), (2, 1)])
    reverse = AlignedPair(source, target, [(0, 0), (1, 0)])
    assert list(symal_record(forward, reverse)) == ["1", "2 w w # 1 3", "3 w w w # 1 1 0"]
