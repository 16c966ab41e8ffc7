"""A stream is one version of a test set's text: its source, a reference or a system's output."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from mtplug.errors import InputError
from mtplug.files import StrPath, read_text

# A file, or its segments.
Text = StrPath | Sequence[str]
Role = Literal["source", "reference", "output"]
# A document's id and a segment's id within it.
SegmentId = tuple[str, str]

_MARKUP = re.compile(
    r"\s*<(\?xml\s|!doctype\s+mteval|(mteval|dataset|srcset|refset|tstset)[\s>])", re.IGNORECASE
)


@dataclass(frozen=True)
class Stream:
    """Segments, with the ids and set attributes that SGML or XML gave them."""

    name: str
    origin: str
    lines: list[str]
    ids: list[SegmentId] | None = None
    attributes: Mapping[str, str] = field(default_factory=dict)
    from_xml: bool = False
    lacks_final_newline: bool = False

    @property
    def label(self) -> str:
        """How an error names it."""
        return self.origin if self.name == self.origin else f"{self.name} in {self.origin}"


def is_path(text: object) -> bool:
    """Whether this names a file, as opposed to holding segments."""
    return isinstance(text, str | os.PathLike)


class StreamReader:
    """Reads each file once, since one WMT file may serve in several roles."""

    def __init__(self) -> None:
        self._files: dict[str, dict[Role, list[Stream]]] = {}

    def read(self, text: Text, role: Role, name: str = "") -> list[Stream]:
        """The streams of a text in this role. `name` is for segments that come with no file."""
        if not isinstance(text, str | os.PathLike):
            return [_given_segments(text, name or f"the {role}")]
        path = os.fspath(text)
        if path not in self._files:
            self._files[path] = _read_file(path)
        elif path == "-" and any(one.ids is None for one in self._files[path].get(role, ())):
            raise InputError(
                "it can hold only one of the texts", path=path, remedy="give the others as files"
            )
        if streams := self._files[path].get(role):
            return streams
        held = " and ".join(self._files[path]) or "other"
        raise InputError(
            f"it holds no {role} segments, only {held} markup",
            path=path,
            remedy="check that the files are given to the right options",
        )


def _given_segments(segments: Sequence[str], name: str) -> Stream:
    if not all(isinstance(segment, str) for segment in segments):
        raise InputError(
            f"{name} is neither a file nor a list of sentences",
            remedy="give several tuning runs as Runs(first, second, ...)",
        )
    return Stream(name, name, list(segments))


def _read_file(path: str) -> dict[Role, list[Stream]]:
    text = read_text(path)
    origin = "standard input" if path == "-" else path
    if _MARKUP.match(text):
        from mtplug.evaluation.markup import parse_markup

        return parse_markup(text, origin)
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    plain = [Stream(origin, origin, lines, lacks_final_newline=not text.endswith("\n"))]
    return {"source": plain, "reference": plain, "output": plain}


def align(stream: Stream, anchor: Stream) -> Stream:
    """Put a stream in the anchor's order: by id where both have ids, and otherwise by line."""
    if stream.ids is None or anchor.ids is None:
        if len(stream.lines) != len(anchor.lines):
            raise InputError(
                f"the line counts differ: {stream.label} has {len(stream.lines)}, "
                f"{anchor.label} has {len(anchor.lines)}",
                remedy="give one line for each segment, an empty one where there is no text",
            )
        return stream
    if stream.ids == anchor.ids:
        return stream
    require_segments(stream, anchor)
    require_segments(anchor, stream)
    return arrange(stream, anchor.ids)


def require_segments(stream: Stream, other: Stream) -> None:
    """Stop unless the stream has every segment that the other one has."""
    present = set(stream.ids or ())
    if missing := [key for key in other.ids or () if key not in present]:
        document, segment = missing[0]
        raise InputError(
            f"the segment ids differ: {stream.label} ({len(stream.lines)} segments) lacks segment "
            f"{segment} of document {document}, which {other.label} ({len(other.lines)}) has",
            remedy="give files of the same test set, with the same document and segment ids",
        )


def arrange(stream: Stream, ids: list[SegmentId]) -> Stream:
    """The stream's segments with these ids, empty where it has none."""
    by_id = dict(zip(stream.ids or (), stream.lines, strict=True))
    return replace(stream, ids=ids, lines=[by_id.get(key, "") for key in ids])
