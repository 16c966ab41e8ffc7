"""The sheet that a judge fills in, and the key that says whose translation each item is."""

import csv
import json
import os
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from mtplug.io.reading import StrPath, open_input, read_text
from mtplug.io.sheets import Sheet, as_text_cell, parse_sheet
from mtplug.io.writing import text_output, together
from mtplug.support.errors import InputError, refuse_newer

KEY_VERSION = 1
COLUMNS = ("item", "verb", "source", "reference", "translation", "judgement", "comment")
VERDICTS = ("good", "acceptable", "incorrect")

# A judge's verdict on each item, as an index into `VERDICTS`.
Marks = dict[str, int]

_ITEM = re.compile(r"pv[0-9a-f]{6}-[0-9]+")


class Key(NamedTuple):
    """For each use of a phrasal verb, the item that shows each system's translation."""

    systems: list[str]
    uses: list[list[str]]


def key_beside(sheet: StrPath) -> str:
    """Where a sheet's key goes by default."""
    return f"{os.path.splitext(sheet)[0]}.key.json"


def read_key(path: StrPath) -> Key:
    """Read and check the key that `export_sheet` wrote."""
    try:
        stored = json.loads(read_text(path))
        refuse_newer(stored["version"], KEY_VERSION, path)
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


def write_sheet(sheet: StrPath, rows: Iterable[list[str]], key_path: StrPath, key: Key) -> None:
    with together(), text_output(key_path) as key_file, text_output(sheet) as file:
        print(json.dumps({"version": KEY_VERSION, **key._asdict()}), file=key_file)
        file.write("\ufeff")  # Without it, Excel does not take the file for UTF-8.
        # Every cell is quoted, so none falls apart under another locale's separator.
        separator = "\t" if Path(sheet).suffix.lower() == ".tsv" else ","
        writer = csv.writer(file, delimiter=separator, quoting=csv.QUOTE_ALL)
        writer.writerow(COLUMNS)
        writer.writerows([*map(as_text_cell, row), "", ""] for row in rows)


def read_marks(path: StrPath, items: Collection[str]) -> Marks:
    """The verdicts that a sheet gives, which must be on these items."""
    marks: Marks = {}
    for line, row in _read_sheet(path, items).rows:
        item, word = row["item"].lower(), row["judgement"].casefold().strip(" .'")
        if not word:
            continue
        if item not in items:
            raise InputError(
                f"the key has no item {row['item']!r}",
                path=path,
                line=line,
                remedy="give the key that was written with this sheet, and keep its ids",
            )
        verdict = next((n for n, name in enumerate(VERDICTS) if name.startswith(word)), None)
        if verdict is None or marks.setdefault(item, verdict) != verdict:
            raise InputError(
                f"cannot take {row['judgement']!r} as the judgement of item {item}",
                path=path,
                line=line,
                remedy="mark each item once, as good, acceptable or incorrect (g, a or i)",
            )
    return marks


def _read_sheet(path: StrPath, items: Collection[str]) -> Sheet:
    with open_input(path) as file:
        # Ids and verdicts are ASCII, so the code page that a spreadsheet chose does not matter.
        text = file.read().decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(
            "this is a workbook, or text in UTF-16", path=path, remedy="save the sheet as CSV"
        )
    sheet = parse_sheet(text, ("item", "judgement"), path)
    read = {row["item"].lower() for _, row in sheet.rows}
    for found in _ITEM.finditer(text):
        if found[0] in items and found[0] not in read:
            raise InputError(
                f"item {found[0]} is not in the item column of a row of its own",
                path=path,
                line=text.count("\n", 0, found.start()) + 1,
                remedy="put it below the header, in a row that has no open quote or leading #",
            )
    return sheet
