"""`mtplug demo`."""

import click

import mtplug
from mtplug.cli import _options


@click.command()
@click.option("-o", "--output", type=_options.FILE, help="Keep both models in this folder.")
def command(output: str | None) -> None:
    """Annotate a small example model and show what changed.

    \b
    Example:
      mtplug demo -o demo
    """
    import tempfile

    with tempfile.TemporaryDirectory() as scratch:
        click.echo(mtplug.demo(output or scratch))
