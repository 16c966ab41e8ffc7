"""From a trained model to a setup's engine, and to the rows that its tuning runs share."""

import shutil
from pathlib import Path

from mtplug.experiment.programs import moses, run
from mtplug.experiment.steps.entailment import MODEL
from mtplug.experiment.steps.model import read_model, write_model
from mtplug.experiment.steps.text import SOURCE
from mtplug.io.reading import open_input, read_lines
from mtplug.moses.config.components import read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.paths import make_absolute
from mtplug.moses.config.weights import write_weights
from mtplug.support.resources import LEXICONS
from mtplug.translation.engine.assembly import assemble
from mtplug.translation.engine.engine import Engine
from mtplug.translation.engine.probing import BINARISER, binarise
from mtplug.translation.system import CONTEXT, ENTAILMENT, INDEX, INI, LEXICON, System

_CUBE_PRUNING = "1"
_BINARY_LM = b"mmap lm "


def complete(folder: Path, model: Path, language_models: Path | None) -> None:
    """Write a moses.ini for the whole model, with language models that Moses can map."""
    config = read_model(model)
    if language_models:
        _set_language_models(config, sorted(language_models.absolute().glob("*.lm")))
    if not config.value("search-algorithm"):
        config.append("search-algorithm", _CUBE_PRUNING)
    for number, found in enumerate(read_components(config).values()):
        if found.kind == "KENLM" and not _is_binary(found.get("path")):
            run(moses("bin/build_binary"), found.get("path"), folder / f"{number}.lm")
            found.set("path", str(folder.absolute() / f"{number}.lm"))
    write_model(folder, config)


def _is_binary(language_model: str) -> bool:
    with open_input(language_model) as stream:
        return stream.read(len(_BINARY_LM)) == _BINARY_LM


def _set_language_models(config: MosesConfig, files: list[Path]) -> None:
    lines = [f"KENLM name=LM{n} factor={file.stem} path={file}" for n, file in enumerate(files)]
    config.replace([read_components(config)["LM0"].line], lines)
    for number in range(len(files)):
        write_weights(config, f"LM{number}", [str(0.5 / len(files))])


def index(folder: Path, model: Path, keep: int) -> None:
    from mtplug.translation.engine.indexing import build_index

    build_index(read_model(model), folder / INDEX, keep)


def copy_lexicon(lexicon: Path | None, folder: Path) -> None:
    """A copy, so that a system keeps the entries that it was tuned with."""
    shutil.copyfile(lexicon or LEXICONS / "en.tsv", folder / LEXICON)


def make_engine(
    folder: Path,
    model: Path,
    index: Path,
    keep: int,
    program: str,
    pop_limit: int,
    factored: bool,
    rewrite: str | None,
    columns: list[str],
    entailment: Path | None,
    context: Path | None,
    xml: str | None = None,
    placeholders: bool = False,
    lexicon: Path | None = None,
) -> None:
    config = read_model(model)
    if xml:
        config.replace(config.lines("xml-input") or [config.append("xml-input", "")], [xml])
    if placeholders and not config.value("placeholder-factor"):
        config.append("placeholder-factor", str(len(config.lines("input-factors")) or 1))
    parts = {INDEX: index / INDEX}
    parts |= {n: step / MODEL for n, step in ((ENTAILMENT, entailment), (CONTEXT, context)) if step}
    if columns or rewrite:
        copy_lexicon(lexicon, folder)
    if program == "auto" and not moses("bin/moses2").exists():
        program = "moses"
    assemble(folder, config, System(program, pop_limit, keep, factored, rewrite, columns), parts)


def write_rows(folder: Path, engine: Path, text: Path) -> None:
    """Write the tuning set's input and tables, and a moses.ini for them with absolute paths."""
    with Engine(engine) as loaded:
        loaded.write_batch(read_lines(text / SOURCE), folder)
    config = MosesConfig.read(folder / INI)
    make_absolute(config)
    # Tuning starts the decoder many times, and moses2 loads a probing table in no time.
    if loaded.system.program == "moses2" and moses(BINARISER).exists():
        binarise(config, folder.absolute(), moses(BINARISER))
    write_model(folder, config)
    loaded.system.write(folder)
