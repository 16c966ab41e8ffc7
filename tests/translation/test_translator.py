import gzip
import json
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from mtplug import Translator
from mtplug.support.errors import InputError
from mtplug.translation.system import TextForm

ENGLISH, FRENCH = "They called the meeting off in Paris.", "Ils annulent la réunion à Paris."
TRANSLATE = [sys.executable, "-m", "mtplug", "translate"]


def test_raw_text_comes_back_cased_and_joined(make_system):
    with Translator(make_system(rewrite="moved")) as translator:
        assert translator.translate(f"{ENGLISH}\r\n\nZork, McCoy") == f"{FRENCH}\n\nZork, McCoy"
        with pytest.raises(InputError, match="Give a list"):
            next(translator.translate_lines(ENGLISH))


@pytest.mark.parametrize("rewrite", [None, "joined"])
def test_odd_characters_come_through_as_text(make_system, rewrite):
    line = "A | b < c [1] (2) & \x00 \x1b https://X.org/a_b?c=1&d snake_case <i>Zork</i>"
    with Translator(make_system(rewrite=rewrite)) as translator:
        assert translator.translate(line) == line


def test_threads_that_share_a_translator_get_their_own_lines(make_system):
    lines = [f"Zork{number}" for number in range(8)]
    with Translator(make_system()) as translator, ThreadPoolExecutor(4) as pool:
        assert list(pool.map(translator.translate, lines)) == lines


def test_a_system_of_prepared_text_takes_raw_and_prepared_lines(make_system, cli):
    system = make_system(form=TextForm(tokenised_by_user=True))
    result = cli("translate", system, "--tokens", stdin='The "x".\nthe &quot; x &quot; .\n')
    assert result.stdout == "la &quot; x &quot; .\n" * 2
    assert ":2: a token holds |" in cli("translate", system, "--prepared", stdin="a\na|b").stderr


@pytest.mark.parametrize(
    ("rewrite", "became"),
    [(None, "appellent … hors"), ("moved", "annulent"), ("joined", "annulent")],
)
def test_explain_shows_what_became_of_a_verb(make_system, cli, rewrite, became):
    line = json.loads(
        cli("translate", make_system(rewrite=rewrite), "--explain", stdin=ENGLISH).stdout
    )
    words = "called … off"
    assert line["verbs"] == [
        {"lemma": "call off", "words": words, "source": words, "translation": became}
    ]


def test_a_file_is_read_as_people_save_it(make_system, cli, tmp_path):
    system, text = make_system(), b"\xef\xbb\xbfThey\r\n\r\nThe meeting"
    (tmp_path / "in.gz").write_bytes(gzip.compress(text))
    piped = subprocess.check_output([*TRANSLATE, system], input=gzip.compress(text), encoding=None)
    answers = cli("translate", system, tmp_path / "in.gz"), cli("translate", system, stdin=text)
    assert {piped.decode(), *(answer.stdout for answer in answers)} == {"Ils\n\nLa réunion\n"}
    assert "input:2: byte 0xff" in cli("translate", system, stdin=b"a\n\xff\n").stderr
    assert "carriage return alone" in cli("translate", system, stdin=b"a\rb\r").stderr


def test_a_failure_leaves_no_file_and_harms_no_input(make_system, cli, tmp_path):
    system, text = make_system(), tmp_path / "in"
    text.write_text("They\nkaboom\n")
    assert "in:2: moses did not" in cli("translate", system, text, "-o", tmp_path / "out").stderr
    assert not list(tmp_path.glob("*out*"))
    for output in (text, system / "moses.ini", system / "recaser.json"):
        assert "overwrite an input" in cli("translate", system, text, "-o", output).stderr


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("system.json", "[1", "is damaged"),
        ("system.json", '{"format": "mtplug system", "version": 2}', "Upgrade"),
        ("tables.sqlite", "not a database", "index is damaged"),
        ("recaser.json", "{", "is damaged"),
    ],
)
def test_a_damaged_or_newer_system_is_refused(make_system, cli, file, content, message):
    system = make_system()
    (system / file).write_text(content)
    assert message in cli("translate", system, stdin="They\n").stderr


def test_what_is_missing_is_named(make_system, cli, tmp_path, monkeypatch):
    system = make_system(program="moses2")
    assert "make one with `mtplug export`" in cli("translate", tmp_path).stderr.lower()
    assert "lacks bin/moses2" in cli("translate", system).stderr
    monkeypatch.delenv("MOSES_HOME")
    assert "Set MOSES_HOME" in cli("translate", system).stderr


def test_lines_are_answered_as_they_arrive_and_moses_ends_with_us(
    make_system, tmp_path, monkeypatch
):
    monkeypatch.setenv("STAND_IN_PID", str(marker := tmp_path / "pid"))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*TRANSLATE, make_system()], **pipes) as process:
        for line, answer in ((b"\n", b"\n"), (b"They\n", b"Ils\n")):
            process.stdin.write(line)
            assert process.stdout.readline() == answer
        process.stdin.write(b"linger\n")
        while process.poll() is None and not (marker.exists() and marker.read_text()):
            time.sleep(0.02)
        helpers = psutil.Process(process.pid).children()
        process.send_signal(signal.SIGTERM)
        assert process.wait(20) == 128 + signal.SIGTERM
    assert int(marker.read_text()) in [helper.pid for helper in helpers]
    assert not any(helper.is_running() for helper in helpers)
