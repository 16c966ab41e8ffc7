"""The pages of a MediaWiki XML dump, streamed in constant memory."""

from collections.abc import Iterable, Iterator
from typing import Any

from lxml import etree

from mtplug.io.reading import StrPath
from mtplug.lexicon.particles import may_be_phrasal
from mtplug.support.errors import InputError

_REMEDY = "download a pages-articles dump again, and check its checksum"
# The namespace varies with the export version, so names are matched without it.
_SPACED_TITLES = etree.XPath("*/*[local-name() = 'title'][contains(., ' ')]")


def _article_text(page: Any) -> str:
    """The latest text, or nothing for a redirect or a page outside the main namespace."""
    revisions = page.findall("{*}revision")
    if page.findtext("{*}ns", "0") != "0" or page.find("{*}redirect") is not None or not revisions:
        return ""
    return str(revisions[-1].findtext("{*}text", ""))


def _take_pages(root: Any, *, finished: bool) -> list[tuple[str, str]]:
    """Read and free the pages parsed so far. Until the end, the last may be incomplete."""
    unfinished = None if finished or not len(root) else root[-1]
    pages = [
        (title.text, _article_text(title.getparent()))
        for title in _SPACED_TITLES(root)
        if title.getparent() is not unfinished and may_be_phrasal(title.text or "")
    ]
    del root[:-1]
    if unfinished is not None:  # A history dump has any number of revisions to a page.
        for revision in unfinished.findall("{*}revision")[:-2]:
            unfinished.remove(revision)
    return pages


def _checked_root(parser: Any, path: StrPath) -> Any:
    _, root = next(parser.read_events(), (None, None))
    if root is None or root.getparent() is not None:
        raise InputError("this is not a MediaWiki dump", path=path, remedy=_REMEDY)
    if root.getroottree().docinfo.doctype:
        raise InputError(
            "a dump has no DOCTYPE, and the entities of this one will not be expanded",
            path=path,
            remedy=_REMEDY,
        )
    return root


def candidate_pages(chunks: Iterable[bytes], path: StrPath) -> Iterator[tuple[str, str]]:
    """Yield the title and text of each page whose title may be a phrasal verb's.

    The first chunk must reach the root element.
    """
    parser = etree.XMLPullParser(
        events=["start"],
        tag="{*}mediawiki",
        resolve_entities=False,
        no_network=True,
        remove_blank_text=True,
        remove_comments=True,
        collect_ids=False,
    )
    root = None
    try:
        for chunk in chunks:
            parser.feed(chunk)
            if root is None:
                root = _checked_root(parser, path)
            yield from _take_pages(root, finished=False)
        yield from _take_pages(parser.close(), finished=True)
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"the XML is cut off or malformed ({error.msg})",
            path=path,
            line=error.lineno or None,
            remedy=_REMEDY,
        ) from error
