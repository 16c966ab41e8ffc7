"""The command line. Each module here is a command, and only this package exits."""

import atexit
import errno
import gc
import importlib
import os
import pkgutil
import re
import signal
import sys
from collections import Counter
from contextlib import suppress
from types import FrameType
from typing import Any

import click

from mtplug.io.guard import one_call
from mtplug.support.errors import MtplugError
from mtplug.support.progress import show_progress
from mtplug.version import __version__

#: The commands, as `--help` groups them.
JOBS = {
    "Build a translation system and use it": ("experiment", "export", "translate"),
    "Add columns to a Moses model": ("annotate", "explain", "context", "entail", "demo"),
    "Score translations": ("score", "judge", "mteval", "multi-bleu"),
    "Find phrasal verbs in text": ("tag", "text", "tagger", "lexicon"),
}
_WIDTH = 100
_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
# How loading a library or starting a thread fails when memory is short.
_NO_MEMORY = re.compile("failed to map segment|Cannot allocate memory|can't start new thread")


class _Commands(click.Group):
    """Imports a command's module when it is asked for."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        names = (module.name for module in pkgutil.iter_modules(__path__))
        return [name.replace("_", "-") for name in names if not name.startswith("_")]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        found: click.Command = importlib.import_module(
            f"{__name__}.{cmd_name.replace('-', '_')}"
        ).command
        return found

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        available = self.list_commands(ctx)
        width = max(map(len, available))
        for job, names in JOBS.items():
            commands = ((name, self.get_command(ctx, name)) for name in names)
            rows = [(n.ljust(width), c.get_short_help_str(_WIDTH)) for n, c in commands if c]
            with formatter.section(job):
                formatter.write_dl(rows)

    def resolve_command(
        self, ctx: click.Context, args: list[str]
    ) -> tuple[str | None, click.Command | None, list[str]]:
        name, command, rest = super().resolve_command(ctx, args)
        if command and not ctx.resilient_parsing:
            _refuse_repeats(click.Context(command, ctx, name, **command.context_settings), rest)
        return name, command, rest

    def invoke(self, ctx: click.Context) -> object:
        try:
            with one_call():
                result = super().invoke(ctx)
            click.echo(nl=False)  # This flushes, so that a full disk is reported here.
        except KeyboardInterrupt:
            click.echo("Interrupted. Unfinished output was removed.", err=True)
            ctx.exit(128 + signal.SIGINT)
        return result

    def main(self, *arguments: Any, **options: Any) -> Any:
        try:
            return super().main(*arguments, **options)
        except Exception as error:
            if (message := _explain(error)) is None:
                raise
            click.ClickException(message).show()
            sys.exit(1)


def _refuse_repeats(context: click.Context, arguments: list[str]) -> None:
    """Click would keep the last of an option's values, and drop the others in silence."""
    command = context.command
    try:
        _, rest, given = command.make_parser(context).parse_args(list(arguments))
    except click.UsageError:  # Click reports it in its turn.
        return
    for option, times in Counter(given).items():
        takes_one = isinstance(option, click.Option) and not (option.is_flag or option.count)
        if takes_one and times > 1 and not option.multiple:
            problem = f"{' / '.join(option.opts)} is given {times} times, but takes one value."
            raise click.UsageError(problem, context)
    if isinstance(command, click.Group) and rest:
        name, *rest = rest
        if part := command.get_command(context, name):
            _refuse_repeats(click.Context(part, context, name, **part.context_settings), rest)


def _explain(error: Exception) -> str | None:
    """A message for an error that is the user's or the machine's to put right, not ours."""
    if isinstance(error, MtplugError):
        return str(error)
    if isinstance(error, MemoryError) or _NO_MEMORY.search(f"{error} {error.__context__}"):
        return "memory ran out. Free some, raise the limit, or use fewer --threads."
    if isinstance(error, OSError) and error.errno in _NO_SPACE and error.filename is None:
        return f"cannot write the output: {error.strerror}. Check that there is free space."
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return None


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": _WIDTH},
)
@click.version_option(__version__, prog_name="mtplug")
def app() -> None:
    """Phrasal-verb and entailment features for Moses, with a tagger and a scorer.

    \b
    Example:
      mtplug annotate model/moses.ini -o model-pv
    """


def _stop(number: int, _frame: FrameType | None) -> None:
    """Leave by an exception, so that unfinished output is removed."""
    with suppress(OSError):  # After a hang-up there is no terminal.
        click.echo(f"Stopped by {signal.Signals(number).name}.", err=True)
    sys.exit(128 + number)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line as a program."""
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGXCPU):
        if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
            signal.signal(number, _stop)
    # Importing NumPy and Numba makes many lasting objects, and collecting among them is wasted.
    gc.set_threshold(300_000)
    atexit.register(gc.freeze)
    show_progress()
    try:
        app(arguments, prog_name="mtplug")
    finally:
        try:
            click.echo(nl=False)
        except OSError:  # Python would try again on leaving, and print a traceback.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
