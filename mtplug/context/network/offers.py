"""Rows that the phrase table lacks: a phrasal verb's translations, and its prefix or nothing."""

from collections.abc import Iterator, Sequence

from mtplug.context.network.model import Vocabulary
from mtplug.context.network.verbs import VerbChoice
from mtplug.context.rows import Span
from mtplug.moses.table.filtering import STANDARD_SCORES, likeliest, split_row, target_of

#: What stands in a new row for the two scores of p(source | target).
_INVERSE = 0.05


def _span_like(template: Span, start: int, targets: dict[str, float]) -> Span:
    """Rows for one word, with the reordering and any further scores of the template's likeliest."""
    _, likely, scores, *_ = split_row(likeliest(template.rows.splitlines(), 1)[0])
    further = b" ".join(scores.split()[STANDARD_SCORES:])
    others = template.reordering.splitlines(True)
    reordering = [line for line in others if line.count(b"|||") == 1]
    orientation = [line.rpartition(b"|||")[2] for line in others if target_of(line) == likely]
    rows = []
    for target, share in targets.items():
        text = target.encode(errors="surrogateescape")
        points = b" ".join(b"0-%d" % at for at in range(len(text.split())))
        standard = b"%g %g %.3g %.3g" % (_INVERSE, _INVERSE, share, share)
        rows.append(b"new ||| %s ||| %s %s ||| %s\n" % (text, standard, further, points))
        reordering += [b"new ||| %s |||%s" % (text, own) for own in orientation]
    return Span(start, 1, b"".join(rows), b"".join(reordering), is_new=True)


def new_spans(
    vocabulary: Vocabulary, choices: Sequence[VerbChoice], spans: Sequence[Span]
) -> Iterator[Span]:
    alone = {span.start: span for span in spans if span.length == 1}
    for choice in choices:
        pv = choice.pv
        template = next((alone[at] for at in (pv.verb, *pv.particles) if at in alone), None)
        if template is None or len(template.rows.split(b"|||", 3)[2].split()) < STANDARD_SCORES:
            continue
        if targets := choice.offers():
            yield _span_like(template, pv.verb, targets)
        for at in pv.particles:
            prefix = vocabulary.text_of([choice.prefix]) if at == pv.particles[0] else ""
            yield _span_like(alone.get(at, template), at, {prefix: 1})
