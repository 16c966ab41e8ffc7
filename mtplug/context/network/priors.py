"""What plain counts say about a phrasal verb's translations, whatever the sentence.

The network is too sure of the few translations that it has seen a rare verb take, and one of those
is often a misalignment. The counts of the verb's equivalents are a second opinion.
"""

from collections.abc import Mapping, Sequence
from itertools import chain

import numpy as np
from scipy import sparse

from mtplug.context.network.examples import Examples
from mtplug.context.network.model import Offers, Prefixes
from mtplug.context.network.pieces import english_stem
from mtplug.context.rows import begins, numbers
from mtplug.support.arrays import Numbers, Sparse

#: Beside its own uses, a verb counts as having had so many like its equivalents' and like its bare
#: verb's, and so many with any lemma at all.
_LENT_USES, _BARE_USES, _ANY_USES = 4.0, 1.0, 0.02
_DOUBT = 2


def _mixtures(examples: Examples, verbs: Sequence[str]) -> tuple[Sparse, Sparse]:
    """(verbs, groups): what each use of a group counts for the verb, by meaning and as bare."""
    groups = {name: number for number, name in enumerate(examples.group_names)}
    uses = np.bincount(examples.groups) + _DOUBT
    meant, bare = (sparse.dok_array((len(verbs), len(groups))) for _ in range(2))
    for row, verb in enumerate(verbs):
        stems = map(english_stem, examples.vocabulary.equivalents.get(verb, ()))
        lenders = [groups[stem] for stem in stems if stem in groups]
        weights = 1 / np.arange(1, len(lenders) + 1)
        for group, weight in zip(lenders, weights, strict=True):
            meant[row, group] += _LENT_USES * weight / weights.sum() / uses[group]
        if verb in groups:
            meant[row, groups[verb]] = 1
        if (own := groups.get(english_stem(verb.partition(" ")[0]))) is not None:
            bare[row, own] = _BARE_USES / uses[own]
    return meant.tocsr(), bare.tocsr()


def _without_prefix(options: Numbers, examples: Examples) -> Numbers:
    """A prefix after the verb is the particle's to give."""
    options, rows = options.copy(), np.arange(len(options))
    last = np.count_nonzero(options, axis=1) - 1
    ends = examples.forms.is_prefix[options[rows, last]] & (last > 0)
    options[rows[ends], last[ends]] = 0
    return options


def counted(examples: Examples, offered: Mapping[str, Sequence[int]]) -> tuple[Offers, Prefixes]:
    """Each verb's offers with the odds of their lemmas, and the prefixes that those take."""
    lemmas, size = examples.forms.lemmas, len(examples.forms.lemmas)
    taken = lemmas[examples.options.max(axis=1)][examples.choices].astype(np.int64)
    kinds, kind_of = np.unique(taken * size + examples.prefixes, return_inverse=True)
    counts = sparse.csr_array((np.ones(len(taken)), (examples.groups, kind_of)))
    lemma_of, prefix_of = np.divmod(kinds, size)
    to_lemma = sparse.csr_array(
        (np.ones(len(kinds)), (np.arange(len(kinds)), lemma_of)), shape=(len(kinds), size)
    )
    meant, bare = (mixture @ counts for mixture in _mixtures(examples, list(offered)))
    totals, stripped = (meant + bare) @ to_lemma, _without_prefix(examples.options, examples)
    options, odds, fitting, fits = [], [], [], []
    for row, chosen in enumerate(offered.values()):
        options.append(np.unique(stripped[numbers(chosen)], axis=0))
        own, total = lemmas[options[-1].max(axis=1)], totals[[row]].toarray()[0] + _ANY_USES
        odds.append(np.log(total[own] / _ANY_USES))
        span = slice(*meant.indptr[row : row + 2])
        wanted = np.isin(lemma_of[meant.indices[span]], own) & examples.forms.is_prefix.any()
        found = meant.indices[span][wanted]
        fitting.append(numbers(np.column_stack([lemma_of[found], prefix_of[found]])))
        fits.append(meant.data[span][wanted] / total[lemma_of[found]])
    every_odds, every_fit = (np.fromiter(chain(*each), np.float32) for each in (odds, fits))
    return (
        Offers(begins(options), np.vstack([stripped[:0], *options]), every_odds),
        Prefixes(begins(fitting), np.vstack([numbers([]).reshape(0, 2), *fitting]), every_fit),
    )
