import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.lexicon import load_lexicon
from mtplug.support.errors import InputError
from mtplug.tagging import (
    KINDS,
    Tagger,
    extract_pairs,
    join_text,
    move_particles,
    select_sentences,
    split_joined,
    split_text,
    tag_text,
)

TAGGER = Tagger()


@pytest.mark.parametrize(
    ("arguments", "text", "expected"),
    [
        (["join"], "they called the meeting off .\n", "they called_off the meeting .\n"),
        (["join"], "\ufeffPut up with it\r\n\n a  b", "\ufeffPut_up_with it\r\n\n a  b"),
        (["join"], "the call_off flag", "the call&#95;off flag"),
        (["join", "--kinds", "particle"], "we depend on it", "we depend on it"),
        (
            ["join", "--factors", "word,lemma,pos"],
            "we|we|PRP called|call|VBD it|it|PRP off|off|RP",
            "we|we|PRP called_off|call_off|VBD_RP it|it|PRP",
        ),
        (["move"], "they called the a_b meeting off .", "they called off the a_b meeting ."),
        (["move"], "it depends heavily on you", "it depends heavily on you"),
        (["join"], '"They called it off."', '"They called_off it."'),
        (["move"], "Call it off, now! Give up!", "Call off it, now! Give up!"),
        (["split"], '"Gave_up!" made_sure put_up_with', '"Gave up!" made sure put up with'),
        (["split"], "called_off|call_off|V_P a&#95;b|x|y", "called|call|V off|off|P a_b|x|y"),
    ],
)
def test_rewriting(cli, arguments, text, expected):
    assert cli("text", *arguments, stdin=text).stdout_bytes.decode() == expected


@pytest.mark.parametrize(
    "token",
    [
        *("http://a.b/c_d", "https://a.b/sign_up", "log_in@a.fr", "check_in.txt", "#give_up"),
        *("snake_case", "mon_fichier|x", "_", "__init__", "_up", "a__b", "1_000"),
    ],
)
def test_split_leaves_what_join_did_not_make(token):
    assert split_joined(f"voir {token} gave_up") == f"voir {token} gave up"


def test_split_knows_the_expressions_of_ones_own_lexicon(cli, tmp_path):
    (tmp_path / "own").write_text("lemma\ntake stock\n")
    result = cli("text", "split", "--lexicon", tmp_path / "own", stdin="took_stock took_x")
    assert result.stdout == "took stock took_x"


PIECES = ["we", "called", "it", "off", "gave up", "_", "a_b", "&#95;", "&#38;#95;", "&", ".", "\n"]


