"""Which of a table's scores are our columns, so that each weight can follow its column.

A comment above the table in moses.ini names them. Moses' scripts copy it into a filtered or tuned
configuration, which so keeps its meaning whatever becomes of the folder that it points into.
"""

import shlex
from collections.abc import Mapping, Sequence
from contextlib import suppress

from mtplug.features.annotation.manifest import earlier_annotation
from mtplug.io.guard import unrecorded
from mtplug.moses.config.components import TEXT_TABLES, Component, is_legacy, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.paths import table_file
from mtplug.moses.config.widening import Layout, layouts, table_layout
from mtplug.moses.table.kinds import first_row_width, read_head

_LABEL = "# mtplug: the next table has "


def write_label(table: Component, columns: Sequence[str]) -> None:
    # A legacy file is converted before tuning, and that drops its comments.
    if not is_legacy(table.config):
        label = f"{table.width} scores, ending in {shlex.join(columns)}"
        table.config.set_comment_above(table.line, _LABEL, label)


def _labelled_layout(table: Component) -> Layout | None:
    label = table.config.comment_above(table.line, _LABEL)
    width, _, names = label.partition(" scores, ending in ")
    with suppress(ValueError):
        if int(width) == table.width > len(columns := shlex.split(names)):
            return table_layout(table.width - len(columns), columns)
    return None


def _recorded_layout(table: Component) -> Layout | None:
    if table.kind in TEXT_TABLES and (file := table_file(table)):
        head = read_head(file)
        earlier = earlier_annotation(file, head, first_row_width(head, file) or table.width)
        if earlier and earlier.width == table.width:
            return table_layout(earlier.own_width, earlier.columns)
    return None


def own_width(layout: Layout) -> int:
    return sum(isinstance(label, int) for label in layout)


def added_columns(layout: Layout) -> tuple[str, ...]:
    return tuple(label for label in layout if isinstance(label, str))


def present_layout(table: Component) -> Layout:
    """What a configuration's weights for this table belong to."""
    return _labelled_layout(table) or _recorded_layout(table) or table_layout(table.width)


def tuned_layouts(tuned: MosesConfig, present: Mapping[str, Layout]) -> dict[str, Layout]:
    """What the tuned weights belong to, given the layouts of the model that was tuned."""
    tables = {}
    for name, table in read_components(tuned).items():
        if name in present:
            with unrecorded():  # Its table may well be the one that this run replaces.
                found, own = present_layout(table), present[name]
            if found == table_layout(len(own)):  # Neither a comment nor a manifest came along.
                found = own
            elif own_width(found) != own_width(own):
                problem = f"{name} has {table.width} scores here, but {own_width(own)} in the model"
                raise tuned.error(table.line, problem, "give a tuning of this model")
            tables[name] = found
    return layouts(tuned, tables)
