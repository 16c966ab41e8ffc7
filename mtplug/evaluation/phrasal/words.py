"""Words with their places in a line, for tagging, aligning and highlighting."""

import re
from collections.abc import Sequence
from functools import lru_cache

import regex

from mtplug.moses.tokeniser import ENGLISH_TOKEN
from mtplug.moses.tokens import unescape

Span = tuple[int, int]

MOSES_TOKEN = re.compile(r"[^ \t]+")
# Scripts that are written without spaces go by the character.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_TARGET_TOKEN = regex.compile(rf"&#?\w+;|@-@|[^\W_{_UNSPACED}]+|\S")
_SAMPLE_LINES = 2000


def source_pattern(lines: Sequence[str]) -> re.Pattern[str]:
    """What a token is: English is split further if its punctuation mostly clings to its words."""
    sample = "\n".join(lines[:_SAMPLE_LINES])
    clinging = len(re.findall(r"\w[,.?!](?!\S)", sample))
    apart = len(re.findall(r"[ |][,.?!](?![^\s|])", sample))  # A token, or a factor of one.
    return ENGLISH_TOKEN if clinging > apart else MOSES_TOKEN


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


def is_word(token: str) -> bool:
    """Whether a target token is more than punctuation."""
    return token[0].isalnum()
