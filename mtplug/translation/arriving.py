"""Reading a pipe or a terminal as its lines arrive, so that each can be answered at once."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from typing import cast

from mtplug.io.reading import MAX_LINE_BYTES, StrPath, decode, read_lines, without_bom
from mtplug.io.writing import is_stream
from mtplug.support.errors import InputError

_CHUNK_BYTES = 1 << 18
_COMPRESSED = (b"\x1f\x8b", b"BZh9", b"\xfd7zX", b"\x28\xb5\x2f\xfd")


def arrivals(path: StrPath) -> Iterator[Iterable[str]]:
    """Yield all the lines of a file at once, or those of a stream in the groups that arrive."""
    if not is_stream(path):
        yield read_lines(path, label="Translating")
        return
    with nullcontext(sys.stdin.buffer) if path == "-" else open(path, "rb") as given:
        stream = cast(io.BufferedReader, given)
        if path == "-" and hasattr(stream, "peek") and stream.peek().startswith(_COMPRESSED):
            yield read_lines(path)
            return
        number, unfinished = 1, b""
        while (chunk := stream.read1(_CHUNK_BYTES)) or unfinished:
            block, end, unfinished = (unfinished + (chunk or b"\n")).rpartition(b"\n")
            if len(unfinished) > MAX_LINE_BYTES:
                problem = f"the line is longer than the limit of {MAX_LINE_BYTES >> 20} MB"
                raise InputError(problem, path=path, line=number, remedy="give lines of text")
            if end:
                lines = decode(without_bom(block) if number == 1 else block, path, number)
                yield lines.split("\n")
                number += block.count(b"\n") + 1
