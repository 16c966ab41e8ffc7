"""Reading NIST SGML, NIST XML and WMT XML into streams."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from mtplug.errors import InputError
from mtplug.evaluation.streams import Role, SegmentId, Stream
from mtplug.evaluation.tokenizers import collapse_blanks

_NIST_SETS: dict[str, Role] = {"srcset": "source", "refset": "reference", "tstset": "output"}
_WMT_PARTS: dict[str, Role] = {"src": "source", "ref": "reference", "hyp": "output"}

_TAG = re.compile(r"<(/?)(srcset|refset|tstset|doc|seg)(?=[\s/>])([^<>]*)>", re.IGNORECASE)
_SEGMENT_EDGE = re.compile(r"</seg\s*>|<seg\s+id\b", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""\b(\w+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")


class _Segment(NamedTuple):
    role: Role
    name: str
    document: str | None
    id: str | None
    text: str
    line: int
    attributes: Mapping[str, str]


def parse_markup(text: str, path: str) -> dict[Role, list[Stream]]:
    """Split a file into its source, references and outputs."""
    from_xml = _is_xml(text, path)
    texts: dict[tuple[Role, str], dict[SegmentId, str]] = {}
    attributes = {}
    for segment in (_xml_segments if from_xml else _sgml_segments)(text, path):
        if not segment.document or not segment.id:
            raise InputError(
                f"a segment has no {'id' if segment.document else 'document id'}",
                path=path,
                line=segment.line,
                remedy='write <seg id="1"> inside a <doc> that has an id',
            )
        known = texts.setdefault((segment.role, segment.name), {})
        if (segment.document, segment.id) in known:
            raise InputError(
                f"segment {segment.id} of document {segment.document} stands here a second time",
                path=path,
                line=segment.line,
                remedy="give each segment its own id, and each system or reference its own name",
            )
        known[segment.document, segment.id] = segment.text
        attributes[segment.role, segment.name] = segment.attributes
    streams: dict[Role, list[Stream]] = {}
    for (role, name), known in texts.items():
        lines, ids = list(known.values()), list(known)
        stream = Stream(name or path, path, lines, ids, attributes[role, name], from_xml)
        streams.setdefault(role, []).append(stream)
    return streams


def _is_xml(text: str, path: str) -> bool:
    """The name decides, as for mteval, since the two differ in how often `&amp;` is decoded."""
    if suffix := re.search(r"\.(xml|sgml?)(\.(gz|bz2|xz|zst))?$", path.lower()):
        return suffix[1] == "xml"
    return not _TAG.match(text.lstrip())


def _nist_segment(
    role: Role,
    of_set: Mapping[str, str],
    of_document: Mapping[str, str],
    segment_id: str | None,
    text: str,
    line: int,
) -> _Segment:
    name = of_set.get("refid") or of_document.get("sysid") or of_set.get("sysid") or ""
    name = "" if role == "source" else name
    return _Segment(role, name, of_document.get("docid"), segment_id, text, line, of_set)


def _sgml_segments(text: str, path: str) -> Iterator[_Segment]:
    """Segments keep their raw text: an SGML parser would drop `<skipped>` and stray brackets."""
    role: Role | None = None
    of_set: dict[str, str] = {}
    of_document: dict[str, str] = {}
    position = counted = 0
    line = 1
    while tag := _TAG.search(text, position):
        line += text.count("\n", counted, tag.start())
        counted, position, name = tag.start(), tag.end(), tag[2].lower()
        found = {key.lower(): "".join(value) for key, *value in _ATTRIBUTE.findall(tag[3])}
        if name in _NIST_SETS:
            role, of_set = None if tag[1] else _NIST_SETS[name], found
        elif name == "doc":
            of_document = found
        elif role and not tag[1]:
            content = ""
            if not tag[3].endswith("/"):
                end = _SEGMENT_EDGE.search(text, position)
                if not end or not end[0].startswith("</"):
                    raise InputError(
                        "this segment is never closed", path=path, line=line, remedy="add </seg>"
                    )
                content, position = collapse_blanks(text[position : end.start()]), end.end()
            yield _nist_segment(role, of_set, of_document, found.get("id"), content, line)
    if role:
        raise InputError(
            "the file ends before its set is closed",
            path=path,
            line=line,
            remedy="check that it was written or copied to its end",
        )


def _xml_segments(text: str, path: str) -> Iterator[_Segment]:
    from lxml import etree

    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", remove_comments=True, remove_pis=True
    )
    try:
        root = etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"this is not well-formed XML ({error.msg})",
            path=path,
            line=error.lineno,
            remedy="repair it or, if it is NIST SGML, give it the suffix .sgm",
        ) from error
    return _wmt_segments(root) if root.tag == "dataset" else _nist_xml_segments(root)


def _nist_xml_segments(root: Any) -> Iterator[_Segment]:
    for one_set in root.iter(*_NIST_SETS):
        role, of_set = _NIST_SETS[one_set.tag], dict(one_set.attrib)
        for document in one_set.iter("doc"):
            for seg in document.iter("seg"):
                text = "".join(seg.itertext())
                yield _nist_segment(
                    role, of_set, document.attrib, seg.get("id"), text, seg.sourceline
                )


def _wmt_segments(root: Any) -> Iterator[_Segment]:
    """As in WMT's own scoring, test suites and documents without a reference are left out."""
    has_references = root.find(".//ref") is not None
    for document in root.iter("doc"):
        if "testsuite" in document.attrib or (has_references and document.find("ref") is None):
            continue
        for part in document.iter(*_WMT_PARTS):
            role = _WMT_PARTS[part.tag]
            name = "" if role == "source" else part.get("system") or part.get("translator") or ""
            for seg in part.iter("seg"):
                text = "".join(seg.itertext())
                yield _Segment(
                    role, name, document.get("id"), seg.get("id"), text, seg.sourceline, {}
                )
