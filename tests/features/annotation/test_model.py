import gzip
import os
import shutil
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mtplug
from mtplug.moses import MosesConfig, read_components, read_weights

ROWS = "call it off ||| annule ||| 0.5 0.25\nthe house ||| la maison ||| 1 1\n"
TABLE = "PhraseDictionaryMemory name={} num-features=2 path={} input-factor={} output-factor=0"
A, B = TABLE.format("A", "pt", 0), TABLE.format("B", "other/pt", 0)
SIMPLE = f"[feature]\n{A}\nKENLM name=LM path=lm\n[weight]\nLM= 0.5\nA= 0.1 0.2\n"


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("other").mkdir()
    for name in ("pt", "other/pt", "lm"):
        Path(name).write_text(ROWS)


def annotate(text, columns=("present",), output="out", **options):
    Path("moses.ini").write_bytes(text.encode())
    summary = mtplug.annotate("moses.ini", output, [mtplug.PhrasalVerbs(columns)], **options)
    return summary, summary.config.read_bytes().decode().replace(str(Path.cwd()), "")


def weights(folder="out"):
    found = read_weights(MosesConfig.read(f"{folder}/moses.ini"))
    return {name: " ".join(values) for name, values in found.items()}


@given(st.text("[]# \t\r\nab=", max_size=60))
def test_an_unedited_config_keeps_its_bytes(text):
    text = f"#\n#{text}" if "\r[" in text else text
    assert bytes(MosesConfig(text)) == text.encode()


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_comments_order_and_line_ends_are_kept(newline):
    text = f"# top\n[weight]\nA= 9 9\n\n[feature]\n  {A}  # table\n[weight]\nA= 0.1 0.2 # tuned"
    _, written = annotate("\ufeff" + text.replace("\n", newline))
    expected = (
        text.replace("9 9", "9 9 0").replace("0.2", "0.2 0").replace("=2 path=", "=3 path=/out/")
    )
    label = "# mtplug: the next table has 3 scores, ending in present\n"
    expected = expected.replace("[feature]\n", f"[feature]\n{label}")
    assert written == expected.replace("\n", newline)


def test_paths_load_from_any_working_directory(tmp_path, monkeypatch):
    Path("reordering.gz").touch()
    extra = "[feature]\nLexicalReordering path=reordering\n[weight-file]\nlm\n[n-best-list]\nbest\n"
    Path("moses.ini").write_text(SIMPLE + extra)
    monkeypatch.chdir("/")
    written = mtplug.annotate(tmp_path / "moses.ini", tmp_path / "out").config.read_text()
    for expected in (
        f"={tmp_path}/lm\n",
        f"={tmp_path}/reordering\n",
        f"]\n{tmp_path}/lm\n",
        "]\nbest",
    ):
        assert expected in written


@pytest.mark.parametrize("decoy", ["pt.gz", "pt.log"])
def test_a_file_of_the_same_stem_does_not_hide_the_table(decoy):
    Path("pt").rename(decoy)
    Path("other/moses.ini").write_text(SIMPLE)
    assert mtplug.annotate("other/moses.ini", "out").tables[0].source.endswith("other/pt")


def test_the_references_of_a_feature_are_paths():
    _, written = annotate(SIMPLE + "[feature]\nBleuScoreFeature references=lm,pt\n")
    assert "references=/lm,/pt\n" in written


def test_a_main_table_is_no_transliteration_table_by_its_name_alone():
    Path("pt").rename("with-translit")
    assert not annotate(SIMPLE.replace("=pt", "=with-translit"))[0].skipped


def test_a_lemma_table_whose_every_row_fires_is_kept():
    Path("pt").write_text(ROWS.splitlines(True)[0])
    assert annotate(SIMPLE.replace("input-factor=0", "input-factor=1"))[0].tables[0].rows == 1


def test_a_legacy_file_s_overwritten_weights_are_widened():
    text = "[ttable-file]\n0 0 0 2 pt\n[weight-t]\n1\n2\n[weight-overwrite]\n"
    _, written = annotate(text + "PhraseDictionaryMemory0= 3 x\n")
    assert written.endswith("1\n2\n0\n[weight-overwrite]\nPhraseDictionaryMemory0= 3 x 0\n")


