import pytest

from mtplug import InputError
from mtplug.entailment import (
    read_dictionary,
    read_labelled,
    read_lexical_table,
    read_table_links,
)
from mtplug.entailment.links import link_matrix
from mtplug.entailment.vocabulary import Vocabulary

SOURCE, TARGET = Vocabulary(["drug", "it's"]), Vocabulary(["drogue", "médicament", "c'est"])


@pytest.mark.parametrize(
    "content",
    [
        "dog\tchien\ncall off\tannuler\n",
        "\ufeffdog\tchien\r\n\r\n\t\r\n call off \tannuler",
        "My pairs\n# checked in May\nSource\tTarget\ndog\tchien\ncall off\tannuler\n",
        "dog \tchien\ncall off\tannuler\r\n",
        "word1\tword2\ndog\tchien\ncall off\tannuler\n",
        'Pairs;\n"dog";"chien"\n"call off";"annuler"\n',
        "dog,chien,True\ncall off,annuler,False\n",
    ],
)
def test_pairs_as_people_save_them(cli, model_file, content):
    scored = cli("entail", "score", model_file, "-", stdin=content).stdout
    assert scored == "dog\tchien\t0.707107\ncall off\tannuler\t0.707107\n"


@pytest.mark.parametrize(
    ("reader", "content", "cause"),
    [
        (read_dictionary, "dog\tchien\ncat\n", "f:2: expected two words"),
        (read_dictionary, "dog chien\ncall off annuler\n", "f:2: expected two words"),
        (read_dictionary, "dog\ncat\n", "no line holds two words"),
        (read_labelled, "a\tb\t1\nc\td\tmaybe\n", "f:2: 'maybe' is neither yes nor no"),
        (read_labelled, "a\tb\n", "f:1: expected one label"),
        (read_dictionary, "a\tb\t1\nc\td\t-1\n", "f:2: expected a count or a probability"),
        (read_lexical_table, "a b 0.5\nc d\n", "f:2: expected `target source probability`"),
    ],
)
def test_bad_rows_name_the_line(write, reader, content, cause):
    with pytest.raises(InputError, match=cause):
        reader(write("f", content))


@pytest.mark.parametrize(
    ("reader", "content"),
    [
        (read_dictionary, "drug\tdrogue\t0.25\ndrug\tmédicament\t0.75\n"),
        (read_lexical_table, "drogue drug 0.25\nNULL drug 0.9\nmédicament|N drug|NN 0.75\n"),
        (
            read_table_links,
            "drug ||| drogue ||| 0.9 1 0.25 1 ||| 0-0\n"
            "drug ||| la drogue ||| 1 1 0.9 1 ||| 0-1\n"
            "drug|NN ||| médicament|N ||| 0.1 1 0.75 1\n",
        ),
    ],
)
def test_each_source_gives_the_same_links(write, reader, content):
    assert reader(write("f", content)) == {("drug", "drogue"): 0.25, ("drug", "médicament"): 0.75}


@pytest.mark.parametrize(("weighted", "first_row"), [(False, [0, 1, 0]), (True, [0.4, 0.6, 0])])
def test_link_matrix(weighted, first_row):
    links = {("drug", "drogue"): 40, ("Drug", "médicament"): 30, ("drug", "médicament"): 30}
    links |= {("drug", "c'est"): 1, ("drug", "absent"): 99, ("it&apos;s", "c&apos;est"): 2}
    matrix = link_matrix(links, SOURCE, TARGET, weighted=weighted)
    assert matrix.toarray().tolist() == [first_row, [0, 0, 1]]


@pytest.mark.parametrize(
    ("links", "cause"),
    [({}, "no links at all"), ({("x", "y"): 1}, "no links"), ({("drogue", "drug"): 1}, "turned")],
)
def test_useless_links_are_refused(links, cause):
    with pytest.raises(InputError, match=cause):
        link_matrix(links, SOURCE, TARGET, weighted=False)
