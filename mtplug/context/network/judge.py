"""The network's columns for the rows of a sentence, and the choice of the rows worth keeping."""

from collections.abc import Sequence

import numpy as np

from mtplug.context.network.model import ContextNetwork, Targets
from mtplug.context.network.offers import new_spans
from mtplug.context.network.pairs import Pairs, pasts, read_pairs, verb_places
from mtplug.context.network.pieces import AUXILIARIES, source_types
from mtplug.context.network.pruning import prune
from mtplug.context.network.rescoring import Chart, NetworkRescorer, RowWords, Sentence
from mtplug.context.network.verbs import VerbChoice
from mtplug.context.rows import Judged, Rows, Span, numbers, sum_runs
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
#: A row's merit foretells whether a tuned Moses will use it. These stand beside `choice`.
_DIRECT_MERIT, _WORD_MERIT, _UNALIGNED_COSTS = 1.1, 0.6, (0.4, 1.3)
#: The rows that stay, by their merit without `fluency` and then with it.
_FIRST_BEAM, _SECOND_BEAM = 12.0, 13.0
_FLOOR = -12.0
#: BLEU counts a verb as one word among many, and would rather lose it than risk a synonym. So
#: what a phrasal verb adds to `choice` is not tuned: its words count so many times, leaving it
#: with no word of meaning has a cost, and a row that is offered to it has a bonus.
_PV_WEIGHT, _LOST_COST, _OFFER_BONUS = 3.5, 20.0, 1.0


def _is_auxiliary(pv: PhrasalVerb) -> bool:
    """Such a verb may rightly become a function word."""
    return pv.lemma.partition(" ")[0] in AUXILIARIES


class NetworkJudge:
    """Scores rows by the whole sentence, adds rows for phrasal verbs, and keeps the best."""

    columns: tuple[str, ...] = tuple(_START)
    start_weights: tuple[float, ...] = tuple(_START.values())

    def __init__(self, network: ContextNetwork) -> None:
        self.network = network

    def _judge_verb(
        self, choice: VerbChoice, rows: Rows, tokens: Numbers, options: Numbers, scores: Singles
    ) -> Flags:
        """Give the verb's options their merits, and tell which options lose the verb's meaning."""
        pv, forms = choice.pv, self.network.forms
        verbs, particles = (np.flatnonzero(tokens == at) for at in (pv.verb, pv.particles[0]))
        is_lost, prefixes = np.zeros(len(tokens), np.bool_), np.full(len(verbs), choice.prefix)
        if choice.separates:
            owners = np.repeat(np.arange(len(rows.lengths)), rows.lengths)
            own = (options[particles] * forms.is_prefix[options[particles]]).max(axis=1)
            together = np.isin(owners[particles], owners[verbs])
            prefixes[np.isin(owners[verbs], owners[particles])] = own[together]
            is_lost[particles] = ~together & (own != choice.prefix)
        scores[verbs] = choice.merits(options[verbs], scores[verbs], prefixes)
        if not _is_auxiliary(pv):
            is_lost[verbs] = forms.is_function_word[options[verbs].max(axis=1)]
        return is_lost

    def _choices(
        self, rows: Rows, options: Numbers, queries: Singles, choices: Sequence[VerbChoice]
    ) -> Singles:
        """How well each row translates its source words."""
        tokens = rows.tokens()
        scores = self.network.option_scores(queries, tokens, options)
        is_lost, weights = np.zeros(len(tokens), np.bool_), np.ones(len(queries), np.float32)
        for choice in choices:
            pv = choice.pv
            is_lost |= self._judge_verb(choice, rows, tokens, options, scores)
            weights[pv.verb] = 1 if _is_auxiliary(pv) else _PV_WEIGHT
            weights[list(pv.particles)] = _PV_WEIGHT

        # Every translation covers each token once, so a token's own offset decides nothing.
        best = np.full(len(queries), scores.min(), np.float32)
        np.maximum.at(best, tokens[~is_lost], scores[~is_lost])
        scores = (scores - best[tokens]).clip(_FLOOR, 0)
        return sum_runs(weights[tokens] * scores - _LOST_COST * is_lost, rows.lengths)

    def _fluency(self, sentence: Sentence, rows: RowWords) -> Singles:
        past = pasts(rows.words, rows.anchors, rows.counts, rows.starts, sentence.places, 0)
        scores, *_ = self.network.fluency(sentence.states, Targets(rows.words, rows.anchors, past))
        return sum_runs(scores, rows.counts)

    def judge(
        self, words: Sequence[str], pvs: Sequence[PhrasalVerb], spans: Sequence[Span]
    ) -> Judged:
        network = self.network
        pvs = pvs if network.record["phrasal_verbs"] else []
        # One sentence at a time, since BLAS rounds differently in batches of other sizes.
        states, _ = network.read(network.vocabulary.of_types(source_types(words, pvs))[:, None])
        sentence = Sentence(states, numbers(verb_places(len(words), pvs)))
        queries, _ = network.choice_queries(states)

        choices = [VerbChoice(network, pv, queries) for pv in pvs]
        offered = new_spans(network.vocabulary, choices, spans)
        # A probing table needs the rows of one phrase together.
        spans = sorted([*spans, *offered])
        rows = Rows.of(spans)
        is_new = np.array([span.is_new for span in spans])[rows.spans]
        pairs = Pairs.of(rows, network.vocabulary.word_numbers(rows.words.hashes))
        options, anchors = read_pairs(pairs, sentence.places, network.forms.is_prefix)
        anchored = RowWords(rows.starts, rows.lengths, pairs.word_counts, pairs.words, anchors)
        choice, unaligned = self._choices(rows, options, queries, choices), rows.unaligned()
        choice[is_new & (anchored.counts > 0)] += _OFFER_BONUS

        merits = choice + _DIRECT_MERIT * np.log(rows.direct_probabilities() + 1e-9)
        merits += _WORD_MERIT * anchored.counts - (unaligned * _UNALIGNED_COSTS).sum(axis=1)
        # Fluency costs most to compute, so only the promising rows get it.
        kept, fluency = np.ones(len(merits), np.bool_), np.zeros_like(choice)
        prune(kept, rows, merits, _FIRST_BEAM)
        fluency[kept] = self._fluency(sentence, anchored.select(kept))
        merits += fluency + _WORD_MERIT * anchored.counts
        prune(kept, rows, merits, _SECOND_BEAM)

        columns = {
            "choice": choice,
            "fluency": fluency,
            "unaligned": unaligned[:, 0],
            "unaligned_long": unaligned[:, 1],
            "dropped": is_new & (anchored.counts == 0),
        }
        values = np.column_stack([columns[name][kept] for name in self.columns])
        chart = Chart.of(anchored.select(kept), (-merits[kept] / 2).astype(np.float32))
        return Judged(spans, rows, kept, values, NetworkRescorer(network, sentence, chart))
