"""Building a lexicon file from its sources."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from mtplug.io.reading import StrPath
from mtplug.io.writing import text_output
from mtplug.lexicon.entry import Entry, Lexicon
from mtplug.lexicon.evidence import MODEL_LABELLED, OVERRIDE, Record
from mtplug.lexicon.merge import merge
from mtplug.lexicon.sources.curated import Overrides, read_built_lexicon, read_overrides
from mtplug.lexicon.sources.tables import Table, read_list, read_table
from mtplug.lexicon.storage import SHIPPED, write_lexicon
from mtplug.support.errors import InputError
from mtplug.support.resources import LEXICONS

SUPPLEMENT = LEXICONS / "sources" / "supplement.tsv"
_CREDITS = {
    "propbank": "The Proposition Bank. Its licence depends on the release.",
    "verbnet": "VerbNet (University of Colorado). Its licence notice must go with each copy.",
    "wiktionary": "Wiktionary's contributors. Under CC BY-SA 4.0.",
    "wordnet": "WordNet (Princeton University). Its licence notice must go with each copy.",
}


class Corpus(Protocol):
    """Text that gives evidence about the entries of the other sources: see `CorpusEvidence`."""

    @property
    def path(self) -> StrPath: ...

    def observe(self, lexicon: Lexicon, threads: int | None) -> Iterable[Record]: ...


@dataclass(frozen=True, kw_only=True)
class Sources:
    """What to build from. Nothing else is read.

    A WordNet, PropBank or VerbNet is a folder or the name of one of NLTK's packages. `extend` is
    a lexicon to build on. It and `supplement` may be "shipped".
    """

    wiktionary: StrPath | None = None
    index: StrPath | None = None
    wordnet: Sequence[StrPath] = ()
    propbank: Sequence[StrPath] = ()
    verbnet: Sequence[StrPath] = ()
    tables: Sequence[Table] = ()
    lists: Sequence[StrPath] = ()
    corpora: Sequence[Corpus] = ()
    supplement: StrPath | None = None
    extend: StrPath | None = None
    overrides: StrPath | None = None

    def paths(self) -> list[StrPath]:
        """Every file that may be read."""
        single = (self.wiktionary, self.index, self.supplement, self.extend, self.overrides)
        paths = [*filter(None, single), *self.lists, *(f.path for f in self.tables)]
        paths += (corpus.path for corpus in self.corpora)
        for database in (*self.wordnet, *self.propbank, *self.verbnet):
            paths.append(database)
            paths += (
                os.path.join(at, name) for at, _, names in os.walk(database) for name in names
            )
        return paths


def _read_sources(sources: Sources, threads: int | None) -> Iterator[Record]:
    """Small files come first, so that a mistake in one shows before a dump is read."""
    for table in sources.tables:
        yield from read_table(table)
    for path in sources.lists:
        yield from read_list(path)
    if sources.supplement:
        yield from read_table(Table(sources.supplement), MODEL_LABELLED)
    if sources.extend:
        yield from read_built_lexicon(sources.extend)
    if sources.wordnet or sources.propbank or sources.verbnet:
        from mtplug.lexicon.sources import propbank, verbnet, wordnet

        for read, locations in (
            (wordnet.read_wordnet, sources.wordnet),
            (propbank.read_propbank, sources.propbank),
            (verbnet.read_verbnet, sources.verbnet),
        ):
            for location in locations:
                yield from read(location)
    if sources.wiktionary:
        from mtplug.lexicon.sources.wiktionary.reader import read_wiktionary

        yield from read_wiktionary(sources.wiktionary, sources.index, threads)


def _overridden(records: Iterable[Record], overrides: Overrides) -> list[Record]:
    """Put the overrides in, in place of any for the same lemma that an extended lexicon holds."""
    lemmas = {record.lemma for record in overrides.records}
    result = list(overrides.records)
    for record in records:
        if record.lemma not in lemmas:
            result.append(record)
        elif record.source != OVERRIDE:
            claims = tuple(claim for claim in record.claims if claim.basis != OVERRIDE)
            result.append(replace(record, claims=claims))
    return [record for record in result if record.lemma not in overrides.removed]


def _credits(records: Sequence[Record]) -> list[str]:
    labelled = {c.source for record in records for c in record.claims if c.basis == MODEL_LABELLED}
    notes = _CREDITS | dict.fromkeys(labelled, "model-labelled. No person has checked its labels.")
    names = sorted({record.source for record in records} & notes.keys())
    return [f"Source {name}: {notes[name]}" for name in names]


def _checked(sources: Sources) -> Sources:
    if sources.index and not sources.wiktionary:
        raise InputError("an index needs its dump", remedy="give --wiktionary too")
    if not replace(sources, corpora=()).paths():
        raise InputError(
            "there is nothing to build from",
            remedy="name a source, such as --wiktionary DUMP, --wordnet DIR or --extend shipped",
        )
    return replace(
        sources,
        supplement=SUPPLEMENT if sources.supplement == "shipped" else sources.supplement,
        extend=SHIPPED if sources.extend == "shipped" else sources.extend,
    )


def build_lexicon(sources: Sources, output: StrPath, *, threads: int | None = None) -> list[Entry]:
    """Merge the sources and write the lexicon. The same sources give the same bytes."""
    sources = _checked(sources)
    with text_output(output, inputs=sources.paths()) as stream:
        overrides = read_overrides(sources.overrides) if sources.overrides else Overrides([], set())
        records = _overridden(_read_sources(sources, threads), overrides)
        entries = merge(records)
        if sources.corpora:
            for corpus in sources.corpora:
                records += corpus.observe(Lexicon(entries), threads)
            entries = merge(records)
        write_lexicon(stream, entries, _credits(records))
    return entries
