"""Running Moses on a folder that holds a batch's input and tables."""

import os
import subprocess
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from mtplug.io.reading import StrPath
from mtplug.moses.config.ini import MosesConfig
from mtplug.support.errors import MtplugError

_CHART_SEARCHES = ("3", "5")
_LAST_WORDS = 400


def is_chart(config: MosesConfig) -> bool:
    """Whether the model is hierarchical or syntactic."""
    return config.value("search-algorithm") in _CHART_SEARCHES


def takes_xml(config: MosesConfig) -> bool:
    return config.value("xml-input", "pass-through") != "pass-through"


def moses_home(given: StrPath | None = None) -> Path:
    """The folder of a built Moses: the given one, or else $MOSES_HOME."""
    if not (home := given or os.environ.get("MOSES_HOME")):
        raise MtplugError("Moses was not found. Set MOSES_HOME to a built mosesdecoder.")
    return Path(home).absolute()


def moses_file(given: StrPath | None, relative: str) -> Path:
    home = moses_home(given)
    if not (path := home / relative).is_file():
        raise MtplugError(f"{home} lacks {relative}. Point MOSES_HOME at a built mosesdecoder.")
    return path


class Answer(NamedTuple):
    """What Moses printed, and its complaint if it failed."""

    output: bytes
    failure: str | None


class Decoder:
    """Starts Moses processes, from any thread, and can end all that are running."""

    def __init__(self, program: Path, pop_limit: int) -> None:
        self.program = program
        self.search_options = ["-cube-pruning-pop-limit", str(pop_limit), "-v", "0"]
        self._running: set[subprocess.Popen[bytes]] = set()
        self._lock = threading.Lock()
        self._stopped = False

    def run(self, folder: Path, ini: Path, text: Path, options: Sequence[str]) -> Answer:
        """Decode `text` in `folder`.

        Moses prints to a pipe, so even if we are killed it ends, at its next line.
        """
        command = [str(self.program), "-f", str(ini), *self.search_options, *options]
        with self._lock, text.open("rb") as stdin:
            if self._stopped:
                return Answer(b"", "it was stopped")
            try:
                process = subprocess.Popen(
                    command, cwd=folder, stdin=stdin, stdout=subprocess.PIPE, stderr=subprocess.PIPE
                )
            except OSError as error:
                raise MtplugError(f"{self.program} does not run: {error.strerror}.") from error
            self._running.add(process)
        try:
            output, log = process.communicate()
        finally:
            process.kill()
            with self._lock:
                self._running.remove(process)
        if not process.returncode:
            return Answer(output, None)
        last_words = " ".join(log[-_LAST_WORDS:].decode(errors="replace").split())
        return Answer(output, f"it ended with status {process.returncode}, after: {last_words}")

    def stop(self) -> None:
        with self._lock:
            self._stopped = True
            for process in self._running:
                process.kill()
