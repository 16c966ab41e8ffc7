"""`mtplug annotate`."""

from typing import TYPE_CHECKING

import click

import mtplug
from mtplug.cli import _options

if TYPE_CHECKING:
    from mtplug import Factors


@click.command()
@click.argument("source", type=_options.FILE, metavar="MOSES_INI|TABLE")
@_options.output("A folder for a moses.ini; a file for a table, compressed if its name says so.")
@click.option(
    "--features",
    "columns",
    default="present,transitive,separable,idiomatic",
    show_default=True,
    metavar="NAMES",
    help="The phrasal-verb columns: any of these four and count, or none.",
)
@click.option("--weights", type=_options.FILE, help="Start from this tuned moses.ini's weights.")
@_options.lexicon
@_options.factors
@click.option(
    "--training-text",
    type=_options.FILE,
    help="The model's English training text, to judge each phrase by its whole sentences.",
)
@click.option(
    "--entailment",
    type=_options.FILE,
    metavar="MODEL",
    help="Add a column for each direction of entailment, from `mtplug entail train`'s model.",
)
@click.option(
    "--context",
    type=(_options.FILE, _options.FILE),
    metavar="MODEL TEXT",
    help="Judge each row in its sentence of TEXT, with a MODEL from `mtplug context`.",
)
@click.option(
    "--expressions",
    type=_options.FILE,
    multiple=True,
    help="A lexicon of other expressions, which gets a column named after the file. Repeatable.",
)
@click.option(
    "--plugin",
    "plugins",
    multiple=True,
    metavar="NAME|FILE.py:NAME",
    help="Add the columns of an installed feature, or of one of your own. Repeatable.",
)
@_options.threads
def command(
    source: str,
    output: str,
    columns: str,
    weights: str | None,
    lexicon: str | None,
    factors: "Factors",
    training_text: str | None,
    entailment: str | None,
    context: tuple[str, str] | None,
    expressions: tuple[str, ...],
    plugins: tuple[str, ...],
    threads: int | None,
) -> None:
    """Add phrasal-verb columns to a Moses model or a phrase table.

    New weights are 0, so the model translates as before until it is tuned.

    \b
    Examples:
      mtplug annotate model/moses.ini --weights mert-work/moses.ini -o model-pv
      mtplug annotate phrase-table.gz --features present,idiomatic -o phrase-table.pv.gz
    """
    from mtplug.features.factory import make_features

    names = [name for name in columns.lower().replace(",", " ").split() if name != "none"]
    features = make_features(
        names,
        lexicon=lexicon,
        training_text=training_text,
        text_factors=factors,
        entailment=entailment,
        context=mtplug.Context(*context, lexicon) if context else None,
        expressions=expressions,
        plugins=plugins,
    )
    summary = mtplug.annotate(
        source, output, features, factors=factors, weights=weights, threads=threads
    )
    click.echo(summary, err=True)
