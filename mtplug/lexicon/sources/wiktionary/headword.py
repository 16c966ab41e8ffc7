"""The forms that a Wiktionary headword template gives beyond the regular ones."""

import re
from collections.abc import Iterator

from mtplug.lexicon.inflection import doubled_stem
from mtplug.lexicon.sources.wiktionary.verbs import UNUSUAL, first_word_of

# `run<,,ran,run> off`, as against an inline label in `ran<l:dated>`.
_ANGLE_FORM = re.compile(r"[^<>\s]*<(?!\w{1,3}:)([^<>]*)>")
_LABEL = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_UNUSUAL_LABEL = re.compile("|".join(UNUSUAL))
_NAMED_FORM = re.compile(r"(?:pres_3sg|pres_ptc|past|past_ptc)\d*")
_DOUBLING = {"++", "**", "+l", "*l"}
_UNUSUAL_MARK = "!"  # No word holds it, so a form that gets it is dropped.


def _mark_labels(text: str) -> str:
    return _LABEL.sub(lambda label: _UNUSUAL_MARK * bool(_UNUSUAL_LABEL.search(label[0])), text)


def _spellings(arguments: list[str], title: str) -> Iterator[str]:
    """Each alternative of each slot, as a whole phrase or as one of the template's shorthands."""
    verb, _, rest = title.partition(" ")
    pairs = (item.partition("=") for item in arguments if "=" in item)
    named = {name.strip(): value.strip() for name, _, value in pairs}
    slots = [item for item in arguments if "=" not in item]
    if slots and (angle := _ANGLE_FORM.match(slots[0].lstrip("( "))):
        for form in re.split("[,:]", _mark_labels(angle[1])):
            yield form if form in _DOUBLING else f"{form.replace('~', verb)} {rest}"
        return
    for name, value in named.items():
        if _NAMED_FORM.fullmatch(name) and not _UNUSUAL_LABEL.search(named.get(f"{name}_qual", "")):
            slots.append(value)
    for slot in slots:
        yield from _mark_labels(slot).replace("~", title).split(",")


def headword_forms(arguments: list[str], title: str) -> Iterator[str]:
    """Read the arguments of `en-verb` or `head`, their links already reduced to text."""
    for spelling in _spellings(arguments, title):
        if spelling.strip() in _DOUBLING:
            stem = doubled_stem(title.partition(" ")[0].lower())
            yield from (stem + "ing", stem + "ed")
        else:
            yield from first_word_of(spelling, title)
