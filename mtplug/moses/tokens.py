"""Moses' tokens: blanks, escapes and factors."""

import re
import unicodedata
from dataclasses import dataclass

from mtplug.support.errors import InputError

ESCAPES = {
    "&": "&amp;",
    "|": "&#124;",
    "<": "&lt;",
    ">": "&gt;",
    "'": "&apos;",
    '"': "&quot;",
    "[": "&#91;",
    "]": "&#93;",
}
_ESCAPE_TABLE = str.maketrans(ESCAPES)
_UNESCAPES = {escaped: plain for plain, escaped in ESCAPES.items()} | {"@-@": "-"}
_ESCAPED = re.compile("|".join(_UNESCAPES))
_ACCENT = re.compile("[\u0300-\u036f]")


def escape(text: str) -> str:
    """Escape the characters that Moses reserves."""
    return text.translate(_ESCAPE_TABLE)


def unescape(text: str) -> str:
    """Undo `escape`, and the `@-@` of aggressive tokenisation."""
    return _ESCAPED.sub(lambda found: _UNESCAPES[found[0]], text)


def split_tokens(line: str) -> list[str]:
    """Split at spaces and tabs alone: to Moses a no-break space is part of a word."""
    return list(filter(None, line.replace("\t", " ").split(" ")))


def is_word(token: str) -> bool:
    """Whether an unescaped token is more than punctuation."""
    return token[0].isalnum()


def without_accents(word: str) -> str:
    return word if word.isascii() else _ACCENT.sub("", unicodedata.normalize("NFD", word))


@dataclass(frozen=True)
class Factors:
    """Where the word, lemma and POS stand in a token such as `calls|call|VBZ`, counted from 0."""

    word: int | None = 0
    lemma: int | None = None
    pos: int | None = None
    delimiter: str = "|"

    @classmethod
    def parse(cls, names: str) -> "Factors":
        """Read a list such as `word,lemma,pos` or `lemma,_,pos`; `_` is any other factor."""
        listed = [name.strip() for name in re.split(r"[,|]", names.lower())]
        known = [name for name in listed if name != "_"]
        if not {"word", "lemma", "pos"}.issuperset(known) or len(set(known)) < len(known):
            raise InputError(
                f"cannot read the factor list {names!r}",
                remedy="name each factor in order as word, lemma, pos or _, as in word,lemma,pos",
            )
        places = {name: place for place, name in enumerate(listed)}
        return cls(places.get("word"), places.get("lemma"), places.get("pos"))

    @property
    def text(self) -> int | None:
        """The factor that holds the token's text: the word, or failing that the lemma."""
        return self.lemma if self.word is None else self.word

    def factor_of(self, token: str, place: int | None) -> str:
        """A token's factor at this place, or its last if it has too few. None is the first."""
        return token.split(self.delimiter, (place or 0) + 1)[: (place or 0) + 1][-1]

    def text_of(self, token: str) -> str:
        """A token's word, or failing that its lemma, still escaped."""
        return self.factor_of(token, self.text)

    def select(self, numbers: tuple[int, ...]) -> "Factors":
        """The positions in a table whose tokens hold only the factors with these numbers."""
        at: dict[int | None, int] = {number: place for place, number in enumerate(numbers)}
        return Factors(at.get(self.word), at.get(self.lemma), at.get(self.pos), self.delimiter)
