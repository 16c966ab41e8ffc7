"""Finding and running outside programs, never through a shell."""

import os
import shlex
import shutil
import subprocess
import sys
import sysconfig
from contextlib import ExitStack
from pathlib import Path

from mtplug.support.errors import MtplugError
from mtplug.translation.engine.decoder import moses_home

TRAIN_MODEL = "scripts/training/train-model.perl"
MERT_MOSES = "scripts/training/mert-moses.pl"


def moses(relative: str) -> Path:
    """A file of the Moses installation, which the runner names in the environment."""
    return moses_home() / relative


def find_aligner() -> str | None:
    """eflomal's program, beside this Python or on the PATH."""
    folders = [sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)]
    return shutil.which("eflomal-align", path=os.pathsep.join(folders))


def step_threads() -> int:
    """The cores that this step was given."""
    return int(os.environ.get("OMP_NUM_THREADS", "1"))


def run(*command: object, stdin: Path | None = None, stdout: Path | None = None) -> None:
    """Run a program to its end. What it prints goes to the step's log."""
    arguments = list(map(str, command))
    print("$", shlex.join(arguments), file=sys.stderr, flush=True)
    with ExitStack() as files:
        status = subprocess.call(
            arguments,
            stdin=files.enter_context(stdin.open("rb")) if stdin else subprocess.DEVNULL,
            stdout=files.enter_context(stdout.open("wb")) if stdout else None,
        )
    if status:
        raise MtplugError(f"{Path(arguments[0]).name} failed with status {status}.")
