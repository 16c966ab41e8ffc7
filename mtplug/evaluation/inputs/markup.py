"""What NIST's and WMT's markup means, whether it is written as SGML or as XML."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from mtplug.evaluation.inputs.streams import Role, SegmentId, Stream
from mtplug.support.errors import InputError

NIST_SETS: dict[str, Role] = {"srcset": "source", "refset": "reference", "tstset": "output"}
NIST_TAGS = (*NIST_SETS, "doc", "seg")

_SET_ATTRIBUTES = ("setid", "srclang", "trglang", "sysid", "refid")
_PERL_BLANKS = re.compile(r"[^\S\x1c-\x1f]+")


def collapse_blanks(text: str) -> str:
    """Make each run of blanks one space, as mteval does in SGML."""
    return _PERL_BLANKS.sub(" ", text)


class Tag(NamedTuple):
    """The start or end of a set or a document, or a whole segment with its text."""

    name: str
    is_end: bool
    attributes: Mapping[str, str]
    line: int
    text: str = ""


class Segment(NamedTuple):
    """One segment of the source, or of the reference or system with this name."""

    role: Role
    name: str
    document: str | None
    id: str | None
    text: str
    line: int
    set_attributes: Mapping[str, str]


def nist_segments(tags: Iterable[Tag], path: str, *, from_xml: bool) -> Iterator[Segment]:
    """Like mteval, take a segment's owner from its set in XML, and from its document in SGML."""
    role: Role | None = None
    of_set: dict[str, str] = {}
    name, document, line = "", None, 1
    for tag in tags:
        line = tag.line
        if tag.name in NIST_SETS:
            role, document = None if tag.is_end else NIST_SETS[tag.name], None
            of_set = {key: tag.attributes[key] for key in _SET_ATTRIBUTES if key in tag.attributes}
        elif tag.name == "doc":
            document = None if tag.is_end else tag.attributes.get("docid")
            by_set = (role == "reference" and of_set.get("refid")) or of_set.get("sysid")
            by_document = tag.attributes.get("sysid")
            name = (by_set or by_document if from_xml else by_document or by_set) or ""
        elif role:
            yield Segment(role, name, document, tag.attributes.get("id"), tag.text, line, of_set)
        else:
            raise InputError(
                "this segment stands in no set",
                path=path,
                line=line,
                remedy="put its document inside <srcset>, <refset> or <tstset>",
            )
    if role:
        raise InputError(
            "the file ends before its set is closed",
            path=path,
            line=line,
            remedy="check that it was written or copied to its end",
        )


def gather(segments: Iterable[Segment], path: str, *, from_xml: bool) -> dict[Role, list[Stream]]:
    """Sort a file's segments into its source, references and outputs."""
    texts: dict[tuple[Role, str], dict[SegmentId, str]] = {}
    attributes = {}
    for segment in segments:
        if not segment.document or not segment.id:
            raise InputError(
                f"a segment has no {'id' if segment.document else 'document id'}",
                path=path,
                line=segment.line,
                remedy='write <seg id="1"> inside a <doc> that has an id',
            )
        whose = segment.role, "" if segment.role == "source" else segment.name
        known = texts.setdefault(whose, {})
        if (segment.document, segment.id) in known:
            raise InputError(
                f"segment {segment.id} of document {segment.document} stands here a second time",
                path=path,
                line=segment.line,
                remedy="give each segment its own id, and each system or reference its own name",
            )
        known[segment.document, segment.id] = segment.text
        attributes[whose] = segment.set_attributes
    streams: dict[Role, list[Stream]] = {}
    for (role, name), known in texts.items():
        lines, ids = list(known.values()), list(known)
        stream = Stream(name or path, path, lines, ids, attributes[role, name], from_xml)
        streams.setdefault(role, []).append(stream)
    return streams
