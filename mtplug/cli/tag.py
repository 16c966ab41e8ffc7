"""`mtplug tag`."""

from typing import Any

import click

from mtplug.cli import _options, _tagging


@click.command("tag")
@click.argument("text", type=_options.FILE, default="-")
@_options.output()
@click.option(
    "--format",
    type=click.Choice(["jsonl", "cupt", "factor", "highlight"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="JSON Lines, PARSEME .cupt, one more Moses factor, or text for reading.",
)
@click.option("--raw", is_flag=True, help="Tokenise first, and report tokens and offsets.")
@_tagging.kinds()
@_options.factors
@_tagging.with_tagger
def command(text: str, **options: Any) -> None:
    """Find the phrasal verbs in English text, a sentence a line.

    TEXT may be raw or tokenised, in any letter case. Positions count from 0: the tokens between
    blanks, or with --raw mtplug's own.

    \b
    Examples:
      mtplug tag corpus.en -o corpus.jsonl
      echo "They called the meeting off." | mtplug tag --raw --format highlight
    """
    from mtplug.tagging import tag_text

    click.echo(tag_text(text, **options), err=True)
