import gzip
import json
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
from xopen import xopen

import mtplug
from mtplug.features.annotation import table as table_module

ROWS = "call it off ||| annule ||| 0.5 0.25 ||| 0-0\nthe house ||| la maison ||| 1 1 ||| 0-0\n"
ANNOTATED = ROWS.replace("0.25", "0.25 2.718 2.718 2.718 2.718").replace("1 1", "1 1 1 1 1 1")
PROGRAM = [sys.executable, "-m", "mtplug", "annotate"]


@mtplug.row_feature
def length(row):
    return len(row.source)


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "pt"
    path.write_text(ROWS)
    return path


@pytest.fixture
def flags(cli, lexicon):
    """The new columns of a source phrase, as 0s and 1s."""

    def run(source, *options):
        done = cli("annotate", "-", "--lexicon", lexicon, *options, stdin=f"{source} ||| x ||| 1\n")
        assert done.exit_code == 0, done.stderr
        scores = done.stdout.split("|||")[2].split()[1:]
        return "".join(str(round(np.log(float(score)))) for score in scores)

    return run


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("call off", "1111"),
        ("called the meeting off", "1111"),
        ("Gave UP", "1111"),
        ("\ufeffcall it off", "1111"),
        ("call [X][X] off [X]", "1111"),
        ("call|VB it|PRP off|RP", "1111"),
        ("called john &apos;s party off", "1111"),
        ("carried in", "1110"),
        ("put up with", "1101"),
        ("broke down", "1001"),
        ("looks after", "1000"),
        ("broke down and carried it in", "1111"),
        ("the call off the coast", "0000"),
        ("call , off", "0000"),
        ("see [sic] this", "0000"),
    ],
)
def test_published_columns(flags, source, expected):
    assert flags(source) == expected


def test_columns_come_in_the_published_order(flags):
    assert flags("carried in", "--features", "Idiomatic,present") == "10"


def test_count(flags):
    assert flags("gave up and called it off", "--features", "present,count") == "12"


def test_named_factors(flags):
    assert flags("VBD|give RP|up", "--factors", "pos,lemma") == "1111"
    assert flags("calls|call|NNS off|off|IN", "--factors", "word,lemma,pos") == "0000"


def test_other_expressions_get_a_column_of_their_own(flags, tmp_path):
    compounds = tmp_path / "compounds.tsv"
    compounds.write_text("lemma\nmember state\n")
    options = ["--features", "present", "--expressions", compounds]
    assert flags("each Member State", *options) == "01"
    assert flags("member of state", *options) == "00"


@pytest.mark.parametrize("suffix", ["", ".gz", ".bz2", ".xz", ".zst"])
def test_input_goes_by_content_and_output_by_name(table, tmp_path, suffix):
    output, again = tmp_path / f"out{suffix}", tmp_path / "again"
    mtplug.annotate(table.rename(tmp_path / "plain.gz"), output)
    assert output.read_bytes().startswith(b"call") == (not suffix)
    with xopen(output) as stream:
        assert stream.read() == ANNOTATED
    mtplug.annotate(output.rename(tmp_path / "nameless"), again, [length])
    assert len(again.read_text().split("|||")[2].split()) == 7


@pytest.mark.parametrize("threads", [1, 3])
def test_many_blocks(table, tmp_path, monkeypatch, threads):
    monkeypatch.setattr(table_module, "BLOCK_BYTES", 500)
    table.write_text(ROWS * 200)
    (summary,) = mtplug.annotate(table, tmp_path / "out.gz", threads=threads).tables
    assert gzip.decompress((tmp_path / "out.gz").read_bytes()).decode() == ANNOTATED * 200
    assert (summary.rows, summary.fired["present"], summary.constant) == (400, 200, ())
    assert "call off 200" in str(summary)
    table.write_text(ROWS * 200 + "a ||| b ||| 1\n" + ROWS * 200)
    with pytest.raises(mtplug.InputError, match="pt:401: the row has 1 scores"):
        mtplug.annotate(table, tmp_path / "out.gz", threads=threads)


