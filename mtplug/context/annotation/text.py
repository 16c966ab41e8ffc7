"""The text that an annotated model serves, and the rows that it can use."""

import tempfile
from array import array
from collections import defaultdict
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

#: What Moses itself puts in the further factors of a word that it does not know.
_UNKNOWN = b"UNK"
_DIGITS = 7


class Place(NamedTuple):
    """Where a phrase stands, with the `source` that its rows get there."""

    source: bytes
    phrase: bytes
    #: The number of its first token in the whole text.
    token: int


class Spool:
    """Each phrase's rows, kept on disk because a long text can use millions."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._extents: dict[bytes, tuple[int, int]] = {}

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._extents)

    def __contains__(self, phrase: object) -> bool:
        return phrase in self._extents

    def __getitem__(self, phrase: bytes) -> list[bytes]:
        start, size = self._extents.get(phrase, (0, 0))
        self._file.seek(start)
        return self._file.read(size).split(b"\n") if size else []

    def __setitem__(self, phrase: bytes, rows: list[bytes]) -> None:
        self._extents[phrase] = self._file.seek(0, 2), self._file.write(b"\n".join(rows))

    def close(self) -> None:
        self._file.close()


class NumberedText:
    """Sentences whose tokens each have their number as a second factor."""

    def __init__(self, sentences: Iterable[Sequence[str]]) -> None:
        shared: dict[str, bytes] = {}
        self.sentences = [[shared.setdefault(w, w.encode()) for w in words] for words in sentences]
        self._firsts = array("i", [0])
        self._places: dict[bytes, array[int]] = defaultdict(lambda: array("i"))
        for number, words in enumerate(self.sentences):
            self._firsts.append(self._firsts[-1] + len(words))
            for start, word in enumerate(words):
                self._places[word].extend((number, start))
        self._neighbours = {hash(pair) for words in self.sentences for pair in pairwise(words)}
        # A probing table adds up the factors' hashes, so no number may also be a word.
        taken = {len(word) for word in self._places if word.startswith(b"0") and word.isdigit()}
        self._digits = min(set(range(_DIGITS, _DIGITS + len(taken) + 1)) - taken)
        #: If set, only these words are numbered.
        self.known: Container[bytes] | None = None

    @property
    def words(self) -> Iterable[bytes]:
        return self._places.keys()

    def uses(self, word: bytes) -> int:
        return len(self._places.get(word, ())) // 2

    def may_hold(self, words: Sequence[bytes]) -> bool:
        """A quick test that passes every phrase of the text, and few others."""
        return words[0] in self._places and self._neighbours.issuperset(map(hash, pairwise(words)))

    def numbered(self, sentence: int, start: int = 0, end: int | None = None) -> bytes:
        return b" ".join(
            b"%s|%0*d" % (word, self._digits, number)
            if self.known is None or word in self.known
            else b"%s|%s" % (word, _UNKNOWN)
            for number, word in enumerate(
                self.sentences[sentence][start:end], self._firsts[sentence] + start
            )
        )

    def places(self, phrases: Spool) -> Iterator[list[Place]]:
        """For each first word in turn, the places of these phrases, all in Moses' order."""
        longest: dict[bytes, int] = defaultdict(int)
        for phrase in phrases:
            first = phrase.partition(b" ")[0]
            longest[first] = max(longest[first], phrase.count(b" ") + 1)
        for word in sorted(longest.keys() & self._places.keys(), key=lambda word: word + b"|"):
            found = {}
            for sentence, start in zip(*[iter(self._places[word])] * 2, strict=True):
                words = self.sentences[sentence]
                for end in range(start + 1, min(start + longest[word], len(words)) + 1):
                    if (phrase := b" ".join(words[start:end])) in phrases:
                        source = self.numbered(sentence, start, end) + b" "
                        found[source + b"|||"] = Place(
                            source, phrase, self._firsts[sentence] + start
                        )
            yield [found[key] for key in sorted(found)]
