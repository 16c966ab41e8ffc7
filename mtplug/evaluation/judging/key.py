"""The key that says whose translation each item of a judging sheet is."""

import json
import os
from typing import NamedTuple

from mtplug.io.reading import StrPath, read_text
from mtplug.support.errors import InputError

KEY_VERSION = 1


class Key(NamedTuple):
    """For each use of a phrasal verb, the item that shows each system's translation."""

    systems: list[str]
    uses: list[list[str]]

    def to_json(self) -> str:
        return json.dumps({"version": KEY_VERSION, **self._asdict()})


def key_beside(sheet: StrPath) -> str:
    """Where a sheet's key goes by default."""
    return f"{os.path.splitext(sheet)[0]}.key.json"


def read_key(path: StrPath) -> Key:
    """Read and check the key that `export_sheet` wrote."""
    try:
        stored = json.loads(read_text(path))
        if stored["version"] > KEY_VERSION:
            raise InputError(
                f"this key has version {stored['version']}, and this mtplug reads {KEY_VERSION}",
                path=path,
                remedy="upgrade mtplug",
            )
        systems = list(dict.fromkeys(map(str, stored["systems"])))
        uses = [[str(item) for item, _ in zip(use, systems, strict=True)] for use in stored["uses"]]
        if not systems:
            raise ValueError("no systems")
    except (ValueError, TypeError, KeyError, RecursionError) as error:
        raise InputError(
            "this is not the key of a judging sheet",
            path=path,
            remedy="give the .key.json file that was written with the sheet",
        ) from error
    return Key(systems, uses)
