"""Noticing a table that was annotated before and has lost its manifest, as in a pipe."""

import io
from collections.abc import Sequence
from itertools import islice

from mtplug.moses.table.filtering import split_row

_ROWS_COMPARED = 20_000
_OFF, _ON = b"1", b"2.718"


def repeated_columns(annotated: bytes, columns: Sequence[str]) -> list[str]:
    """The new columns that, in a table's first rows, only repeat scores that were there.

    Either all repeat the last scores, or one that goes on and off repeats any score.
    """
    rows: list[list[bytes]] = []
    pairs: set[tuple[int, int]] = set()
    for row in islice(io.BytesIO(annotated), _ROWS_COMPARED):
        scores = split_row(row)[2].split()
        width = len(scores) - len(columns)
        if not rows:  # The first score is the table's own in any case.
            pairs = {(old, new) for old in range(1, width) for new in range(width, len(scores))}
        pairs = {(old, new) for old, new in pairs if scores[old] == scores[new]}
        if not pairs:
            return []
        rows.append(scores)
    if not rows:
        return []
    values = {new: {scores[new] for scores in rows} for _, new in pairs}
    if all((new - len(columns), new) in pairs for new in range(width, width + len(columns))):
        seen = set.union(*values.values())
        if len(seen) > 1 or (seen != {_OFF} and len(columns) > 1):
            return list(columns)
    return [columns[new - width] for new in sorted(values) if values[new] == {_OFF, _ON}]
