"""Choosing a test set with given numbers of sentences with and without phrasal verbs."""

import heapq
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from contextlib import ExitStack
from hashlib import blake2b
from itertools import tee
from pathlib import Path
from typing import NamedTuple

from mtplug.io.folders import atomic_directory
from mtplug.io.guard import guarded, record_input
from mtplug.io.reading import StrPath, read_parallel
from mtplug.io.writing import is_stream, text_output
from mtplug.moses.tokens import Factors, split_tokens, unescape
from mtplug.support.errors import InputError
from mtplug.tagging.matches import KINDS
from mtplug.tagging.tagger import Tagger
from mtplug.tagging.text.streaming import of_kinds, tag_in_step

INDEX_NAME = "selection.tsv"
REST_PREFIX = "rest."
# Tokenisers and Moses' normaliser make these differences vanish.
_PLAIN_MARKS = str.maketrans("‘’‚`´“”„«»–—‐", "'''''\"\"\"\"\"---", "\u00ad\u200b\ufeff")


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

    def offer(self, line: Selected, essence: str) -> None:
        key = blake2b((self._seed + essence).encode(), digest_size=16).digest()
        if key not in self._held:
            self._held.add(key)
            heapq.heappush(self.heap, (key, line))
            if len(self.heap) > self.size:
                self._held.remove(heapq.heappop(self.heap)[0])


def _essence(line: str, factors: Factors) -> str:
    """What copies of a sentence share, whatever their case, spacing, escapes and quotes."""
    if factors != Factors():
        line = " ".join(map(factors.text_of, split_tokens(line)))
    text = unescape(line).casefold()
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text.translate(_PLAIN_MARKS))
    return "".join(text.split()).replace("``", '"').replace("''", '"')


def _choose(
    files: Sequence[StrPath],
    with_pv: int,
    without_pv: int,
    tagger: Tagger,
    kinds: Collection[str],
    seed: int,
) -> list[Selected]:
    """Sample from line-aligned files, the first English, passing over empty lines and repeats."""
    samples = {"with": _Sample(with_pv, seed), "without": _Sample(without_pv, seed)}
    rows, ahead = tee(read_parallel(*files, label="Selecting"))
    tagged = tag_in_step((row[0] for row in ahead), tagger, files[0])
    for number, (row, pvs) in enumerate(zip(rows, tagged, strict=True), 1):
        lemmas = tuple(pv.lemma for pv in of_kinds(pvs, kinds))
        if all(map(str.strip, row)):
            sample = samples["with" if lemmas else "without"]
            sample.offer(Selected(number, row, lemmas), _essence(row[0], tagger.factors))
    for name, sample in samples.items():
        if len(sample.heap) < sample.size:
            raise InputError(
                f"{sample.size} sentences {name} a phrasal verb were asked for, "
                f"and the text has only {len(sample.heap)} distinct ones",
                path=files[0],
                remedy="ask for fewer, or give more text",
            )
    return sorted(line for sample in samples.values() for _, line in sample.heap)


@guarded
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
    """Sample a test set with and without phrasal verbs, and write it to the folder `output`.

    Each file keeps its name. With `rest`, also write `rest.NAME`: the text without any copy of
    a chosen sentence, in whatever case or tokenisation.
    """
    names = ["stdin" if path == "-" else Path(path).name for path in files]
    rest_names = [REST_PREFIX + name for name in names if rest]
    written = [*names, *rest_names, INDEX_NAME]
    if len(set(written)) < len(written):
        raise InputError("two of the outputs would share a name", remedy="rename one of the inputs")
    if rest and any(map(is_stream, files)):
        raise InputError("writing the rest reads the text twice", remedy="give files, not pipes")
    tagger = tagger or Tagger()
    record_input(*files)
    with atomic_directory(output, written) as folder:
        chosen = _choose(files, with_pv, without_pv, tagger, kinds, seed)
        _write_parallel(folder, names, (line.texts for line in chosen))
        index = (f"{line.number}\t{', '.join(line.lemmas)}" for line in chosen)
        _write_parallel(folder, [INDEX_NAME], zip(("line\tphrasal_verbs", *index)))
        if rest:
            taken = {_essence(line.texts[0], tagger.factors) for line in chosen}
            rows = read_parallel(*files)
            others = (row for row in rows if _essence(row[0], tagger.factors) not in taken)
            _write_parallel(folder, rest_names, others)
    return chosen


def _write_parallel(folder: Path, names: list[str], rows: Iterable[tuple[str, ...]]) -> None:
    with ExitStack() as stack:
        streams = [stack.enter_context(text_output(folder / name)) for name in names]
        for row in rows:
            for stream, text in zip(streams, row, strict=True):
                stream.write(text + "\n")
