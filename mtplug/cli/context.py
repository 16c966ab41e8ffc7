"""`mtplug context`."""

import click

import mtplug
from mtplug.cli import _options


@click.command()
@click.argument("source", type=_options.FILE)
@click.argument("target", type=_options.FILE)
@click.argument("alignment", type=_options.FILE)
@_options.output("The model file.", required=True)
@_options.lexicon
@_options.seed
def command(
    source: str, target: str, alignment: str, output: str, lexicon: str | None, seed: int
) -> None:
    """Learn which translation of a word suits its sentence.

    The model is for `annotate --context`. Give the tokenised text and the word alignment
    that the Moses model was trained on.

    \b
    Example:
      mtplug context train.en train.fr model/aligned.grow-diag-final-and -o context.model
    """
    tagger = mtplug.Tagger(mtplug.load_lexicon(lexicon))
    model = mtplug.train_context(source, target, alignment, output, tagger=tagger, seed=seed)
    click.echo(model, err=True)
