"""Looking into lexicons: finding a verb, checking a file, comparing two, and exporting."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import NamedTuple

from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.io.writing import text_output
from mtplug.lexicon.cells import parse_value
from mtplug.lexicon.entry import PROPERTIES, Entry, Lexicon, normal_lemma
from mtplug.lexicon.evidence import VALUE_NAMES
from mtplug.lexicon.senses import format_senses
from mtplug.lexicon.slips import KnownLemmas
from mtplug.lexicon.storage import (
    SHIPPED,
    load_lexicon,
    parse_entry,
    parse_lexicon_sheet,
    read_table_text,
    repeated_lemma,
)
from mtplug.support.errors import InputError

_CONTRADICTIONS = (
    ({"separable": True, "transitive": False}, "separable but not transitive"),
    ({"transitive": False, "intransitive": False}, "neither transitive nor intransitive"),
)


def look_up(lexicon: Lexicon, query: str) -> list[Entry]:
    """Find the entries for words in any form, such as `gave it up`, or all those of one verb."""
    verb, *rest = normal_lemma(query).removeprefix("to ").split(" ")
    family = [entry for entry in lexicon if verb in entry.forms]
    if not rest:
        return family
    found = [entry for entry in family if _is_subsequence(entry.words[1:], rest)]
    longest = max((len(entry.words) for entry in found), default=0)
    return [entry for entry in found if len(entry.words) == longest]


def _is_subsequence(wanted: tuple[str, ...], words: list[str]) -> bool:
    remaining = iter(words)
    return all(word in remaining for word in wanted)


def contradictions(lemma: str, properties: Mapping[str, bool | None]) -> Iterator[tuple[str, str]]:
    """Each way in which the properties cannot all hold, with its remedy."""
    for values, description in _CONTRADICTIONS:
        if values.items() <= properties.items():
            yield f"a contradiction: {lemma!r} is {description}", f"change {' or '.join(values)}"


def _row_problems(
    row: dict[str, str], first_lines: dict[str, int], path: StrPath, line: int
) -> Iterator[InputError]:
    readable = dict(row)
    for name in PROPERTIES:
        try:
            parse_value(row.get(name, ""), name, path, line)
        except InputError as error:
            readable[name] = ""
            yield error
    try:
        entry = parse_entry(readable, path, line)
    except InputError as error:
        yield error
        return
    if first_lines.setdefault(entry.lemma, line) != line:
        yield repeated_lemma(entry.lemma, first_lines[entry.lemma], path, line)
    for problem, remedy in contradictions(entry.lemma, entry.properties):
        yield InputError(problem, path=path, line=line, remedy=remedy)


def _takeovers(
    typed: list[tuple[int, str]], own: KnownLemmas, path: StrPath
) -> Iterator[InputError]:
    """The likes of `cal off`, whose generated forms would take the uses of `call off`."""
    shipped = load_lexicon()
    for line, lemma in typed:
        if not shipped.get(lemma) and (other := own.sharing_forms(lemma)):
            problem = f"{lemma!r} shares forms with {other!r}, and may take its uses"
            yield InputError(problem, path=path, line=line, remedy="correct it, or give its forms")


@guarded
def check_lexicon(path: StrPath | None = None) -> list[InputError]:
    """List the duplicates, contradictions and bad values of a lexicon file, line by line."""
    path = SHIPPED if path is None else path
    first_lines: dict[str, int] = {}
    rows = parse_lexicon_sheet(read_table_text(path), path).rows
    problems = [
        error for line, row in rows for error in _row_problems(row, first_lines, path, line)
    ]
    typed = [(line, normal_lemma(row["lemma"])) for line, row in rows if not row.get("forms")]
    problems += _takeovers(typed, KnownLemmas(first_lines), path)
    return sorted(problems, key=lambda error: error.line or 0)


class Difference(NamedTuple):
    """`change` is `added`, `removed`, or the column whose value went from `old` to `new`."""

    lemma: str
    change: str
    old: str = ""
    new: str = ""


def _meanings(entry: Entry) -> str:
    return format_senses(replace(sense, definition="", sources=()) for sense in entry.senses)


def _changes(old: Entry, new: Entry) -> Iterator[Difference]:
    for name, before in old.properties.items():
        if before != (after := new.properties[name]):
            yield Difference(old.lemma, name, VALUE_NAMES[before], VALUE_NAMES[after])
    if set(old.forms) != set(new.forms):
        yield Difference(old.lemma, "forms", " ".join(old.forms), " ".join(new.forms))
    if old.senses_cell != new.senses_cell and _meanings(old) != _meanings(new):
        yield Difference(old.lemma, "senses", _meanings(old), _meanings(new))


def compare_lexicons(old: Lexicon, new: Lexicon) -> list[Difference]:
    """List the entries added, removed and changed. Evidence and row order do not count."""
    differences: list[Difference] = []
    for lemma in sorted({entry.lemma for entry in (*old, *new)}):
        before, after = old.get(lemma), new.get(lemma)
        if before and after:
            differences += _changes(before, after)
        else:
            differences.append(Difference(lemma, "added" if after else "removed"))
    return differences


@guarded
def export_lemmas(
    output: StrPath,
    path: StrPath | None = None,
    *,
    only: Collection[str] = (),
    forms: bool = False,
) -> None:
    """Write the lemmas that have all the `only` properties, or all their `forms`, one a line."""
    entries = [entry for entry in load_lexicon(path) if all(getattr(entry, p) for p in only)]
    with text_output(output) as stream:
        for entry in entries:
            verb, *rest = entry.words
            stream.writelines(
                " ".join([form, *rest]) + "\n" for form in (entry.forms if forms else [verb])
            )
