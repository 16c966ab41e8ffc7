"""Each sentence's scores and each phrasal verb's verdict, as JSON Lines or CSV."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

from mtplug.evaluation.inputs.testset import TestSet
from mtplug.evaluation.results import Report
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.io.sheets import as_text_cell
from mtplug.io.writing import text_output
from mtplug.support.errors import InputError

if TYPE_CHECKING:
    from mtplug.evaluation.phrasal.analysis import Use
    from mtplug.evaluation.phrasal.words import Span

_SEPARATORS = {".csv": ",", ".tsv": "\t"}


class VerdictRecord(TypedDict):
    """One use of a phrasal verb in one output. Offsets count characters, as `line[start:end]`."""

    system: str
    run: int
    line: int
    lemma: str
    slices: list[str]
    adequate: bool | None
    reason: str | None
    accurate: bool | None
    source_words: list[str]
    source_offsets: list[list[int]]
    reference: int
    reference_words: list[str]
    reference_offsets: list[list[int]]
    output_words: list[str]
    output_offsets: list[list[int]]


def _run_names(test_set: TestSet) -> list[tuple[str, int]]:
    """For each output, its system and its place among that system's runs."""
    systems = test_set.systems.items()
    return [(name, run) for name, runs in systems for run in range(1, len(runs) + 1)]


def _words(line: str, spans: Iterable["Span"]) -> list[str]:
    return [line[start:end] for start, end in spans]


def _use_records(use: "Use", test_set: TestSet) -> Iterator[VerdictRecord]:
    assert test_set.source is not None
    for output, (system, run) in enumerate(_run_names(test_set)):
        verdict = use.verdicts[output] if use.judged else None
        reference, ours = (verdict.reference, verdict.spans) if verdict else (0, ())
        theirs = dict(enumerate(use.reference_spans)).get(reference, ())
        yield VerdictRecord(
            system=system,
            run=run,
            line=use.segment + 1,
            lemma=use.lemma,
            slices=use.subsets,
            adequate=verdict.adequate if verdict else None,
            reason=verdict.reason.value if verdict else None,
            accurate=use.hits[output] if use.aligned else None,
            source_words=_words(test_set.source.lines[use.segment], use.spans),
            source_offsets=list(map(list, use.spans)),
            reference=reference + 1,
            reference_words=_words(test_set.references[reference].lines[use.segment], theirs),
            reference_offsets=list(map(list, theirs)),
            output_words=_words(test_set.outputs[output].lines[use.segment], ours),
            output_offsets=list(map(list, ours)),
        )


def verdict_records(report: Report) -> list[VerdictRecord]:
    """List the verdict on every phrasal verb in every output, with the words that it rests on."""
    if report.phrasal is None:
        raise InputError(
            "there are no verdicts without the source", remedy="add the English source"
        )
    return [record for use in report.phrasal.uses for record in _use_records(use, report.test_set)]


def sentence_records(report: Report) -> Iterator[dict[str, Any]]:
    """Yield every sentence of every output with its scores, and its verdicts if there are any."""
    test_set, verdicts = report.test_set, defaultdict(list)
    for one in verdict_records(report) if report.phrasal else ():
        verdicts[one["system"], one["run"], one["line"]].append(one)
    streams = filter(None, (test_set.source, *test_set.references, *test_set.outputs))
    ids = next((stream.ids for stream in streams if stream.ids), None)
    runs = list(enumerate(zip(_run_names(test_set), test_set.outputs, strict=True)))
    for row in range(len(test_set)):
        for column, ((system, run), output) in runs:
            record: dict[str, Any] = {"system": system, "run": run, "line": row + 1}
            if ids:
                record["document"], record["segment"] = ids[row]
            record |= {name: float(one[row, column]) for name, one in report.sentences.items()}
            record["output"] = output.lines[row]
            record["references"] = [reference.lines[row] for reference in test_set.references]
            if test_set.source:
                record["source"] = test_set.source.lines[row]
                record["verdicts"] = verdicts.get((system, run, row + 1), [])
            yield record


@guarded
def write_sentences(report: Report, output: StrPath) -> None:
    """Write `sentence_records` as JSON Lines, or as a sheet if the name ends in .csv or .tsv."""
    records = sentence_records(report)
    first = next(records)
    _write(chain([first], records), list(first), output)


@guarded
def write_verdicts(report: Report, output: StrPath) -> None:
    """Write `verdict_records` as JSON Lines, or as a sheet if the name ends in .csv or .tsv."""
    _write(verdict_records(report), list(VerdictRecord.__annotations__), output)


def _cell(value: object) -> str:
    if isinstance(value, str):
        return as_text_cell(value)
    return "" if value is None else json.dumps(value, ensure_ascii=False)


def _write(records: Iterable[Mapping[str, object]], header: Sequence[str], output: StrPath) -> None:
    suffixes = Path(output).suffixes[-2:]
    separator = next(filter(None, (_SEPARATORS.get(one.lower()) for one in suffixes)), None)
    with text_output(output) as stream:
        # A system is often named after a file, whose name need not be UTF-8.
        stream.reconfigure(errors="replace")
        if separator is None:
            stream.writelines(json.dumps(record, ensure_ascii=False) + "\n" for record in records)
        else:
            sheet = csv.writer(stream, delimiter=separator)
            sheet.writerow(header)
            sheet.writerows(map(_cell, record.values()) for record in records)
