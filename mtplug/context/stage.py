"""Making the rows of each sentence.

A static table cannot see the sentence. So each token gets a name of its own, and each usable row
is written again, with new scores, for every place where its source phrase stands.
"""

from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from mtplug.context.models import AnyContextModel, as_context_model, judge_of
from mtplug.context.renaming import renamed
from mtplug.context.rows import Rescorer, Span
from mtplug.io.reading import StrPath
from mtplug.moses.table.filtering import LONGEST_PHRASE
from mtplug.moses.table.new_scores import MAX_VALUE, insert_scores
from mtplug.moses.table.scanning import scan, width_of
from mtplug.moses.tokens import split_tokens
from mtplug.tagging import Tagger

#: A phrase's lines of the phrase and reordering tables, or None if no phrase even begins with it.
Found = tuple[bytes, bytes] | None
Lookup = Callable[[bytes], Found]
#: The phrases that were last used are remembered, up to this size. An entry's own is a guess.
_REMEMBERED_BYTES, _ENTRY_BYTES = 100 << 20, 300


class Made(NamedTuple):
    """Moses' input for some sentences, and the phrase and reordering tables that serve it."""

    input: list[str]
    table: bytes
    reordering: bytes
    #: For each sentence, what scores its whole translations, if the model can.
    rescorers: list[Rescorer | None]


def _size(found: Found) -> int:
    return _ENTRY_BYTES + sum(map(len, found or ()))


class ContextStage:
    """Turns prepared sentences into input and tables for Moses, by a context model.

    One stage serves one phrase table, whose rows it remembers.
    """

    def __init__(self, model: AnyContextModel | StrPath, tagger: Tagger | None = None) -> None:
        self.judge = judge_of(as_context_model(model))
        self.columns, self.start_weights = self.judge.columns, self.judge.start_weights
        self._tagger = tagger or Tagger()
        self._remembered: OrderedDict[bytes, Found] = OrderedDict()
        self._remembered_bytes = 0

    def _found(self, phrase: bytes, lookup: Lookup) -> Found:
        if phrase in self._remembered:
            self._remembered.move_to_end(phrase)
            return self._remembered[phrase]
        found = self._remembered[phrase] = lookup(phrase)
        self._remembered_bytes += _size(found)
        while self._remembered_bytes > _REMEMBERED_BYTES:
            self._remembered_bytes -= _size(self._remembered.popitem(last=False)[1])
        return found

    def _spans(self, words: Sequence[bytes], lookup: Lookup, longest: int) -> Iterator[Span]:
        for start in range(len(words)):
            for end in range(start + 1, min(start + longest, len(words)) + 1):
                if not (found := self._found(b" ".join(words[start:end]), lookup)):
                    break
                if found[0]:
                    yield Span(start, end - start, *found)

    def build(self, sentences: Sequence[str], lookup: Lookup, longest: int | None = None) -> Made:
        inputs, table, reordering, values = [], [], [], []
        rescorers: list[Rescorer | None] = []
        numbers, shared = count(), dict[bytes, bytes]()
        for line, pvs in zip(sentences, self._tagger.tag_lines(sentences), strict=True):
            words = split_tokens(line)
            names = [word.encode(errors="surrogateescape") for word in words]
            found = list(self._spans(names, lookup, longest or LONGEST_PHRASE))
            # Moses copies a word that has no row to itself, so such a word keeps its name.
            named = {span.start for span in found if span.length == 1}
            spans = []
            for span in found:
                if span.start in named or named & {*range(span.start, span.start + span.length)}:
                    spans.append(span)
                else:
                    shared[span.rows] = span.reordering
            rescorers.append(None)
            if spans:
                judged = self.judge.judge(words, pvs, spans)
                for at in named:
                    names[at] = b"&&%x" % next(numbers)
                rows, orientations = renamed(judged, names)
                table.append(rows)
                reordering.append(orientations)
                values.append(judged.values)
                rescorers[-1] = judged.rescorer
            inputs.append(b" ".join(names).decode(errors="surrogateescape"))
        # A phrase of unnamed words is the same everywhere, so it is written once and scores 0.
        values += [np.zeros((rows.count(b"\n"), len(self.columns)), np.float32) for rows in shared]
        if text := b"".join([*table, *shared]):
            columns = np.concatenate(values).clip(-MAX_VALUE, MAX_VALUE)
            text = bytes(insert_scores(scan(text, width_of(text)), columns))
        return Made(inputs, text, b"".join([*reordering, *shared.values()]), rescorers)
