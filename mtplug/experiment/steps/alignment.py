"""Word alignment: eflomal in both directions, joined by Moses' grow-diag-final-and."""

import re
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mtplug.experiment.programs import find_aligner, moses, run
from mtplug.experiment.steps.text import ALIGNMENT, SOURCE, TARGET, read_translated, write_lines
from mtplug.io.reading import read_lines, read_parallel
from mtplug.moses.alignment_kernels import NO_FAULT, read_links
from mtplug.support.arrays import Ints
from mtplug.support.errors import MtplugError
from mtplug.tagging.matches import text_ranges

_BATCH_PAIRS = 5000
# eflomal, unlike Moses, splits at every Unicode space.
_OTHER_SPACE = re.compile(r"[^\S ]")


def _links(lines: Sequence[str], sizes: Ints) -> Ints:
    links, faulty = read_links(*text_ranges(lines), sizes[0], sizes[1])
    if faulty != NO_FAULT:
        raise MtplugError(f"the aligner's points {lines[faulty]!r} do not fit their sentences.")
    return links


def symal_records(pairs: Sequence[tuple[str, ...]]) -> bytes:
    """Sources and targets with their forward and reverse points, as symal reads them.

    A record is `1`, and for each side its length, its words, `#` and each word's partner from 1.
    """
    *sides, there, back = zip(*pairs, strict=True)
    sizes = np.array([[line.count(" ") + 1 for line in side] for side in sides])
    forward, reverse = _links(there, sizes), _links(back, sizes)
    # symal ignores the words, but overflows on long ones.
    word, mark = sizes.max() + 1, sizes.max() + 2
    spellings = np.array([b"%d " % number for number in range(word)] + [b"w ", b"# "])
    lengths = 2 * sizes.sum(axis=0) + len("1n#n#")
    starts, cells = lengths.cumsum() - lengths, np.zeros(lengths.sum(), np.int64)
    cells[starts] = 1
    for own, (records, places, partners) in ((sizes[1], forward[[0, 2, 1]]), (sizes[0], reverse)):
        cells[starts + 1], marks = own, starts + own + 2
        cells[np.arange(own.sum()) + (marks - own.cumsum()).repeat(own)] = word
        cells[marks] = mark
        cells[marks[records] + 1 + places] = partners + 1
        starts = marks + own
    return spellings[cells].tobytes().replace(b"\0", b"")


def align(folder: Path, text: Path, factored: bool) -> None:
    with TemporaryDirectory(dir=folder) as scratch:
        source, target, forward, reverse, both, joined = (
            Path(scratch, name) for name in ("src", "tgt", "forward", "reverse", "both", "joined")
        )
        for side, copy in ((SOURCE, source), (TARGET, target)):
            lines = read_translated(text / side, factored)
            write_lines(copy, (_OTHER_SPACE.sub("_", line) for line in lines))
        run(find_aligner(), "-s", source, "-t", target, "-f", forward, "-r", reverse)
        pairs = read_parallel(source, target, forward, reverse)
        with both.open("wb") as stream:
            while batch := list(islice(pairs, _BATCH_PAIRS)):
                stream.write(symal_records(batch))
        heuristic = ["-alignment=grow", "-diagonal=yes", "-final=yes", "-both=yes"]
        run(moses("bin/symal"), *heuristic, stdin=both, stdout=joined)
        # Some versions of symal print the sentences before the points.
        points = (line.rpartition("{##}")[2].strip() for line in read_lines(joined))
        write_lines(folder / ALIGNMENT, points)
