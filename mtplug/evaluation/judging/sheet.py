"""The blind sheet on which a person judges PV translations."""

import hashlib
import json
import os
import random
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mtplug.evaluation.inputs.streams import Text
from mtplug.evaluation.inputs.testset import Systems, load_test_set
from mtplug.evaluation.judging.formats import Key, key_beside, write_sheet
from mtplug.evaluation.phrasal.words import Span
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.io.writing import is_stream
from mtplug.moses.tokens import unescape
from mtplug.support.errors import InputError

if TYPE_CHECKING:
    from mtplug.tagging import Tagger


@guarded
def export_sheet(
    systems: Systems,
    references: Sequence[Text],
    source: Text,
    output: StrPath,
    *,
    key: StrPath | None = None,
    size: int | None = None,
    tagger: "Tagger | None" = None,
    seed: int = 1,
    system_ids: Sequence[str] = (),
    reference_ids: Sequence[str] = (),
) -> Key:
    """Write a blind sheet on which people can judge the systems' translations of phrasal verbs.

    It has a shuffled row for each distinct translation of each verb, or of `size` verbs drawn at
    random. The `key`, by default beside it, says whose each translation is. Neither file may exist.
    Of a system with several runs, the first is judged.
    """
    from mtplug.evaluation.phrasal.analysis import find_uses
    from mtplug.evaluation.phrasal.source import Source, require_english
    from mtplug.tagging import Tagger

    key = _new_files(output, key)
    test_set = load_test_set(
        systems, references, source, system_ids=system_ids, reference_ids=reference_ids
    )
    assert test_set.source is not None
    require_english(test_set.source)
    uses = find_uses(Source(test_set.source.lines, tagger or Tagger()))
    if not uses:
        raise InputError(
            "it has no phrasal verb to judge",
            path=test_set.source.origin,
            remedy="check that this is the English side",
        )
    shuffler = random.Random(seed)
    rows: dict[tuple[int, str], list[str]] = {}
    shown = []
    for number, use in enumerate(shuffler.sample(uses, min(size or len(uses), len(uses)))):
        english = _bracket(test_set.source.lines[use.segment], use.spans)
        context = use.lemma, english, test_set.references[0].lines[use.segment]
        outputs = [_tidy(runs[0].lines[use.segment]) for runs in test_set.systems.values()]
        rows |= {(number, text): [*map(_tidy, context), text] for text in sorted(outputs)}
        shown.append([(number, text) for text in outputs])
    order = shuffler.sample(list(rows), len(rows))
    # The prefix ties a sheet to its key, and keeps a spreadsheet from taking an id for a date.
    digest = hashlib.sha256(json.dumps([list(rows.values()), order, shown]).encode()).hexdigest()
    items = {row: f"pv{digest[:6]}-{number}" for number, row in enumerate(order, 1)}
    found = Key(list(test_set.systems), [[items[row] for row in use] for use in shown])
    write_sheet(output, ([items[row], *rows[row]] for row in order), key, found)
    return found


def _new_files(sheet: StrPath, key: StrPath | None) -> StrPath:
    """The key's path. Neither file may exist: a sheet may hold hours of a judge's work."""
    if Path(sheet).suffix.lower() in (".xlsx", ".xls", ".ods"):
        raise InputError("a sheet is written as text", path=sheet, remedy="name it .csv or .tsv")
    if key is None and is_stream(sheet):
        raise InputError("the key needs a file", remedy="name one with --key")
    key = key or key_beside(sheet)
    if os.path.abspath(key) == os.path.abspath(sheet):
        raise InputError("the sheet and its key are one file", path=key, remedy="name two")
    for path in (sheet, key):
        if os.path.isfile(path):
            raise InputError(
                "it exists already", path=path, remedy="remove it, or choose another name"
            )
    return key


def _bracket(line: str, spans: Sequence[Span]) -> str:
    for start, end in reversed(spans):
        line = f"{line[:start]}[[{line[start:end]}]]{line[end:]}"
    return line.replace("]] [[", " ")


def _tidy(line: str) -> str:
    """Odd spacing could give a system away."""
    return " ".join(unescape(line).split())
