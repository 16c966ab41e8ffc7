"""What every benchmark shares: the data folder, timing whole processes, and printing a table."""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mtplug.io.rendering import TextTable, as_markdown

MTPLUG = [sys.executable, "-m", "mtplug"]

# A string is a shell pipeline; a sequence is a program and its arguments.
Command = str | Sequence[str | Path]


class Timing(NamedTuple):
    seconds: float
    megabytes: float


def data_dir() -> Path:
    """The folder of public data sets."""
    if not (folder := os.environ.get("MTPLUG_DATA")):
        sys.exit("Set MTPLUG_DATA to the folder of public data sets; see docs/benchmarks.md.")
    return Path(folder)


def run_once(command: Command) -> Timing:
    """Wall time and the largest process's peak memory, by GNU time. A failure ends the run."""
    if isinstance(command, str):
        command = ["bash", "-o", "pipefail", "-c", command]
    with tempfile.NamedTemporaryFile("r") as memory:
        start = time.perf_counter()
        done = subprocess.run(
            ["time", "-f", "%M", "-o", memory.name, *command],
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            check=False,
        )
        seconds = time.perf_counter() - start
        if done.returncode:
            sys.exit(f"{command} failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
        return Timing(seconds, int(memory.read()) / 1024)


def compare(commands: Mapping[str, Command], runs: int = 3) -> dict[str, Timing]:
    """Run the commands in turn, so that drift touches all alike, and keep each one's medians."""
    rounds = [{name: run_once(command) for name, command in commands.items()} for _ in range(runs)]
    return {
        name: Timing(*map(statistics.median, zip(*(r[name] for r in rounds), strict=True)))
        for name in commands
    }


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    """Print a Markdown table."""
    cells = [[f"{c:.2f}" if isinstance(c, float) else str(c) for c in row] for row in rows]
    print(as_markdown(TextTable("", header, cells)), flush=True)
