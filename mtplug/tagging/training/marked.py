"""Example sentences in which one pair of words is marked. See docs/formats/tagger-examples.md."""

import re
from typing import NamedTuple

from mtplug.io.reading import StrPath, read_text
from mtplug.io.sheets import MAX_SHEET_BYTES, parse_sheet
from mtplug.support.errors import InputError
from mtplug.tagging.matches import KINDS
from mtplug.tagging.model.evidence import UNRELATED

VERSION = 1
LABELS = (*KINDS[:UNRELATED], "unrelated")
_STAMP = re.compile(r"mtplug tagger examples format (\d{1,9})")
_BRACKETED = re.compile(r"\[\S+\]")


class Marked(NamedTuple):
    """A lowercased sentence, the positions of a verb and a particle, and an index into LABELS."""

    text: str
    verb: int
    particle: int
    label: int

    def relation(self, verb: int, particle: int) -> int:
        """The label of any pair of words, or -1 if there is no telling."""
        if (verb, particle) == (self.verb, self.particle):
            return self.label
        return UNRELATED if particle == self.particle and self.label != UNRELATED else -1


def read_marked(path: StrPath) -> list[Marked]:
    """Read a table of rows such as `particle`, `they [called] it [off] .`"""
    text = read_text(path, MAX_SHEET_BYTES)
    if (stamp := _STAMP.search(text)) and int(stamp[1]) > VERSION:
        problem = f"the examples have format version {stamp[1]}; this mtplug reads {VERSION}"
        raise InputError(problem, path=path, remedy="upgrade mtplug")
    sheet = parse_sheet(text, ("kind", "sentence"), path)
    return [_marked(row["kind"], row["sentence"], path, line) for line, row in sheet.rows]


def _marked(kind: str, sentence: str, path: StrPath, line: int) -> Marked:
    if kind.lower() not in LABELS:
        remedy = f"use one of {', '.join(LABELS)}"
        raise InputError(f"{kind[:20]!r} is no kind", path=path, line=line, remedy=remedy)
    tokens = sentence.lower().split()
    pair = [position for position, token in enumerate(tokens) if _BRACKETED.fullmatch(token)]
    if len(pair) != 2:
        raise InputError(
            f"expected 2 words in brackets, found {len(pair)}",
            path=path,
            line=line,
            remedy="mark the verb and its first particle, as in: they [called] it [off] .",
        )
    for position in pair:
        tokens[position] = tokens[position][1:-1]
    return Marked(" ".join(tokens), pair[0], pair[1], LABELS.index(kind.lower()))
