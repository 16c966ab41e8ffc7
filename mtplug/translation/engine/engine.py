"""Translating prepared lines with a system, in batches that each get a Moses run of their own."""

import shutil
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from typing import TYPE_CHECKING, NamedTuple, Self

from threadpoolctl import threadpool_limits

from mtplug.io.reading import StrPath
from mtplug.moses.config.ini import MosesConfig
from mtplug.support.errors import InputError
from mtplug.support.threads import available_cores
from mtplug.tagging import PhrasalVerb
from mtplug.translation.engine.answers import LostSentenceError, Phrase, read_answer, trace_options
from mtplug.translation.engine.columns import Columns
from mtplug.translation.engine.decoder import Decoder, is_chart, moses_file, takes_xml
from mtplug.translation.engine.rows import INPUT, RowBuilder, Rows
from mtplug.translation.engine.sentences import Sentence
from mtplug.translation.engine.weighting import FirstPass, Weighting
from mtplug.translation.system import FILES, INI, System

if TYPE_CHECKING:
    from mtplug.translation.engine.rows import Rescorers

#: Plain rows are shared by a batch's sentences. Context rows are not, and grow with the batch.
_BATCH_TOKENS, _CONTEXT_BATCH_TOKENS = 25_000, 2_500
_LISTS = "n-best"


class VerbTranslation(NamedTuple):
    """A phrasal verb, the source phrases that Moses put it in, and what it made of them."""

    lemma: str
    words: str
    source: str
    translation: str


@dataclass
class Decoded:
    """A line's translation as Moses' tokens and, if they were asked for, its phrasal verbs."""

    words: list[str] = field(default_factory=list)
    verbs: list[VerbTranslation] = field(default_factory=list)


@dataclass(frozen=True)
class _Part:
    """A line or a piece of one: as given, and as Moses gets it, with each word's new place."""

    line: int
    given: Sentence
    sentence: Sentence
    places: Sequence[int]
    pvs: Sequence[PhrasalVerb]


