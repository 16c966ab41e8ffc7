"""The forms that a headword template gives beyond the regular ones, as in Module:en-headword."""

import re
from collections.abc import Iterator

from mtplug.lexicon.inflection import doubled_stem, regular_forms
from mtplug.lexicon.sources.wiktionary.markup import Call
from mtplug.lexicon.sources.wiktionary.verbs import UNUSUAL, first_word_of

# `run<,,ran,run> off`, as against an inline label in `ran<l:dated>`.
_ANGLE_FORM = re.compile(r"[^<>\s]*<(?!\w{1,3}:)([^<>]*)>")
_LABEL = re.compile(r"<[^<>]*>|\[[^\[\]]*\]")
_UNUSUAL_LABEL = re.compile("|".join(UNUSUAL))
_UNUSUAL_MARK = "\0"  # No word holds it, so a form that gets it is dropped.
_SLOTS = {"1": "s", "2": "ing", "3": "ed", "4": "en"}
_NAMED_SLOTS = {"pres_3sg": "s", "pres_ptc": "ing", "past": "ed", "past_ptc": "en"}
# Double the last consonant, as `l` does in Britain; change no spelling; put in an apostrophe.
_SHORTHAND = re.compile(r"\+\+|\*\*|[+*][l!']")


def _mark_labels(text: str) -> str:
    return _LABEL.sub(lambda label: _UNUSUAL_MARK * bool(_UNUSUAL_LABEL.search(label[0])), text)


def _short_forms(shorthand: str, slot: str, verb: str) -> Iterator[str]:
    """In the first slot a shorthand is the default of the others too."""
    for ending in {"s": ("s", "ing", "ed"), "en": ("ed",)}.get(slot, (slot,)):
        if shorthand.endswith("!"):
            yield verb + ending
        elif shorthand.endswith("'"):
            yield from (f"{verb}'{ending}", f"{verb}'{ending.removeprefix('e')}")
        elif ending != "s":
            yield doubled_stem(verb) + ending
        elif verb.endswith(("s", "x", "z")):
            yield doubled_stem(verb) + "es"


def _n_participle(verb: str) -> str:
    """`blown`, `taken`, `beaten` and `gotten`: after a consonant it is spelt as -ed is."""
    is_open = verb.endswith(("w", "y", *"aeiou"))
    return verb + "n" if is_open else regular_forms(verb)[-1].removesuffix("d") + "n"


def _spellings(call: Call, title: str) -> Iterator[tuple[str, str]]:
    """Each slot's alternatives, as whole phrases or as the template's shorthands."""
    verb, _, rest = title.partition(" ")
    if angle := _ANGLE_FORM.match(call.arguments.get("1", "").lstrip("( ")):
        for slot, forms in zip(_SLOTS.values(), _mark_labels(angle[1]).split(","), strict=False):
            for form in forms.split(":"):
                is_short = form == "n" or _SHORTHAND.fullmatch(form)
                yield slot, form if is_short else f"{form.replace('~', verb)} {rest}"
    for name, value in call.arguments.items():
        slot = _NAMED_SLOTS.get(name.rstrip("0123456789"), "")
        if name.isdigit() and not angle:  # `head` has its forms anywhere among its arguments.
            slot = _SLOTS.get(name, "en")
        if slot and not _UNUSUAL_LABEL.search(call.arguments.get(f"{name}_qual", "")):
            for form in _mark_labels(value).replace("~", title).split(","):
                yield slot, form.strip()


def headword_forms(call: Call, title: str) -> Iterator[str]:
    """Read the arguments of `en-verb` or `head`."""
    verb = title.partition(" ")[0].lower()
    for slot, spelling in _spellings(call, title):
        if _SHORTHAND.fullmatch(spelling):
            yield from _short_forms(spelling, slot, verb)
        elif (slot, spelling) == ("en", "n"):
            yield _n_participle(verb)
        else:
            yield from first_word_of(spelling, title)
