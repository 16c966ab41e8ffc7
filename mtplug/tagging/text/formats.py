"""Writing tagged text as JSON Lines, PARSEME `.cupt`, a Moses factor, or highlighted."""

import json
import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, field
from itertools import accumulate

from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.io.writing import text_output
from mtplug.moses.tokens import escape, unescape
from mtplug.support.errors import InputError
from mtplug.tagging.matches import KINDS, PhrasalVerb
from mtplug.tagging.tagger import Tagger
from mtplug.tagging.text.streaming import Line, tag_file

CUPT_HEADER = "# global.columns = ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC PARSEME:MWE\n"
_COLOURS = {"particle": 32, "literal": 33, "prepositional": 36, "expression": 35}
_CONTROLS = re.compile(r"[\x00-\x08\x0a-\x1f\x7f-\x9f]")
_LINES_A_WRITE = 64
_encode = json.JSONEncoder(ensure_ascii=False).encode


@dataclass
class TagSummary:
    """What tagging a file found: its number of lines, and of phrasal verbs of each kind."""

    lines: int = 0
    kinds: Counter[str] = field(default_factory=Counter)

    def __str__(self) -> str:
        parts = ", ".join(f"{count:,} {kind}" for kind, count in self.kinds.most_common())
        detail = f" ({parts})" if parts else ""
        return f"Lines: {self.lines:,}. Phrasal verbs: {self.kinds.total():,}{detail}."


def write_lines(
    lines: Iterable[Line], render: Callable[[Line], str], output: StrPath
) -> TagSummary:
    """Write what `render` makes of each line."""
    summary = TagSummary()
    with text_output(output) as stream:
        pending: list[str] = []  # Standard output may flush at every write.
        for line in lines:
            pending.append(render(line))
            summary.lines += 1
            for pv in line.pvs:
                summary.kinds[pv.kind] += 1
            if len(pending) == _LINES_A_WRITE:
                stream.write("".join(pending))
                pending.clear()
        stream.write("".join(pending))
    return summary


def as_json(line: Line) -> str:
    """For raw text, also the tokens and the characters at which each starts and ends."""
    pvs = ", ".join(
        f'{{"lemma": {_encode(lemma)}, "kind": "{kind}", '
        f'"verb": {verb}, "particles": {list(particles)}}}'
        for lemma, kind, verb, particles in line.pvs
    )
    if not line.raw:
        return f'{{"pvs": [{pvs}]}}\n'
    pieces = line.pieces()
    bounds = list(accumulate(map(len, pieces)))
    offsets = list(zip(bounds[::2], bounds[1::2], strict=False))
    return f'{{"pvs": [{pvs}], "tokens": {_encode(pieces[1::2])}, "offsets": {_encode(offsets)}}}\n'


def as_factor(line: Line, delimiter: str) -> str:
    """`called|PV it|O off|PRT`."""
    pieces = line.pieces()
    marks = ["O"] * (len(pieces) // 2)
    for pv in line.pvs:
        marks[pv.verb] = "PV"
        for position in pv.particles:
            marks[position] = "PRT"
    tokens = map(escape, pieces[1::2]) if line.raw else pieces[1::2]
    pieces[1::2] = map(delimiter.join, zip(tokens, marks, strict=True))
    text = " ".join(pieces[1::2]) if line.raw else "".join(pieces)
    return line.opening + text + line.ending


def as_highlighted(line: Line, colour: bool) -> str:
    """Colour each phrasal verb by its kind, or without colour put its words in brackets."""
    pieces = line.pieces()
    if _CONTROLS.search(line.text):  # The text must not steer the terminal.
        pieces = [_CONTROLS.sub("\ufffd", piece) for piece in pieces]
    tokens = pieces[1::2]
    for pv in line.pvs:
        before, after = (f"\x1b[1;4;{_COLOURS[pv.kind]}m", "\x1b[0m") if colour else ("[", "]")
        for position in (pv.verb, *pv.particles):
            tokens[position] = before + tokens[position] + after
    pieces[1::2] = tokens
    return "".join(pieces) + "\n"


def _category(pv: PhrasalVerb, tagger: Tagger) -> str:
    if pv.kind in ("prepositional", "expression"):
        return "IAV" if pv.kind == "prepositional" else "VID"
    entry = tagger.lexicon.get(pv.lemma)
    full = pv.kind == "particle" and entry is not None and entry.idiomatic is not False
    return "VPC.full" if full else "VPC.semi"


def as_cupt(line: Line, tagger: Tagger) -> str:
    """One sentence. An empty line gives a sentence of comments alone."""
    tokens, factors = line.pieces()[1::2], tagger.factors
    codes, notes = ["*"] * len(tokens), ["_"] * len(tokens)
    for number, pv in enumerate(line.pvs, 1):
        codes[pv.verb], notes[pv.verb] = f"{number}:{_category(pv, tagger)}", f"PVKind={pv.kind}"
        for position in pv.particles:
            codes[position] = str(number)

    def column(place: int | None) -> list[str]:
        if place is None:
            return ["_"] * len(tokens)
        if line.raw:
            return tokens
        return [unescape(factors.factor_of(token, place)) or "_" for token in tokens]

    forms, lemmas, tags = map(column, (factors.text, factors.lemma, factors.pos))
    text = line.text if line.raw else " ".join(forms)
    rows = (
        f"{n + 1}\t{forms[n]}\t{lemmas[n]}\t_\t{tags[n]}\t_\t_\t_\t_\t{notes[n]}\t{codes[n]}\n"
        for n in range(len(tokens))
    )
    header = CUPT_HEADER if line.number == 1 else ""
    return f"{header}# source_sent_id = . . {line.number}\n# text = {text}\n{''.join(rows)}\n"


@guarded
def tag_text(
    source: StrPath,
    output: StrPath = "-",
    *,
    format: str = "jsonl",
    tagger: Tagger | None = None,
    raw: bool = False,
    kinds: Collection[str] = KINDS,
) -> TagSummary:
    """Tag a file and write it as `jsonl`, `cupt`, `factor` or `highlight`."""
    chosen = tagger or Tagger()
    colour = output == "-" and os.isatty(1) and not os.environ.get("NO_COLOR")
    renderers: dict[str, Callable[[Line], str]] = {
        "jsonl": as_json,
        "cupt": lambda line: as_cupt(line, chosen),
        "factor": lambda line: as_factor(line, chosen.factors.delimiter),
        "highlight": lambda line: as_highlighted(line, colour),
    }
    if format not in renderers:
        raise InputError(f"there is no format {format!r}", remedy=f"use {', '.join(renderers)}")
    lines = tag_file(source, chosen, raw=raw, kinds=kinds)
    return write_lines(lines, renderers[format], output)
