"""The `mtplug entail` commands that make a gold set."""

import click

from mtplug.cli import _options
from mtplug.cli._entail_models import COUNT
from mtplug.cli._options import FILE


@click.command("translate-pairs")
@click.argument("pairs", type=FILE)
@click.option("--dictionary", type=FILE, required=True, help="Word, tab, translation.")
@click.option("--translations", type=COUNT, default=2, help="The most to take for a word.")
@_options.output()
def translate_pairs(pairs: str, dictionary: str, translations: int, output: str) -> None:
    """Translate the second word of labelled pairs, as candidates for a gold set.

    \b
    Example:
      mtplug entail translate-pairs english.tsv --dictionary en-fr.tsv -o candidates.tsv
    """
    from mtplug.entailment import write_candidates

    click.echo(write_candidates(pairs, dictionary, output, translations), err=True)


@click.command()
@click.argument("votes", type=FILE, nargs=-1, required=True)
@click.option("--agreement", type=COUNT, default=4, help="Votes that a label needs.")
@click.option("--negatives", type=FILE, help="Labelled pairs whose False rows need no votes.")
@_options.seed
@_options.output()
def gold(
    votes: tuple[str, ...], agreement: int, negatives: str | None, seed: int, output: str
) -> None:
    """Turn judges' votes into a balanced gold set.

    Each row of VOTES has two words, then yes or no from one judge or from several.

    \b
    Example:
      mtplug entail gold votes.tsv --agreement 4 --negatives candidates.tsv -o gold.tsv
    """
    from mtplug.entailment import write_gold_set

    click.echo(write_gold_set(votes, output, agreement, negatives, seed=seed), err=True)
