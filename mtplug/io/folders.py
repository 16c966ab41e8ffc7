"""Writing a folder of files that belong together.

The user names the folder but not the files, so a file there is replaced only on proof that mtplug
wrote it: the folder's record has its size and checksum.
"""

import json
import os
import shutil
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from isal.isal_zlib import crc32

from mtplug.io.guard import StrPath, is_input
from mtplug.io.reading import BLOCK_BYTES
from mtplug.io.writing import blaming, check_output, hidden_name, locked, put_in_place
from mtplug.support.errors import InputError

RECORD_NAME = ".mtplug-files.json"


def _checksum(file: Path) -> str:
    checksum = 0
    with file.open("rb") as stream:
        while block := stream.read(BLOCK_BYTES):
            checksum = crc32(block, checksum)
        return f"{stream.tell()} bytes, CRC-32 {checksum:08x}"


def _read_record(folder: Path) -> dict[str, str]:
    """The checksum of each file that mtplug wrote here. A damaged record proves nothing."""
    try:
        record = dict(json.loads((folder / RECORD_NAME).read_bytes()))
        return {n: record[n] for n in record if (folder / n).resolve().is_relative_to(folder)}
    except (OSError, ValueError, TypeError):
        return {}


def _is_ours(folder: Path, name: str, record: Mapping[str, str]) -> bool:
    return name in record and (folder / name).is_file() and _checksum(folder / name) == record[name]


def _refuse_foreign(folder: Path, names: Iterable[str], vouched: Collection[str]) -> None:
    record = _read_record(folder)
    present = [name for name in names if os.path.lexists(folder / name)]
    for name in present:
        check_output(folder / name)
    for name in present:
        if not (_is_ours(folder, name, record) if name in record else name in vouched):
            raise InputError(
                "mtplug did not write this file, or it has been edited since, "
                "so it is not replaced",
                path=folder / name,
                remedy="choose another output folder, or delete the file",
            )


def _merge(staging: Path, folder: Path, new: Mapping[str, str], keep_earlier: bool) -> None:
    earlier = {name: known for name, known in _read_record(folder).items() if name not in new}
    obsolete = [
        name
        for name in ([] if keep_earlier else earlier)
        if _is_ours(folder, name, earlier) and not is_input(folder / name)
    ]
    _write_record(staging, {n: earlier[n] for n in earlier if n not in obsolete} | dict(new))
    for name in new:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
    moves = {folder / name: staging / name for name in (RECORD_NAME, *new)}
    put_in_place(moves, [folder / name for name in obsolete])


def _write_record(folder: Path, record: Mapping[str, str]) -> None:
    (folder / RECORD_NAME).write_text(json.dumps(record, indent=2, sort_keys=True) + "\n")


@contextmanager
def atomic_directory(
    path: StrPath,
    names: Iterable[str] = (),
    *,
    keep_earlier: bool = False,
    vouched: Collection[str] = (),
) -> Iterator[Path]:
    """Yield a hidden folder to fill. On success its files appear in `path`, all together.

    Other people's files there stay, and are never replaced; the `names` to come are checked before
    any work. The rest of an earlier run's files go, unless `keep_earlier`. The `vouched` files are
    known to be ours although the record lacks them. It is not for use inside `together`.
    """
    folder = Path(os.path.realpath(path))
    with blaming(path):
        with locked(folder):
            _refuse_foreign(folder, names, vouched)
        folder.parent.mkdir(parents=True, exist_ok=True)
        is_new = not folder.exists()
        staging = hidden_name(folder if is_new else folder / "new")
        try:
            staging.mkdir()
            yield staging
            files = sorted(filter(Path.is_file, staging.rglob("*")), key=os.path.getmtime)
            new = {str(file.relative_to(staging)): _checksum(file) for file in files}
            new.pop(RECORD_NAME, None)
            if is_new:
                _write_record(staging, new)
                with suppress(OSError):  # Another run has made the folder meanwhile.
                    staging.rename(folder)
                    return
            with locked(folder):
                _refuse_foreign(folder, new, vouched)
                _merge(staging, folder, new, keep_earlier)
        except InputError as error:
            if error.path is None or not Path(error.path).is_relative_to(staging):
                raise
            shown = Path(path, Path(error.path).relative_to(staging))
            raise InputError(error.problem, path=shown, remedy=error.remedy) from error
        finally:
            shutil.rmtree(staging, ignore_errors=True)
