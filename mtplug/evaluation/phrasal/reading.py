"""Finding each phrasal verb's words in a translation, be it a reference or an output."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mtplug.evaluation.phrasal.learning.aligner import MAX_TOKENS, pair_keys
from mtplug.evaluation.phrasal.learning.glossary import Glossary
from mtplug.evaluation.phrasal.learning.spelling import (
    NO_PREFIX,
    Translations,
    Words,
    segment_of_each,
)
from mtplug.evaluation.phrasal.source import Source, bare_verb, positions
from mtplug.support.arrays import Doubles, Ints

# For each use of a phrasal verb, positions among the `target_tokens` of one translation's line.
Links = list[tuple[int, ...]]


class Reading(NamedTuple):
    """A translation's line for each use of a phrasal verb. Each array has an item a word."""

    lines: list[str]
    text: Translations
    uses: Ints
    # How far the word is aligned to the phrasal verb, and to the rest of the sentence.
    own: Doubles
    elsewhere: Doubles
    content: Doubles
    # Its row in `meanings`, and the number of examples that this rests on.
    meaning: Ints
    meanings: sparse.csr_array
    examples: Doubles
    # The shares of those examples in which it translates the phrasal verb, and the verb alone.
    as_lemma: Doubles
    as_verb: Doubles
    # Numbers for its stem as a translation of the phrasal verb, and as a word of this line.
    rendering: Ints
    stem_in_use: Ints

    @property
    def words(self) -> Words:
        return self.text.words.tokens

    def tokens(self, rows: Ints) -> Links:
        """Where these words stand, with any prefixes that came off them."""
        links: list[set[int]] = [set() for _ in self.lines]
        words = np.stack([self.uses, self.text.places, self.text.prefixes], axis=1)
        for use, *places in words[rows].tolist():
            links[use].update(places)
        return [tuple(sorted(places - {NO_PREFIX})) for places in links]

    def highest(self, values: Doubles) -> Doubles:
        """For each use, the highest of its words' values, or 0."""
        highest = np.zeros((len(self.lines), *values.shape[1:]))
        np.maximum.at(highest, self.uses, values)
        return highest

    def total(self, values: Doubles | NDArray[np.bool_]) -> Doubles:
        """For each use, the sum of its words' values."""
        return np.bincount(self.uses, values, len(self.lines)).astype(np.float64)

    def ranked(self, values: Doubles, count: int) -> tuple[Ints, Doubles]:
        """For each use, the words with the highest values and those values, filled up with 0."""
        order = np.lexsort((-values, self.uses))
        offsets = self.text.words.offsets
        places = offsets[:-1, None] + np.arange(count)
        places = np.where(places < offsets[1:, None], places, len(order))
        return np.append(order, 0)[places], np.append(values[order], 0)[places]

    def best(self, values: Doubles) -> tuple[Ints, Doubles]:
        rows, highest = self.ranked(values, 1)
        return rows[:, 0], highest[:, 0]


class Reader:
    """Aligns translations to the source's segments that have a phrasal verb."""

    def __init__(self, source: Source, glossary: Glossary) -> None:
        self.source, self.glossary = source, glossary
        self.uses = [(segment, pv) for segment, pvs in source.pvs.items() for pv in pvs]
        self.short = {segment for segment in source.pvs if len(source.words(segment)) <= MAX_TOKENS}
        self._english = glossary.english.encode(
            source.stems(segment) if segment in self.short else [] for segment, _ in self.uses
        )
        numbers = glossary.english.numbers
        self.lemmas = np.array([numbers.get(pv.lemma, 0) for _, pv in self.uses], np.int64)
        self.verbs = np.array(
            [numbers.get(bare_verb(pv.lemma), 0) for _, pv in self.uses], np.int64
        )
        # For each use, how far the bare verb's translations serve for the phrasal verb too.
        self.transparency = glossary.overlap(self.lemmas, self.verbs)
        self._in_verb = np.zeros(len(self._english.tokens))
        for start, (segment, pv) in zip(self._english.offsets, self.uses, strict=False):
            if segment in self.short:
                self._in_verb[start + np.array(positions(pv))] = 1

    def read(self, translation: Sequence[str]) -> Reading:
        """A line counts as empty where the source is too long to align."""
        glossary, spelling = self.glossary, self.glossary.spelling
        lines = [translation[segment] if segment in self.short else "" for segment, _ in self.uses]
        text = spelling.join(spelling.number(lines))
        words, uses = text.words.tokens, segment_of_each(text.words)
        links = glossary.align(self._english, text.words)
        distinct, meaning = np.unique(words, return_inverse=True)
        meanings, examples = glossary.meanings(distinct)

        def share(english: Ints) -> Doubles:
            return meanings[meaning, english[uses]] if len(words) else np.zeros(0)

        return Reading(
            lines,
            text,
            uses,
            own=(self._in_verb @ links).clip(max=1),
            elsewhere=((1 - self._in_verb) @ links).clip(max=1),
            content=glossary.content(words),
            meaning=meaning,
            meanings=meanings,
            examples=examples[meaning],
            as_lemma=share(self.lemmas),
            as_verb=share(self.verbs),
            rendering=glossary.senses.renderings(self.lemmas[uses], spelling.stems[words]),
            stem_in_use=pair_keys(uses, spelling.stems[words]),
        )
