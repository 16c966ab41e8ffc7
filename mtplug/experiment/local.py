"""Running steps on this machine: `python -m mtplug.experiment.local CORES STEP...`, in the folder.

Each step is a fork of this process, which has loaded once what the steps would each load anew.
"""

import gc
import importlib
import json
import os
import sys
from multiprocessing.connection import wait
from multiprocessing.context import ForkProcess
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from mtplug.experiment import worker
from mtplug.experiment.folder import FAILED, PLAN, STARTED, log_of, order_of

#: The slow imports that an action puts off until it is called.
_LATE_IMPORTS = {
    "tuning.tune": ["mtplug.experiment.tuning.optimiser"],
    "system.make_engine": ["mtplug.features.factory", "mtplug.features.annotation.table"],
}


class Job(NamedTuple):
    name: str
    needs: list[str]
    threads: int


def _preload(jobs: list[Job]) -> object:
    """Return what must be kept for the steps to find it."""
    orders = [json.loads(order_of(job.name).read_bytes()) for job in jobs]
    for action in {order["action"] for order in orders}:
        worker.load_action(action)
        for module in _LATE_IMPORTS.get(action, ()):
            importlib.import_module(module)
    tagging, tagger = [o["arguments"] for o in orders if "tagger" in o["fingerprints"]], None
    if len(tagging) > 1:
        from mtplug.experiment.steps.rewriting import make_tagger

        tagger = make_tagger(tagging[0]["lexicon"], tagging[0]["factored"])
        tagger.tag("give it up")
    gc.freeze()  # Or else each fork would copy the pages of all that it collects among.
    return tagger


def _work(job: Job) -> None:
    log = log_of(job.name)
    log.parent.mkdir(parents=True, exist_ok=True)
    with log.open("wb") as stream:
        os.dup2(stream.fileno(), sys.stdout.fileno())
        os.dup2(stream.fileno(), sys.stderr.fileno())
    os.environ["OMP_NUM_THREADS"] = str(job.threads)
    threadpool_limits(job.threads)
    worker.main(job.name)


def run_jobs(jobs: list[Job], cores: int) -> bool:
    """Start each job when its needs are met and its cores are free. Return whether all succeeded.

    A failure holds back only the jobs that need the failed one.
    """
    waiting = [job._replace(threads=min(job.threads, cores)) for job in jobs]
    # Were narrow jobs to go first, one long one could leave the other cores idle.
    waiting.sort(key=lambda job: -job.threads)
    unfinished = {job.name for job in jobs}
    running: dict[ForkProcess, Job] = {}
    while True:
        for job in list(waiting):
            busy = sum(other.threads for other in running.values())
            if unfinished.isdisjoint(job.needs) and busy + job.threads <= cores:
                waiting.remove(job)
                print(STARTED, job.name, flush=True)
                (process := ForkProcess(target=_work, args=[job])).start()
                running[process] = job
        if not running:
            return not unfinished
        ended = wait([process.sentinel for process in running])
        for process in [process for process in running if process.sentinel in ended]:
            process.join()
            name = running.pop(process).name
            if process.exitcode == 0:
                unfinished.remove(name)
            else:
                with log_of(name).open("a") as log:
                    print(f"The step ended with status {process.exitcode}.", file=log)
                print(FAILED, name, flush=True)


if __name__ == "__main__":
    gc.set_threshold(300_000)
    cores, *names = sys.argv[1:]
    due = [Job(**step) for step in json.loads(PLAN.read_bytes())["steps"] if step["name"] in names]
    preloaded = _preload(due)
    sys.exit(None if run_jobs(due, int(cores)) else "Some steps are not done.")
