"""Progress bars: shown on a terminal, silent in a pipe and in library use."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache

_state = {"wanted": False, "busy": False}


def show_progress(wanted: bool = True) -> None:
    """Let long work draw a bar on standard error when that is a terminal."""
    _state["wanted"] = wanted


@cache
def tell_once(message: str) -> None:
    """Say why there is a wait, if progress is wanted."""
    if _state["wanted"]:
        print(message, file=sys.stderr, flush=True)


@contextmanager
def progress(label: str, total: float | None = None) -> Iterator[Callable[[float], None]]:
    """Yield a function that advances a bar. Only the outermost of nested bars is drawn."""
    if not _state["wanted"] or _state["busy"] or not sys.stderr.isatty():
        yield lambda _amount: None
        return
    from rich import progress as bars
    from rich.console import Console

    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TaskProgressColumn(),
        bars.TimeRemainingColumn() if total else bars.TimeElapsedColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    )
    _state["busy"] = True
    try:
        with display:
            task = display.add_task(label, total=total)
            yield lambda amount: display.advance(task, amount)
    finally:
        _state["busy"] = False
