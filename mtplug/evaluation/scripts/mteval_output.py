"""What mteval prints and writes, to the byte, since other programs parse it."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

import numpy as np

from mtplug.evaluation.metrics.conventions import Convention
from mtplug.evaluation.metrics.formulas import WordCounts, length_ratio
from mtplug.evaluation.scripts.mteval import METRIC_ORDERS, ORDERS, Evaluation
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.io.writing import text_output, together
from mtplug.support.errors import InputError

_SCORE_ROW = re.compile(rb"(?:[^\t]*\t){2,4}[-+.e0-9]+")
_RULE = f"\n# {'-' * 72}"
_ORDER_HEADER = (
    " " * 8 + "   ".join(f"{order}-gram" for order in range(1, ORDERS + 1)),
    " " * 8 + "   ".join(["------"] * ORDERS),
)


@guarded
def mteval_lines(
    source: StrPath,
    references: StrPath,
    systems: StrPath,
    *,
    like: str = "mteval-v13a",
    metrics: Sequence[str] = ("NIST", "BLEU"),
    detail: int = 0,
    keep_case: bool = False,
    international: bool = False,
    isolate_non_ascii: bool = False,
    brevity_penalty: Literal["closest", "shortest"] = "closest",
    no_smoothing: bool = False,
    metrics_matr: bool = False,
) -> list[str]:
    """Score SGML or XML files as NIST's mteval does, and give its report without time stamps."""
    convention = replace(
        Convention.choose(like, "intl" if international else None, not keep_case),
        smoothing="none" if no_smoothing else "mteval",
        shortest_reference=brevity_penalty == "shortest",
        isolate_non_ascii=isolate_non_ascii,
    )
    evaluation = Evaluation.of(source, references, systems, convention)
    with together():
        for metric in metrics if metrics_matr else ():
            _write_metrics_matr(evaluation, metric)
    return list(_report(evaluation, metrics, detail))


def _report(evaluation: Evaluation, metrics: Sequence[str], detail: int) -> Iterator[str]:
    convention = evaluation.tokens.convention
    is_v14 = convention.like == "mteval-v14"
    yield from _introduction(evaluation, "\n" if is_v14 else "  ")
    for system in range(len(evaluation.systems)):
        for metric in metrics if detail > 0 else ():
            yield from _details(evaluation, system, metric, detail)
        if "BLEU" in metrics and convention.smoothing != "none" and not is_v14:
            yield _length_line(evaluation, system)
    sums = evaluation.statistics.sum(axis=0)
    for stream, own in zip(evaluation.systems, sums, strict=True):
        scores = "  ".join(f"{name} score = {evaluation.score(name, own):.4f}" for name in metrics)
        before, after = "\n" * ("NIST" not in metrics), " " * ("BLEU" not in metrics)
        yield f'{before}{scores}{after} for system "{stream.name}"'
    yield from (_RULE, "\nIndividual N-gram scoring", *_ORDER_HEADER)
    if "NIST" in metrics:
        yield from (*_order_lines(evaluation, "NIST", cumulative=False), "")
    if "BLEU" in metrics:
        yield from _order_lines(evaluation, "BLEU", cumulative=False)
    yield from (_RULE, "\n" * is_v14 + "Cumulative N-gram scoring", *_ORDER_HEADER)
    if "NIST" in metrics:
        yield from _order_lines(evaluation, "NIST", cumulative=True)
    yield ""
    if "BLEU" in metrics:
        yield from _order_lines(evaluation, "BLEU", cumulative=True)


def _introduction(evaluation: Evaluation, indent: str) -> Iterator[str]:
    source, target = evaluation.source.attributes, evaluation.references[0].attributes
    name, documents = source.get("setid", ""), len(list(evaluation.documents()))
    languages = f"{source.get('srclang', 'any')}-to-{target.get('trglang', 'any')}"
    yield f"{indent}Evaluation of {languages} translation using:"
    yield f'    src set "{name}" ({documents} docs, {len(evaluation.ids)} segs)'
    yield f'    ref set "{name}" ({len(evaluation.references)} refs)'
    yield f'    tst set "{name}" ({len(evaluation.systems)} systems)\n'


