"""Turning a batch's tables into one probing table, for a text that moses2 decodes many times."""

import re
import subprocess
from pathlib import Path

from mtplug.moses.config.ini import MosesConfig
from mtplug.support.errors import MtplugError
from mtplug.translation.engine.index import text_tables

BINARISER = "bin/CreateProbingPT"
_FIELDS_BEFORE_PROPERTIES = 6
#: A probing table with such a row does not load.
_EMPTY_TARGET = re.compile(rb"\n(?:[^|\n]|\|(?!\|\|))*+\|\|\| *\|\|\|")


def binarise(config: MosesConfig, folder: Path, binariser: Path) -> None:
    """Replace a phrase table and its reordering table, whose scores join the rows."""
    tables = text_tables(config)
    if [table.is_table for table, _ in tables] != [True, False] or not tables[0][1].stat().st_size:
        return
    (table, table_file), (reordering, reordering_file) = tables
    if _EMPTY_TARGET.search(table_file.read_bytes()):
        return
    with reordering_file.open("rb") as rows:
        split = (row.rpartition(b"|||") for row in rows)
        orientations = {pair: scores.strip() for pair, _, scores in split}
    # Moses gives a pair without reordering scores no cost.
    free = b" ".join([b"1"] * reordering.width)
    missing = [b""] * _FIELDS_BEFORE_PROPERTIES
    merged, probing = folder / "merged", folder / "probing"
    with table_file.open("rb") as rows, merged.open("wb") as output:
        for row in rows:
            fields = row.rstrip().split(b"|||")
            scores = orientations.get(b"|||".join(fields[:2]), free)
            own = map(bytes.strip, (fields + missing)[:_FIELDS_BEFORE_PROPERTIES])
            output.write(b"%s ||| {{LexRO %s}}\n" % (b" ||| ".join(own), scores))
    widths = ["--num-scores", str(table.width), "--num-lex-scores", str(reordering.width)]
    files = ["--input-pt", str(merged), "--output-dir", str(probing)]
    if status := subprocess.call([str(binariser), *files, *widths, "--log-prob"]):
        raise MtplugError(f"{binariser.name} failed with status {status}.")
    for file in (merged, table_file, reordering_file):
        file.unlink()
    table.set("name", table.name)
    table.set("path", str(probing))
    table.line.set_token(0, "ProbingPT")
    reordering.set("property-index", "0")
