"""Telling a translation table from the files that resemble one, by its first rows."""

import os
import re
from pathlib import Path

from mtplug.io.reading import StrPath, open_input, without_bom
from mtplug.support.errors import InputError

REBUILD_BINARY = (
    "annotate the text table that it was built from, then binarise the result with the new "
    "number of scores (CreateProbingPT --num-scores N, or processPhraseTableMin -nscores N)"
)
_HEAD_BYTES = 1 << 16
_BINARY_NAME = re.compile(r"\.(minphr|binphr(\.[\w.]+)?)$")
_NOT_A_WORD = re.compile(rb"</?s>\S*|\[.*\]")


def read_head(path: StrPath) -> bytes:
    """The start of a file, decompressed."""
    if os.path.isdir(path) or _BINARY_NAME.search(os.fspath(path)):
        raise InputError(
            "this is a folder or a binary table, not a text table or a moses.ini",
            path=path,
            remedy=f"name the model's moses.ini; for a binary table, {REBUILD_BINARY}",
        )
    with open_input(path) as stream:
        return without_bom(stream.read(_HEAD_BYTES))


def _rows(head: bytes) -> list[list[bytes]]:
    lines = head[:_HEAD_BYTES].split(b"\n")
    return [line.split(b"|||") for line in lines[:-1] or lines]


def is_config(head: bytes, path: StrPath) -> bool:
    """Whether a file is a moses.ini: it has a `[section]` line, and no table row before it.

    One that starts with nothing but comments goes by its name.
    """
    lines = head.splitlines()
    contents = [line.partition(b"#")[0].strip() for line in lines]
    for content in contents:
        if b"|||" in content or re.fullmatch(rb"\[[\w-]+\]", content):
            return b"|||" not in content
    return not any(contents) and Path(path).suffix == ".ini"


def first_row_width(head: bytes, path: StrPath) -> int:
    """The number of scores in a table's first row. Other layouts are refused."""
    if b"\0" in head[:1024]:
        problem = "this is a binary file, or UTF-16, not a text table"
        raise InputError(problem, path=path, remedy=f"if it is a binary table, {REBUILD_BINARY}")
    fields = without_bom(head).partition(b"\n")[0].split(b"|||")
    if b"|||".join(fields[2:]).partition(b"\r")[2].count(b"|||") > 1:
        problem = "its lines end in a carriage return alone, so Moses would see one row"
        raise InputError(problem, path=path, line=1, remedy="save it with line feeds")
    if fields[0].strip() == b"[X]" and len(fields) > 3:
        raise InputError(
            "this grammar is in Hiero's layout, with the label first and named costs",
            path=path,
            line=1,
            remedy="annotate a rule table in Moses' own layout, as train-model.perl writes it",
        )
    if len(fields) > 2 and not fields[2].strip():
        raise InputError("the row has no scores", path=path, line=1, remedy="rebuild the table")
    # A row without a score field is reported, with its text, when the table is scanned.
    return len(fields[2].split()) if len(fields) > 2 else 0


def is_glue(head: bytes) -> bool:
    """Whether no rule has a word on its source side."""
    tokens = [token for fields in _rows(head) for token in fields[0].split()]
    return bool(tokens) and all(_NOT_A_WORD.fullmatch(token) for token in tokens)


def has_rules(head: bytes) -> bool:
    """Whether the table is hierarchical, with a label at the end of each source side."""
    return all(fields[0].rstrip().endswith(b"]") for fields in _rows(head))


def has_single_words(head: bytes) -> bool:
    """Whether every source phrase is one word, as in a transliteration table."""
    sources = (fields[0].split() for fields in _rows(head))
    return all(sum(not _NOT_A_WORD.fullmatch(word) for word in words) == 1 for words in sources)


def is_reordering(head: bytes, path: StrPath) -> bool:
    """Whether each row holds one or two distributions over orientations, and nothing else."""
    rows = _rows(head)
    if any(len(fields) != 3 for fields in rows):
        return False
    try:
        scores = [[float(score) for score in fields[2].split()] for fields in rows]
    except ValueError:
        return False
    # Two or four translation scores may sum to 1 by chance, so these need the name to agree.
    named = "reordering" in Path(path).name.lower()
    shapes = [(3, 2), (4, 2), *([(2, 1), (2, 2), (3, 1), (4, 1)] if named else [])]
    return any(all(_is_distributions(row, *shape) for row in scores) for shape in shapes)


def _is_distributions(row: list[float], orientations: int, directions: int) -> bool:
    sums = (sum(row[start : start + orientations]) for start in range(0, len(row), orientations))
    return len(row) == orientations * directions and all(abs(total - 1) < 1e-3 for total in sums)
