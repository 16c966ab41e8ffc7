"""Writing files whole or not at all, and never over an input. `-` is standard output."""

import fcntl
import io
import os
import re
import secrets
import shutil
import stat
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from mtplug.io.guard import StrPath, record_output, refuse_input, writing_to
from mtplug.support.errors import InputError

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH
COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}
# These are links to a regular file when the shell has redirected them to one.
_STANDARD_STREAM = re.compile(r"/dev/std(?:in|out|err)|/(?:dev|proc/self)/fd/\d+")

#: Inside `together`, each output's hidden file, by the name that it will take.
_waiting: ContextVar[dict[Path, Path] | None] = ContextVar("waiting", default=None)


def is_stream(path: StrPath) -> bool:
    """Whether this is `-`, a pipe or a device, which cannot be replaced or read twice."""
    if path == "-" or _STANDARD_STREAM.fullmatch(os.fspath(path)):
        return True
    try:
        return stat.S_IFMT(os.stat(path).st_mode) not in (stat.S_IFREG, stat.S_IFDIR)
    except (OSError, ValueError):
        return False


def check_output(path: StrPath) -> None:
    """Refuse to replace an input or a read-only file. Call it to fail before long work."""
    refuse_input(path)
    _refuse_read_only(path)


def _refuse_read_only(path: StrPath) -> None:
    # Renaming ignores a file's permissions, and so does root.
    with suppress(OSError):
        mode = os.stat(path).st_mode
        denied = not mode & _WRITE_BITS or (not os.access(path, os.W_OK) and os.path.exists(path))
        if path != "-" and stat.S_ISREG(mode) and denied:
            remedy = "choose another output, or make it writable"
            raise InputError("this file is read-only", path=path, remedy=remedy)


def hidden_name(target: Path, suffix: str = "partial") -> Path:
    return target.with_name(f".{target.name[:50]}.{secrets.token_hex(4)}.{suffix}")


@contextmanager
def blaming(path: StrPath) -> Iterator[None]:
    """Tell the system's errors as a failure to write this output."""
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(
            f"cannot write it: {error.strerror or error}",
            path="standard output" if path == "-" else path,
            remedy="check that its folder exists, is writable and has free space",
        ) from error


@contextmanager
def locked(*folders: Path) -> Iterator[None]:
    """Keep other runs from putting their outputs in these folders meanwhile."""
    with ExitStack() as stack:
        for folder in sorted(set(folders)):
            with suppress(OSError):  # Some network file systems cannot lock a folder.
                stack.callback(os.close, descriptor := os.open(folder, os.O_RDONLY))
                fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield


def put_in_place(new: Mapping[Path, Path], obsolete: Iterable[Path] = ()) -> None:
    """Move each new file to the name that is its key, and remove the obsolete: all or none.

    The old files leave before a new one arrives, so that not even `kill -9` leaves a mixture.
    """
    replaced = [*reversed([*new]), *obsolete]
    aside = {name: hidden_name(name, "old") for name in replaced if os.path.lexists(name)}
    if len(replaced) == 1 and new:  # One rename is atomic by itself.
        aside = {}
    with ExitStack() as undo:
        for source, target in [*aside.items(), *((file, name) for name, file in new.items())]:
            undo.callback(_move_back, source, target)
            source.replace(target)
        undo.pop_all()
    for old in aside.values():
        old.unlink()
    for name in new:
        record_output(name)


def _move_back(source: Path, target: Path) -> None:
    if not os.path.lexists(source) and os.path.lexists(target):
        target.replace(source)


@contextmanager
def _group() -> Iterator[dict[Path, Path]]:
    """Yield a place for hidden files, by the name that each takes if the block succeeds."""
    waiting: dict[Path, Path] = {}
    try:
        yield waiting
        if waiting:
            with blaming(next(iter(waiting))), locked(*(name.parent for name in waiting)):
                put_in_place(waiting)
    finally:
        for file in waiting.values():
            with suppress(OSError):
                file.unlink()


@contextmanager
def together() -> Iterator[None]:
    """Hold back the files that are written inside, so that all of them appear or none does."""
    with _present_group() as waiting:
        token = _waiting.set(waiting)
        try:
            yield
        finally:
            _waiting.reset(token)


def _present_group() -> AbstractContextManager[dict[Path, Path]]:
    waiting = _waiting.get()
    return _group() if waiting is None else nullcontext(waiting)


@contextmanager
def _hidden_file(path: StrPath) -> Iterator[BinaryIO]:
    target = Path(os.path.realpath(path))
    with _present_group() as waiting:
        if target in waiting:
            problem = "two of the outputs are the same file"
            raise InputError(problem, path=path, remedy="give each its own name")
        waiting[target] = hidden_name(target)
        try:
            with open(waiting[target], "xb") as stream:
                with suppress(FileNotFoundError):
                    shutil.copymode(target, waiting[target])
                yield stream
        except BaseException:
            waiting.pop(target).unlink(missing_ok=True)
            raise


@contextmanager
def raw_output(path: StrPath, *, editing: bool = False) -> Iterator[BinaryIO]:
    """Like `atomic_output`, but write the bytes as they are whatever the name."""
    with nullcontext() if editing else writing_to(path), blaming(path):
        _refuse_read_only(path)
        if path == "-":
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif is_stream(path) or os.path.isdir(path):  # A folder fails here, before any work.
            with open(path, "ab") as stream:
                yield stream
        else:
            with _hidden_file(path) as stream:
                yield stream


@contextmanager
def atomic_output(path: StrPath, *, editing: bool = False) -> Iterator[BinaryIO]:
    """Write a file that appears on success only, compressed if its suffix says so.

    It may not be a file that the running call reads, unless `editing` says that changing this very
    file is the job.
    """
    compression = COMPRESSIONS.get(Path(path).suffix)
    with raw_output(path, editing=editing) as raw:
        if compression is None:
            yield raw
        else:
            with xopen(raw, "wb", threads=0, format=compression) as stream:
                yield stream


@contextmanager
def text_output(path: StrPath, *, editing: bool = False) -> Iterator[io.TextIOWrapper]:
    """`atomic_output` for UTF-8 text, with line ends written as given."""
    with atomic_output(path, editing=editing) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
        try:
            yield text
        finally:
            text.detach()
