"""The report's sentences side by side, as data for its script."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from mtplug.evaluation.inputs.streams import Stream
from mtplug.evaluation.metrics.formulas import chrf
from mtplug.evaluation.metrics.statistics import character_statistics
from mtplug.evaluation.phrasal.words import Span, is_word, target_spans, target_tokens
from mtplug.evaluation.results import Report
from mtplug.moses.tokens import unescape

if TYPE_CHECKING:
    from mtplug.evaluation.phrasal.analysis import Use

# Runs of text, each with the style that it is shown in.
Pieces = list[tuple[str, str]]

MAX_SENTENCES = 5000


def sentence_data(report: Report) -> list[dict[str, Any]]:
    """At most `MAX_SENTENCES` segments, those with a phrasal verb before the rest."""
    test_set = report.test_set
    uses = defaultdict(list)
    for use in report.phrasal.uses if report.phrasal else ():
        uses[use.segment].append(use)
    rows = sorted(list(dict.fromkeys([*uses, *range(len(test_set))]))[:MAX_SENTENCES])
    references = [_take(stream, rows) for stream in test_set.references]
    outputs = [_take(stream, rows) for stream in _median_runs(report)]
    scores = chrf(character_statistics(references, outputs, lowercase=False)).round(1).tolist()
    return [
        {
            "line": row + 1,
            "chrf": scores[index],
            "source": test_set.source and _source(test_set.source.lines[row], uses[row]),
            "pvs": [_describe(use, report) for use in uses[row]],
            **_translations(
                [one.lines[index] for one in references],
                [one.lines[index] for one in outputs],
                uses[row],
            ),
        }
        for index, row in enumerate(rows)
    ]


def _take(stream: Stream, rows: Sequence[int]) -> Stream:
    return replace(stream, lines=[stream.lines[row] for row in rows])


def _median_runs(report: Report) -> Iterable[Stream]:
    for system, runs in zip(report.systems, report.test_set.systems.values(), strict=True):
        rising = sorted(range(len(runs)), key=system.metrics["bleu"].runs.__getitem__)
        yield runs[rising[len(runs) // 2]]


def _describe(use: "Use", report: Report) -> dict[str, Any]:
    hits = use.hit_rates(report.test_set) if use.aligned else None
    return {"lemma": use.lemma, "slices": use.subsets, "hits": hits}


def _pieces(line: str, styles: dict[Span, str]) -> Pieces:
    pieces, done = [], 0
    for (start, end), style in sorted(styles.items()):
        pieces += [(line[done:start], ""), (line[start:end], style)]
        done = end
    return [(unescape(text), style) for text, style in [*pieces, (line[done:], "")] if text]


def _source(line: str, uses: Sequence["Use"]) -> Pieces:
    return _pieces(line, {span: "pv" for use in uses for span in use.spans})


def _translations(
    references: Sequence[str], outputs: Sequence[str], uses: Sequence["Use"]
) -> dict[str, list[Pieces]]:
    shown, wanted = [], set()
    for number, line in enumerate(references):
        linked = [at for use in uses for links in use.links[number : number + 1] for at in links]
        spans, tokens = (target_spans(line), target_tokens(line)) if linked else ([], [])
        shown.append(_pieces(line, {spans[at]: "pv" for at in linked}))
        wanted |= {tokens[at] for at in linked}
    baseline = target_tokens(outputs[0])
    return {"references": shown, "outputs": [_output(line, wanted, baseline) for line in outputs]}


def _output(line: str, wanted: Collection[str], baseline: Sequence[str]) -> Pieces:
    """Mark the words that translate a PV in a reference, and those that the baseline lacks."""
    styles, unused = {}, Counter(baseline)
    for span, token in zip(target_spans(line), target_tokens(line), strict=True):
        unused[token] -= 1
        style = ["pv"] * (token in wanted) + ["new"] * (unused[token] < 0 and is_word(token))
        if style:
            styles[span] = " ".join(style)
    return _pieces(line, styles)
