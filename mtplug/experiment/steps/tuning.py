"""Tuning with mert-moses.pl, and translating with the result."""

from pathlib import Path

from mtplug.context.annotation.context import INPUT_NAME
from mtplug.experiment.programs import MERT_MOSES, moses, run, step_threads
from mtplug.experiment.steps.model import INI, read_model, write_model
from mtplug.experiment.steps.text import SOURCE, WORDS, write_lines
from mtplug.io.reading import read_parallel
from mtplug.moses.config.components import read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.widening import Layout, adopt_weights, layouts, table_layout
from mtplug.tagging import split_joined

OUTPUT = "output.tgt"
_MIRA_EPOCHS = 20
_BULKY = ("run*.gz", "run*.dat")


def _layouts(config: MosesConfig) -> dict[str, Layout]:
    tables = (found for found in read_components(config).values() if found.is_table)
    return layouts(config, {table.name: table_layout(table.width) for table in tables})


def _with_weights(system: Path, tuned: Path | None) -> MosesConfig:
    """The system with a tuning's weights. Columns that the tuning did not have get 0."""
    config = read_model(system)
    if tuned:
        theirs = read_model(tuned)
        adopt_weights(config, _layouts(config), theirs, _layouts(theirs))
    return config


def _input(system: Path, text: Path) -> Path:
    """A system with context columns brings its own copy of the input, with numbered tokens."""
    return (system / INPUT_NAME if (system / INPUT_NAME).exists() else text / SOURCE).absolute()


def _search_options(pop_limit: int) -> list[str]:
    return ["-cube-pruning-pop-limit", str(pop_limit), "-threads", str(step_threads()), "-v", "0"]


def tune(
    folder: Path,
    system: Path,
    text: Path,
    start: Path | None,
    iterations: int,
    mira_step: float | None,
    seed: int,
    program: str,
    pop_limit: int,
    nbest: int = 100,
) -> None:
    """Leave in moses.ini the weights that translated the tuning set best, the first included.

    The optimiser is batch MIRA or, without a `mira_step`, MERT.
    """
    folder, text = folder.absolute(), text.absolute()
    begin = folder / "start.ini"
    begin.write_bytes(bytes(_with_weights(system, start)))
    # The script appends its next option without a blank.
    options = [f"--mertmertargs=-r {seed} ", f"--threads={step_threads()}"]
    if mira_step:
        mira = f"-r {seed} -C {mira_step} -J {_MIRA_EPOCHS}"
        options = ["--batch-mira", f"--batch-mira-args={mira}"]
    run(
        moses(MERT_MOSES),
        *(_input(system, text), text / WORDS, moses(f"bin/{program}"), begin),
        *options,
        f"--working-dir={folder}",
        f"--mertdir={moses('bin')}",
        f"--decoder-flags={' '.join(_search_options(pop_limit))}",
        f"--maximum-iterations={iterations}",
        f"--nbest={nbest}",
        "--no-filter-phrase-table",
        "--return-best-dev",
    )
    for pattern in _BULKY:
        for file in folder.glob(pattern):
            file.unlink()


def translate(
    folder: Path, system: Path, text: Path, tuned: Path, joined: bool, program: str, pop_limit: int
) -> None:
    write_model(folder, _with_weights(system, tuned))
    decoder = [moses(f"bin/{program}"), "-f", folder / INI, *_search_options(pop_limit)]
    run(*decoder, stdin=_input(system, text), stdout=folder / OUTPUT)
    # A decoder that stops early can still report success.
    lines = [line.rstrip(" ") for _, line in read_parallel(text / SOURCE, folder / OUTPUT)]
    # An unknown `call_off` passes through the decoder whole.
    write_lines(folder / OUTPUT, map(split_joined, lines) if joined else lines)
