"""VerbNet: the syntactic frames of a member's class show transitivity."""

from collections.abc import Iterator
from typing import Any

from mtplug.io.reading import StrPath
from mtplug.lexicon.entry import normal_lemma
from mtplug.lexicon.evidence import Record
from mtplug.lexicon.particles import has_phrasal_shape
from mtplug.lexicon.sources.nltk_data import xml_documents


def _findings(member: Any) -> Iterator[tuple[str, bool, str]]:
    """A subclass inherits the frames of the classes above it."""
    for verb in member.xpath("ancestor::*/FRAMES/FRAME/SYNTAX/VERB"):
        following = verb.getnext()
        if following is None:
            yield "intransitive", True, "frame"
        # Clauses are written as noun phrases with a syntactic restriction.
        elif following.tag == "NP" and following.find("SYNRESTRS/SYNRESTR") is None:
            yield "transitive", True, "frame"


def read_verbnet(location: StrPath) -> Iterator[Record]:
    """Read a folder of class files, or NLTK's package `verbnet` or `verbnet3`."""
    for verb_class in xml_documents(location, r"[^/]+\.xml", "VNCLASS"):
        for member in verb_class.iter("MEMBER"):
            # Some classes write `give-up`, others `give_up`.
            lemma = normal_lemma(member.get("name", "").replace("-", " "))
            if has_phrasal_shape(lemma):
                yield Record.of(lemma, "verbnet", _findings(member))
