"""Reading word2vec (text and binary), GloVe and fastText `.vec` files."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, takewhile
from typing import BinaryIO

import numpy as np

from mtplug.entailment.learning.vectors import Vectors, frequencies_from_order
from mtplug.io.guard import guarded
from mtplug.io.reading import BLOCK_BYTES, MAX_LINE_BYTES, StrPath, open_input, without_bom
from mtplug.support.arrays import Singles
from mtplug.support.errors import InputError

MAX_WIDTH = 20_000
_HEADER = re.compile(rb"\s*(\d{1,12})[ \t]+(\d{1,12})[ \t\r]*\n")
_NOT_TEXT = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd]")
_NUMBER = re.compile(rb"[-+]?(?:(?:\d+(?:[.,]\d*)?|\.\d+)(?:e[-+]?\d+)?|nan|inf|infinity)", re.I)
# word2vec cuts longer words, even in the middle of a character.
_UNCUT_BYTES = 48
_FORMATS = "give word2vec, GloVe or fastText .vec vectors: on each line a word, then its numbers"

_Part = tuple[list[bytes], Singles]


def _fields(line: bytes) -> list[bytes]:
    """A word and its numbers. Where a tab follows the word, it may be one like `route 66`."""
    word, tab, rest = line.strip().partition(b"\t")
    return [word.strip(), *rest.split()] if tab and b"." not in word else line.split()


def _numbers_at_end(fields: list[bytes]) -> int:
    return sum(1 for _ in takewhile(_NUMBER.fullmatch, reversed(fields[1:])))


def _shown(field: bytes) -> str:
    return repr(field.decode(errors="replace")[:40])


def _irregular_row(line: bytes, width: int, path: StrPath, number: int) -> tuple[bytes, Singles]:
    """Read a row whose word holds spaces, as some of GloVe's do, or say what is wrong with it."""
    fields = _fields(line)
    word, found = _shown(fields[0]), _numbers_at_end(fields)
    # Numbers before the last part of a word mean a spoilt value, or two lines run together.
    spoilt = any(map(_NUMBER.fullmatch, fields[1 : -found - 1]))
    if b"\r" in line.strip():
        problem = "lines end in a carriage return alone, where a line feed belongs"
    elif spoilt or found < width == len(fields) - 1:
        problem = f"{_shown(fields[-found - 1])} is not a number"
    elif found != width:
        problem = f"the vectors are ragged: {word} has {found} values, not {width}"
    elif any(b"," in field for field in fields[-width:]):
        problem = f"the vector of {word} has decimal commas where points belong"
    else:
        values = np.array([float(field) for field in fields[-width:]])
        if (abs(values) <= np.finfo(np.float32).max).all():
            return b" ".join(fields[:-width]), values.astype(np.float32)
        problem = f"the vector of {word} holds a value that is not finite"
    raise InputError(problem, path=path, line=number, remedy="correct or remove the line")


def _regular_rows(lines: list[bytes], width: int) -> _Part | None:
    """The rows, if each is one word and `width` finite numbers."""
    with suppress(ValueError):
        words, numbers = zip(*(line.split(maxsplit=1) for line in lines), strict=True)
        values = np.loadtxt(numbers, np.float32, comments=None, ndmin=2, encoding="ascii")
        if values.shape == (len(words), width) and np.isfinite(values).all():
            return list(words), values
    return None


def _text_parts(blocks: Iterator[bytes], width: int, path: StrPath, line: int) -> Iterator[_Part]:
    for block in blocks:
        lines = {n: text for n, text in enumerate(block.split(b"\n"), line) if text.strip()}
        line += block.count(b"\n")
        if regular := _regular_rows(list(lines.values()), width):
            yield regular
        elif lines:
            rows = [_irregular_row(text, width, path, number) for number, text in lines.items()]
            yield [word for word, _ in rows], np.stack([values for _, values in rows])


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
            problem = f"the vector of {_shown(words[row])} holds a value that is not finite"
            raise InputError(problem, path=path)
        yield words, values
        if len(data) > MAX_LINE_BYTES:
            break
    if data.strip():
        raise InputError(
            f"it ends in a part of a vector: it is cut off, or its vectors are not {width} wide",
            path=path,
            remedy="copy it again, or correct the header",
        )


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    while block := stream.read(BLOCK_BYTES):
        yield block + stream.readline(MAX_LINE_BYTES)


def _open_parts(stream: BinaryIO, path: StrPath) -> tuple[int | None, Iterator[_Part]]:
    """The number of words that the header promises, if there is one, and the rows."""
    blocks = _blocks(stream)
    first = without_bom(next(blocks, b""))
    header = _HEADER.match(first)
    first = first[header.end() if header else 0 :]
    numbers = _numbers_at_end(_fields(first.lstrip().partition(b"\n")[0]))
    promised, width = (int(header[1]), int(header[2])) if header else (None, numbers)
    if not width:
        raise InputError("it does not start with a word vector", path=path, remedy=_FORMATS)
    if width > MAX_WIDTH:
        raise InputError(f"vectors of {width} values pass the limit of {MAX_WIDTH}", path=path)
    sample = first[: 8 * width + 200].decode(errors="replace")[:-1]
    if numbers != width and _NOT_TEXT.search(sample):
        return promised, _binary_parts(chain([first], blocks), width, path)
    line = 1 + (header[0].count(b"\n") if header else 0)
    return promised, _text_parts(chain([first], blocks), width, path, line)


def _decoded(words: list[bytes], path: StrPath) -> list[str]:
    """Vectors of web text have a few broken words. Many mean another encoding."""
    names = [word.decode(errors="replace") for word in words]
    broken = [
        word
        for word, name in zip(words, names, strict=True)
        if "\ufffd" in name and len(word) <= _UNCUT_BYTES and name.encode() != word
    ]
    if len(broken) > len(words) // 100:
        raise InputError(
            f"{len(broken):,} of its words, such as {_shown(broken[0])}, are not valid UTF-8",
            path=path,
            remedy="save or convert the file as UTF-8",
        )
    return names


@guarded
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
            if not words and not promised:
                raise InputError("it holds no vectors", path=path, remedy=_FORMATS)
            # GloVe's -write-header does not count the <unk> that it adds.
            if promised not in (None, len(words), len(words) - (words[-1:] == [b"<unk>"])):
                raise InputError(
                    f"its header promises {promised} vectors, but it holds {len(words)}",
                    path=path,
                    remedy="if it is cut off, copy it again; otherwise correct the header",
                )
    names = _decoded(words[:max_words], path)
    return Vectors(names, np.concatenate(parts)[:max_words], frequencies_from_order(names))
