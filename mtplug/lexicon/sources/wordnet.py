"""WordNet: verb frames give transitivity, and examples separability, and synsets senses."""

import io
import warnings
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from nltk.corpus.reader.wordnet import WordNetCorpusReader, WordNetError

from mtplug.io.reading import StrPath
from mtplug.lexicon.entry import normal_lemma
from mtplug.lexicon.evidence import WORDNET, Record
from mtplug.lexicon.particles import PREPOSITIONS, has_phrasal_shape
from mtplug.lexicon.senses import Sense, one_word_verbs
from mtplug.lexicon.sources.examples import shows_split
from mtplug.lexicon.sources.nltk_data import database_root
from mtplug.support.errors import InputError

# Frame numbers are those of wninput(5WN), and from 36 on of Open English WordNet.
_TRANSITIVE_FRAMES = {5, 8, 9, 10, 11, 14, 15, 16, 17, 18, 19, 20, 21, 24, 25, 30, 31}
_INTRANSITIVE_FRAMES = {1, 2, 3, 23}
_PREPOSITIONAL_FRAMES = {4, 12, 13, 22, 27, 36, 37, 38, 39}
_VERB_FILES = ("index.verb", "data.verb", "verb.exc")
_COUNTS_FILE = "cntlist.rev"
_PARTS = ("noun", "adj", "adv", "verb")
_SENSE_KEY_PARTS = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
_LEXICOGRAPHER_FILES = 100
_MAIN_SENSES = 3


class _Reader(WordNetCorpusReader):  # type: ignore[misc]
    """Reads the `needed` files alone, which is quicker and asks none that Debian's copy lacks."""

    def __init__(self, root: Any, needed: Sequence[str]) -> None:
        self.needed = needed
        super().__init__(root, None)

    def open(self, file: str) -> Any:
        if file == "lexnames":
            return io.StringIO("".join(f"{n} verb 2\n" for n in range(_LEXICOGRAPHER_FILES)))
        return super().open(file) if file in self.needed else io.StringIO()

    def map_wn(self, version: str = "wordnet") -> None:
        """Only other languages need a mapping to version 3.0."""


def _irregular_forms(reader: _Reader) -> dict[str, list[str]]:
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


def _sense(sense: Any) -> Sense:
    frames, synset = set(sense.frame_ids()), sense.synset()
    with_object = {frame in _TRANSITIVE_FRAMES for frame in frames}
    is_prepositional = sense.name().rpartition("_")[2] in PREPOSITIONS
    return Sense(
        one_word_verbs(synset.lemma_names()),
        with_object.pop() if len(with_object) == 1 and not is_prepositional else None,
        synset.definition().partition(";")[0],
    )


def _records(reader: _Reader) -> Iterator[Record]:
    irregular = _irregular_forms(reader)
    for name in reader.all_lemma_names("v"):
        if has_phrasal_shape(lemma := normal_lemma(name)):
            senses, forms = reader.lemmas(name, "v"), irregular[lemma.partition(" ")[0]]
            main = map(_sense, senses[:_MAIN_SENSES])  # The index gives the commonest first.
            yield Record.of(lemma, WORDNET, _findings(lemma, senses), forms, main)


@contextmanager
def _opened(location: StrPath, needed: Sequence[str]) -> Iterator[_Reader]:
    with database_root(location) as root, warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The multilingual functions")
        warnings.filterwarnings("error", "No WordNet synset")
        try:
            yield _Reader(root, needed)
        except PermissionError:
            raise
        except (OSError, LookupError, ValueError, RuntimeError, WordNetError, Warning) as error:
            raise InputError(
                f"cannot read it as a WordNet database ({error})",
                path=location,
                remedy=f"give a folder with whole copies of {', '.join(needed)}",
            ) from error


def read_wordnet(location: StrPath) -> list[Record]:
    """Read a database folder, or a package of NLTK's such as `wordnet` or `wordnet2021`."""
    with _opened(location, _VERB_FILES) as reader:
        return list(_records(reader))


def word_counts(location: StrPath) -> dict[str, dict[str, int]]:
    """For `noun`, `adj`, `adv` and `verb`, each single word and how often it was tagged as that."""
    with _opened(location, [_COUNTS_FILE]) as reader:
        counts = {}
        for part in _PARTS:  # Only the lemmas are needed, so the indexes are not parsed in full.
            with reader.abspath(f"index.{part}").open("utf-8") as lines:
                lemmas = (line.partition(" ")[0] for line in lines)
                counts[part] = dict.fromkeys(filter(str.isalpha, lemmas), 0)
        with reader.open(_COUNTS_FILE) as lines:
            for key, _, count in map(str.split, lines):
                word, _, sense = key.partition("%")
                if word in (of_part := counts[_SENSE_KEY_PARTS[sense[0]]]):
                    of_part[word] += int(count)
    return counts
