"""Carrying out one step: `python -m mtplug.experiment.worker STEP`, in the experiment's folder."""

import importlib
import json
import os
import shutil
import sys
from collections.abc import Callable
from datetime import UTC, datetime
from pathlib import Path

from pydantic import validate_call

from mtplug.experiment.folder import order_of, receipt_of, write_json
from mtplug.support.errors import MtplugError


def load_action(name: str) -> Callable[..., None]:
    """The function that an order names, as in `text.prepare`."""
    module, function = name.split(".")
    action: Callable[..., None] = getattr(
        importlib.import_module(f"mtplug.experiment.steps.{module}"), function
    )
    return action


def carry_out(step: str) -> None:
    """Empty the step's folder, fill it, and leave a receipt."""
    order = json.loads(order_of(step).read_bytes())
    action = load_action(order["action"])
    folder = Path(step)
    # Moses' scripts reuse whatever they find, however stale or unfinished.
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    started = datetime.now(UTC)
    validate_call(action)(folder, **order["arguments"])
    receipt = {
        "started": started.isoformat(),
        "finished": datetime.now(UTC).isoformat(),
        "cpu_seconds": round(sum(os.times()[:4]), 1),
    }
    write_json(receipt_of(step), receipt)


def main(step: str) -> None:
    try:
        carry_out(step)
    except (MtplugError, OSError) as error:
        sys.exit(f"The step failed: {error}")


if __name__ == "__main__":
    main(sys.argv[1])
