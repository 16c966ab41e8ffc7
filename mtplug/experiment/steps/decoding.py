"""Translating a part of the data with a run's weights."""

from pathlib import Path

from mtplug.experiment.programs import step_threads
from mtplug.experiment.steps.model import read_model
from mtplug.experiment.steps.text import SOURCE, write_lines
from mtplug.io.reading import read_lines
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.weights import read_weights, write_all_weights
from mtplug.translation.engine.engine import Engine

OUTPUT = "output.tgt"


def tuned_config(engine: Path, tuned: Path) -> MosesConfig:
    """An engine's moses.ini with the weights of one of its tuning runs."""
    config = read_model(engine)
    write_all_weights(config, read_weights(read_model(tuned)))
    return config


def translate(folder: Path, engine: Path, tuned: Path, text: Path) -> None:
    with Engine(engine, threads=step_threads(), config=tuned_config(engine, tuned)) as loaded:
        decoded = loaded.translate(read_lines(text / SOURCE), path=text / SOURCE)
        write_lines(folder / OUTPUT, (" ".join(line.words) for line in decoded))