def _length_line(evaluation: Evaluation, system: int) -> str:
    sums = evaluation.statistics[:, system].sum(axis=0)
    counts = WordCounts.of(sums)
    shortfall = min(0.0, 1 - float(counts.reference_length / (counts.length or 1)))
    penalty = f"{math.log(math.exp(shortfall)):.15g}" if counts.length else "-Inf"
    return (
        f"length ratio: {length_ratio(sums):.15g} "
        f"({counts.length:.0f}/{counts.reference_length:.0f}), penalty (log): {penalty}"
    )


def _order_lines(evaluation: Evaluation, metric: str, *, cumulative: bool) -> Iterator[str]:
    scores = evaluation.by_order(metric, evaluation.statistics.sum(axis=0))
    rows = scores.cumulative if cumulative else scores.individual
    gap = "  " if evaluation.tokens.convention.like == "mteval-v14" else " "
    for stream, row in zip(evaluation.systems, rows, strict=True):
        values = "".join(f"  {value:.4f} " for value in row)
        yield f' {metric}:{values}{gap}"{stream.name}"'


def _details(evaluation: Evaluation, system: int, metric: str, detail: int) -> Iterator[str]:
    """Detail 1 adds documents, 2 segments, and 3 their tokens and matched n-grams."""
    statistics, grams = evaluation.statistics[:, system], f"{METRIC_ORDERS[metric]}-grams"
    scores, lengths = evaluation.score(metric, statistics), WordCounts.of(statistics).length
    whose = f'for system "{evaluation.systems[system].name}"'
    matched = evaluation.matched_ngrams(system) if detail >= 3 else {}
    for document, rows in evaluation.documents():
        for row in rows if detail >= 2 else ():
            if detail >= 3:
                yield from _token_lines(evaluation, system, row)
            for weight, count, words in matched.get(row, ()):
                ngram = " ".join(words)
                yield f"{weight:.2f} info for each of {count} {len(words)}-grams = '{ngram}'"
            yield (
                f"  {metric} score using {grams} = {scores[row]:.4f} {whose} on segment "
                f'{evaluation.ids[row][1]} of document "{document}" ({lengths[row]:.0f} words)'
            )
        yield (
            f"{metric} score using   {grams} = "
            f"{evaluation.score(metric, statistics[rows].sum(axis=0)):.4f} {whose} on document "
            f'"{document}" ({len(rows)} segments, {lengths[rows].sum():.0f} words)'
        )


def _token_lines(evaluation: Evaluation, system: int, row: int) -> Iterator[str]:
    sides = [("ref", one) for one in evaluation.references] + [("sys", evaluation.systems[system])]
    for side, stream in sides:
        tokens = " ".join(evaluation.tokens.convention.tokenizer(stream.lines[row]))
        yield f"{side} '{stream.name}', seg {evaluation.ids[row][1]}: {tokens}"


def _refuse_other_file(path: Path) -> None:
    """The user did not choose this name, so only earlier scores may be replaced."""
    if path.is_file() and not all(map(_SCORE_ROW.fullmatch, path.read_bytes().splitlines())):
        raise InputError(
            "this file holds something other than scores, and would be replaced",
            path=path,
            remedy="move it, or run in another folder",
        )


def _write_metrics_matr(evaluation: Evaluation, metric: str) -> None:
    """Write `METRIC-sys.scr`, `METRIC-doc.scr` and `METRIC-seg.scr`."""
    levels: dict[str, list[tuple[Sequence[str], Sequence[int]]]] = {
        "sys": [((), range(len(evaluation.ids)))],
        "doc": [((document,), rows) for document, rows in evaluation.documents()],
        "seg": [(key, (row,)) for row, key in enumerate(evaluation.ids)],
    }
    for level, parts in levels.items():
        sums = np.array([evaluation.statistics[list(rows)].sum(axis=0) for _, rows in parts])
        path = Path(f"{metric}-{level}.scr")
        _refuse_other_file(path)
        with text_output(path) as file:
            for stream, scores in zip(
                evaluation.systems, evaluation.score(metric, sums).T, strict=True
            ):
                for (key, _), value in zip(parts, scores, strict=True):
                    set_id = stream.attributes.get("setid", "")
                    print(set_id, stream.name, *key, f"{value:.15g}", sep="\t", file=file)
