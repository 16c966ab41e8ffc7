"""`mtplug experiment`."""

from pathlib import Path

import click

from mtplug.cli import _options


@click.command()
@click.argument("config", type=_options.FILE)
@click.argument("snakemake_options", nargs=-1, metavar="[-- SNAKEMAKE_OPTIONS]")
@click.option(
    "-o",
    "--output",
    type=click.Path(file_okay=False),
    help="The experiment's folder.  [default: CONFIG's name without .toml, in the current folder]",
)
@click.option("--setups", metavar="NAMES", help="Compare these, separated by commas, not CONFIG's.")
@click.option("--runs", type=click.IntRange(min=1), help="Tuning runs a setup, not CONFIG's.")
@click.option("--dev", is_flag=True, help="Report on the [dev] set and leave the test set unseen.")
@click.option("-n", "--dry-run", is_flag=True, help="List the steps that would run.")
@click.option("--slurm", is_flag=True, help="Submit the steps to a Slurm cluster.")
@_options.threads
def command(
    config: str,
    snakemake_options: tuple[str, ...],
    output: str | None,
    setups: str | None,
    runs: int | None,
    dev: bool,
    dry_run: bool,
    slurm: bool,
    threads: int | None,
) -> None:
    """Train, tune and compare Moses systems with and without the features.

    CONFIG is a TOML file; moses_configs/ has examples. Repeat the command after a failure, a kill
    or a change, and only the missing and affected steps run.

    \b
    Examples:
      mtplug experiment en-fr.toml --dry-run
      mtplug experiment en-fr.toml --setups dynamic-4,static --dev
      mtplug experiment en-fr.toml --slurm -- --default-resources mem_mb=16000 runtime=600
    """
    from mtplug.support.errors import require_extra

    for module in ("snakemake", "pydantic", "psutil"):
        require_extra(module, "experiment")
    from mtplug.experiment import load_experiment, run_experiment

    overrides: dict[str, object] = {"runs": runs} if runs else {}
    if setups:
        overrides |= {"setups": setups.split(","), "setups_once": []}
    report = run_experiment(
        load_experiment(config, **overrides),
        output or Path(config).stem,
        part="dev" if dev else "test",
        threads=threads,
        slurm=slurm,
        dry_run=dry_run,
        snakemake_options=snakemake_options,
        on_step=lambda step: click.echo(step if dry_run else f"Starting {step}", err=not dry_run),
    )
    # Snakemake's own options can stop short of the report.
    if not dry_run and (report / "report.md").exists():
        click.echo((report / "report.md").read_text(), nl=False)
        click.echo(f"The report and the tuned weights are in {report}", err=True)
