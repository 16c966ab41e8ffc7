"""A stream is one version of a test set's text: its source, a reference or a system's output."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from mtplug.io.reading import StrPath
from mtplug.support.errors import InputError

# A file, or its segments.
Text = StrPath | Sequence[str]
Role = Literal["source", "reference", "output"]
# A document's id and a segment's id within it.
SegmentId = tuple[str, str]

_SAMPLE_LINES = 300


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

    def sample(self) -> list[str]:
        """A few hundred segments from all over the text, enough to tell what kind of text it is."""
        return self.lines[:: len(self.lines) // _SAMPLE_LINES + 1]


def align(stream: Stream, anchor: Stream) -> Stream:
    """Put a stream in the anchor's order: by id where both have ids, and otherwise by line."""
    if stream.ids is None or anchor.ids is None:
        if len(stream.lines) != len(anchor.lines):
            raise InputError(
                f"the line counts differ: {stream.label} has {len(stream.lines)}, "
                f"{anchor.label} has {len(anchor.lines)}",
                remedy=_count_remedy(stream, anchor),
            )
        return stream
    if stream.ids == anchor.ids:
        return stream
    require_segments(stream, anchor)
    require_segments(anchor, stream)
    return arrange(stream, anchor.ids)


def _count_remedy(*streams: Stream) -> str:
    shorter, longer = sorted(streams, key=lambda stream: len(stream.lines))
    if not "".join(longer.lines[len(shorter.lines) :]).strip():
        return f"remove the blank lines at the end of {longer.label}, unless they are segments"
    return "give one line for each segment, an empty one where there is no text"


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