def test_sparse_weights_in_the_tuned_file_itself():
    model = "[feature]\nWordTranslationFeature name=WT\n" + SIMPLE
    Path("tuned.ini").write_text(model + "WT_a~b= 0.3\nWT_c~d= 0.4\n")
    assert annotate(model, weights="tuned.ini")[1].endswith("0.2 0\nWT_a~b= 0.3\nWT_c~d= 0.4\n")


def test_unnamed_tables_and_missing_weights():
    unnamed = "PhraseDictionaryMemory num-features=2 path=pt"
    summary, _ = annotate(f"[feature]\n{unnamed}\n{A}\n{unnamed}")
    assert "no weights for A. Moses then takes 1" in str(summary)
    assert weights() == dict.fromkeys(
        ["PhraseDictionaryMemory0", "A", "PhraseDictionaryMemory1"], "1 1 0"
    )
    paths = {c.get("path") for c in read_components(MosesConfig.read("out/moses.ini")).values()}
    assert len(paths) == 3


def test_every_list_of_weights_is_widened():
    more = (
        "[weight-overwrite]\nA= x 0.7 LM= 0.3\n"
        "[alternate-weight-setting]\nid=b weight-file=lm\nA= 3 4\n"
        "[feature-overwrite]\nA tuneable-components=false,true path=other/pt\n"
    )
    Path("pt").unlink()
    _, written = annotate(SIMPLE + more)
    for expected in ("A= x 0.7 0 LM= 0.3", "A= 3 4 0", "=false,true,true path=/out/pt", "file=/lm"):
        assert expected in written


def test_group():
    group = "PhraseDictionaryGroup name=G members=A,B num-features=6 phrase-counts=true"
    _, written = annotate(
        f"[feature]\n{A}\n{B}\n{group} default-scores=1,2,3,4,5,6\n[weight]\nG= 1 2 3 4 5 6\n"
    )
    assert weights()["G"] == "1 2 0 3 4 0 5 6"
    assert "num-features=8 phrase-counts=true default-scores=1,2,0,3,4,0,5,6" in written


def test_a_group_that_averages_needs_all_its_members():
    group = "PhraseDictionaryGroup name=G members=A,B num-features=4 default-average-others=true"
    with pytest.raises(mtplug.InputError, match=r"moses\.ini:4: G needs tables of equal columns"):
        annotate(f"[feature]\n{A}\nProbingPT name=B num-features=2 path=pt\n{group}\n")


@pytest.mark.parametrize(
    ("before", "after"), [(".2,.8", ".2,.8"), (".2,.8,.3,.7", ".2,.8,.3,.7,1,1")]
)
def test_multimodel(before, after):
    mixture = f"PhraseDictionaryMultiModel name=M components=A,B num-features=2 lambda={before}"
    _, written = annotate(f"[feature]\n{A}\n{B}\n{mixture}\n[weight]\nM= 1 2\nA= 0 1\nB= 0 1\n")
    assert weights() == {"M": "1 2 0", "A": "0 1 0", "B": "0 1 0"}
    assert f"num-features=3 lambda={after}\n" in written


def test_legacy():
    tables = "[ttable-file]\n0 0 0 2 pt\n1 0 0 1 lm\n6 0 0 2 other/pt sparse\n"
    summary, written = annotate(f"{tables}[lmodel-file]\n8 0 3 lm\n[weight-t]\n1\n2\n3\n4\n5")
    assert written == (
        "[ttable-file]\n0 0 0 3 /out/pt\n1 0 0 1 /lm\n6 0 0 3 /out/1.pt sparse\n"
        "[lmodel-file]\n8 0 3 /lm\n[weight-t]\n1\n2\n0\n3\n4\n5\n0\n"
    )
    assert "binary" in summary.skipped["PhraseDictionaryBinary0"]


@pytest.mark.parametrize(
    ("line", "rows", "reason"),
    [
        ("num-features=1", "<s> [X] ||| <s> [S] ||| 1\n[X][S] [X][X] [X] ||| [S] ||| 1\n", "glue"),
        ("table-limit=100 num-features=1", "moskva ||| moscow ||| 1\n", "transliteration"),
        ("table-limit=100 num-features=1", "moskva [X] ||| moscow [X] ||| 1\n", "transliteration"),
        ("num-features=1 input-factor=2", "VB PRP RP ||| V ||| 1\n", "no English words"),
    ],
)
def test_tables_that_are_left_alone(line, rows, reason):
    Path("second").write_text(rows)
    summary, written = annotate(
        f"{SIMPLE}B= 1\n[feature]\nPhraseDictionaryMemory name=B {line} path=second"
    )
    assert reason in summary.skipped["B"]
    assert f"{line} path=/second" in written
    assert weights()["B"] == "1"
    assert sorted(path.name for path in Path("out").glob("[!.]*")) == [
        "moses.ini",
        "pt",
        "pt.mtplug.json",
    ]


