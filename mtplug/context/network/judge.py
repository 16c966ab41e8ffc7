"""The network's columns, and the rows that it offers to a phrasal verb."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from mtplug.context.network.layers import Numbers
from mtplug.context.network.model import ContextNetwork, Targets
from mtplug.context.network.pairs import Pairs, pasts, read_pairs, sum_runs, verb_places
from mtplug.context.network.pieces import source_types
from mtplug.context.network.rescoring import Chart, NetworkRescorer
from mtplug.context.rows import Judged, PhraseRows, Placed, Singles, Span
from mtplug.tagging import PhrasalVerb

#: Each column, with the weight that tuning starts from beside Moses' default weights.
_START = {
    "choice": 0.25,
    "pv_choice": 0.25,
    "fluency": 0.1,
    "unaligned": 0.0,
    "unaligned_long": 0.0,
    "offered": 0.0,
    "dropped": 0.0,
    "bare": 0.0,
    "lost": -0.5,
    "pv_rarity": 0.05,
}
CHOICE, PV_CHOICE, FLUENCY, UNALIGNED, UNALIGNED_LONG, OFFERED, DROPPED, BARE, LOST, RARITY = range(
    len(_START)
)
#: A span keeps so many rows, and none whose merit is so far below the best.
_KEPT, _BEAM = 15, 12.0
_OFFERS = 12
_FLOOR = -12.0
_DIRECT, _STANDARD_SCORES = 2, 4
_OFFERED_INVERSE = 0.05


class _Parsed(NamedTuple):
    """A phrase's rows as numbers."""

    word_counts: Numbers
    words: Numbers
    link_counts: Numbers
    links: Numbers
    log_direct: Singles
    unaligned: Singles


def _numbers(values: Sequence[object]) -> Numbers:
    return np.array(values, np.int32)


def _like(template: PhraseRows, targets: Sequence[str], shares: Sequence[float]) -> PhraseRows:
    """Rows for one word, with the reordering and any further scores of the template's likeliest."""
    scores = [own.split() for own in template.scores]
    best = max(range(len(scores)), key=lambda row: float(scores[row][_DIRECT]))
    further = b" ".join(scores[best][_STANDARD_SCORES:])
    orientation = template.orientations[best].split(b"|||")[2:]
    lines, reordering = [], [o for o in template.other_orientations if o.count(b"|||") == 1]
    for target, share in zip(targets, shares, strict=True):
        text = target.encode()
        points = b" ".join(b"0-%d" % at for at in range(len(text.split())))
        standard = b"%g %g %.3g %.3g" % (_OFFERED_INVERSE, _OFFERED_INVERSE, share, share)
        lines.append(b"||| %s ||| %s %s ||| %s" % (text, standard, further, points))
        reordering += [b"||| %s |||%s" % (text, own) for own in orientation]
    return PhraseRows(1, lines, reordering)


