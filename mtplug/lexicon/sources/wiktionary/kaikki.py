"""Wiktionary as wiktextract has parsed it, in kaikki.org's JSON Lines."""

import codecs
import json
from collections.abc import Iterable, Iterator
from typing import Any

from mtplug.io.reading import StrPath
from mtplug.lexicon.particles import may_be_phrasal
from mtplug.lexicon.sources.examples import shows_split
from mtplug.lexicon.sources.wiktionary.verbs import (
    CATEGORY,
    LITERAL,
    UNUSUAL,
    Sense,
    Verb,
    distinct_forms,
    first_word_of,
)
from mtplug.support.errors import InputError

_POINTERS = {"form-of", "alt-of"}
_NOT_FORMS = UNUSUAL | {"alternative", "table-tags", "inflection-template"}
# What the template `&lit` expands to, now and formerly.
_LITERAL_GLOSSES = ("Used other than figuratively or idiomatically", "Used other than with a fig")


def _sense(sense: dict[str, Any], title: str, forms: list[str]) -> Sense:
    labels = set(sense.get("tags", ()))
    if any(gloss.startswith(_LITERAL_GLOSSES) for gloss in sense.get("glosses", ())):
        labels.add(LITERAL)
    examples = (example.get("text", "") for example in sense.get("examples", ()))
    return Sense(frozenset(labels), shows_split(title, examples, forms))


def _points_elsewhere(sense: dict[str, Any]) -> bool:
    return "form_of" in sense or "alt_of" in sense or bool(_POINTERS & set(sense.get("tags", ())))


def _in_category(holder: dict[str, Any]) -> bool:
    """Raw extracts give a category as a name, and the website's files as an object."""
    names = (c["name"] if isinstance(c, dict) else c for c in holder.get("categories", ()))
    return any(name.startswith(CATEGORY) for name in names)


def _verb(entry: dict[str, Any]) -> Verb | None:
    english = entry.get("lang_code") == "en" or entry.get("lang") == "English"
    if not (english and entry.get("pos") == "verb" and may_be_phrasal(entry["word"])):
        return None
    title, senses = entry["word"], entry.get("senses", ())
    usual = (form for form in entry.get("forms", ()) if _NOT_FORMS.isdisjoint(form.get("tags", ())))
    forms = distinct_forms(
        word for form in usual for word in first_word_of(form.get("form", ""), title)
    )
    defined = [_sense(sense, title, forms) for sense in senses if not _points_elsewhere(sense)]
    return Verb(title, any(map(_in_category, [entry, *senses])), defined, forms)


def kaikki_verbs(lines: Iterable[bytes], path: StrPath) -> Iterator[Verb]:
    """Yield the English verbs whose titles may be phrasal. Every line must be a JSON object."""
    for number, line in enumerate(lines, 1):
        try:
            if line.removeprefix(codecs.BOM_UTF8).strip() and (verb := _verb(json.loads(line))):
                yield verb
        except (ValueError, TypeError, AttributeError, KeyError, RecursionError) as error:
            raise InputError(
                f"this line is cut off, or is not one of kaikki's entries ({error!r:.120})",
                path=path,
                line=number,
                remedy="download the file again; it holds one JSON object a line",
            ) from error
