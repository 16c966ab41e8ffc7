"""Building the index of a model's tables."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from isal import isal_zlib

from mtplug.io.reading import read_blocks
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.table.filtering import likeliest, target_of
from mtplug.moses.table.scanning import compare_bytes, field_end, line_end, most_lines
from mtplug.support.arrays import Bytes, Ints, Offsets
from mtplug.support.errors import InputError
from mtplug.support.kernels import helper, loop
from mtplug.translation.engine.index import BARS, factors_of_table, text_tables

_PAGE_ROWS = 64
_SORTED_ROWS = 10_000
_IRREGULAR = -1
_BAR_BYTES = len("|||")
_SPACE, _TAB = b" \t"
_SCHEMA = """
    PRAGMA page_size = 16384;
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE pages (feature TEXT, last BLOB, rows BLOB);
    CREATE INDEX by_source ON pages (feature, last);
"""

#: Cuts down the rows of a source phrase that has too many.
_Pruner = Callable[[bytes, list[bytes]], list[bytes]]


class _IrregularError(Exception):
    """The table is not sorted and spaced as Moses' training leaves it."""


class _Phrases(NamedTuple):
    """Phrase `n` is `text[starts[n]:starts[n + 1]]`, and begins with row number `rows[n]`."""

    text: bytes
    starts: Offsets
    rows: Ints

    def key(self, phrase: int) -> bytes:
        """The start of the phrase's rows, with the first `|||`."""
        start = self.starts[phrase]
        return self.text[start : self.text.index(BARS, start) + len(BARS)]


@helper
def _is_spaced(data: Bytes, start: int, end: int) -> bool:
    """Whether each word of a source is followed by one space, and nothing else is a blank."""
    wrong, last = False, _SPACE
    for at in range(start, end):
        byte = data[np.uint64(at)]
        wrong, last = wrong | (byte == _TAB) | ((byte == _SPACE) & (last == _SPACE)), byte
    return start < end and last == _SPACE and not wrong


@loop
def _find_phrases(data: Bytes, starts: Offsets, rows: Ints) -> int:
    """Return the number of phrases, or `_IRREGULAR`."""
    count = row = start = last_size = 0
    while start < len(data):
        end = line_end(data, start)
        source_end = field_end(data, start, end)
        if source_end == end:
            return _IRREGULAR
        size = source_end + _BAR_BYTES - start
        order = compare_bytes(data, start, starts[count - 1], min(size, last_size)) if count else 1
        if order:
            if order < 0 or not _is_spaced(data, start, source_end):
                return _IRREGULAR
            starts[count], rows[count], last_size = start, row, size
            count += 1
        row, start = row + 1, end + 1
    starts[count], rows[count] = start, row
    return count


def _phrases_in(text: bytes) -> _Phrases:
    data = np.frombuffer(text, np.uint8)
    starts, rows = np.empty((2, most_lines(data) + 1), np.int64)
    if (count := _find_phrases(data, starts, rows)) == _IRREGULAR:
        raise _IrregularError
    return _Phrases(text, starts[: count + 1], rows[: count + 1])


def _lines(block: bytes) -> list[bytes]:
    return block.removesuffix(b"\n").split(b"\n")


def build_index(config: MosesConfig, output: Path, keep: int) -> None:
    """Index a model's text tables, with the `keep` likeliest translations a phrase; 0 is all."""
    tables = text_tables(config)
    factors = {factors_of_table(table) for table, _ in tables if table.is_table}
    kept: dict[bytes, set[bytes]] = {}

    def prune_phrases(file: Path, key: bytes, rows: list[bytes]) -> list[bytes]:
        try:
            rows = likeliest(rows, keep)
        except (ValueError, IndexError) as error:
            problem = f"a row for {key.removesuffix(BARS)[:60]!r} has no valid scores"
            raise InputError(problem, path=file, remedy="rebuild the table") from error
        kept[key] = set(map(target_of, rows))
        return rows

    def prune_pairs(key: bytes, rows: list[bytes]) -> list[bytes]:
        return [row for row in rows if key not in kept or target_of(row) in kept[key]]

    with closing(sqlite3.connect(output)) as store:
        store.executescript(_SCHEMA)
        for table, file in tables:
            if table.is_table:
                _add_table(store, table.name, file, keep, partial(prune_phrases, file))
            else:
                # With several phrase tables, a pair that one dropped may live on in another.
                alone = sum(other.is_table for other, _ in tables) == 1
                follows = alone and factors == {factors_of_table(table)}
                _add_table(store, table.name, file, keep if follows else 0, prune_pairs)
        store.commit()
        if not store.execute("SELECT 1 FROM pages").fetchone():
            remedy = "train the model again, and read what Moses' training prints"
            raise InputError("the table has no rows", path=tables[0][1], remedy=remedy)


