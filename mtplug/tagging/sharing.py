"""One tagger for all the parts of a process that need the same, since each takes time to build."""

import threading
from weakref import WeakSet

from mtplug.lexicon import Lexicon
from mtplug.moses.tokens import Factors
from mtplug.tagging.tagger import Tagger

_in_use: WeakSet[Tagger] = WeakSet()
_building = threading.Lock()


def shared_tagger(lexicon: Lexicon, factors: Factors) -> Tagger:
    """The tagger that is in use for the same lexicon and factors, or else a new one."""
    wanted = factors, lexicon.sha256, lexicon.entries, lexicon.removed
    with _building:
        for tagger in _in_use:
            known = tagger.lexicon
            if (tagger.factors, known.sha256, known.entries, known.removed) == wanted:
                return tagger
        _in_use.add(tagger := Tagger(lexicon, factors=factors))
        return tagger