@given(st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_undoing_a_join_leaves_only_the_moves(tmp_path_factory, text):
    folder = tmp_path_factory.mktemp("join")
    plain, joined, undone, moved = (folder / name for name in "abcd")
    plain.write_text(text)
    summary = join_text(plain, joined, tagger=TAGGER)
    split_text(joined, undone)
    move_particles(plain, moved, tagger=TAGGER, kinds=KINDS)
    assert undone.read_text() == moved.read_text()
    assert sorted(moved.read_text().split()) == sorted(text.split())
    assert sum("_" in token for token in joined.read_text().split()) == summary.kinds.total()
    assert joined.read_text().count("\n") == text.count("\n")


def write_columns(folder, names, rows):
    for name, column in zip(names, zip(*rows, strict=True), strict=True):
        (folder / name).write_text("".join(f"{cell}\n" for cell in column))
    return [folder / name for name in names]


@pytest.fixture
def aligned(tmp_path):
    rows = [
        ("we called it off", "nous l' annulons", "0-0 1-2 2-1 3-2"),
        ("", "", ""),
        ("they called off the strike", "ils annulons la grève", "0-0 1-1 3-2 4-3"),
        ("we gave up", "nous avons abandonné", "0-0 1-1 1-2 2-2"),
        ("we gave it up", "nous avons tout abandonné", "0-0 1-1 2-2 3-3"),
        ("we gave up", "fini", "2-0"),
    ]
    return write_columns(tmp_path, ["en", "fr", "align"], rows)


def test_pairs_are_consistent_with_the_alignment(aligned, tmp_path):
    outputs = [tmp_path / name for name in ("pv.en", "pv.fr", "pv.align")]
    assert extract_pairs(*aligned, *outputs, tagger=TAGGER) == 3
    assert [path.read_text().splitlines() for path in outputs] == [
        ["called off", "called off", "gave up"],
        ["annulons", "annulons", "avons abandonné"],
        ["0-0 1-0", "0-0", "0-0 0-1 1-1"],
    ]


def test_pairs_with_a_least_count(cli, aligned, tmp_path):
    outputs = "--source-output", "-", "--target-output", tmp_path / "pv.fr"
    assert cli("text", "pairs", *aligned, *outputs, "--min-count", 2).stdout == "called off\n"


def test_pairs_from_unequal_files_leave_nothing(aligned, tmp_path):
    aligned[1].write_text("nous l' annulons\n")
    with pytest.raises(InputError, match="line counts differ"):
        extract_pairs(*aligned, tmp_path / "a", tmp_path / "b", tagger=TAGGER)
    assert sorted(tmp_path.iterdir()) == sorted(aligned)


def test_pairs_appear_together_or_not_at_all(aligned, tmp_path):
    (tmp_path / "pv.fr").write_text("old")
    with pytest.raises(InputError, match="cannot write"):
        extract_pairs(*aligned, "/dev/full", tmp_path / "pv.fr", tagger=TAGGER)
    assert (tmp_path / "pv.fr").read_text() == "old"


@pytest.mark.parametrize("write", [tag_text, join_text, move_particles])
def test_a_loaded_lexicon_is_not_overwritten(aligned, tmp_path, write):
    (tmp_path / "own").write_text("lemma\ncall off\n")
    tagger = Tagger(load_lexicon(tmp_path / "own"))
    with pytest.raises(InputError, match="overwrite"):
        write(aligned[0], tmp_path / "own", tagger=tagger)


@pytest.fixture
def corpus(tmp_path):
    english = [f"{n} people {verb} ." for n in range(20) for verb in ("gave up", "slept")] * 2
    return write_columns(tmp_path, ["en", "fr"], [(line, line.upper()) for line in ["", *english]])


def test_selection(cli, corpus, tmp_path):
    cli("text", "select", *corpus, "--with", 5, "--without", 3, "--rest", "-o", tmp_path / "test")
    english, french, rest = (
        (tmp_path / "test" / name).read_text().splitlines() for name in ("en", "fr", "rest.en")
    )
    assert (len(set(english)), sum("gave up" in line for line in english)) == (8, 5)
    assert french == [line.upper() for line in english]
    assert len(rest) == 81 - 2 * 8
    assert not set(rest) & set(english)


@pytest.mark.parametrize(
    "copy", ["THEY DON'T GIVE UP .", "they don &apos;t give up.", "They don’t\u00a0give up ."]
)
def test_the_rest_has_no_copy_in_another_spelling(tmp_path, copy):
    (tmp_path / "en").write_text(f"They don't give up.\nno\n{copy}\n")
    select_sentences([tmp_path / "en"], tmp_path / "test", 1, 0, rest=True, tagger=TAGGER)
    assert (tmp_path / "test" / "rest.en").read_text() == "no\n"


def test_selection_follows_the_seed(corpus, tmp_path):
    first, again, other = (
        select_sentences(corpus, tmp_path / "test", 5, 5, tagger=TAGGER, seed=seed)
        for seed in (1, 1, 2)
    )
    assert first == again != other


def test_selection_refuses_too_many_and_overwriting(corpus, tmp_path):
    with pytest.raises(InputError, match="only 20 distinct"):
        select_sentences(corpus, tmp_path / "test", 21, 0, tagger=TAGGER)
    with pytest.raises(InputError, match="overwrite"):
        select_sentences(corpus, tmp_path, 1, 1, tagger=TAGGER)
    assert sorted(tmp_path.iterdir()) == corpus
