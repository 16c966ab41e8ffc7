"""PropBank's frame files, old and current: annotated examples show objects and their place."""

from collections.abc import Iterator
from typing import Any

from mtplug.io.reading import StrPath
from mtplug.lexicon.entry import normal_lemma
from mtplug.lexicon.evidence import Record
from mtplug.lexicon.particles import PARTICLES, has_phrasal_shape
from mtplug.lexicon.sources.examples import shows_split
from mtplug.lexicon.sources.nltk_data import xml_documents

_NOT_NOMINAL = PARTICLES | {"that", "whether", "if", "like"}


def _numbered_arguments(example: Any) -> dict[str, str]:
    """The text of each core argument. Version 1 writes `n="0"` and version 3.4 `type="ARG0"`."""
    labelled = (
        (arg.get("n") or arg.get("type", "").removeprefix("ARG"), arg.text or "")
        for arg in example.iter("arg")
    )
    return {number: text.lower() for number, text in labelled if number.isdigit() and text.strip()}


def _findings(lemma: str, examples: list[Any]) -> Iterator[tuple[str, bool, str]]:
    for arguments in map(_numbered_arguments, examples):
        if arguments.keys() == {"0"}:
            yield "intransitive", True, "example"
        elif arguments.keys() >= {"0", "1"}:
            first, *rest = arguments["1"].split()
            if first not in _NOT_NOMINAL and not first.endswith("ing") and "to" not in rest[:1]:
                yield "transitive", True, "example"
    if shows_split(lemma, (example.findtext("text", "") for example in examples)):
        yield "separable", True, "example"


def read_propbank(location: StrPath) -> Iterator[Record]:
    """Read a folder of frame files or its parent, or NLTK's package `propbank`."""
    for frameset in xml_documents(location, r"(frames/)?[^/]+\.xml", "frameset"):
        for predicate in frameset.iter("predicate"):
            if has_phrasal_shape(lemma := normal_lemma(predicate.get("lemma", ""))):
                examples = list(predicate.iter("example"))
                yield Record.of(lemma, "propbank", _findings(lemma, examples))
