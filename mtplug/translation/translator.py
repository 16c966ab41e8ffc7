"""Translating raw text with an exported system."""

import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from mtplug.io.guard import guarded, record_input
from mtplug.io.reading import StrPath
from mtplug.moses.tokens import ESCAPES, unescape
from mtplug.support.errors import InputError
from mtplug.translation.engine.engine import Decoded, Engine, VerbTranslation
from mtplug.translation.engine.sentences import check_prepared
from mtplug.translation.system import RECASER, TRUECASER
from mtplug.translation.text.detokenising import detokenise
from mtplug.translation.text.recasing import Recaser
from mtplug.translation.text.tokenising import CONTROL_PICTURES, Tokeniser
from mtplug.translation.text.truecasing import Truecaser

_TOKENISED_AT_ONCE = 500
_ESCAPE = "|".join(ESCAPES.values())
_RESERVED = re.compile(r"""[|<>'"\[\]\x00-\x1f]|\w[,;?!)](?!\d)|\(\w""")
_SIGN_OF_TOKENS = re.compile(rf"{_ESCAPE}| [.,;:?!)](?: |$)")


class Translation(NamedTuple):
    """A line's translation: as text, and as the tokens that an experiment scores."""

    text: str
    tokens: str
    verbs: list[VerbTranslation]


class Translator:
    """Translates English with a system that `export_system` wrote. Use it in a `with` block.

    `moses` is the folder of a built Moses, by default $MOSES_HOME. With `prepared`, the input is
    tokenised, cased and escaped already, as the system's training text was. Threads may share it.
    """

    @guarded
    def __init__(
        self,
        system: StrPath,
        *,
        moses: StrPath | None = None,
        threads: int | None = None,
        prepared: bool = False,
    ) -> None:
        with ExitStack() as stack:
            self._engine = engine = stack.enter_context(
                Engine(system, moses=moses, threads=threads)
            )
            engine.program()  # A missing Moses is reported now, not after the first line is typed.
            record_input(*filter(Path.is_file, engine.folder.rglob("*")))
            self._form = engine.system.text
            self._tokeniser = None
            # Only the user's own tagger can give raw words their factors.
            if not (prepared or engine.system.factored):
                lowercase = self._form.casing == "lower"
                tokeniser = Tokeniser(moses, "en", lowercase=lowercase, xml=engine.xml)
                self._tokeniser = stack.enter_context(tokeniser)
            # The models load while Perl starts, and not when the first line is waiting.
            engine.columns.load()
            truecases = self._form.casing == "true"
            self._truecaser = Truecaser(engine.folder / TRUECASER) if truecases else None
            self._recaser = Recaser.read(engine.folder / RECASER) if self._form.recases else None
            self._resources = stack.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the tokeniser's processes and close the index."""
        self._resources.close()

    def translate(self, text: str) -> str:
        """Translate a sentence, or several lines of text, a line for a line."""
        return "\n".join(line.text for line in self.translate_lines(text.split("\n")))

    def translate_lines(
        self,
        lines: Iterable[str],
        *,
        explain: bool = False,
        path: StrPath | None = None,
        first_line: int = 1,
    ) -> Iterator[Translation]:
        """Yield the translation of each line, reading ahead to keep all threads busy.

        With `explain`, each has its `verbs`. Errors name `path` and count from `first_line`.
        """
        if isinstance(lines, str):
            raise InputError("lines is one string", remedy="give a list, or call translate(text)")
        waiting: deque[str] = deque()

        def prepared() -> Iterator[str]:
            number, unread = first_line, (line.rstrip("\r\n") for line in lines)
            while batch := list(islice(unread, _TOKENISED_AT_ONCE)):
                waiting.extend(batch)
                yield from self._prepare(batch, path or "input", number)
                number += len(batch)

        found = self._engine.translate(
            prepared(), explain=explain, path=path, first_line=first_line
        )
        for decoded in found:
            yield self._finish(decoded, waiting.popleft())

    def _prepare(self, lines: Sequence[str], path: StrPath, first_line: int) -> Sequence[str]:
        if self._tokeniser is None:
            for number, line in enumerate(lines, first_line):
                check_prepared(line, self._engine.system.factored, self._engine.xml, path, number)
            return lines
        tokenised = self._tokeniser.tokenise(lines)
        if self._truecaser:
            tokenised = list(map(self._truecaser.truecase, tokenised))
        return [
            line if self._is_prepared(line) else tokens
            for line, tokens in zip(lines, tokenised, strict=True)
        ]

    def _is_prepared(self, line: str) -> bool:
        """Where the experiment took prepared text, such a line must not be escaped twice."""
        return (
            self._form.tokenised_by_user
            and bool(_SIGN_OF_TOKENS.search(line))
            and not _RESERVED.search(re.sub(_ESCAPE, " ", line))
            and (self._form.casing != "lower" or line == line.lower())
        )

    def _finish(self, decoded: Decoded, source: str) -> Translation:
        # Moses copies an unknown word with all its factors.
        words = (word.partition("|")[0] or word for word in decoded.words)
        tokens = [
            unescape(word) for word in " ".join(words).replace(" @-@ ", "-").split(" ") if word
        ]
        if self._recaser:
            tokens = self._recaser.recase(tokens, source)
        pictures = {new: old for old, new in CONTROL_PICTURES.items() if chr(old) in source}
        text = detokenise(tokens, self._form.language)
        verbs = [VerbTranslation(*map(unescape, verb)) for verb in decoded.verbs]
        return Translation(text.translate(pictures), " ".join(decoded.words), verbs)
