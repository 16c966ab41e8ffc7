"""Tuning on a text's shared rows, with our own optimiser or with mert-moses.pl."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from itertools import count, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from mtplug import evaluation
from mtplug.context.rows import RESCORER_WIDTH
from mtplug.experiment.folder import write_json
from mtplug.experiment.programs import MERT_MOSES, moses, run, step_threads
from mtplug.experiment.steps.model import read_model, write_model
from mtplug.experiment.steps.text import SOURCE, WORDS
from mtplug.io.reading import read_lines
from mtplug.moses.config.components import read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.weights import read_weights, write_all_weights
from mtplug.moses.config.widening import Layout, adopt_weights, layouts, table_layout
from mtplug.moses.nbest import NBest, read_nbest
from mtplug.support.errors import MtplugError
from mtplug.translation.engine.decoder import Decoder
from mtplug.translation.engine.engine import Engine
from mtplug.translation.engine.rows import INPUT
from mtplug.translation.engine.second_pass import RESCORER, SecondPass, rescored
from mtplug.translation.system import INI, SECOND_PASS, UNKNOWN_WORDS, System

OUTCOME = "tuning.json"
#: The second pass gains next to nothing from longer lists.
_RESCORED = 30
_MIRA_EPOCHS = 20
_BULKY = ("run*.gz", "run*.dat")


@dataclass(frozen=True)
class Outcome:
    """The chosen weights' BLEU on the tuning set, and that of each pass, the first included."""

    bleu: float
    history: list[float]

    @classmethod
    def read(cls, tuned: Path) -> "Outcome":
        return cls(**json.loads((tuned / OUTCOME).read_bytes()))

    @classmethod
    def of_mert_moses(cls, tuned: Path, references: Path) -> "Outcome":
        """Score the script's passes, of which it has kept the best."""
        outputs = takewhile(Path.exists, (tuned / f"run{number}.out" for number in count(1)))
        passes = {file.name: file for file in outputs}
        report = evaluation.score(passes, [references], tokenize="none", samples=0)
        history = [estimate.value for estimate in report.estimates("bleu")]
        return cls(max(history), history)


def is_untuned(tuned: Path, engine: Path) -> bool:
    """Whether a run ended, at whatever scale, on the weights that Moses gives a new model."""
    config = read_model(engine)
    start, end = read_weights(config), read_weights(read_model(tuned))
    table = next(found for found in read_components(config).values() if found.is_table)
    names = [name for name in start if not name.startswith(UNKNOWN_WORDS)]
    first, last = (
        np.array([w for name in names for w in each[name]], float) for each in (start, end)
    )
    unmoved = np.allclose(first * np.abs(last).sum(), last * np.abs(first).sum(), rtol=1e-3)
    return unmoved and len(set(start.get(table.name, ()))) <= 1


def _decoder(rows: Path) -> Decoder:
    system = System.read(rows)
    return Decoder(moses(f"bin/{system.program}"), system.pop_limit)


def tune(
    folder: Path,
    rows: Path,
    text: Path,
    iterations: int,
    nbest: int,
    seed: int,
    rescoring: Path | None = None,
) -> None:
    """Tune from the model's own weights until they settle, then the `rescoring` engine's pass."""
    from mtplug.experiment.tuning import optimiser

    config, decoder, lists = read_model(rows), _decoder(rows), Path("n-best")
    options = ["-threads", str(step_threads()), "-n-best-list", str(lists), str(nbest), "distinct"]
    in_force: Mapping[str, Sequence[float]] = {}

    def put_in_force(weights: Mapping[str, Sequence[float]]) -> None:
        nonlocal in_force
        in_force = weights
        write_all_weights(config, {name: [f"{w:.6g}" for w in weights[name]] for name in weights})
        write_model(folder, config)

    def decode(weights: Mapping[str, Sequence[float]]) -> NBest:
        if weights != in_force:
            put_in_force(weights)
            if failure := decoder.run(folder, Path(INI), rows / INPUT, options).failure:
                raise MtplugError(f"{decoder.program.name} failed: {failure}")
        return read_nbest((folder / lists).read_bytes(), weights)

    start = {name: list(map(float, values)) for name, values in read_weights(config).items()}
    references = list(read_lines(text / WORDS))
    tuning = optimiser.tune(decode, references, start, seed=seed, iterations=iterations)
    outcome = Outcome(tuning.bleu, tuning.history)
    if rescoring:
        with Engine(rescoring) as engine, TemporaryDirectory(dir=folder) as scratch:
            rescorers = engine.write_batch(read_lines(text / SOURCE), Path(scratch))
        scored = rescored(decode(tuning.weights), rescorers)
        second = optimiser.rerank(
            scored, references, tuning.weights | {RESCORER: [0.0] * RESCORER_WIDTH}
        )
        write_json(folder / SECOND_PASS, asdict(SecondPass(min(nbest, _RESCORED), second.weights)))
        outcome = Outcome(second.bleu, tuning.history)
    put_in_force(tuning.weights)
    (folder / lists).unlink()
    write_json(folder / OUTCOME, asdict(outcome))


def _layouts(config: MosesConfig) -> dict[str, Layout]:
    tables = (found for found in read_components(config).values() if found.is_table)
    return layouts(config, {table.name: table_layout(table.width) for table in tables})


def tune_with_moses(
    folder: Path,
    rows: Path,
    text: Path,
    start: Path | None,
    iterations: int,
    mira_step: float | None,
    nbest: int,
    seed: int,
) -> None:
    """Tune with batch MIRA or, without a `mira_step`, MERT, and keep the best pass's weights.

    Columns that the tuning in `start` did not have begin at 0.
    """
    folder, config, decoder = folder.absolute(), read_model(rows), _decoder(rows)
    if start:
        theirs = read_model(start)
        adopt_weights(config, _layouts(config), theirs, _layouts(theirs))
    (folder / "start.ini").write_bytes(bytes(config))
    # The script appends its next option without a blank.
    options = [f"--mertmertargs=-r {seed} ", f"--threads={step_threads()}"]
    if mira_step:
        mira = f"-r {seed} -C {mira_step} -J {_MIRA_EPOCHS}"
        options = ["--batch-mira", f"--batch-mira-args={mira}"]
    run(
        moses(MERT_MOSES),
        *(rows.absolute() / INPUT, text.absolute() / WORDS, decoder.program, folder / "start.ini"),
        *options,
        f"--working-dir={folder}",
        f"--mertdir={moses('bin')}",
        f"--decoder-flags={' '.join(decoder.search_options)} -threads {step_threads()}",
        f"--maximum-iterations={iterations}",
        f"--nbest={nbest}",
        "--no-filter-phrase-table",
        "--return-best-dev",
    )
    for pattern in _BULKY:
        for file in folder.glob(pattern):
            file.unlink()
    write_json(folder / OUTCOME, asdict(Outcome.of_mert_moses(folder, text / WORDS)))
