"""Reading a pipe or a terminal as its lines arrive, so that each can be answered at once."""

import io
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from itertools import chain, islice
from typing import cast

from mtplug.io.reading import MAX_LINE_BYTES, StrPath, decode, read_lines, without_bom
from mtplug.io.writing import is_stream
from mtplug.support.errors import InputError

_CHUNK_BYTES = 1 << 18
_COMPRESSED = (b"\x1f\x8b", b"BZh9", b"\xfd7zX", b"\x28\xb5\x2f\xfd")


def _refuse_lone_returns(first_line: str, path: StrPath) -> None:
    if first_line.endswith("\r") and first_line.count("\r") > 1:
        problem = "its lines end in a carriage return alone"
        raise InputError(problem, path=path, remedy="save it with line feeds")


def arrivals(path: StrPath) -> Iterator[Iterable[str]]:
    """Yield all the lines of a file at once, or those of a stream in the groups that arrive."""
    if not is_stream(path):
        lines = read_lines(path, label="Translating")
        for first in islice(lines, 1):
            _refuse_lone_returns(first, path)
            yield chain([first], lines)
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
                text = decode(without_bom(block) if number == 1 else block, path, number)
                if number == 1 and not chunk:
                    _refuse_lone_returns(text, path)
                yield text.split("\n")
                number += block.count(b"\n") + 1
