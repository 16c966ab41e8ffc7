"""Writing files and folders whole or not at all. `-` is standard output."""

import io
import os
import re
import secrets
import shutil
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TextIO

from isal import igzip_threaded
from xopen import xopen

from mtplug.io.reading import StrPath
from mtplug.support.errors import InputError

_GZIP_LEVEL = 1
_COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}
# These are links to a regular file when the shell has redirected them to one.
_STANDARD_STREAM = re.compile(r"/dev/std(?:in|out|err)|/(?:dev|proc/self)/fd/\d+")


def is_stream(path: StrPath) -> bool:
    """Whether this is `-`, a pipe or a device, which cannot be replaced or read twice."""
    if path == "-" or _STANDARD_STREAM.fullmatch(os.fspath(path)):
        return True
    return os.path.exists(path) and not os.path.isfile(path) and not os.path.isdir(path)


def refuse_overwrite(output: StrPath, inputs: Iterable[StrPath | None]) -> None:
    """Stop if the output is one of the inputs, under whatever name."""
    if output == "-" or not os.path.isfile(output):
        return
    for path in ("/dev/stdin" if given == "-" else given for given in inputs):
        if path is not None and os.path.exists(path) and os.path.samefile(output, path):
            raise InputError(
                "the output would overwrite an input", path=output, remedy="choose another output"
            )


def _partial_name(target: Path) -> Path:
    return target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.partial")


@contextmanager
def _blaming(path: StrPath) -> Iterator[None]:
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
def raw_output(path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> Iterator[BinaryIO]:
    """Like `atomic_output`, but write the bytes as they are whatever the name."""
    refuse_overwrite(path, inputs)
    with _blaming(path):
        if path == "-":
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
        elif is_stream(path) or os.path.isdir(path):  # A folder fails here, before any work.
            with open(path, "wb") as stream:
                yield stream
        else:
            target = Path(path).resolve()
            partial = _partial_name(target)
            try:
                with open(partial, "xb") as stream:
                    if target.exists():
                        shutil.copymode(target, partial)
                    yield stream
                partial.replace(target)
            finally:
                partial.unlink(missing_ok=True)


@contextmanager
def atomic_output(
    path: StrPath, *, inputs: Iterable[StrPath | None] = (), threads: int = 1
) -> Iterator[BinaryIO]:
    """Write a file that appears on success only, compressed if its suffix says so."""
    compression = _COMPRESSIONS.get(Path(path).suffix)
    with raw_output(path, inputs=inputs) as raw:
        if compression is None:
            yield raw
        elif compression == "gz" and threads > 1:  # xopen would give ISA-L one thread only.
            with igzip_threaded.open(raw, "wb", _GZIP_LEVEL, threads=threads) as stream:
                yield stream
        else:
            with xopen(raw, "wb", threads=0, format=compression) as stream:
                yield stream


@contextmanager
def text_output(path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> Iterator[TextIO]:
    """`atomic_output` for UTF-8 text, with line ends written as given."""
    with atomic_output(path, inputs=inputs) as stream:
        text = io.TextIOWrapper(stream, encoding="utf-8", newline="")
        try:
            yield text
        finally:
            text.detach()


@contextmanager
def atomic_directory(path: StrPath) -> Iterator[Path]:
    """Yield a folder to fill. On success its files move to `path`, beside any others there."""
    target = Path(path).resolve()
    with _blaming(path):
        target.parent.mkdir(parents=True, exist_ok=True)
        existed = target.exists()
        staging = _partial_name(target / "new" if existed else target)
        staging.mkdir()
        try:
            yield staging
            if existed:
                for file in sorted(staging.iterdir(), key=os.path.getmtime):
                    file.replace(target / file.name)
            else:
                staging.rename(target)
        finally:
            shutil.rmtree(staging, ignore_errors=True)
