"""sacreBLEU's tokenisers."""

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType

from mtplug.support.errors import InputError

Split = Callable[[str], list[str]]

# sacreBLEU's other tokenisers download a model.
NAMES = ("13a", "none", "intl", "char", "zh", "ja-mecab", "ko-mecab")

_ALIAS = "_sacrebleu_tokenizers"


def _whole(word: str) -> list[str]:
    return [word]


@dataclass(frozen=True)
class Tokenizer:
    """Tokenising in two steps, so that the costly one runs once for each distinct word."""

    words: Split
    tokens: Split = _whole
    output_words: Split | None = None
    signature: str = ""

    def __call__(self, line: str) -> list[str]:
        return [token for word in self.words(line) for token in self.tokens(word)]


def load_alone(module: str, name: str) -> Callable[[str], str]:
    """A class of `sacrebleu.tokenizers`, imported without sacreBLEU's data sets and metrics.

    Those take half as long to import as a small test set takes to score.
    """
    package = sys.modules.setdefault(_ALIAS, ModuleType(_ALIAS))
    folders = getattr(find_spec("sacrebleu"), "submodule_search_locations", ())
    package.__path__ = [os.path.join(folder, "tokenizers") for folder in folders]
    tokenize: Callable[[str], str] = getattr(import_module(f"{_ALIAS}.{module}"), name)()
    return tokenize


def word_by_13a() -> Split:
    """13a never looks across a blank, so a word has the same tokens alone as in its line."""
    tokenize = load_alone("tokenizer_13a", "Tokenizer13a")

    def tokens(word: str) -> list[str]:
        # Nine words in ten have one of these two shapes, and need no regular expression.
        if word.isalnum():
            return [word]
        if word[-1] in ',.:;!?)"' and word[:-1].isalpha():
            return [word[:-1], word[-1]]
        return tokenize(word).split()

    return tokens


def join_broken_words(line: str) -> str:
    """The one step of 13a that looks across a blank: a hyphen before a line break."""
    return line.replace("<skipped>", "").replace("-\n", "") if "\n" in line else line


def sacrebleu_tokenizer(name: str, lowercase: bool) -> Tokenizer:
    """The tokens that sacreBLEU counts."""
    fold: Callable[[str], str] = str.lower if lowercase else str
    if name == "none":
        return Tokenizer(lambda line: fold(line).split(), signature=name)
    if name == "13a":
        return Tokenizer(
            lambda line: join_broken_words(fold(line).rstrip()).split(),
            word_by_13a(),
            signature=name,
        )
    from sacrebleu.metrics.bleu import BLEU

    try:
        tokenize = BLEU(tokenize=name).tokenizer
    except RuntimeError as error:
        raise InputError(
            f"the tokeniser {name} is not installed",
            remedy=f"run: pip install 'sacrebleu[{name[:2]}]'",
        ) from error
    return Tokenizer(
        lambda line: tokenize(fold(line).rstrip()).split(), signature=tokenize.signature()
    )