def _add_table(store: sqlite3.Connection, name: str, file: Path, keep: int, prune: _Pruner) -> None:
    def add(blocks: Iterable[bytes]) -> None:
        pages = ((name, *page) for page in _pages(_whole_phrases(blocks), keep, prune))
        store.executemany("INSERT INTO pages VALUES (?, ?, ?)", pages)

    try:
        add(read_blocks(file, label="Indexing", keep_bom=False))
    except _IrregularError:
        store.execute("DELETE FROM pages WHERE feature = ?", [name])
        add(_regular_rows(file))


def _regular_rows(file: Path) -> Iterator[bytes]:
    """Blocks of the rows with single blanks in their source, sorted on disk."""

    def rows() -> Iterator[tuple[bytes, bytes]]:
        lines = (line for block in read_blocks(file, keep_bom=False) for line in _lines(block))
        for number, line in enumerate(lines, 1):
            source, bars, rest = line.partition(b"|||")
            if words := source.split():
                if not bars:
                    remedy = "give a text table, with ||| between its fields"
                    raise InputError("this is no row", path=file, line=number, remedy=remedy)
                yield b" ".join(words) + BARS, rest

    with closing(sqlite3.connect("")) as scratch:
        scratch.execute("CREATE TABLE rows (key BLOB, rest BLOB)")
        scratch.executemany("INSERT INTO rows VALUES (?, ?)", rows())
        found = scratch.execute("SELECT key, rest FROM rows ORDER BY key, rowid")
        while batch := found.fetchmany(_SORTED_ROWS):
            yield b"".join(key + rest + b"\n" for key, rest in batch)


def _whole_phrases(blocks: Iterable[bytes]) -> Iterator[_Phrases]:
    """Each block's last phrase waits for the next block, in which it may go on."""
    waiting = b""
    for block in filter(None, blocks):
        text, starts, rows = _phrases_in(waiting + block)
        waiting = text[starts[-2] :].removesuffix(b"\n") + b"\n"
        yield _Phrases(text, starts[:-1], rows[:-1])
    yield _phrases_in(waiting)


def _pruned(phrases: _Phrases, keep: int, prune: _Pruner) -> _Phrases:
    text, starts, rows = phrases
    parts, done = [], 0
    for long in np.flatnonzero(np.diff(rows) > keep).tolist():
        kept = prune(phrases.key(long), _lines(text[starts[long] : starts[long + 1]]))
        parts += [text[done : starts[long]], b"\n".join([*kept, b""])]
        done = starts[long + 1]
    return _phrases_in(b"".join([*parts, text[done : starts[-1]]])) if parts else phrases


def _pages(batches: Iterable[_Phrases], keep: int, prune: _Pruner) -> Iterator[tuple[bytes, bytes]]:
    for batch in batches:
        text, starts, rows = phrases = _pruned(batch, keep, prune) if keep else batch
        ends = rows.searchsorted(np.arange(_PAGE_ROWS, rows[-1], _PAGE_ROWS), "right").tolist()
        for first, end in pairwise(sorted({0, *ends, len(rows) - 1})):
            yield phrases.key(end - 1), isal_zlib.compress(text[starts[first] : starts[end] - 1], 1)
