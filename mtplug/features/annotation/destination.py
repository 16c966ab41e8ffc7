"""The output folder of a model: what its files are called, and which of them are ours."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from mtplug.features.annotation.manifest import (
    SUFFIX,
    Manifest,
    fingerprint,
    first_row_fingerprint,
    read_manifest,
)
from mtplug.features.annotation.selection import Chosen
from mtplug.io.guard import unrecorded
from mtplug.moses.config.paths import INPUT_NAME
from mtplug.moses.table.kinds import read_head
from mtplug.support.errors import InputError

CONFIG_NAME = "moses.ini"


def _manifest_of(table: Path) -> Manifest | None:
    with unrecorded(), suppress(InputError):
        return read_manifest(table)
    return None


def columns_so_far(table: Path) -> tuple[tuple[str, ...], ...]:
    """Each set of columns that has stood under this name, and so may have tuned weights."""
    manifest = _manifest_of(table)
    return tuple(dict.fromkeys((*manifest.earlier_columns, manifest.columns))) if manifest else ()


def _names(table: Chosen, folder: Path) -> Iterator[str]:
    # Moses reads only gzip, and its filter script prefers a `.gz` to the file it is given.
    is_packed = table.file.suffix in (".bz2", ".xz", ".zst")
    stem = f"{table.file.stem}.gz" if is_packed else table.file.name
    for number in count():
        name = f"{number}.{stem}" if number else stem
        yield f"{name}.gz" if (folder / f"{name}.gz").exists() else name


def output_files(chosen: Sequence[Chosen], folder: Path, columns: Sequence[str]) -> dict[str, Path]:
    """A distinct file for each table, by its feature's name.

    A name that has held as many columns, but others, is passed over: Moses would load the new table
    under weights that were tuned for the old.
    """
    files: dict[str, Path] = {}
    taken = {CONFIG_NAME, INPUT_NAME}

    def is_free(name: str) -> bool:
        rivals = (old for old in columns_so_far(folder / name) if len(old) == len(columns))
        return name.removesuffix(".gz") not in taken and all(old == (*columns,) for old in rivals)

    for table in chosen:
        name = next(filter(is_free, _names(table, folder)))
        files[table.component.name] = folder / name
        taken.add(name.removesuffix(".gz"))
    return files


def vouched_by_manifests(folder: Path) -> set[str]:
    """Our files in a folder of release 0.1.0, which kept no checksums but wrote manifests last."""
    names: set[str] = set()
    config = folder / CONFIG_NAME
    for file in folder.glob(f"*{SUFFIX}"):
        table = file.with_name(file.name.removesuffix(SUFFIX))
        if not (manifest := _manifest_of(table)):
            continue
        names.add(file.name)
        with unrecorded(), suppress(InputError, OSError):
            if fingerprint(config.read_bytes()) == manifest.config:
                names.add(CONFIG_NAME)
            if first_row_fingerprint(read_head(table)) == manifest.first_row:
                written = [table, folder / INPUT_NAME] if "context" in manifest.columns else [table]
                names.update(f.name for f in written if f.stat().st_mtime <= file.stat().st_mtime)
    return names
