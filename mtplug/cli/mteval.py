"""`mtplug mteval`"""

import sys
import time
from typing import Any

import click

from mtplug.cli import _options


def _now() -> str:
    return f"{time.strftime('%Y %b')} {time.localtime().tm_mday} at {time.strftime('%H:%M:%S')}"


@click.command()
@click.option("-r", "references", type=_options.FILE, required=True, help="The references.")
@click.option("-s", "source", type=_options.FILE, required=True, help="The source.")
@click.option("-t", "systems", type=_options.FILE, required=True, help="The systems' outputs.")
@click.option("-c", "keep_case", is_flag=True, help="Heed case.")
@click.option("-b", "bleu_only", is_flag=True, help="BLEU only.")
@click.option("-n", "nist_only", is_flag=True, help="NIST only.")
@click.option(
    "-d",
    "detail",
    type=int,
    default=0,
    is_flag=False,
    flag_value=0,
    help="Also score documents (1), segments (2) and n-grams (3).",
)
@click.option(
    "--international-tokenization",
    "-international-tokenization",
    "international",
    is_flag=True,
    help="Split by Unicode's classes of punctuation and symbols.",
)
@click.option(
    "-e", "isolate_non_ascii", is_flag=True, help="With that, isolate each non-ASCII character."
)
@click.option(
    "--brevity-penalty",
    "-brevity-penalty",
    type=click.Choice(["closest", "shortest"]),
    default="closest",
    show_default=True,
    help="The reference length for BLEU.",
)
@click.option(
    "--no-smoothing", "-no-smoothing", is_flag=True, help="BLEU is 0 if an order has no match."
)
@click.option(
    "--metricsMATR",
    "--metricsMATR-output",
    "-metricsMATR",
    "metrics_matr",
    is_flag=True,
    help="Also write BLEU-seg.scr and its five companions in the current folder.",
)
@click.option(
    "--like",
    type=click.Choice(["mteval-v13a", "mteval-v14"]),
    default="mteval-v13a",
    show_default=True,
    help="The script to stand in for.",
)
def command(bleu_only: bool, nist_only: bool, **settings: Any) -> None:
    """Stand in for NIST's mteval, on SGML or XML files.

    \b
    Example:
      mtplug mteval -c -s source.sgm -r reference.sgm -t output.sgm
    """
    from mtplug.evaluation import mteval_lines

    gap = "\n" if settings["like"] == "mteval-v14" else ""
    metrics = ["NIST"] if nist_only else ["BLEU"] if bleu_only else ["NIST", "BLEU"]
    lines = [
        f"MT evaluation scorer began on {_now()}",
        f"{gap}command line:  mtplug {' '.join(sys.argv[1:])}",
        *mteval_lines(metrics=metrics, **settings),
        f"{gap}MT evaluation scorer ended on {_now()}",
    ]
    click.echo("\n".join(lines).encode(errors="replace"))
