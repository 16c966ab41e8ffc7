"""Whether two translations of a phrasal verb are of one sense, and whether they go together."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mtplug.evaluation.phrasal.learning.aligner import look_up, pair_keys
from mtplug.evaluation.phrasal.learning.spelling import Words, segment_of_each
from mtplug.support.arrays import Doubles, Ints
from mtplug.support.segments import Segments

_LEAST_STRENGTH = 0.2
# Before any example is seen, two uses of a verb are this alike, and two renderings no less alike.
_PRIOR_LIKENESS, _PRIOR_EXAMPLES = 0.05, 1.5


def _squares(matrix: sparse.csr_array) -> Doubles:
    squares: Doubles = (matrix * matrix).sum(axis=1)
    return squares


def _unit_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    lengths = np.sqrt(_squares(matrix))
    return sparse.diags_array(1 / np.where(lengths, lengths, 1)) @ matrix


class Senses:
    """The examples in which each stem translates each phrasal verb. Such a pair is a rendering.

    `links` joins the tokens of `english` to those of `stems`.
    """

    def __init__(
        self,
        links: sparse.coo_array,
        english: Segments,
        stems: Segments,
        contexts: Segments,
        is_lemma: NDArray[np.bool_],
    ) -> None:
        kept = is_lemma[english.tokens[links.row]] & (links.data > _LEAST_STRENGTH)
        lemmas = english.tokens[links.row[kept]]
        examples, size = segment_of_each(english)[links.row[kept]], len(english.lengths)
        keys = pair_keys(lemmas, stems.tokens[links.col[kept]])
        self._keys, renderings = np.unique(keys, return_inverse=True)
        # One more row, an empty one, stands for every rendering that no example has.
        shape = len(self._keys) + 1, size
        used = sparse.csr_array((links.data[kept], (renderings, examples)), shape)
        rarity = np.log1p(size / (np.bincount(english.tokens, minlength=len(is_lemma)) + 1))
        cells = segment_of_each(contexts), contexts.tokens
        bags = _unit_rows(sparse.csr_array((rarity[cells[1]], cells), (size, len(rarity))))
        has_context = np.sign(contexts.lengths)
        self._examples, self._contexts, self._uses = (
            _unit_rows(used),
            used @ bags,
            used @ has_context,
        )
        self._lengths = np.sqrt(_squares(self._contexts))
        # How alike any two sentences with the same phrasal verb are.
        of_lemma = sparse.csr_array((np.ones(len(lemmas)), (lemmas, examples)), (len(rarity), size))
        uses = of_lemma.sign() @ has_context
        alike = _squares(of_lemma.sign() @ bags) - uses + _PRIOR_LIKENESS
        self._chance = np.ones(shape[0])
        self._chance[renderings] = (alike / (uses * (uses - 1) + 1))[lemmas]

    def renderings(self, lemmas: Ints, stems: Words) -> Ints:
        return look_up(self._keys, pair_keys(lemmas, stems))

    def compare_contexts(self, ours: Ints, theirs: Ints) -> tuple[Doubles, Doubles]:
        """How alike the English sentences of two renderings are, and how far below chance that is.

        The first is a cosine, and the second a logarithm from 0 up.
        """
        products = self._products(self._contexts, ours, theirs)
        lengths = self._lengths[ours] * self._lengths[theirs]
        uses = np.sqrt(self._uses[ours] * self._uses[theirs])
        found = products / np.where(uses, uses, 1) / self._chance[ours]
        shortfall = np.log((uses + _PRIOR_EXAMPLES) / (found + _PRIOR_EXAMPLES))
        return products / np.where(lengths, lengths, 1), np.where(
            ours == theirs, 0, shortfall.clip(0)
        )

    def go_together(self, ours: Ints, theirs: Ints) -> Doubles:
        """How far two renderings share their examples, as the words of `laisser tomber` do."""
        return self._products(self._examples, ours, theirs)

    def _products(self, rows: sparse.csr_array, ours: Ints, theirs: Ints) -> Doubles:
        known, products = np.maximum(ours, theirs) < len(self._keys), np.zeros(len(ours))
        _, once, places = np.unique(
            pair_keys(ours, theirs)[known], return_index=True, return_inverse=True
        )
        first, second = ours[known][once], theirs[known][once]
        products[known] = (rows[first] * rows[second]).sum(axis=1)[places]
        return products
