import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.lexicon import PROPERTIES, Table, claims_of, find_conflicts
from mtplug.lexicon.evidence import RANKS, Record
from mtplug.lexicon.merge import merge
from mtplug.support.errors import InputError

findings = st.tuples(st.sampled_from(PROPERTIES), st.booleans(), st.sampled_from(sorted(RANKS)))
records = st.lists(
    st.builds(
        Record.of,
        st.sampled_from(["call off", "rely upon"]),
        st.sampled_from("abc"),
        st.lists(findings, max_size=2),
    )
)


@given(records, st.randoms())
def test_order_does_not_matter_and_each_value_has_a_best_ranked_claim(given_records, random):
    merged = merge(given_records)
    assert merge(random.sample(given_records, len(given_records))) == merged
    for entry in merged:
        for name, value in entry.properties.items():
            claims = claims_of(entry, name)
            assert value is (claims[0].value if claims else None)
            assert all(RANKS[claims[0].basis] <= RANKS[claim.basis] for claim in claims)


def test_a_dictionary_outranks_the_supplement_and_the_conflict_is_listed(write, build):
    lexicon = build(
        tables=[Table(write("celex.csv", "lemma,transitive\ndie down,no\n"))],
        supplement=write("extra.tsv", "lemma\tseparable\tidiomatic\ndie down\tyes\tyes\n"),
    )
    entry = lexicon.get("die down")
    assert list(entry.properties.values()) == [False, True, False, True]
    assert entry.evidence[0] == "celex/table=no extra/model-labelled=yes"
    assert [conflict.property for conflict in find_conflicts(lexicon)] == [
        "transitive",
        "separable",
    ]


def test_senses_of_one_source_add_up_without_conflict(write, build):
    table = write("t.csv", "lemma,transitive,intransitive\ngive up,no,yes\ngive up,yes,no\n")
    lexicon = build(tables=[Table(table)])
    assert list(lexicon.get("give up").properties.values()) == [True, True, True, None]
    assert not find_conflicts(lexicon)


def test_overrides_set_clear_add_and_remove(write, build):
    table = write("t.csv", "lemma,separable,idiomatic\ncall off,yes,yes\ngo to,no,no\n")
    overrides = "lemma,transitive,idiomatic,forms,remove\ncall off,no,unknown,calld\ngo to,,,,yes\n"
    lexicon = build(tables=[Table(table)], overrides=write("o.csv", overrides + "zhuzh up\n"))
    assert [entry.lemma for entry in lexicon] == ["call off", "zhuzh up"]
    assert list(lexicon.get("call off").properties.values()) == [False, True, False, None]
    assert lexicon.get("call off").forms == ("call", "calld")


def test_extending_keeps_overrides_and_edits_until_new_overrides_replace_them(
    write, build, tmp_path
):
    table = Table(write("t.csv", "lemma,idiomatic\ncall off,yes\ngive up,yes\n"))
    build(tables=[table], overrides=write("o.csv", "lemma,idiomatic,forms\ngive up,no,gives\n"))
    text = (tmp_path / "built.tsv").read_text()
    old = write("old.tsv", text.replace("call off\t\t\t\tyes", "call off\t\t\t\tno"))
    kept = build(extend=old, tables=[table])
    assert [entry.idiomatic for entry in kept] == [False, False]
    assert kept.get("give up").forms == ("give", "gives")
    cleared = build(extend=old, overrides=write("o.csv", "lemma,idiomatic\ngive up,?\n"))
    assert cleared.get("give up").idiomatic is None


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Verb;Particle;Mean\ngive;up;2,5\ncarry;in;9\n", "lemma=verb+particle,idiomatic=Mean<5"),
        ("1\\give up\\Y\n2\\walk\\N\n3\\carry in\\N\n", "lemma=2,idiomatic=3"),
        ('1\\give up\\"gIv\\Y\n2\\carry in\\"k{\\N\n', "lemma=2,idiomatic=4"),
        ("give up\ty\ta, b, c, d\ncarry in\tn\te, f, g\n", "lemma=1,idiomatic=2"),
        ("give up;2,5\ncarry in;9,5\n", "lemma=1,idiomatic=2<5"),
        ("Verb,Particle,Mean\ngive,up,1\ncarry,in,9\n", "lemma=1+2,idiomatic=3<5"),
        ("give+up 1\ncarry+in 0\n", "lemma=1,idiomatic=2"),
        ("lemma,type\nto give sth up,Opaque\ncarry_in,literal\n", "idiomatic=type:opaque|semi"),
    ],
)
def test_column_mappings(write, build, text, columns):
    lexicon = build(tables=[Table(write("t", text), columns)])
    assert {entry.lemma: entry.idiomatic for entry in lexicon} == {
        "give up": True,
        "carry in": False,
    }


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ("lemna=a", "cannot read 'lemna=a'"),
        ("lemma=z", "no header row names"),
        ("lemma=1,idiomatic=9", "no row has a column 9"),
        ("lemma=a,idiomatic=b<5", ":2: column b is 'low'"),
        ("lemma=b", "no lemma here has two words"),
    ],
)
def test_bad_mappings(write, build, columns, message):
    with pytest.raises(InputError, match=message):
        build(tables=[Table(write("t", "a,b\ngive up,low\n"), columns)])


