"""Example sentences in which one pair of words is marked. See docs/formats/tagger.md."""

import re
from typing import NamedTuple

from mtplug.io.reading import StrPath, read_text
from mtplug.io.sheets import MAX_SHEET_BYTES, parse_sheet
from mtplug.support.errors import InputError, refuse_newer
from mtplug.tagging.training.relations import Relation

VERSION = 2
_KINDS = {name.lower(): relation for name, relation in Relation.__members__.items()}
_STAMP = re.compile(r"mtplug tagger examples format (\d{1,9})")
_BRACKETED = re.compile(r"\[\S+\]")


class Marked(NamedTuple):
    """A lowercased sentence, the positions of a verb and a particle, and how the two relate."""

    text: str
    verb: int
    particle: int
    label: Relation

    def relation(self, verb: int, particle: int) -> Relation:
        """What the mark tells of any pair of words."""
        if (verb, particle) == (self.verb, self.particle):
            return self.label
        is_taken = particle == self.particle and Relation.UNRELATED not in self.label
        return Relation.UNRELATED if is_taken else Relation.UNKNOWN


def read_marked(path: StrPath) -> list[Marked]:
    """Read a table of rows such as `particle`, `they [called] it [off] .`"""
    text = read_text(path, MAX_SHEET_BYTES)
    if stamp := _STAMP.search(text):
        refuse_newer(int(stamp[1]), VERSION, path)
    sheet = parse_sheet(text, ("kind", "sentence"), path)
    return [_marked(row["kind"], row["sentence"], path, line) for line, row in sheet.rows]


def _marked(kind: str, sentence: str, path: StrPath, line: int) -> Marked:
    label = Relation(0)
    for name in kind.lower().split(" or "):
        if name not in _KINDS:
            remedy = f"use one of {', '.join(_KINDS)}"
            raise InputError(f"{kind[:20]!r} is no kind", path=path, line=line, remedy=remedy)
        label |= _KINDS[name]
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
    return Marked(" ".join(tokens), pair[0], pair[1], label)
