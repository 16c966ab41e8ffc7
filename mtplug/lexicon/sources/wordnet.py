"""WordNet: verb frames give transitivity, and examples separability."""

import io
import warnings
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

from mtplug.io.reading import StrPath
from mtplug.lexicon.entry import normal_lemma
from mtplug.lexicon.evidence import Record
from mtplug.lexicon.particles import PREPOSITIONS, has_phrasal_shape
from mtplug.lexicon.sources.examples import shows_split
from mtplug.lexicon.sources.nltk_data import database_root
from mtplug.support.errors import InputError

# Frame numbers are those of wninput(5WN).
_TRANSITIVE_FRAMES = {5, 8, 9, 10, 11, 14, 15, 16, 17, 18, 19, 20, 21, 24, 25, 30, 31}
_INTRANSITIVE_FRAMES = {1, 2, 3, 23}
_PREPOSITIONAL_FRAMES = {4, 12, 13, 22, 27}
_VERB_FILES = ("index.verb", "data.verb", "verb.exc")
_LEXICOGRAPHER_FILES = 100


class _VerbReader(WordNetCorpusReader):  # type: ignore[misc]
    """Reads the verb files alone, which is quicker and needs none that Debian's copy lacks."""

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{n} verb 2\n" for n in range(_LEXICOGRAPHER_FILES)))
        return super().open(file) if file in _VERB_FILES else io.StringIO()

    def map_wn(self, version: str = "wordnet") -> None:
        """Only other languages need a mapping to version 3.0."""


def _irregular_forms(reader: _VerbReader) -> dict[str, list[str]]:
    forms = defaultdict(list)
    with reader.open("verb.exc") as lines:
        for form, *verbs in map(str.split, lines):
            for verb in verbs:
                forms[verb].append(form)
    return forms


def _findings(lemma: str, senses: list[Any]) -> Iterator[tuple[str, bool, str]]:
    frames = {frame for sense in senses for frame in sense.frame_ids()}
    if frames & _TRANSITIVE_FRAMES:
        yield "transitive", True, "frame"
    elif frames and frames <= _INTRANSITIVE_FRAMES:
        yield "transitive", False, "absent"
    # With `rely on`, a frame's prepositional phrase is the lemma's own.
    objectless = _INTRANSITIVE_FRAMES
    if lemma.rpartition(" ")[2] not in PREPOSITIONS:
        objectless = objectless | _PREPOSITIONAL_FRAMES
    if frames & objectless:
        yield "intransitive", True, "frame"
    elif frames and frames <= _TRANSITIVE_FRAMES:
        yield "intransitive", False, "absent"
    if shows_split(lemma, (text for sense in senses for text in sense.synset().examples())):
        yield "separable", True, "example"


def _records(reader: _VerbReader) -> Iterator[Record]:
    irregular = _irregular_forms(reader)
    for name in reader.all_lemma_names("v"):
        if has_phrasal_shape(lemma := normal_lemma(name)):
            findings = _findings(lemma, reader.lemmas(name, "v"))
            yield Record.of(lemma, "wordnet", findings, irregular[lemma.partition(" ")[0]])


def read_wordnet(location: StrPath) -> list[Record]:
    """Read a database folder, or a package of NLTK's such as `wordnet` or `wordnet2021`."""
    with database_root(location) as root, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        warnings.filterwarnings("error", "No WordNet synset")
        try:
            return list(_records(_VerbReader(root, None)))
        except PermissionError:
            raise
        except (OSError, LookupError, ValueError, RuntimeError, WordNetError, Warning) as error:
            raise InputError(
                f"cannot read it as a WordNet database ({error})",
                path=location,
                remedy=f"give a folder with whole copies of {', '.join(_VERB_FILES)}",
            ) from error
