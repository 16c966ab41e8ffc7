"""Cutting a table down to the rows that one input can use."""

import heapq
from collections.abc import Iterator, Sequence

#: Moses' default `max-phrase-length`.
LONGEST_PHRASE = 20
_DIRECT_PROBABILITY, _STANDARD_SCORES = 2, 4


def spans(words: Sequence[bytes]) -> Iterator[tuple[int, bytes]]:
    """The start and the text of every run of words that Moses would look up."""
    for start in range(len(words)):
        for end in range(start + 1, min(start + LONGEST_PHRASE, len(words)) + 1):
            yield start, b" ".join(words[start:end])


def likeliest(rows: list[bytes], keep: int) -> list[bytes]:
    """The `keep` rows of highest p(target | source), in their own order.

    All are kept if `keep` is 0, or if the rows lack Moses' four standard scores.
    """
    if not 0 < keep < len(rows):
        return rows
    scores = [row.split(b"|||")[2].split() for row in rows]
    if len(scores[0]) < _STANDARD_SCORES:
        return rows
    direct = [float(own[_DIRECT_PROBABILITY]) for own in scores]
    return [rows[n] for n in sorted(heapq.nlargest(keep, range(len(rows)), direct.__getitem__))]
