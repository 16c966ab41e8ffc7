"""Rows that the phrase table lacks: a phrasal verb's translations, and none for its particle."""

from collections.abc import Iterator, Sequence

import numpy as np

from mtplug.context.network.model import ContextNetwork
from mtplug.context.rows import PhraseRows, Span
from mtplug.moses.table.filtering import STANDARD_SCORES
from mtplug.support.arrays import Singles
from mtplug.tagging import PhrasalVerb

_OFFERS = 12
#: What stands in a new row for the two scores of p(source | target).
_INVERSE = 0.05


def best_offers(network: ContextNetwork, lemma: str, query: Singles) -> dict[str, float]:
    """The likeliest of the options that training found for a verb, with their probabilities."""
    options = network.offers_to(lemma)
    options = options[~network.function_words[options.max(axis=1)]]
    scores = network.option_scores(query[None], np.zeros(len(options), np.int32), options)
    best = np.argsort(-scores, kind="stable")[:_OFFERS]
    shares = np.exp(scores[best] - np.logaddexp.reduce(scores)).clip(1e-6)
    words = network.vocabulary.words
    texts = (" ".join(words[n - 1] for n in option if n) for option in options[best].tolist())
    return dict(zip(texts, shares.tolist(), strict=True))


def _rows_like(template: PhraseRows, targets: dict[str, float]) -> PhraseRows:
    """Rows for one word, with the reordering and any further scores of the template's likeliest."""
    best = int(template.direct_probabilities().argmax())
    further = b" ".join(template.scores[best].split()[STANDARD_SCORES:])
    orientation = template.orientations[best].split(b"|||")[2:]
    lines, reordering = [], template.shared_orientations()
    for target, share in targets.items():
        text = target.encode()
        points = b" ".join(b"0-%d" % at for at in range(len(text.split())))
        standard = b"%g %g %.3g %.3g" % (_INVERSE, _INVERSE, share, share)
        lines.append(b"||| %s ||| %s %s ||| %s" % (text, standard, further, points))
        reordering += [b"||| %s |||%s" % (text, own) for own in orientation]
    return PhraseRows(1, lines, reordering)


def new_spans(
    network: ContextNetwork, pvs: Sequence[PhrasalVerb], spans: Sequence[Span], queries: Singles
) -> Iterator[Span]:
    alone = {span.start: span.rows for span in spans if span.rows.length == 1}
    for pv in pvs:
        template = next((alone[at] for at in (pv.verb, *pv.particles) if at in alone), None)
        if template is None or len(template.scores[0].split()) < STANDARD_SCORES:
            continue
        if targets := best_offers(network, pv.lemma, queries[pv.verb]):
            yield Span(pv.verb, _rows_like(template, targets))
        for at in pv.particles:
            yield Span(at, _rows_like(alone.get(at, template), {"": 1}))
