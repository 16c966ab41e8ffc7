"""Word-aligned parallel text."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mtplug.io.reading import StrPath, read_parallel
from mtplug.moses.tokens import split_tokens
from mtplug.support.errors import InputError

_POINTS = re.compile(r"[ \t]*(?:[0-9]{1,9}-[0-9]{1,9}(?:[ \t]+|$))*")


class AlignedPair(NamedTuple):
    """A sentence pair and its links, each (source position, target position) from 0."""

    source: list[str]
    target: list[str]
    links: list[tuple[int, int]]


def parse_links(
    points: str, source_length: int, target_length: int, path: StrPath, line: int
) -> list[tuple[int, int]]:
    """Read a line such as `0-0 1-2`, checking each point against the sentence lengths."""
    if not _POINTS.fullmatch(points):
        raise InputError(
            f"expected alignment points such as `0-0 1-2`, found {points[:60]!r}",
            path=path,
            line=line,
            remedy="give Moses' symmetrised alignment, such as aligned.grow-diag-final-and",
        )
    numbers = list(map(int, points.replace("-", " ").split()))
    sources, targets = numbers[::2], numbers[1::2]
    links = list(zip(sources, targets, strict=True))
    if links and (max(sources) >= source_length or max(targets) >= target_length):
        i, j = next((i, j) for i, j in links if i >= source_length or j >= target_length)
        raise InputError(
            f"the point {i}-{j} lies outside a sentence pair "
            f"of {source_length} and {target_length} tokens",
            path=path,
            line=line,
            remedy="check that the points are source-target and were made from this very text",
        )
    return links


def read_aligned(
    source: StrPath, target: StrPath, alignment: StrPath, *, label: str | None = None
) -> Iterator[AlignedPair]:
    """Yield the sentence pairs of three line-aligned files."""
    lines = read_parallel(source, target, alignment, label=label)
    for number, (source_line, target_line, points) in enumerate(lines, 1):
        words, translation = split_tokens(source_line), split_tokens(target_line)
        links = parse_links(points, len(words), len(translation), alignment, number)
        yield AlignedPair(words, translation, links)
