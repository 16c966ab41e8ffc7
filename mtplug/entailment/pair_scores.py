"""Scoring a file of pairs. Each distinct word becomes a Python string only once."""

import re
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mtplug.entailment.arrays import Bytes, Floats, Ints
from mtplug.entailment.codes import Codes
from mtplug.entailment.measures import score_rows_on_threads
from mtplug.entailment.model import Model
from mtplug.entailment.pairs import is_header, parse_rows
from mtplug.entailment.phrases import split_phrases
from mtplug.entailment.vocabulary import UNKNOWN
from mtplug.io.reading import StrPath, read_text
from mtplug.io.writing import atomic_output
from mtplug.support.kernels import kernel

_TAB, _NEWLINE, _POINT, _ZERO = b"\t\n.0"
_DECIMALS = 6
_NEEDS_CARE = re.compile(r'\t[\s"#]|\s\t|\r')
_SAMPLE = 2000


class _Pairs(NamedTuple):
    words: list[str]
    cells: Ints
    """For each pair, the places of its two words among `words`."""
    title: list[str]
    """The lines above the pairs."""


def _split_clean(text: str) -> _Pairs | None:
    """The pairs of a text that has two plain cells on every line, and nothing else."""
    raw = text.encode()
    data = np.frombuffer(raw, np.uint8)
    breaks = data[data <= _NEWLINE]
    if breaks.tobytes() != b"\t\n" * (len(breaks) // 2) or not raw.endswith(b"\n"):
        return None
    _, cells, spans = split_phrases(data, np.array([0]), np.array([len(data)]), _NEWLINE)
    words = [raw[start:end].decode() for start, end in zip(*spans.T.tolist(), strict=True)]
    if len(cells) != len(breaks) or _NEEDS_CARE.search("\t".join(["", *words, ""])):
        return None
    return _Pairs(words, cells.reshape(-1, 2), [])


def _without_header(pairs: _Pairs, first: list[str], model: Model) -> _Pairs:
    """Two words that look like a header are a pair if the model knows both."""
    if not is_header(first):
        return pairs
    rows = model.source.vocabulary.row(first[0]), model.target.vocabulary.row(first[1])
    if UNKNOWN not in rows and not any(first[2:]):
        return pairs
    return _Pairs(pairs.words, pairs.cells[1:], [*pairs.title, " ".join(first)])


def _read(path: StrPath, model: Model) -> _Pairs:
    text = read_text(path)
    if clean := _split_clean(text):
        return _without_header(clean, [clean.words[at] for at in clean.cells[0]], model)
    places: dict[str, int] = {}
    above, rows = parse_rows(text, path)
    cells = [places.setdefault(word, len(places)) for _, row in rows for word in row[:2]]
    title = ["".join(row) for _, row in above]
    pairs = _Pairs(list(places), np.array(cells, np.int64).reshape(-1, 2), title)
    return _without_header(pairs, rows[0][1] if rows else [], model)


@kernel
def _format(text: Bytes, bounds: Ints, cells: Ints, scores: Floats, out: Bytes) -> int:
    """Write each pair's line, with a score from 0 to 1 or none for NaN. Returns the size."""
    at = 0
    for pair in range(len(cells)):
        for word in (cells[pair, 0], cells[pair, 1]):
            for place in range(bounds[word], bounds[word + 1]):
                out[at] = text[place]
                at += 1
            out[at] = _TAB
            at += 1
        if not np.isnan(scores[pair]):
            digits = int(np.float64(scores[pair]) * 10**_DECIMALS + 0.5)
            for place in range(at + _DECIMALS + 1, at + 1, -1):
                out[place], digits = _ZERO + digits % 10, digits // 10
            out[at], out[at + 1] = _ZERO + digits, _POINT
            at += _DECIMALS + 2
        out[at] = _NEWLINE
        at += 1
    return at


def _lines(pairs: _Pairs, scores: Floats) -> memoryview:
    encoded = [word.encode() for word in pairs.words]
    lengths = np.fromiter(map(len, encoded), np.int64)
    out = np.empty(lengths[pairs.cells].sum() + len(scores) * (_DECIMALS + 5), np.uint8)
    text, bounds = np.frombuffer(b"".join(encoded), np.uint8), np.append(0, lengths.cumsum())
    return out[: _format(text, bounds, pairs.cells, scores, out)].data


def _look_up(codes: Codes, words: list[str], column: Ints, compose: bool) -> tuple[Codes, Ints]:
    used = np.flatnonzero(np.bincount(column))
    rows = np.empty(len(words), np.int64)
    extended, rows[used] = codes.look_up([words[at] for at in used.tolist()], compose=compose)
    return extended, rows[column]


def _seems_turned(model: Model, pairs: _Pairs, scores: Floats) -> bool:
    first, second = ([pairs.words[at] for at in column] for column in pairs.cells[:_SAMPLE].T)
    rows = np.minimum(model.target.vocabulary.rows(first), model.source.vocabulary.rows(second))
    return bool((rows != UNKNOWN).sum() > np.isfinite(scores[:_SAMPLE]).sum())


def score_file(
    model: Model,
    path: StrPath,
    output: StrPath,
    *,
    measure: str = "default",
    compose: bool = True,
    inputs: Iterable[StrPath | None] = (),
) -> str:
    """Write each pair of a file with its score as a third column, and return a summary."""
    with atomic_output(output, inputs=[path, *inputs]) as stream:
        pairs = _read(path, model)
        sources = _look_up(model.source, pairs.words, pairs.cells[:, 0], compose)
        targets = _look_up(model.target, pairs.words, pairs.cells[:, 1], compose)
        scores = score_rows_on_threads(*sources, *targets, measure)
        stream.write(_lines(pairs, scores))
    summary = f"Scored {np.isfinite(scores).sum():,} of {len(scores):,} pairs."
    if pairs.title:
        shown = ", ".join(repr(line[:40]) for line in pairs.title)
        summary += f" Passed over as a title or header: {shown}."
    if _seems_turned(model, pairs, scores):
        summary += " More are known with the languages the other way round: see --reverse."
    return summary
