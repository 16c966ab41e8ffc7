"""Writing a gzip file whose blocks are compressed by whichever threads make them."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from isal import isal_zlib

from mtplug.io.guard import StrPath
from mtplug.io.writing import atomic_output, raw_output

_LEVEL = 1
# Deflate, without a name or a time, so that the same content gives the same bytes.
_GZIP_HEADER = b"\x1f\x8b\x08\x00\x00\x00\x00\x00\x00\xff"


class Packed(NamedTuple):
    """A block as it goes into the file, with the size and checksum of its content."""

    data: bytes | memoryview
    size: int
    checksum: int = 0


class BlockOutput(NamedTuple):
    """Any thread may `pack` a block. The results go to `write` in their order."""

    pack: Callable[[memoryview], Packed]
    write: Callable[[Packed], object]


def _deflate(block: bytes | memoryview, ending: int = isal_zlib.Z_SYNC_FLUSH) -> Packed:
    deflater = isal_zlib.compressobj(_LEVEL, wbits=-isal_zlib.MAX_WBITS)
    data = deflater.compress(block) + deflater.flush(ending)
    return Packed(data, len(block), isal_zlib.crc32(block))


@contextmanager
def block_output(path: StrPath) -> Iterator[BlockOutput]:
    """Like `atomic_output`, for blocks that several threads make."""
    if Path(path).suffix != ".gz":
        with atomic_output(path) as plain:
            yield BlockOutput(lambda b: Packed(b, len(b)), lambda packed: plain.write(packed.data))
        return
    size = checksum = 0

    def write(packed: Packed) -> None:
        nonlocal size, checksum
        stream.write(packed.data)
        size += packed.size
        checksum = isal_zlib.crc32_combine(checksum, packed.checksum, packed.size)

    with raw_output(path) as stream:
        stream.write(_GZIP_HEADER)
        yield BlockOutput(_deflate, write)
        write(_deflate(b"", isal_zlib.Z_FINISH))
        stream.write(struct.pack("<II", checksum, size % (1 << 32)))
