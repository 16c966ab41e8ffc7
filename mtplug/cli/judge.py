"""`mtplug judge`"""

import json
from typing import TYPE_CHECKING, Any

import click

from mtplug.cli import _options, _systems

if TYPE_CHECKING:
    from mtplug.moses.tokens import Factors

_key = click.option(
    "--key",
    type=_options.FILE,
    help="The file that says whose each translation is.  [default: SHEET.key.json]",
)


@click.group()
def command() -> None:
    """Have people judge the translations of phrasal verbs, blind.

    \b
    Example:
      mtplug judge export base.fr pv.fr -r ref.fr -s test.en -o sheet.csv
      mtplug judge report ana.csv boris.csv --key sheet.key.json
    """


@command.command()
@click.argument("hypotheses", metavar="HYP...", nargs=-1, required=True, type=_options.FILE)
@_systems.references
@click.option("-s", "--source", type=_options.FILE, required=True, help="The English source.")
@_options.output("The sheet to write, .csv or .tsv.", required=True)
@_key
@click.option("--size", type=click.IntRange(min=1), help="How many PVs to draw.  [default: all]")
@_options.seed
@_options.lexicon
@_options.factors
@_systems.system_ids
@_systems.reference_ids
def export(
    hypotheses: tuple[str, ...], lexicon: str | None, factors: "Factors", **settings: Any
) -> None:
    """Write a shuffled sheet that names no system, and its key.

    \b
    Example:
      mtplug judge export base.fr pv.fr -r ref.fr -s test.en --size 200 -o sheet.csv
    """
    from mtplug.evaluation import export_sheet
    from mtplug.evaluation.judging.formats import key_beside

    systems = [_systems.parse_system(argument) for argument in hypotheses]
    key = export_sheet(systems, tagger=_systems.chosen_tagger(lexicon, factors), **settings)
    key_path = settings["key"] or key_beside(settings["output"])
    click.echo(
        f"Wrote {len({item for use in key.uses for item in use}):,} translations of "
        f"{len(key.uses):,} phrasal verbs. Keep {key_path} "
        "from the judges, and ask them to mark the verb in [[brackets]] as:\n"
        "  good        the right verb, rightly inflected\n"
        "  acceptable  the right verb in a wrong form or construction\n"
        "  incorrect   a changed meaning",
        err=True,
    )


@command.command()
@click.argument("sheets", metavar="SHEET...", nargs=-1, required=True, type=_options.FILE)
@_key
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "markdown", "latex"]),
    default="text",
    show_default=True,
    help="How to print the tables.",
)
@_options.as_json
@_options.seed
def report(sheets: tuple[str, ...], key: str | None, form: str, as_json: bool, seed: int) -> None:
    """Print each system's shares and, given a sheet from each of several judges, their agreement.

    \b
    Example:
      mtplug judge report ana.csv boris.csv --key sheet.key.json
    """
    from mtplug.evaluation import read_judgements
    from mtplug.io.rendering import WRITERS

    found = read_judgements(sheets, key, seed=seed)
    if as_json:
        click.echo(json.dumps(found.to_dict(), indent=2))
    else:
        click.echo("\n".join(map(WRITERS[form], found.tables())), nl=False)
