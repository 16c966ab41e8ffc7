"""Building the small tables that Moses needs for one batch of sentences."""

import sqlite3
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from isal.igzip_lib import IsalError

from mtplug.moses.config.components import Component, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.weights import read_weights
from mtplug.moses.table.batch import RowError
from mtplug.moses.tokens import Factors, split_tokens
from mtplug.support.errors import InputError
from mtplug.translation.engine.columns import Columns
from mtplug.translation.engine.decoder import is_chart, takes_xml
from mtplug.translation.engine.index import BARS, IndexedTable, factors_of_table, open_index
from mtplug.translation.engine.sentences import Sentence
from mtplug.translation.engine.ties import untie
from mtplug.translation.system import COPY_AGAIN, INDEX, System, factors_of

if TYPE_CHECKING:
    from mtplug.context.rows import Rescorer
    from mtplug.context.stage import Found, Lookup

    Rescorers = Sequence[Rescorer | None]

INPUT = "input.txt"


@dataclass(frozen=True)
class _Table:
    component: Component
    index: IndexedTable


class Rows(NamedTuple):
    """A batch's input and tables, and the context stage's rescorer for each sentence, if any."""

    input: bytes
    tables: list[bytes]
    rescorers: "Rescorers"


class RowBuilder:
    """Writes a batch's input and tables under the names that the system's moses.ini gives them."""

    def __init__(self, folder: Path, system: System, config: MosesConfig, columns: Columns) -> None:
        self._system, self._columns, self._path = system, columns, folder / INDEX
        with self._blaming_the_index():
            self._store, self._lock = open_index(self._path), threading.Lock()
        components = read_components(config)
        self._tables = [
            _Table(components[name], IndexedTable(self._store, name)) for name in system.indexed
        ]
        self._is_chart = is_chart(config)
        self._longest = int(config.value("max-phrase-length", "0")) or None
        # Here moses2 has no use for word alignments or counts.
        self._bare = system.program == "moses2" and not (self._is_chart or takes_xml(config))
        self._input_factors = [int(line.content) for line in config.lines("input-factors")] or [0]

    def close(self) -> None:
        self._store.close()

    @contextmanager
    def _blaming_the_index(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, IsalError) as error:  # type: ignore[misc]  # isal mistypes it.
            problem = f"the index is damaged ({error})"
            raise InputError(problem, path=self._path, remedy=COPY_AGAIN) from error
        except RowError as error:
            problem, remedy = f"in the model's phrase table, {error.problem}", error.remedy
            raise InputError(problem, path=self._path, remedy=remedy) from None

    def build(self, sentences: Sequence[Sentence]) -> Rows:
        words, rescorers = [sentence.words for sentence in sentences], []
        with self._lock, self._blaming_the_index():
            if stage := self._columns.stage:
                texts = [each.text for each in sentences]
                made = stage.build(texts, self._lookup(sentences), self._longest)
                words, rescorers = list(map(split_tokens, made.input)), made.rescorers
                tables = [made.table, made.reordering]
            else:
                tables = self._plain(sentences)
        lines = map(Sentence.marked_up, sentences, words)
        return Rows("".join(f"{line}\n" for line in lines).encode(), tables, rescorers)

    def write(self, rows: Rows, config: MosesConfig, folder: Path) -> None:
        """Write a batch for the weights of `config`, on which its ties depend."""
        weights = read_weights(config)
        for table, text in zip(self._tables, rows.tables, strict=False):
            if table.component.is_table:
                with self._blaming_the_index():
                    text = untie(text, table.component.name, weights, bare=self._bare)
            (folder / table.component.get("path")).write_bytes(text)
        (folder / INPUT).write_bytes(rows.input)

    def _plain(self, sentences: Sequence[Sentence]) -> list[bytes]:
        # Tables on the same factors hold the same phrases, so a reordering table needs no search.
        sources: dict[tuple[int, ...], set[bytes]] = {}
        texts = []
        for table in self._tables:
            known = sources.setdefault(factors_of_table(table.component)[0], set())
            own = (
                self._sources(table, sentences) if table.component.is_table or not known else known
            )
            known |= own
            texts.append(self._rows(table, own))
        return texts

    def _lookup(self, sentences: Sequence[Sentence]) -> "Lookup":
        phrases, *reorderings = self._tables
        widened: dict[bytes, bytes] = {}
        if self._columns.static:  # These are far quicker for all the rows at once.
            every = self._rows(phrases, self._sources(phrases, sentences)).splitlines(True)
            by_source = groupby(every, lambda row: row.partition(BARS)[0])
            widened = {source: b"".join(rows) for source, rows in by_source}

        def lookup(phrase: bytes) -> "Found":
            if rows := widened.get(phrase) or phrases.index.rows(phrase):
                return rows, b"".join(table.index.rows(phrase) for table in reorderings)
            return (b"", b"") if phrases.index.has(phrase) else None

        return lookup

    def _sources(self, table: _Table, sentences: Sequence[Sentence]) -> set[bytes]:
        wanted = factors_of_table(table.component)[0]
        sources: set[bytes] = set()
        for sentence in sentences:
            words = [word.encode() for word in sentence.words]
            if self._system.factored:
                places = [self._input_factors.index(factor) for factor in wanted]
                split = (word.split(b"|") for word in words)
                words = [b"|".join(parts[place] for place in places) for parts in split]
            if self._is_chart:
                words = [b"<s>", *words, b"</s>"]
            sources.update(table.index.sources_in(words, rules=self._is_chart))
        return sources

    def _rows(self, table: _Table, sources: Iterable[bytes]) -> bytes:
        """The rows of these phrases in Moses' order, with their static columns."""
        ordered = sorted(sources, key=lambda source: source + b" |||")
        text = b"".join(map(table.index.rows, ordered))
        width = self._system.widened.get(table.component.name)
        if not (text and width and self._columns.static):
            return text
        from mtplug.features.annotation.table import annotate_rows
        from mtplug.moses.table.scanning import scan

        inputs, outputs = factors_of_table(table.component)
        target = Factors().select(outputs)
        batch = scan(
            text,
            width,
            factors=factors_of(self._system.factored).select(inputs),
            target_factors=Factors() if target.text is None else target,
        )
        return annotate_rows(batch, self._columns.static)
