"""Training from files: which of them give the vectors, and which the links."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from threadpoolctl import threadpool_limits

from mtplug.entailment.learning import links as link_files
from mtplug.entailment.learning.corpus import Corpus
from mtplug.entailment.learning.links import Links
from mtplug.entailment.learning.moses_folder import find_training_text
from mtplug.entailment.learning.settings import Settings
from mtplug.entailment.learning.training import train
from mtplug.entailment.learning.vector_files import read_vectors
from mtplug.entailment.learning.vectors import Vectors
from mtplug.entailment.model import Model
from mtplug.entailment.model_file import write_model
from mtplug.io.guard import guarded, record_input
from mtplug.io.reading import StrPath, read_lines
from mtplug.io.writing import atomic_output
from mtplug.moses.alignment import AlignedPair, read_aligned
from mtplug.moses.tokens import split_tokens
from mtplug.support.errors import InputError
from mtplug.support.threads import map_in_order

MAX_WORDS = 100_000
_LINK_READERS = {
    "dictionary": link_files.read_dictionary,
    "lexical_table": link_files.read_lexical_table,
    "phrase_table": link_files.read_table_links,
}
_LINK_FILES = {"moses_folder", "alignment", *_LINK_READERS}
_LINK_OPTIONS = "--moses-folder, --alignment, --dictionary, --lexical-table or --phrase-table"


@dataclass(frozen=True)
class TrainingFiles:
    """The files to train from: vectors or text for each language, and one source of links."""

    source_vectors: StrPath | None = None
    target_vectors: StrPath | None = None
    source_text: StrPath | None = None
    target_text: StrPath | None = None
    alignment: StrPath | None = None
    dictionary: StrPath | None = None
    lexical_table: StrPath | None = None
    phrase_table: StrPath | None = None
    moses_folder: StrPath | None = None
    """It stands for both texts and their alignment."""

    def __post_init__(self) -> None:
        if len(self.given().keys() & _LINK_FILES) > 1:
            raise InputError("links come from one place", remedy=f"give one of {_LINK_OPTIONS}")
        if self.moses_folder and (self.source_text or self.target_text):
            raise InputError("a Moses folder brings its own text", remedy="give one or the other")
        if self.alignment and not (self.source_text and self.target_text):
            raise InputError("an alignment needs --source-text and --target-text")

    def given(self) -> dict[str, StrPath]:
        return {name: path for name, path in vars(self).items() if path is not None}


class TrainingInputs(NamedTuple):
    links: Links | None
    corpora: dict[int, Corpus]
    """The text of each side, 0 or 1, that has no file of vectors."""
    names: dict[str, str]
    """The files' names, for the model's record."""


def _collecting(pairs: Iterable[AlignedPair], corpora: dict[int, Corpus]) -> Iterator[AlignedPair]:
    for pair in pairs:
        for side, corpus in corpora.items():
            corpus.add(pair.target if side else pair.source)
        yield pair


def read_inputs(files: TrainingFiles, source_language: str | None) -> TrainingInputs:
    """Read all but the files of vectors."""
    given, aligned = files.given(), None
    record_input(*given.values())
    names = {name: os.path.basename(os.path.abspath(path)) for name, path in given.items()}
    if files.moses_folder:
        found = find_training_text(files.moses_folder, source_language)
        record_input(*found.files)
        aligned, names["languages"] = found.read(), "-".join(found.languages)
    elif files.alignment:
        paths = (given[name] for name in ("source_text", "target_text", "alignment"))
        aligned = read_aligned(*paths, label="Reading text")
    vectors = files.source_vectors, files.target_vectors
    if aligned is not None:
        corpora = {side: Corpus() for side in (0, 1) if vectors[side] is None}
        counts = link_files.count_links(_collecting(aligned, corpora))
        return TrainingInputs(link_files.without_factors(counts), corpora, names)
    links = next((read(given[n]) for n, read in _LINK_READERS.items() if n in given), None)
    corpora = {
        side: Corpus(map(split_tokens, read_lines(text, label="Reading text")))
        for side, text in enumerate((files.source_text, files.target_text))
        if text is not None and vectors[side] is None
    }
    return TrainingInputs(links, corpora, names)


def _check_enough(files: TrainingFiles) -> None:
    given = files.given().keys()
    if not given & {"moses_folder", "source_vectors", "source_text"}:
        remedy = "give --pretrained, --moses-folder, --source-vectors or --source-text"
        raise InputError("there is nothing to learn from", remedy=remedy)
    bilingual = given & {"moses_folder", "target_vectors", "target_text"}
    if bilingual and not given & _LINK_FILES:
        raise InputError("there are no links at all", remedy=f"give {_LINK_OPTIONS}")
    if given & _LINK_FILES and not bilingual:
        raise InputError("links need --target-vectors or --target-text")


@guarded
def train_files(
    files: TrainingFiles,
    output: StrPath,
    settings: Settings | None = None,
    *,
    weighted: bool | None = None,
    max_words: int = MAX_WORDS,
    source_language: str | None = None,
    threads: int | None = None,
) -> Model:
    """Train a model from your own vectors or text, and save it.

    Unless `weighted` says, only a dictionary's links are weighted.
    """
    _check_enough(files)
    settings = settings or Settings()
    with atomic_output(output) as stream:
        links, corpora, names = read_inputs(files, source_language)

        def vectors_of(side: int) -> Vectors | None:
            if side in corpora:
                return corpora.pop(side).vectors(max_words=max_words, seed=settings.seed)
            path = (files.source_vectors, files.target_vectors)[side]
            return None if path is None else read_vectors(path, max_words=max_words)

        with threadpool_limits(1, "blas"):
            source, target = map_in_order(vectors_of, (0, 1), threads)
        assert source is not None
        weighted = files.dictionary is not None if weighted is None else weighted
        model = train(source, target, links, settings, weighted=weighted, threads=threads)
        model = replace(model, record={"inputs": names, **model.record})
        write_model(model, stream)
    return model
