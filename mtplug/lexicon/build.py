"""Building a lexicon file from its sources."""

import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from mtplug.io.guard import guarded, record_input
from mtplug.io.reading import StrPath
from mtplug.io.writing import text_output
from mtplug.lexicon.entry import Entry, Lexicon
from mtplug.lexicon.evidence import MODEL_LABELLED, MODEL_REVIEWED, Record
from mtplug.lexicon.merge import merge
from mtplug.lexicon.overrides import Overrides, read_overrides
from mtplug.lexicon.slips import KnownLemmas
from mtplug.lexicon.sources.built import lexicon_records
from mtplug.lexicon.sources.dictionaries import Dictionary, read_dictionary
from mtplug.lexicon.sources.tables import Table, read_list, read_table, source_name
from mtplug.lexicon.storage import SHIPPED, load_lexicon, write_lexicon
from mtplug.support.errors import InputError
from mtplug.support.resources import LEXICONS

SUPPLEMENT = LEXICONS / "sources" / "supplement.tsv"
_CREDITS = {
    "propbank": "The Proposition Bank. Its licence depends on the release.",
    "verbnet": "VerbNet (University of Colorado). Its licence notice must go with each copy.",
    "wiktionary": "Wiktionary's contributors. Under CC BY-SA 4.0.",
    "wordnet": "WordNet (Princeton University). Its licence notice must go with each copy.",
}


class ObservedText(Protocol):
    """Text that gives evidence about the entries of the other sources: see `CorpusEvidence`."""

    @property
    def path(self) -> StrPath: ...

    def observe(self, lexicon: Lexicon, threads: int | None) -> Iterable[Record]: ...


def _several(paths: StrPath | Sequence[StrPath] | None) -> Sequence[StrPath]:
    return [paths] if isinstance(paths, str | os.PathLike) else paths or ()


@dataclass(frozen=True, kw_only=True)
class Sources:
    """The sources that `build_lexicon` merges. Nothing else is read.

    A WordNet, PropBank or VerbNet is a folder or the name of one of NLTK's packages. `extend` is
    a lexicon to build on. It and `supplement` may be "shipped". `wiktionary` may be the parts of
    one dump, and `index` then has an index for each.
    """

    wiktionary: StrPath | Sequence[StrPath] | None = None
    index: StrPath | Sequence[StrPath] | None = None
    wordnet: Sequence[StrPath] = ()
    propbank: Sequence[StrPath] = ()
    verbnet: Sequence[StrPath] = ()
    tables: Sequence[Table] = ()
    lists: Sequence[StrPath] = ()
    dictionaries: Sequence[Dictionary] = ()
    corpora: Sequence[ObservedText] = ()
    supplement: StrPath | None = None
    extend: StrPath | None = None
    overrides: StrPath | None = None

    def paths(self) -> list[StrPath]:
        """Every file that may be read."""
        paths = [*_several(self.wiktionary), *_several(self.index), *self.lists]
        paths += filter(None, (self.supplement, self.extend, self.overrides))
        for files in (self.tables, self.dictionaries, self.corpora):
            paths += (file.path for file in files)
        for database in (*self.wordnet, *self.propbank, *self.verbnet):
            paths.append(database)
            paths += (
                os.path.join(at, name) for at, _, names in os.walk(database) for name in names
            )
        return paths


def _read_sources(sources: Sources, base: Lexicon, threads: int | None) -> Iterator[Record]:
    """Small files come first, so that a mistake in one shows before a dump is read."""
    for table in sources.tables:
        yield from read_table(table)
    for path in sources.lists:
        yield from read_list(path)
    if sources.supplement:
        yield from read_table(Table(sources.supplement), model_labelled=True)
    if sources.extend:
        yield from lexicon_records(base, source_name(sources.extend))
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

        yield from read_wiktionary(_several(sources.wiktionary), _several(sources.index), threads)


def _credits(records: Sequence[Record]) -> list[str]:
    by_model = (MODEL_LABELLED, MODEL_REVIEWED)
    labelled = {c.source for record in records for c in record.claims if c.basis in by_model}
    notes = _CREDITS | dict.fromkeys(labelled, "model-labelled. No person has checked its labels.")
    names = sorted({record.source for record in records} & notes.keys())
    return [f"Source {name}: {notes[name]}" for name in names]


def _checked(sources: Sources) -> Sources:
    dumps, indexes = _several(sources.wiktionary), _several(sources.index)
    if indexes and len(indexes) != len(dumps):
        remedy = "give one --index for each --wiktionary, in the same order"
        raise InputError("each index needs its dump, and each dump its index", remedy=remedy)
    if not replace(sources, corpora=(), dictionaries=()).paths():
        raise InputError(
            "there is nothing to build from",
            remedy="name a source, such as --wiktionary DUMP, --wordnet DIR or --extend shipped",
        )
    return replace(
        sources,
        supplement=SUPPLEMENT if sources.supplement == "shipped" else sources.supplement,
        extend=SHIPPED if sources.extend == "shipped" else sources.extend,
    )


def _gather(sources: Sources, threads: int | None) -> tuple[list[Record], set[str]]:
    """All that the sources say, with the overrides in force, and the lemmas that are removed."""
    overrides = read_overrides(sources.overrides) if sources.overrides else Overrides()
    base = load_lexicon(sources.extend) if sources.extend else Lexicon(())
    dictionaries = [(each.language, read_dictionary(each)) for each in sources.dictionaries]
    records = list(_read_sources(sources, base, threads))
    overrides.refuse_slips(KnownLemmas(record.lemma for record in records))
    records = overrides.apply(records)
    listed = {record.lemma for record in records}
    for language, found in dictionaries:
        known = [record for record in found if record.lemma in listed]
        # The user's own equivalents lead. Translations come in no order of frequency.
        records = known + records if language == "en" else records + known
    return records, overrides.removed(base)


def merged_lexicon(records: list[Record], removed: set[str]) -> Lexicon:
    entries = merge(records)
    kept = (entry for entry in entries if entry.lemma not in removed)
    return Lexicon(kept, removed=(entry for entry in entries if entry.lemma in removed))


@guarded
def write_merged(
    sources: Sources, output: StrPath, *, threads: int | None = None, editing: bool = False
) -> Lexicon:
    """`build_lexicon`, which may replace the lexicon that it extends if it is `editing` that."""
    sources = _checked(sources)
    record_input(*sources.paths())
    with text_output(output, editing=editing) as stream:
        records, removed = _gather(sources, threads)
        lexicon = merged_lexicon(records, removed)
        if sources.corpora:
            for corpus in sources.corpora:
                records += corpus.observe(lexicon, threads)
            lexicon = merged_lexicon(records, removed)
        write_lexicon(stream, lexicon, _credits(records))
    return lexicon


@guarded
def build_lexicon(sources: Sources, output: StrPath, *, threads: int | None = None) -> list[Entry]:
    """Merge the sources into a lexicon file, and return its entries.

    The same sources give the same bytes.
    """
    return list(write_merged(sources, output, threads=threads))
