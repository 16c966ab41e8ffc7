from itertools import groupby

from hypothesis import given
from hypothesis import strategies as st

from mtplug.moses.table.filtering import split_row, usable_rows

PHRASES = st.lists(st.sampled_from([b"a", b"b", b"ab"]), min_size=1, max_size=3).map(b" ".join)


@given(st.lists(PHRASES), st.sets(PHRASES), st.integers(1, 4))
def test_just_the_wanted_sources_come_with_all_their_rows(sources, wanted, size):
    rows = [b"%s ||| x%d ||| 1\n" % (source, n) for n, source in enumerate(sorted(sources))]
    blocks = [b"".join(rows[at : at + size]) for at in range(0, len(rows), size)]
    groups = ((source, [*own]) for source, own in groupby(rows, lambda row: split_row(row)[0]))
    assert list(usable_rows(blocks, wanted)) == [group for group in groups if group[0] in wanted]


def test_a_rule_needs_each_stretch_of_its_words():
    rules = b"\xef\xbb\xbfa [X][X] b [X] ||| x ||| 1\na [X][X] c [X] ||| x ||| 1"
    assert [source for source, _ in usable_rows([rules], {b"a", b"b"})] == [b"a [X][X] b [X]"]
