"""Model folders, each of which holds a moses.ini with absolute paths."""

from pathlib import Path

from mtplug.moses.config.components import TEXT_TABLES, Component, is_legacy, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.paths import make_absolute, table_file

INI = "moses.ini"
REORDERING = "LexicalReordering"


def read_model(folder: Path) -> MosesConfig:
    return MosesConfig.read(folder / INI)


def write_model(folder: Path, config: MosesConfig) -> None:
    (folder / INI).write_bytes(bytes(config))


def text_tables(
    config: MosesConfig, kinds: tuple[str, ...] = TEXT_TABLES
) -> list[tuple[Component, Path]]:
    """The features of these kinds that read a text file, each with that file."""
    components = [found for found in read_components(config).values() if found.kind in kinds]
    return [(found, file) for found in components if (file := table_file(found))]


def read_users_model(ini: Path) -> MosesConfig:
    """Read a model trained elsewhere, refusing one that cannot be tuned here."""
    config = MosesConfig.read(ini)
    if is_legacy(config):
        remedy = "convert it with Moses' scripts/training/convert-moses-ini-to-v2.perl"
        raise config.error(None, "mert-moses.pl cannot tune a legacy moses.ini", remedy)
    if missing := make_absolute(config):
        problem = f"it names files that were not found: {', '.join(missing)}"
        raise config.error(None, problem, "correct their paths")
    if not text_tables(config):
        problem = "it names no text phrase table"
        raise config.error(None, problem, "give the moses.ini of the model before binarising")
    return config


def files_of(ini: Path) -> list[Path]:
    """The files that the features of a user's model read."""
    components = read_components(read_users_model(ini)).values()
    return [file for found in components if (file := table_file(found))]


def adopt(folder: Path, ini: Path) -> None:
    write_model(folder, read_users_model(ini))
