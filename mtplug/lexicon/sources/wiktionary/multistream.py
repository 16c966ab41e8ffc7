"""Reading only those streams of a multistream dump that its index says are of interest."""

import bz2
import html
import io
import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

import indexed_bzip2

from mtplug.io.reading import BLOCK_BYTES, StrPath, read_blocks
from mtplug.lexicon.particles import LAST_WORDS, may_be_phrasal
from mtplug.support.errors import InputError
from mtplug.support.progress import progress
from mtplug.support.threads import map_in_order

MAX_STREAM_BYTES = 64 << 20
_READ_BYTES = 1 << 16
_STREAM_START = re.compile(rb"BZh[1-9]1AY&SY")
_LINE = re.compile(rb"(\d{1,18}):\d+:(.+?)\r?")
_PROMISING_END = re.compile(rf" (?:{'|'.join(sorted(LAST_WORDS))})\r?$".encode(), re.MULTILINE)


class Index(NamedTuple):
    """The offset of the stream of each title that may be phrasal, and that of the last stream."""

    offsets: dict[str, int]
    last_offset: int


def _parse_line(block: bytes, end: int, path: StrPath, first_line: int) -> tuple[str, int]:
    found = _LINE.fullmatch(block, block.rfind(b"\n", 0, end) + 1, end)
    if not found:
        raise InputError(
            "this line is not OFFSET:ID:TITLE",
            path=path,
            line=first_line + block.count(b"\n", 0, end),
            remedy="give the multistream-index.txt.bz2 that came with the dump",
        )
    # The index has each title as the XML writes it: `&amp;`, `&quot;`, `&#039;`.
    return html.unescape(found[2].decode(errors="replace")), int(found[1])


def read_index(path: StrPath) -> Index:
    """Read a multistream index, looking closely only at the lines that end in a particle."""
    offsets, last_offset, line = {}, 0, 1
    for block in read_blocks(path, label="Reading the index"):
        for found in _PROMISING_END.finditer(block):
            title, offset = _parse_line(block, found.end(), path, line)
            if may_be_phrasal(title):
                offsets[title] = offset
        if end := len(block.rstrip()):
            last_offset = _parse_line(block, end, path, line)[1]
        line += block.count(b"\n")
    return Index(offsets, last_offset)


def mismatch(problem: str, dump: StrPath) -> InputError:
    """The error for a dump that is not as its index says."""
    return InputError(
        f"{problem}, so the dump is cut off or damaged, or the index is not its own",
        path=dump,
        remedy="give a whole multistream.xml.bz2 and the index of the same date, or no index",
    )


def _packed_stream(dump: StrPath, offset: int) -> bytes:
    """The bytes from `offset` up to the start of the next stream."""
    packed = b""
    with open(dump, "rb") as file:
        file.seek(offset)
        while not (following := _STREAM_START.search(packed, 1)):
            more = file.read(max(_READ_BYTES, len(packed)))
            if not more or len(packed) >= MAX_STREAM_BYTES:
                raise EOFError(f"the one at byte {offset} has no end")
            packed += more
    return packed[: following.start()]


def _stream_at(dump: StrPath, offset: int) -> bytes:
    """indexed_bzip2 is three times as fast as bz2, but must be given one whole stream."""
    with indexed_bzip2.open(io.BytesIO(_packed_stream(dump, offset)), 1) as plain:
        data: bytes = plain.read(MAX_STREAM_BYTES)
    if len(data) == MAX_STREAM_BYTES:
        raise ValueError(f"the one at byte {offset} is over {MAX_STREAM_BYTES >> 20} MB")
    return data


def _streams_from(dump: StrPath, offset: int) -> Iterator[bytes]:
    with open(dump, "rb") as file:
        file.seek(offset)
        with bz2.open(file) as plain:
            yield from iter(partial(plain.read, BLOCK_BYTES), b"")


def selected_xml(
    dump: StrPath, offsets: Iterable[int], last_offset: int, threads: int | None
) -> Iterator[bytes]:
    """Yield a smaller but whole dump: the header, the streams at `offsets`, and the ending."""
    wanted = sorted(offset for offset in {0, *offsets} if offset < last_offset)
    try:
        with progress("Reading the dump", len(wanted)) as advance:
            for data in map_in_order(partial(_stream_at, dump), wanted, threads):
                advance(1)
                yield data
        yield from _streams_from(dump, last_offset)
    except (OSError, EOFError, RuntimeError, ValueError) as error:
        raise mismatch(f"a bzip2 stream cannot be read ({error})", dump) from error
