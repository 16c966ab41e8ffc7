"""Time every command and its API twin at three sizes, beside its peer, with peak memory.

    python benchmarks/run.py [JOB-PATTERN...] [--sizes tiny,usual,large] [--keep FOLDER]

A tiny input has about ten lines, and a large one is ten times the usual; run_inputs.py has the
sizes. Each figure is one run. A command's time includes start-up; its twin is timed inside a
process, after a call on the tiny input. Needs MTPLUG_DATA, GNU time, pigz, bzip2, xz and zstd, and
for `export` and `translate` MOSES_HOME. translate.py compares a system of your own with Moses.
"""

import argparse
import contextlib
import multiprocessing
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from harness import Timing, run_once
from run_inputs import SIZES, mtplug_command, require
from run_jobs import JOBS, Job, Peer

HEADER = ("Job", "Command s", "API s", "Peak MB", "Peer", "Times the peer's speed", "Growth")


@contextlib.contextmanager
def inside(size: str) -> Iterator[None]:
    """Work beside one size's inputs, with an empty folder `out`."""
    with contextlib.chdir(size):
        shutil.rmtree("out", ignore_errors=True)
        os.mkdir("out")
        yield
        shutil.rmtree("out")


@cache  # Several jobs share a peer's run.
def time_command(command: str, size: str) -> Timing:
    with inside(size):
        return run_once(command)


def time_call(name: str, size: str) -> float:
    with inside(size):
        start = time.perf_counter()
        JOBS[name].call()
        return time.perf_counter() - start


def time_twin(name: str, sizes: list[str]) -> dict[str, float]:
    """Each job gets a new process, so that none finds what another has loaded."""
    if JOBS[name].call is None:
        return {}
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as process:
        process.submit(time_call, name, "tiny").result()
        return {size: process.submit(time_call, name, size).result() for size in sizes}


@cache
def succeeds(command: str) -> bool:
    return not subprocess.run(["bash", "-c", command], capture_output=True, check=False).returncode


def time_peer(peer: Peer | None, sizes: list[str]) -> tuple[str, dict[str, float]]:
    if peer is None:
        return "", {}
    if not succeeds(peer.probe):
        return f"{peer.name} (missing)", {}
    chosen = (size for size in sizes if size in peer.sizes)
    return peer.name, {size: time_command(peer.command, size).seconds for size in chosen}


def growth(*series: dict[str, float]) -> str:
    whole = (seconds for seconds in series if {"usual", "large"} <= {*seconds})
    return ", ".join(f"{seconds['large'] / seconds['usual']:.1f}" for seconds in whole)


def measure(job: Job, wanted: list[str]) -> list[str]:
    """The cells of a job's row. A job without a sized input runs once, whatever is wanted."""
    shown = wanted if len(job.sizes) > 1 else list(job.sizes)
    sizes = [size for size in shown if size in job.sizes]
    for size in {"tiny", *sizes}:
        with contextlib.chdir(size):
            require(job.arguments, size)
    # The twin goes first: its warm-up compiles the kernels that the command loads.
    twin = time_twin(job.name, sizes)
    timings = {size: time_command(mtplug_command(job.arguments), size) for size in sizes}
    seconds = {size: timing.seconds for size, timing in timings.items()}
    megabytes = {size: timing.megabytes for size, timing in timings.items()}
    peer, theirs = time_peer(job.peer, sizes)
    ratios = {size: theirs[size] / seconds[size] for size in theirs}

    def cell(figures: dict[str, float], form: str) -> str:
        parts = (format(figures[size], form) if size in figures else "skipped" for size in shown)
        return " / ".join(parts) if figures else ""

    ours = cell(seconds, ".2f"), cell(twin, ".3f"), cell(megabytes, ".0f")
    return [job.name, *ours, peer, cell(ratios, ".2f"), growth(seconds, twin)]


def print_row(cells: Iterable[str]) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def report(jobs: Iterable[Job], sizes: list[str]) -> list[str]:
    """Print each job's row as it finishes, and return the names of those that failed."""
    print_row(HEADER)
    print_row(["---"] * len(HEADER))
    failed = []
    for job in jobs:
        try:
            print_row(measure(job, sizes))
        except (Exception, SystemExit) as error:
            print_row([job.name, "failed", *[""] * (len(HEADER) - 2)])
            print(f"{job.name}: {type(error).__name__}: {error}", file=sys.stderr)
            failed.append(job.name)
    return failed


def parse_sizes(names: str) -> list[str]:
    if not {*names.split(",")} <= {*SIZES}:
        raise argparse.ArgumentTypeError(f"choose from {','.join(SIZES)}")
    return [size for size in SIZES if size in names.split(",")]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument(
        "patterns", nargs="*", type=re.compile, metavar="JOB-PATTERN", help="a regular expression"
    )
    parser.add_argument("--sizes", type=parse_sizes, default=",".join(SIZES))
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep and reuse inputs here")
    options = parser.parse_args()
    patterns = options.patterns or [re.compile("")]
    jobs = [job for name, job in JOBS.items() if any(pattern.search(name) for pattern in patterns)]
    if not jobs:
        parser.error(f"no job matches; the jobs are: {'; '.join(JOBS)}")
    print(f"Cells give {' / '.join(options.sizes)}. Memory and ratios are the command's.")
    print("Growth is large over usual, for the command and the API.\n")
    start = time.perf_counter()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        for size in SIZES:
            (folder / size).mkdir(parents=True, exist_ok=True)
        with contextlib.chdir(folder):
            failed = report(jobs, options.sizes)
    print(f"\nThe run took {time.perf_counter() - start:.0f} s.")
    if failed:
        sys.exit(f"Failed: {'; '.join(failed)}")


if __name__ == "__main__":
    main()
