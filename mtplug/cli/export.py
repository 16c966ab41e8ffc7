"""`mtplug export`."""

import shlex

import click


@click.command()
@click.argument("experiment", type=click.Path())
@click.option("--setup", required=True, metavar="NAME", help="The setup, as the report names it.")
@click.option("-o", "--output", type=click.Path(), required=True, help="The system's folder.")
@click.option(
    "--run", type=click.IntRange(min=1), help="A tuning run.  [default: the best on the tuning set]"
)
@click.option(
    "--language", metavar="CODE", help="The target language, if the experiment did not name it."
)
@click.option(
    "--cased-text",
    type=click.Path(),
    help="Target-language text to learn capitals from, if the training text had none.",
)
def command(
    experiment: str,
    setup: str,
    output: str,
    run: int | None,
    language: str | None,
    cased_text: str | None,
) -> None:
    """Write a setup of an experiment as one folder, for `mtplug translate`.

    The folder holds all that translation needs besides Moses, and can be moved or copied.

    \b
    Example:
      mtplug export my --setup full -o en-fr
    """
    from mtplug.support.errors import require_extra

    require_extra("pydantic", "experiment")
    from mtplug.experiment import export_system

    record = export_system(
        experiment, setup, output, run=run, language=language, cased_text=cased_text
    )
    click.echo(
        f"Exported run {record['run']} of {record['setup']}, which has a BLEU of "
        f"{record['tuning_bleu']:.2f} on the tuning set. Try it:\n"
        f'  echo "They called the meeting off." | mtplug translate {shlex.quote(output)}',
        err=True,
    )
