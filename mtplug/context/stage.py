"""Making the rows of each sentence.

A static table cannot see the sentence. So each token gets a name of its own, and each usable row
is written again, with new scores, for every place where its source phrase stands.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from mtplug.context.models import AnyContextModel, as_context_model, judge_of
from mtplug.context.rows import PhraseRows, Placed, Rescorer, Span
from mtplug.io.reading import StrPath
from mtplug.moses.table.filtering import LONGEST_PHRASE, likeliest, spans
from mtplug.moses.table.new_scores import MAX_VALUE
from mtplug.moses.tokens import split_tokens
from mtplug.tagging import Tagger

Lookup = Callable[[bytes], tuple[list[bytes], list[bytes]]]
#: So many of the rows that were last used stay parsed.
_REMEMBERED_ROWS = 250_000


class Made(NamedTuple):
    """Moses' input for some sentences, and the phrase and reordering tables that serve it."""

    input: list[str]
    table: bytes
    reordering: bytes
    #: For each sentence, what scores its whole translations, if the model can.
    rescorers: list[Rescorer | None]


def _source_of(placed: Placed, names: Sequence[bytes]) -> bytes:
    return b" ".join(names[placed.start : placed.start + placed.rows.length]) + b" "


def _own_names(
    words: Sequence[bytes], placed: Iterable[Placed], numbers: Iterator[int]
) -> list[bytes]:
    """A new name for each word that has a row to itself. Moses copies the others as they are."""
    known = {each.start for each in placed if each.rows.length == 1}
    return [b"&&%x" % next(numbers) if at in known else word for at, word in enumerate(words)]


def _once_each(
    placed: Iterable[Placed], names: Sequence[bytes], words: Sequence[bytes], seen: set[bytes]
) -> Iterator[Placed]:
    """A phrase of unnamed words is the same everywhere, so it is written once and scores 0."""
    for each in placed:
        if (source := _source_of(each, names)) != _source_of(each, words):
            yield each
        elif source not in seen:
            seen.add(source)
            everything = np.zeros((len(each.rows), each.values.shape[1]), np.float32)
            yield each._replace(chosen=range(len(each.rows)), values=everything)


def _reordering_lines(placed: Placed, source: bytes) -> bytes:
    rows = placed.rows
    lines = [*filter(None, map(rows.orientations.__getitem__, placed.chosen))]
    return source.join([b"", *lines, *rows.other_orientations])


class ContextStage:
    """Turns prepared sentences into input and tables for Moses, by a context model.

    A source phrase keeps its `keep` likeliest rows before they are judged; 0 keeps all. One stage
    serves one phrase table, whose rows it remembers.
    """

    def __init__(
        self,
        model: AnyContextModel | StrPath,
        tagger: Tagger | None = None,
        *,
        keep: int = 0,
    ) -> None:
        self.judge = judge_of(as_context_model(model))
        self.columns, self.start_weights = self.judge.columns, self.judge.start_weights
        self._tagger, self._keep = tagger or Tagger(), keep
        self._remembered: OrderedDict[bytes, PhraseRows] = OrderedDict()
        self._remembered_rows = 0

    def _rows(self, phrase: bytes, lookup: Lookup) -> PhraseRows | None:
        if rows := self._remembered.get(phrase):
            self._remembered.move_to_end(phrase)
            return rows
        lines, reordering = lookup(phrase)
        if not lines:
            return None
        while self._remembered_rows > _REMEMBERED_ROWS:
            self._remembered_rows -= len(self._remembered.popitem(last=False)[1])
        rows = PhraseRows(phrase.count(b" ") + 1, likeliest(lines, self._keep), reordering)
        if len(rows) < len(lines):
            rows.other_orientations = rows.shared_orientations()
        self._remembered[phrase] = rows
        self._remembered_rows += len(rows)
        return rows

    def build(self, sentences: Sequence[str], lookup: Lookup, longest: int | None = None) -> Made:
        """`lookup` gives a source phrase's lines of the phrase and reordering tables."""
        inputs, table, reordering, rescorers = [], [], [], []
        numbers, seen = count(), set[bytes]()
        row_format = b"%s%s" + b" %.4g" * len(self.columns) + b"%s"
        for line, pvs in zip(sentences, self._tagger.tag_lines(sentences), strict=True):
            words = split_tokens(line)
            encoded = [word.encode(errors="surrogateescape") for word in words]
            phrases = spans(encoded, longest or LONGEST_PHRASE)
            found = [Span(at, rows) for at, text in phrases if (rows := self._rows(text, lookup))]
            placed, rescorer = self.judge.place(words, pvs, found)
            rescorers.append(rescorer)
            names = _own_names(encoded, placed, numbers)
            inputs.append(b" ".join(names).decode(errors="surrogateescape"))
            lines = []
            for each in _once_each(placed, names, encoded, seen):
                source, heads, tails = _source_of(each, names), each.rows.heads, each.rows.tails
                scores = np.exp(each.values.clip(-MAX_VALUE, MAX_VALUE)).tolist()
                lines += [
                    row_format % (source, heads[row], *new, tails[row])
                    for row, new in zip(each.chosen, scores, strict=True)
                ]
                reordering.append(_reordering_lines(each, source))
            table.append(b"".join(lines))
        return Made(inputs, b"".join(table), b"".join(reordering), rescorers)
