"""Columns that say how strongly a row's source entails its target, and the reverse."""

import hashlib
import threading
from pathlib import Path

import numpy as np

from mtplug.entailment.codes import Codes
from mtplug.entailment.model import Model
from mtplug.entailment.model_file import load_model
from mtplug.entailment.phrases import MAX_UNALIGNED_LINKS, PhraseScorer
from mtplug.entailment.tokens import FOREIGN, KNOWN, NATIVE, WORDS, Phrases, TokenReader
from mtplug.entailment.vocabulary import UNKNOWN
from mtplug.features.columns.finding import find_in_sources
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.lexicon import Lexicon
from mtplug.lexicon.storage import as_lexicon
from mtplug.moses.alignment_kernels import NO_FAULT, read_links
from mtplug.moses.table.batch import Batch, RowError, Tally
from mtplug.moses.tokens import Factors
from mtplug.support.arrays import Ints, Singles
from mtplug.support.errors import InputError
from mtplug.tagging.matches import Matches
from mtplug.tagging.sharing import shared_tagger

_SIDES = ("source", "target")
# A model this large knows most running words of its own language.
_BROAD_VOCABULARY = 5000
_ENOUGH_WORDS = 500
_POOR_COVERAGE = 0.5


class _Side:
    """Reads one side of a table, joining each phrasal verb that the model knows into one unit."""

    def __init__(self, own: Codes, other: Codes, factors: Factors, lexicon: Lexicon) -> None:
        self._tokens = TokenReader(own, other, factors)
        # The last item, which entry -1 picks, is for a verb that the lexicon lacks.
        self._units = np.append(own.vocabulary.rows([entry.lemma for entry in lexicon]), UNKNOWN)
        self._tagger = shared_tagger(lexicon, factors) if (self._units != UNKNOWN).any() else None

    def read_sources(self, batch: Batch) -> tuple[Phrases, Ints]:
        phrases, counts = self._tokens.read(batch.data, batch.phrase_starts, batch.phrase_ends)
        if self._tagger is not None:
            self._join(phrases, find_in_sources(self._tagger, batch))
        return phrases.pick(batch.phrase_of_row), counts

    def read_targets(self, batch: Batch) -> tuple[Phrases, Ints]:
        ranges = batch.data, batch.target_starts, batch.target_ends
        phrases, counts = self._tokens.read(*ranges)
        if self._tagger is not None:
            self._join(phrases, self._tagger.find(*ranges, phrases=True))
        return phrases, counts

    def _join(self, phrases: Phrases, found: Matches) -> None:
        rows, first = self._units[found.entry], phrases.starts[found.unit]
        known, verbs = rows != UNKNOWN, first + found.verb
        phrases.rows[verbs[known]], phrases.content[verbs[known]] = rows[known], True
        for place in range(found.particle_count.max(initial=0)):
            long = known & (place < found.particle_count)
            phrases.heads[(first + found.particle + place)[long]] = verbs[long]