class Engine:
    """A system's rows and decoder. `tuned` are folders with weights to use instead of its own."""

    def __init__(
        self,
        folder: StrPath,
        *,
        moses: StrPath | None = None,
        threads: int | None = None,
        tuned: Sequence[Path] = (),
    ) -> None:
        self.folder = Path(folder).absolute()
        self.system = System.read(Path(folder))
        self._weightings = [Weighting.read(self.folder, one) for one in tuned or [self.folder]]
        self.config = self._weightings[0].config
        self.columns = Columns(self.folder, self.system)
        self.xml = takes_xml(self.config)
        self._moses, self._threads = moses, threads or available_cores()
        self._rows = RowBuilder(self.folder, self.system, self.config, self.columns)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._rows.close()

    def program(self) -> Path:
        """The decoder that the system was tuned with."""
        return moses_file(self._moses, f"bin/{self.system.program}")

    def write_batch(self, lines: Iterable[str], folder: Path) -> "Rescorers":
        """Write all that Moses needs to translate these lines, each in one piece, in `folder`."""
        sentences = [(0, Sentence.parse(line, self.xml)) for line in lines]
        rows = self._rows.build([part.sentence for part in self._parts(sentences, explain=False)])
        self._write(rows, self.config, folder)
        return rows.rescorers

    def translate(
        self,
        lines: Iterable[str],
        *,
        explain: bool = False,
        path: StrPath | None = None,
        first_line: int = 1,
    ) -> Iterator[Decoded]:
        """Yield a translation for each line. An error names `path` and counts from `first_line`."""
        return (each[0] for each in self.translate_by_each(lines, explain, path, first_line))

    def translate_by_each(
        self, lines: Iterable[str], explain: bool, path: StrPath | None, first_line: int = 1
    ) -> Iterator[list[Decoded]]:
        """Yield each line's translations, one for each `tuned` folder. These share their rows."""
        number, current = None, list[Decoded]()
        for part, answers in self._decode(self._batches(lines, first_line), explain, path):
            if part.line != number:
                if current:
                    yield current
                number, current = part.line, [Decoded() for _ in answers]
            for decoded, phrases in zip(current, answers, strict=True):
                decoded.words += self._finish([word for one in phrases for word in one.words])
                decoded.verbs += [self._trace(pv, part, phrases) for pv in part.pvs if explain]
        if current:
            yield current

    def _batches(self, lines: Iterable[str], first: int) -> Iterator[list[tuple[int, Sentence]]]:
        """Numbered sentences, in rounds of one batch for each thread, all of about one size."""
        limit = _CONTEXT_BATCH_TOKENS if self.columns.stage else _BATCH_TOKENS
        waiting: list[tuple[int, Sentence]] = []
        size = 0
        for number, line in enumerate(lines, first):
            whole = Sentence.parse(line, self.xml)
            for sentence in whole.parts() if whole.words else [whole]:
                waiting.append((number, sentence))
                size += len(sentence.words) + 1
                if size >= limit * self._threads:
                    yield from _shared_out(waiting, self._threads)
                    waiting, size = [], 0
        yield from _shared_out(waiting, self._threads)

    def _parts(self, batch: Sequence[tuple[int, Sentence]], explain: bool) -> list[_Part]:
        how = self.system.rewrite
        if not (how or explain):
            return [_Part(line, given, given, (), ()) for line, given in batch]
        from mtplug.translation.engine.rewriting import rewrite

        parts = []
        tagged = self.columns.tagger.tag_lines(given.text for _, given in batch)
        for (line, given), pvs in zip(batch, tagged, strict=True):
            new, places = rewrite(given, pvs, how) if how else (given, range(len(given.words)))
            parts.append(_Part(line, given, new, places, pvs))
        return parts

    def _write(self, rows: Rows, config: MosesConfig, folder: Path) -> None:
        (folder / INI).write_bytes(bytes(config))
        # Through this link, the system's own path may hold what a moses.ini cannot.
        (folder / FILES).symlink_to(self.folder / FILES)
        self._rows.write(rows, config, folder)

    def _decode(
        self, batches: Iterable[list[tuple[int, Sentence]]], explain: bool, path: StrPath | None
    ) -> Iterator[tuple[_Part, Sequence[list[Phrase]]]]:
        """Build the next batch's rows while earlier ones are decoded, each by one thread.

        Those threads only wait for Moses. Python in several would be slower than in one.
        """
        decoder = Decoder(self.program(), self.system.pop_limit)
        most_waiting = 2 * max(self._threads, len(self._weightings))
        pending: deque[tuple[list[_Part], Rescorers, list[Future[FirstPass]]]] = deque()

        def oldest() -> Iterator[tuple[_Part, Sequence[list[Phrase]]]]:
            parts, rescorers, jobs = pending.popleft()
            try:
                found = [
                    iter(weighting.choose_again(job.result(), rescorers))
                    for weighting, job in zip(self._weightings, jobs, strict=True)
                ]
            except LostSentenceError as error:
                problem = f"{decoder.program.name} did not translate this line: {error}"
                remedy = "check that this Moses runs, and has enough memory"
                line = [part.line for part in parts if part.sentence.words][error.index]
                raise InputError(problem, path=path or "input", line=line, remedy=remedy) from None
            for part in parts:
                yield part, [next(each) if part.sentence.words else [] for each in found]

        with (
            TemporaryDirectory(prefix="mtplug-") as scratch,
            # The cores are Moses', and a network's products are too small to gain from them.
            threadpool_limits(1, "blas"),
            ThreadPoolExecutor(self._threads) as pool,
        ):
            try:
                for batch in batches:
                    parts, jobs = self._parts(batch, explain), []
                    full = [part.sentence for part in parts if part.sentence.words]
                    rows = self._rows.build(full)
                    for weighting in self._weightings:
                        self._write(rows, weighting.config, folder := Path(mkdtemp(dir=scratch)))
                        jobs.append(pool.submit(self._run, decoder, weighting, folder, full))
                    pending.append((parts, rows.rescorers, jobs))
                    while pending and (
                        pending[0][-1][-1].done() or len(pending) * len(jobs) > most_waiting
                    ):
                        yield from oldest()
                while pending:
                    yield from oldest()
            finally:
                decoder.stop()

    def _run(
        self, decoder: Decoder, weighting: Weighting, folder: Path, sentences: Sequence[Sentence]
    ) -> FirstPass:
        """From a batch's folder, which it removes, to its translations."""
        options = ["-threads", "1", *trace_options(is_chart(self.config))]
        if second := weighting.second_pass:
            options += ["-n-best-list", _LISTS, str(second.nbest), "distinct"]
        found = FirstPass([], b"")
        if sentences:
            answer = decoder.run(folder, Path(INI), folder / INPUT, options)
            translations = read_answer(answer, sentences, folder)
            found = FirstPass(translations, (folder / _LISTS).read_bytes() if second else b"")
        shutil.rmtree(folder)
        return found

    def _finish(self, words: list[str]) -> list[str]:
        if self.system.rewrite != "joined":
            return words
        from mtplug.tagging import split_joined

        # An unknown `call_off` passes through the decoder whole.
        lexicon = self.columns.tagger.lexicon
        return split_joined(" ".join(words), lexicon=lexicon).split(" ") if words else []

    def _trace(self, pv: PhrasalVerb, part: _Part, phrases: list[Phrase]) -> VerbTranslation:
        own = (pv.verb, *pv.particles)
        places = {part.places[at] for at in own}
        used = [at for at, phrase in enumerate(phrases) if places.intersection(phrase.source)]
        covered = {place for at in used for place in phrases[at].source}
        source = {
            at: [part.given.words[at]] for at, new in enumerate(part.places) if new in covered
        }
        return VerbTranslation(
            pv.lemma,
            _with_gaps({at: [part.given.words[at]] for at in own}),
            _with_gaps(source),
            _with_gaps({at: self._finish(phrases[at].words) for at in used}),
        )


def _with_gaps(pieces: dict[int, list[str]]) -> str:
    """Join the words of numbered pieces, with `…` between pieces that are not neighbours."""
    words: list[str] = []
    for number, piece in pieces.items():
        words += ["…", *piece] if words and number - 1 not in pieces else piece
    return " ".join(words)


def _shared_out(
    sentences: list[tuple[int, Sentence]], count: int
) -> Iterator[list[tuple[int, Sentence]]]:
    """Cut into at most `count` batches with about the same number of words."""
    batches: list[list[tuple[int, Sentence]]] = [[] for _ in range(count)]
    total, done = sum(len(sentence.words) + 1 for _, sentence in sentences), 0
    for numbered in sentences:
        batches[done * count // total].append(numbered)
        done += len(numbered[1].words) + 1
    return filter(None, batches)
