"""Model folders, each of which holds a moses.ini with absolute paths."""

from pathlib import Path

from mtplug.experiment.config import Experiment
from mtplug.moses.config.components import is_legacy, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.paths import make_absolute, table_file
from mtplug.translation.engine.decoder import takes_xml
from mtplug.translation.engine.index import text_tables
from mtplug.translation.system import INI

_SENTENCE_INPUTS = ("0", "3")


def read_model(folder: Path) -> MosesConfig:
    return MosesConfig.read(folder / INI)


def write_model(folder: Path, config: MosesConfig) -> None:
    (folder / INI).write_bytes(bytes(config))


def read_users_model(ini: Path) -> MosesConfig:
    """Read a model trained elsewhere, refusing one that cannot be tuned here."""
    config = MosesConfig.read(ini)
    if is_legacy(config):
        remedy = "convert it with Moses' scripts/training/convert-moses-ini-to-v2.perl"
        raise config.error(None, "a legacy moses.ini cannot be tuned", remedy)
    if missing := make_absolute(config):
        problem = f"it names files that were not found: {', '.join(missing)}"
        raise config.error(None, problem, "correct their paths")
    if config.value("inputtype", "0") not in _SENTENCE_INPUTS:
        problem = "it takes lattices or confusion networks"
        raise config.error(None, problem, "give a model for sentences, without [inputtype]")
    if not any(table.is_table for table, _ in text_tables(config)):
        problem = "it names no text phrase table"
        raise config.error(None, problem, "give the moses.ini of the model before binarising")
    return config


def files_of(ini: Path) -> list[Path]:
    """The files that the features of a user's model read."""
    components = read_components(read_users_model(ini)).values()
    return [file for found in components if (file := table_file(found))]


def xml_mode(experiment: Experiment) -> str | None:
    """How Moses treats markup in the input: as the experiment says, or else as its model does."""
    text, config = experiment.text, experiment.model and MosesConfig.read(experiment.model)
    own = config.value("xml-input") if config and takes_xml(config) else None
    has_placeholders = text.placeholders or (config and config.value("placeholder-factor"))
    return text.xml or own or ("exclusive" if has_placeholders else None)


def adopt(folder: Path, ini: Path) -> None:
    write_model(folder, read_users_model(ini))
