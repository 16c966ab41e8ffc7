"""The network's columns for the rows of a sentence, and the choice of the rows worth keeping."""

from collections.abc import Sequence
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from mtplug.context.network.layers import numbers
from mtplug.context.network.model import ContextNetwork, Targets
from mtplug.context.network.offers import new_spans
from mtplug.context.network.pairs import Pairs, pasts, read_pairs, sum_runs, verb_places
from mtplug.context.network.pieces import AUXILIARIES, source_types
from mtplug.context.network.rescoring import Chart, NetworkRescorer
from mtplug.context.rows import Judged, PhraseRows, Placed, Span
from mtplug.support.arrays import Flags, Numbers, Singles
from mtplug.tagging import PhrasalVerb

#: Each column, with the weight that tuning starts from beside Moses' default weights.
_START = {
    "choice": 0.35,
    "fluency": 0.15,
    "unaligned": 0.0,
    "unaligned_long": -0.3,
    "dropped": -0.5,
}
#: A span keeps so many rows, and none whose merit is so far below that of its best.
_KEPT, _BEAM = 15, 12.0
#: A row goes if its translation of a phrasal verb scores so far below the best.
_VERB_BEAM = 5.0
_FLOOR = -12.0
#: BLEU counts a verb as one word among many, and would rather lose it than risk a synonym. So
#: what a phrasal verb adds to `choice` is not tuned: its words count so many times, leaving it
#: with no word of meaning has a cost, and a row that is offered to it has a bonus.
_PV_WEIGHT, _LOST_COST, _OFFER_BONUS = 2.5, 20.0, 1.0


class _Parsed(NamedTuple):
    """Rows as numbers."""

    word_counts: Numbers
    words: Numbers
    link_counts: Numbers
    links: Numbers
    log_direct: Singles
    unaligned: Singles


def _best_of_each(merit: Singles, sizes: Numbers) -> Flags:
    """Whether each row is among the best of its span."""
    span = np.repeat(np.arange(len(sizes)), sizes)
    order, firsts = np.lexsort((-merit, span)), (sizes.cumsum() - sizes)[span]
    ranks, gaps = np.arange(len(merit)) - firsts, merit[order[firsts]] - merit[order]
    kept = np.empty(len(merit), np.bool_)
    kept[order] = (ranks < _KEPT) & (gaps < _BEAM)
    return kept


