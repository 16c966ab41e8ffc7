"""The errors that users see."""

import importlib.util
import os


class MtplugError(Exception):
    """A problem that the user can put right. The command line prints it without a traceback."""


class InputError(MtplugError):
    """Bad input, told as `file:line: problem. Remedy.`"""

    def __init__(
        self,
        problem: str,
        *,
        path: str | os.PathLike[str] | None = None,
        line: int | None = None,
        remedy: str = "",
    ) -> None:
        self.problem, self.path, self.line, self.remedy = problem, path, line, remedy
        name = "standard input" if path == "-" else path
        place = ":".join(str(part) for part in (name, line) if part is not None)
        sentences = [
            text.rstrip(".") for text in (problem, remedy[:1].upper() + remedy[1:]) if text
        ]
        super().__init__(f"{place}{': ' if place else ''}{'. '.join(sentences)}.")


def require_extra(module: str, extra: str) -> None:
    """Stop with the install command if an optional dependency is missing."""
    if importlib.util.find_spec(module) is None:
        raise MtplugError(
            f"this needs {module}, which comes with the extra `{extra}`. "
            f"In mtplug's source folder, run: pip install '.[{extra}]'"
        )


def refuse_newer(version: int, known: int, path: str | os.PathLike[str]) -> None:
    """Stop if a stored format is of a later version than this release reads."""
    if version > known:
        problem = f"its format version is {version}, and this mtplug reads {known}"
        raise InputError(problem, path=path, remedy="upgrade mtplug")