@pytest.mark.parametrize(
    ("settings", "order", "source", "factors"),
    [
        ("", "1,0", "VB|call PRP|it RP|off", "word"),
        ("[factor-delimiter]\n++\n", "0,1", "call++VB it++PRP off++RP", "word"),
        ("", "1", "call it off", "word"),
        ("", "2,1", "VB|call PRP|it RP|off", "word,lemma,pos"),
    ],
)
def test_settings_that_change_how_a_table_is_read(settings, order, source, factors):
    Path("pt").write_text(ROWS.replace("call it off", source))
    annotate(
        f"{settings}[feature]\n{TABLE.format('A', 'pt', order)}",
        factors=mtplug.Factors.parse(factors),
    )
    assert Path("out/pt").read_text().startswith(f"{source} ||| annule ||| 0.5 0.25 2.718\n")


def test_a_renamed_type_decides_whether_a_table_is_text():
    with pytest.raises(mtplug.InputError, match="binary table"):
        annotate(f"{SIMPLE}[feature-name-overwrite]\nPhraseDictionaryMemory ProbingPT\n")


def test_a_path_without_its_gz_suffix():
    Path("pt.gz").write_bytes(gzip.compress(ROWS.encode()))
    Path("pt").unlink()
    assert "path=/out/pt.gz " in annotate(SIMPLE)[1]


def test_annotating_again_keeps_each_column_s_weight():
    _, first = annotate(SIMPLE, ["present", "idiomatic"])
    tuned = Path("out/moses.ini").read_text().replace("0.2 0 0", "0.2 0.3 0.4")
    annotate(tuned, ["separable", "idiomatic", "count"], "again")
    assert weights("again")["A"] == "0.1 0.2 0 0.4 0"
    assert Path("again/pt").read_text().splitlines()[1] == "the house ||| la maison ||| 1 1 1 1 1"
    assert annotate(SIMPLE, ["present", "idiomatic"])[1] == first


def test_weights_from_a_tuned_baseline():
    tuned = (
        SIMPLE.replace("0.1 0.2", "0.7 0.8").replace("0.5", "0.6").replace("=pt", "=filtered/pt")
    )
    Path("tuned.ini").write_text(f"{tuned}[weight-file]\nlm\n")
    _, written = annotate(SIMPLE, weights="tuned.ini")
    assert weights() == {"LM": "0.6", "A": "0.7 0.8 0"}
    assert written.endswith("[weight-file]\n/lm\n")


def test_weights_from_a_tuned_annotation():
    annotate(SIMPLE, ["idiomatic"])
    Path("tuned.ini").write_text(Path("out/moses.ini").read_text().replace("0.2 0", "0.2 0.9"))
    annotate(SIMPLE, ["present", "idiomatic"], "again", weights="tuned.ini")
    assert weights("again")["A"] == "0.1 0.2 0 0.9"


def test_legacy_weights_from_a_tuned_baseline():
    legacy = "[ttable-file]\n0 0 0 2 pt\n[weight-t]\n1\n2\n[weight-l]\n3\n"
    Path("tuned.ini").write_text(legacy.replace("\n1\n", "\n7\n").replace("3", "9"))
    assert annotate(legacy, weights="tuned.ini")[1].endswith("[weight-t]\n7\n2\n0\n[weight-l]\n9\n")


