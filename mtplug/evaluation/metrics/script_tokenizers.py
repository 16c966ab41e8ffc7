"""The Perl scripts' tokenisers, as departures from sacreBLEU's."""

import re
import string
from collections.abc import Callable

from mtplug.evaluation.metrics.tokenizers import (
    ENTITIES_13A,
    Split,
    Tokenizer,
    decode_entities,
    join_broken_words,
    tokens_13a,
)

_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
# Python takes U+001C to U+001F for blanks and Perl does not, so surrogates stand in for them.
_HIDE_SEPARATORS = {code: 0xD800 + code for code in range(0x1C, 0x20)}
_SHOW_SEPARATORS = {hidden: code for code, hidden in _HIDE_SEPARATORS.items()}
_ENTITIES = (*ENTITIES_13A, ("&apos;", "'"))
_PERL_WORDS = re.compile(r"[\S\x1c-\x1f]+")
_ASCII_WORDS = re.compile(r"\S+", re.ASCII)


def _perl_lower(text: str) -> str:
    """Perl's `lc` has no rule for a final sigma."""
    return text.replace("Σ", "σ").lower()


def _ascii_lower(text: str) -> str:
    return text.translate(_ASCII_LOWER)


def _with_perl_blanks(split: Split) -> Split:
    def careful(text: str) -> list[str]:
        if text.isprintable():
            return split(text)
        tokens = split(text.translate(_HIDE_SEPARATORS))
        return [token.translate(_SHOW_SEPARATORS) for token in tokens]

    return careful


def _perl_13a(fold: Callable[[str], str], output_words: Split | None = None) -> Tokenizer:
    words, tokens = _with_perl_blanks(str.split), _with_perl_blanks(tokens_13a)
    return Tokenizer(
        lambda line: words(join_broken_words(line)),
        lambda word: list(map(fold, tokens(word))),
        output_words,
        "13a",
    )


def multi_bleu_tokenizer(lowercase: bool) -> Tokenizer:
    """multi-bleu.perl works on bytes: its blanks and its capitals are ASCII."""
    fold = _ascii_lower if lowercase else str
    return Tokenizer(_ASCII_WORDS.findall, lambda word: [fold(word)], signature="none")


def detok_tokenizer(lowercase: bool) -> Tokenizer:
    """multi-bleu-detok.perl folds an output before it decodes entities, and a reference after."""
    if not lowercase:
        return _perl_13a(str)
    return _perl_13a(_perl_lower, lambda line: _PERL_WORDS.findall(_perl_lower(line)))


def mteval_tokenizer(lowercase: bool) -> Tokenizer:
    """mteval's default, which folds only A to Z."""
    return _perl_13a(_ascii_lower if lowercase else str)


def international_tokenizer(
    lowercase: bool, *, joins_hyphens: bool, isolate_non_ascii: bool
) -> Tokenizer:
    """mteval's `--international-tokenization`."""
    from sacrebleu.tokenizers.tokenizer_intl import TokenizerV14International

    tokenize = TokenizerV14International()
    split = _with_perl_blanks(lambda line: tokenize(line).split())
    leading_control = re.compile(r"[^\S\x1c-\x1f]*?[\t-\r\x85]")

    def words(line: str) -> list[str]:
        line = line.replace("<skipped>", "")
        if joins_hyphens:
            line = line.replace("-\u2028", "")
        line = decode_entities(line.replace("\u2028", " "), _ENTITIES)
        if lowercase:
            line = _perl_lower(line)
        if isolate_non_ascii:
            line = re.sub(r"[^\x00-\x7f]", r" \g<0> ", line)
        tokens = split(line)
        # The script trims spaces but not tabs or newlines, so its split yields an empty word.
        return ["", *tokens] if tokens and leading_control.match(line) else tokens

    return Tokenizer(words, signature="intl-e" if isolate_non_ascii else "intl")
