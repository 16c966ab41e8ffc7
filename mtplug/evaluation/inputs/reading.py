"""Reading a text, in whichever format it has, as streams."""

import os
import re
from collections.abc import Sequence

from mtplug.evaluation.inputs.streams import Role, Stream, Text
from mtplug.io.reading import read_text
from mtplug.support.errors import InputError

_SUFFIX = re.compile(r"\.(xml|sgml?)(\.(gz|bz2|xz|zst))?$")
_SEGMENT = re.compile(r"<seg[\s/>]", re.IGNORECASE)
_SET = re.compile(
    r"(?:^|>)[ \t]*<(dataset|srcset|refset|tstset)[\s>]", re.IGNORECASE | re.MULTILINE
)
_XML_ROOT = re.compile(r"<(\?xml|mteval|dataset)[\s>]", re.IGNORECASE)


class StreamReader:
    """Reads each file once, since one WMT file may serve in several roles."""

    def __init__(self) -> None:
        self.files: dict[str, dict[Role, list[Stream]]] = {}

    def read(self, text: Text, role: Role, name: str = "") -> list[Stream]:
        """The streams of a text in this role. `name` is for segments that come with no file."""
        if not isinstance(text, str | os.PathLike):
            return [_given_segments(text, name or f"the {role}")]
        path = os.fspath(text)
        if path not in self.files:
            self.files[path] = _read_file(path)
        elif path == "-" and any(one.ids is None for one in self.files[path].get(role, ())):
            raise InputError(
                "it can hold only one of the texts", path=path, remedy="give the others as files"
            )
        if streams := self.files[path].get(role):
            return streams
        held = " and ".join(self.files[path]) or "other"
        raise InputError(
            f"it holds no {role} segments, only {held} markup",
            path=path,
            remedy="check that the files are given to the right options",
        )


def _given_segments(segments: Sequence[str], name: str) -> Stream:
    if not all(isinstance(segment, str) for segment in segments):
        raise InputError(
            f"{name} is neither a file nor a list of sentences",
            remedy="give several tuning runs as Runs(first, second, ...)",
        )
    return Stream(name, name, list(segments))


def _format(text: str, path: str) -> str:
    """`plain`, `sgml` or `xml`. A sentence may mention a tag, so one alone proves nothing."""
    segment = _SEGMENT.search(text)
    if suffix := _SUFFIX.search(path.lower()):
        # The name decides, as for mteval, since the two differ in how often `&amp;` is decoded.
        if segment or _SET.search(text) or _XML_ROOT.match(text):
            return "xml" if suffix[1] == "xml" else "sgml"
    elif segment and _SET.search(text):
        return "xml" if _XML_ROOT.search(text, 0, segment.start()) else "sgml"
    return "plain"


def _read_file(path: str) -> dict[Role, list[Stream]]:
    text = read_text(path)
    origin, form = "standard input" if path == "-" else path, _format(text, path)
    if form == "xml":
        from mtplug.evaluation.inputs.xml_reader import read_xml

        return read_xml(text, origin)
    if form == "sgml":
        from mtplug.evaluation.inputs.sgml_reader import read_sgml

        return read_sgml(text, origin)
    if "\r" in text.strip() and "\n" not in text:
        raise InputError(
            "its lines end in carriage returns, so it would count as one segment",
            path=path,
            remedy=r"convert it with tr '\r' '\n'",
        )
    lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n") if text else []
    plain = [Stream(origin, origin, lines, lacks_final_newline=not text.endswith("\n"))]
    return {"source": plain, "reference": plain, "output": plain}
