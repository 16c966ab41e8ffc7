"""Reading annotated sentences from CoNLL-U and PARSEME `.cupt` files."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mtplug.io.reading import StrPath, read_lines
from mtplug.support.errors import InputError

_REMEDY = "give a CoNLL-U or .cupt file, with ten or more tab-separated columns"
_COLUMNS = (
    *("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC"),
    "PARSEME:MWE",
)
_HEADER = re.compile(r"#\s*global\.columns\s*=(.*)")
_RENAMED = re.compile(r"^(?:V\.|I)(?=VPC|IAV)")  # as PARSEME 2.0 and STREUSLE name them


class Word(NamedTuple):
    """A syntactic word. `head` is a position counted from 0, or -1 for the root or for none."""

    form: str
    lemma: str
    upos: str
    xpos: str
    features: str
    head: int
    relation: str
    glued: bool  # no space follows it


class Expression(NamedTuple):
    """A verbal multiword expression, with its PARSEME category such as `VPC.full` or `IAV`."""

    category: str
    positions: tuple[int, ...]


class Sentence(NamedTuple):
    """`expressions` is None where the file does not annotate them."""

    words: list[Word]
    expressions: list[Expression] | None

    @property
    def text(self) -> str:
        """The lowercased tokens, one for each word."""
        return " ".join(word.form.lower().replace(" ", "\u00a0") for word in self.words)


def read_treebank(path: StrPath) -> Iterator[Sentence]:
    """Yield a file's sentences, leaving out multiword-token ranges and empty nodes."""
    rows: list[tuple[int, list[str]]] = []
    declared: list[str] = []
    for number, line in enumerate(read_lines(path), 1):
        if "\r" in line.strip():
            raise InputError(
                "its lines end in a carriage return (CR) alone",
                path=path,
                line=number,
                remedy="save the file with LF or CRLF line ends",
            )
        if header := _HEADER.match(line):
            declared = header[1].upper().split()
        if not line.strip() or line.lstrip().startswith("#"):
            continue
        fields = line.strip().split("\t")
        if declared and len(fields) == len(declared):
            by_name = dict(zip(declared, fields, strict=True))
            fields = [by_name.get(name, "_") for name in _COLUMNS]
        if len(fields) < 10:
            raise InputError(
                f"expected 10 columns, found {len(fields)}", path=path, line=number, remedy=_REMEDY
            )
        if "-" in fields[0] or "." in fields[0]:
            continue
        if fields[0] == "1" and rows:
            yield _sentence(rows, path)
            rows = []
        if fields[0] != str(len(rows) + 1):
            raise InputError(
                f"expected word number {len(rows) + 1}, found {fields[0][:20]!r}",
                path=path,
                line=number,
                remedy="number the words of each sentence from 1",
            )
        rows.append((number, [field.strip(" ") or "_" for field in fields]))
    if rows:
        yield _sentence(rows, path)


def _sentence(rows: list[tuple[int, list[str]]], path: StrPath) -> Sentence:
    heads = {str(position): position - 1 for position in range(len(rows) + 1)} | {"_": -1, "-": -1}
    words = []
    for number, (_, form, lemma, upos, xpos, features, head, relation, _, misc, *_) in rows:
        if head not in heads:
            raise InputError(
                f"the head {head[:20]!r} is no word of this sentence",
                path=path,
                line=number,
                remedy="correct column 7",
            )
        glued = "SpaceAfter=No" in misc
        relation = "compound:prt" if relation == "prt" else relation  # its older name
        words.append(Word(form, lemma, upos, xpos, features, heads[head], relation, glued))
    codes = [fields[10] if len(fields) == 11 else "_" for _, fields in rows]
    return Sentence(words, _expressions(codes) if set(codes) != {"_"} else None)


def _expressions(codes: list[str]) -> list[Expression]:
    categories: dict[str, str] = {}
    positions: dict[str, list[int]] = {}
    for position, code in enumerate(codes):
        for part in code.split(";"):
            name, _, category = part.partition(":")
            positions.setdefault(name, []).append(position)
            if category:
                categories[name] = _RENAMED.sub("", category.strip())
    return [Expression(category, tuple(positions[name])) for name, category in categories.items()]
