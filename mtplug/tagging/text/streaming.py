"""Tagging a file line for line, keeping the bytes that surround each line's tokens."""

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from mtplug.io.reading import StrPath, decode, read_blocks
from mtplug.moses.tokeniser import ENGLISH_TOKEN
from mtplug.moses.tokens import Factors, escape
from mtplug.support.errors import InputError
from mtplug.tagging.matches import KINDS, PhrasalVerb
from mtplug.tagging.tagger import Tagger

BOM = "\ufeff"
_BLOCK_BYTES = 1 << 18
TOKEN = re.compile(r"([^ \t]+)")


class Line(NamedTuple):
    """A tagged line. `opening + text + ending` gives back its bytes."""

    number: int
    opening: str  # a byte order mark, or nothing
    text: str
    ending: str
    raw: bool
    pvs: list[PhrasalVerb]

    def pieces(self) -> list[str]:
        """Blanks and tokens by turns, with a blank at either end."""
        return (ENGLISH_TOKEN if self.raw else TOKEN).split(self.text)


def of_kinds(pvs: list[PhrasalVerb], kinds: Collection[str]) -> list[PhrasalVerb]:
    return pvs and [pv for pv in pvs if pv.kind in kinds]


def check_factors(
    lines: Iterable[str], factors: Factors, path: StrPath, first_line: int = 1
) -> Iterable[str]:
    """Pass lines on. Stop at one whose first token lacks a named factor: it could never match."""
    needed = max(n or 0 for n in (factors.word, factors.lemma, factors.pos)) + 1

    def checked() -> Iterator[str]:
        for number, line in enumerate(lines, first_line):
            first = TOKEN.search(line)
            if first and (found := first[0].count(factors.delimiter) + 1) < needed:
                raise InputError(
                    f"expected {needed} factors in the token {first[0][:40]!r}, found {found}",
                    path=path,
                    line=number,
                    remedy="name the factors that the text really has with --factors",
                )
            yield line

    return checked() if needed > 1 else lines


def tag_file(
    path: StrPath, tagger: Tagger, *, raw: bool = False, kinds: Collection[str] = KINDS
) -> Iterator[Line]:
    """Yield each line with its phrasal verbs. `raw` text is tokenised first."""
    if raw:
        tagger.refuse_factors()
    number = 1
    for block in read_blocks(path, size=_BLOCK_BYTES, label="Tagging"):
        content = decode(block, path, number)
        opening = BOM if number == 1 and content.startswith(BOM) else ""
        lines = content.removeprefix(opening).removesuffix("\n").split("\n")
        texts = list(check_factors((t.rstrip("\r") for t in lines), tagger.factors, path, number))
        tokenised = [escape(" ".join(ENGLISH_TOKEN.findall(t))) for t in texts] if raw else texts
        unended = -1 if content.endswith("\n") else number + len(lines) - 1
        for line, text, pvs in zip(lines, texts, tagger.tag_batch(tokenised), strict=True):
            ending = line[len(text) :] + ("" if number == unended else "\n")
            yield Line(number, opening, text, ending, raw, of_kinds(pvs, kinds))
            number, opening = number + 1, ""


def tag_in_step(lines: Iterable[str], tagger: Tagger, path: StrPath) -> Iterator[list[PhrasalVerb]]:
    """`Tagger.tag_lines` for the lines of `path`, when they are read beside other files."""
    return tagger.tag_lines(check_factors(lines, tagger.factors, path))
