import os
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import pytest

from mtplug import InputError
from mtplug.io.folders import RECORD_NAME, atomic_directory
from mtplug.io.guard import guarded
from mtplug.io.reading import read_text
from mtplug.io.writing import text_output, together
from mtplug.support.threads import map_in_order


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("a").write_text("old a")
    Path("b").write_text("old b")


def contents(folder="."):
    files = filter(Path.is_file, Path(folder).rglob("*"))
    return {str(f.relative_to(folder)): f.read_text() for f in files if f.name != RECORD_NAME}


OLD = {"a": "old a", "b": "old b"}


def write(path, text="new", **options):
    with text_output(path, **options) as stream:
        stream.write(text)


def write_folder(files, **options):
    with atomic_directory("out", **options) as staging:
        for name, text in files.items():
            (staging / name).parent.mkdir(exist_ok=True)
            write(staging / name, text)


@dataclass
class Holder:
    held: object


@guarded
def load(path):
    return Holder(read_text(path))


@guarded
def save(_things, path, **options):
    write(path, **options)


@pytest.mark.parametrize("alias", [os.link, os.symlink])
def test_an_argument_s_file_is_never_the_output(alias):
    alias("a", "c")
    with pytest.raises(InputError, match="overwrite an input"):
        save([Holder({"deep": Holder(load("a"))})], "c")
    assert Path("a").read_text() == "old a"


def test_a_loaded_file_may_be_rebuilt_or_edited():
    loaded = load("a")
    save(load("b"), "a")
    save(loaded, "a", text="edited", editing=True)
    assert Path("a").read_text() == "edited"


def test_a_file_read_late_or_by_a_thread_is_never_the_output():
    with pytest.raises(InputError, match="overwrite an input"), text_output("a"):
        list(map_in_order(read_text, ["b", "a"], threads=2))
    assert contents() == OLD


def test_a_call_may_replace_its_own_work():
    @guarded
    def twice():
        write("c", "1")
        write("c", read_text("c") + "2")

    twice()
    assert Path("c").read_text() == "12"


def test_a_read_only_file_is_refused():
    Path("a").chmod(0o444)
    with pytest.raises(InputError, match="read-only"):
        write("a")


@pytest.mark.parametrize("writer", [text_output, atomic_directory])
def test_a_failed_write_leaves_nothing(writer):
    with pytest.raises(KeyboardInterrupt), writer("out"):
        raise KeyboardInterrupt
    assert sorted(os.listdir()) == ["a", "b"]


def write_both(text="new", second="b"):
    with together():
        write("a", text)
        write(second, text)


@pytest.mark.parametrize(("second", "message"), [("gone/b", "cannot write"), ("./a", "same file")])
def test_files_that_belong_together_fail_together(second, message):
    with pytest.raises(InputError, match=message):
        write_both(second=second)
    assert contents() == OLD


@pytest.mark.parametrize("fatal", range(4))
def test_an_interruption_between_renames_is_undone(monkeypatch, fatal):
    replace, done = Path.replace, []

    def interrupted(source, target):
        assert len({Path(n).read_text()[:3] for n in OLD if Path(n).exists()}) < 2  # No mixture.
        replace(source, target)
        done.append(target)
        if len(done) == fatal + 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(Path, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_both()
    assert contents() == OLD


def test_runs_at_once_leave_one_whole_result():
    def run(text):
        write_both(text)
        write_folder({"x": text, "y": text})

    with ThreadPoolExecutor(4) as pool:
        for _ in range(10):
            list(pool.map(run, "1234"))
            assert Path("a").read_text() == Path("b").read_text()
            assert Path("out/x").read_text() == Path("out/y").read_text()
    assert len(contents()) == 4


def test_a_folder_loses_only_our_own_leftovers():
    write_folder({"kept": "1", "deep/stale": "1", "edited": "1"})
    Path("out/edited").write_text("2")
    Path("out/mine").write_text("2")
    write_folder({"kept": "3"})
    assert contents("out") == {"kept": "3", "edited": "2", "mine": "2"}
    for name in ("edited", "mine"):
        with pytest.raises(InputError, match=f"{name}: mtplug did not write"):
            write_folder({"kept": "4", name: "4"})
    assert contents("out") == {"kept": "3", "edited": "2", "mine": "2"}
