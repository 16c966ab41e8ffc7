"""Choosing a test set with given numbers of sentences with and without phrasal verbs."""

import heapq
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from hashlib import blake2b
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from mtplug.io.folders import atomic_directory
from mtplug.io.reading import StrPath, read_parallel
from mtplug.io.writing import is_stream, refuse_overwrite, text_output
from mtplug.support.errors import InputError
from mtplug.tagging.matches import KINDS
from mtplug.tagging.tagger import Tagger
from mtplug.tagging.text.streaming import of_kinds, tag_in_step

INDEX_NAME = "selection.tsv"
REST_PREFIX = "rest."


class Selected(NamedTuple):
    """A chosen line: its number from 1, its text in each file, and its phrasal verbs' lemmas."""

    number: int
    texts: tuple[str, ...]
    lemmas: tuple[str, ...]


class _Sample:
    """The distinct sentences with the greatest seeded hashes: a uniform sample in one pass."""

    def __init__(self, size: int, seed: int) -> None:
        self.size, self._seed = size, f"{seed}\n"
        self.heap: list[tuple[bytes, Selected]] = []
        self._held: set[bytes] = set()

    def offer(self, line: Selected) -> None:
        key = blake2b((self._seed + _words(line.texts[0])).encode(), digest_size=16).digest()
        if key not in self._held:
            self._held.add(key)
            heapq.heappush(self.heap, (key, line))
            if len(self.heap) > self.size:
                self._held.remove(heapq.heappop(self.heap)[0])


def _words(line: str) -> str:
    return " ".join(line.split())


def choose_sentences(
    files: Sequence[StrPath],
    with_pv: int,
    without_pv: int,
    *,
    tagger: Tagger | None = None,
    kinds: Collection[str] = KINDS,
    seed: int = 1,
) -> list[Selected]:
    """Sample from line-aligned files, the first English, passing over empty lines and repeats."""
    samples = {"with": _Sample(with_pv, seed), "without": _Sample(without_pv, seed)}
    rows, ahead = tee(read_parallel(*files, label="Selecting"))
    tagged = tag_in_step((row[0] for row in ahead), tagger or Tagger(), files[0])
    for number, (row, pvs) in enumerate(zip(rows, tagged, strict=True), 1):
        lemmas = tuple(pv.lemma for pv in of_kinds(pvs, kinds))
        if all(map(str.strip, row)):
            samples["with" if lemmas else "without"].offer(Selected(number, row, lemmas))
    for name, sample in samples.items():
        if len(sample.heap) < sample.size:
            raise InputError(
                f"{sample.size} sentences {name} a phrasal verb were asked for, "
                f"and the text has only {len(sample.heap)} distinct ones",
                path=files[0],
                remedy="ask for fewer, or give more text",
            )
    return sorted(line for sample in samples.values() for _, line in sample.heap)


def select_sentences(
    files: Sequence[StrPath],
    output: StrPath,
    with_pv: int,
    without_pv: int,
    *,
    rest: bool = False,
    tagger: Tagger | None = None,
    kinds: Collection[str] = KINDS,
    seed: int = 1,
) -> list[Selected]:
    """Write the chosen lines of each file, under its own name, to the folder `output`.

    With `rest`, also write `rest.NAME`: the text without any copy of a chosen sentence.
    """
    names = ["stdin" if path == "-" else Path(path).name for path in files]
    rest_names = [REST_PREFIX + name for name in names if rest]
    written = [*names, *rest_names, INDEX_NAME]
    if len(set(written)) < len(written):
        raise InputError("two of the outputs would share a name", remedy="rename one of the inputs")
    if rest and any(map(is_stream, files)):
        raise InputError("writing the rest reads the text twice", remedy="give files, not pipes")
    for name in written:
        refuse_overwrite(Path(output, name), files)
    chosen = choose_sentences(files, with_pv, without_pv, tagger=tagger, kinds=kinds, seed=seed)
    with atomic_directory(output) as folder:
        _write_parallel(folder, names, (line.texts for line in chosen))
        index = (f"{line.number}\t{', '.join(line.lemmas)}" for line in chosen)
        _write_parallel(folder, [INDEX_NAME], zip(("line\tphrasal_verbs", *index)))
        if rest:
            taken = {_words(line.texts[0]) for line in chosen}
            others = (row for row in read_parallel(*files) if _words(row[0]) not in taken)
            _write_parallel(folder, rest_names, others)
    return chosen


def _write_parallel(folder: Path, names: list[str], rows: Iterable[tuple[str, ...]]) -> None:
    with ExitStack() as stack:
        streams = [stack.enter_context(text_output(folder / name)) for name in names]
        for row in rows:
            for stream, text in zip(streams, row, strict=True):
                stream.write(text + "\n")
