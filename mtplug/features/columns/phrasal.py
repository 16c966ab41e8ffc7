"""The published phrasal-verb columns, and a count."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from mtplug import tagging
from mtplug.features.columns.listed import ListFeature
from mtplug.io.guard import guarded, record_input
from mtplug.io.reading import StrPath
from mtplug.lexicon import Lexicon
from mtplug.moses.table.batch import Batch, Tally
from mtplug.moses.tokens import Factors
from mtplug.support.errors import InputError
from mtplug.tagging.matches import Finder
from mtplug.tagging.sharing import shared_tagger

PUBLISHED = ("present", "transitive", "separable", "idiomatic")
COLUMNS = (*PUBLISHED, "count")


class PhrasalVerbs(ListFeature):
    """Columns that say whether a row's source phrase holds a phrasal verb, and of what sort.

    A property is on if any verb in the phrase has it. With `training_text`, a phrase is labelled
    by how it was tagged in that text's whole sentences, rather than by its own words alone;
    `text_factors` describes the text's tokens where they differ from the table's.
    """

    @guarded
    def __init__(
        self,
        columns: Sequence[str] = PUBLISHED,
        lexicon: Lexicon | StrPath | None = None,
        *,
        training_text: StrPath | None = None,
        text_factors: Factors | None = None,
    ) -> None:
        if unknown := [name for name in columns if name not in COLUMNS]:
            remedy = f"choose from {', '.join(COLUMNS)}"
            raise InputError(f"there is no feature {unknown[0]!r}", remedy=remedy)
        super().__init__("lexicon", lexicon)
        self.columns = tuple(name for name in COLUMNS if name in columns)
        self._training_text, self._text_factors = training_text, text_factors
        record_input(training_text)
        # The last row, which entry -1 picks, is for a verb that the lexicon lacks.
        self._by_entry = np.ones((len(self.lexicon) + 1, len(self.columns)), np.float32)
        for place, name in enumerate(self.columns):
            if name not in ("present", "count"):
                self._by_entry[:, place] = [*(bool(getattr(e, name)) for e in self.lexicon), 0]
        self._limits = np.array([np.inf if n == "count" else 1 for n in self.columns], np.float32)

    def make_finder(self, factors: Factors) -> Finder:
        tagger = shared_tagger(self.lexicon, factors)
        if self._training_text is None:
            return tagger
        return tagging.TrainingTextTagger(tagger, self._training_text, factors=self._text_factors)

    def score(self, batch: Batch) -> NDArray[np.float32]:
        found = self.find(batch)
        values = np.zeros((len(batch.phrase_starts), len(self.columns)), np.float32)
        np.add.at(values, found.unit, self._by_entry[found.entry])
        values[found.unit] = np.minimum(values[found.unit], self._limits)
        return values.take(batch.phrase_of_row, axis=0)

    def remarks(self, tally: Tally, rows: int) -> list[str]:
        if listing := self.commonest(tally):
            return [f"Commonest phrasal verbs, by rows: {listing}."]
        return ["No phrasal verb was found. Is the source side English, and are --factors right?"]
