import pytest

from mtplug import InputError
from mtplug.entailment import (
    LabelledPairs,
    read_dictionary,
    read_labelled,
    read_lexical_table,
    read_table_links,
    write_labelled,
)
from mtplug.entailment.learning.links import link_matrix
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
        '"dog"\t"chien"\n"call off"\t"annuler"\n',
        "# a\tcomment\ndog,chien\n\t\ncall off,annuler\t\n",
        "#source\ttarget\ndog\tchien\ncall off\tannuler\n",
        "dog,chien,True\ncall off,annuler,False\n",
        "dog;chien;0,9\ncall off;annuler;0,5\n",
        "Target\tSource\nchien\tdog\nannuler\tcall off\n",
        ",word1,word2\n0,dog,chien\n1,call off,annuler\n",
        "id;note;English;French\n1;;dog;chien\n2;a, b;call off;annuler\n",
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
        (read_dictionary, '{"dog": "chien", "cat": "chat"}', "this is JSON"),
        (read_dictionary, "dog\tchien\t1,234\n", "f:1: .*decimals or thousands"),
        (read_dictionary, "dog,chien,0,9\n", "f:1: the weight 0,9 holds the comma"),
        (read_labelled, "a\tb\t1\nc\td\tmaybe\n", "f:2: 'maybe' is neither yes nor no"),
        (read_labelled, "a\tb\n", "f:1: expected one label"),
        (read_dictionary, "a\tb\t1\nc\td\t-1\n", "f:2: expected a count or a probability"),
        (read_dictionary, "a b\n" * 9 + "c\td\n", "f:6: expected two words"),
        (read_dictionary, 'a,b\n"c\nd",e\n', "f:2: expected two words"),
        (read_labelled, "a\tb\tTure\nc\td\tTrue\n", "f:1: 'Ture' is neither"),
        (read_labelled, "word1\tword2\tlabel\na\tb\t?\n", "f:2: '.' is neither"),
        (read_table_links, "a b ||| c ||| 1\na ||| b ||| 1\nc ||| d ||| x\n", "f:3: expected a"),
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
        (read_dictionary, "drug\tdrogue\t0,25\ndrug\tmédicament\t75%\n"),
        (read_dictionary, "p;target;pos;source\n0,25;drogue;n;drug\n0,75;médicament;;drug\n"),
        (read_dictionary, "EN\tDE\tWeight\ndrug\tdrogue\t0.25\ndrug\tmédicament\t0.75\n"),
        (read_lexical_table, "drogue drug 0.25\nmédicament|N drug 0.5\nmédicament|A drug 0.25\n"),
        (
            read_table_links,
            "drug [X] ||| drogue [X] ||| 1 1 0.25 1\n"
            "drug [X][X] [X] ||| le [X][X] [X] ||| 1 1 1 1\n"
            "drug [X] ||| médicament [NP] ||| 1 1 0.75 1\n",
        ),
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


ODD_WORDS = ['"', '""', '"a"', '"a', '5"', "a,b", ",", "#", "#a", "\u00a0", "«\u00a0", "-ing", "'s"]


@pytest.mark.parametrize("word", ODD_WORDS)
def test_words_keep_their_punctuation(cli, model_file, write, word):
    text = f"{word}\tchat\n\ncat\t{word}\n"
    assert list(read_dictionary(write("d", text))) == [(word, "chat"), ("cat", word)]
    scored = cli("entail", "score", model_file, "-", stdin=text).stdout
    assert scored == f"{word}\tchat\t\ncat\t{word}\t\n"


@pytest.mark.parametrize("name", ["gold", "gold.csv"])
def test_written_pairs_come_back(tmp_path, name):
    rows = [(word, word, True) for word in ODD_WORDS if name == "gold" or word == word.strip()]
    write_labelled(LabelledPairs.of(rows), tmp_path / name)
    assert read_labelled(tmp_path / name).rows() == rows


def test_named_columns_may_stand_in_any_order_among_notes(write):
    dictionary = write("d", "source\ttarget\tpos\tsense\ndog\tchien\tn\t\n")
    assert read_dictionary(dictionary) == {("dog", "chien"): 1}
    gold = write("g", "pos,hypernym,label,hyponym\nn,animal,yes,dog\n")
    assert read_labelled(gold).rows() == [("dog", "animal", True)]


@pytest.mark.parametrize(("name", "mark"), [("x.csv", ","), ("x.TSV", "\t")])
def test_scores_for_a_spreadsheet_hold_no_formula(cli, model_file, tmp_path, name, mark):
    cli("entail", "score", model_file, "-", "-o", tmp_path / name, stdin="=cmd\t@a\ndog\tchien\n")
    assert (tmp_path / name).read_text() == "'=cmd,'@a,\ndog,chien,0.707107\n".replace(",", mark)


def test_a_pair_that_looks_like_a_header(cli, model_file, write):
    assert read_labelled(write("g", "source\ttarget\tFalse\n")).first == ["source"]
    header = cli("entail", "score", model_file, "-", stdin="Pairs\nword1\tword2\n")
    assert (header.stdout, "'Pairs', 'word1 word2'" in header.stderr) == ("", True)
    cli("entail", "import", write("codes", "word1 1 0\nword2 0 1\n"), "-o", model_file)
    for text in ("word1\tword2\n", "word1\tword2\r\n"):
        pair = cli("entail", "score", model_file, "-", stdin=text)
        assert pair.stdout == "word1\tword2\t0.000000\n"
