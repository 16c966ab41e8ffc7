"""Features that other packages install, or that stand in a user's own file."""

import os
import runpy
from importlib.metadata import entry_points
from traceback import extract_tb

from mtplug.features.protocol import Feature, row_feature
from mtplug.io.guard import guarded, record_input
from mtplug.support.errors import InputError

ENTRY_POINTS = "mtplug.features"


def _plugin_file(name: str) -> str | None:
    """The file of a feature given as `FILE.py:NAME`."""
    file = name.rpartition(":")[0]
    return file if os.path.isfile(file) else None


def _find(name: str) -> object:
    if file := _plugin_file(name):
        record_input(file)
        return runpy.run_path(file).get(name.rpartition(":")[2])
    return next((entry.load() for entry in entry_points(group=ENTRY_POINTS, name=name)), None)


def _failure(name: str, error: Exception) -> InputError:
    file = _plugin_file(name)
    lines = [frame.lineno for frame in extract_tb(error.__traceback__) if frame.filename == file]
    return InputError(
        f"the feature {name!r} failed to load with {type(error).__name__}: {error}",
        path=file,
        line=lines[-1] if lines else None,
        remedy="correct its code",
    )


@guarded
def load_plugin(name: str) -> Feature:
    """Load an installed feature by its name, or one from a file given as `FILE.py:NAME`.

    It may be a feature, a feature class that needs no arguments, or a function of one row.
    """
    try:
        found = _find(name)
        found = found() if isinstance(found, type) else found
    except Exception as error:  # It is the user's code, which may fail in any way.
        raise _failure(name, error) from error
    if isinstance(found, Feature):
        return found
    if callable(found):
        return row_feature(found)
    installed = ", ".join(sorted(entry_points(group=ENTRY_POINTS).names)) or "none"
    raise InputError(
        f"there is no feature {name!r}",
        remedy=f"give FILE.py:NAME, or the name of an installed plugin (installed: {installed})",
    )
