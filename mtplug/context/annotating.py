"""Columns that judge a row in the very sentence where it is used.

A static table cannot see the sentence. So each token of one input gets its own number as a second
factor, and each usable row is copied for every place where its source phrase stands.
"""

import io
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mtplug.context.linear.classifier import CHOICE, probabilities
from mtplug.context.linear.model import ContextModel, load_context_model
from mtplug.context.linear.sentences import Sentences, translations
from mtplug.io.reading import BLOCK_BYTES, StrPath, read_lines
from mtplug.io.writing import refuse_overwrite
from mtplug.lexicon import Lexicon
from mtplug.lexicon.storage import as_lexicon
from mtplug.moses.config.components import Component
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.table.batch import Batch, Tally
from mtplug.moses.table.filtering import likeliest, spans
from mtplug.moses.table.new_scores import MAX_VALUE
from mtplug.moses.tokens import Factors, split_tokens
from mtplug.support.errors import InputError
from mtplug.tagging import Tagger

INPUT_NAME = "input.txt"
MAX_INPUT_TOKENS = 1_000_000
_SHORT_WORD = 3
_SMALLEST_SHARE = 1e-7
_ALIGNED = re.compile(rb"(\|\|\|.*?){2}\|\|\|\s*\d+-\d")


class Context:
    """How well a row's translation of each word suits that word's sentence in `text`.

    The annotated model translates that text alone, as `input.txt` in the output folder. Each
    source phrase keeps its `keep` likeliest translations.
    """

    columns = ("context", "word_choice", "rare_choice", "unaligned", "unaligned_long")

    def __init__(
        self,
        model: ContextModel | StrPath,
        text: StrPath,
        lexicon: Lexicon | StrPath | None = None,
        *,
        keep: int = 30,
    ) -> None:
        self.model = model if isinstance(model, ContextModel) else load_context_model(model)
        self.settings = {"context_model_sha256": self.model.sha256}
        self.text, self._keep = text, keep
        lines = list(_checked_lines(text))
        tagger = Tagger(as_lexicon(lexicon))
        sentences = Sentences()
        self._sentences = [
            (sentences.add(words, pvs), [word.encode() for word in words])
            for words, pvs in zip(map(split_tokens, lines), tagger.tag_lines(lines), strict=True)
        ]
        tokens = sentences.table(self.model.choice_numbers)
        self._choices = tokens[:, CHOICE].tolist()
        shares = probabilities(tokens, self.model.options, self.model.weights)
        self._log_shares = np.log(shares + _SMALLEST_SHARE)
        self._values: dict[bytes, NDArray[np.float32]] = {}

    def check(self, config: MosesConfig, folder: Path) -> None:
        refuse_overwrite(folder / INPUT_NAME, [self.text])
        factors = [line.content for line in config.lines("input-factors")]
        if factors not in ([], ["0"]) or config.value("factor-delimiter", "|") != "|":
            raise config.error(
                next(iter(config.lines("input-factors")), None),
                "context columns need a model whose input has one factor, and the delimiter |",
                "for another text, annotate the original model again, with --weights from this one",
            )

    def copy_rows(self, batches: Iterable[Batch], table: StrPath) -> Iterator[bytes]:
        """Blocks of the rows that the text can use, once for each place, in Moses' order."""
        places: dict[bytes, list[int]] = defaultdict(list)
        for first, words in self._sentences:
            for start, phrase in spans(words):
                places[phrase].append(first + start)
        rows, factors = self._usable_rows(batches, places)
        if not any(_ALIGNED.match(row) for own in rows.values() for row in own):
            problem = f"no row has both word alignments and a source phrase that is in {self.text}"
            remedy = (
                "context needs a phrase-based table with alignments, and text tokenised like it"
            )
            raise InputError(problem, path=table, remedy=remedy)
        copies = {}
        for phrase, own in rows.items():
            marked = [_numbered(phrase.split(b" "), at) + b" " for at in places[phrase]]
            values = self._judge(own, places[phrase], phrase.count(b" ") + 1, factors, table)
            self._values.update(zip(marked, values, strict=True))
            copies.update(dict.fromkeys(marked, own))
        block = io.BytesIO()
        for source in sorted(copies, key=lambda source: source + b"|||"):
            block.write(source + source.join(copies[source]))
            if block.tell() > BLOCK_BYTES:
                yield block.getvalue()
                block = io.BytesIO()
        yield from filter(None, [block.getvalue()])

    def _usable_rows(
        self, batches: Iterable[Batch], wanted: dict[bytes, list[int]]
    ) -> tuple[dict[bytes, list[bytes]], Factors]:
        """Each wanted phrase's rows, from their first `|||` on, and the target's factors."""
        rows: dict[bytes, list[bytes]] = defaultdict(list)
        factors = Factors()
        for batch in batches:
            data, factors = batch.data.tobytes(), batch.target_factors
            starts = [*batch.phrase_starts.tolist(), len(data)]
            for start, end, following in zip(
                starts, batch.phrase_ends.tolist(), starts[1:], strict=False
            ):
                if (phrase := b" ".join(data[start:end].split())) in wanted:
                    lines = data[start:following].removesuffix(b"\n").split(b"\n")
                    found = [line[end - start :] + b"\n" for line in lines]
                    rows[phrase] = likeliest(rows[phrase] + found, self._keep)
        return rows, factors

    def _judge(
        self, rows: list[bytes], places: list[int], length: int, factors: Factors, table: StrPath
    ) -> NDArray[np.float32]:
        """The values of a phrase's rows at each of its places, as (places, rows, columns)."""
        values = np.empty((len(places), len(rows), len(self.columns)), np.float32)
        parsed = [_parse(row, length, factors, table) for row in rows]
        values[:, :, 3:] = [unaligned for _, *unaligned in parsed]
        # A word of a phrasal verb has other options than the same word alone.
        alike = defaultdict(list)
        for number, at in enumerate(places):
            alike[tuple(self._choices[at : at + length])].append(number)
        for choices, numbers in alike.items():
            options = [self.model.options_of(choice) for choice in choices]
            taken = np.array(
                [[o.get(t, 0) for o, t in zip(options, texts, strict=True)] for texts, *_ in parsed]
            )
            prior = self.model.options.prior[self.model.options.begin[list(choices)] + taken].sum(1)
            tokens = np.take(places, numbers)[:, None, None] + np.arange(length)
            values[numbers, :, 0] = self._log_shares[tokens, taken].sum(2) - prior
            values[numbers, :, 1] = prior
            values[numbers, :, 2] = (taken == 0).sum(1)
        return values.clip(-MAX_VALUE, MAX_VALUE)

    def score(self, batch: Batch) -> NDArray[np.float32]:
        data, bounds = (
            batch.data.tobytes(),
            zip(batch.phrase_starts, batch.phrase_ends, strict=True),
        )
        return np.concatenate([self._values[data[start:end]] for start, end in bounds])

    def install(self, config: MosesConfig, tables: Iterable[Component], folder: Path) -> Path:
        config.replace(
            config.lines("input-factors") or [config.append("input-factors", "")], ["0", "1"]
        )
        for table in tables:
            table.set("input-factor", "0,1")
        lines = (_numbered(words, first) + b"\n" for first, words in self._sentences)
        (folder / INPUT_NAME).write_bytes(b"".join(lines))
        return folder / INPUT_NAME

    def remarks(self, tally: Tally, rows: int) -> list[str]:
        return [f"These rows serve {self.text} alone: give Moses {INPUT_NAME} in its place."]


