"""Joining each phrasal verb into one token, undoing that, and moving particles to their verbs."""

import re
from collections.abc import Collection, Sequence
from itertools import zip_longest

from mtplug.io.reading import StrPath, decode, read_blocks
from mtplug.io.writing import text_output
from mtplug.tagging.matches import KINDS, PhrasalVerb
from mtplug.tagging.tagger import Tagger
from mtplug.tagging.text.formats import TagSummary, write_lines
from mtplug.tagging.text.streaming import BOM, Line, of_kinds, tag_file

JOINER = "_"
ADVERBIAL_KINDS = ("particle", "literal")

# The text's own `_` is written `&#95;`. An `&#95;` that it already has gets one more `#38;`.
_OWN = re.compile(r"_|&(?=(?:#38;)*#95;)")
_HIDDEN = re.compile(r"&#95;|&#38;(?=(?:#38;)*#95;)")
_JOINED_TOKEN = re.compile(rf"(?<![^ \t\r\n{BOM}])[^ \t\r\n_{BOM}]*+_[^ \t\r\n]*")


def _hide(text: str) -> str:
    if JOINER not in text and "#95;" not in text:
        return text
    return _OWN.sub(lambda found: "&#95;" if found[0] == JOINER else "&#38;", text)


def _gather(line: Line, delimiter: str | None) -> str:
    """Bring particles to their verb: joined factor by factor, or as tokens if no `delimiter`."""
    text = line.text
    if line.pvs:
        pieces = line.pieces()
        for pv in line.pvs:
            tokens = [pieces[2 * position + 1] for position in (pv.verb, *pv.particles)]
            if delimiter:
                columns = zip_longest(*(token.split(delimiter) for token in tokens), fillvalue="")
                pieces[2 * pv.verb + 1] = delimiter.join(map(JOINER.join, columns))
            elif pv.particles[0] > pv.verb + 1:
                pieces[2 * pv.verb + 1] = " ".join(tokens)
            else:
                continue
            for position in pv.particles:
                pieces[2 * position] = pieces[2 * position + 1] = ""
        text = "".join(pieces)
    return line.opening + text + line.ending


def join_line(line: str, pvs: Sequence[PhrasalVerb], delimiter: str = "|") -> str:
    """What `join_text` makes of one line with these phrasal verbs."""
    return _gather(Line(0, "", _hide(line), "", False, list(pvs)), delimiter)


def move_line(line: str, pvs: Sequence[PhrasalVerb]) -> str:
    """What `move_particles` makes of one line with these phrasal verbs."""
    return _gather(Line(0, "", line, "", False, of_kinds(list(pvs), ADVERBIAL_KINDS)), None)


def join_text(
    source: StrPath,
    output: StrPath = "-",
    *,
    tagger: Tagger | None = None,
    kinds: Collection[str] = KINDS,
) -> TagSummary:
    """Make each phrasal verb one token, in every factor: `called_off the meeting`."""
    tagger = tagger or Tagger()
    delimiter = tagger.factors.delimiter

    def render(line: Line) -> str:
        hidden = _hide(line.text)
        return _gather(line if hidden is line.text else line._replace(text=hidden), delimiter)

    return write_lines(tag_file(source, tagger, kinds=kinds), render, source, output)


def move_particles(
    source: StrPath,
    output: StrPath = "-",
    *,
    tagger: Tagger | None = None,
    kinds: Collection[str] = ADVERBIAL_KINDS,
) -> TagSummary:
    """Move each split particle next to its verb: `called off the meeting`."""
    lines = tag_file(source, tagger or Tagger(), kinds=kinds)
    return write_lines(lines, lambda line: _gather(line, None), source, output)


def split_joined(text: str, delimiter: str = "|") -> str:
    """Undo joining in a string. A particle that was split stays beside its verb."""

    def split(token: re.Match[str]) -> str:
        factors = [factor.split(JOINER) for factor in token[0].split(delimiter)]
        # A factor added after joining has one value, which then goes to every word.
        count = max(map(len, factors))
        words = ([parts[min(n, len(parts) - 1)] for parts in factors] for n in range(count))
        return " ".join(map(delimiter.join, words))

    text = _JOINED_TOKEN.sub(split, text)
    return _HIDDEN.sub(lambda found: JOINER if found[0] == "&#95;" else "&", text)


def split_text(source: StrPath, output: StrPath = "-", *, delimiter: str = "|") -> None:
    """Undo `join_text` in a file, such as a translation that copied an unknown joined token."""
    number = 1
    with text_output(output, inputs=[source]) as stream:
        for block in read_blocks(source, label="Splitting"):
            stream.write(split_joined(decode(block, source, number), delimiter))
            number += block.count(b"\n")
