"""Cutting a table down to the rows that one text can use."""

import heapq
import io
import re
from collections.abc import Collection, Iterable, Iterator
from itertools import chain, groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from mtplug.io.reading import without_bom
from mtplug.moses.table.scanning import field_end, line_end, most_lines
from mtplug.support.arrays import Offsets
from mtplug.support.hashing import NO_BYTES, with_byte
from mtplug.support.kernels import loop

#: Moses' default `max-phrase-length`.
LONGEST_PHRASE = 20
DIRECT_PROBABILITY, STANDARD_SCORES = 2, 4
_NONTERMINAL = re.compile(rb"(?<!\S)\[\S*\](?!\S)")
_SPACE, _CLOSING_BRACKET = b" ]"
#: Stands for the hash of a rule, whose stretches of words are looked up one by one.
_RULE = np.uint64(0)


def split_row(row: bytes) -> list[bytes]:
    """A row's fields without their outer blanks: source, target, scores, and any others."""
    return [field.strip() for field in row.split(b"|||")]


def target_of(row: bytes) -> bytes:
    return row.split(b"|||", 2)[1].strip()


@loop
def _hash_sources(data: NDArray[np.uint8], starts: Offsets, hashes: NDArray[np.uint64]) -> int:
    """Find each run of rows whose sources hash alike, blanks aside. Return their number."""
    runs = start = 0
    while start < len(data):
        end = line_end(data, start)
        code, last = NO_BYTES, _SPACE
        for at in range(start, field_end(data, start, end)):
            if data[at] > _SPACE:
                code, last = with_byte(code, data[at]), data[at]
        code = _RULE if last == _CLOSING_BRACKET else code
        if runs == 0 or code != hashes[runs - 1]:
            starts[runs], hashes[runs] = start, code
            runs += 1
        start = end + 1
    starts[runs] = len(data)
    return runs


def _source_runs(block: bytes) -> tuple[Offsets, NDArray[np.uint64]]:
    data = np.frombuffer(block, np.uint8)
    most = most_lines(data) + 1
    starts, hashes = np.empty(most, np.int64), np.empty(most, np.uint64)
    runs = _hash_sources(data, starts, hashes)
    return starts[: runs + 1], hashes[:runs]


def _candidates(blocks: Iterable[bytes], phrases: Collection[bytes]) -> Iterator[bytes]:
    """The rows that may be usable, going by hashes."""
    wanted = np.sort(np.append(_source_runs(b"\n".join(phrases))[1], _RULE))
    for block in map(without_bom, blocks):
        starts, hashes = _source_runs(block)
        nearest = wanted[wanted.searchsorted(hashes, "right") - 1]
        for run in np.flatnonzero(nearest == hashes).tolist():
            yield from io.BytesIO(block[starts[run] : starts[run + 1]].removesuffix(b"\n") + b"\n")


def usable_rows(
    blocks: Iterable[bytes], phrases: Collection[bytes]
) -> Iterator[tuple[bytes, list[bytes]]]:
    """Each source that is among `phrases`, with its rows, from a table's blocks of whole lines.

    A phrase has one space between its words. A rule is usable if each stretch of its words is.
    """
    by_field = groupby(_candidates(blocks, phrases), lambda row: row[: row.find(b"|||")])
    runs = ((b" ".join(field.split()), rows) for field, rows in by_field)
    for source, same in groupby(runs, itemgetter(0)):
        if source in phrases or (source.endswith(b"]") and _has_stretches(source, phrases)):
            yield source, list(chain.from_iterable(rows for _, rows in same))


def _has_stretches(rule: bytes, phrases: Collection[bytes]) -> bool:
    stretches = map(bytes.strip, _NONTERMINAL.split(rule))
    return all(stretch in phrases for stretch in stretches if stretch)


def likeliest(rows: list[bytes], keep: int) -> list[bytes]:
    """The `keep` rows of highest p(target | source), in their own order.

    All are kept if `keep` is 0, or if the rows lack Moses' four standard scores.
    """
    if not 0 < keep < len(rows):
        return rows
    scores = [row.split(b"|||", 3)[2].split() for row in rows]
    if len(scores[0]) < STANDARD_SCORES:
        return rows
    direct = [float(own[DIRECT_PROBABILITY]) for own in scores]
    return [rows[n] for n in sorted(heapq.nlargest(keep, range(len(rows)), direct.__getitem__))]
