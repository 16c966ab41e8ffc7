"""Reading NIST XML and WMT XML."""

from collections.abc import Iterator
from typing import Any

from lxml import etree

from mtplug.evaluation.inputs.markup import NIST_TAGS, Segment, Tag, gather, nist_segments
from mtplug.evaluation.inputs.streams import Role, Stream
from mtplug.support.errors import InputError

_WMT_PARTS: dict[str, Role] = {"src": "source", "ref": "reference", "hyp": "output"}


def read_xml(text: str, path: str) -> dict[Role, list[Stream]]:
    """A file's source, references and outputs."""
    root = _parse(text, path)
    _fold_names(root)
    for tags in (("seg",), ("doc",), tuple(_WMT_PARTS)):
        _refuse_nesting(root, tags, path)
    if root.tag == "dataset":
        return gather(_wmt_segments(root, path), path, from_xml=True)
    return gather(nist_segments(_nist_tags(root), path, from_xml=True), path, from_xml=True)


def _parse(text: str, path: str) -> Any:
    if (declaration := text.find("<!ENTITY")) >= 0:
        raise InputError(
            "entities are never fetched or expanded",
            path=path,
            line=text.count("\n", 0, declaration) + 1,
            remedy="remove this declaration, and write out the text that it stands for",
        )
    # With none declared, resolving only makes an unknown entity an error where it would be lost.
    parser = etree.XMLParser(
        encoding="utf-8", resolve_entities="internal", remove_comments=True, remove_pis=True
    )
    try:
        return etree.fromstring(text.encode(), parser)
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"this is not well-formed XML ({error.msg})",
            path=path,
            line=error.lineno,
            remedy="repair it or, if it is NIST SGML, give it the suffix .sgm",
        ) from error


def _fold_names(root: Any) -> None:
    """Files that were made from SGML keep its capitals, as in `<DOC DOCID="1">`."""
    for element in root.iter():
        element.tag = element.tag.lower()
        for name in [name for name in element.attrib if name != name.lower()]:
            element.set(name.lower(), element.attrib.pop(name))


def _refuse_nesting(root: Any, tags: tuple[str, ...], path: str) -> None:
    """The inner element's text would count twice."""
    for outer in root.iter(*tags):
        for inner in outer.iterdescendants(*tags):
            raise InputError(
                f"this <{inner.tag}> stands inside a <{outer.tag}>",
                path=path,
                line=inner.sourceline,
                remedy=f"close the <{outer.tag}> first",
            )


def _nist_tags(root: Any) -> Iterator[Tag]:
    for event, element in etree.iterwalk(root, ("start", "end"), tag=NIST_TAGS):
        if element.tag != "seg":
            yield Tag(element.tag, event == "end", element.attrib, element.sourceline)
        elif event == "start":
            yield Tag("seg", False, element.attrib, element.sourceline, "".join(element.itertext()))


def _wmt_segments(root: Any, path: str) -> Iterator[Segment]:
    """As in sacreBLEU, test suites and segments that no reference translates are left out."""
    languages = {reference.get("lang") for reference in root.iter("ref")}
    if len(languages - {None}) > 1:
        raise InputError(
            f"its references are in several languages ({', '.join(sorted(languages - {None}))})",
            path=path,
            remedy="give a file for one target language",
        )
    for document in root.iter("doc"):
        if "testsuite" in document.attrib or (languages and document.find(".//ref") is None):
            continue
        segments = list(_document_segments(document))
        references = [one for one in segments if one.role == "reference" and one.id]
        empty = {one.id for one in references} - {one.id for one in references if one.text}
        yield from (one for one in segments if one.id not in empty)


def _document_segments(document: Any) -> Iterator[Segment]:
    document_id = document.get("id")
    for part in document.iter(*_WMT_PARTS):
        role, name = _WMT_PARTS[part.tag], part.get("system") or part.get("translator") or ""
        for seg in part.iter("seg"):
            text = "".join(seg.itertext())
            yield Segment(role, name, document_id, seg.get("id"), text, seg.sourceline, {})
