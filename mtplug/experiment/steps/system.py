"""Making a filtered model ready for the decoder."""

import re
import shutil
from pathlib import Path

from mtplug.context.annotation.context import INPUT_NAME
from mtplug.experiment.programs import moses, run
from mtplug.experiment.steps.filtering import factors_of_table, pair_of
from mtplug.experiment.steps.model import REORDERING, read_model, text_tables, write_model
from mtplug.io.reading import open_input
from mtplug.moses.config.components import Component, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.weights import write_weights

_CUBE_PRUNING = "1"
_FIELDS_BEFORE_PROPERTIES = 6
_TOKEN_NUMBER = re.compile(rb"\|\d+")


def assemble(folder: Path, model: Path, language_models: Path | None, program: str) -> None:
    """Add our language models, and for moses2 binarise the tables, which it is slow to load."""
    config = read_model(model)
    if language_models:
        _set_language_models(config, sorted(language_models.absolute().glob("*.lm")))
    if not config.value("search-algorithm"):
        config.append("search-algorithm", _CUBE_PRUNING)
    tables, reorderings = text_tables(config), text_tables(config, (REORDERING,))
    if numbered := (model / INPUT_NAME).exists():
        shutil.copy(model / INPUT_NAME, folder)
    if (
        program == "moses2"
        and len(tables) == len(reorderings) == 1
        and (numbered or factors_of_table(tables[0][0]) == factors_of_table(reorderings[0][0]))
    ):
        _binarise(folder.absolute(), *tables[0], *reorderings[0], numbered)
    write_model(folder, config)


def _set_language_models(config: MosesConfig, files: list[Path]) -> None:
    lines = [f"KENLM name=LM{n} factor={file.stem} path={file}" for n, file in enumerate(files)]
    config.replace([read_components(config)["LM0"].line], lines)
    for number in range(len(files)):
        write_weights(config, f"LM{number}", [str(0.5 / len(files))])


def _binarise(
    folder: Path,
    table: Component,
    table_file: Path,
    reordering: Component,
    reordering_file: Path,
    numbered: bool,
) -> None:
    """Build one probing table that carries the reordering scores as a property of each row."""
    with open_input(reordering_file) as stream:
        orientations = {pair_of(row): row.split(b"|||")[2].strip() for row in stream}
    # Moses gives a pair without reordering scores no cost.
    free = b" ".join([b"1"] * reordering.width)
    merged, probing = folder / "merged", folder / "probing"
    with open_input(table_file) as stream, merged.open("wb") as output:
        for row in stream:
            fields = [field.strip() for field in row.split(b"|||")] + [b""] * 3
            source = _TOKEN_NUMBER.sub(b"", fields[0]) if numbered else fields[0]
            scores = b"{{LexRO %s}}" % orientations.get((source, fields[1]), free)
            output.write(b" ||| ".join([*fields[:_FIELDS_BEFORE_PROPERTIES], scores]) + b"\n")
    widths = ["--num-scores", table.width, "--num-lex-scores", reordering.width]
    files = ["--input-pt", merged, "--output-dir", probing]
    run(moses("bin/CreateProbingPT"), *files, *widths, "--log-prob")
    merged.unlink()
    table.set("name", table.name)
    table.set("path", str(probing))
    table.line.set_token(0, "ProbingPT")
    reordering.set("property-index", "0")
