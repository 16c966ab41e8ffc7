"""Normalising and tokenising with Moses' own scripts, which are started once and kept running."""

import re
import subprocess
import threading
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice
from typing import IO, Self, cast

from mtplug.io.reading import StrPath
from mtplug.moses.tokens import escape, split_tokens
from mtplug.support.errors import MtplugError
from mtplug.translation.engine.decoder import moses_file
from mtplug.translation.engine.sentences import XML_TAG, is_well_nested

NORMALIZER = "scripts/tokenizer/normalize-punctuation.perl"
TOKENIZER = "scripts/tokenizer/tokenizer.perl"

_EMOJI = "\u2600-\u27bf\U0001f000-\U0001faff"
#: Addresses, simple tags, colour codes and emoji, each of which stays one token and keeps its case.
UNBREAKABLE = re.compile(
    r"""\b(?:(?:https?|ftp)://|www\.)(?:[^\s<>"()]|\([^\s<>"()]*\))+(?<![.,;:!?'\]”’»])"""
    r"|(?<![\w.+-])[\w.+-]++@[\w-]+(?:\.[\w-]+)+"
    r"|</?[A-Za-z][\w-]*/?>"
    rf"|␛\[[\d;]*m|[{_EMOJI}][{_EMOJI}\ufe0f\u200d]+"
)
#: The tokeniser would delete control characters, so they travel as their Unicode pictures.
CONTROL_PICTURES = {code: 0x2400 + code for code in range(0x20) if not chr(code).isspace()}

_STAND_IN = "MTPLUGKEPT"
_PLACEHOLDER = re.compile(r'<ne(?:\s+\w+="[^"<>|]*")+\s*>[^\s<>|]+</ne>')
_KEPT_IN_TEXT = re.compile(f"{UNBREAKABLE.pattern}|{_STAND_IN}")
_KEPT_IN_XML = re.compile(f"{_PLACEHOLDER.pattern}|{XML_TAG.pattern}|{_KEPT_IN_TEXT.pattern}")
_MAY_BE_KEPT = re.compile(rf"[<@␛{_EMOJI}]|://|www\.|{_STAND_IN}")
#: Beside a letter such as `é`, the normaliser would take it for a quotation mark.
_INNER_APOSTROPHE = re.compile(r"’(?<=\w’)(?=\w)")
_CONTROL = re.compile(r"[\x00-\x1f]")


class Tokeniser:
    """Turns raw lines into escaped tokens. With `xml`, well-formed markup is left for Moses."""

    def __init__(
        self, moses: StrPath | None, language: str, *, lowercase: bool, xml: bool = False
    ) -> None:
        self._lowercase, self._xml, self._lock = lowercase, xml, threading.Lock()
        normalizer, tokenizer = (
            ["perl", str(moses_file(moses, script)), "-b", "-l", language]
            for script in (NORMALIZER, TOKENIZER)
        )
        pipe = subprocess.PIPE
        try:
            first = subprocess.Popen(normalizer, stdin=pipe, stdout=pipe)
        except FileNotFoundError as error:
            raise MtplugError("Perl is missing, and Moses' scripts need it. Install it.") from error
        second = subprocess.Popen(
            [*tokenizer, "-q"], stdin=first.stdout, stdout=pipe, stderr=subprocess.DEVNULL
        )
        cast(IO[bytes], first.stdout).close()
        self._processes = first, second
        self._input, self._output = cast(IO[bytes], first.stdin), cast(IO[bytes], second.stdout)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for process in self._processes:
            process.kill()
            process.wait()
        for stream in (self._input, self._output):
            with suppress(BrokenPipeError):
                stream.close()

    def tokenise(self, lines: Sequence[str]) -> list[str]:
        hidden = list(map(self._hide, lines))
        text = "".join(f"{line}\n" for line, _ in hidden).encode(errors="replace")
        with self._lock:
            answers = self._ask(text, len(lines))
        return [
            self._restore(answer.decode(errors="replace"), kept)
            for answer, (_, kept) in zip(answers, hidden, strict=True)
        ]

    def _ask(self, text: bytes, count: int) -> list[bytes]:
        # Written from here, a large batch would fill the pipes before we could read.
        writer = threading.Thread(target=self._write, args=[text], daemon=True)
        writer.start()
        answers: list[bytes] = []
        try:
            answers = [] if self._output.closed else list(islice(self._output, count))
        finally:
            if len(answers) < count:  # After an interruption, later answers would be out of step.
                self.close()
        if len(answers) < count:
            raise MtplugError(f"Moses' {TOKENIZER} has stopped. Check that Perl can run it.")
        writer.join()
        return answers

    def _write(self, text: bytes) -> None:
        with suppress(BrokenPipeError, ValueError):  # The reader reports it.
            self._input.write(text)
            self._input.flush()

    def _hide(self, line: str) -> tuple[str, list[str]]:
        """The line with a stand-in for all that must stay whole, and the tokens for those."""
        line = _INNER_APOSTROPHE.sub("'", unicodedata.normalize("NFC", line))
        if _CONTROL.search(line):
            line = _CONTROL.sub(" ", line.translate(CONTROL_PICTURES))
        if line.isspace():
            return "", []
        if not _MAY_BE_KEPT.search(line):
            return line, []
        kept, xml = [], self._xml and is_well_nested(line)

        def hide(found: re.Match[str]) -> str:
            kept.append(found[0] if xml and XML_TAG.match(found[0]) else escape(found[0]))
            return f" {_STAND_IN} "

        return (_KEPT_IN_XML if xml else _KEPT_IN_TEXT).sub(hide, line), kept

    def _restore(self, answer: str, kept: list[str]) -> str:
        pieces = answer.rstrip("\n").split(_STAND_IN, len(kept))
        tokens = []
        for piece, whole in zip(pieces, [*kept, ""], strict=True):
            tokens += [*split_tokens(piece.lower() if self._lowercase else piece), whole]
        return " ".join(tokens[:-1])
