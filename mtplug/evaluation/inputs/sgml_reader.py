"""Reading NIST SGML. Text stays raw: an SGML parser would drop `<skipped>` and stray brackets."""

import re
from collections.abc import Iterator

from mtplug.evaluation.inputs.markup import NIST_TAGS, Tag, collapse_blanks, gather, nist_segments
from mtplug.evaluation.inputs.streams import Role, Stream
from mtplug.support.errors import InputError

_TAG = re.compile(rf"<(/?)({'|'.join(NIST_TAGS)})(?=[\s/>])([^<>]*)(>?)", re.IGNORECASE)
_SEGMENT_EDGE = re.compile(r"</seg\s*>|<seg\s[^<>]*?\bid\s*=", re.IGNORECASE)
_ATTRIBUTE = re.compile(r"""(?<![\w:-])([\w:-]+)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"']+))""")


def read_sgml(text: str, path: str) -> dict[Role, list[Stream]]:
    """A file's source, references and outputs."""
    return gather(nist_segments(_tags(text, path), path, from_xml=False), path, from_xml=False)


def _tags(text: str, path: str) -> Iterator[Tag]:
    def broken(problem: str, remedy: str) -> InputError:
        return InputError(problem, path=path, line=line, remedy=remedy)

    position = counted = 0
    line = 1
    while tag := _TAG.search(text, position):
        line += text.count("\n", counted, tag.start())
        counted, position = tag.span()
        is_end, name, inside, bracket = tag.groups()
        name, content = name.casefold(), ""
        if not bracket:
            raise broken(f"this <{is_end}{name} tag never ends", "add its >")
        if name == "seg" and is_end:
            raise broken("this </seg> closes no segment", "remove it or, in text, write &lt;/seg>")
        if name == "seg" and not inside.endswith("/"):
            end = _SEGMENT_EDGE.search(text, position)
            if not end or not end[0].startswith("</"):
                raise broken("this segment is never closed", "add </seg>")
            content, position = collapse_blanks(text[position : end.start()]), end.end()
        pairs = _ATTRIBUTE.findall(inside.removesuffix("/"))
        attributes = {key.lower(): "".join(value) for key, *value in pairs}
        yield Tag(name, bool(is_end), attributes, line, content)
