"""Gathering the outputs, references and source of one evaluation, segment by segment."""

import os
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import TypeVar, cast

from mtplug.evaluation.inputs.reading import StreamReader
from mtplug.evaluation.inputs.streams import Stream, Text, align
from mtplug.support.errors import InputError


class Runs:
    """Give `score` several tuning runs as one system, as in `Runs("run1.fr", "run2.fr")`."""

    def __init__(self, *outputs: Text) -> None:
        self.outputs = outputs


Value = TypeVar("Value")
System = Text | Runs
# By name, or in a list where each is a system or a pair of a name and a system.
Systems = Mapping[str, System] | Sequence[System | tuple[str, Runs]]


@dataclass(frozen=True)
class TestSet:
    """Aligned streams. Each system has one stream for each of its tuning runs."""

    systems: dict[str, list[Stream]]
    references: list[Stream]
    source: Stream | None

    @property
    def outputs(self) -> list[Stream]:
        """Every run of every system, in order."""
        return [run for runs in self.systems.values() for run in runs]

    def by_system(self, values: Iterable[Value]) -> list[list[Value]]:
        """Group one value for each output into the runs of each system."""
        remaining = iter(values)
        return [list(islice(remaining, len(runs))) for runs in self.systems.values()]

    def __len__(self) -> int:
        return len(self.references[0].lines)


def load_test_set(
    systems: Systems,
    references: Sequence[Text],
    source: Text | None = None,
    *,
    system_ids: Sequence[str] = (),
    reference_ids: Sequence[str] = (),
) -> TestSet:
    """Read and align everything. The ids choose among the systems and references of markup."""
    reader = StreamReader()
    texts = [references] if isinstance(references, str | os.PathLike) else references
    given = [
        stream
        for number, text in enumerate(texts, 1)
        for stream in reader.read(text, "reference", f"reference {number}")
    ]
    given = _choose(given, reference_ids, "reference")
    if not given or not given[0].lines:
        raise InputError(
            "there is no reference to score against",
            path=given[0].origin if given else None,
            remedy="give a reference with one line for each segment",
        )
    named = _choose_systems(list(_read_systems(reader, systems)), system_ids)
    english = None if source is None else reader.read(source, "source")[0]
    # Plain text follows the order of the source, which the markup of a reference need not.
    streams = [english, *given, *(run for _, runs in named for run in runs)]
    anchor = next((stream for stream in streams if stream and stream.ids), given[0])
    names = _distinct_names(named)
    return TestSet(
        {
            name: [align(run, anchor) for run in runs]
            for name, (_, runs) in zip(names, named, strict=True)
        },
        [align(stream, anchor) for stream in given],
        english and align(english, anchor),
    )


def _read_systems(reader: StreamReader, systems: Systems) -> Iterator[tuple[str, list[Stream]]]:
    if isinstance(systems, str | os.PathLike | Runs):
        systems = [systems]
    items = systems.items() if isinstance(systems, Mapping) else map(_name_and_system, systems)
    for number, (name, system) in enumerate(items, 1):
        texts = system.outputs if isinstance(system, Runs) else [system]
        files = [reader.read(text, "output", name or f"system {number}") for text in texts]
        if not files:
            raise InputError(f"the system {name or number} has no runs", remedy="give its outputs")
        if len(files) == 1 and not name:
            yield from ((stream.name, [stream]) for stream in files[0])
        elif crowded := [streams for streams in files if len(streams) > 1]:
            raise InputError(
                f"it holds {len(crowded[0])} systems, so it cannot be one run of {name or number}",
                path=crowded[0][0].origin,
                remedy="give the file by itself, with no name, and choose with --system-id",
            )
        else:
            yield name or files[0][0].name, [streams[0] for streams in files]


def _name_and_system(item: System | tuple[str, Runs]) -> tuple[str, System]:
    if isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], Runs):
        return item[0], item[1]
    return "", cast(System, item)


def _choose_systems(
    named: list[tuple[str, list[Stream]]], wanted: Sequence[str]
) -> list[tuple[str, list[Stream]]]:
    if not named:
        raise InputError("there is no system to score", remedy="give at least one output")
    return [named[index] for index in _positions([name for name, _ in named], wanted, "system")]


def _choose(streams: list[Stream], wanted: Sequence[str], kind: str) -> list[Stream]:
    return [streams[index] for index in _positions([one.name for one in streams], wanted, kind)]


def _positions(names: list[str], wanted: Sequence[str], kind: str) -> list[int]:
    """Where the wanted names stand, in the order asked for; everywhere if none is asked for."""
    if unknown := [name for name in wanted if name not in names]:
        raise InputError(
            f"there is no {kind} named {unknown[0]}", remedy=f"choose from {', '.join(names)}"
        )
    everywhere = range(len(names))
    return [at for name in wanted for at in everywhere if names[at] == name] or list(everywhere)


def _distinct_names(named: list[tuple[str, list[Stream]]]) -> list[str]:
    """Systems that share a name, as wrapped outputs often do, go by their files instead."""
    uses = Counter(name for name, _ in named)
    names: dict[str, None] = {}
    for name, runs in named:
        candidate = stem = runs[0].label if uses[name] > 1 else name
        repeat = 1
        while candidate in names:
            repeat += 1
            candidate = f"{stem} ({repeat})"
        names[candidate] = None
    return list(names)
