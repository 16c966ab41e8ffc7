"""`mtplug score`"""

import sys
from typing import TYPE_CHECKING, Any

import click

from mtplug.cli import _options, _systems
from mtplug.evaluation.metrics.catalogue import METRICS

if TYPE_CHECKING:
    from mtplug.evaluation import Report
    from mtplug.moses.tokens import Factors

# Apart from 1 and 2, which say that the input or the command was bad.
WORSE_STATUS = 3
_DEFAULT_ENCODER = "default"


@click.command()
@click.argument("hypotheses", metavar="HYP...", nargs=-1, type=_options.FILE)
@_systems.references
@click.option(
    "-s", "--source", type=_options.FILE, help="The English source: adds PV adequacy and slices."
)
@click.option(
    "--like",
    type=click.Choice(["multi-bleu", "multi-bleu-detok", "mteval-v13a", "mteval-v14"]),
    help="Give exactly this script's numbers.  [default: sacreBLEU's]",
)
@click.option(
    "--tokenize",
    metavar="NAME",
    help="13a, none, intl, char, zh, ja-mecab or ko-mecab.  [default: the one that fits the text]",
)
@click.option(
    "--lowercase/--keep-case",
    "-lc",
    default=None,
    help="Ignore case, or heed it.  [default: heed it, except like mteval]",
)
@click.option("--chrf", is_flag=True, help="Add chrF.")
@click.option("--chrf++", "chrf_plus", is_flag=True, help="Add chrF++.")
@click.option("--ter", is_flag=True, help="Add TER.")
@click.option(
    "-m",
    "--metric",
    "chosen",
    type=click.Choice(list(METRICS), case_sensitive=False),
    multiple=True,
    help="A metric for -b and --fail-if-worse.  [default: BLEU, and those that are added]",
)
@click.option("-b", "--score-only", is_flag=True, help="Print the bare number, a line a system.")
@click.option(
    "--fail-if-worse",
    is_flag=True,
    help=f"Exit with {WORSE_STATUS} if a system is significantly worse than the first.",
)
@click.option(
    "--samples",
    type=int,
    help="Bootstrap samples; 0 for no tests.  [default: 1000, or 0 for one output and no source]",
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
    "--sentences", type=_options.FILE, help="Write each sentence's scores, as JSON Lines or .csv."
)
@click.option(
    "--verdicts",
    type=_options.FILE,
    help="Write each phrasal verb's verdict, as JSON Lines or .csv.",
)
@click.option(
    "--alignment", type=_options.FILE, help="Word alignment of the source to the first reference."
)
@click.option(
    "--training-text",
    type=_options.FILE,
    nargs=2,
    metavar="SRC TGT",
    help="Parallel text from which to learn the verbs' translations.",
)
@click.option(
    "--dictionary",
    type=_options.FILE,
    help="A bilingual dictionary, English first, for PV adequacy.",
)
@click.option(
    "--encoder",
    is_flag=False,
    flag_value=_DEFAULT_ENCODER,
    metavar="[NAME]",
    help="Judge PV adequacy with a multilingual encoder. It needs the extra `pretrained`.",
)
@_options.lexicon
@_options.factors
@_systems.system_ids
@_systems.reference_ids
def command(
    hypotheses: tuple[str, ...],
    chrf: bool,
    chrf_plus: bool,
    ter: bool,
    chosen: tuple[str, ...],
    score_only: bool,
    fail_if_worse: bool,
    output: str,
    sentences: str | None,
    verdicts: str | None,
    encoder: str | None,
    form: str | None,
    as_json: bool,
    lexicon: str | None,
    factors: "Factors",
    **settings: Any,
) -> None:
    """Score systems against references, and test each against the first.

    Each HYP is a file of plain text, NIST SGML or XML, or WMT XML; with none, standard input is
    read. NAME=FILE names a system, and NAME=FILE,FILE,... or 'NAME=PATTERN' gives its tuning runs.

    \b
    Examples:
      mtplug score base.fr pv.fr -r ref.fr
      mtplug score 'base=base.run*' 'pv=pv.run*' -r ref.fr --source test.en -o report.html
      mtplug score old.fr new.fr -r ref.fr --metric chrf++ --fail-if-worse
    """
    if not hypotheses and sys.stdin.isatty():
        raise click.UsageError("Give the output of at least one system.")
    if as_json and form not in (None, "json"):
        raise click.UsageError("Give --json or --format, not both.")
    if verdicts and not settings["source"]:
        raise click.UsageError("There are no --verdicts without the --source.")
    # The report gives way to whatever else is asked for on standard output, unless it has a format.
    form = "json" if as_json else form
    on_stdout = [score_only, sentences == "-", verdicts == "-", output == "-" and bool(form)]
    if on_stdout.count(True) > 1:
        raise click.UsageError("Only one of the outputs can go to standard output.")
    report_path = None if output == "-" and not form and any(on_stdout) else output
    from mtplug import evaluation
    from mtplug.io.writing import together

    if encoder == _DEFAULT_ENCODER:
        from mtplug.evaluation.phrasal.adequacy.encoding import DEFAULT_ENCODER

        encoder = DEFAULT_ENCODER
    if not report_path and not fail_if_worse:
        settings["samples"] = 0
    flags = {"chrf": chrf, "chrf++": chrf_plus, "ter": ter}
    added = tuple(name for name, wanted in flags.items() if wanted)
    report = evaluation.score(
        [_systems.parse_system(argument) for argument in hypotheses or ["-"]],
        tagger=_systems.chosen_tagger(lexicon, factors),
        metrics=[*chosen, *added],
        encoder=encoder,
        **settings,
    )
    metrics = chosen or ("bleu", *added)
    worse = {metric: report.worse_systems(metric) for metric in metrics if fail_if_worse}
    numbers = _bare_numbers(report, metrics) if score_only else ""
    with together():
        if sentences:
            evaluation.write_sentences(report, sentences)
        if verdicts:
            evaluation.write_verdicts(report, verdicts)
        if report_path:
            evaluation.write_report(report, report_path, form)
    click.echo(numbers, nl=False)
    if report_path is None:
        click.echo("".join(f"{note}\n" for note in report.notes), nl=False, err=True)
    elif report_path != "-":
        click.echo(f"{evaluation.render_report(report)}\nWrote {output}.", err=True)
    for metric, names in worse.items():
        for name in names:
            title, baseline = METRICS[metric].title, report.systems[0].name
            click.echo(f"{name} is significantly worse than {baseline} in {title}.", err=True)
    if any(worse.values()):
        sys.exit(WORSE_STATUS)


def _bare_numbers(report: "Report", metrics: tuple[str, ...]) -> str:
    columns = [[METRICS[m].number(one.value) for one in report.estimates(m)] for m in metrics]
    return "".join("\t".join(row) + "\n" for row in zip(*columns, strict=True))