def test_annotating_again_replaces_our_columns(table, tmp_path):
    mtplug.annotate(table, tmp_path / "a")
    manifest = json.loads((tmp_path / "a.mtplug.json").read_text())
    assert manifest["columns"] == {"present": 2, "transitive": 3, "separable": 4, "idiomatic": 5}
    mtplug.annotate(tmp_path / "a", tmp_path / "b", [mtplug.PhrasalVerbs(["present"])])
    assert (tmp_path / "b").read_text() == ROWS.replace("0.25", "0.25 2.718").replace(
        "1 1", "1 1 1"
    )


def test_an_empty_table_can_be_annotated_again(table, tmp_path):
    table.write_text("")
    mtplug.annotate(table, tmp_path / "once")
    assert mtplug.annotate(tmp_path / "once", tmp_path / "twice").tables[0].rows == 0


def test_a_feature_s_lexicon_is_never_the_output(table, lexicon):
    with pytest.raises(mtplug.InputError, match="overwrite an input"):
        mtplug.annotate(table, lexicon, [mtplug.PhrasalVerbs(lexicon=lexicon)])


def test_a_stale_manifest_never_costs_a_table_its_own_scores(table, tmp_path):
    mtplug.annotate(table, tmp_path / "a")
    (tmp_path / "a").write_text("x ||| y ||| 1 2 3 4 5 6\n")
    with pytest.raises(mtplug.InputError, match="has changed since"):
        mtplug.annotate(tmp_path / "a", tmp_path / "b")
    (tmp_path / "a").write_text(ROWS)
    mtplug.annotate(tmp_path / "a", tmp_path / "b")
    assert (tmp_path / "b").read_text() == ANNOTATED


@pytest.mark.parametrize(
    ("text", "message"), [('{"format": 2}', "upgrade mtplug"), ("{", "damaged"), ("[]", "damaged")]
)
def test_unreadable_manifest(table, tmp_path, text, message):
    (tmp_path / "pt.mtplug.json").write_text(text)
    with pytest.raises(mtplug.InputError, match=f"(?i){message}"):
        mtplug.annotate(table, tmp_path / "out")


@pytest.mark.parametrize("text", ["das haus ||| the house ||| 1\n", ""])
def test_columns_that_never_vary_are_reported(cli, text):
    done = cli("annotate", "-", stdin=text)
    assert done.exit_code == 0
    assert "never vary: present, transitive, separable, idiomatic" in done.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (ROWS.encode() + b"a ||| b ||| 1 2 3\n", "pt:3: the row has 3 scores"),
        (ROWS.encode() + b"a ||| b ||| 1 nan\n", "pt:3: the score 'nan' is not a number"),
        (ROWS.encode() + b"\n", "pt:3: the line is empty"),
        (ROWS.encode() + b"a ||| b", "pt:3: expected"),
        (b"a ||| b ||| c ||| 0.5\n", "pt:1: the score 'c'"),
        (b"a ||| b |||  ||| 0-0\n", "pt:1: the row has no scores"),
        (b"a ||| b ||| 0-0 ||| 1\n", "half table"),
        (b"a ||| b ||| 1 ||| 0-0\rc ||| d ||| 1 ||| 0-0\r", "carriage return alone"),
        (b"[X] ||| a ||| b ||| Cost=1\n", "Hiero"),
        (b"a ||| b ||| 0.6 0.2 0.2 0.2 0.2 0.6\n", "reordering table"),
        (b"\x01\x00\x00\x00binary", "CreateProbingPT"),
        (gzip.compress(ROWS.encode() * 9)[:-12], "cut off"),
    ],
)
def test_bad_table(cli, table, tmp_path, content, message):
    table.write_bytes(content)
    done = cli("annotate", table, "-o", tmp_path / "out.gz")
    assert done.exit_code == 1
    assert message in done.stderr
    assert list(tmp_path.iterdir()) == [table]
    assert table.read_bytes() == content


