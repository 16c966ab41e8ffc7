import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.lexicon import Dictionary, Sense, Table, load_lexicon
from mtplug.lexicon.senses import equivalents_in, format_senses, parse_senses
from mtplug.support.errors import InputError

LABELS = "lemma\tsenses\ncall off\tcancel; transitive | recall\n"


@pytest.mark.parametrize(
    ("definition", "verbs"),
    [
        ("To cancel (an event); to put an end to.", "cancel"),
        ("To stop, halt or cease", "stop halt cease"),
        ("To join in, to participate, to take part", "participate"),
        ("To raise or lower a flag.", ""),
        ("To end, suddenly", "end"),
        ("Nonsense!", ""),
    ],
)
def test_equivalents_are_whole_clauses(definition, verbs):
    assert equivalents_in(definition) == tuple(verbs.split())


def test_senses_as_people_type_them():
    assert parse_senses("To Cancel, scrap ; FR : annuler | put an end to it;intransitive|") == (
        Sense(("cancel", "scrap"), translations={"fr": ("annuler",)}),
        Sense(transitive=False, definition="put an end to it"),
    )


texts = st.text('ab ,;:|"\t\n=', min_size=1).filter(lambda text: text.strip(" ,;\t\n"))
senses = st.builds(
    Sense,
    st.sampled_from([("cancel",), ("end", "stop")]),
    st.sampled_from([True, False, None]),
    texts,
    st.dictionaries(st.sampled_from(["fr", "zh-yue"]), st.tuples(texts)),
)


@given(st.lists(senses, max_size=3))
def test_no_text_breaks_out_of_its_place_in_the_cell(written):
    def outline(sense):
        return (
            sense.equivalents,
            sense.transitive,
            {k: len(v) for k, v in sense.translations.items()},
        )

    cell = format_senses(written)
    assert list(map(outline, parse_senses(cell))) == list(map(outline, written))
    assert not set(cell) & set('"\t\n')


@pytest.mark.parametrize(
    "text",
    [
        "source\ttarget\tpos\tsense\ncall off\tannuler\tv\tto cancel\ncall off\tarrêt\tn\thalt\n",
        "My verbs\nFrench;English;Meaning\nannuler;to call sth off;cancel\nmaison;doll house;\n",
    ],
)
def test_a_dictionary_adds_translations_to_the_sense_that_they_belong_to(write, build, text):
    sources = {
        "supplement": write("s", LABELS),
        "dictionaries": [Dictionary(write("d", text), "fr")],
    }
    lexicon = build(**sources)
    assert len(lexicon) == 1
    assert [(s.equivalents, s.translations) for s in lexicon.get("call off").senses] == [
        (("cancel",), {"fr": ("annuler",)}),
        (("recall",), {}),
    ]
    again = build(
        extend=write("old", (sources["supplement"].parent / "built.tsv").read_bytes()), **sources
    )
    assert again.entries == lexicon.entries


def test_a_dictionary_without_a_header(write, build):
    french = write("fr", "call off\tannuler, décommander\t0,9\ncall off\trappeler\n")
    english = write("en", "call off;abort\n")
    dictionaries = [Dictionary(french, "fr"), Dictionary(english, "en")]
    found = build(supplement=write("s", LABELS), dictionaries=dictionaries).get("call off").senses
    assert [sense.equivalents for sense in found] == [("abort",), ("cancel",), ("recall",), ()]
    assert found[-1].translations == {"fr": ("annuler", "décommander", "rappeler")}


def test_a_reversed_dictionary_is_refused(write, build):
    with pytest.raises(InputError, match="English verb first"):
        build(extend="shipped", dictionaries=[Dictionary(write("d", "annuler\tcall off\n"), "fr")])


def test_an_override_replaces_the_senses_and_a_table_leads_them(write, build):
    labels, own = write("s", LABELS), write("own.csv", "lemma,senses\ncall off,abort\n")
    assert len(build(supplement=labels, tables=[Table(own)]).get("call off").senses) == 3
    (sense,) = build(supplement=labels, overrides=own).get("call off").senses
    assert (
        sense.equivalents == load_lexicon(own).get("call off").senses[0].equivalents == ("abort",)
    )
