"""The matcher: where a lexicon's entries could stand in phrases or sentences."""

from collections.abc import Collection, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.lexicon import Lexicon
from mtplug.moses.tokens import Factors
from mtplug.support.arrays import Bytes, Numbers, Offsets
from mtplug.support.kernels import helper, loop
from mtplug.tagging import matches, scanning
from mtplug.tagging.matches import UNLISTED, Candidates, Matches
from mtplug.tagging.scanning import PADDING, POSSESSIVE, Tokens
from mtplug.tagging.vocabulary import JOINING_HYPHEN, RESERVED, Vocabulary

MAX_GAP = 6
MAX_INSEPARABLE_GAP = 3  # `depends very much on`, `deprives the poorest people of`
_MASK_BITS = 32


class Proposal(NamedTuple):
    """The tokens of the units that may hold a match, and the candidates among them."""

    tokens: Tokens
    candidates: Candidates


class _Index(NamedTuple):
    """The entries under each form of their first word, longest first."""

    begin: Offsets  # by word number: where its run in `entry` and `particle` begins
    entry: Numbers
    particle: Numbers  # the entry's second word
    spelling: Numbers  # by entry: its words' numbers, then -1
    reach: Offsets  # by entry: its longest gap
    stops: NDArray[np.bool_]  # by word number: punctuation
    hyphen: int


class Matcher:
    """Find any list of expressions in text, with the first word in any of its forms.

    `find` is a plain contiguous list match. `propose` also pairs words that stand apart, for the
    tagger to score; `known` words keep their positions as numbers, and the `open_particles` are
    proposed after any word, listed or not.
    """

    def __init__(
        self,
        lexicon: Lexicon,
        factors: Factors = Factors(),  # noqa: B008
        *,
        known: Sequence[str] = RESERVED,
        open_particles: Collection[str] = (),
    ) -> None:
        self.lexicon, self.factors = lexicon, factors
        forms = [e.forms if factors.lemma is None else e.words[:1] for e in lexicon.entries]
        removed = [(f, e.words[1]) for e in lexicon.removed if len(e.words) == 2 for f in e.forms]
        words = (entry.words for entry in lexicon)
        self.vocabulary = Vocabulary(
            known, chain(open_particles, *dict.fromkeys(forms), *words, *removed)
        )
        numbers = self.vocabulary.numbers
        self._removed = [numbers[form] * len(numbers) + numbers[word] for form, word in removed]
        self._index, self.verb_forms = _build_index(self.vocabulary, lexicon, forms)
        self.verb_lemmas = self._index.spelling[self._index.entry, 0]
        self._open = np.zeros(len(self.vocabulary.words), np.bool_)
        self._open[[numbers[word] for word in open_particles]] = True
        self._closed = np.zeros_like(self._open)
        self._masks, self._open_bits = self._build_filter()

    def _build_filter(self) -> tuple[scanning.Hashes, int]:
        uses = np.bincount(self._index.particle, minlength=len(self._open))
        uses[self._open] += 1
        particles = np.flatnonzero(uses)
        particles = particles[np.argsort(-uses[particles], kind="stable")]
        # The particles of most entries get a bit each, and the rest share the last few.
        ranks = np.arange(len(particles), dtype=np.uint64)
        ranks[_MASK_BITS:] = _MASK_BITS - 1 - ranks[_MASK_BITS:] % 4
        bits = np.zeros(len(uses), np.uint64)
        bits[particles] = 1 << ranks
        items = bits.copy()
        np.bitwise_or.at(items, self.verb_forms, bits[self._index.particle] << _MASK_BITS)
        masks = np.zeros(1 << scanning.FILTER_BITS, np.uint64)
        places = self.vocabulary.spelling_hashes >> (64 - scanning.FILTER_BITS)
        np.bitwise_or.at(masks, places, items[self.vocabulary.spelling_numbers])
        return masks, int(np.bitwise_or.reduce(bits[self._open]))

    def propose(
        self,
        data: Bytes,
        starts: Offsets,
        ends: Offsets,
        *,
        phrases: bool,
        max_gap: int = MAX_GAP,
        unlisted: bool = False,
    ) -> Proposal:
        """Pair each verb form with each particle that it takes, under the longest entry."""
        data, starts, ends = _prepared(data, starts, ends, self.factors.delimiter)
        passed = np.empty(len(starts), np.int64)
        always = self._open_bits if unlisted else 0
        passed = passed[: scanning.filter_units(data, starts, ends, self._masks, always, passed)]
        tokens, origins = self.vocabulary.read(
            data, starts[passed], ends[passed], self.factors, phrases
        )
        is_open = self._open if unlisted else self._closed
        count = len(tokens) // 2
        while True:
            candidates = np.empty(count, matches.CANDIDATE)
            count = _pair(tokens, origins, passed, self._index, is_open, max_gap, candidates)
            if count <= len(candidates):
                return self._without_removed(tokens, candidates[:count])

    def _without_removed(self, tokens: Tokens, candidates: Candidates) -> Proposal:
        """A verb that was removed from the lexicon must not come back as an unlisted one."""
        if self._removed:
            forms = tokens["lemma"][candidates["verb"]].astype(np.int64)
            pairs = forms * len(self.vocabulary.words) + tokens["word"][candidates["first"]]
            is_removed = np.isin(pairs, self._removed) & (candidates["entry"] == UNLISTED)
            candidates = candidates[~is_removed]
        return Proposal(tokens, candidates)

    def find(self, data: Bytes, starts: Offsets, ends: Offsets, *, phrases: bool) -> Matches:
        """Match without gaps or grammar. Where matches overlap, the first and longest wins."""
        candidates = self.propose(data, starts, ends, phrases=phrases, max_gap=0).candidates
        kinds = np.full(len(candidates), matches.REJECTED, np.int32)
        _keep_leftmost(candidates, kinds)
        return Matches.of(candidates, kinds)


