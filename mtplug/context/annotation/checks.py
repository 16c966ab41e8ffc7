"""Refusing the models and texts on which context columns would be silently wrong."""

import string
from collections.abc import Container, Iterator, Sequence

from mtplug.io.reading import StrPath, read_lines
from mtplug.moses.config.components import read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.support.errors import InputError

MAX_INPUT_TOKENS = 1_000_000
_AGAIN = "for another text, annotate the original model again, with --weights from this one"
#: Each section's values that leave the input as plain tokens, with what is needed otherwise.
_SETTINGS = {
    "input-factors": (("0",), "a model whose input has one factor", _AGAIN),
    "factor-delimiter": (("|",), "the factor delimiter |", "remove [factor-delimiter]"),
    "placeholder-factor": ((), "input without placeholders", "use `mtplug experiment`"),
    "inputtype": (("0",), "sentences as input", "remove [inputtype], and give plain text"),
    "input-file": ((), "Moses to read their own input file", "remove [input-file]"),
    "search-algorithm": (("0", "1"), "a phrase-based model", "annotate it without --context"),
}


def check_config(config: MosesConfig) -> None:
    for section, (allowed, need, remedy) in _SETTINGS.items():
        for line in config.lines(section):
            if line.content not in allowed:
                raise config.error(line, f"context columns need {need}", remedy)
    every = [found for found in read_components(config).values() if found.is_table]
    if has_target_factors(config) and len(every) > 1:
        problem = "context columns cannot serve several tables when the target has factors"
        raise config.error(every[1].line, problem, "merge the tables into one")


def has_target_factors(config: MosesConfig) -> bool:
    """Whether anything uses the second target factor, into which an unknown word copies its own."""
    named = [line.content for line in config.lines("output-factors")]
    for found in read_components(config).values():
        named += found.listed("output-factor") + found.listed("factor")
    return "1" in named or bool(config.lines("generation-file"))


def checked_lines(text: StrPath) -> Iterator[str]:
    tokens = 0
    for number, line in enumerate(read_lines(text), 1):
        tokens += line.count(" ") + 1
        if "|" in line or "<" in line:
            remedy = "give tokenised text without factors or XML, escaped as Moses' tokeniser does"
            raise InputError("the line holds `|` or `<`", path=text, line=number, remedy=remedy)
        if "\r" in line:
            problem = "a line ends in a carriage return alone, which Moses reads as part of a word"
            raise InputError(problem, path=text, line=number, remedy="save it with line feeds")
        if tokens > MAX_INPUT_TOKENS:
            problem = f"the text is longer than the limit of {MAX_INPUT_TOKENS:,} tokens"
            raise InputError(problem, path=text, line=number, remedy="use `mtplug translate`")
        yield line


def prepared(word: bytes) -> bytes:
    """What tokenising and lowercasing would probably have left of a word."""
    return word.lower().strip(string.punctuation.encode())


def check_preparation(
    sentences: Sequence[Sequence[bytes]], known: Container[bytes], text: StrPath
) -> None:
    """Refuse a text in which most lines have a word that the tables know only once prepared."""
    firsts = {
        number: word
        for number, words in enumerate(sentences, 1)
        for word in reversed(words)
        if word not in known and prepared(word) in known
    }
    if 2 * len(firsts) > sum(map(bool, sentences)):
        number, word = next(iter(firsts.items()))
        problem = f"the table lacks {word.decode()!r} but has {prepared(word).decode()!r}"
        remedy = "tokenise the text, and change its case, as was done for training"
        raise InputError(
            f"{problem}, and most lines are like this", path=text, line=number, remedy=remedy
        )
