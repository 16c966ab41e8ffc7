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


def parse_points(
    points: str, path: StrPath | None = None, line: int | None = None
) -> list[tuple[int, int]]:
    """Read alignment points such as `0-0 1-2`, from a line or from a table row's field."""
    if not _POINTS.fullmatch(points):
        is_giza = points.startswith("# Sentence pair") or "({" in points
        found = "GIZA's format, as in A3.final" if is_giza else repr(points[:60])
        raise InputError(
            f"expected alignment points such as `0-0 1-2`, found {found}",
            path=path,
            line=line,
            remedy="give Moses' symmetrised alignment, such as aligned.grow-diag-final-and",
        )
    numbers = list(map(int, points.replace("-", " ").split()))
    return list(zip(numbers[::2], numbers[1::2], strict=True))


def parse_links(
    points: str, source_length: int, target_length: int, path: StrPath, line: int | None = None
) -> list[tuple[int, int]]:
    """Like `parse_points`, but check each point against the lengths of the two sides."""
    links = parse_points(points, path, line)
    for i, j in links:
        if i < source_length and j < target_length:
            continue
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
