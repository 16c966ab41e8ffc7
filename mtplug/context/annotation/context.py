"""A model's rows for one text, each judged in the very sentence where it is used."""

import heapq
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from mtplug.context.annotation import checks
from mtplug.context.annotation.pruning import Pruner
from mtplug.context.annotation.text import NumberedText, Spool
from mtplug.context.linear.judge import LinearJudge, Reading
from mtplug.context.linear.model import ContextModel
from mtplug.context.models import as_context_model
from mtplug.context.rows import Rows, Span
from mtplug.io.guard import guarded
from mtplug.io.reading import BLOCK_BYTES, StrPath, read_blocks
from mtplug.lexicon import Lexicon
from mtplug.lexicon.storage import as_lexicon
from mtplug.moses.config.components import Component, read_components
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.paths import INPUT_NAME, as_config_path, table_file
from mtplug.moses.table.batch import Batch, Tally
from mtplug.moses.table.filtering import split_row, usable_rows
from mtplug.moses.table.new_scores import MAX_VALUE
from mtplug.moses.tokens import Factors, split_tokens
from mtplug.support.arrays import Singles
from mtplug.support.errors import InputError
from mtplug.tagging import Tagger

_FURTHER_FACTORS = re.compile(rb"\|\S*")
#: A model of the table's languages knows a translation for at least this share of the tokens.
_LEAST_AGREEMENT = 0.25


