"""`mtplug score`"""

import sys
from typing import TYPE_CHECKING, Any

import click

from mtplug.cli import _options, _systems

if TYPE_CHECKING:
    from mtplug.moses.tokens import Factors


@click.command()
@click.argument("hypotheses", metavar="HYP...", nargs=-1, type=_options.FILE)
@_systems.references
@click.option(
    "-s", "--source", type=_options.FILE, help="The English source: adds slices and PV accuracy."
)
@click.option(
    "--like",
    type=click.Choice(["multi-bleu", "multi-bleu-detok", "mteval-v13a", "mteval-v14"]),
    help="Give exactly this script's numbers.  [default: sacreBLEU's]",
)
@click.option(
    "--tokenize",
    metavar="NAME",
    help="13a, none, intl, char, zh, ja-mecab or ko-mecab.  [default: 13a, or the script's]",
)
@click.option(
    "--lowercase/--keep-case",
    "-lc",
    default=None,
    help="Ignore case, or heed it.  [default: heed it, except like mteval]",
)
@click.option("--chrf", is_flag=True, help="Add chrF.")
@click.option(
    "--samples",
    type=int,
    help="Bootstrap samples; 0 for no tests.  [default: 1000, or 0 for a single output]",
)
@_options.seed
@_options.output("Where to write; .html, .json, .md and .tex choose the format.")
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "json", "markdown", "latex", "html"]),
    help="The format, whatever the output's name.",
)
@_options.as_json
@click.option(
    "--alignment", type=_options.FILE, help="Word alignment of the source to the first reference."
)
@click.option(
    "--training-text",
    type=_options.FILE,
    nargs=2,
    metavar="SRC TGT",
    help="Parallel text from which to learn a better alignment.",
)
@_options.lexicon
@_options.factors
@_systems.system_ids
@_systems.reference_ids
def command(
    hypotheses: tuple[str, ...],
    output: str,
    form: str | None,
    as_json: bool,
    lexicon: str | None,
    factors: "Factors",
    **settings: Any,
) -> None:
    """Score systems with BLEU and NIST, and test each against the first.

    Each HYP is a file of plain text, NIST SGML or XML, or WMT XML; with none, standard input is
    read. NAME=FILE names a system, and NAME=FILE,FILE,... or 'NAME=PATTERN' gives its tuning runs.

    \b
    Examples:
      mtplug score base.fr pv.fr -r ref.fr
      mtplug score 'base=base.run*' 'pv=pv.run*' -r ref.fr --source test.en -o report.html
    """
    if not hypotheses and sys.stdin.isatty():
        raise click.UsageError("Give the output of at least one system.")
    if as_json and form not in (None, "json"):
        raise click.UsageError("Give --json or --format, not both.")
    from mtplug.evaluation import render_report, score, write_report

    systems = [_systems.parse_system(argument) for argument in hypotheses or ["-"]]
    report = score(systems, tagger=_systems.chosen_tagger(lexicon, factors), **settings)
    inputs = [lexicon, settings["alignment"], *(settings["training_text"] or ())]
    write_report(report, output, "json" if as_json else form, inputs=inputs)
    if output != "-":
        click.echo(f"{render_report(report)}\nWrote {output}.", err=True)
