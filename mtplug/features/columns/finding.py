"""Finding phrasal verbs in a batch's source phrases, once for all the columns that need them."""

import threading
from weakref import WeakSet

from mtplug.lexicon import Lexicon
from mtplug.moses.table.batch import Batch
from mtplug.moses.tokens import Factors
from mtplug.tagging import Tagger
from mtplug.tagging.matches import Finder, Matches

_in_use: WeakSet[Tagger] = WeakSet()
_building = threading.Lock()


def shared_tagger(lexicon: Lexicon, factors: Factors) -> Tagger:
    """The tagger that another column has for the same entries and factors, or else a new one."""
    wanted = factors, lexicon.entries, lexicon.removed
    with _building:
        for tagger in _in_use:
            if (tagger.factors, tagger.lexicon.entries, tagger.lexicon.removed) == wanted:
                return tagger
        _in_use.add(tagger := Tagger(lexicon, factors=factors))
        return tagger


def find_in_sources(finder: Finder, batch: Batch) -> Matches:
    """The matches in the batch's distinct source phrases."""
    if finder not in batch.shared:
        ranges = batch.data, batch.phrase_starts, batch.phrase_ends
        batch.shared[finder] = finder.find(*ranges, phrases=True)
    found: Matches = batch.shared[finder]
    return found
