"""The model file; see docs/formats/entailment-model.md."""

import io
import json
import zipfile
import zlib
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

import numpy as np

from mtplug.entailment.codes import Codes
from mtplug.entailment.model import Model
from mtplug.entailment.settings import MAX_DIMENSIONS
from mtplug.errors import InputError
from mtplug.files import StrPath, open_input
from mtplug.outputs import atomic_output

FORMAT = "mtplug-entailment"
VERSION = 1
_ZIP = b"PK\x03\x04"
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError)


def _bytes_of(value: object) -> Any:
    return np.frombuffer(json.dumps(value, ensure_ascii=False).encode(), np.uint8)


def _pack(side: str, codes: Codes) -> dict[str, Any]:
    arrays = {
        "words": _bytes_of(list(codes.words)),
        "lengths": np.diff(codes.starts).astype(np.uint16),
        "dimensions": codes.dimensions,
        "weights": codes.weights,
        "generality": codes.generality,
    }
    return {f"{side}_{name}": array for name, array in arrays.items() if array is not None}


def _unpack(side: str, arrays: Mapping[str, Any], size: int) -> Codes:
    words = json.loads(arrays[f"{side}_words"].tobytes())
    lengths, dimensions = (arrays[f"{side}_{n}"].astype("u2") for n in ("lengths", "dimensions"))
    weights = arrays[f"{side}_weights"].astype(np.float32)
    generality = arrays.get(f"{side}_generality")
    starts = np.append(0, lengths.cumsum(dtype=np.int64))
    # The compiled loops trust these bounds.
    if not (
        0 < size <= MAX_DIMENSIONS
        and lengths.shape == (len(words),)
        and dimensions.shape == weights.shape == (starts[-1],)
        and dimensions.max(initial=0) < size
        and (generality is None or generality.shape == lengths.shape)
    ):
        raise ValueError("its arrays do not fit together")
    return Codes(words, size, starts, dimensions, weights, generality)


def write_model(model: Model, stream: BinaryIO) -> None:
    header = {"format": FORMAT, "version": VERSION, "dimensions": model.source.size}
    arrays = {"header": _bytes_of({**header, "record": model.record})}
    arrays |= _pack("source", model.source)
    if model.target is not model.source:
        arrays |= _pack("target", model.target)
    archive = io.BytesIO()
    np.savez_compressed(archive, **arrays)
    stream.write(archive.getbuffer())


def save_model(model: Model, path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> None:
    """Write a model file, whole or not at all, and never over one of the `inputs`."""
    with atomic_output(path, inputs=inputs) as stream:
        write_model(model, stream)


def _read(arrays: Mapping[str, Any], path: StrPath) -> Model | None:
    header = json.loads(arrays["header"].tobytes()) if "header" in arrays else {"format": None}
    if header["format"] != FORMAT:
        return None
    if header["version"] > VERSION:
        raise InputError(
            f"the model has format version {header['version']}, and this mtplug reads {VERSION}",
            path=path,
            remedy="upgrade mtplug",
        )
    size = int(header["dimensions"])
    source = _unpack("source", arrays, size)
    target = _unpack("target", arrays, size) if "target_words" in arrays else source
    return Model(source, target, header["record"])


def load_model(path: StrPath) -> Model:
    """Read a model file."""
    with open_input(path) as stream:
        start = stream.read(len(_ZIP))
        data = start + stream.read() if _ZIP.startswith(start) else None
    try:
        model = None if data is None else _read(np.lib.npyio.NpzFile(io.BytesIO(data)), path)
    except _DAMAGE as error:
        raise InputError(
            "the model file is cut off or damaged", path=path, remedy="copy or train it again"
        ) from error
    if model is None:
        raise InputError(
            "this is not an entailment model",
            path=path,
            remedy="make one with `mtplug entail train`, or `mtplug entail import` for text",
        )
    return model
