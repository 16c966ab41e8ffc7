"""Keeping outputs off inputs: every reader records its file here, and every writer asks.

The record covers one command, or one call of a `guarded` function. It holds what the call read and
what its arguments were loaded from. So a program that has loaded a file may still rebuild it
later, in a call that does not use it.
"""

import os
import weakref
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import wraps
from types import FunctionType, ModuleType
from typing import ParamSpec, TypeVar

from mtplug.support.errors import InputError

StrPath = str | os.PathLike[str]
Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Loaded objects lie near the top of an argument, as a lexicon does in a tagger in a feature in a
# list. A longer list is data, such as sentences.
_DEEPEST, _LONGEST = 6, 100


@dataclass
class _Call:
    read: set[str] = field(default_factory=set)
    being_written: list[StrPath] = field(default_factory=list)
    written: set[str] = field(default_factory=set)


#: The calls in progress, the outermost first.
_calls: ContextVar[tuple[_Call, ...]] = ContextVar("calls", default=())
#: The files that each living object was made from, by its id.
_origins: dict[int, frozenset[str]] = {}


def _is_same_file(output: StrPath, path: str) -> bool:
    output = "/dev/stdout" if output == "-" else output
    with suppress(OSError):
        return os.path.isfile(output) and os.path.samefile(output, path)
    return False


def _refusal(output: StrPath) -> InputError:
    name = "standard output" if output == "-" else output
    return InputError(
        "the output would overwrite an input", path=name, remedy="choose another output"
    )


def record_input(*paths: StrPath | None) -> None:
    """Note that the running call reads these files. `open_input` does so by itself."""
    calls = _calls.get()
    for given in filter(None, paths) if calls else ():
        path = "/dev/stdin" if given == "-" else os.path.realpath(given)
        if path in calls[0].written:  # The call's own work in progress is nobody's input.
            continue
        for output in calls[0].being_written:
            if _is_same_file(output, path):
                raise _refusal(output)
        for call in calls:
            call.read.add(path)


def is_input(output: StrPath) -> bool:
    """Whether the running call has read this file, under whatever name."""
    return any(_is_same_file(output, path) for call in _calls.get()[:1] for path in [*call.read])


def refuse_input(output: StrPath) -> None:
    if is_input(output):
        raise _refusal(output)


@contextmanager
def one_call() -> Iterator[_Call]:
    """Keep a record of what is read from here on."""
    token = _calls.set((*_calls.get(), call := _Call()))
    try:
        yield call
    finally:
        _calls.reset(token)


@contextmanager
def unrecorded() -> Iterator[None]:
    """Look at an earlier output without making it an input."""
    token = _calls.set(())
    try:
        yield
    finally:
        _calls.reset(token)


@contextmanager
def writing_to(output: StrPath) -> Iterator[None]:
    """Refuse an output that the running call has read, or goes on to read meanwhile."""
    with one_call():
        refuse_input(output)
        outermost = _calls.get()[0]
        outermost.being_written.append(output)
        try:
            yield
        finally:
            outermost.being_written.remove(output)


def record_output(path: StrPath) -> None:
    """Note that the running call wrote this file, and so may read and replace it again."""
    for call in _calls.get()[:1]:
        call.written.add(os.path.realpath(path))


def _parts(value: object) -> Iterable[object]:
    if isinstance(value, list | tuple | dict):
        items = value.values() if isinstance(value, dict) else value
        return items if len(value) <= _LONGEST else ()
    is_code = isinstance(value, type | ModuleType | FunctionType)
    return () if is_code else getattr(value, "__dict__", {}).values()


def _origins_within(*values: object) -> set[str]:
    """The files that these objects, or the objects that they hold, were made from."""
    found: set[str] = set()
    level = {id(value): value for value in values}
    for _ in range(_DEEPEST):
        found.update(*(_origins.get(key, ()) for key in level))
        level = {
            id(part): part
            for key, value in level.items()
            if key not in _origins
            for part in list(_parts(value))
        }
    return found


def guarded(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Mark a public function, or an `__init__`, that reads or writes files.

    It cannot write over a file that it reads or that an argument was made from, and the object
    that it makes remembers those files.
    """

    is_init = function.__name__ == "__init__"

    @wraps(function)
    def run(*arguments: Arguments.args, **options: Arguments.kwargs) -> Result:
        with one_call() as call:
            record_input(*_origins_within(*arguments, *options.values()))
            result = function(*arguments, **options)
            made = arguments[0] if is_init else result
            record_input(*_origins.get(id(made), ()))  # It may have come from a cache.
        if call.read and (is_init or id(made) not in _origins):
            with suppress(TypeError):  # Numbers, strings and lists take no weak reference.
                weakref.finalize(made, _origins.pop, id(made), None)
                _origins[id(made)] = frozenset(call.read)
        return result

    return run
