"""Word alignment: eflomal in both directions, joined by Moses' grow-diag-final-and."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from mtplug.experiment.programs import find_aligner, moses, run
from mtplug.experiment.steps.text import ALIGNMENT, SOURCE, TARGET, read_translated, write_lines
from mtplug.io.reading import read_lines
from mtplug.moses.alignment import AlignedPair, read_aligned


def symal_record(forward: AlignedPair, reverse: AlignedPair) -> Iterator[str]:
    """A pair as symal reads it: for each side its length, words and each word's partner from 1."""
    yield "1"
    sources = {j: i + 1 for i, j in forward.links}
    targets = {i: j + 1 for i, j in reverse.links}
    for length, partners in ((len(forward.target), sources), (len(forward.source), targets)):
        # symal ignores the words, but overflows on long ones.
        links = " ".join(str(partners.get(position, 0)) for position in range(length))
        yield f"{length} {'w ' * length}# {links}"


def align(folder: Path, text: Path, factored: bool) -> None:
    with TemporaryDirectory(dir=folder) as scratch:
        source, target, forward, reverse, both, joined = (
            Path(scratch, name) for name in ("src", "tgt", "forward", "reverse", "both", "joined")
        )
        for side, copy in ((SOURCE, source), (TARGET, target)):
            lines = read_translated(text / side, factored)
            # eflomal, unlike Moses, splits at every Unicode space.
            write_lines(
                copy,
                (" ".join("_".join(w.split()) or "_" for w in line.split(" ")) for line in lines),
            )
        run(find_aligner(), "-s", source, "-t", target, "-f", forward, "-r", reverse)
        pairs = zip(*(read_aligned(source, target, way) for way in (forward, reverse)), strict=True)
        write_lines(both, (line for pair in pairs for line in symal_record(*pair)))
        heuristic = ["-alignment=grow", "-diagonal=yes", "-final=yes", "-both=yes"]
        run(moses("bin/symal"), *heuristic, stdin=both, stdout=joined)
        # Some versions of symal print the sentences before the points.
        points = (line.rpartition("{##}")[2].strip() for line in read_lines(joined))
        write_lines(folder / ALIGNMENT, points)
