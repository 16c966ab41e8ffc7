"""What a maintainer should look at, the most important first, and the sheet that carries it."""

import os
import re
import zlib
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.io.sheets import YES_OR_NO, from_text_cell, read_sheet
from mtplug.io.writing import text_output
from mtplug.lexicon import PROPERTIES, Entry, LexiconEditor, claims_of, find_conflicts
from mtplug.lexicon.cells import SPELLINGS, parse_lemma, parse_value
from mtplug.lexicon.editing import REMOVING, Cells, keeping
from mtplug.lexicon.evidence import OVERRIDE
from mtplug.lexicon.particles import ADVERBS
from mtplug.lexicon.senses import format_senses
from mtplug.lexicon.storage import repeated_lemma, write_rows
from mtplug.moses.tokens import Factors
from mtplug.support.errors import InputError
from mtplug.tagging.curation.concordance import Concordance
from mtplug.tagging.curation.proposing import MIN_SPLIT_USES, Proposal, find_proposals
from mtplug.tagging.tagger import Tagger

UNCHECKED, CONFLICT, PROPOSAL = REASONS = ("unchecked", "conflict", "proposal")
# An entry's weight is its number of uses. Sources that disagree are likelier to be wrong.
_CONFLICT_WEIGHT = 2
# A proposal weighs as much as an entry from this score on, and next to nothing at a score of 0.
_CONVINCING_SCORE, _LEAST_WEIGHT = 4.0, 0.01
_DECISIONS = YES_OR_NO | dict.fromkeys(("keep", "ok", "accept", "add"), True)
_DECISIONS |= dict.fromkeys(("remove", "reject", "delete"), False)
_COLUMNS = ("lemma", "decision", *PROPERTIES, "senses", "reason", "uses", "conflicts", "examples")
_KEY = re.compile(r"k([0-9a-f]{8})([0-9a-f]{8})([0-9a-f]{8})")


class Question(NamedTuple):
    """An entry to review, or a proposed one, with its number of uses and some numbered lines.

    `reason` is `unchecked`, `conflict` or `proposal`.
    """

    entry: Entry
    reason: str
    uses: int
    examples: list[tuple[int, str]]

    @property
    def senses(self) -> str:
        """The senses as a maintainer would type them."""
        return format_senses(replace(sense, sources=()) for sense in self.entry.senses)


def open_conflicts(entry: Entry) -> list[str]:
    """The claims about each property on which sources disagree and that no person has settled."""
    return [
        f"{name}: {' '.join(map(str, claims))}"
        for _, name, claims in find_conflicts([entry])
        if claims[0].basis != OVERRIDE
    ]


def _is_checked(entry: Entry) -> bool:
    deciding = (claims_of(entry, name)[:1] for name in PROPERTIES)
    return all(claims and claims[0].basis == OVERRIDE for claims in deciding)


def _proposed_entry(proposal: Proposal) -> Entry:
    if proposal.split_uses >= MIN_SPLIT_USES:
        return Entry(proposal.lemma, transitive=True, separable=True)
    if proposal.lemma.rpartition(" ")[2] in ADVERBS:
        return Entry(proposal.lemma)
    return Entry(proposal.lemma, transitive=True, intransitive=False, separable=False)


def _weighed_entries(corpus: Concordance) -> Iterator[tuple[float, Question]]:
    listed = corpus.listed_uses()
    for entry in corpus.lexicon:
        uses = listed.get(entry.lemma)
        count, examples = (len(uses.verb), corpus.examples(uses)) if uses else (0, [])
        if open_conflicts(entry):
            yield _CONFLICT_WEIGHT * count, Question(entry, CONFLICT, count, examples)
        elif count and not _is_checked(entry):
            yield count, Question(entry, UNCHECKED, count, examples)


def _weighed_proposals(corpus: Concordance) -> Iterator[tuple[float, Question]]:
    for proposal in find_proposals(corpus):
        weight = proposal.uses * min(1, max(_LEAST_WEIGHT, proposal.score / _CONVINCING_SCORE))
        yield (
            weight,
            Question(_proposed_entry(proposal), PROPOSAL, proposal.uses, proposal.examples),
        )


