"""The page's sentences side by side, as data for its script."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, Any

import numpy as np

from mtplug.evaluation.inputs.streams import Stream
from mtplug.evaluation.metrics.formulas import chrf
from mtplug.evaluation.metrics.statistics import chrf_statistics
from mtplug.evaluation.results import Report
from mtplug.moses.tokens import unescape

if TYPE_CHECKING:
    from mtplug.evaluation.phrasal.analysis import Use
    from mtplug.evaluation.phrasal.words import Span

MAX_SENTENCES = 20_000

_UNESCAPED = re.compile(r"""[<>'"\[\]]|&(?!#?\w+;)""")
_TOKENISED_END = re.compile(r"[ |][.?!]$", re.MULTILINE)
_NOT_TOKENISED = re.compile(r"\w[.?!]$|\w&(?:amp|quot|lt|gt);", re.MULTILINE)
_RIGHT_TO_LEFT_SHARE = 0.25


def sentence_data(report: Report) -> dict[str, Any]:
    """The texts, in pieces that are in turn plain and highlighted, with scores and verdicts."""
    test_set, rows, shown = report.test_set, _chosen_rows(report), _median_runs(report)
    uses = defaultdict(list)
    for use in report.phrasal.uses if report.phrasal else ():
        uses[use.segment].append(use)
    outputs = [test_set.outputs[output] for output in shown]
    sides = (
        [replace(one, lines=[one.lines[row] for row in rows]) for one in side]
        for side in (test_set.references, outputs)
    )
    scores = chrf(chrf_statistics(next(sides), next(sides), report.convention)).round(1).tolist()
    source = test_set.source
    decode, decode_source = _decoder([*test_set.references, *outputs]), _decoder([source])

    def sentence(row: int, chrfs: list[float]) -> dict[str, Any]:
        verbs = [span for use in uses[row] for span in use.spans]
        return {
            "line": row + 1,
            "chrf": chrfs,
            "pvs": [_describe(use, report, shown) for use in uses[row]],
            "source": source and _pieces(source.lines[row], verbs, decode_source),
            "references": [
                _pieces(one.lines[row], _reference_spans(uses[row], number), decode)
                for number, one in enumerate(test_set.references)
            ],
            "outputs": [
                _pieces(one.lines[row], _output_spans(uses[row], number), decode)
                for number, one in zip(shown, outputs, strict=True)
            ],
        }

    return {
        "names": list(test_set.systems),
        "direction": _direction(test_set.references[0]),
        "sentences": list(map(sentence, rows, scores)),
    }


def _chosen_rows(report: Report) -> list[int]:
    """At most `MAX_SENTENCES` segments, taken from each slice in turn."""
    slices = report.phrasal.slices() if report.phrasal else ()
    groups = [np.flatnonzero(chosen).tolist() for _, chosen, _ in slices]
    in_turn = chain.from_iterable(zip_longest(*groups, range(len(report.test_set))))
    return sorted([row for row in dict.fromkeys(in_turn) if row is not None][:MAX_SENTENCES])


def _median_runs(report: Report) -> list[int]:
    """For each system, the number of the output that is its median run by BLEU."""
    medians, first = [], 0
    for estimate in report.estimates("bleu"):
        medians.append(first + int(np.argsort(estimate.runs)[len(estimate.runs) // 2]))
        first += len(estimate.runs)
    return medians


def _decoder(streams: Sequence[Stream | None]) -> Callable[[str], str]:
    """Moses' escapes are undone only in text that is tokenised and escaped throughout."""
    text = "\n".join(line.rstrip() for one in streams if one for line in one.lines)
    is_raw = len(_NOT_TOKENISED.findall(text)) > len(_TOKENISED_END.findall(text))
    return str if is_raw or _UNESCAPED.search(text) else unescape


def _direction(reference: Stream) -> str:
    """A browser would go by a line's first letter, which is often that of a Latin name."""
    kinds = Counter(map(unicodedata.bidirectional, "".join(reference.sample())))
    leftward = kinds["R"] + kinds["AL"]
    return "rtl" if leftward > _RIGHT_TO_LEFT_SHARE * (leftward + kinds["L"]) else "ltr"


def _reference_spans(uses: Sequence["Use"], reference: int) -> Iterable["Span"]:
    return chain(*(spans for use in uses for spans in use.reference_spans[reference:][:1]))


def _output_spans(uses: Sequence["Use"], output: int) -> Iterable["Span"]:
    return chain(*(use.verdicts[output].spans for use in uses if use.judged))


def _pieces(line: str, spans: Iterable["Span"], decode: Callable[[str], str]) -> list[str]:
    pieces, done = [], 0
    for start, end in sorted(spans):
        if start >= done:  # Two verbs may claim the same word.
            pieces += [line[done:start], line[start:end]]
            done = end
    return list(map(decode, [*pieces, line[done:]]))


def _describe(use: "Use", report: Report, shown: Sequence[int]) -> dict[str, Any]:
    """The verdict on each run that is shown, and how many of that system's runs are adequate."""
    verdicts = []
    if use.judged:
        by_system = report.test_set.by_system([one.adequate for one in use.verdicts])
        for output, runs in zip(shown, by_system, strict=True):
            own = use.verdicts[output]
            found = {"adequate": own.adequate, "reason": own.reason.label}
            verdicts.append(found | {"right": sum(runs), "runs": len(runs)})
    return {"lemma": use.lemma, "slices": use.subsets, "verdicts": verdicts}