@pytest.mark.parametrize(
    "tuned",
    [SIMPLE.replace("A", "Z"), SIMPLE.replace("0.5", "1 2"), SIMPLE.replace("LM=", "X="), ROWS],
)
def test_weights_of_another_model_are_refused(tuned):
    Path("tuned.ini").write_text(tuned)
    with pytest.raises(mtplug.InputError, match=r"tuned\.ini"):
        annotate(SIMPLE, weights="tuned.ini")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SIMPLE.replace("0.1 0.2", "0.1"), "moses.ini:6: A has 1 weights, but num-features is 2"),
        (SIMPLE.replace("0.2", "0,2"), "moses.ini:6: .*'0,2'"),
        (SIMPLE.replace("A= ", "A = "), "moses.ini:6: expected `Name= weights`"),
        (
            SIMPLE.replace("=2", "=1").replace(" 0.2", ""),
            "pt:1: the row has 2 scores, .* declares 1",
        ),
        (SIMPLE.replace("=2", "=two"), "moses.ini:2: A has no valid num-features"),
        (SIMPLE.replace("=pt", "=pt path=pt"), "moses.ini:2: path is given twice"),
        (SIMPLE.replace("=pt", "=gone"), "moses.ini:2: cannot find"),
        (SIMPLE.replace("=pt", "=pt tuneable-components=1"), "moses.ini:2: tuneable-components"),
        (SIMPLE.replace("Memory", "Compact"), "binary table.*-nscores"),
        (SIMPLE + "[weight-t]\n1\n", "moses.ini:8: .*legacy"),
        ("[ttable-file]\n0 0 0 2 pt\n[weight-t]\n1\n", "moses.ini:4: .*1 weights, .* 2 scores"),
        (f"[feature]\n{A}\nPhraseDictionaryGroup name=G members=G num-features=2\n", "itself"),
        (SIMPLE.replace("A= ", "a= "), "moses.ini:6: no feature is named a.*Write A"),
        (SIMPLE.replace("LM= ", "lm= "), "moses.ini:5: no feature is named lm.*Write LM"),
        (SIMPLE.replace("[weight]", "[Weight]"), "moses.ini:5: .*lower case"),
        ("[feature]\nWordPenalty\n", "no table"),
        ("", "no table"),
        (SIMPLE.replace("\n", "\r"), "carriage return alone"),
        ("[feature]\n" + "WordPenalty\n" * 501, "moses.ini:502: .*limit of 500 features"),
        ("[feature]\nWordPenalty" + " a=b" * 201, "moses.ini:2: .*limit of 200 settings"),
    ],
)
def test_bad_config(text, message):
    with pytest.raises(mtplug.InputError, match=message):
        annotate(text)
    assert sorted(path.name for path in Path().iterdir()) == ["lm", "moses.ini", "other", "pt"]


@pytest.mark.parametrize(
    ("output", "message"),
    [(".", "overwrite an input"), ("other", "did not write"), ("a b", "blank"), ("-", "folder")],
)
def test_bad_output_folder(output, message):
    with pytest.raises(mtplug.InputError, match=message):
        annotate(SIMPLE, output=output)
    assert Path("other/pt").read_text() == Path("pt").read_text() == ROWS


def test_weights_edited_in_the_output_are_not_lost():
    annotate(SIMPLE)
    Path("out/moses.ini").write_text("tuned by hand")
    with pytest.raises(mtplug.InputError, match="edited since"):
        annotate(SIMPLE)


def test_a_failure_leaves_the_earlier_output_whole():
    annotate(SIMPLE)
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    Path("pt").write_text(ROWS + "broken\n")
    with pytest.raises(mtplug.InputError, match="pt:3"):
        annotate(SIMPLE, ["count"])
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def tune(new_weights):
    """What mert-moses.pl leaves: the annotated configuration with other weights."""
    text = Path("out/moses.ini").read_text()
    Path("tuned.ini").write_text(text.replace("0.2 0 0", f"0.2 {new_weights}"))


@pytest.mark.parametrize("forget", [False, True])
def test_tuned_weights_never_land_on_other_columns(forget):
    annotate(SIMPLE, ["present", "idiomatic"])
    tune("0.3 0.4")
    if forget:
        shutil.rmtree("out")
    for _ in range(2):
        annotate(SIMPLE, ["transitive", "separable"], weights="tuned.ini")
        assert weights()["A"] == "0.1 0.2 0 0"
    annotate(SIMPLE, ["idiomatic"], weights="tuned.ini")
    assert weights()["A"] == "0.1 0.2 0.4"


