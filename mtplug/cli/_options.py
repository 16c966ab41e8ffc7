"""Options that mean the same in every command."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

if TYPE_CHECKING:
    from mtplug.moses.tokens import Factors

Command = TypeVar("Command", bound=Callable[..., Any])

# The library reports missing files; this type is for shell completion.
FILE = click.Path(allow_dash=True, readable=False)


def _parse_factors(_context: click.Context, _option: click.Parameter, names: str) -> "Factors":
    from mtplug.moses.tokens import Factors

    return Factors.parse(names)


def output(
    help_text: str = "Where to write.", *, required: bool = False
) -> Callable[[Command], Command]:
    """`-o`: standard output unless it is `required`."""
    if required:
        return click.option("-o", "--output", type=FILE, required=True, help=help_text)
    help_text += "  [default: standard output]"
    return click.option("-o", "--output", type=FILE, default="-", help=help_text)


lexicon = click.option(
    "--lexicon", type=FILE, help="A phrasal-verb lexicon to use instead of the shipped one."
)
factors = click.option(
    "--factors",
    default="word",
    metavar="NAMES",
    callback=_parse_factors,
    help="A token's factors in order, such as word,lemma,pos. Write _ for any other factor.",
)
seed = click.option(
    "--seed",
    type=click.IntRange(min=0),
    default=1,
    show_default=True,
    help="Seed of the random choices.",
)
threads = click.option(
    "--threads", type=click.IntRange(min=1), help="Cores to use.  [default: all]"
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
