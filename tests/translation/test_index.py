import gzip
import re
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.moses import MosesConfig
from mtplug.support.errors import InputError
from mtplug.translation.engine import indexing
from mtplug.translation.engine.index import IndexedTable, open_index

words = st.sampled_from(["a", "b", "ab", "a-", "é", "~"])
phrases = st.lists(words, min_size=1, max_size=4).map(" ".join)


def rows_for(folder, text, sentence, keep=0, rules=False):
    """What a phrase table gives for a sentence. A reordering table like it must give the same."""
    (folder / "table.gz").write_bytes(gzip.compress(text.encode()))
    shared = f"num-features=4 path={folder}/table.gz"
    ini = f"[feature]\nPhraseDictionaryMemory name=T {shared}\nLexicalReordering name=R {shared}\n"
    indexing.build_index(MosesConfig(ini), folder / "index", keep)
    with closing(open_index(folder / "index")) as store:
        table, reordering = IndexedTable(store, "T"), IndexedTable(store, "R")
        sources = sorted(set(table.sources_in(sentence.encode().split(), rules=rules)))
        found = [row for source in sources for row in table.rows(source).splitlines()]
        assert found == [row for source in sources for row in reordering.rows(source).splitlines()]
    return [row.decode() for row in found]


@given(st.lists(phrases, min_size=1, max_size=40), phrases, st.booleans())
def test_a_sentence_gets_just_the_rows_of_its_phrases(tmp_path_factory, sources, sentence, ordered):
    rows = [f"{source} ||| x{n} ||| 1 1 1 1" for n, source in enumerate(sources)]
    text = "".join(f"{row}\n" for row in (sorted(rows) if ordered else rows))
    expected = [row for row in rows if f" {row.partition('|||')[0]}" in f" {sentence} "]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(indexing, "_PAGE_ROWS", 3)
        patch.setattr(indexing, "_SORTED_ROWS", 7)
        assert sorted(rows_for(tmp_path_factory.mktemp("index"), text, sentence)) == sorted(
            expected
        )


def test_odd_blanks_and_a_byte_order_mark_hide_no_row(tmp_path):
    text = "\ufeffb  a|||x||| 1 1 1 1\n\n a\t||| y ||| 1 1 1 1"
    assert rows_for(tmp_path, text, "b a") == ["a ||| y ||| 1 1 1 1", "b a |||x||| 1 1 1 1"]


@given(st.lists(st.integers(1, 999), min_size=1, max_size=12, unique=True), st.integers(1, 5))
def test_pruning_keeps_the_likeliest_translations_in_order(tmp_path_factory, scores, keep):
    rows = {score: f"b ||| x{score} ||| 1 1 {score}e-3 1" for score in scores}
    text = "\n".join(["a ||| x ||| 1 1 1 1", *rows.values(), "c ||| x ||| 1 1 1 1\n"])
    expected = [row for score, row in rows.items() if score in sorted(scores)[-keep:]]
    assert rows_for(tmp_path_factory.mktemp("index"), text, "b", keep) == expected


@given(
    st.sets(
        st.lists(st.sampled_from(["a", "b", "[X][X]"]), min_size=1, max_size=4).map(tuple),
        min_size=1,
    )
)
def test_a_rule_is_found_if_it_matches(tmp_path_factory, sources):
    rows = {source: f"{' '.join(source)} [X] ||| x [X] ||| 1 1 1 1" for source in sources}
    patterns = {source: "".join(source).replace("[X][X]", ".+") for source in sources}
    expected = [rows[source] for source in sources if re.search(patterns[source], "aabcb")]
    text = "".join(f"{row}\n" for row in rows.values())
    found = rows_for(tmp_path_factory.mktemp("index"), text, "a a b c b", rules=True)
    assert sorted(found) == sorted(expected)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a ||| x ||| 1 1 1 1\na ||| y ||| 1\n", "no valid scores"),
        ("a ||| x\nb\n", ":2: this is no"),
    ],
)
def test_a_broken_row_names_its_table(tmp_path, text, message):
    with pytest.raises(InputError, match=f"table.gz.*{message}"):
        rows_for(tmp_path, text, "a", keep=1)