def checked_ranges(data: Bytes, starts: Offsets, ends: Offsets) -> tuple[Bytes, Offsets, Offsets]:
    """Give the kernels one type of array, offsets of their own and no range out of bounds."""
    data = np.ascontiguousarray(data, np.uint8).view()
    data.flags.writeable = False
    starts, ends = np.array(starts, np.int64), np.array(ends, np.int64)
    if starts.shape != ends.shape or ((starts < 0) | (starts > ends) | (ends > len(data))).any():
        raise ValueError("each range needs 0 <= start <= end <= len(data)")
    return data, starts, ends


def _prepared(
    data: Bytes, starts: Offsets, ends: Offsets, delimiter: str
) -> tuple[Bytes, Offsets, Offsets]:
    """Checked ranges in which the factor delimiter is `|`."""
    data, starts, ends = checked_ranges(data, starts, ends)
    if delimiter in ("|", ""):
        return data, starts, ends
    copy = np.empty((ends - starts).sum(), np.uint8)
    scanning.unify_delimiter(data, starts, ends, np.frombuffer(delimiter.encode(), "B"), copy)
    return checked_ranges(copy, starts, ends)


def _build_index(
    vocabulary: Vocabulary, lexicon: Lexicon, forms: list[tuple[str, ...]]
) -> tuple[_Index, Numbers]:
    """Return the index, and the form that each of its items stands under."""

    def flatten(groups: list[tuple[str, ...]]) -> tuple[Numbers, Offsets]:
        flat = map(vocabulary.numbers.__getitem__, chain.from_iterable(groups))
        return np.fromiter(flat, np.int32), np.fromiter(map(len, groups), np.int64)

    flat, lengths = flatten([entry.words for entry in lexicon])
    spelling = np.full((len(lexicon), lengths.max(initial=2) + 1), -1, np.int32)
    spelling[np.arange(spelling.shape[1]) < lengths[:, None]] = flat
    form, form_counts = flatten(forms)
    entry = np.repeat(np.arange(len(lexicon), dtype=np.int32), form_counts)
    # A form of two verbs is mostly the irregular one's: `saw off` is `see off`. Not so `lay`.
    is_less_likely = (form == spelling[entry, 0]) != (form == vocabulary.numbers.get("lay", -1))
    order = np.lexsort((is_less_likely, -lengths[entry], form))
    order = order[lengths[entry[order]] > 1]
    form, entry = form[order], entry[order]
    begin = np.searchsorted(form, np.arange(len(vocabulary.words) + 1))
    hyphen = vocabulary.numbers[JOINING_HYPHEN]
    reach = np.where([e.separable is False for e in lexicon], MAX_INSEPARABLE_GAP, MAX_GAP)
    return _Index(begin, entry, spelling[entry, 1], spelling, reach, vocabulary.stops, hyphen), form


@helper
def _longest(tokens: Tokens, verb: int, first: int, index: _Index) -> tuple[int, int]:
    """The longest entry of this verb whose other words start at `first`, and their number."""
    form, word = tokens[verb]["lemma"], tokens[first]["word"]
    for item in range(index.begin[form], index.begin[form + 1]):
        if index.particle[item] == word and first - verb <= index.reach[index.entry[item]] + 1:
            entry, length = index.entry[item], 1
            while index.spelling[entry, length + 1] == tokens[first + length]["word"]:
                length += 1
            if index.spelling[entry, length + 1] < 0:
                return entry, length
    return UNLISTED, 1


@loop
def _pair(
    tokens: Tokens,
    origins: Offsets,
    units: Offsets,
    index: _Index,
    is_open: NDArray[np.bool_],
    max_gap: int,
    candidates: Candidates,
) -> int:
    """Write as many candidates as fit, and return how many there are."""
    count = 0
    for place in range(len(units)):
        for verb in range(origins[place], origins[place + 1] - PADDING):
            following = tokens[verb + 1]["word"]
            is_bound = following in (index.hyphen, POSSESSIVE)  # `set @-@ up`, `let 's go`
            if is_bound or index.stops[tokens[verb]["word"]]:
                continue
            for first in range(verb + 1, verb + max_gap + 2):
                word = tokens[first]["word"]
                if index.stops[word]:
                    break
                entry, length = _longest(tokens, verb, first, index)
                if entry == UNLISTED and not is_open[word]:
                    continue
                before, after = tokens[first - 1]["word"], tokens[first + length]["word"]
                if before == index.hyphen or after == index.hyphen:
                    continue
                if count < len(candidates):
                    row = candidates[count]
                    row["unit"], row["entry"] = units[place], entry
                    row["origin"], row["verb"] = origins[place], verb
                    row["first"], row["length"] = first, length
                count += 1
    return count


@loop
def _keep_leftmost(candidates: Candidates, kinds: Numbers) -> None:
    free = 0
    for row in range(len(candidates)):
        if candidates[row]["verb"] >= free:
            kinds[row] = matches.EXPRESSION
            free = candidates[row]["first"] + candidates[row]["length"]
