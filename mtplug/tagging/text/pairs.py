"""Extracting phrasal verbs with their translations from word-aligned text."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.io.writing import text_output, together
from mtplug.moses.alignment import AlignedPair, read_aligned
from mtplug.support.errors import InputError
from mtplug.tagging.matches import KINDS, PhrasalVerb
from mtplug.tagging.tagger import Tagger
from mtplug.tagging.text.streaming import of_kinds, tag_in_step

MAX_TARGET_WORDS = 5


class BilingualPair(NamedTuple):
    """A phrasal verb, its translation, and the alignment points between the two."""

    source: str
    target: str
    points: str


def _translations(sentence: AlignedPair, pvs: list[PhrasalVerb]) -> Iterator[BilingualPair]:
    """The words aligned to each phrasal verb, if no word among them translates anything else."""
    targets_of, sources_of = defaultdict(list), defaultdict(set)
    for i, j in sentence.links if pvs else ():
        targets_of[i].append(j)
        sources_of[j].add(i)
    for pv in pvs:
        own = (pv.verb, *pv.particles)
        links = sorted((place, j) for place, i in enumerate(own) for j in targets_of[i])
        if not targets_of[pv.verb]:
            continue
        start, end = min(j for _, j in links), max(j for _, j in links) + 1
        if end - start <= MAX_TARGET_WORDS and all(
            sources_of[j] <= set(own) for j in range(start, end)
        ):
            yield BilingualPair(
                " ".join(sentence.source[i] for i in own),
                " ".join(sentence.target[start:end]),
                " ".join(f"{i}-{j - start}" for i, j in links),
            )


def find_pairs(
    source: StrPath,
    target: StrPath,
    alignment: StrPath,
    *,
    tagger: Tagger | None = None,
    kinds: Collection[str] = KINDS,
) -> Iterator[BilingualPair]:
    """Yield a pair for each phrasal verb that the alignment gives a clean translation."""
    sentences, ahead = tee(read_aligned(source, target, alignment, label="Extracting"))
    tagged = tag_in_step((" ".join(pair.source) for pair in ahead), tagger or Tagger(), source)
    for sentence, pvs in zip(sentences, tagged, strict=True):
        yield from _translations(sentence, of_kinds(pvs, kinds))


@guarded
def extract_pairs(
    source: StrPath,
    target: StrPath,
    alignment: StrPath,
    source_output: StrPath,
    target_output: StrPath,
    alignment_output: StrPath | None = None,
    *,
    tagger: Tagger | None = None,
    kinds: Collection[str] = KINDS,
    min_count: int | None = None,
) -> int:
    """Write each phrasal verb and its aligned translation as parallel text, and count them.

    Every occurrence is written, or with `min_count` each pair that occurs so often, once.
    """
    outputs = [path for path in (source_output, target_output, alignment_output) if path]
    if len({Path(path).resolve() for path in outputs}) < len(outputs):
        raise InputError("two of the outputs are the same file", remedy="give each its own name")
    counts: Counter[tuple[str, str]] = Counter()
    written = 0
    with together(), ExitStack() as stack:
        streams = [stack.enter_context(text_output(path)) for path in outputs]
        for pair in find_pairs(source, target, alignment, tagger=tagger, kinds=kinds):
            if min_count:
                counts[pair[:2]] += 1
                if counts[pair[:2]] != min_count:
                    continue
            for stream, text in zip(streams, pair, strict=False):
                stream.write(text + "\n")
            written += 1
    return written
