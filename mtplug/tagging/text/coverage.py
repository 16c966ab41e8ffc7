"""Counting a lexicon's entries, and the verbs it lacks, in a corpus or phrase table."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath, read_blocks
from mtplug.lexicon import PROPERTIES
from mtplug.support.threads import map_in_order
from mtplug.tagging.matches import KINDS, PARTICLE, line_ranges
from mtplug.tagging.tagger import Tagger

_TABLE_ROW = re.compile(rb"(?>.*?\|\|\|).*\|\|\|")
_AFTER_SOURCE = re.compile(rb"\|\|\|.*")


@dataclass
class Survey:
    """Uses by lemma. The `unlisted` ones are particle verbs that the lexicon lacks."""

    is_table: bool = False
    lines: int = 0
    lines_with_entry: int = 0
    listed: Counter[str] = field(default_factory=Counter)
    unlisted: Counter[str] = field(default_factory=Counter)

    def add(self, later: "Survey") -> None:
        """Take in the counts of the lines that follow."""
        self.lines += later.lines
        self.lines_with_entry += later.lines_with_entry
        self.listed.update(later.listed)
        self.unlisted.update(later.unlisted)


def starts_phrase_table(block: bytes) -> bool:
    return bool(_TABLE_ROW.match(block[: 1 << 12].lstrip()))


def _survey_block(block: bytes, tagger: Tagger, is_table: bool) -> Survey:
    if is_table:
        block = _AFTER_SOURCE.sub(b"", block.removesuffix(b"\n") + b"\n")
    data, starts, ends = line_ranges(block)
    found = tagger.find(data, starts, ends, phrases=is_table)
    listed = found.entry >= 0
    part = Survey(is_table, len(starts), len(np.unique(found.unit[listed])))
    for entry, count in Counter(found.entry[listed].tolist()).items():
        part.listed[tagger.lexicon.entries[entry].lemma] = count
    # Only the few lines with an unlisted verb are tagged again, for its lemma.
    units = np.unique(found.unit[~listed & (found.kind == PARTICLE)]).tolist()
    lines = [block[starts[unit] : ends[unit]].decode(errors="replace") for unit in units]
    for use in chain.from_iterable(tagger.tag_batch(lines)):
        if use.kind == KINDS[PARTICLE] and tagger.lexicon.get(use.lemma) is None:
            part.unlisted[use.lemma] += 1
    return part


def survey(source: StrPath, tagger: Tagger, threads: int | None = None) -> Survey:
    """Count the uses in tokenised text or in a table's source side, telling which by content."""
    blocks: Iterator[bytes] = read_blocks(source, label="Counting", keep_bom=False)
    first = next(blocks, b"")
    total = Survey(is_table=starts_phrase_table(first))

    def count(block: bytes) -> Survey:
        return _survey_block(block, tagger, total.is_table)

    for part in map_in_order(count, chain([first] if first else [], blocks), threads):
        total.add(part)
    return total


def commonest(counts: Counter[str]) -> list[tuple[str, int]]:
    """By falling count, and then by lemma."""
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))


@guarded
def lexicon_coverage(
    source: StrPath, tagger: Tagger | None = None, *, top: int = 10, threads: int | None = None
) -> dict[str, Any]:
    """How much of a corpus or table the tagger's lexicon covers, and how much of it is in use.

    A table's phrases are too short to show unlisted verbs, so for a table those counts are None.
    """
    tagger = tagger or Tagger()
    found = survey(source, tagger, threads)
    used = [entry for entry in tagger.lexicon if entry.lemma in found.listed]
    return {
        "input": "table" if found.is_table else "text",
        "lines": found.lines,
        "lines_with_entry": found.lines_with_entry,
        "entries": len(tagger.lexicon),
        "entries_used": len(used),
        "listed_uses": found.listed.total(),
        "unlisted_uses": None if found.is_table else found.unlisted.total(),
        "uses_with_unknown": {
            name: sum(found.listed[e.lemma] for e in used if e.properties[name] is None)
            for name in PROPERTIES
        },
        "commonest_listed": dict(commonest(found.listed)[:top]),
        "commonest_unlisted": None if found.is_table else dict(commonest(found.unlisted)[:top]),
    }
