import io
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mtplug.lexicon import Entry, Lexicon, inflect, load_lexicon
from mtplug.lexicon.cells import lemma_fault
from mtplug.lexicon.storage import write_lexicon
from mtplug.support.errors import InputError

CLEAN = "lemma\ttransitive\tseparable\tidiomatic\ntake off\tyes\tyes\t\nlook after\tyes\tno\tyes\n"


@pytest.mark.parametrize(
    "forms",
    [
        "take takes taking took taken",
        "have has having had",
        "go goes going went gone",
        "stop stops stopping stopped",
        "carry carries carrying carried",
        "tie ties tying tied",
        "free frees freeing freed",
        "fix fixes fixing fixed",
        "open opens opening opened",
        "limit limits limiting limited",
        "refer refers referring referred",
        "squat squats squatting squatted",
        "panic panics panicking panicked",
        "level levels leveling levelling leveled levelled",
        "benefit benefits benefiting benefitting benefited benefitted",
        "fuel fuels fueling fuelling fueled fuelled",
        "withdraw withdraws withdrawing withdrew withdrawn",
        "behave behaves behaving behaved",
    ],
)
def test_inflection(forms):
    assert inflect(forms.split()[0]) == tuple(forms.split())


def test_a_minimal_lexicon_gets_irregular_forms_and_keeps_unknown_apart(write):
    entry = load_lexicon(write("l.tsv", CLEAN)).get("Take_Off")
    assert {"took", "taken"} < set(entry.forms)
    assert (entry.words, entry.separable, entry.idiomatic) == (("take", "off"), True, None)


def test_given_forms_may_repeat_the_particle(write):
    lexicon = load_lexicon(write("l.tsv", "lemma\tforms\ngae up\tgaes up, gaed up\n"))
    assert lexicon.get("gae up").forms == ("gae", "gaes", "gaed")


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\t", ";").upper(),
        "My verbs,,,\n\n" + CLEAN.replace("\t", ",") + ",,,\n",
        "Idiomatic,lemma,separable,transitive\n,# a note,,\n?,take off,TRUE,1\ny,look after,0,y\n",
        CLEAN + "take off\tyes\tyes\n",
        "# columns, lemma, transitive\n" + CLEAN,
        CLEAN.replace("\ntake", '\n# from\t"A\ntake') + '# to\tZ"\n',
        CLEAN.replace("yes", "1.0").replace("no", "0.0"),
        "#,lemma,transitive,separable,idiomatic\n1,take off,y,y\n2,look after,y,n,y\n",
    ],
)
def test_a_file_saved_another_way_loads_the_same(write, text):
    assert load_lexicon(write("a", text)).entries == load_lexicon(write("b", CLEAN)).entries


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "give up\tmaybe\n", ":4: transitive is 'maybe'"),
        (CLEAN + "Take off\tno\n", ":4: 'take off' is a duplicate of line 2"),
        (CLEAN + "<b>give</b> up\n", ":4: .* holds '<'"),
        (CLEAN + "\tyes\n", ":4: the lemma '' does not have"),
        (CLEAN.replace("separable", "seperable"), ":1: there is a column seperable"),
        ('"# mtplug lexicon format 3",,\n' + CLEAN, "version is 3"),
        ("take off\n", "no header row"),
        (
            CLEAN.replace("separable", "Sep."),
            ":1: there is a column sep., but none named separable",
        ),
        (CLEAN + "give up yes no\n", ":4: .* has run into its values"),
        (CLEAN + "give up;YES\n", ":4: .* has run into its values"),
        ("lemma\ngive up,quit\n", ":2: .* holds ','"),
        (CLEAN + '"give up\ngo on"\n', ":4: .* would match nothing"),
        (CLEAN + "give up # common\n", ":4: .* holds '# '"),
        (CLEAN + "to give sth up\n", ":4: .* Write `give up`"),
        ('lemma\tnote\ncall off\t"\ngive up\t"\n', ":2: .*runs on into the next row"),
        ('"a,lemma,b"\ncall off\n', ":1: the header's quotes"),
        (CLEAN + "-" * 300 + " up\n", ":4: .* limit of 200 characters"),
        ("lemma" + "".join(f",c{n}" for n in range(500)), ":1: .* limit of 500 columns"),
    ],
)
def test_bad_files_are_refused_by_line(write, text, message):
    with pytest.raises(InputError, match=message):
        load_lexicon(write("l.tsv", text))


def test_other_expressions_may_look_like_values_or_citation_forms(write):
    lemmas = ["just say no", "to and fro", "yes , but", "1,000 times", "rock &apos;n roll"]
    lexicon = load_lexicon(write("l.tsv", "\n".join(["lemma", *lemmas])))
    assert [entry.lemma for entry in lexicon] == lemmas


words = st.text("abé'=\"-,", min_size=1, max_size=3).filter(lambda word: word[0] != "'")
values = st.sampled_from([True, False, None])
entries = st.builds(
    Entry, st.builds("{} up".format, words), transitive=values, separable=values, idiomatic=values
).filter(lambda entry: "," not in entry.lemma and not lemma_fault(entry.lemma))


@given(st.lists(entries, unique_by=lambda entry: entry.lemma), st.sampled_from(["", "\n"]))
def test_what_is_written_loads_again_edited_or_not(tmp_path_factory, written, edit):
    write_lexicon(stream := io.StringIO(), Lexicon(written))
    path = tmp_path_factory.getbasetemp() / "round-trip.tsv"
    path.write_text(stream.getvalue() + edit, encoding="utf-8")
    assert list(load_lexicon(path)) == written
    assert "\n=" not in stream.getvalue()


def test_files_of_release_0_1_0_open(build, write):
    folder = Path(__file__).parents[1] / "fixtures" / "0.1.0"
    old = load_lexicon(folder / "lexicon.tsv")
    assert {entry.lemma: (entry.idiomatic, entry.senses) for entry in old} == dict.fromkeys(
        ("call off", "carry in", "zhuzh up"), (True, ())
    )
    edited = write("edited.tsv", (folder / "lexicon.tsv").read_text() + "\n")
    assert load_lexicon(edited).entries == old.entries
    rebuilt = build(extend=folder / "lexicon.tsv", overrides=folder / "overrides.tsv")
    assert rebuilt.entries == old.entries


def test_in_version_1_the_later_columns_are_the_users_own(write):
    text = "# mtplug lexicon format 1\nlemma,senses,remove\ncall off,two,maybe\n"
    assert load_lexicon(write("l", text)).entries == (Entry("call off"),)


def test_loading_imports_nothing_heavy():
    code = "import sys, mtplug.lexicon as l; l.load_lexicon(); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "nltk", "lxml"} & set(modules)
