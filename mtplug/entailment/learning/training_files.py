"""Training from files: which of them give the vectors, and which the links."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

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
_LINK_OPTIONS = "--moses-folder, --alignment, --dictionary, --lexical-table or --phrase-table"


@dataclass(frozen=True)
class TrainingFiles:
    """Vectors or else text for each language, and one source of links if there are two."""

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
        given = self.given().keys()
        linked = given & {"moses_folder", "alignment", *_LINK_READERS}
        if not given & {"moses_folder", "source_vectors", "source_text"}:
            remedy = "give --moses-folder, --source-vectors or --source-text"
            raise InputError("there is nothing to learn from", remedy=remedy)
        if len(linked) > 1:
            raise InputError("links come from one place", remedy=f"give one of {_LINK_OPTIONS}")
        if self.moses_folder and (self.source_text or self.target_text):
            raise InputError("a Moses folder brings its own text", remedy="give one or the other")
        if self.alignment and not (self.source_text and self.target_text):
            raise InputError("an alignment needs --source-text and --target-text")
        bilingual = given & {"moses_folder", "target_vectors", "target_text"}
        if bilingual and not linked:
            raise InputError("there are no links at all", remedy=f"give {_LINK_OPTIONS}")
        if linked and not bilingual:
            raise InputError("links need --target-vectors or --target-text")

    def given(self) -> dict[str, StrPath]:
        return {name: path for name, path in vars(self).items() if path is not None}


def _collecting(pairs: Iterable[AlignedPair], corpora: dict[int, Corpus]) -> Iterator[AlignedPair]:
    for pair in pairs:
        for side, corpus in corpora.items():
            corpus.add(pair.target if side else pair.source)
        yield pair


def _read_links_and_text(
    files: TrainingFiles, aligned: Iterable[AlignedPair] | None
) -> tuple[Links | None, dict[int, Corpus]]:
    """The links, and the text of each side that has no file of vectors."""
    vectors, texts = (
        (files.source_vectors, files.target_vectors),
        (files.source_text, files.target_text),
    )
    if aligned is not None:
        corpora = {side: Corpus() for side in (0, 1) if vectors[side] is None}
        counts = link_files.count_links(_collecting(aligned, corpora))
        return link_files.without_factors(counts), corpora
    given = files.given()
    links = next((read(given[n]) for n, read in _LINK_READERS.items() if n in given), None)
    return links, {
        side: Corpus(map(split_tokens, read_lines(text, label="Reading text")))
        for side, text in enumerate(texts)
        if text is not None and vectors[side] is None
    }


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
    """Train a model and save it. Unless `weighted` says, only a dictionary's links are weighted."""
    settings, given = settings or Settings(), files.given()
    record_input(*given.values())
    aligned = None
    names = {name: os.path.basename(os.path.abspath(path)) for name, path in given.items()}
    if files.moses_folder:
        text = find_training_text(files.moses_folder, source_language)
        record_input(*text.files)
        aligned, names["languages"] = text.read(), "-".join(text.languages)
    elif files.alignment:
        paths = (given[name] for name in ("source_text", "target_text", "alignment"))
        aligned = read_aligned(*paths, label="Reading text")

    with atomic_output(output) as stream:
        links, corpora = _read_links_and_text(files, aligned)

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
