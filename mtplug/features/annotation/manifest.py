"""The small file beside an annotated table that says which of its columns are ours."""

import codecs
import hashlib
import json
import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from mtplug.io.reading import StrPath, read_text
from mtplug.io.writing import COMPRESSIONS, text_output
from mtplug.support.errors import InputError, refuse_newer
from mtplug.version import __version__

FORMAT_VERSION = 1
SUFFIX = ".mtplug.json"


def fingerprint(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def first_row_fingerprint(head: bytes) -> str:
    """Identifies a table by its first row's own fields, which recompressing leaves alone."""
    return fingerprint(b" ".join(head.partition(b"\n")[0][:4096].split()))


@dataclass(frozen=True)
class Manifest:
    """The columns that follow a table's `own_width` scores, and what they were made from."""

    own_width: int
    columns: tuple[str, ...]
    first_row: str
    settings: dict[str, str] = field(default_factory=dict)
    #: The hash of the moses.ini written with the table, if one was.
    config: str | None = None
    #: The other sets of columns that a model's table of this name has had.
    earlier_columns: tuple[tuple[str, ...], ...] = ()

    @property
    def width(self) -> int:
        return self.own_width + len(self.columns)

    def describes(self, head: bytes, width: int) -> bool:
        starts = head, codecs.BOM_UTF8 + head  # The mark is hashed, but a head may lack it.
        return width == self.width and self.first_row in map(first_row_fingerprint, starts)

    def write(self, table: StrPath) -> None:
        record: dict[str, object] = {
            "format": FORMAT_VERSION,
            "mtplug": __version__,
            "own_scores": self.own_width,
            "columns": {name: self.own_width + at for at, name in enumerate(self.columns)},
            "settings": self.settings,
            "first_row_sha256": self.first_row,
            "config_sha256": self.config,
        }
        if self.earlier_columns:
            record["earlier_columns"] = self.earlier_columns
        with text_output(f"{table}{SUFFIX}") as stream:
            stream.write(json.dumps(record, indent=2) + "\n")


def read_manifest(table: StrPath) -> Manifest | None:
    """The manifest beside a table, or beside the file that it links to, if there is one."""
    beside = (Path(f"{name}{SUFFIX}") for name in (table, os.path.realpath(table)))
    path = next(filter(os.path.isfile, beside), None)
    if path is None:
        return None
    try:
        record = json.loads(read_text(path))
        refuse_newer(record["format"], FORMAT_VERSION, path)
        return Manifest(
            max(1, int(record["own_scores"])),
            tuple(sorted(record["columns"], key=record["columns"].get)),
            record["first_row_sha256"],
            record["settings"],
            record["config_sha256"],
            tuple(map(tuple, record.get("earlier_columns", ()))),
        )
    except (
        ValueError,
        KeyError,
        TypeError,
        AttributeError,
        ArithmeticError,
        RecursionError,
    ) as error:
        problem = f"this manifest is damaged ({error!r})"
        remedy = "move it away, and annotate the original table again"
        raise InputError(problem, path=path, remedy=remedy) from error


def earlier_annotation(table: StrPath, head: bytes, width: int) -> Manifest | None:
    """The manifest that describes a table, which starts with `head` and has `width` scores."""
    manifest = read_manifest(table)
    if manifest is None:  # The table may have been compressed or unpacked since.
        stem = re.sub(f"({'|'.join(map(re.escape, COMPRESSIONS))})$", "", os.fspath(table))
        others = (read_manifest(stem + suffix) for suffix in ("", *COMPRESSIONS))
        return next((other for other in others if other and other.describes(head, width)), None)
    if width in (0, manifest.own_width):  # A plain table has taken its place.
        return None
    if not manifest.describes(head, width):
        raise InputError(
            f"the table has changed since {Path(table).name}{SUFFIX} was written for it",
            path=table,
            remedy="annotate the original table, or delete the manifest if no column is mtplug's",
        )
    return manifest
