"""Reading files, compressed or not, as bytes, blocks or lines. `-` is standard input."""

import codecs
import io
import os
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from itertools import zip_longest
from typing import Any, BinaryIO, cast

from xopen import xopen

from mtplug.io.guard import StrPath as StrPath
from mtplug.io.guard import record_input
from mtplug.support.errors import InputError
from mtplug.support.progress import progress
from mtplug.support.threads import available_cores

BLOCK_BYTES = 1 << 20
MAX_LINE_BYTES = 64 << 20
MAX_TEXT_BYTES = 1 << 30


class _Source(io.RawIOBase):
    """A nameless view of a stream, which counts what it reads and blames failures on the file."""

    def __init__(
        self, fill: Callable[[Any], int], path: StrPath, advance: Callable[[float], None] | None
    ) -> None:
        self._fill, self._path, self._advance = fill, path, advance

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            size = self._fill(buffer)
        except (InputError, MemoryError):
            raise
        except Exception as error:  # Each decompressor has its own exception types.
            raise InputError(
                f"the file is cut off or damaged ({error})",
                path=self._path,
                remedy="copy or create it again",
            ) from error
        if self._advance:
            self._advance(size)
        return size


def _open_raw(path: StrPath) -> Any:
    record_input(path)
    if path == "-":
        return nullcontext(sys.stdin.buffer)
    try:
        return open(path, "rb")
    except OSError as error:
        raise InputError(
            f"cannot read it: {error.strerror}", path=path, remedy="check the path"
        ) from error


@contextmanager
def _parallel_bzip2(
    path: StrPath, advance: Callable[[float], None] | None, threads: int | None
) -> Iterator[Callable[[Any], int]]:
    """Yield a `readinto` that decompresses ahead on several cores, which takes a real file."""
    import indexed_bzip2

    with indexed_bzip2.open(os.fspath(path), threads or available_cores()) as plain:

        def fill(buffer: Any) -> int:
            bits_before = plain.tell_compressed()
            size: int = plain.readinto(buffer)
            if advance:
                advance((plain.tell_compressed() - bits_before) / 8)
            return size

        yield fill


@contextmanager
def open_input(
    path: StrPath, *, label: str | None = None, threads: int | None = None
) -> Iterator[BinaryIO]:
    """Open a file, decompressing gzip, bzip2, xz or zstd. With a `label`, show a progress bar."""
    with ExitStack() as stack:
        raw = stack.enter_context(_open_raw(path))
        size = os.path.getsize(path) if os.path.isfile(path) else None
        advance = stack.enter_context(progress(label, size)) if label else None
        if path != "-" and (size or 0) > BLOCK_BYTES and raw.peek().startswith(b"BZh"):
            fill = stack.enter_context(_parallel_bzip2(path, advance, threads))
        else:
            # With no name to go by, xopen goes by the content. Single reads let Ctrl-C through.
            nameless = io.BufferedReader(_Source(raw.readinto1, path, advance))
            plain: Any = stack.enter_context(xopen(nameless, "rb", threads=0))
            fill = plain.readinto
        yield cast(BinaryIO, io.BufferedReader(_Source(fill, path, None)))


def without_bom(start: bytes) -> bytes:
    """The start of a file without the byte order mark that some editors put there."""
    return start.removeprefix(codecs.BOM_UTF8)


def read_blocks(
    path: StrPath,
    *,
    size: int = BLOCK_BYTES,
    label: str | None = None,
    keep_bom: bool = True,
    threads: int | None = None,
) -> Generator[bytes, None, None]:
    """Yield a file's bytes in blocks of whole lines. Only the last may lack its newline."""
    with open_input(path, label=label, threads=threads) as stream:
        while block := stream.read(size):
            rest = b"" if block.endswith(b"\n") else stream.readline(MAX_LINE_BYTES)
            if len(rest) == MAX_LINE_BYTES:
                raise InputError(
                    f"a line is longer than the limit of {MAX_LINE_BYTES >> 20} MB",
                    path=path,
                    remedy="check that this is a text file whose lines end in a line feed",
                )
            yield block + rest if keep_bom else without_bom(block + rest)
            keep_bom = True


def decode(block: bytes, path: StrPath, first_line: int = 1) -> str:
    """Decode UTF-8 lines that start at `first_line`, naming the line of an invalid byte."""
    try:
        return block.decode()
    except UnicodeDecodeError as error:
        raise InputError(
            f"byte 0x{block[error.start]:02x} is not valid UTF-8",
            path=path,
            line=first_line + block.count(b"\n", 0, error.start),
            remedy="save or convert the file as UTF-8",
        ) from error


def read_whole(stream: BinaryIO, limit: int, path: StrPath) -> bytes:
    """The rest of a stream, unless it is over `limit` bytes. One large read would reserve them."""
    content = io.BytesIO()
    while block := stream.read(BLOCK_BYTES):
        content.write(block)
        if content.tell() > limit:
            problem = f"it is larger than the limit of {limit >> 20:,} MB for such a file"
            raise InputError(problem, path=path, remedy="check that this is the right file")
    return content.getvalue()


def read_text(path: StrPath, limit: int = MAX_TEXT_BYTES) -> str:
    """Return a whole UTF-8 file without its byte order mark."""
    with open_input(path) as stream:
        return decode(without_bom(read_whole(stream, limit, path)), path)


def read_lines(path: StrPath, *, label: str | None = None) -> Iterator[str]:
    """Yield UTF-8 lines without their LF or CRLF and without a BOM. Only LF ends a line."""
    number = 1
    for block in read_blocks(path, label=label, keep_bom=False):
        text = decode(block, path, number)
        lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
        number += len(lines)
        yield from lines


def read_parallel(*paths: StrPath, label: str | None = None) -> Iterator[tuple[str, ...]]:
    """Yield the lines of line-aligned files side by side. Unequal lengths are an error."""
    readers = [read_lines(path, label=label) for path in paths]
    for done, lines in enumerate(zip_longest(*readers)):
        if None in lines:
            counts = (
                f"{path} has {done + (line is not None) + sum(1 for _ in reader)}"
                for path, line, reader in zip(paths, lines, readers, strict=True)
            )
            raise InputError(
                f"the line counts differ: {', '.join(counts)}",
                remedy="give files that are aligned line for line",
            )
        yield lines
