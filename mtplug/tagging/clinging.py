"""Reading past punctuation that clings to words, in sentences that nobody has tokenised.

The tagger sees such a sentence tokenised, and its positions are then put back to those of the
blank-separated tokens that the caller gave.
"""

import re
from collections.abc import Container
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.moses.tokeniser import tokenise_english
from mtplug.moses.tokens import escape, unescape
from mtplug.support.arrays import Bytes, Offsets
from mtplug.tagging.matcher import Matcher
from mtplug.tagging.matches import Candidates

# A mark with no blank on one side of it, unless it ends one of Moses' escapes. The two bytes
# above ASCII start typographic quotation marks, dashes and the like.
_CLINGING = re.compile(
    rb"""[!"'()*,./:;<>?\[\]{}~\xe2\xc2-]
         (?: (?<=[^ \t\r\n].) | (?=[^ \t\r\n]) )
         (?<!&apos;) (?<!&quot;) (?<!&amp;) (?: (?<!-) | (?=-) )""",
    re.VERBOSE,
)


class Loosened(NamedTuple):
    """Ranges in which no punctuation clings, and where their tokens stood before."""

    ranges: tuple[Bytes, Offsets, Offsets]
    positions: Offsets  # the old position of each token of each changed unit
    starts: Offsets  # by unit: where its `positions` start, or -1 if it is unchanged

    def restore(self, candidates: Candidates) -> NDArray[np.bool_]:
        """Make the candidates count the original tokens. Tell which have a token for each word."""
        starts = self.starts[candidates["unit"]]
        rows = np.flatnonzero(starts >= 0)
        origins = candidates["origin"][rows]
        shift = starts[rows] - origins
        verb, first = candidates["verb"][rows] + shift, candidates["first"][rows] + shift
        further = candidates["length"][rows] - 1
        verb, first, last = self.positions[[verb, first, first + further]]
        candidates["verb"][rows], candidates["first"][rows] = origins + verb, origins + first
        is_sound = np.ones(len(candidates), np.bool_)
        is_sound[rows] = (verb < first) & (last - first == further)
        return is_sound


class _Pieces(dict[bytes, list[bytes]]):
    """What each token is cut into. Factored tokens and `known` words such as `u.s.` stay whole."""

    def __init__(self, known: Container[str], delimiter: str) -> None:
        self._known, self._delimiter = known, delimiter

    def __missing__(self, token: bytes) -> list[bytes]:
        pieces = [token]
        if _CLINGING.search(token):
            text = token.decode(errors="replace")
            if self._delimiter not in text and text.lower() not in self._known:
                cut = tokenise_english(unescape(text))
                pieces = [escape(piece).encode() for piece in cut] or pieces
        self[token] = pieces
        return pieces


def loosen(data: Bytes, starts: Offsets, ends: Offsets, matcher: Matcher) -> Loosened | None:
    """Tokenise the units that need it, if any do."""
    content = data.data
    pieces_of = _Pieces(matcher.vocabulary.numbers, matcher.factors.delimiter)
    texts, positions = [], []
    changed = []
    for unit, (start, end) in enumerate(zip(starts.tolist(), ends.tolist(), strict=True)):
        if _CLINGING.search(content[start:end]):
            text = content[start:end].tobytes()
            tokens = filter(None, text.rstrip(b" \t\r\n").replace(b"\t", b" ").split(b" "))
            pieces = [pieces_of[token] for token in tokens]
            changed.append(unit)
            texts.append(b" ".join(chain.from_iterable(pieces)))
            positions.append([place for place, parts in enumerate(pieces) for _ in parts])
    if not changed:
        return None
    sizes = np.fromiter(map(len, texts), np.int64)
    counts = np.fromiter(map(len, positions), np.int64)
    starts, ends, position_starts = starts.copy(), ends.copy(), np.full(len(starts), -1)
    ends[changed] = len(content) + sizes.cumsum()
    starts[changed] = ends[changed] - sizes
    position_starts[changed] = counts.cumsum() - counts
    ranges = np.frombuffer(b"".join([content, *texts]), np.uint8), starts, ends
    return Loosened(ranges, np.fromiter(chain.from_iterable(positions), np.int64), position_starts)
