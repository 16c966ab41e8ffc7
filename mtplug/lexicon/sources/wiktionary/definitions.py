"""From Wiktionary's definitions, synonyms and translation tables to an entry's senses."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mtplug.lexicon.senses import Sense, equivalents_in, is_language

_FILLER = re.compile(r"an?|the|to|of|or|and|[io]n|from|that|so|it|is|some(?:thing|one)|one")
_LEADING_REMARK = re.compile(r"^\([^()]*\)\s*")
_STEM_LETTERS = 5
_LEAST_OVERLAP = 0.5
_MAX_DEFINITION_CHARACTERS = 200
_MAX_EXPRESSIONS = 5


@dataclass
class Definition:
    """A numbered line of a page. `split` is whether an example splits verb and particle."""

    text: str
    labels: frozenset[str]
    split: bool = False
    synonyms: tuple[str, ...] = ()
    translations: list[tuple[str, str]] = field(default_factory=list)

    def as_sense(self, transitive: bool | None) -> Sense:
        by_language = defaultdict(list)
        for language, expression in dict.fromkeys(self.translations):
            if is_language(language):
                by_language[language].append(expression)
        text = _LEADING_REMARK.sub("", self.text).rstrip(". ")
        return Sense(
            tuple(dict.fromkeys((*equivalents_in(text), *self.synonyms))),
            transitive,
            text[:_MAX_DEFINITION_CHARACTERS],
            {language: tuple(found[:_MAX_EXPRESSIONS]) for language, found in by_language.items()},
        )


class Glossed(NamedTuple):
    """Synonyms, or a language and a translation, for the sense that a few words describe."""

    gloss: str
    synonyms: tuple[str, ...] = ()
    translation: tuple[str, str] | None = None


def _stems(text: str, labels: Iterable[str] = ()) -> set[str]:
    words = (*re.findall(r"\w+", text.lower()), *labels)
    return {word[:_STEM_LETTERS] for word in words if not _FILLER.fullmatch(word)}


def attach(glossed: Iterable[Glossed], definitions: Sequence[Definition]) -> list[Definition]:
    """Give each item to the definition with most of its gloss's words, or else to a new one."""
    result = list(definitions)
    described = [(_stems(each.text, each.labels), each) for each in definitions]
    by_gloss = {"": definitions[0]} if len(definitions) == 1 else {}
    for gloss, synonyms, translation in glossed:
        if gloss not in by_gloss:
            wanted = _stems(gloss)
            stems, best = max(described, key=lambda pair: (len(pair[0] & wanted), -len(pair[0])))
            matches = wanted and len(stems & wanted) >= _LEAST_OVERLAP * len(wanted)
            if not matches and len(definitions) > 1:
                result.append(best := Definition(gloss, frozenset()))
            by_gloss[gloss] = best
        by_gloss[gloss].synonyms += synonyms
        by_gloss[gloss].translations += [translation] if translation else []
    return result
