"""What features share that look a lexicon's entries up in the source phrase."""

import threading
from abc import ABC, abstractmethod
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mtplug.features.columns.finding import find_in_sources
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.lexicon import Lexicon
from mtplug.lexicon.storage import as_lexicon
from mtplug.moses.table.batch import Batch, Tally
from mtplug.moses.tokens import Factors
from mtplug.tagging.matcher import Matcher
from mtplug.tagging.matches import Finder, Matches

_LISTED_IN_SUMMARY = 8


class ListFeature(ABC):
    """Keeps a finder for each layout of factors, and counts the rows of each entry found."""

    def __init__(self, name: str, lexicon: Lexicon | StrPath | None) -> None:
        self.lexicon = as_lexicon(lexicon)
        self.settings = {f"{name}_sha256": self.lexicon.sha256}
        self._name = name
        self._finders: dict[Factors, Finder] = {}
        self._building = threading.Lock()

    @abstractmethod
    def make_finder(self, factors: Factors) -> Finder: ...

    def find(self, batch: Batch) -> Matches:
        """The matches in the batch's distinct source phrases."""
        with self._building:
            if batch.factors not in self._finders:
                self._finders[batch.factors] = self.make_finder(batch.factors)
        found = find_in_sources(self._finders[batch.factors], batch)
        first, last = (batch.phrase_of_row.searchsorted(found.unit + step) for step in (0, 1))
        # Shifted by one, because -1 stands for a verb that the lexicon lacks.
        batch.tally[self._name] = np.bincount(found.entry + 1, last - first, len(self.lexicon) + 1)
        return found

    def commonest(self, tally: Tally) -> str:
        """The entries found in the most rows, with their counts."""
        rows = np.asarray(tally.get(self._name, [0]))[1:]
        top = [at for at in np.argsort(-rows, kind="stable")[:_LISTED_IN_SUMMARY] if rows[at]]
        return ", ".join(f"{self.lexicon.entries[at].lemma} {rows[at]:,.0f}" for at in top)


class Expressions(ListFeature):
    """A column that is on where the source phrase holds an entry of a list, unbroken."""

    @guarded
    def __init__(self, path: StrPath, name: str | None = None) -> None:
        self.columns = (name or Path(path).name.partition(".")[0],)
        super().__init__(f"expressions_{self.columns[0]}", path)

    def make_finder(self, factors: Factors) -> Finder:
        return Matcher(self.lexicon, factors)

    def score(self, batch: Batch) -> NDArray[np.bool_]:
        holds = np.zeros(len(batch.phrase_starts), np.bool_)
        holds[self.find(batch).unit] = True
        return holds[batch.phrase_of_row]

    def remarks(self, tally: Tally, rows: int) -> list[str]:
        listing = self.commonest(tally)
        return [f"Commonest of {self.columns[0]}, by rows: {listing}."] if listing else []