class Entailment:
    """Two columns from 0 to 1, from a model of the table's source and target languages.

    Each is the mean, over the content words of the entailed side, of the best score that a word
    aligned to it gives; docs/entailment.md has the rules.
    """

    columns = ("source_entails_target", "target_entails_source")

    @guarded
    def __init__(self, model: Model | StrPath, lexicon: Lexicon | StrPath | None = None) -> None:
        self._path = None if isinstance(model, Model) else model
        self.model = model if isinstance(model, Model) else load_model(model)
        self._codes = self.model.source, self.model.target
        self._scorer = PhraseScorer(*self._codes)
        self._lexicon = as_lexicon(lexicon)
        digest = hashlib.sha256(b"".join(codes.weights.tobytes() for codes in self._codes))
        self.settings = {"entailment_weights_sha256": digest.hexdigest()}
        if self._path is not None:
            self.settings["entailment_model"] = Path(self._path).name
        self._sides: dict[tuple[int, Factors], _Side] = {}
        self._building = threading.Lock()
        self._fits = False

    def _side(self, side: int, factors: Factors) -> _Side:
        with self._building:
            if (side, factors) not in self._sides:
                own, other = self._codes[side], self._codes[1 - side]
                self._sides[side, factors] = _Side(own, other, factors, self._lexicon)
            return self._sides[side, factors]

    def _check_languages(self, counts: Ints) -> None:
        """Refuse a model that does not fit the table, until some block has shown that it does."""
        if counts[:, FOREIGN].sum() > 3 * counts[:, NATIVE].sum() + 2 and counts[:, FOREIGN].all():
            raise InputError(
                "the model runs in the wrong direction: its source is the table's target language",
                path=self._path,
                remedy="turn it round with `mtplug entail reverse MODEL -o NEW`",
            )
        for name, codes, side in zip(_SIDES, self._codes, counts, strict=True):
            telling = len(codes) >= _BROAD_VOCABULARY and side[WORDS] >= _ENOUGH_WORDS
            if telling and side[KNOWN] < _POOR_COVERAGE * side[WORDS]:
                raise InputError(
                    f"the model knows only {side[KNOWN] / side[WORDS]:.0%} of the table's first "
                    f"{name} words, so it is for another language",
                    path=self._path,
                    remedy="train one for its languages with `mtplug entail train`",
                )
        self._fits |= counts[:, WORDS].min() >= _ENOUGH_WORDS

    def score(self, batch: Batch) -> Singles:
        source, source_counts = self._side(0, batch.factors).read_sources(batch)
        target, target_counts = self._side(1, batch.target_factors).read_targets(batch)
        counts = np.stack([source_counts, target_counts])
        if not self._fits:
            self._check_languages(counts)
        points, unaligned = _read_points(batch, source.sizes(), target.sizes())
        values = self._scorer.score(source, target, points)
        unscored = np.isnan(values)
        batch.tally["entailment_words"] = counts
        batch.tally["entailment_unscored"] = np.count_nonzero(unscored[0] & unscored[1])
        batch.tally["entailment_unaligned"] = unaligned
        values[unscored] = 0
        return values.T

    def remarks(self, tally: Tally, rows: int) -> list[str]:
        if not rows:
            return []
        counts = tally["entailment_words"]
        shares = counts[:, KNOWN] / np.maximum(counts[:, WORDS], 1)
        lines = [
            f"Entailment coverage: {1 - tally['entailment_unscored'] / rows:.1%} of the rows, "
            f"{shares[0]:.1%} of the source words and {shares[1]:.1%} of the target words."
        ]
        if unaligned := tally["entailment_unaligned"]:
            lines.append(f"{unaligned:,} rows have no alignment; each word took its best match.")
        return lines + [
            f"Warning: the model lacks most {name} words. Is it for the wrong language?"
            for name, share in zip(_SIDES, shares, strict=True)
            if share < _POOR_COVERAGE
        ]


def _read_points(batch: Batch, source_sizes: Ints, target_sizes: Ints) -> tuple[Ints, int]:
    """The batch's alignment points, and the number of rows that have none."""
    starts, ends = batch.alignment_starts, batch.alignment_ends
    points, row = read_links(batch.data, starts, ends, source_sizes, target_sizes)
    if row != NO_FAULT:
        problem = (
            f"the alignment {batch.text(starts[row], ends[row]).strip()[:60]!r} is malformed or "
            f"points outside its phrases of {source_sizes[row]} and {target_sizes[row]} tokens"
        )
        remedy = "the fourth field must hold source-target points such as 0-0 1-2"
        raise RowError(row, problem, remedy)
    unaligned = np.bincount(points[0], minlength=len(batch)) == 0
    if (too_long := unaligned & (source_sizes * target_sizes > MAX_UNALIGNED_LINKS)).any():
        row = int(too_long.argmax())
        problem = (
            f"phrases of {source_sizes[row]} and {target_sizes[row]} tokens without an alignment "
            f"pass the limit of {MAX_UNALIGNED_LINKS:,} pairs"
        )
        raise RowError(row, problem, "remove the row, or give it an alignment")
    return points, int(np.count_nonzero(unaligned))
