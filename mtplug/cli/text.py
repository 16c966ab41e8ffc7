"""`mtplug text`."""

from typing import Any

import click

from mtplug.cli import _options, _tagging
from mtplug.cli._options import FILE


@click.group("text")
def command() -> None:
    """Rewrite, mine or sample a corpus by its phrasal verbs.

    \b
    Example:
      mtplug text join train.en -o train.joined.en
    """


@command.command()
@click.argument("text", type=FILE, default="-")
@_options.output()
@_tagging.kinds()
@_options.factors
@_tagging.with_tagger
def join(text: str, **options: Any) -> None:
    """Join each phrasal verb into one token: `called_off the meeting`.

    Join the training, tuning and test text alike. Every factor is joined, and a `_` that was
    already there becomes `&#95;`.

    \b
    Example:
      mtplug text join train.en -o train.joined.en
    """
    from mtplug.tagging import join_text

    click.echo(join_text(text, **options), err=True)


@command.command()
@click.argument("text", type=FILE, default="-")
@_options.output()
@_options.lexicon
def split(text: str, output: str, lexicon: str | None) -> None:
    """Undo `join`. A particle that stood apart stays beside its verb.

    A `_` that `join` cannot have made, as in a URL, stays.

    \b
    Example:
      mtplug text split train.joined.en -o train.en
    """
    from mtplug.lexicon import load_lexicon
    from mtplug.tagging import split_text

    split_text(text, output, lexicon=load_lexicon(lexicon))


@command.command()
@click.argument("text", type=FILE, default="-")
@_options.output()
@_tagging.kinds(("particle", "literal"))
@_options.factors
@_tagging.with_tagger
def move(text: str, **options: Any) -> None:
    """Move each split particle next to its verb: `called off the meeting`.

    \b
    Example:
      mtplug text move train.en -o train.moved.en
    """
    from mtplug.tagging import move_particles

    click.echo(move_particles(text, **options), err=True)


@command.command()
@click.argument("source", type=FILE)
@click.argument("target", type=FILE)
@click.argument("alignment", type=FILE)
@click.option("--source-output", type=FILE, required=True, help="Where the phrasal verbs go.")
@click.option("--target-output", type=FILE, required=True, help="Where their translations go.")
@click.option("--alignment-output", type=FILE, help="Where their alignment points go.")
@click.option(
    "--min-count",
    type=click.IntRange(min=1),
    help="Write each pair once, if it occurs this often.  [default: write every occurrence]",
)
@_tagging.kinds()
@_options.factors
@_tagging.with_tagger
def pairs(**options: Any) -> None:
    """Extract phrasal verbs with their translations, to append to training text.

    SOURCE is English. ALIGNMENT has source-target points such as `0-0 1-2`.

    \b
    Example:
      mtplug text pairs train.en train.fr train.align \\
        --source-output pv.en --target-output pv.fr
    """
    from mtplug.tagging import extract_pairs

    click.echo(f"Pairs written: {extract_pairs(**options):,}.", err=True)


@command.command()
@click.argument("files", type=FILE, nargs=-1, required=True)
@_options.output("The folder to write.", required=True)
@click.option(
    "--with", "with_pv", type=click.IntRange(0), required=True, help="Sentences with a PV."
)
@click.option(
    "--without", "without_pv", type=click.IntRange(0), required=True, help="Sentences with none."
)
@click.option("--rest", is_flag=True, help="Also write the other lines, to train on, as rest.NAME.")
@_options.seed
@_tagging.kinds()
@_options.factors
@_tagging.with_tagger
def select(**options: Any) -> None:
    """Select a test set with so many sentences with and without phrasal verbs.

    FILES are aligned line for line, and the first is English.

    \b
    Example:
      mtplug text select all.en all.fr --with 400 --without 400 --rest -o test
    """
    from mtplug.tagging import select_sentences

    chosen = select_sentences(**options)
    click.echo(f"Sentences written to {options['output']}: {len(chosen):,}.", err=True)
