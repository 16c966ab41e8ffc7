"""Vyas and Carpuat's text format: a file a language, and on each line a word and all K values."""

import os
from collections.abc import Iterable
from itertools import chain, count
from typing import TextIO

from mtplug.entailment.codes import MAX_DIMENSIONS, Codes
from mtplug.entailment.learning.vector_files import read_vectors
from mtplug.entailment.model import Model
from mtplug.io.guard import guarded, record_input
from mtplug.io.reading import StrPath
from mtplug.io.writing import text_output, together
from mtplug.support.errors import InputError


def _read_codes(path: StrPath) -> Codes:
    vectors = read_vectors(path)
    if (vectors.matrix < 0).any():
        word = vectors.words[vectors.matrix.min(axis=1).argmin()]
        raise InputError(
            f"{word!r} has a negative value, so these are not sparse codes",
            path=path,
            remedy="give dense vectors to `mtplug entail train`",
        )
    if vectors.matrix.shape[1] > MAX_DIMENSIONS:
        raise InputError(f"it has more than the limit of {MAX_DIMENSIONS} dimensions", path=path)
    return Codes.of(vectors.words, vectors.matrix)


@guarded
def import_text(source: StrPath, target: StrPath | None = None) -> Model:
    """Make a model from one or two text files that hold a word and its sparse code a line."""
    paths = [source] if target is None else [source, target]
    sides = [_read_codes(path) for path in paths]
    return Model(sides[0], sides[-1], {"imported": [os.path.basename(path) for path in paths]})


def _write_codes(codes: Codes, stream: TextIO) -> None:
    for word, row in chain(zip(codes.words, count()), codes.forms.items()):
        start, end = codes.starts[row : row + 2]
        cells = ["0"] * codes.size
        for dimension, weight in zip(
            codes.dimensions[start:end].tolist(), codes.weights[start:end], strict=True
        ):
            cells[dimension] = str(weight)
        stream.write("\t".join([word.replace(" ", "_"), *cells]) + "\n")


@guarded
def export_text(
    model: Model,
    source: StrPath,
    target: StrPath | None = None,
    *,
    inputs: Iterable[StrPath | None] = (),
) -> None:
    """Write a model's codes as text, a file for each language, without their generality."""
    record_input(*inputs)
    with together():
        for codes, path in ((model.source, source), (model.target, target)):
            if path is not None:
                with text_output(path) as stream:
                    _write_codes(codes, stream)
