"""The words of a translation with their places in a line, for aligning and highlighting."""

from functools import lru_cache

import regex

from mtplug.moses.tokens import unescape

Span = tuple[int, int]

# Scripts that are written without spaces go by the character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_TARGET_TOKEN = regex.compile(rf"&#?\w+;|@-@|[^\W_{_UNSPACED}]+|[^\s\x1c-\x1f]")


@lru_cache(maxsize=1 << 16)
def fold(token: str) -> str:
    """A token without Moses' escapes and without case."""
    return unescape(token) if token[:1] in "&@" else token.casefold()


def target_spans(line: str) -> list[Span]:
    """Where the tokens of a translation stand. Raw and tokenised text have the same words."""
    return [found.span() for found in _TARGET_TOKEN.finditer(line)]


def target_tokens(line: str) -> list[str]:
    """The tokens at `target_spans`, folded for comparing."""
    return list(map(fold, _TARGET_TOKEN.findall(line)))
