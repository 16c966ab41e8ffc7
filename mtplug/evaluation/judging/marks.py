"""Reading one judge's marks from a sheet, however a spreadsheet has saved it."""

import re
from collections.abc import Collection

from mtplug.io.reading import StrPath, open_input
from mtplug.io.sheets import Sheet, parse_sheet
from mtplug.support.errors import InputError

VERDICTS = ("good", "acceptable", "incorrect")

# A judge's verdict on each item, as an index into `VERDICTS`.
Marks = dict[str, int]

_ITEM = re.compile(r"pv[0-9a-f]{6}-[0-9]+")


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
