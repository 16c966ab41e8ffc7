"""The output folder of a model: what its files are called, and which may be replaced."""

from collections.abc import Sequence
from pathlib import Path

from mtplug.features.annotation.manifest import SUFFIX, fingerprint, read_manifest
from mtplug.features.annotation.selection import Chosen
from mtplug.io.reading import StrPath
from mtplug.io.writing import refuse_overwrite
from mtplug.support.errors import InputError

CONFIG_NAME = "moses.ini"


def output_files(chosen: Sequence[Chosen], folder: Path) -> dict[str, Path]:
    """A distinct file for each table, by its feature's name."""
    files: dict[str, Path] = {}
    for number, table in enumerate(chosen):
        name = table.file.name
        # Moses reads only gzip, and its filter script prefers a `.gz` to the file it is given.
        if table.file.suffix in (".bz2", ".xz", ".zst"):
            name = f"{table.file.stem}.gz"
        elif (folder / f"{name}.gz").exists():
            name += ".gz"
        taken = {CONFIG_NAME, *(file.name.removesuffix(".gz") for file in files.values())}
        while name.removesuffix(".gz") in taken:
            name = f"{number}.{name}"
        files[table.component.name] = folder / name
    return files


def check_folder(folder: Path, outputs: Sequence[Path], inputs: Sequence[StrPath | None]) -> None:
    """Refuse to replace an input, or any file but what an earlier run wrote."""
    config = folder / CONFIG_NAME
    for output in (config, *outputs):
        refuse_overwrite(output, inputs)
    tables = (str(path).removesuffix(SUFFIX) for path in folder.glob(f"*{SUFFIX}"))
    written = {manifest.config for manifest in map(read_manifest, tables) if manifest}
    foreign = [output for output in outputs if output.exists() and not read_manifest(output)]
    if config.is_file() and fingerprint(config.read_bytes()) not in written:
        foreign.append(config)
    if foreign:
        raise InputError(
            "mtplug did not write this file, or it has been edited since, so it is not replaced",
            path=foreign[-1],
            remedy="choose another output folder, or delete the file",
        )
