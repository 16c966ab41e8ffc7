"""Telling a dump's format by its content, and reading its verbs."""

import io
import os
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from itertools import chain, zip_longest

from mtplug.io.reading import StrPath, read_blocks, without_bom
from mtplug.lexicon.evidence import Record
from mtplug.lexicon.inflection import regular_forms
from mtplug.lexicon.sources.wiktionary.dump import candidate_pages
from mtplug.lexicon.sources.wiktionary.kaikki import is_kaikki, kaikki_verbs
from mtplug.lexicon.sources.wiktionary.multistream import mismatch, read_index, selected_xml
from mtplug.lexicon.sources.wiktionary.verbs import Verb, to_records
from mtplug.lexicon.sources.wiktionary.wikitext import parse_page
from mtplug.support.errors import InputError


def _is_bzip2(path: StrPath) -> bool:
    if not (os.path.isfile(path) and os.access(path, os.R_OK)):
        return False
    with open(path, "rb") as file:
        return file.read(3) == b"BZh"


def _base_titles(titles: Collection[str]) -> set[str]:
    """Leave out `called off` and `calling off` if there is a `call off`, which saves reading them.

    A title with -s must be read, since `balls up` is a verb of its own beside `ball up`.
    """
    inflected = {
        f"{form} {rest}"
        for verb, _, rest in (title.partition(" ") for title in titles)
        for form in regular_forms(verb)[1:]
        if len(form) > 4 and not form.endswith("eed")  # `bed down` is no form of `be down`.
    }
    return set(titles) - inflected


def _parse_pages(pages: Iterable[tuple[str, str]]) -> list[Verb]:
    return [parse_page(title, text) for title, text in pages]


def _indexed_verbs(path: StrPath, index_path: StrPath, threads: int | None) -> list[Verb]:
    if not _is_bzip2(path):
        raise mismatch("this is not a readable bzip2 file", path)
    index = read_index(index_path)
    wanted = _base_titles(index.offsets)
    chunks = selected_xml(path, map(index.offsets.__getitem__, wanted), index.last_offset, threads)
    try:
        verbs = _parse_pages(candidate_pages(chunks, path))
    except InputError as error:  # A line of the selected streams is not that line of the dump.
        raise InputError(error.problem, path=path, remedy=error.remedy) from error
    if missing := wanted - {verb.title for verb in verbs}:
        raise mismatch(f"the page {min(missing)!r} is not where the index says", path)
    return verbs


def _streamed_verbs(path: StrPath, threads: int | None) -> list[Verb]:
    blocks = read_blocks(path, label="Reading the dump", threads=threads)
    with closing(blocks):  # Decompressing threads that outlive an error abort the interpreter.
        return _parse_blocks(blocks, path)


def _parse_blocks(blocks: Iterator[bytes], path: StrPath) -> list[Verb]:
    first = next(blocks, b"")
    blocks = chain([first], blocks)
    start = without_bom(first).lstrip()
    if start.startswith((b"{", b"[")):
        if not is_kaikki(start):
            remedy = "give kaikki's file, which has an entry a line, or convert it for --table"
            raise InputError("this is JSON, not kaikki's JSON Lines", path=path, remedy=remedy)
        return list(kaikki_verbs(chain.from_iterable(map(io.BytesIO, blocks)), path))
    if not start.startswith(b"<"):
        raise InputError(
            "this is neither XML nor JSON Lines",
            path=path,
            remedy="give a pages-articles dump, or a kaikki file with one object a line",
        )
    return _parse_pages(candidate_pages(blocks, path))


def read_wiktionary(
    parts: Sequence[StrPath], indexes: Sequence[StrPath] = (), threads: int | None = None
) -> Iterator[Record]:
    """Read a dump, telling its format by its content. Indexes save time and change nothing."""
    verbs: list[Verb] = []
    for path, index in zip_longest(parts, indexes):
        verbs += _indexed_verbs(path, index, threads) if index else _streamed_verbs(path, threads)
    titles = _base_titles({verb.title for verb in verbs})
    return to_records(verb for verb in verbs if verb.title in titles)
