"""The experiment's folder. docs/formats/experiment.md describes it."""

import fcntl
import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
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
PLAN = Path("plan.json")
#: How the process that runs the steps on this machine begins its lines about one.
STARTED, FAILED = "Started:", "Failed:"
_FOREIGN = (
    "this folder holds other files, which the experiment might overwrite",
    "choose a new or empty folder with -o",
)


def order_of(step: str) -> Path:
    """The file that says what a step is to do."""
    return Path("steps", f"{step}.json")


def receipt_of(step: str) -> Path:
    """The file that a step writes last. Without it, the step's folder is not trusted."""
    return Path(step, "done.json")


def log_of(step: str) -> Path:
    return Path("logs", f"{step}.log")


def _as_json(content: Any) -> str:
    return json.dumps(content, indent=2) + "\n"


def _says(path: Path, content: Any) -> bool:
    return path.is_file() and path.read_text() == _as_json(content)


def write_json(path: Path, content: Any) -> None:
    """Write the file unless it says this already: its date tells what to redo."""
    if not _says(path, content):
        path.parent.mkdir(parents=True, exist_ok=True)
        with text_output(path) as stream:
            stream.write(_as_json(content))


def read_order(folder: Path, step: str) -> dict[str, Any]:
    try:
        return dict(json.loads((folder / order_of(step)).read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        problem, remedy = "the file is missing or damaged", "run the experiment again"
        raise InputError(problem, path=folder / order_of(step), remedy=remedy) from error


def read_receipt(folder: Path, step: str) -> dict[str, Any] | None:
    """When a step `started` and `finished`, if it did."""
    with suppress(OSError, ValueError, TypeError):
        return dict(json.loads((folder / receipt_of(step)).read_bytes()))
    return None


def check_manifest(folder: Path, problem: str, remedy: str) -> None:
    """Refuse, in these words, a folder that is not an experiment's, and refuse a newer one."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        version = int(manifest["version"]) if manifest["format"] == FORMAT else None
    except (OSError, ValueError, KeyError, TypeError):
        version = None
    if version is None:
        raise InputError(problem, path=folder, remedy=remedy)
    refuse_newer(version, VERSION, folder)


@contextmanager
def claim(folder: Path) -> Iterator[int]:
    """Create or reopen the folder, and yield a descriptor that locks it while anyone holds it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            check_manifest(folder, *_FOREIGN)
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


def due_steps(folder: Path, steps: "list[Step]") -> list[str]:
    """The steps that are missing or out of date, by the rule that Snakemake too is given."""
    if folder.exists() and any(folder.iterdir()):
        check_manifest(folder, *_FOREIGN)
    due: dict[str, None] = {}
    for step in steps:
        receipt, order = folder / receipt_of(step.name), folder / order_of(step.name)
        earlier = [order, *(folder / receipt_of(needed) for needed in step.needs)]
        if (
            not (
                receipt.exists()
                and _says(order, asdict(step))
                and due.keys().isdisjoint(step.needs)
            )
            or max(file.stat().st_mtime for file in earlier) > receipt.stat().st_mtime
        ):
            due[step.name] = None
    return list(due)


def write_orders(folder: Path, steps: "list[Step]") -> None:
    for step in steps:
        write_json(folder / order_of(step.name), asdict(step))
