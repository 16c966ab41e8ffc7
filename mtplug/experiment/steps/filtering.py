"""Cutting a model down to the rows that one input can use."""

import io
import re
from collections.abc import Iterator
from functools import cache, partial
from itertools import chain, groupby
from pathlib import Path

from mtplug.experiment.steps.model import REORDERING, read_model, text_tables, write_model
from mtplug.experiment.steps.text import SOURCE
from mtplug.io.reading import read_blocks
from mtplug.io.writing import atomic_output
from mtplug.moses.config.components import Component
from mtplug.moses.table.filtering import likeliest, spans
from mtplug.support.errors import InputError

_NONTERMINAL = re.compile(rb"(?<!\S)\[\S*\](?!\S)")

Pair = tuple[bytes, bytes]


def phrases_of(text: Path, factors: tuple[int, ...]) -> set[bytes]:
    """Every run of tokens in a text, reduced to these factors."""
    phrases = {b""}
    for line in text.read_bytes().split(b"\n"):
        tokens = (token.split(b"|") for token in line.split())
        words = [b"<s>", *(b"|".join(parts[n] for n in factors) for parts in tokens), b"</s>"]
        phrases.update(phrase for _, phrase in spans(words))
    return phrases


def usable_rows(table: Path, phrases: set[bytes]) -> Iterator[list[bytes]]:
    """The rows of each source phrase that occurs, or of each rule whose stretches of words do."""
    lines = chain.from_iterable(map(io.BytesIO, read_blocks(table)))
    for field, rows in groupby(lines, lambda row: row[: row.find(b"|||")]):
        source = b" ".join(field.split())
        if source in phrases or (
            source.endswith(b"]")
            and all(part.strip() in phrases for part in _NONTERMINAL.split(source))
        ):
            yield list(rows)


def pair_of(row: bytes) -> Pair:
    source, target, _ = row.split(b"|||", 2)
    return source.strip(), target.strip()


def factors_of_table(table: Component) -> tuple[tuple[int, ...], ...]:
    return table.numbers("input-factor", "0"), table.numbers("output-factor", "0")


def filter_model(folder: Path, model: Path, text: Path, keep: int) -> None:
    """Filter the phrase and reordering tables, keeping `keep` translations a phrase; 0 is all."""
    config = read_model(model)
    tables = text_tables(config)
    pairs: set[Pair] = set()
    phrases = cache(partial(phrases_of, text / SOURCE))
    for number, (table, file) in enumerate([*tables, *text_tables(config, (REORDERING,))]):
        if table.get("filterable") == "false":
            continue
        factors = factors_of_table(table)
        follows_pairs = not table.is_table and "-fe" in table.get("type")
        follows_pairs &= all(factors_of_table(other) == factors for other, _ in tables)
        # The file keeps its name, by which glue and transliteration tables are known.
        output = folder.absolute() / f"{number}.{file.name.removesuffix('.gz')}"
        with atomic_output(output) as stream:
            for rows in usable_rows(file, phrases(factors[0])):
                try:
                    if table.is_table:
                        rows = likeliest(rows, keep)
                        pairs.update(map(pair_of, rows))
                    elif follows_pairs:
                        rows = [row for row in rows if pair_of(row) in pairs]
                except (ValueError, IndexError) as error:
                    problem = f"a row for {rows[0].partition(b'|||')[0][:60]!r} has no valid scores"
                    raise InputError(problem, path=file, remedy="rebuild the table") from error
                stream.writelines(rows)
        table.set("path", str(output))
    write_model(folder, config)
