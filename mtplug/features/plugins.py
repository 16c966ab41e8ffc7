"""Features that other packages install, or that stand in a user's own file."""

import runpy
from importlib.metadata import entry_points
from pathlib import Path

from mtplug.errors import InputError
from mtplug.features.protocol import Feature, row_feature

ENTRY_POINTS = "mtplug.features"


def load_plugin(name: str) -> Feature:
    """Load an installed feature by its name, or one from a file given as `FILE.py:NAME`.

    It may be a feature, a feature class that needs no arguments, or a function of one row.
    """
    file, _, attribute = name.rpartition(":")
    if file and Path(file).is_file():
        found = runpy.run_path(file).get(attribute)
    else:
        found = next((entry.load() for entry in entry_points(group=ENTRY_POINTS, name=name)), None)
    if isinstance(found, type):
        found = found()
    if isinstance(found, Feature):
        return found
    if callable(found):
        return row_feature(found)
    installed = ", ".join(sorted(entry_points(group=ENTRY_POINTS).names)) or "none"
    raise InputError(
        f"there is no feature {name!r}",
        remedy=f"give FILE.py:NAME, or the name of an installed plugin (installed: {installed})",
    )
