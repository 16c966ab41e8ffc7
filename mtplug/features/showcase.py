"""Annotating a small example model, to show what changes."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from mtplug.features.annotation.dispatch import annotate
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath, read_lines
from mtplug.support.errors import InputError

_EXAMPLE = Path(__file__).with_name("example")


def _settings(config: Path) -> Iterator[str]:
    return (line for line in read_lines(config) if not line.startswith("#"))


def _changed_lines(before: Path, after: Path) -> Iterator[tuple[str, str]]:
    for old, new in zip(_settings(before), _settings(after), strict=True):
        if old != new:
            yield old, new


@guarded
def demo(folder: StrPath) -> str:
    """Put an example model in `folder`/model, annotate it into model-pv, and tell what changed."""
    model, annotated = Path(folder, "model"), Path(folder, "model-pv")
    try:
        shutil.copytree(_EXAMPLE, model, copy_function=shutil.copyfile)
        model.chmod(0o755)  # The copy of a read-only installation would be read-only too.
    except OSError as error:
        problem = f"cannot create it: {error.strerror}"
        raise InputError(problem, path=model, remedy="choose a new folder") from error
    summary = annotate(model / "moses.ini", annotated)
    lines = ["$ mtplug annotate model/moses.ini -o model-pv", "", "moses.ini"]
    for old, new in _changed_lines(model / "moses.ini", annotated / "moses.ini"):
        lines += [f"  - {old}", f"  + {new}"]
    lines += ["", "phrase-table: each row gains four scores, 2.718 for on and 1 for off"]
    rows = [row.split(" ||| ") for row in read_lines(annotated / "phrase-table")]
    table = summary.tables[0]
    lines.append(f"  {'':<50}" + "".join(f"{name:<12}" for name in table.columns).rstrip())
    for source, target, scores, *_ in rows:
        added = "".join(f"{score:<12}" for score in scores.split()[table.own_width :])
        lines.append(f"  {f'{source} ||| {target}':<50}{added.rstrip()}")
    return "\n".join([*lines, "", str(table)]).replace(f"{Path(folder).resolve()}/", "")