class Context:
    """Five columns that say how well a row suits its sentence in `text`, for `annotate`.

    `model` comes from `train_context`. The annotated model translates that text alone, as
    `input.txt` in the output folder. A source phrase keeps the `keep` rows that the model's weights
    like best: by default three times the table's `table-limit`, and with 0 all.
    """

    columns = LinearJudge.columns

    @guarded
    def __init__(
        self,
        model: ContextModel | StrPath,
        text: StrPath,
        lexicon: Lexicon | StrPath | None = None,
        *,
        keep: int | None = None,
    ) -> None:
        loaded = as_context_model(model)
        if not isinstance(loaded, ContextModel):
            problem = "this context network makes rows of its own, so it cannot annotate a table"
            raise InputError(problem, remedy="use it through `mtplug export`")
        self.model, self.text, self._keep = loaded, text, keep
        self.settings = {"context_model_sha256": self.model.sha256}
        self._judge = LinearJudge(loaded)
        lines = list(checks.checked_lines(text))
        tagged = zip(
            map(split_tokens, lines), Tagger(as_lexicon(lexicon)).tag_lines(lines), strict=True
        )
        readings = [self._judge.read(words, pvs) for words, pvs in [*tagged, ([], [])]]
        self._reading = Reading(*map(np.concatenate, zip(*readings, strict=True)))
        self._text = NumberedText(map(split_tokens, lines))

    def begin(self, config: MosesConfig, names: Iterable[str]) -> None:
        """Start on these tables of a model. `config` has the weights that will be in force."""
        tables = read_components(config)
        self._pruners = {name: Pruner.of(config, tables[name], self._keep) for name in names}
        self._hide_unknown = checks.has_target_factors(config)
        self._spools: list[Spool] = []
        self._spans: dict[bytes, list[tuple[int, int, int]]] = {}
        self._aligned, self._known_tokens, self._agreeing_tokens = False, 0, 0

    def _usable(self, batches: Iterable[Batch], prune: Pruner) -> tuple[Spool, Factors, bytes]:
        """The rows that the text may use, less their source; the target's factors; any one row."""
        spool, factors, sample = Spool(), Factors(), b""
        self._spools.append(spool)
        prepared = set(map(checks.prepared, self._text.words))
        for batch in batches:
            data, factors = batch.data.tobytes(), batch.target_factors
            starts = [*batch.phrase_starts.tolist(), len(data)]
            for start, end, following in zip(
                starts, batch.phrase_ends.tolist(), starts[1:], strict=False
            ):
                words = data[start:end].split()
                if words and (
                    self._text.may_hold(words) or (len(words) == 1 and words[0] in prepared)
                ):
                    lines = data[start:following].removesuffix(b"\n").split(b"\n")
                    phrase = b" ".join(words)
                    spool[phrase] = prune(spool[phrase] + [line[end - start :] for line in lines])
            sample = sample or data[batch.phrase_ends[0] :].partition(b"\n")[0]
        return spool, factors, sample

    def copy_rows(self, batches: Iterable[Batch], name: str, path: StrPath) -> Iterator[bytes]:
        """Blocks of a table's usable rows, once for each place, in Moses' order."""
        spool, factors, sample = self._usable(batches, self._pruners[name])
        self._text.known = spool if self._hide_unknown else None

        @cache
        def checked(phrase: bytes) -> list[bytes]:
            lines = [line + b"\n" for line in spool[phrase]]
            try:
                rows = Rows.of([Span(0, phrase.count(b" ") + 1, b"".join(lines))], factors)
            except InputError as error:
                raise InputError(error.problem, path=path, remedy=error.remedy) from None
            self._take_evidence(phrase, rows)
            return lines

        texts: list[bytes] = []
        spans: list[tuple[int, int, int]] = []
        size = 0
        for places in self._text.places(spool):
            checked.cache_clear()
            for source, phrase, token in places:
                if size > BLOCK_BYTES:
                    yield self._block(texts, spans)
                    texts, spans, size = [], [], 0
                lines = checked(phrase)
                texts.append(source + source.join(lines))
                spans.append((token, phrase.count(b" ") + 1, len(lines)))
                size += len(texts[-1])
        # Moses cannot load an empty table, so such a one gets a row that nothing matches.
        yield self._block(texts or [b"unused|row " + sample + b"\n"], spans)

    def _block(self, texts: list[bytes], spans: list[tuple[int, int, int]]) -> bytes:
        self._spans[texts[0].partition(b"|||")[0]] = spans
        return b"".join(texts)

    def score(self, batch: Batch) -> Singles:
        """The values of a block that `copy_rows` made."""
        if not (spans := self._spans.pop(batch.data[: batch.phrase_ends[0]].tobytes())):
            return np.zeros((1, len(self.columns)), np.float32)
        values = self._judge.values(self._reading, Rows.of_batch(batch, spans))
        return values.clip(-MAX_VALUE, MAX_VALUE)

    def _take_evidence(self, phrase: bytes, rows: Rows) -> None:
        self._aligned = self._aligned or rows.links.size > 0
        if phrase.isalpha() and rows.links.size:
            self._known_tokens += self._text.uses(phrase)
            if self._judge.knows(phrase.decode(), rows):
                self._agreeing_tokens += self._text.uses(phrase)

    def _check_fit(self, config: MosesConfig) -> None:
        known = {phrase for spool in self._spools for phrase in spool if b" " not in phrase}
        checks.check_preparation(self._text.sentences, known, self.text)
        if not self._aligned:
            problem = f"no row has both word alignments and a source phrase that is in {self.text}"
            remedy = (
                "context needs a phrase-based table with alignments, and text tokenised like it"
            )
            raise config.error(None, problem, remedy)
        if self._agreeing_tokens < _LEAST_AGREEMENT * self._known_tokens:
            problem = "the context model knows hardly any of this model's translations"
            remedy = "train it on the same languages, with the source text first"
            raise config.error(None, problem, remedy)

    def _copy_reordering(self, file: Path, same_targets: bool, output: Path) -> None:
        """moses looks a row up by the words alone and moses2 by all factors, so write both."""
        phrases = {phrase for spool in self._spools for phrase in spool}
        with closing(Spool()) as copies, output.open("wb") as stream:
            for phrase, rows in usable_rows(read_blocks(file), phrases):
                kept = {_bare_target(row) for spool in self._spools for row in spool[phrase]}
                copies[phrase] += [
                    row.partition(b"|||")[2].rstrip()
                    for row in rows
                    if not same_targets or row.count(b"|||") == 1 or _bare_target(row) in kept
                ]
            bare = sorted((phrase + b" |||", phrase) for phrase in copies)
            places = chain.from_iterable(self._text.places(copies))
            numbered = ((place.source + b"|||", place.phrase) for place in places)
            for source, phrase in heapq.merge(bare, numbered):
                stream.writelines(source + row + b"\n" for row in copies[phrase])

    def install(
        self, config: MosesConfig, names: Iterable[str], staging: Path, folder: Path
    ) -> str:
        """Edit the new configuration, write what it needs in `staging`, and name the input file."""
        self._check_fit(config)
        config.replace(
            config.lines("input-factors") or [config.append("input-factors", "")], ["0", "1"]
        )
        components, names = read_components(config), set(names)
        targets = {components[name].get("output-factor", "0").partition(",")[0] for name in names}
        every_table = all(
            c.name in names or not c.get("path") for c in components.values() if c.is_table
        )
        for number, found in enumerate(components.values()):
            if found.name in names or names.intersection(
                found.listed("members") + found.listed("components")
            ):
                found.set("input-factor", "0,1")
            elif every_table and (file := _reordering_file(found)):
                name = f"reordering-table.{number}"
                same_targets = targets == {found.get("output-factor", "0").partition(",")[0]}
                self._copy_reordering(file, same_targets, staging / name)
                found.set("path", as_config_path(folder / name))
        lines = (self._text.numbered(number) + b"\n" for number in range(len(self._text.sentences)))
        (staging / INPUT_NAME).write_bytes(b"".join(lines))
        for spool in self._spools:
            spool.close()
        return INPUT_NAME

    def remarks(self, tally: Tally, rows: int) -> list[str]:
        return [f"These rows serve {self.text} alone: give Moses {INPUT_NAME} in its place."]


def _bare_target(row: bytes) -> bytes:
    return _FURTHER_FACTORS.sub(b"", split_row(row)[1])


def _reordering_file(feature: Component) -> Path | None:
    """The text table of a reordering feature that reads the source."""
    if (
        feature.kind != "LexicalReordering"
        or "-f" not in feature.get("type")
        or feature.get("property-index")
    ):
        return None
    return table_file(feature)