def test_the_output_is_never_an_input(cli, table, tmp_path, lexicon):
    (tmp_path / "link").symlink_to(table)
    for output in (table, tmp_path / "link", lexicon):
        done = cli("annotate", table, "--lexicon", lexicon, "-o", output)
        assert "would overwrite an input" in done.stderr
    assert table.read_text() == ROWS


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("name", ["full", "full.gz"])
def test_full_disk(cli, table, tmp_path, name):
    (tmp_path / name).symlink_to("/dev/full")
    done = cli("annotate", table, "-o", tmp_path / name)
    assert done.exit_code == 1
    assert "No space left" in done.stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_stopped_run_leaves_nothing_that_looks_whole(tmp_path, number):
    with subprocess.Popen(
        [*PROGRAM, "-", "-o", tmp_path / "out.gz"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        # A test runner in the background ignores Ctrl-C, and so would its children.
        preexec_fn=lambda: number == signal.SIGKILL or signal.signal(number, signal.SIG_DFL),
    ) as process:
        # More than a block, so that writing starts while the input is still open.
        process.stdin.write(ROWS.encode() * (2 * table_module.BLOCK_BYTES // len(ROWS)))
        process.stdin.flush()
        while not list(tmp_path.iterdir()) and process.poll() is None:
            time.sleep(0.01)
        process.send_signal(number)
        assert b"Traceback" not in process.communicate(timeout=120)[1]
    assert process.returncode != 0
    left = [path.suffix for path in tmp_path.iterdir()]
    assert left == [".partial"] * (number == signal.SIGKILL)


def test_a_closed_pipe_ends_quietly(table):
    table.write_text(ROWS * 50_000)
    with subprocess.Popen([*PROGRAM, table], stdout=-1, stderr=-1) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_explain(cli, lexicon):
    fired, silent = (
        cli("explain", phrase, "--lexicon", lexicon).stdout
        for phrase in ("carried it in ||| x ||| 1", "the call off the coast")
    )
    assert "as carry in: fires" in fired
    assert "present 1, transitive 1, separable 1, idiomatic 0, count 1" in fired
    assert "as call off: does not fire" in silent


def test_demo(cli):
    shown = cli("demo").stdout
    assert "+ TranslationModel0= 0.2 0.2 0.2 0.2 0 0 0 0" in shown
    assert "call off 3" in shown


@pytest.mark.parametrize(("written", "renamed"), [("pv", "pv.gz"), ("pv.gz", "pv")])
def test_the_manifest_is_found_after_compressing(table, tmp_path, written, renamed):
    mtplug.annotate(table, tmp_path / written)
    mtplug.annotate((tmp_path / written).rename(tmp_path / renamed), tmp_path / "again")
    assert (tmp_path / "again").read_text() == ANNOTATED


@pytest.mark.parametrize(
    ("rows", "columns"),
    [
        (ANNOTATED, "present,transitive,separable,idiomatic"),
        (ANNOTATED.splitlines(True)[0], "present,transitive,separable,idiomatic"),
        (ANNOTATED, "present,count"),
    ],
)
def test_an_annotated_table_in_a_pipe_is_refused(cli, rows, columns):
    done = cli("annotate", "-", "--features", columns, stdin=rows)
    assert (done.exit_code, done.stdout) == (1, "")
    assert "annotated already" in done.stderr


def test_a_phrase_penalty_is_no_earlier_column(cli):
    rows = "call off ||| annule ||| 0.5 2.718\n"
    assert cli("annotate", "-", "--features", "present", stdin=rows).exit_code == 0


def test_another_file_with_the_manifest_s_name_is_kept(table, tmp_path):
    (tmp_path / "out.mtplug.json").write_text("my notes")
    with pytest.raises(mtplug.InputError, match=r"out\.mtplug"):
        mtplug.annotate(table, tmp_path / "out")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["out.mtplug.json", "pt"]
