"""The model file; see docs/formats/entailment-model.md."""

import json
from collections.abc import Iterable, Mapping
from typing import Any, BinaryIO

import numpy as np

from mtplug.entailment.codes import MAX_DIMENSIONS, Codes
from mtplug.entailment.model import Model
from mtplug.io.archives import as_array, pack, unpack
from mtplug.io.guard import guarded, record_input
from mtplug.io.reading import StrPath
from mtplug.io.writing import atomic_output

KIND = "entailment"
VERSION = 2
# What needs nothing of a later version is written so that earlier releases read it too.
_PLAIN_VERSION = 1


def _arrays_of(side: str, codes: Codes) -> dict[str, Any]:
    arrays = {
        "words": as_array(list(codes.words)),
        "lengths": np.diff(codes.starts).astype(np.uint16),
        "dimensions": codes.dimensions,
        "weights": codes.weights,
        "generality": codes.generality,
    }
    if codes.forms:
        arrays["forms"] = as_array(list(codes.forms))
        arrays["form_rows"] = np.fromiter(codes.forms.values(), np.uint32)
    return {f"{side}_{name}": array for name, array in arrays.items() if array is not None}


def _codes_in(side: str, arrays: Mapping[str, Any], header: Mapping[str, Any]) -> Codes:
    size, inclusive = int(header["dimensions"]), bool(header.get("inclusive"))
    words = json.loads(arrays[f"{side}_words"].tobytes())
    lengths, dimensions = (arrays[f"{side}_{n}"].astype("u2") for n in ("lengths", "dimensions"))
    weights = arrays[f"{side}_weights"].astype(np.float32)
    generality = arrays.get(f"{side}_generality")
    generality = None if generality is None else generality.astype(np.float32)
    starts = np.append(0, lengths.cumsum(dtype=np.int64))
    forms = {}
    if f"{side}_forms" in arrays:
        rows = arrays[f"{side}_form_rows"].astype(np.uint32).tolist()
        forms = dict(zip(json.loads(arrays[f"{side}_forms"].tobytes()), rows, strict=True))
    # The compiled loops trust these bounds.
    if not (
        0 < size <= MAX_DIMENSIONS
        and isinstance(words, list)
        and set(map(type, [*words, *forms])) == {str}
        and max(forms.values(), default=0) < len(words)
        and lengths.shape == (len(words),)
        and dimensions.shape == weights.shape == (starts[-1],)
        and dimensions.max(initial=0) < size
        and ((weights > 0) & (weights < np.inf)).all()
        and (generality is None or generality.shape == lengths.shape)
        and (generality is None or np.isfinite(generality).all())
    ):
        raise ValueError("its arrays do not fit together")
    return Codes(words, size, starts, dimensions, weights, generality, forms, inclusive)


def write_model(model: Model, stream: BinaryIO) -> None:
    arrays = _arrays_of("source", model.source)
    if model.target is not model.source:
        arrays |= _arrays_of("target", model.target)
    header: dict[str, Any] = {"dimensions": model.source.size, "record": model.record}
    if model.source.inclusive:
        header["inclusive"] = True
    is_plain = not (model.source.inclusive or model.source.forms or model.target.forms)
    stream.write(pack(KIND, _PLAIN_VERSION if is_plain else VERSION, arrays, **header))


@guarded
def save_model(model: Model, path: StrPath, *, inputs: Iterable[StrPath | None] = ()) -> None:
    """Write a model file, whole or not at all, and never over one of the `inputs`."""
    record_input(*inputs)
    with atomic_output(path) as stream:
        write_model(model, stream)


@guarded
def load_model(path: StrPath, *, reverse: bool = False) -> Model:
    """Read a model file; with `reverse`, source and target change places."""
    remedy = "make one with `mtplug entail train`, or `mtplug entail import` for text"
    with unpack(path, KIND, VERSION, remedy) as (header, arrays):
        source = _codes_in("source", arrays, header)
        target = _codes_in("target", arrays, header) if "target_words" in arrays else source
        model = Model(source, target, dict(header["record"]))
    return model.reversed() if reverse else model
