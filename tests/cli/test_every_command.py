import subprocess
import sys

import click
import pytest

import mtplug
from mtplug.cli import JOBS, app


def commands(command=app, path=()):
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield from commands(command.get_command(context, name), (*path, name))
    else:
        yield path, command


def test_help_groups_every_command():
    grouped = [name for names in JOBS.values() for name in names]
    assert set(app.list_commands(click.Context(app))) <= set(grouped)


def test_no_option_drops_a_repeat(cli):
    tried = 0
    for path, command in commands():
        for option in command.params:
            if isinstance(option, click.Option) and not (option.is_flag or option.count):
                given = [option.opts[0], *["1"] * option.nargs]
                if not option.multiple:
                    assert "is given 2 times" in cli(*path, *given, *given).stderr, (path, given)
                    tried += 1
    assert tried > 50


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
@pytest.mark.parametrize("arguments", ["--help", "lexicon lookup gave", "lexicon export"])
def test_a_full_disk_gets_one_line(arguments):
    with open("/dev/full", "w") as full:
        command = [sys.executable, "-m", "mtplug", *arguments.split()]
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert "No space left" in done.stderr
    assert done.stderr.count("\n") == 1


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("can't start new thread")])
def test_running_out_of_memory_gets_a_message(cli, monkeypatch, error):
    def fail(*_arguments, **_options):
        raise error

    monkeypatch.setattr(mtplug, "demo", fail)
    assert "memory ran out" in cli("demo").stderr
