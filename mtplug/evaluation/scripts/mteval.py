"""Scoring as mteval-v13a.pl and mteval-v14.pl do: by system, by document and by segment."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from mtplug.evaluation.inputs.reading import StreamReader
from mtplug.evaluation.inputs.streams import Role, SegmentId, Stream, arrange, require_segments
from mtplug.evaluation.metrics.conventions import Convention
from mtplug.evaluation.metrics.formulas import (
    BLEU_ORDERS,
    NIST_ORDERS,
    ByOrder,
    bleu_orders,
    nist_orders,
)
from mtplug.evaluation.metrics.statistics import Tokenized
from mtplug.io.reading import StrPath
from mtplug.support.arrays import Doubles
from mtplug.support.errors import InputError
from mtplug.support.segments import Segments

ORDERS = 9
METRIC_ORDERS = {"NIST": NIST_ORDERS, "BLEU": BLEU_ORDERS}


@dataclass(frozen=True)
class Evaluation:
    """The statistics of each system, with systems, documents and segments in mteval's order."""

    source: Stream
    references: list[Stream]
    systems: list[Stream]
    ids: list[SegmentId]
    tokens: Tokenized
    statistics: Doubles

    @classmethod
    def of(
        cls, source: StrPath, references: StrPath, systems: StrPath, convention: Convention
    ) -> "Evaluation":
        reader = StreamReader()
        [english] = _read(reader, source, "source")
        theirs, ours = _read(reader, references, "reference"), _read(reader, systems, "output")
        for stream in (*theirs, *ours):
            _check(stream, english)
        ids = sorted(english.ids or (), key=lambda key: (key[0], _natural(key[1])))
        # The source picks the documents to score, but NIST's weights come from all references.
        counted = list(dict.fromkeys([*ids, *(key for one in theirs for key in one.ids or ())]))
        theirs, ours = ([arrange(one, counted) for one in side] for side in (theirs, ours))
        tokens = Tokenized.of(theirs, ours, convention)
        return cls(english, theirs, ours, ids, tokens, tokens.statistics(ORDERS)[: len(ids)])

    def documents(self) -> Iterator[tuple[str, range]]:
        """Each document's id and rows."""
        start = 0
        for document, ids in groupby(self.ids, key=lambda key: key[0]):
            rows = range(start, start + len(list(ids)))
            yield document, rows
            start = rows.stop

    def by_order(self, metric: str, sums: Doubles) -> ByOrder:
        if metric == "NIST":
            return nist_orders(sums)
        return bleu_orders(sums, self.tokens.convention.smoothing)

    def score(self, metric: str, sums: Doubles) -> Doubles:
        """`NIST`, or `BLEU` from 0 to 1."""
        return self.by_order(metric, sums).cumulative[..., METRIC_ORDERS[metric] - 1]

    def matched_ngrams(self, system: int) -> dict[int, list[tuple[float, int, list[str]]]]:
        """For each row, the information, count and words of each n-gram that the system matched."""
        words, joined = list(self.tokens.numbers), Segments.join(self.tokens.references).tokens
        found = defaultdict(list)
        for ngrams, counts, information in self.tokens.matches(ORDERS):
            for index in np.flatnonzero(counts[system]):
                start = ngrams.position[index]
                ngram = [words[token] for token in joined[start : start + ngrams.order]]
                row = ngrams.block.start + int(ngrams.segment[index])
                found[row].append((information[index], counts[system, index], ngram))
        return found


def _natural(segment: str) -> list[int | str]:
    parts = re.split(r"([0-9]{1,18})", segment.lower())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _read(reader: StreamReader, path: StrPath, role: Role) -> list[Stream]:
    streams = reader.read(path, role)
    if streams[0].ids is None:
        raise InputError(
            "this is neither NIST SGML nor XML",
            path=path,
            remedy="for plain text, use mtplug score --like mteval-v13a",
        )
    return sorted(streams, key=lambda stream: stream.name)


def _check(stream: Stream, source: Stream) -> None:
    """The stream must be of the source's set, and have just its segments in its documents."""
    ours, theirs = (one.attributes.get("setid", "") for one in (stream, source))
    if ours != theirs:
        raise InputError(
            f"its setid is {ours!r}, but that of {source.origin} is {theirs!r}",
            path=stream.origin,
            remedy="give files of the same test set",
        )
    require_segments(stream, source)
    documents = {document for document, _ in source.ids or ()}
    require_segments(
        source, arrange(stream, [key for key in stream.ids or () if key[0] in documents])
    )
