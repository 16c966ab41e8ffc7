"""sacreBLEU's tokenisers, and the choice of one that fits a text's script."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from mtplug.support.errors import InputError

Split = Callable[[str], list[str]]

# sacreBLEU's other tokenisers download a model.
NAMES = ("13a", "none", "intl", "char", "zh", "ja-mecab", "ko-mecab")

ENTITIES_13A = (("&quot;", '"'), ("&amp;", "&"), ("&lt;", "<"), ("&gt;", ">"))

# mteval's rules, in its order. Importing sacreBLEU for them would slow a small job by a fifth.
_RULES_13A = (
    (re.compile(r"([!-&(-+/:-@\[-`{-~])"), r" \1 "),
    (re.compile(r"([^0-9])([.,])"), r"\1 \2 "),
    (re.compile(r"([.,])([^0-9])"), r" \1 \2"),
    (re.compile(r"([0-9])-"), r"\1 - "),
)
# Ranges of code points of the scripts that put no spaces between words.
_HAN = (range(0x3400, 0xA000), range(0xF900, 0xFB00), range(0x20000, 0x32400))
_THAI_LAO_TIBETAN_MYANMAR, _KHMER = range(0x0E00, 0x10A0), range(0x1780, 0x1800)
_KANA = range(0x3040, 0x3100)
_UNSPACED_SHARE = 0.2
_SAMPLE_LETTERS = 40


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


def fitting_tokenizer(sample: Iterable[str]) -> str:
    """`zh` for Chinese, `char` for other text that is written without spaces, and else `13a`."""
    letters = Counter(filter(str.isalpha, "".join(line[-_SAMPLE_LETTERS:] for line in sample)))

    def share(*blocks: range) -> float:
        inside = (n for letter, n in letters.items() if any(ord(letter) in one for one in blocks))
        return sum(inside) / max(letters.total(), 1)

    han, others = share(*_HAN), share(_KANA, _THAI_LAO_TIBETAN_MYANMAR, _KHMER)
    if han + others < _UNSPACED_SHARE:
        return "13a"
    # Japanese has Han characters too, but Chinese has hardly any of the others.
    return "char" if others > _UNSPACED_SHARE * han else "zh"


def decode_entities(text: str, entities: Sequence[tuple[str, str]] = ENTITIES_13A) -> str:
    """Replace each entity in turn, so that `&amp;lt;` is decoded twice, as mteval does it."""
    for entity, character in entities:
        text = text.replace(entity, character)
    return text


def tokens_13a(word: str) -> list[str]:
    """13a never looks across a blank, so a word has the same tokens alone as in its line."""
    # Nine words in ten have one of these two shapes, and need no regular expression.
    if word.isalnum():
        return [word]
    if word[-1] in ',.:;!?)"' and word[:-1].isalpha():
        return [word[:-1], word[-1]]
    text = f" {decode_entities(word.replace('<skipped>', ''))} "
    for pattern, spaced in _RULES_13A:
        text = pattern.sub(spaced, text)
    return text.split()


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
            tokens_13a,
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
