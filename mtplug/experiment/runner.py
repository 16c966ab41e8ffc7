"""Running an experiment's steps: on this machine, or through Snakemake."""

import getpass
import os
import re
import shutil
import signal
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from mtplug.experiment.checks import check_experiment, check_inputs_survive, find_moses
from mtplug.experiment.config import Experiment
from mtplug.experiment.folder import (
    FAILED,
    PLAN,
    STARTED,
    claim,
    due_steps,
    log_of,
    write_json,
    write_orders,
)
from mtplug.experiment.mira import check_mira
from mtplug.experiment.plan import Part, Step, plan_steps
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.support.errors import MtplugError
from mtplug.support.threads import available_cores

_SNAKEFILE = Path(__file__).with_name("Snakefile")
_PARALLEL_ACTIONS = {
    "training.train",
    "alignment.align",
    "tuning.tune",
    "tuning.tune_with_moses",
    "decoding.translate",
}
_SLURM_JOBS = 50
_TAIL_LINES = 15


class _Scheduler(NamedTuple):
    """A program that starts the steps, and the patterns of its lines that name one."""

    name: str
    arguments: Sequence[str]
    started: str
    failed: str
    environment: Mapping[str, str]


@guarded
def run_experiment(
    experiment: Experiment,
    folder: StrPath,
    *,
    part: Part = "test",
    threads: int | None = None,
    slurm: bool = False,
    dry_run: bool = False,
    snakemake_options: Sequence[str] = (),
    on_step: Callable[[str], None] = lambda _step: None,
) -> Path:
    """Do the steps that are missing or out of date, and return the report's folder.

    `on_step` hears each step's name as it starts or, in a dry run, as it would start.
    """
    folder = Path(folder).resolve()
    check_experiment(experiment, folder, part, dry_run=dry_run)
    home = find_moses(experiment)
    if home and not dry_run and experiment.tune.optimizer == "mira":
        check_mira(home / "bin/kbmira")
    steps = plan_steps(experiment, part)
    check_inputs_survive(steps, folder)
    if dry_run and not snakemake_options:
        for name in due_steps(folder, steps):
            on_step(name)
        return folder / steps[-1].name
    cores = str(threads or available_cores())
    options = _slurm_options() if slurm and not dry_run else ["--cores", cores]
    options += ["--dry-run", *snakemake_options] if dry_run else snakemake_options
    with claim(folder) as lock:
        _write_plan(folder, steps, experiment.threads)
        if slurm or snakemake_options:
            # Slurm's plugin fails without this variable, which cron and containers leave out.
            environment = {"USER": getpass.getuser()} if slurm else {}
            _run(_snakemake(options, environment), folder, home, lock, on_step)
        elif due := due_steps(folder, steps):
            _run(_local(cores, due), folder, home, lock, on_step)
    return folder / steps[-1].name


def _ask_slurm(*command: str) -> str | None:
    if shutil.which(command[0]) is None:
        return None
    answer = subprocess.run(command, capture_output=True, text=True, check=False)
    return None if answer.returncode else answer.stdout


def _slurm_options() -> list[str]:
    sizes = re.findall(r"\d+", _ask_slurm("sinfo", "--noheader", "--format=%c") or "")
    if not sizes:
        raise MtplugError("Slurm does not answer. Run this where `sinfo` lists the cluster.")
    options = {
        "--executor": "slurm",
        "--jobs": _SLURM_JOBS,
        # A job that wants more cores than a node has would wait for ever.
        "--max-threads": min(map(int, sizes)),
        # So would Snakemake, if it asked sacct on a cluster that keeps no accounts.
        "--slurm-status-command": "squeue" if _ask_slurm("sacct") is None else "sacct",
    }
    return [str(part) for option in options.items() for part in option]


def _write_plan(folder: Path, steps: list[Step], threads: int) -> None:
    write_orders(folder, steps)
    rules = [
        {
            "name": step.name,
            "needs": step.needs,
            "threads": threads if step.action in _PARALLEL_ACTIONS else 1,
        }
        for step in steps
    ]
    write_json(folder / PLAN, {"steps": rules})


def _local(cores: str, steps: list[str]) -> _Scheduler:
    arguments = ["-m", "mtplug.experiment.local", cores, *steps]
    # It forks, so its libraries must start no threads. Those of its steps must not spin when idle.
    environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_THREAD_TIMEOUT": "4"}
    return _Scheduler("scheduler", arguments, rf"{STARTED} (\S+)", rf"^{FAILED} (\S+)", environment)


def _snakemake(options: list[str], environment: Mapping[str, str]) -> _Scheduler:
    arguments = ["-m", "snakemake", "--snakefile", str(_SNAKEFILE), "--nocolor"]
    # An order file changes whenever its step must be redone, so dates say it all.
    arguments += ["--rerun-triggers", "mtime", "--rerun-incomplete", "--nolock", "--keep-going"]
    failure = r"log: logs/(\S+)\.log\b.*\(check log file"
    return _Scheduler("snakemake", [*arguments, *options], r"Job \d+: (\S+)", failure, environment)


def _run(
    scheduler: _Scheduler,
    folder: Path,
    moses: Path | None,
    lock: int,
    on_step: Callable[[str], None],
) -> None:
    failed: list[str] = []
    own_log = folder / log_of(scheduler.name)
    own_log.parent.mkdir(exist_ok=True)
    with (
        own_log.open("w", buffering=1) as log,
        subprocess.Popen(
            [sys.executable, *scheduler.arguments],
            cwd=folder,
            env={**os.environ, **scheduler.environment, "MOSES_HOME": str(moses or "")},
            pass_fds=[lock],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            # A shell's background job inherits an ignored SIGINT.
            preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
        ) as process,
    ):
        assert process.stdout is not None
        try:
            for line in process.stdout:
                log.write(line)
                if started := re.match(scheduler.started, line):
                    on_step(started[1])
                failed += re.findall(scheduler.failed, line)
        except BaseException:
            _interrupt(process.pid)
            log.write(process.stdout.read())
            raise
    if process.returncode:
        raise MtplugError(_describe_failure(folder, list(dict.fromkeys(failed)), own_log))


def _interrupt(pid: int) -> None:
    """Do as Ctrl-C does: stop the running steps, and let Snakemake cancel its cluster jobs."""
    scheduler = psutil.Process(pid)
    for process in (scheduler, *scheduler.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            process.send_signal(signal.SIGINT)


def _describe_failure(folder: Path, failed: list[str], own_log: Path) -> str:
    log = folder / log_of(failed[0]) if failed else own_log
    if not log.is_file():  # The cluster refused or lost the job.
        log = own_log
    with log.open(errors="replace") as stream:
        tail = "".join(f"  {line.rstrip()[:300]}\n" for line in deque(stream, _TAIL_LINES))
    return (
        f"{', '.join(failed) or 'Starting the steps'} failed. The last lines of {log}:\n{tail}"
        "Put this right and repeat the command: finished steps are kept."
    )
