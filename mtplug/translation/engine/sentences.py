"""Prepared lines as the engine sees them: words, the XML around them, and their phrasal verbs."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain

from mtplug.io.reading import StrPath
from mtplug.moses.tokens import split_tokens
from mtplug.support.errors import InputError
from mtplug.tagging import PhrasalVerb

#: Search takes far more than twice the time on twice the words, so longer lines are cut.
LONGEST_PART = 120
TAG_OR_WORD = re.compile(r"<[^<>]+>|[^ \t<]+|<")
XML_TAG = re.compile(r"""<(/?)([A-Za-z][\w-]*)(?:\s+[\w-]+="[^"<>]*")*\s*(/?)>""")

_FACTORED_LINE = re.compile(r"[ \t]*(?:[^| \t]+\|[^| \t]+\|[^| \t]+(?:[ \t]+|$))*")
_BREAKS = ({".", "!", "?"}, {";", ":"}, {","})


def check_prepared(line: str, factored: bool, xml: bool, path: StrPath, number: int) -> None:
    """Refuse a line of prepared text that Moses would misread."""
    words = Sentence.parse(line, xml).text if xml else line
    if factored and not _FACTORED_LINE.fullmatch(words):
        problem, remedy = "a token is not word|lemma|pos", "give every token three factors"
    elif not factored and "|" in words:
        problem = "a token holds |, which Moses reserves"
        remedy = "write it as &#124;, or give raw text, or set factored = true under [text]"
    elif xml and ("<" in words or not is_well_nested(line)):
        problem, remedy = (
            "the XML is not well formed",
            "close each tag, and write any other < as &lt;",
        )
    else:
        return
    raise InputError(problem, path=path, line=number, remedy=remedy)


def is_well_nested(line: str) -> bool:
    """Whether every XML tag of the line is closed in its turn."""
    still_open: list[str] = []
    for closes, name, is_empty in XML_TAG.findall(line):
        if closes and still_open[-1:] != [name]:
            return False
        if closes:
            still_open.pop()
        elif not is_empty:
            still_open.append(name)
    return not still_open


@dataclass(frozen=True)
class Sentence:
    """A sentence's tokens. `opening` and `closing` hold the XML before and after some of them."""

    words: list[str]
    opening: dict[int, str] = field(default_factory=dict)
    closing: dict[int, str] = field(default_factory=dict)

    @classmethod
    def parse(cls, line: str, xml: bool) -> "Sentence":
        if not xml:
            return cls(split_tokens(line))
        sentence, waiting = cls([]), ""
        for piece in TAG_OR_WORD.findall(line):
            last = len(sentence.words) - 1
            if piece == "<" or not piece.startswith("<"):
                if waiting:
                    sentence.opening[last + 1], waiting = waiting, ""
                sentence.words.append(piece)
            elif piece.startswith("</") and not waiting:
                sentence.closing[last] = sentence.closing.get(last, "") + piece
            else:
                waiting += piece
        if waiting:
            last = len(sentence.words) - 1
            sentence.closing[last] = sentence.closing.get(last, "") + waiting
        return sentence

    @property
    def text(self) -> str:
        """The words without their XML."""
        return " ".join(self.words)

    def marked_up(self, words: Sequence[str]) -> str:
        """A line for Moses, with `words` in the places of the sentence's own."""
        return " ".join(
            f"{self.opening.get(place, '')}{word}{self.closing.get(place, '')}"
            for place, word in enumerate(words)
        )

    def has_markup_on(self, pv: PhrasalVerb) -> bool:
        return any(at in self.opening or at in self.closing for at in (pv.verb, *pv.particles))

    def rearranged(self, words: list[str], places: Sequence[int]) -> "Sentence":
        """The sentence with other words, among which old word `n` now stands at `places[n]`."""
        opening, closing = (
            {places[old]: tags for old, tags in side.items() if old >= 0}
            for side in (self.opening, self.closing)
        )
        return replace(self, words=words, opening=opening, closing=closing)

    def parts(self) -> Iterator["Sentence"]:
        """The sentence or, if it is very long, its pieces, cut at punctuation outside XML."""
        outside, depth = [], 0
        for place in range(len(self.words)):
            tags = self.opening.get(place, "") + self.closing.get(place, "")
            depth += tags.count("<") - 2 * tags.count("</") - tags.count("/>")
            outside.append(depth <= 0)
        start = 0
        while start < len(self.words):
            end = self._end_of_part(start, outside)
            opening, closing = (
                {at - start: side[at] for at in range(start, end) if at in side}
                for side in (self.opening, self.closing)
            )
            yield Sentence(self.words[start:end], opening, closing)
            start = end

    def _end_of_part(self, start: int, outside: list[bool]) -> int:
        limit, length = start + LONGEST_PART, len(self.words)
        if length <= limit:
            return length
        near = [last for last in reversed(range(start, limit)) if outside[last]]
        at_marks = (last for marks in _BREAKS for last in near if self.words[last] in marks)
        later = (last for last in range(limit, length) if outside[last])
        return next(chain(at_marks, near, later), length - 1) + 1
