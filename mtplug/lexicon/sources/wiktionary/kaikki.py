"""Wiktionary as wiktextract has parsed it, in kaikki.org's JSON Lines."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from mtplug.io.reading import StrPath, without_bom
from mtplug.lexicon.particles import may_be_phrasal
from mtplug.lexicon.senses import one_word_verbs
from mtplug.lexicon.sources.examples import shows_split
from mtplug.lexicon.sources.wiktionary.definitions import Definition, Glossed
from mtplug.lexicon.sources.wiktionary.verbs import (
    CATEGORY,
    LITERAL,
    UNUSUAL,
    Verb,
    distinct_forms,
    first_word_of,
)
from mtplug.support.errors import InputError

_POINTERS = {"form-of", "alt-of"}
_NOT_FORMS = UNUSUAL | {"alternative", "table-tags", "inflection-template"}
# What the template `&lit` expands to, now and formerly.
_LITERAL_GLOSSES = ("Used other than figuratively or idiomatically", "Used other than with a fig")


def _synonyms(items: list[dict[str, Any]]) -> tuple[str, ...]:
    """Those taken from a thesaurus page are mostly of another sense."""
    return one_word_verbs(item.get("word", "") for item in items if "source" not in item)


def _translation(item: dict[str, Any]) -> tuple[str, str]:
    return item.get("lang_code") or item.get("code", ""), item["word"]


def _translations(holder: dict[str, Any]) -> list[dict[str, Any]]:
    return [item for item in holder.get("translations", ()) if item.get("word")]


def _definition(sense: dict[str, Any], title: str, forms: list[str]) -> Definition:
    labels, glosses = {*sense.get("tags", ()), *sense.get("raw_tags", ())}, sense.get("glosses", ())
    if any(gloss.startswith(_LITERAL_GLOSSES) for gloss in glosses):
        labels.add(LITERAL)
    examples = (example.get("text", "") for example in sense.get("examples", ()))
    return Definition(
        "".join(glosses[-1:]),  # A subsense's gloss follows that of the sense above it.
        frozenset(labels),
        shows_split(title, examples, forms),
        _synonyms(sense.get("synonyms", [])),
        list(map(_translation, _translations(sense))),
    )


def _glossed(entry: dict[str, Any]) -> Iterator[Glossed]:
    for item in entry.get("synonyms", ()):
        if words := _synonyms([item]):
            yield Glossed(item.get("sense", ""), synonyms=words)
    for item in _translations(entry):
        yield Glossed(item.get("sense", ""), translation=_translation(item))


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
    defined = [_definition(sense, title, forms) for sense in senses if not _points_elsewhere(sense)]
    in_category = any(map(_in_category, [entry, *senses]))
    return Verb(title, in_category, defined, forms, glossed=list(_glossed(entry)))


def is_kaikki(start: bytes) -> bool:
    """Whether JSON starts with one of kaikki's lines, and not as one document does."""
    line = start.lstrip().partition(b"\n")[0].strip()
    try:
        first = json.loads(line)
    except (ValueError, RecursionError):  # A cut-off line has a message of its own.
        return line.startswith(b'{"') and not line.endswith((b"{", b"[", b","))
    return isinstance(first, dict) and not {"word", "redirect"}.isdisjoint(first)


def kaikki_verbs(lines: Iterable[bytes], path: StrPath) -> Iterator[Verb]:
    """Yield the English verbs whose titles may be phrasal. Every line must be a JSON object."""
    for number, line in enumerate(lines, 1):
        try:
            if without_bom(line).strip() and (verb := _verb(json.loads(line))):
                yield verb
        except (ValueError, TypeError, AttributeError, KeyError, RecursionError) as error:
            raise InputError(
                f"this line is cut off, or is not one of kaikki's entries ({error!r:.120})",
                path=path,
                line=number,
                remedy="download the file again; it holds one JSON object a line",
            ) from error