class NetworkJudge:
    """Scores rows by the whole sentence, adds rows for phrasal verbs, and keeps the best."""

    columns: tuple[str, ...] = tuple(_START)
    start_weights: tuple[float, ...] = tuple(_START.values())

    def __init__(self, network: ContextNetwork) -> None:
        self.network = network
        self._groups = {name: number for number, name in enumerate(network.groups)}

    def _parsed(self, rows: PhraseRows) -> _Parsed:
        if rows.memo is None:
            scores = [own.split() for own in rows.scores]
            direct = [float(own[_DIRECT]) if len(own) >= _STANDARD_SCORES else 1 for own in scores]
            rows.memo = _Parsed(
                _numbers(list(map(len, rows.targets))),
                _numbers(
                    self.network.vocabulary.word_numbers(list(chain.from_iterable(rows.targets)))
                ),
                _numbers(list(map(len, rows.links))),
                _numbers(list(chain.from_iterable(chain.from_iterable(rows.links)))).reshape(-1, 2),
                np.log(np.array(direct, np.float32) + 1e-9),
                rows.unaligned(),
            )
        parsed: _Parsed = rows.memo
        return parsed

    def _pairs(self, spans: Sequence[Span]) -> tuple[Pairs, _Parsed]:
        parsed = _Parsed(
            *map(np.concatenate, zip(*(self._parsed(s.rows) for s in spans), strict=True))
        )
        sizes = [len(span.rows) for span in spans]
        starts = np.repeat(_numbers([span.start for span in spans]), sizes)
        lengths = np.repeat(_numbers([span.rows.length for span in spans]), sizes)
        return Pairs(
            starts, lengths, parsed.word_counts, parsed.words, parsed.link_counts, parsed.links
        ), parsed

    def _best_offers(self, pv: PhrasalVerb, query: Singles) -> tuple[list[str], list[float]]:
        """The likeliest of what training suggested for this verb, with their probabilities."""
        network, group = self.network, self._groups.get(f"{pv.lemma} 0")
        if group is None:
            return [], []
        options = network.offers.options[
            network.offers.begin[group] : network.offers.begin[group + 1]
        ]
        scores = network.option_scores(query[None], np.zeros(len(options), np.int32), options)
        best = np.argsort(-scores, kind="stable")[:_OFFERS]
        shares = np.exp(scores[best] - np.logaddexp.reduce(scores, initial=-80))
        words = network.vocabulary.words
        texts = [" ".join(words[n - 1] for n in option if n) for option in options[best].tolist()]
        return texts, shares.clip(1e-6).tolist()

    def _offered(
        self, pvs: Sequence[PhrasalVerb], spans: Sequence[Span], queries: Singles
    ) -> Iterator[tuple[Span, int]]:
        """New rows for each verb, and an empty row for each of its particles, with their column."""
        alone = {span.start: span.rows for span in spans if span.rows.length == 1}
        for pv in pvs:
            template = next((alone[at] for at in (pv.verb, *pv.particles) if at in alone), None)
            if template is None or len(template.scores[0].split()) < _STANDARD_SCORES:
                continue
            targets, shares = self._best_offers(pv, queries[pv.verb])
            if targets:
                yield Span(pv.verb, _like(template, targets, shares)), OFFERED
            for at in pv.particles:
                yield Span(at, _like(alone.get(at, template), [""], [1])), DROPPED

    def place(
        self, words: Sequence[str], pvs: Sequence[PhrasalVerb], spans: Sequence[Span]
    ) -> Judged:
        if not spans:
            return Judged([])
        pvs = pvs if self.network.record["phrasal_verbs"] else []
        network, places = self.network, _numbers(verb_places(len(words), pvs))
        # One sentence at a time, since BLAS rounds differently in batches of other sizes.
        states, _ = network.read(network.vocabulary.of_types(source_types(words, pvs))[:, None])
        queries, _ = network.choice_queries(states)
        offered = list(self._offered(pvs, spans, queries))
        flags = [None] * len(spans) + [column for _, column in offered]
        spans = [*spans, *(span for span, _ in offered)]
        pairs, parsed = self._pairs(spans)
        options, anchors = read_pairs(pairs, places)

        firsts = pairs.starts - (pairs.lengths.cumsum() - pairs.lengths)
        tokens = (np.repeat(firsts, pairs.lengths) + np.arange(len(options))).astype(np.int32)
        scores = network.option_scores(queries, tokens, options)
        # Every translation covers each token once, so a token's own offset decides nothing.
        best = np.full(len(words), -np.inf, np.float32)
        np.maximum.at(best, tokens, scores)
        scores = np.maximum(scores - best[tokens], _FLOOR)
        in_pv = np.zeros(len(words), np.bool_)
        in_pv[[at for pv in pvs for at in (pv.verb, *pv.particles)]] = True
        values = np.zeros((len(pairs.starts), len(self.columns)), np.float32)
        values[:, CHOICE] = sum_runs(scores, pairs.lengths)
        values[:, PV_CHOICE] = sum_runs(np.where(in_pv[tokens], scores, 0), pairs.lengths)
        reach = np.zeros(len(words), np.int32)
        for pv in pvs:
            reach[pv.verb] = pv.particles[-1] + 1
        is_verb, heads = reach[tokens] > 0, options.max(axis=1)
        ends = np.repeat(pairs.starts + pairs.lengths, pairs.lengths)
        values[:, BARE] = sum_runs(is_verb & (reach[tokens] > ends), pairs.lengths)
        values[:, LOST] = sum_runs(is_verb & (heads == 0), pairs.lengths)
        rarity = -network.vocabulary.shares[heads] - 9
        values[:, RARITY] = sum_runs(np.where(is_verb & (heads > 0), rarity, 0), pairs.lengths)
        values[:, [UNALIGNED, UNALIGNED_LONG]] = parsed.unaligned

        sizes = _numbers([len(span.rows) for span in spans])
        merit = values[:, CHOICE] + parsed.log_direct - parsed.unaligned.sum(axis=1)
        kept = _best_of_each(merit, sizes)
        wanted = np.repeat(kept, pairs.word_counts)
        own, anchors, counts = pairs.words[wanted], anchors[wanted], pairs.word_counts[kept]
        if len(own):
            past = pasts(own, anchors, counts, pairs.starts[kept], places, 0)
            predicted, _ = network.predict(states, Targets(own, anchors, past))
            values[kept, FLUENCY] = sum_runs(network.word_scores(predicted.queries, own), counts)
        placed = []
        for span, flag, end, size in zip(
            spans, flags, sizes.cumsum().tolist(), sizes.tolist(), strict=True
        ):
            chosen = kept[end - size : end].nonzero()[0]
            own_values = values[end - size : end][chosen]
            if flag is not None:
                own_values[:, flag], own_values[:, BARE] = 1, 0
            placed.append(Placed(span.start, span.rows, chosen.tolist(), own_values))
        placed.sort(key=lambda each: (each.start, each.rows.length))
        offsets = _numbers(counts.cumsum() - counts)
        order = np.flatnonzero(counts)
        order = order[np.argsort(own[offsets[order]], kind="stable")]
        starts, ends = pairs.starts[kept], (pairs.starts + pairs.lengths)[kept]
        columns = (column[order] for column in (starts, ends, -merit[kept] / 2, offsets, counts))
        chart = Chart(own[offsets[order]], *columns, own, anchors)
        return Judged(placed, NetworkRescorer(network, states, places, chart))


def _best_of_each(merit: Singles, sizes: Numbers) -> np.ndarray:
    """Whether each row is among the best of its span."""
    span = np.repeat(np.arange(len(sizes)), sizes)
    order, firsts = np.lexsort((-merit, span)), (sizes.cumsum() - sizes)[span]
    kept = np.empty(len(merit), np.bool_)
    kept[order] = (np.arange(len(merit)) - firsts < _KEPT) & (
        merit[order] > merit[order[firsts]] - _BEAM
    )
    return kept
