"""A tagged corpus held as word numbers, from which uses are counted and shown."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from itertools import count
from typing import NamedTuple

import numpy as np

from mtplug.io.reading import StrPath, read_blocks
from mtplug.lexicon.sources.examples import is_object
from mtplug.moses.tokeniser import tokenise_english
from mtplug.moses.tokens import unescape
from mtplug.support.arrays import Flags, Ints
from mtplug.support.errors import InputError
from mtplug.support.threads import map_in_order
from mtplug.tagging.matches import KINDS, Matches, line_ranges
from mtplug.tagging.tagger import Tagger
from mtplug.tagging.text.coverage import starts_phrase_table

#: The word that stands between lines, and the number of them that pad each end of the corpus.
LINE_END, MARGIN = "\n", 8
_END_MARK = b"\0"
# `bytes.split` would cut at these, and the tagger does not.
_ODD_BLANKS = bytes.maketrans(_END_MARK + b"\r\v\f", b"????")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")  # A terminal would obey these.
_EXAMPLES = 3
_EXAMPLE_CONTEXT = 12
_BEST_EXAMPLE_LENGTH = 12


class Uses(NamedTuple):
    """The positions in the corpus of some verbs, and of the first and last particle of each."""

    verb: Ints
    first: Ints
    last: Ints

    def select(self, chosen: Ints | Flags) -> "Uses":
        return Uses(self.verb[chosen], self.first[chosen], self.last[chosen])


def group_by(keys: Ints) -> Iterable[tuple[int, Ints]]:
    """Each distinct key, with the places that hold it."""
    order = np.argsort(keys, kind="stable")
    distinct, starts = np.unique(keys[order], return_index=True)
    return zip(distinct.tolist(), np.split(order, starts[1:]), strict=False)


def _tag_block(block: bytes, tagger: Tagger, raw: bool) -> tuple[bytes, Matches]:
    block = block.replace(b"\r\n", b"\n").translate(_ODD_BLANKS).removesuffix(b"\n")
    if raw:
        lines = block.decode(errors="replace").split("\n")
        block = "\n".join(" ".join(tokenise_english(line)) for line in lines).encode()
    return block + b"\n", tagger.find(*line_ranges(block + b"\n"), phrases=False)


class Concordance:
    """`text` holds the corpus as places in `words`, which are in lower case and have no factors.

    `uses` are what the tagger found. `entries` has the place of each in the tagger's lexicon, or -1
    for an unlisted one.
    """

    def __init__(
        self, corpus: StrPath, tagger: Tagger, *, raw: bool = False, threads: int | None = None
    ) -> None:
        self.lexicon = tagger.lexicon
        numbers = defaultdict(count(1).__next__, {_END_MARK: 0})
        pieces, found, size = [np.zeros(MARGIN, np.int32)], [np.zeros((5, 0), np.intp)], MARGIN
        blocks = read_blocks(corpus, label="Counting", keep_bom=False)
        tag = partial(_tag_block, tagger=tagger, raw=raw)
        for block, matches in map_in_order(tag, blocks, threads):
            if size == MARGIN and starts_phrase_table(block):
                remedy = "give the text that it was trained on"
                raise InputError("this is a phrase table", path=corpus, remedy=remedy)
            tokens = block.replace(b"\n", b" " + _END_MARK + b" ").split()
            pieces.append(np.fromiter(map(numbers.__getitem__, tokens), np.int32, len(tokens)))
            origins = size + np.append(0, np.flatnonzero(pieces[-1] == 0) + 1)[matches.unit]
            first = origins + matches.particle
            places = (origins + matches.verb, first, first + matches.particle_count - 1)
            found.append(np.array([*places, matches.entry, matches.kind]))
            size += len(tokens)
        self._tokens = np.concatenate([*pieces, pieces[0]])
        self._line_ends = np.flatnonzero(self._tokens == 0)[MARGIN - 1 :]
        texts = (tagger.factors.text_of(token.decode(errors="replace")) for token in numbers)
        self._spellings = [_CONTROL.sub("?", unescape(text)) for text in texts]
        self._spellings[0] = LINE_END
        folded: dict[str, int] = defaultdict(count().__next__)
        lowered = (spelling.lower().replace("’", "'") for spelling in self._spellings)
        self.text = np.array([folded[word] for word in lowered], np.int32)[self._tokens]
        self.words = list(folded)
        verb, first, last, self.entries, kinds = np.concatenate(found, axis=1)
        self.uses = Uses(verb, first, last)
        self._is_particle = np.zeros(len(self.text), np.bool_)
        self._is_particle[first[kinds != KINDS.index("prepositional")]] = True

    def listed_uses(self) -> dict[str, Uses]:
        """The uses of each entry that has any."""
        return {
            self.lexicon.entries[entry].lemma: self.uses.select(places)
            for entry, places in group_by(self.entries)
            if entry >= 0
        }

    def count_split(self, uses: Uses) -> int:
        """How many particles follow an object: `called it off`, but not `went straight back`."""
        split = uses.select((uses.first > uses.verb + 1) & self._is_particle[uses.first])
        return sum(
            is_object([self.words[word] for word in self.text[verb + 1 : first]])
            for verb, first in zip(split.verb, split.first, strict=True)
        )

    def examples(self, uses: Uses) -> list[tuple[int, str]]:
        """A few different lines with their numbers, neither very short nor long if that can be."""
        lines = np.searchsorted(self._line_ends, uses.verb)
        starts, ends = self._line_ends[lines - 1] + 1, self._line_ends[lines]
        chosen: dict[str, int] = {}
        for at in np.argsort(abs(ends - starts - _BEST_EXAMPLE_LENGTH), kind="stable"):
            start = max(starts[at], uses.verb[at] - _EXAMPLE_CONTEXT)
            end = min(ends[at], uses.last[at] + 1 + _EXAMPLE_CONTEXT)
            shown = " ".join(self._spellings[token] for token in self._tokens[start:end])
            chosen.setdefault(shown, int(lines[at]))
            if len(chosen) == _EXAMPLES:
                break
        return sorted((line, shown) for shown, line in chosen.items())
