"""A model's phrase and reordering tables on disk, indexed by source phrase.

Tables are sorted, so the index is an SQLite table of compressed pages of neighbouring rows, each
filed under its last source phrase. That is many times smaller and quicker to build than a record
for each phrase.
"""

import sqlite3
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import lru_cache, partial
from itertools import pairwise
from pathlib import Path

from isal import isal_zlib

from mtplug.io.reading import read_blocks
from mtplug.moses.config.components import TEXT_TABLES, Component, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.paths import table_file
from mtplug.moses.table.filtering import likeliest
from mtplug.support.errors import InputError

REORDERING = "LexicalReordering"

_BARS = b" |||"
_PAGE_ROWS = 64
_CACHED_PAGES, _CACHED_PREFIXES = 2_000, 50_000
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


def text_tables(config: MosesConfig) -> list[tuple[Component, Path]]:
    """The text phrase tables and then the text reordering tables, each with its file."""
    components = read_components(config).values()
    return [
        (found, file)
        for kinds in (TEXT_TABLES, (REORDERING,))
        for found in components
        if found.kind in kinds and found.flag("filterable", "true") and (file := table_file(found))
    ]


def factors_of_table(table: Component) -> tuple[tuple[int, ...], ...]:
    """The numbers of its input factors and of its output factors."""
    return table.numbers("input-factor", "0"), table.numbers("output-factor", "0")


def target_of(row: bytes) -> bytes:
    return row.split(b"|||", 2)[1].strip()


def _lines(block: bytes) -> list[bytes]:
    return block.removesuffix(b"\n").split(b"\n")


def _keys(rows: list[bytes]) -> list[bytes]:
    """Each row up to the end of its first `|||`, which is what tables are sorted by."""
    return [row[: row.find(b"|||") + 3] for row in rows]


def build_index(config: MosesConfig, output: Path, keep: int) -> None:
    """Index a model's text tables, with the `keep` likeliest translations a phrase; 0 is all."""
    tables = text_tables(config)
    factors = {factors_of_table(table) for table, _ in tables if table.is_table}
    kept: dict[bytes, set[bytes]] = {}

    def prune_phrases(file: Path, key: bytes, rows: list[bytes]) -> list[bytes]:
        try:
            rows = likeliest(rows, keep)
        except (ValueError, IndexError) as error:
            problem = f"a row for {key.removesuffix(_BARS)[:60]!r} has no valid scores"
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
                yield b" ".join(words) + _BARS, rest

    with closing(sqlite3.connect("")) as scratch:
        scratch.execute("CREATE TABLE rows (key BLOB, rest BLOB)")
        scratch.executemany("INSERT INTO rows VALUES (?, ?)", rows())
        found = scratch.execute("SELECT key, rest FROM rows ORDER BY key, rowid")
        while batch := found.fetchmany(_SORTED_ROWS):
            yield [key + rest for key, rest in batch]


def _whole_phrases(batches: Iterable[list[bytes]]) -> Iterator[tuple[list[bytes], list[bytes]]]:
    """The keys and rows, in batches that end where a source phrase does."""
    keys: list[bytes] = []
    rows: list[bytes] = []
    for batch in batches:
        keys += _keys(batch)
        rows += batch
        # With a blank between the keys, an indented row shows as two blanks too.
        joined = b" " + b" ".join(keys)
        spaced = joined.count(_BARS) == len(keys) and b"  " not in joined and b"\t" not in joined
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


class IndexedTable:
    """One table of an index."""

    def __init__(self, store: sqlite3.Connection, feature: str) -> None:
        self._store, self._feature = store, feature
        self._page = lru_cache(_CACHED_PAGES)(self._read_page)
        self._next_key = lru_cache(_CACHED_PREFIXES)(self._find_next_key)

    def _read_page(self, number: int) -> tuple[list[bytes], list[bytes]]:
        (packed,) = self._store.execute(
            "SELECT rows FROM pages WHERE rowid = ?", [number]
        ).fetchone()
        rows = isal_zlib.decompress(packed).split(b"\n")
        return _keys(rows), rows

    def _page_from(self, key: bytes) -> tuple[list[bytes], list[bytes]]:
        """The keys and rows of the first page that does not end before `key`."""
        query = "SELECT rowid FROM pages WHERE feature = ? AND last >= ? ORDER BY last LIMIT 1"
        found = self._store.execute(query, (self._feature, key)).fetchone()
        return self._page(found[0]) if found else ([], [])

    def _find_next_key(self, start: bytes) -> bytes:
        keys, _ = self._page_from(start)
        return keys[bisect_left(keys, start)] if keys else b""

    def rows(self, source: bytes) -> list[bytes]:
        """The rows of a source phrase, without their line ends."""
        key = source + _BARS
        keys, rows = self._page_from(key)
        return rows[bisect_left(keys, key) : bisect_right(keys, key)]

    def _labels(self, prefix: bytes) -> Iterator[bytes]:
        """The gaps and final labels, such as `[X][X]` and `[X]`, that rules have after `prefix`."""
        start = opening = prefix + b"["
        while (key := self._next_key(start)).startswith(opening):
            label = key[len(prefix) :].partition(b" ")[0]
            yield label
            start = prefix + label + b"!"  # The byte after the blank.

    def sources_in(self, words: Sequence[bytes], *, rules: bool = False) -> Iterator[bytes]:
        """The stretches of a sentence that begin a source phrase, or with `rules` match a rule."""
        pending: list[tuple[bytes, Sequence[int]]] = [(b"", range(len(words)))]
        while pending:
            prefix, places = pending.pop()
            following: dict[bytes, list[int]] = defaultdict(list)
            for place in places:
                if place < len(words):
                    following[words[place]].append(place + 1)
            for label in self._labels(prefix) if rules and places else ():
                following[label] += range(min(places) + 1, len(words) + 1) if b"][" in label else ()
            for token, ends in following.items():
                longer = prefix + token + b" "
                if self._next_key(longer).startswith(longer):
                    yield longer[:-1]
                    pending.append((longer, ends))


def open_index(path: Path) -> sqlite3.Connection:
    """Open an index for reading, from any thread, but from one at a time."""
    address = f"{path.absolute().as_uri()}?immutable=1&mode=ro"
    return sqlite3.connect(address, uri=True, check_same_thread=False)
