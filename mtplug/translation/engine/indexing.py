"""Building the index of a model's tables."""

import sqlite3
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial
from itertools import pairwise
from pathlib import Path

from isal import isal_zlib

from mtplug.io.reading import read_blocks
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.table.filtering import likeliest, target_of
from mtplug.support.errors import InputError
from mtplug.translation.engine.index import BARS, factors_of_table, text_tables

_PAGE_ROWS = 64
_SORTED_ROWS = 10_000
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
    def add(batches: Iterable[list[bytes]]) -> None:
        pages = ((name, *page) for page in _pages(_whole_phrases(batches), keep, prune))
        store.executemany("INSERT INTO pages VALUES (?, ?, ?)", pages)

    try:
        add(map(_lines, read_blocks(file, label="Indexing", keep_bom=False)))
    except _IrregularError:
        store.execute("DELETE FROM pages WHERE feature = ?", [name])
        add(_regular_rows(file))


def _regular_rows(file: Path) -> Iterator[list[bytes]]:
    """Batches of the rows with single blanks in their source, sorted on disk."""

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
            yield [key + rest for key, rest in batch]


def _whole_phrases(batches: Iterable[list[bytes]]) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """The rows and their keys, up to the first `|||`, in batches that end where a phrase does."""
    keys: list[bytes] = []
    rows: list[bytes] = []
    for batch in batches:
        keys += [row[: row.find(b"|||") + len(b"|||")] for row in batch]
        rows += batch
        # With a blank between the keys, an indented row shows as two blanks too.
        joined = b" " + b" ".join(keys)
        spaced = joined.count(BARS) == len(keys) and b"  " not in joined and b"\t" not in joined
        if not spaced or keys != sorted(keys):
            raise _IrregularError
        last = bisect_left(keys, keys[-1])
        yield keys[:last], rows[:last]
        keys, rows = keys[last:], rows[last:]
    yield keys, rows


def _pages(
    batches: Iterable[tuple[list[bytes], list[bytes]]], keep: int, prune: _Pruner
) -> Iterator[tuple[bytes, bytes]]:
    for keys, rows in batches:
        # A phrase with more than `keep` rows has one at a multiple of `keep`.
        for key in dict.fromkeys(keys[::keep] if keep else ()):
            start, end = bisect_left(keys, key), bisect_right(keys, key)
            if end - start > keep:
                rows[start:end] = pruned = prune(key, rows[start:end])
                keys[start:end] = [key] * len(pruned)
        ends = {bisect_right(keys, key) for key in keys[_PAGE_ROWS::_PAGE_ROWS]}
        for start, end in pairwise(sorted({0, *ends, len(keys)})):
            yield keys[end - 1], isal_zlib.compress(b"\n".join(rows[start:end]), 1)
