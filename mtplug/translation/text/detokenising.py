"""Joining tokens into text, with a capital at the start of each sentence."""

import re
import unicodedata
from collections.abc import Sequence

from mtplug.translation.text.tokenising import UNBREAKABLE

_SENTENCE_ENDS = {".", "!", "?"}
_OPENS = re.compile(r"[(\[{¿¡„]+|<\w[\w-]*>")
_CLOSES = re.compile(r"[,.?!:;%)\]}…]+|</[\w-]+>|'[^\W\d]{1,2}")
_ELIDED = re.compile(r".*[^\W\d]'")
_JOINS = {"/", "\\", "_"}
_QUOTES = {'"', "'"}
#: French puts a blank before these.
_SPACED_IN_FRENCH = {"?", "!", ":", ";", "%"}
_LONGEST_CLITIC = 2


def _is_apostrophe(tokens: Sequence[str], place: int, may_quote: bool) -> bool:
    """Whether a lone `'` stands inside a word, as in German `geht's`."""
    before, after = "".join(tokens[place - 1 : place]), "".join(tokens[place + 1 : place + 2])
    is_clitic = after.isalpha() and len(after) <= _LONGEST_CLITIC
    return before.isalpha() and (after == "s" or (is_clitic and not may_quote))


def detokenise(tokens: Sequence[str], language: str | None = None) -> str:
    """Join unescaped tokens, following the spacing of the `language` where we know it."""
    pieces: list[str] = []
    open_quotes: set[str] = set()
    glued = starts = True
    last = max((place for place, token in enumerate(tokens) if token == "'"), default=0)
    for place, token in enumerate(tokens):
        following = "".join(tokens[place + 1 : place + 2])
        previous = "".join(tokens[place - 1 : place])
        left, right = bool(_CLOSES.fullmatch(token)), bool(_OPENS.fullmatch(token))
        if token == "'" and _is_apostrophe(tokens, place, token in open_quotes or place < last):
            left = right = True
        elif token in _QUOTES:
            # A lone one at a word's end, as in German `hab'`, opens nothing.
            is_last = token == "'" and previous.isalpha() and place == last
            left = token in open_quotes or is_last
            right = not left
            starts = starts or (right and previous == token)  # The next speaker.
            open_quotes = open_quotes | {token} if right else open_quotes - {token}
        elif token == ":" and previous[-1:].isdigit() and following[:1].isdigit():
            right = True
        elif token in _JOINS:
            left = right = True
        elif language == "fr" and token in _SPACED_IN_FRENCH:
            left = previous in _SENTENCE_ENDS
        elif len(token) == 1 and unicodedata.category(token) == "Sc":
            right = following[:1].isdigit()
        elif _ELIDED.fullmatch(token):
            right = following[:1].isalnum()
        if (word := token.lstrip("-"))[:1].isalnum():
            if starts and not UNBREAKABLE.match(word) and word[1:] == word[1:].lower():
                token = token.replace(word[0], word[0].title(), 1)
            starts = False
        elif token in _SENTENCE_ENDS or token == ",":
            # What follows `"Why?"` is mostly `he asked`.
            starts = token == "." or (token != "," and following not in open_quotes)
        pieces += [token] if left or glued else [" ", token]
        glued = right
    return "".join(pieces)