class NetworkJudge:
    """Scores rows by the whole sentence, adds rows for phrasal verbs, and keeps the best."""

    columns: tuple[str, ...] = tuple(_START)
    start_weights: tuple[float, ...] = tuple(_START.values())

    def __init__(self, network: ContextNetwork) -> None:
        self.network = network

    def _parsed(self, rows: PhraseRows) -> _Parsed:
        if rows.memo is None:
            words = self.network.vocabulary.word_numbers(list(chain.from_iterable(rows.targets)))
            points = list(chain.from_iterable(chain.from_iterable(rows.links)))
            rows.memo = _Parsed(
                numbers(list(map(len, rows.targets))),
                numbers(words),
                numbers(list(map(len, rows.links))),
                numbers(points).reshape(-1, 2),
                np.log(rows.direct_probabilities() + 1e-9),
                rows.unaligned(),
            )
        parsed: _Parsed = rows.memo
        return parsed

    def _choices(
        self, pairs: Pairs, options: Numbers, queries: Singles, pvs: Sequence[PhrasalVerb]
    ) -> tuple[Singles, Singles]:
        """How well each row translates all its source words, and its phrasal verbs alone."""
        shifts = pairs.starts - (pairs.lengths.cumsum() - pairs.lengths)
        tokens = numbers(np.repeat(shifts, pairs.lengths) + np.arange(len(options)))
        scores = self.network.option_scores(queries, tokens, options)
        verbs, particles = np.zeros((2, len(queries)), np.bool_)
        verbs[[pv.verb for pv in pvs if pv.lemma.partition(" ")[0] not in AUXILIARIES]] = True
        particles[[at for pv in pvs for at in pv.particles]] = True
        is_verb = verbs[tokens]
        is_lost = is_verb & self.network.function_words[options.max(axis=1)]

        # Every translation covers each token once, so a token's own offset decides nothing.
        best = np.full(len(queries), scores.min(), np.float32)
        np.maximum.at(best, tokens[~is_lost], scores[~is_lost])
        scores = (scores - best[tokens]).clip(_FLOOR, 0)
        weighted = np.where(is_verb | particles[tokens], _PV_WEIGHT * scores, scores)
        weighted[is_lost] -= _LOST_COST
        verb_scores = sum_runs(np.where(is_verb, scores, 0), pairs.lengths)
        return sum_runs(weighted, pairs.lengths), verb_scores

    def place(
        self, words: Sequence[str], pvs: Sequence[PhrasalVerb], spans: Sequence[Span]
    ) -> Judged:
        if not spans:
            return Judged([])
        network = self.network
        pvs = pvs if network.record["phrasal_verbs"] else []
        places = numbers(verb_places(len(words), pvs))
        # One sentence at a time, since BLAS rounds differently in batches of other sizes.
        states, _ = network.read(network.vocabulary.of_types(source_types(words, pvs))[:, None])
        queries, _ = network.choice_queries(states)

        table_rows = sum(len(span.rows) for span in spans)
        spans = [*spans, *new_spans(network, pvs, spans, queries)]
        rows = _Parsed(
            *map(np.concatenate, zip(*(self._parsed(s.rows) for s in spans), strict=True))
        )
        sizes = numbers([len(span.rows) for span in spans])
        starts = np.repeat(numbers([span.start for span in spans]), sizes)
        lengths = np.repeat(numbers([span.rows.length for span in spans]), sizes)
        pairs = Pairs(starts, lengths, rows.word_counts, rows.words, rows.link_counts, rows.links)
        options, anchors = read_pairs(pairs, places)
        choice, verb_scores = self._choices(pairs, options, queries, pvs)

        is_new = np.arange(len(starts)) >= table_rows
        choice[is_new & (rows.word_counts > 0)] += _OFFER_BONUS
        merit = choice + rows.log_direct - rows.unaligned.sum(axis=1)
        best = _best_of_each(merit, sizes)
        kept = best & ((verb_scores > -_VERB_BEAM) | is_new)
        # A word with no row to itself would stay in English.
        alone = lengths == 1
        kept |= best & alone & ~np.isin(starts, starts[kept & alone])

        of_kept, counts = np.repeat(kept, rows.word_counts), rows.word_counts[kept]
        targets, anchors = rows.words[of_kept], anchors[of_kept]
        past = pasts(targets, anchors, counts, starts[kept], places, 0)
        predicted, _ = network.predict(states, Targets(targets, anchors, past))
        columns = {
            "choice": choice[kept],
            "fluency": sum_runs(network.word_scores(predicted.queries, targets), counts),
            "unaligned": rows.unaligned[kept, 0],
            "unaligned_long": rows.unaligned[kept, 1],
            "dropped": is_new[kept] & (counts == 0),
        }
        values = np.column_stack([columns[name] for name in self.columns])
        chart = Chart.of(starts[kept], lengths[kept], -merit[kept] / 2, counts, targets, anchors)
        return Judged(
            _placed(spans, sizes, kept, values), NetworkRescorer(network, states, places, chart)
        )


def _placed(spans: Sequence[Span], sizes: Numbers, kept: Flags, values: Singles) -> list[Placed]:
    """Share the kept rows out among their spans, and bring the spans of one phrase together."""
    firsts = sizes.cumsum() - sizes
    chosen = (np.arange(len(kept)) - np.repeat(firsts, sizes))[kept].tolist()
    bounds = pairwise([0, *kept.cumsum()[firsts + sizes - 1].tolist()])
    placed = [
        Placed(*span, chosen[first:last], values[first:last])
        for span, (first, last) in zip(spans, bounds, strict=True)
        if last > first
    ]
    return sorted(placed, key=lambda each: (each.start, each.rows.length))
