"""Translating a part of the data with a run's weights."""

from pathlib import Path

from mtplug.experiment.programs import step_threads
from mtplug.experiment.steps.text import SOURCE, write_lines
from mtplug.io.reading import read_lines
from mtplug.translation.engine.engine import Engine

OUTPUT = "output.tgt"


def translate(folder: Path, engine: Path, tuned: Path, text: Path) -> None:
    with Engine(engine, threads=step_threads(), tuned=tuned) as loaded:
        decoded = loaded.translate(read_lines(text / SOURCE), path=text / SOURCE)
        write_lines(folder / OUTPUT, (" ".join(line.words) for line in decoded))
