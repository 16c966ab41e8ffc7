"""A model's phrase and reordering tables on disk, indexed by source phrase.

Tables are sorted, so the index is an SQLite table of compressed pages of neighbouring rows, each
filed under its last source phrase. That is many times smaller and quicker to build than a record
for each phrase.
"""

import sqlite3
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

from isal import isal_zlib

from mtplug.moses.config.components import TEXT_TABLES, Component, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.paths import table_file

REORDERING = "LexicalReordering"

BARS = b" |||"
_CACHED_PAGES, _CACHED_PREFIXES = 2_000, 50_000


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


class IndexedTable:
    """One table of an index."""

    def __init__(self, store: sqlite3.Connection, feature: str) -> None:
        self._store, self._feature = store, feature
        self._page = lru_cache(_CACHED_PAGES)(self._read_page)
        #: Whether any source phrase is these words, or begins with them.
        self.has = lru_cache(_CACHED_PREFIXES)(self._has)

    def _read_page(self, number: int) -> bytes:
        """A page with a line feed before and after each row."""
        query = "SELECT rows FROM pages WHERE rowid = ?"
        return b"\n%s\n" % isal_zlib.decompress(self._store.execute(query, [number]).fetchone()[0])

    def _page_from(self, key: bytes) -> bytes:
        """The first page that does not end before `key`."""
        query = "SELECT rowid FROM pages WHERE feature = ? AND last >= ? ORDER BY last LIMIT 1"
        found = self._store.execute(query, (self._feature, key)).fetchone()
        return self._page(found[0]) if found else b""

    def _next_row(self, start: bytes) -> bytes:
        rows = self._page_from(start).split(b"\n")[1:-1]
        return rows[bisect_left(rows, start)] if rows else b""

    def _has(self, words: bytes) -> bool:
        return b"\n%s " % words in self._page_from(words + b" ")

    def rows(self, source: bytes) -> bytes:
        """The lines of a source phrase."""
        page, opening = self._page_from(source + BARS), b"\n" + source + BARS
        if (first := page.find(opening)) < 0:
            return b""
        return page[first + 1 : page.index(b"\n", page.rindex(opening) + 1) + 1]

    def _labels(self, prefix: bytes) -> Iterator[bytes]:
        """The gaps and final labels, such as `[X][X]` and `[X]`, that rules have after `prefix`."""
        start = opening = prefix + b"["
        while (row := self._next_row(start)).startswith(opening):
            label = row[len(prefix) :].partition(b" ")[0]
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
                if self.has(longer := prefix + token):
                    yield longer
                    pending.append((longer + b" ", ends))


def open_index(path: Path) -> sqlite3.Connection:
    """Open an index for reading, from any thread, but from one at a time."""
    address = f"{path.absolute().as_uri()}?immutable=1&mode=ro"
    return sqlite3.connect(address, uri=True, check_same_thread=False)