@guarded
def review_questions(
    corpus: StrPath,
    editor: LexiconEditor,
    *,
    only: Collection[str] = (),
    factors: Factors = Factors(),  # noqa: B008
    raw: bool = False,
    threads: int | None = None,
) -> list[Question]:
    """List the unchecked entries, conflicts and proposals that matter most for a text.

    What the editor's overrides have settled is left out. `only` names the reasons to keep.
    """
    tagger = Tagger(editor.current, factors=factors)
    concordance = Concordance(corpus, tagger, raw=raw, threads=threads)
    weighed = [*_weighed_entries(concordance), *_weighed_proposals(concordance)]
    weighed.sort(key=lambda pair: -pair[0])
    return [question for _, question in weighed if question.reason in (only or REASONS)]


def _checksums(lemma: str, values: Iterable[bool | None], senses: str) -> tuple[str, ...]:
    """They tell which parts of a row were edited, whatever has happened to the lexicon since."""
    return tuple(f"{zlib.crc32(part.encode()):08x}" for part in (lemma, repr([*values]), senses))


def _row(question: Question) -> list[object]:
    entry, reason, uses, examples = question
    values = entry.properties.values()
    return [
        *(entry.lemma, "", *map(SPELLINGS.get, values), question.senses, reason, uses),
        " // ".join(open_conflicts(entry)),
        " // ".join(f"{number}: {text}" for number, text in examples),
        "k" + "".join(_checksums(entry.lemma, values, question.senses)),
    ]


def refuse_existing_sheet(path: StrPath) -> None:
    if path != "-" and os.path.isfile(path) and os.path.getsize(path):
        remedy = "choose another name, or delete it once it has been applied"
        raise InputError("this file exists, and may hold decisions", path=path, remedy=remedy)


@guarded
def write_review_sheet(questions: Iterable[Question], path: StrPath) -> None:
    """Write questions to a new sheet, which is comma-separated if its name ends in `.csv`."""
    refuse_existing_sheet(path)
    is_csv = os.fspath(path).lower().endswith(".csv")
    with text_output(path) as stream:
        stream.write("\ufeff" if is_csv else "")  # Without it Excel does not read UTF-8.
        write_rows(stream, [[*_COLUMNS, "key"], *map(_row, questions)], "," if is_csv else "\t")


def _decision(row: dict[str, str], editor: LexiconEditor, path: StrPath, line: int) -> Cells | None:
    lemma, senses = parse_lemma(row["lemma"], path, line), from_text_cell(row.get("senses", ""))
    values = {name: parse_value(row[name], name, path, line) for name in PROPERTIES}
    if (word := row["decision"].lower()) and word not in _DECISIONS:
        problem, remedy = f"the decision is {row['decision']!r}", "write keep or remove, or nothing"
        raise InputError(problem, path=path, line=line, remedy=remedy)
    key = _KEY.fullmatch(row.get("key", "").lower())
    now = _checksums(lemma, values.values(), senses)
    own_lemma, own_values, own_senses = (
        not key or checksum != key[number] for number, checksum in enumerate(now, 1)
    )
    if not word and not (key and (own_lemma or own_values or own_senses)):
        return None
    if own_lemma and (meant := editor.known.meant_by(lemma)):
        problem = f"{lemma!r} looks like a slip for {meant!r}"
        remedy = "correct it, or delete the row and use `lexicon add --confirm`"
        raise InputError(problem, path=path, line=line, remedy=remedy)
    try:
        kept = keeping(lemma, values, senses=senses if own_senses and senses else None)
    except InputError as error:
        raise InputError(error.problem, path=path, line=line, remedy=error.remedy) from error
    return kept if _DECISIONS.get(word, True) else REMOVING


@guarded
def apply_review_sheet(path: StrPath, editor: LexiconEditor) -> int:
    """Record all of a sheet's decisions or none, and return their number.

    A row that was edited counts as kept even if its decision is empty.
    """
    decisions: dict[str, Cells] = {}
    lines: dict[str, int] = {}
    for line, row in read_sheet(path, ["lemma", "decision", *PROPERTIES]).rows:
        if cells := _decision(row, editor, path, line):
            lemma = parse_lemma(row["lemma"], path, line)
            if decisions.setdefault(lemma, cells) != cells:
                raise repeated_lemma(lemma, lines[lemma], path, line)
            lines[lemma] = line
    if decisions:
        editor.record(decisions)
    return len(decisions)