@pytest.mark.parametrize("cell", ["", "NaN", "n/a"])
def test_a_missing_number_is_unknown(write, build, cell):
    lexicon = build(tables=[Table(write("t", f"lemma,mean\ngive up,{cell}\n"), "idiomatic=mean<5")])
    assert lexicon.get("give up").idiomatic is None


def test_a_plain_list(write, build):
    lexicon = build(
        lists=[write("l.txt", '\ufeff# mine\r\n"Give up" \r\n\r\nwalk\r\ncall off,\r\n')]
    )
    assert [entry.lemma for entry in lexicon] == ["call off", "give up"]
    with pytest.raises(InputError, match=":1: this line has several cells"):
        build(lists=[write("l.txt", "give up\tyes\n")])


def test_a_list_copied_from_a_page(write, build):
    lexicon = build(lists=[write("l.txt", "My phrasal verbs\n1. give up\n- call sth/sb off\n")])
    assert [entry.lemma for entry in lexicon] == ["call off", "give up"]
    with pytest.raises(InputError, match=r":1: .* holds '\('"):
        build(lists=[write("l.txt", "put up (with)\n")])


def test_a_misspelt_remove_column_does_not_add_the_entry(write, build):
    with pytest.raises(InputError, match="none named remove"):
        build(overrides=write("o.csv", "lemma,removed\ngo to,yes\n"))


def test_a_source_is_never_overwritten(write, build):
    source = write("built.tsv", "lemma\ngive up\n")
    with pytest.raises(InputError, match="overwrite an input"):
        build(extend="shipped", overrides=source)
    assert source.read_text() == "lemma\ngive up\n"


@pytest.mark.parametrize(
    "line",
    [
        *(f"wind down{mark}se détendre, relax" for mark in (" - ", " – ", "—", ": ", " = ", "   ")),
        "3. to wind (sth) down -> relax",
        "“Wind down.”",
    ],
)
def test_a_gloss_is_no_part_of_a_lemma(write, build, line):
    assert [entry.lemma for entry in build(lists=[write("l", line)])] == ["wind down"]


@pytest.mark.parametrize("line", ["se détendre - wind down", "wind down se détendre"])
def test_a_gloss_that_cannot_be_cut_off_is_refused(write, build, line):
    with pytest.raises(InputError, match=r"l:2: .*(gloss|translation)"):
        build(lists=[write("l", f"give up\n{line}\n")])


@pytest.mark.parametrize("option", ["--list", "--table", "--wiktionary", "--extend", "--overrides"])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize("content", [{"call off": {"separable": True}}, ["call off", "give up"]])
def test_json_is_named(cli, write, option, indent, content):
    path = write("verbs", json.dumps(content, indent=indent))
    assert "this is JSON" in cli("lexicon", "build", option, path, "-o", "-").stderr


def test_a_slip_in_a_list_takes_no_form_from_a_known_verb(write, build):
    known = write("supplement.tsv", "lemma\ncall off\n")
    lexicon = build(lists=[write("l", "cal off\n")], supplement=known)
    assert lexicon.get("cal off").forms == ("cal", "cals")
