"""A moses.ini as lines that can be edited in place, keeping comments, order and line ends."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mtplug.io.reading import StrPath, open_input, read_whole, without_bom
from mtplug.support.errors import InputError

MAX_CONFIG_BYTES = 16 << 20
MAX_SETTINGS = 200

_LINE = re.compile(r"([ \t\r]*)([^#\n]*)(.*)", re.DOTALL)
_TOKEN = re.compile(r"[^ \t]+")


@dataclass(eq=False)
class Line:
    """A line, cut into what Moses reads and the blanks and comment around that."""

    section: str
    number: int
    before: str
    content: str
    after: str

    @property
    def tokens(self) -> list[str]:
        return _TOKEN.findall(self.content)

    def set_token(self, index: int, text: str) -> None:
        """Replace one token, keeping the spacing."""
        start, end = list(_TOKEN.finditer(self.content))[index].span()
        self.content = self.content[:start] + text + self.content[end:]

    def arguments(self) -> Iterator[tuple[int, str, str]]:
        """The position, key and value of each `key=value` after the first token."""
        for index, token in enumerate(self.tokens[1:], 1):
            key, _, value = token.partition("=")
            yield index, key, value


class MosesConfig:
    """The lines of a moses.ini. Sections hold bare ordered lines and may repeat."""

    def __init__(self, text: str, path: StrPath = "moses.ini") -> None:
        self.path = path
        self.newline = "\r\n" if "\r\n" in text else "\n"
        if "\r[" in text and "\n" not in text.strip():
            problem = "its lines end in a carriage return alone, so Moses would see one line"
            raise InputError(problem, path=path, remedy="save it with line feeds")
        self._lines: list[Line] = []
        section = ""
        for number, raw in enumerate(re.findall(r"[^\n]*\n|[^\n]+", text), 1):
            before, padded, rest = _LINE.findall(raw)[0]
            content = padded.rstrip(" \t\r")
            if content.startswith("["):
                section = content[1:].partition("]")[0]
            if content.count("=") > MAX_SETTINGS:
                problem = f"the line has more than the limit of {MAX_SETTINGS} settings"
                raise InputError(problem, path=path, line=number, remedy="check its line ends")
            self._lines.append(
                Line(section, number, before, content, padded[len(content) :] + rest)
            )

    @classmethod
    def read(cls, path: StrPath) -> "MosesConfig":
        with open_input(path) as stream:
            data = read_whole(stream, MAX_CONFIG_BYTES, path)
        return cls(without_bom(data).decode(errors="surrogateescape"), path)

    def __bytes__(self) -> bytes:
        text = "".join(line.before + line.content + line.after for line in self._lines)
        return text.encode(errors="surrogateescape")

    @property
    def sections(self) -> list[str]:
        """The names of the sections that hold something, in order."""
        return list(dict.fromkeys(line.section for line in self._lines if _is_value(line)))

    def lines(self, *sections: str) -> list[Line]:
        """The lines of these sections that hold something, one section after another."""
        return [
            line
            for section in sections
            for line in self._lines
            if line.section == section and _is_value(line)
        ]

    def value(self, section: str, default: str = "") -> str:
        """A section's first line."""
        return next((line.content for line in self.lines(section)), default)

    def _insert(self, contents: list[str], *, after: Line) -> Line:
        """Add lines below another, and return the last."""
        if not after.after.endswith("\n"):
            after.after += self.newline
        lines = [Line(after.section, after.number, "", text, self.newline) for text in contents]
        place = self._lines.index(after) + 1
        self._lines[place:place] = lines
        return lines[-1]

    def comment_above(self, line: Line, start: str) -> str:
        """The rest of the comment line just above a line, if it begins with `start`."""
        above = self._lines[self._lines.index(line) - 1]
        is_there = not above.content and above.after.startswith(start)
        return above.after.removeprefix(start).strip() if is_there else ""

    def set_comment_above(self, line: Line, start: str, rest: str) -> None:
        place = self._lines.index(line)
        first = place - 1 if self.comment_above(line, start) else place
        comment = Line(line.section, line.number, "", "", start + rest + self.newline)
        self._lines[first:place] = [comment]

    def append(self, section: str, content: str) -> Line:
        """Add a line at the end of a section, starting the section if there is none."""
        members = [line for line in self._lines if line.section == section and line.content]
        if not members:
            members = [self._insert(["", f"[{section}]"], after=self._lines[-1])]
            members[0].section = section
        return self._insert([content], after=members[-1])

    def replace(self, lines: list[Line], contents: list[str]) -> None:
        """Give consecutive lines new contents, adding or removing lines at their end."""
        for line, content in zip(lines, contents, strict=False):
            line.content = content
        surplus = set(lines[len(contents) :])
        self._lines = [line for line in self._lines if line not in surplus]
        if added := contents[len(lines) :]:
            self._insert(added, after=lines[-1])

    def error(self, line: Line | None, problem: str, remedy: str) -> InputError:
        """An error that points into this file."""
        return InputError(
            problem, path=self.path, line=line.number if line else None, remedy=remedy
        )


def _is_value(line: Line) -> bool:
    return bool(line.content) and not line.content.startswith("[")
