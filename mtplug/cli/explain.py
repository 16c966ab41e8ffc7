"""`mtplug explain`."""

import click

import mtplug
from mtplug.cli import _options


@click.command()
@click.argument("phrases", nargs=-1, required=True, metavar="PHRASE...")
@_options.lexicon
@_options.factors
def command(phrases: tuple[str, ...], lexicon: str | None, factors: "mtplug.Factors") -> None:
    """Tell why a source phrase fires the features, or does not.

    \b
    Example:
      mtplug explain "called the meeting off" "the call off the coast"
    """
    for phrase in phrases:
        click.echo(mtplug.explain(phrase, lexicon, factors=factors))
