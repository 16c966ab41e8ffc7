"""Word alignment: eflomal in both directions, joined by Moses' grow-diag-final-and."""

import re
from itertools import starmap
from pathlib import Path
from tempfile import TemporaryDirectory

from mtplug.experiment.programs import find_aligner, moses, run
from mtplug.experiment.steps.text import ALIGNMENT, SOURCE, TARGET, read_translated, write_lines
from mtplug.io.reading import read_lines, read_parallel

# eflomal, unlike Moses, splits at every Unicode space.
_OTHER_SPACE = re.compile(r"[^\S ]")


def _partners(sentence: str, own: list[str], others: list[str]) -> str:
    partners = ["0"] * (sentence.count(" ") + 1)
    for place, other in zip(own, others, strict=True):
        partners[int(place)] = str(int(other) + 1)
    # symal ignores the words, but overflows on long ones.
    return f"{len(partners)} {'w ' * len(partners)}# {' '.join(partners)}"


def symal_record(source: str, target: str, forward: str, reverse: str) -> str:
    """A pair as symal reads it: for each side its length, words and each word's partner from 1."""
    there, back = forward.replace("-", " ").split(), reverse.replace("-", " ").split()
    sides = _partners(target, there[1::2], there[::2]), _partners(source, back[::2], back[1::2])
    return "\n".join(["1", *sides])


def align(folder: Path, text: Path, factored: bool) -> None:
    with TemporaryDirectory(dir=folder) as scratch:
        source, target, forward, reverse, both, joined = (
            Path(scratch, name) for name in ("src", "tgt", "forward", "reverse", "both", "joined")
        )
        for side, copy in ((SOURCE, source), (TARGET, target)):
            lines = read_translated(text / side, factored)
            write_lines(copy, (_OTHER_SPACE.sub("_", line) for line in lines))
        run(find_aligner(), "-s", source, "-t", target, "-f", forward, "-r", reverse)
        write_lines(both, starmap(symal_record, read_parallel(source, target, forward, reverse)))
        heuristic = ["-alignment=grow", "-diagonal=yes", "-final=yes", "-both=yes"]
        run(moses("bin/symal"), *heuristic, stdin=both, stdout=joined)
        # Some versions of symal print the sentences before the points.
        points = (line.rpartition("{##}")[2].strip() for line in read_lines(joined))
        write_lines(folder / ALIGNMENT, points)
