"""The word-aligned text that a context model learns from, with its phrasal verbs."""

from collections.abc import Iterator
from itertools import tee

from mtplug.io.reading import StrPath
from mtplug.moses.alignment import AlignedPair, read_aligned
from mtplug.support.errors import InputError
from mtplug.tagging import PhrasalVerb, Tagger

MAX_TOKENS = 200_000_000
Tagged = Iterator[tuple[AlignedPair, list[PhrasalVerb]]]


def read_tagged(
    source: StrPath, target: StrPath, alignment: StrPath, tagger: Tagger | None
) -> Tagged:
    """Yield each pair with its phrasal verbs, of which there are none without a tagger."""
    pairs, ahead = tee(_checked(source, target, alignment))
    lines = (" ".join(pair.source) for pair in ahead)
    yield from zip(pairs, tagger.tag_lines(lines) if tagger else ([] for _ in lines), strict=True)


def _checked(source: StrPath, target: StrPath, alignment: StrPath) -> Iterator[AlignedPair]:
    tokens = links = 0
    for number, pair in enumerate(read_aligned(source, target, alignment, label="Reading"), 1):
        tokens, links = tokens + len(pair.source), links + len(pair.links)
        if tokens > MAX_TOKENS:
            problem = f"the text is longer than the limit of {MAX_TOKENS:,} tokens"
            raise InputError(problem, path=source, line=number, remedy="train on a part of it")
        for path, words in ((source, pair.source), (target, pair.target)):
            if words and all("|" in word.strip("|") for word in words):
                remedy = "give the words alone"
                raise InputError("its tokens have factors", path=path, line=number, remedy=remedy)
        yield pair
    if not links:
        raise InputError("it has no alignment points", path=alignment, remedy="check the file")
