"""What the commands that tag text share."""

from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from mtplug.cli import _options

if TYPE_CHECKING:
    from mtplug.moses.tokens import Factors

KINDS = ("particle", "literal", "prepositional", "expression")


def _parse_kinds(context: click.Context, option: click.Parameter, names: str) -> list[str]:
    choice = click.Choice(KINDS, case_sensitive=False)
    return [choice.convert(name.strip(), option, context) for name in names.split(",")]


def kinds(default: tuple[str, ...] = KINDS) -> Callable[[_options.Command], _options.Command]:
    return click.option(
        "--kinds",
        default=",".join(default),
        show_default=True,
        metavar="NAMES",
        callback=_parse_kinds,
        help="The kinds of phrasal verb that count.",
    )


def with_tagger(command: Callable[..., None]) -> Callable[..., None]:
    """Add the options that set up a tagger, and hand the command that `tagger` in their place."""

    @_options.lexicon
    @click.option("--listed-only", is_flag=True, help="Find no verb that the lexicon lacks.")
    @click.option(
        "--strict", is_flag=True, help="Keep only the uses that PARSEME would call expressions."
    )
    @click.option("--model", type=_options.FILE, help="A model from `mtplug tagger train`.")
    @wraps(command)
    def run(
        lexicon: str | None,
        listed_only: bool,
        strict: bool,
        model: str | None,
        factors: "Factors | None" = None,
        **options: Any,
    ) -> None:
        from mtplug.lexicon import load_lexicon
        from mtplug.moses.tokens import Factors
        from mtplug.tagging import Tagger, load_model

        tagger = Tagger(
            load_lexicon(lexicon),
            factors=factors or Factors(),
            model=load_model(model),
            unlisted=not listed_only,
            strict=strict,
        )
        command(tagger=tagger, **options)

    return run
