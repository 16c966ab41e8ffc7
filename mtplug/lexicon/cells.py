"""A lexicon's cells, as people and spreadsheets write them."""

import re

from mtplug.io.reading import StrPath
from mtplug.io.sheets import YES_OR_NO, from_text_cell
from mtplug.lexicon.entry import normal_lemma, without_placeholders
from mtplug.lexicon.particles import has_phrasal_shape
from mtplug.support.errors import InputError

MAX_WORDS = 12
MAX_LEMMA_CHARACTERS = 200

SPELLINGS = {True: "yes", False: "no", None: ""}
VALUES = YES_OR_NO | dict.fromkeys(("", "unknown", "?", "na", "n/a", "nan"))

# No token of tokenised text holds these: markup, invisible characters, a comma after a letter.
_NOT_WORDS = re.compile(r"[<>*|\x00-\x1f\u00ad\u200b\ud800-\udfff\ufeff]|(?<=[^\W\d]),|(?<= )# ")
# What stands between a verb and its gloss in a word list: `wind down - se détendre`.
_BEFORE_GLOSS = re.compile(r"\s-|-\s|--|->|[:=–—―→⇒~]|(?<=\S)\s\s")
_FORM_SEPARATORS = str.maketrans(",;|/", "    ")


def parse_value(cell: str, column: str, path: StrPath, line: int) -> bool | None:
    """Read yes, no or unknown, as people and spreadsheets spell them."""
    if (spelling := cell.lower()) not in VALUES:
        raise InputError(
            f"{column} is {cell!r}", path=path, line=line, remedy="write yes or no, or nothing"
        )
    return VALUES[spelling]


def without_gloss(text: str) -> str:
    """The phrasal verb alone, if a dash, a colon or the like follows it."""
    head = _BEFORE_GLOSS.split(text, maxsplit=1)[0]
    # `put up  with` has a slip of the space bar, and no gloss.
    is_whole = has_phrasal_shape(without_placeholders(text))
    return head if not is_whole and has_phrasal_shape(without_placeholders(head)) else text


def lemma_fault(lemma: str) -> tuple[str, str] | None:
    """What keeps a lemma out of a lexicon, if anything does, and the remedy."""
    remedy = "write the whole expression in one cell, as in `call off`"
    if not 0 < lemma.count(" ") < MAX_WORDS:
        return f"does not have 2 to {MAX_WORDS} words", remedy
    if len(lemma) > MAX_LEMMA_CHARACTERS:
        return f"is longer than the limit of {MAX_LEMMA_CHARACTERS} characters", remedy
    if found := _NOT_WORDS.search(lemma):
        remedy = "remove the markup, comment or invisible character, and check the separators"
        return f"holds {found[0]!r}, so it would match nothing", remedy
    parts = [part.strip() for part in _BEFORE_GLOSS.split(lemma)]
    if len(parts) > 1 and all(parts) and (verb := next(filter(has_phrasal_shape, parts), None)):
        return "holds a gloss, so it would match nothing", f"write `{verb}` alone"
    return None


def parse_lemma(cell: str, path: StrPath | None, line: int | None) -> str:
    """Read a lemma of two words or more."""
    lemma = normal_lemma(from_text_cell(cell))
    # Folding would make one lemma of a cell's two lines.
    if fault := lemma_fault(cell if "\n" in cell else lemma):
        raise InputError(
            f"the lemma {cell[:80]!r} {fault[0]}", path=path, line=line, remedy=fault[1]
        )
    return lemma


def parse_forms(cell: str, lemma: str) -> tuple[str, ...]:
    """Read forms of the first word. `calls off, called off` gives `calls` and `called`."""
    words = from_text_cell(cell).lower().translate(_FORM_SEPARATORS).split()
    verb, *rest = lemma.split(" ")
    return tuple([word for word in words if word == verb or word not in rest])
