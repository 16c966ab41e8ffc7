"""The paths in a moses.ini, which Moses takes relative to its working directory."""

import glob
import os
import re
from collections.abc import Callable
from pathlib import Path

from mtplug.moses.config.components import Component
from mtplug.moses.config.ini import Line, MosesConfig
from mtplug.support.errors import InputError

#: Beside a moses.ini whose rows were made for one text, that text as Moses is to be given it.
INPUT_NAME = "input.txt"
_PATH_KEY = re.compile(
    r"(.*[-_])?(path|file|dir|word-list|vocab|vocabulary)|path_.*|.*File"
    r"|lex-(e2f|f2e)|references|sparse-(words|clusters)-.*"
)
_LIST_KEYS = ("lex-e2f", "lex-f2e", "references")
_KEYED_SECTIONS = ("feature", "feature-add", "feature-overwrite", "alternate-weight-setting")
#: For sections of bare fields, the position of the path on a line.
_PATH_FIELDS = {
    "distortion-file": 3,
    "generation-file": -1,
    "global-lexical-file": -1,
    "input-file": 0,
    "lmodel-file": 3,
    "references": 0,
    "slmodel-file": 0,
    "ttable-file": 4,
    "unknown-lhs": 0,
    "weight-file": 0,
}


def locate(config: MosesConfig, name: str) -> Path | None:
    """Find a file as Moses would from here, or else from the file's folder or the one above.

    Compressed and binary models are named by a stem, so failing that `name.gz` and `name.*` count.
    """
    folder = Path(config.path).absolute().parent
    for suffix in ("", ".gz", ".*"):
        for base in (Path.cwd(), folder, folder.parent):
            path = base / name
            if "\0" not in name and glob.glob(glob.escape(str(path)) + suffix):
                return Path(os.path.realpath(path.parent), path.name)
    return None


def table_file(component: Component) -> Path | None:
    """The table's file. Moses' filter script also finds `path.gz`, and EMS relies on that."""
    stem = locate(component.config, component.get("path")) if component.get("path") else None
    return stem and next(filter(os.path.exists, (stem, Path(f"{stem}.gz"))), None)


def as_config_path(path: Path) -> str:
    """Refuse a path that cannot be written in a moses.ini."""
    if found := re.search(r"[\s#=]", str(path)):
        raise InputError(
            f"Moses and its scripts cannot read a path that holds {found[0]!r}",
            path=path,
            remedy="use a folder whose full path has no blank, `#` or `=`",
        )
    return str(path)


def make_absolute(config: MosesConfig) -> list[str]:
    """Make the path of each file that Moses reads absolute. Return those that are not found."""
    missing = []

    def absolute(name: str) -> str:
        found = locate(config, name)
        if found is None:
            missing.append(name)
        if name.startswith(("/", "$")):
            return name
        return as_config_path(found or Path.cwd() / name)

    rewrite_paths(config, absolute)
    return missing


def rewrite_paths(config: MosesConfig, change: Callable[[str], str]) -> None:
    """Replace the path of each file that Moses reads by what `change` makes of it."""

    def rewrite(line: Line, index: int, prefix: str, names: list[str]) -> None:
        line.set_token(index, prefix + ",".join(map(change, names)))

    for line in config.lines(*_KEYED_SECTIONS):
        for index, key, value in line.arguments():
            if value and _PATH_KEY.fullmatch(key):
                rewrite(line, index, f"{key}=", value.split(",") if key in _LIST_KEYS else [value])
    for section, index in _PATH_FIELDS.items():
        for line in config.lines(section):
            if index < len(line.tokens):
                rewrite(line, index, "", [line.tokens[index]])
