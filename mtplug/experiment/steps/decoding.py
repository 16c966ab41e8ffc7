"""Translating a part of the data with the weights of each of a setup's runs."""

import shutil
from pathlib import Path

from mtplug.experiment.programs import step_threads
from mtplug.experiment.steps.text import SOURCE, write_lines
from mtplug.io.reading import read_lines
from mtplug.translation.engine.engine import Engine

OUTPUT = "output.tgt"


def translate(folder: Path, engine: Path, tunings: list[Path], text: Path) -> None:
    """All runs are decoded in one step, since they share the rows that each batch needs."""
    with Engine(engine, threads=step_threads(), tuned=tunings) as loaded:
        decoded = loaded.translate_by_each(read_lines(text / SOURCE), False, text / SOURCE)
        lines = [[" ".join(one.words) for one in each] for each in decoded]
    for place, tuned in enumerate(tunings):
        write_lines(folder / tuned.name, (each[place] for each in lines))


def take_run(folder: Path, decoded: Path, run: int) -> None:
    shutil.copyfile(decoded / str(run), folder / OUTPUT)
