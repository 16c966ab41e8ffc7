"""The command line. Each module here is a command, and only this package exits."""

import atexit
import gc
import importlib
import pkgutil
import signal
import sys
from types import FrameType

import click

from mtplug.io.guard import one_call
from mtplug.support.errors import MtplugError
from mtplug.support.progress import show_progress
from mtplug.version import __version__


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

    def invoke(self, ctx: click.Context) -> object:
        try:
            with one_call():
                return super().invoke(ctx)
        except MtplugError as error:
            raise click.ClickException(str(error)) from error
        except KeyboardInterrupt:
            click.echo("Interrupted. Unfinished output was removed.", err=True)
            ctx.exit(128 + signal.SIGINT)


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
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
    click.echo(f"Stopped by {signal.Signals(number).name}.", err=True)
    sys.exit(128 + number)


def main(arguments: list[str] | None = None) -> None:
    """Run the command line as a program."""
    signal.signal(signal.SIGTERM, _stop)
    # Importing NumPy and Numba makes many lasting objects, and collecting among them is wasted.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    show_progress()
    app(arguments, prog_name="mtplug")
