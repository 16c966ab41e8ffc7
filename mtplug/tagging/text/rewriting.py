"""Joining each phrasal verb into one token, undoing that, and moving particles to their verbs."""

import re
from collections.abc import Collection, Sequence
from functools import cache, lru_cache
from itertools import zip_longest

from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath, decode, read_blocks
from mtplug.io.writing import text_output
from mtplug.lexicon import Lexicon, load_lexicon
from mtplug.lexicon.particles import PARTICLES
from mtplug.moses.tokens import unescape
from mtplug.tagging.matches import KINDS, PhrasalVerb
from mtplug.tagging.tagger import Tagger
from mtplug.tagging.text.formats import TagSummary, write_lines
from mtplug.tagging.text.streaming import BOM, TOKEN, Line, of_kinds, tag_file

JOINER = "_"
ADVERBIAL_KINDS = ("particle", "literal")

# The text's own `_` is written `&#95;`. An `&#95;` that it already has gets one more `#38;`.
_OWN = re.compile(r"_|&(?=(?:#38;)*#95;)")
_HIDDEN = re.compile(r"&#95;|&#38;(?=(?:#38;)*#95;)")
_WITH_JOINER = re.compile(rf"(?<![^ \t\r\n{BOM}])[^ \t\r\n_{BOM}]*+_[^ \t\r\n]*")
_ADDRESS = re.compile(r"://|[\w~][./\\@=][^\W_]|^[/@#$]")  # a URL, path, file name or handle
_LEADING_WORD = re.compile(r"[^\W_]+")


def _hide(text: str) -> str:
    if JOINER not in text and "#95;" not in text:
        return text
    return _OWN.sub(lambda found: "&#95;" if found[0] == JOINER else "&#38;", text)


def _part_clinging(token: str, delimiter: str) -> tuple[str, str]:
    """Part a particle from the punctuation after it, which has to stay where it is."""
    word = None if delimiter in token else _LEADING_WORD.match(token)
    return (word[0], token[word.end() :]) if word else (token, "")


def _gather(text: str, pvs: Sequence[PhrasalVerb], delimiter: str, join: bool) -> str:
    """Bring particles to their verb: joined with it factor by factor, or as tokens."""
    if not pvs:
        return text
    parts = TOKEN.split(text)
    blanks, tokens = parts[::2], parts[1::2]
    for _, _, verb, particles in pvs:
        words = [tokens[position] for position in (verb, *particles)]
        clinging = ""
        if particles[0] > verb + 1:
            words[-1], clinging = _part_clinging(words[-1], delimiter)
        elif not join:
            continue
        if join:
            columns = zip_longest(*(word.split(delimiter) for word in words), fillvalue="")
            tokens[verb] = delimiter.join(map(JOINER.join, columns))
        else:
            tokens[verb] = " ".join(words)
        for position in particles:
            blanks[position] = tokens[position] = ""
        tokens[particles[-1]] = clinging
    parts[::2], parts[1::2] = blanks, tokens
    return "".join(parts)


def join_line(line: str, pvs: Sequence[PhrasalVerb], delimiter: str = "|") -> str:
    """What `join_text` makes of one line with these phrasal verbs."""
    return _gather(_hide(line), pvs, delimiter, join=True)


def move_line(line: str, pvs: Sequence[PhrasalVerb], delimiter: str = "|") -> str:
    """What `move_particles` makes of one line with these phrasal verbs."""
    return _gather(line, of_kinds(list(pvs), ADVERBIAL_KINDS), delimiter, join=False)


@guarded
def join_text(
    source: StrPath,
    output: StrPath = "-",
    *,
    tagger: Tagger | None = None,
    kinds: Collection[str] = KINDS,
) -> TagSummary:
    """Make each phrasal verb of a file one token, in every factor: `called_off the meeting`."""
    tagger = tagger or Tagger()
    delimiter = tagger.factors.delimiter

    def render(line: Line) -> str:
        return line.opening + join_line(line.text, line.pvs, delimiter) + line.ending

    return write_lines(tag_file(source, tagger, kinds=kinds), render, output)


@guarded
def move_particles(
    source: StrPath,
    output: StrPath = "-",
    *,
    tagger: Tagger | None = None,
    kinds: Collection[str] = ADVERBIAL_KINDS,
) -> TagSummary:
    """Move each split particle of a file next to its verb: `called off the meeting`."""
    tagger = tagger or Tagger()
    delimiter = tagger.factors.delimiter

    def render(line: Line) -> str:
        return line.opening + _gather(line.text, line.pvs, delimiter, join=False) + line.ending

    return write_lines(tag_file(source, tagger, kinds=kinds), render, output)


_shipped_lexicon = cache(load_lexicon)


@lru_cache(maxsize=4)
def _listed(lexicon: Lexicon) -> frozenset[tuple[str, ...]]:
    return frozenset((form, *entry.words[1:]) for entry in lexicon for form in entry.forms)


def _is_joined(factor: str, lexicon: Lexicon | None) -> bool:
    """Whether joining could have made this: a word and a particle, or an entry of the lexicon."""
    words = unescape(factor).lower().split(JOINER)
    verb, last = re.findall(r"[\w'-]*\w", words[0]), _LEADING_WORD.match(words[-1])
    if len(words) == 1 or not verb or not last or _ADDRESS.search(factor):
        return False
    if len(words) == 2 and last[0] in PARTICLES:
        return True
    listed = _listed(_shipped_lexicon() if lexicon is None else lexicon)
    return (verb[-1].lstrip("'"), *words[1:-1], last[0]) in listed or tuple(words) in listed


def split_joined(text: str, delimiter: str = "|", *, lexicon: Lexicon | None = None) -> str:
    """Undo joining in a string. Any other `_`, as in a URL or `snake_case`, stays.

    A particle that was split stays beside its verb. Give the `lexicon` if it was one of your own.
    """

    def split(token: re.Match[str]) -> str:
        if not any(_is_joined(factor, lexicon) for factor in token[0].split(delimiter)):
            return token[0]
        factors = [factor.split(JOINER) for factor in token[0].split(delimiter)]
        # A factor added after joining has one value, which then goes to every word.
        count = max(map(len, factors))
        words = ([parts[min(n, len(parts) - 1)] for parts in factors] for n in range(count))
        return " ".join(map(delimiter.join, words))

    text = _WITH_JOINER.sub(split, text)
    return _HIDDEN.sub(lambda found: JOINER if found[0] == "&#95;" else "&", text)


@guarded
def split_text(
    source: StrPath, output: StrPath = "-", *, delimiter: str = "|", lexicon: Lexicon | None = None
) -> None:
    """Undo `join_text` in a file, such as a translation that copied an unknown joined token."""
    number = 1
    with text_output(output) as stream:
        for block in read_blocks(source, label="Splitting"):
            stream.write(split_joined(decode(block, source, number), delimiter, lexicon=lexicon))
            number += block.count(b"\n")