def _checked_lines(text: StrPath) -> Iterator[str]:
    tokens = 0
    for number, line in enumerate(read_lines(text), 1):
        tokens += line.count(" ") + 1
        if "|" in line or "<" in line:
            remedy = "give tokenised text without factors or XML, escaped as Moses' tokeniser does"
            raise InputError("the line holds `|` or `<`", path=text, line=number, remedy=remedy)
        if tokens > MAX_INPUT_TOKENS:
            problem = f"the text is longer than the limit of {MAX_INPUT_TOKENS:,} tokens"
            raise InputError(problem, path=text, line=number, remedy="translate it in parts")
        yield line


def _numbered(words: list[bytes], first: int) -> bytes:
    return b" ".join(b"%s|%d" % (word, number) for number, word in enumerate(words, first))


def _parse(row: bytes, length: int, factors: Factors, table: StrPath) -> tuple[list[str], int, int]:
    """What a row makes of each source word, and its unaligned target words: all, and long ones."""
    _, target_field, _, points, *_ = *row.decode(errors="surrogateescape").split("|||"), ""
    target = split_tokens(target_field)
    try:
        if "|" in target_field:
            target = [token.split("|")[factors.text or 0] for token in target]
        links = [(int(i), int(j)) for i, j in (point.split("-") for point in points.split())]
        texts = translations(length, target, links)
    except (IndexError, ValueError):
        problem = (
            f"the row with the target {target_field.strip()!r} has the alignment {points.strip()!r}"
        )
        raise InputError(problem, path=table, remedy="give points within the phrases") from None
    aligned = {j for _, j in links}
    unaligned = [word for j, word in enumerate(target) if j not in aligned]
    return texts, len(unaligned), sum(len(w) > _SHORT_WORD and "&" not in w for w in unaligned)
