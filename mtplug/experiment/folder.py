"""The experiment's folder. docs/formats/experiment.md describes it."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mtplug.io.writing import text_output
from mtplug.support.errors import InputError, refuse_newer

if TYPE_CHECKING:
    from mtplug.experiment.plan import Step

VERSION = 1
FORMAT = "mtplug experiment"
MANIFEST = "experiment.json"


def order_of(step: str) -> Path:
    """The file that says what a step is to do."""
    return Path("steps", f"{step}.json")


def receipt_of(step: str) -> Path:
    """The file that a step writes last. Without it, the step's folder is not trusted."""
    return Path(step, "done.json")


def log_of(step: str) -> Path:
    return Path("logs", f"{step}.log")


def write_json(path: Path, content: Any) -> None:
    """Write the file unless it says this already: its date tells Snakemake what to redo."""
    text = json.dumps(content, indent=2) + "\n"
    if not path.is_file() or path.read_text() != text:
        path.parent.mkdir(parents=True, exist_ok=True)
        with text_output(path) as stream:
            stream.write(text)


def _check_manifest(folder: Path) -> None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = int(manifest["version"]) if manifest["format"] == FORMAT else None
    except (OSError, ValueError, KeyError, TypeError):
        version = None
    if version is None:
        raise InputError(
            "this folder holds other files, which the experiment might overwrite",
            path=folder,
            remedy="choose a new or empty folder with -o",
        )
    refuse_newer(version, VERSION, folder)


@contextmanager
def claim(folder: Path) -> Iterator[int]:
    """Create or reopen the folder, and yield a descriptor that locks it while anyone holds it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            _check_manifest(folder)
        write_json(folder / MANIFEST, {"format": FORMAT, "version": VERSION})
        lock = (folder / "lock").open("w")
    except OSError as error:
        raise InputError(
            f"cannot write there: {error.strerror}", path=folder, remedy="choose a folder with -o"
        ) from error
    with lock:
        try:
            # Unlike Snakemake's own lock, this one dies with a killed run.
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise InputError(
                "an experiment is running here", path=folder, remedy="wait for it, or stop it"
            ) from error
        yield lock.fileno()


def write_orders(folder: Path, steps: "list[Step]") -> None:
    for step in steps:
        write_json(folder / order_of(step.name), asdict(step))
