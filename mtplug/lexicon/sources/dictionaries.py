"""A user's dictionary: translations of verbs, or their English equivalents."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mtplug.io.reading import StrPath
from mtplug.io.sheets import Row, column_name, from_text_cell, parse_headerless
from mtplug.lexicon.entry import without_placeholders
from mtplug.lexicon.evidence import Record
from mtplug.lexicon.particles import has_phrasal_shape
from mtplug.lexicon.senses import Sense, equivalents_in, is_language, one_word_verbs
from mtplug.lexicon.sources.tables import source_name
from mtplug.lexicon.storage import read_table_text
from mtplug.support.errors import InputError

_COLUMN_NAMES = {
    "lemma": "lemma source english verb phrasal_verb headword",
    "target": "target translation translations equivalent equivalents synonym synonyms",
    "definition": "sense definition gloss meaning",
    "pos": "pos part_of_speech",
}
_FIELDS = {name: field for field, names in _COLUMN_NAMES.items() for name in names.split()}
_HEADER_SEARCH_ROWS = 20
_NUMBER = re.compile(r"[\d.,]+")


class Dictionary(NamedTuple):
    """A file of translations into `language` for `Sources`, or of equivalents if that is `en`."""

    path: StrPath
    language: str


def _named_rows(rows: list[Row], language: str) -> Iterator[dict[str, str]]:
    """Without a header, the verb comes first and every later cell is a translation."""
    names = _FIELDS | {"en": "lemma"} | ({language: "target"} if language else {})
    for at, (_, cells) in enumerate(rows[:_HEADER_SEARCH_ROWS]):
        fields = [names.get(column_name(cell), "") for cell in cells]
        if "lemma" in fields and len(fields) > 1:
            if "target" not in fields and "" in fields:  # It is named for its language, say.
                fields[fields.index("")] = "target"
            return (dict(zip(fields, row, strict=False)) for _, row in rows[at + 1 :])
    return ({"lemma": lemma, "target": ",".join(rest)} for _, (lemma, *rest) in rows)


class DictionaryRow(NamedTuple):
    headword: str
    targets: tuple[str, ...]
    definition: str
    part_of_speech: str


def dictionary_rows(path: StrPath, language: str = "") -> Iterator[DictionaryRow]:
    """Every row of a dictionary. Numbers among the translations are weights, and are dropped."""
    for row in _named_rows(parse_headerless(read_table_text(path), path), language):
        items = map(str.strip, re.split("[,;|]", from_text_cell(row.get("target", ""))))
        targets = tuple(item for item in items if item and not _NUMBER.fullmatch(item))
        definition, part = row.get("definition", ""), row.get("pos", "").lower()
        yield DictionaryRow(row.get("lemma", ""), targets, definition, part)


def _sense(targets: tuple[str, ...], definition: str, language: str) -> Sense:
    if language == "en":
        return Sense(one_word_verbs(targets) or equivalents_in(definition), definition=definition)
    # A dictionary's gloss often leaves out the `to`.
    equivalents = equivalents_in(f"to {definition.lower().removeprefix('to ')}")
    return Sense(equivalents, None, definition, {language: targets} if targets else {})


def read_dictionary(dictionary: Dictionary) -> list[Record]:
    """Read a row for each translation or sense. Rows that are not verbs' are passed over."""
    path, language = dictionary.path, dictionary.language.lower()
    if not is_language(language):
        remedy = "give a code such as fr before the dictionary's file, or en for equivalents"
        raise InputError(f"{dictionary.language!r} is not a language code", remedy=remedy)
    records, source = [], source_name(path)
    for headword, targets, definition, part in dictionary_rows(path, language):
        lemma = without_placeholders(headword)
        is_verb = not part or part.startswith("v") or "verb" in part.split()
        if " " in lemma and is_verb and (sense := _sense(targets, definition, language)) != Sense():
            records.append(Record.of(lemma, source, (), senses=[sense]))
    if not any(has_phrasal_shape(record.lemma) for record in records):
        raise InputError(
            "no row gives a phrasal verb and its translation or one-word equivalent",
            path=path,
            remedy="put the English verb first and a tab after it, or name the columns "
            "source and target",
        )
    return records