def test_moses_never_finds_other_columns_under_tuned_weights():
    annotate(SIMPLE, ["present", "idiomatic"])
    table = Path("out/pt").read_bytes()
    assert "path=/out/1.pt " in annotate(SIMPLE, ["present", "count"])[1]
    assert Path("out/pt").read_bytes() == table
    # Moses refuses a table of another width, so this one may take the name.
    assert "path=/out/pt " in annotate(SIMPLE, ["count"])[1]
    assert "path=/out/1.pt " in annotate(SIMPLE, ["present", "count"])[1]


def test_a_filtered_model_still_knows_its_columns():
    annotate(SIMPLE, ["present", "idiomatic"])
    tune("0.3 0.4")
    Path("out/pt.mtplug.json").unlink()
    annotate(Path("tuned.ini").read_text(), ["idiomatic"], "again")
    assert weights("again")["A"] == "0.1 0.2 0.4"
    assert Path("again/moses.ini").read_text().count("# mtplug") == 1


def test_a_comment_left_above_another_table_costs_it_no_scores():
    label = "# mtplug: the next table has 3 scores, ending in count\n"
    annotate(SIMPLE.replace("[feature]\n", f"[feature]\n{label}"))
    assert weights()["A"] == "0.1 0.2 0"


@pytest.mark.parametrize("name", ["pt", "pt.mtplug.json"])
def test_a_file_put_into_the_output_folder_is_kept(name):
    annotate(SIMPLE)
    mine = Path("out", name).read_text() + "mine ||| too ||| 1 1 1\n"
    Path("out", name).write_text(mine)
    with pytest.raises(mtplug.InputError, match="did not write"):
        annotate(SIMPLE)
    assert Path("out", name).read_text() == mine


def test_a_folder_of_release_0_1_0_opens_and_may_be_reused():
    shutil.copytree(Path(__file__).parents[2] / "fixtures/0.1.0/annotated", "out")
    os.utime("out/pt", (0, 0))  # A checkout does not keep the order of writing.
    again = mtplug.annotate("out/moses.ini", "again", [mtplug.PhrasalVerbs(["count"])])
    assert again.tables[0].replaced == ("present", "idiomatic")
    annotate(SIMPLE)
    assert weights()["A"] == "0.1 0.2 0"


LEGACY = """[input-factors]\n0\n[mapping]\n0 T 0\n[ttable-file]\n0 0 0 4 model/phrase-table
[ttable-limit]\n20\n[weight-t]\n0.2\n0.2\n0.2\n0.2\n[weight-d]\n0.3\n[weight-w]\n-1\n"""
RULES = """call off [X] ||| annule la réunion [X] ||| 1 1 1 1 ||| 0-0
they [X] ||| ils [X] ||| 1 1 1 1 ||| 0-0
<s> [X] ||| <s> [S] ||| 1 1 1 1 ||| 0-0
[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 1 1 1 ||| 0-0 1-1
[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| 1 1 1 1 ||| 0-0 1-1
"""


@pytest.mark.parametrize("kind", ["plain", "legacy", "hierarchical"])
def test_the_printed_commands_tune_the_model(moses_home, kind):
    mtplug.demo(".")
    config = Path("model/moses.ini")
    if kind == "legacy":
        config.write_text(LEGACY)
    if kind == "hierarchical":
        Path("model/phrase-table").write_text(RULES)
        chart = "[search-algorithm]\n3\n[non-terminals]\nX\n[max-chart-span]\n20\n"
        lines = [line for line in config.read_text().splitlines(True) if "Distortion" not in line]
        config.write_text(chart + "".join(lines))
    Path("TUNE.SRC").write_text("they call off\nthey gave up\n")
    Path("TUNE.REF").write_text("ils annule la réunion\nils a renoncé\n")
    summary = mtplug.annotate(config, "out")
    done = subprocess.run(["bash", "-ec", "\n".join(summary.tuning)], capture_output=True)
    assert done.returncode == 0, done.stderr[-2000:]
    assert ("# mtplug" in Path("out-mert/moses.ini").read_text()) == (kind != "legacy")
    assert "out-mert-2" in mtplug.annotate(config, "out").tuning[-1]


def test_weights_may_come_from_a_pipe(cli):
    Path("moses.ini").write_text(SIMPLE)
    cli("annotate", "moses.ini", "--weights", "-", "-o", "out", stdin=SIMPLE.replace("0.1", "0.7"))
    assert weights()["A"] == "0.7 0.2 0 0 0 0"
