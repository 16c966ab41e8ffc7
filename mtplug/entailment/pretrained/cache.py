"""Keeping the encoders' work on disk, so that a run resumes and a further language reuses it."""

import sqlite3
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from mtplug.support.arrays import Singles
from mtplug.support.errors import InputError
from mtplug.support.progress import progress

_TEXTS_AT_ONCE = 2000
_SECONDS_TO_WAIT = 600
_SCHEMA = "CREATE TABLE IF NOT EXISTS rows (job, text, row, PRIMARY KEY (job, text))"


def cache_file() -> Path:
    import platformdirs

    return Path(platformdirs.user_cache_dir("mtplug"), "encoded.sqlite")


def cached_rows(
    job: str,
    compute: Callable[[Sequence[str]], Singles],
    texts: Sequence[str],
    stored_as: DTypeLike,
    label: str,
) -> NDArray[Any]:
    """The row that `compute` gives each text. `job` names all else that the rows depend on."""
    path, wanted = cache_file(), dict.fromkeys(texts)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, _SECONDS_TO_WAIT)) as database:
            database.execute(_SCHEMA)
            stored = database.execute("SELECT text, row FROM rows WHERE job = ?", [job])
            rows = {text: row for text, row in stored if text in wanted}
            # Texts of like length make full batches.
            missing = sorted((text for text in wanted if text not in rows), key=len)
            with progress(label, len(missing)) as advance:
                for start in range(0, len(missing), _TEXTS_AT_ONCE):
                    part = missing[start : start + _TEXTS_AT_ONCE]
                    rows.update(zip(part, map(bytes, compute(part).astype(stored_as)), strict=True))
                    with database:
                        new = ((job, text, rows[text]) for text in part)
                        database.executemany("INSERT OR REPLACE INTO rows VALUES (?, ?, ?)", new)
                    advance(len(part))
    except (OSError, sqlite3.Error) as error:
        remedy = "delete the file if it is damaged, or point XDG_CACHE_HOME at a writable folder"
        raise InputError(f"cannot use this cache ({error})", path=path, remedy=remedy) from error
    return np.frombuffer(b"".join(map(rows.__getitem__, texts)), stored_as).reshape(len(texts), -1)
