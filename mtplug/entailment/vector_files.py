"""Reading word2vec (text and binary), GloVe and fastText `.vec` files."""

import codecs
import re
from collections.abc import Iterator
from itertools import chain, takewhile
from typing import BinaryIO

import numpy as np

from mtplug.entailment.arrays import Floats
from mtplug.entailment.number_rows import parse_rows
from mtplug.entailment.vectors import Vectors, frequencies_from_order
from mtplug.errors import InputError
from mtplug.files import BLOCK_BYTES, MAX_LINE_BYTES, StrPath, open_input

MAX_WIDTH = 20_000
_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,12})[ \t\r]*\n")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_NUMBER = re.compile(rb"[-+]?(?:(?:\d+[.,]?\d*|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.I)
_FORMATS = "give word2vec, GloVe or fastText .vec vectors: on each line a word, then its numbers"

_Part = tuple[list[bytes], Floats]


def _numbers_at_end(fields: list[bytes]) -> int:
    return sum(1 for _ in takewhile(_NUMBER.fullmatch, reversed(fields[1:])))


def _irregular_row(line: bytes, width: int, path: StrPath, number: int) -> tuple[bytes, Floats]:
    """Read a row whose word holds spaces, as some of GloVe's do, or say what is wrong with it."""
    fields = line.split()
    word = fields[0].decode(errors="replace")[:40]
    found = _numbers_at_end(fields)
    if b"\r" in line.strip():
        problem = "lines end in a carriage return alone, where a line feed belongs"
    elif found < width == len(fields) - 1:
        problem = f"{fields[-found - 1].decode(errors='replace')[:40]!r} is not a number"
    elif found != width:
        problem = f"the vectors are ragged: {word!r} has {found} values, not {width}"
    elif any(b"," in field for field in fields[-width:]):
        problem = f"the vector of {word!r} has decimal commas where points belong"
    else:
        values = np.array([float(field) for field in fields[-width:]])
        if (abs(values) <= np.finfo(np.float32).max).all():
            return b" ".join(fields[:-width]), values.astype(np.float32)
        problem = f"the vector of {word!r} holds a value that is not finite"
    raise InputError(problem, path=path, line=number, remedy="correct or remove the line")


def _text_parts(blocks: Iterator[bytes], width: int, path: StrPath, line: int) -> Iterator[_Part]:
    for block in blocks:
        ended = block if block.endswith(b"\n") else block + b"\n"
        size = ended.count(b"\n")
        values, spans = np.zeros((size, width), np.float32), np.zeros((size, 2), np.int64)
        counts = parse_rows(np.frombuffer(ended, np.uint8), values, spans)
        words = [ended[start:end] for start, end in spans.tolist()]
        filled = np.flatnonzero(counts >= 0)
        for row in filled[(counts[filled] != width) | ~np.isfinite(values[filled]).all(axis=1)]:
            text = ended[spans[row, 0] : ended.index(b"\n", spans[row, 0])]
            words[row], values[row] = _irregular_row(text, width, path, line + int(row))
        line += size
        yield [words[row] for row in filled], values[filled]


def _binary_parts(blocks: Iterator[bytes], width: int, path: StrPath) -> Iterator[_Part]:
    data = b""
    for block in blocks:
        data, at, words, rows = data + block, 0, [], []
        while 0 <= (space := data.find(b" ", at)) < len(data) - 4 * width:
            words.append(data[at:space].lstrip(b"\n"))
            at = space + 1 + 4 * width
            rows.append(data[space + 1 : at])
        data, values = data[at:], np.frombuffer(b"".join(rows), "<f4").reshape(-1, width)
        for row in np.flatnonzero(~np.isfinite(values).all(axis=1)):
            word = words[row].decode(errors="replace")[:40]
            raise InputError(f"the vector of {word!r} holds a value that is not finite", path=path)
        yield words, values


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    while block := stream.read(BLOCK_BYTES):
        yield block + stream.readline(MAX_LINE_BYTES)


def _open_parts(stream: BinaryIO, path: StrPath) -> tuple[int | None, Iterator[_Part]]:
    """The number of words that the header promises, if there is one, and the rows."""
    blocks = _blocks(stream)
    first = next(blocks, b"").removeprefix(codecs.BOM_UTF8)
    promised, line = None, 1
    if header := _HEADER.match(first):
        promised, width, first = int(header[1]), int(header[2]), first[header.end() :]
        line += header[0].count(b"\n")
    else:
        width = _numbers_at_end(first.lstrip().partition(b"\n")[0].split())
    if not width:
        raise InputError("it does not start with a word vector", path=path, remedy=_FORMATS)
    if width > MAX_WIDTH:
        raise InputError(f"vectors of {width} values pass the limit of {MAX_WIDTH}", path=path)
    sample = first[: 8 * width + 200].decode(errors="replace")[:-1]
    is_text = _numbers_at_end(first.lstrip().partition(b"\n")[0].split()) == width
    if header and not is_text and _NOT_TEXT.search(sample):
        return promised, _binary_parts(chain([first], blocks), width, path)
    return promised, _text_parts(chain([first], blocks), width, path, line)


def read_vectors(path: StrPath, *, max_words: int | None = None) -> Vectors:
    """Read the first `max_words` dense vectors of a file, telling its format by its content."""
    words: list[bytes] = []
    parts = []
    with open_input(path, label="Reading vectors") as stream:
        promised, reader = _open_parts(stream, path)
        for more, values in reader:
            words += more
            parts.append(values)
            if max_words and len(words) > max_words:
                break
        else:
            if not words or promised not in (None, len(words)):
                raise InputError(
                    f"its header promises {promised} vectors, but it holds {len(words)}",
                    path=path,
                    remedy="if it is cut off, copy it again; otherwise correct the header",
                )
    # word2vec cuts long words in the middle of a character.
    names = [word.decode(errors="replace") for word in words[:max_words]]
    return Vectors(names, np.concatenate(parts)[:max_words], frequencies_from_order(names))
