"""Wikitext as lines of text and templates. mwparserfromhell does the parsing."""

import re
from collections.abc import Container, Iterable, Iterator
from typing import NamedTuple

import mwparserfromhell
from mwparserfromhell.nodes import HTMLEntity, Node, Tag, Template, Text, Wikilink

#: Templates that show a term, which comes after a language code.
LINK_TEMPLATES = frozenset({"l", "ll", "link", "l-lite", "m", "mention", "m-lite"})
_TEXT_TEMPLATES = {"w", "n-g", "ng", "ngd", "non-gloss", "non-gloss definition", "vern"}
_LIST_MARKS = {"#", "*", ":"}
# The parser's time grows with the square of what is left open, so a section like that is skipped.
_BRACKETS = (("{{", "}}"), ("[[", "]]"), ("<", "/"))
_MAX_UNCLOSED = 100
# A template with one level of others inside it. Matches overlap, so that those are found too.
_TEMPLATE = re.compile(
    r"(?=(?P<whole>\{\{(?P<name>[^{}|]*+)(?P<arguments>(?:[^{}]++|\{\{[^{}]*+\}\})*+)\}\}))"
)
_MARKUP = re.compile(r"[\[{<&]|''|\|\s*\d+\s*=")


class Call(NamedTuple):
    """A template, with its arguments as plain text. Positional ones are named 1, 2 and so on."""

    name: str
    arguments: dict[str, str]

    @property
    def positional(self) -> list[str]:
        return [value for name, value in self.arguments.items() if name.isdigit()]


class Line(NamedTuple):
    """A line's list marks, such as `#:`, its plain text, and its templates, inner ones first."""

    marks: str
    text: str
    calls: list[Call]


def _shown(call: Call) -> str:
    if call.name in LINK_TEMPLATES:
        return call.arguments.get("3") or call.arguments.get("2", "")
    return "".join(call.positional[-1:]) if call.name in _TEXT_TEMPLATES else ""


def _node_text(node: Node, calls: list[Call]) -> str:
    match node:
        case Text():
            return str(node)
        case Template():
            arguments = {str(p.name).strip(): _plain(p.value.nodes, calls) for p in node.params}
            calls.append(Call(str(node.name).strip().replace("_", " "), arguments))
            return _shown(calls[-1])
        case Wikilink() if node.text is not None:
            return _plain(node.text.nodes, calls)
        case Wikilink():
            return str(node.title).partition("#")[0]
        case HTMLEntity():
            return str(node.normalize())
        case Tag() if str(node.tag) != "ref" and node.contents is not None:
            return _plain(node.contents.nodes, calls)
    return ""


def _plain(nodes: Iterable[Node], calls: list[Call]) -> str:
    """What a reader sees. Each template that is met joins `calls`."""
    text = "".join([_node_text(node, calls) for node in nodes])
    return text.replace("'''", "").replace("''", "").strip()


def _line(marks: str, nodes: list[Node]) -> Line:
    calls: list[Call] = []
    return Line(marks, _plain(nodes, calls), calls)


def parse_lines(wikitext: str) -> Iterator[Line]:
    """Yield the lines of some wikitext. A template that spans several counts as part of one."""
    if any(wikitext.count(start) - wikitext.count(end) > _MAX_UNCLOSED for start, end in _BRACKETS):
        return
    marks = ""
    nodes: list[Node] = []
    # Bold and italics are often left open, and would then swallow the lines below.
    for node in mwparserfromhell.parse(wikitext, skip_style_tags=True).nodes:
        if isinstance(node, Tag) and node.wiki_markup in _LIST_MARKS:
            marks += str(node.wiki_markup)
        elif isinstance(node, Text) and "\n" in node.value:
            *ends, start = node.value.split("\n")
            for end in ends:
                yield _line(marks, [*nodes, Text(end)])
                marks, nodes = "", []
            nodes.append(Text(start))
        else:
            nodes.append(node)
    yield _line(marks, nodes)


def find_calls(wikitext: str, names: Container[str]) -> Iterator[Call]:
    """The templates with these names, for their positional arguments. Only markup is parsed.

    Translation tables are most of a page, and parsing them whole would double a build's time.
    """
    for found in _TEMPLATE.finditer(wikitext):
        if (name := found["name"].strip()) not in names:
            continue
        if _MARKUP.search(found["arguments"]):
            yield from [call for line in parse_lines(found["whole"]) for call in line.calls][-1:]
        else:
            items = (item.strip() for item in found["arguments"].split("|")[1:] if "=" not in item)
            yield Call(name, {str(number): item for number, item in enumerate(items, 1)})
