"""Writing a report in any of its formats."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from mtplug.evaluation.report.tables import summary_tables
from mtplug.evaluation.results import Report
from mtplug.io.guard import guarded, record_input
from mtplug.io.reading import StrPath
from mtplug.io.rendering import WRITERS, TextTable
from mtplug.io.writing import text_output
from mtplug.support.errors import InputError

# The public name. Inside the package a "table" is a phrase table.
Table = TextTable

FORMATS = ("text", "json", "markdown", "latex", "html")
_SUFFIXES = {".json": "json", ".md": "markdown", ".tex": "latex", ".html": "html", ".htm": "html"}


def format_for(path: StrPath) -> str:
    """The format that a file's name asks for."""
    suffixes = reversed(Path(path).suffixes[-2:])
    return next((_SUFFIXES[s.lower()] for s in suffixes if s.lower() in _SUFFIXES), "text")


def render_report(report: Report, format: str = "text", *, tables: Sequence[TextTable] = ()) -> str:
    """Give a report as text, json, markdown, latex or html, followed by your own `tables`."""
    if format not in FORMATS:
        raise InputError(f"unknown format {format}", remedy=f"choose from {', '.join(FORMATS)}")
    if format == "json":
        added = {"tables": [table._asdict() for table in tables]} if tables else {}
        return json.dumps(report.to_dict() | added, indent=2) + "\n"
    if format == "html":
        from mtplug.evaluation.report.page import render_page

        return render_page(report, tables)
    return "\n".join(map(WRITERS[format], [*summary_tables(report), *tables]))


@guarded
def write_report(
    report: Report,
    output: StrPath,
    format: str | None = None,
    *,
    tables: Sequence[TextTable] = (),
    inputs: Iterable[StrPath | None] = (),
) -> None:
    """Write a report to a file, by default in the format that its suffix names.

    It never replaces a file that the report was made from, or one of `inputs`.
    """
    text = render_report(report, format or format_for(output), tables=tables)
    record_input(*inputs)
    with text_output(output) as stream:
        # A file's name need not be UTF-8.
        stream.reconfigure(errors="replace")
        stream.write(text)
