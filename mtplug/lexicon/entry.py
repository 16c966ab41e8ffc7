"""An entry, and a lexicon of them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from mtplug.lexicon.inflection import inflect
from mtplug.lexicon.senses import Sense, parse_senses

PROPERTIES = ("transitive", "intransitive", "separable", "idiomatic")
_PLACEHOLDER = re.compile(r"\(?(?:something|somebody|someone|sth|sb)\b\S*")


def normal_lemma(text: str) -> str:
    """Fold `Call_Off` and `call  off` to `call off`."""
    return " ".join(text.lower().replace("_", " ").split())


def without_placeholders(text: str) -> str:
    """Fold a dictionary's citation form, such as `to call sth. off`, to `call off`."""
    words = normal_lemma(text).removeprefix("to ").split()
    return " ".join(word for word in words if not _PLACEHOLDER.fullmatch(word))


@dataclass(slots=True, unsafe_hash=True)  # A frozen one takes three times as long to make.
class Entry:
    """A phrasal verb such as `call off`, with its forms, four properties and senses.

    A property holds in some sense (True), in none (False), or is unknown (None). `forms` are those
    of the first word, and are generated if none are given. `sources` names the sources that list
    the lemma. `evidence`, with a cell for each of `PROPERTIES`, and `senses_cell` are as in the
    file, and are parsed only when they are needed.
    """

    lemma: str
    forms: tuple[str, ...] = ()
    transitive: bool | None = None
    intransitive: bool | None = None
    separable: bool | None = None
    idiomatic: bool | None = None
    sources: tuple[str, ...] = ()
    evidence: tuple[str, ...] = field(default=("",) * len(PROPERTIES), repr=False)
    senses_cell: str = field(default="", repr=False)

    def __post_init__(self) -> None:
        verb = self.lemma.partition(" ")[0]
        if verb not in self.forms:
            self.forms = (verb, *self.forms) if self.forms else inflect(verb)

    @property
    def words(self) -> tuple[str, ...]:
        return tuple(self.lemma.split(" "))

    @property
    def properties(self) -> dict[str, bool | None]:
        return {name: getattr(self, name) for name in PROPERTIES}

    @property
    def senses(self) -> tuple[Sense, ...]:
        """The main senses, the commonest first."""
        return parse_senses(self.senses_cell)


class Lexicon:
    """A collection of entries: iterate over it, or `get` one by its lemma.

    `sha256` is the hash of the text that they were read from. `removed` holds the verbs that a
    maintainer has ruled out, which the tagger does not find even as unlisted ones.
    """

    def __init__(
        self, entries: Iterable[Entry], sha256: str = "", removed: Iterable[Entry] = ()
    ) -> None:
        self.entries = tuple(entries)
        self.removed = tuple(removed)
        self.sha256 = sha256

    @cached_property
    def _by_lemma(self) -> dict[str, Entry]:
        return {entry.lemma: entry for entry in self.entries}

    def get(self, lemma: str) -> Entry | None:
        return self._by_lemma.get(normal_lemma(lemma))

    def __iter__(self) -> Iterator[Entry]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)

    def __repr__(self) -> str:
        return f"<Lexicon of {len(self)} entries>"
