"""Model files: plain NumPy arrays in a zip archive, never pickles."""

import io
import json
import tokenize
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtplug.io.reading import StrPath, open_input, read_whole
from mtplug.support.errors import InputError, refuse_newer

MAX_BYTES = 4 << 30
_ZIP = b"PK\x03\x04"
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    tokenize.TokenError,
    AttributeError,
    SyntaxError,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    RuntimeError,
)


def as_array(value: object) -> NDArray[np.uint8]:
    """Store a value as JSON among the arrays. `json.loads(array.tobytes())` gives it back."""
    return np.frombuffer(json.dumps(value, ensure_ascii=False).encode(), np.uint8)


def pack(kind: str, version: int, arrays: Mapping[str, Any], **header: object) -> bytes:
    """The content of a model file."""
    content = io.BytesIO()
    stored = {"header": as_array({"format": f"mtplug-{kind}", "version": version, **header})}
    np.savez_compressed(content, **{**stored, **arrays})
    return content.getvalue()


@contextmanager
def unpack(
    path: StrPath, kind: str, version: int, remedy: str
) -> Iterator[tuple[dict[str, Any], Mapping[str, Any]]]:
    """Yield a model's header and arrays. Failing to make sense of them is blamed on the file."""
    foreign = InputError(f"this is not an mtplug {kind} model", path=path, remedy=remedy)
    with open_input(path) as stream:
        if not _ZIP.startswith(start := stream.read(len(_ZIP))):
            raise foreign
        content = io.BytesIO(start + read_whole(stream, MAX_BYTES, path))
    try:
        if sum(member.file_size for member in zipfile.ZipFile(content).infolist()) > MAX_BYTES:
            problem = f"it holds more than the limit of {MAX_BYTES >> 30} GB"
            raise InputError(problem, path=path, remedy=remedy)
        arrays = np.lib.npyio.NpzFile(content, allow_pickle=False)
        if "header" not in arrays:
            raise foreign
        header = json.loads(arrays["header"].tobytes())
        if header["format"] != f"mtplug-{kind}":
            raise foreign
        refuse_newer(header["version"], version, path)
        yield header, arrays
    except MemoryError as error:  # A damaged array may claim any size.
        problem = "the model needs more memory than is free, or else it is damaged"
        raise InputError(problem, path=path, remedy="free some memory, or copy it again") from error
    except _DAMAGE as error:
        problem = "the model file is cut off or damaged"
        raise InputError(problem, path=path, remedy="copy or train it again") from error
