"""A verb's senses, and the cell of a lexicon that holds them: see docs/formats/lexicon.md."""

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

_ONE_WORD = re.compile(r"(?:to )?([^\W\d_]+(?:['-][^\W\d_]+)*)", re.IGNORECASE)
_LANGUAGE = re.compile(r"[a-z]{2,3}(?:-[a-z]{2,4})*")
_USES = {"transitive": True, "intransitive": False}
USE_NAMES: dict[bool | None, str] = {value: name for name, value in _USES.items()}
# The cell's own separators, and the quote that would make a writer quote the cell.
_RESERVED = str.maketrans('|;"', "/,”")
_REMARK = re.compile(r"\([^()]*\)")


@dataclass(frozen=True)
class Sense:
    """One meaning of an entry, with one-word English verbs that can replace it, the best first.

    `transitive` is True if this meaning takes an object, False if it takes none, and None if it
    may do either or that is unknown. `translations` maps a language code to expressions.
    """

    equivalents: tuple[str, ...] = ()
    transitive: bool | None = None
    definition: str = ""
    translations: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    sources: tuple[str, ...] = ()


def is_language(code: str) -> bool:
    return bool(_LANGUAGE.fullmatch(code))


def one_word_verbs(items: Iterable[str]) -> tuple[str, ...]:
    """Those of the items that are one word, with or without `to`, in lower case and once each."""
    found = (_ONE_WORD.fullmatch(item.strip(" .")) for item in items)
    return tuple(dict.fromkeys(word[1].lower() for word in found if word))


def equivalents_in(definition: str) -> tuple[str, ...]:
    """The verbs that are a whole clause of a definition: `To cancel; to put an end to.`"""
    verbs: list[str] = []
    for clause in re.split(r"[;:]|\.\s", _REMARK.sub("", definition).lower()):
        items = re.split(r",(?: or )?| or ", clause.strip())
        # In `to raise or lower a flag`, and in `to end, usually abruptly`, a part is no equivalent.
        if items[0].startswith("to ") and " " not in items[-1].strip(" .").removeprefix("to "):
            for item in items:
                if not (word := one_word_verbs([item])) or item.endswith("ly"):
                    break
                verbs += word
        elif items[0].startswith("to ") and " or " not in clause:
            verbs += one_word_verbs(item for item in items if item.strip().startswith("to "))
    return tuple(dict.fromkeys(verbs))


def split_items(text: str) -> tuple[str, ...]:
    return tuple(filter(None, map(str.strip, text.split(","))))


def _parse_sense(text: str) -> Sense:
    equivalents: tuple[str, ...] = ()
    transitive, definition, sources = None, "", ""
    translations: dict[str, tuple[str, ...]] = {}
    for part in map(str.strip, text.split(";")):
        label, colon, value = map(str.strip, part.partition(":"))
        label = label.lower()
        if label in _USES and not colon:
            transitive = _USES[label]
        elif label == "source" and colon:
            sources = value
        elif label == "definition" and colon:
            definition = value
        elif is_language(label) and colon:
            translations[label] = translations.get(label, ()) + split_items(value)
        elif all(_ONE_WORD.fullmatch(item) for item in split_items(part)):
            equivalents += one_word_verbs(split_items(part))
        else:
            definition = definition or part
    return Sense(equivalents, transitive, definition, translations, tuple(sources.split()))


def parse_senses(cell: str) -> tuple[Sense, ...]:
    """Read `cancel, abandon; transitive; fr: annuler | recall`. Other text is a definition."""
    return tuple(_parse_sense(text) for text in cell.split("|") if text.strip())


def _plain(text: str) -> str:
    return " ".join(text.translate(_RESERVED).split())


def _parts(sense: Sense) -> Iterator[str]:
    if sense.equivalents:
        yield ", ".join(sense.equivalents)
    if sense.transitive is not None:
        yield USE_NAMES[sense.transitive]
    if sense.definition:
        yield f"definition: {_plain(sense.definition)}"
    for language, expressions in sorted(sense.translations.items()):
        items = (_plain(expression).replace(",", "") for expression in expressions)
        yield f"{language}: {', '.join(items)}"
    if sense.sources:
        yield f"source: {' '.join(sense.sources)}"


def format_senses(senses: Iterable[Sense]) -> str:
    """The cell that `parse_senses` reads."""
    return " | ".join("; ".join(_parts(sense)) for sense in senses)
