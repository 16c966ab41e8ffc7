"""Tables of plain cells, written for a terminal, in Markdown or in LaTeX."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from typing import NamedTuple

_MARKDOWN_SPECIAL = re.compile(r"[\\`*_\[\]<>|~&$]")
_LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        # At the start of a row, these would be read as arguments of the `\\` before them.
        "[": "{[}",
        "*": "{*}",
        "±": r"$\pm$",
        "†": r"\dag{}",
    }
)


class TextTable(NamedTuple):
    """A table of plain text, to print or to add to a report.

    The first `labels` columns stand to the left, and the rest to the right.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    labels: int = 1


def _printable(text: str) -> str:
    """Line breaks and terminal escapes in a name would break out of its cell."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff]", " ", text)


def _width(text: str) -> int:
    return sum(
        2 if unicodedata.east_asian_width(character) in "WF" else 1
        for character in text
        if not unicodedata.combining(character)
    )


def _grid(table: TextTable, escape: Callable[[str], str]) -> list[list[str]]:
    """The header and the rows, escaped and padded to their columns."""
    rows = [[escape(cell) for cell in row] for row in (table.header, *table.rows)]
    for column in range(len(table.header)):
        width = max(_width(row[column]) for row in rows)
        for row in rows:
            padding = " " * (width - _width(row[column]))
            row[column] = row[column] + padding if column < table.labels else padding + row[column]
    return rows


def as_text(table: TextTable) -> str:
    """Aligned columns."""
    header, *rows = _grid(table, _printable)
    rule = ["-" * _width(cell) for cell in header]
    lines = ["  ".join(row).rstrip() for row in (header, rule, *rows)]
    return "\n".join(map(_printable, filter(None, [table.title, *lines, *table.notes]))) + "\n"


def _markdown(text: str) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", _printable(text))


def as_markdown(table: TextTable) -> str:
    """A pipe table under its title."""
    header, *rows = _grid(table, _markdown)
    rule = [":--" if column < table.labels else "--:" for column in range(len(header))]
    body = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
    title = table.title and f"**{_markdown(table.title)}**"
    return "\n\n".join(filter(None, [title, body, *map(_markdown, table.notes)])) + "\n"


def _latex(text: str) -> str:
    return _printable(text).translate(_LATEX_ESCAPES)


def as_latex(table: TextTable) -> str:
    """A `table` that needs no package."""
    header, *rows = (" & ".join(row) + r" \\" for row in _grid(table, _latex))
    columns = "l" * table.labels + "r" * (len(table.header) - table.labels)
    caption = " ".join(filter(None, [table.title and f"{table.title}.", *table.notes]))
    lines = [
        *(r"\begin{table}", r"\centering\small", rf"\begin{{tabular}}{{{columns}}}"),
        *(r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}"),
        *(rf"\caption{{{_latex(caption)}}}", r"\end{table}"),
    ]
    return "\n".join(lines) + "\n"


WRITERS = {"text": as_text, "markdown": as_markdown, "latex": as_latex}
