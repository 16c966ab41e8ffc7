"""Finding phrasal verbs in a batch's source phrases, once for all the columns that need them."""

from mtplug.moses.table.batch import Batch
from mtplug.tagging.matches import Finder, Matches


def find_in_sources(finder: Finder, batch: Batch) -> Matches:
    """The matches in the batch's distinct source phrases."""
    if finder not in batch.shared:
        ranges = batch.data, batch.phrase_starts, batch.phrase_ends
        batch.shared[finder] = finder.find(*ranges, phrases=True)
    found: Matches = batch.shared[finder]
    return found
