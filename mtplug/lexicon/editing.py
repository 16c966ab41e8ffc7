"""Adding, changing and removing entries by way of an overrides file."""

import os
from collections.abc import Mapping

from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.io.writing import is_stream
from mtplug.lexicon.build import Sources, merged_lexicon, write_merged
from mtplug.lexicon.cells import parse_lemma
from mtplug.lexicon.entry import PROPERTIES, Entry, Lexicon, without_placeholders
from mtplug.lexicon.evidence import VALUE_NAMES
from mtplug.lexicon.maintain import contradictions
from mtplug.lexicon.overrides import Overrides, read_overrides, record_decisions
from mtplug.lexicon.slips import KnownLemmas
from mtplug.lexicon.sources.built import lexicon_records
from mtplug.lexicon.sources.tables import source_name
from mtplug.lexicon.storage import SHIPPED, is_build_output, load_lexicon
from mtplug.support.errors import InputError

Values = Mapping[str, bool | None]
Cells = dict[str, str]


def keeping(lemma: str, values: Values, **others: str | None) -> Cells:
    """The cells of an override that keeps an entry with these properties and other cells."""
    if unknown := sorted(values.keys() - PROPERTIES):
        raise InputError(f"{unknown[0]} is not a property", remedy=f"use {', '.join(PROPERTIES)}")
    for problem, remedy in contradictions(lemma, values):
        raise InputError(problem, remedy=remedy)
    cells = {name: VALUE_NAMES[value] for name, value in values.items()}
    return (
        cells | {name: text for name, text in others.items() if text is not None} | {"remove": ""}
    )


REMOVING: Cells = {"remove": "yes"}


def _has_content(path: StrPath) -> bool:
    return os.path.isfile(path) and os.path.getsize(path) > 0


class LexiconEditor:
    """Adds, changes and removes entries, and records each decision at once in an overrides file.

    `lexicon` is the file that is being kept, or None for the shipped one; only `save` writes one.
    `current` is that lexicon with all the decisions in force.
    """

    @guarded
    def __init__(self, overrides: StrPath, lexicon: StrPath | None = None) -> None:
        if is_stream(overrides) or (lexicon is not None and is_stream(lexicon)):
            raise InputError("a lexicon and its overrides are read twice", remedy="give files")
        self.overrides, self.path = overrides, SHIPPED if lexicon is None else lexicon
        if is_build_output(overrides):
            remedy = "give it as --lexicon, and a file of your own as --overrides"
            raise InputError("this is a built lexicon", path=overrides, remedy=remedy)
        self._base = load_lexicon(self.path)
        self.known = KnownLemmas(entry.lemma for entry in (*self._base, *self._base.removed))
        self._refresh()

    def _refresh(self) -> None:
        """Only the lemmas that have an override are merged again."""
        overrides = read_overrides(self.overrides) if _has_content(self.overrides) else Overrides()
        overrides.refuse_slips(self.known)
        base, rows = self._base, overrides.rows
        touched = Lexicon(entry for entry in (*base, *base.removed) if entry.lemma in rows)
        records = overrides.apply(lexicon_records(touched, source_name(self.path)))
        new = merged_lexicon(records, overrides.removed(base))
        self.current = Lexicon(
            [*(entry for entry in base if entry.lemma not in rows), *new],
            removed=[*(entry for entry in base.removed if entry.lemma not in rows), *new.removed],
        )

    def record(self, decisions: Mapping[str, Cells]) -> None:
        """Write decisions that have been checked for slips."""
        confirmed = {
            lemma: cells if lemma in self.known else cells | {"confirmed": "yes"}
            for lemma, cells in decisions.items()
        }
        record_decisions(self.overrides, confirmed)
        self._refresh()

    def _is_removed(self, lemma: str) -> bool:
        return any(entry.lemma == lemma for entry in self.current.removed)

    def _unlisted(self, lemma: str, remedy: str) -> InputError:
        meant = self.known.meant_by(lemma)
        problem = f"the lexicon has no entry for {lemma!r}"
        return InputError(f"{problem}, but has {meant!r}" if meant else problem, remedy=remedy)

    def _keep(self, lemma: str, values: Values, senses: str | None, forms: str | None) -> Entry:
        self.record({lemma: keeping(lemma, values, senses=senses, forms=forms)})
        return next(entry for entry in self.current if entry.lemma == lemma)

    def add(
        self,
        lemma: str,
        *,
        senses: str | None = None,
        forms: str | None = None,
        confirm: bool = False,
        **properties: bool | None,
    ) -> Entry:
        """Add an entry or bring one back. One that looks like a slip needs `confirm`."""
        lemma = _typed_lemma(lemma)
        if self.current.get(lemma):
            raise InputError(f"the lexicon has {lemma!r} already", remedy="use `lexicon change`")
        if not confirm and self.known.meant_by(lemma):
            raise self._unlisted(lemma, "correct it, or give --confirm if it is another verb")
        return self._keep(lemma, properties, senses, forms)

    def change(
        self,
        lemma: str,
        *,
        senses: str | None = None,
        forms: str | None = None,
        **properties: bool | None,
    ) -> Entry:
        """Set some of an entry's properties, senses or forms. A property of None is cleared."""
        if not self.current.get(lemma := _typed_lemma(lemma)):
            raise self._unlisted(lemma, "correct it, or use `lexicon add`")
        return self._keep(lemma, properties, senses, forms)

    def remove(self, lemma: str, *, confirm: bool = False) -> None:
        """Drop an entry and stop its tagging. A verb with no entry needs `confirm`."""
        lemma = _typed_lemma(lemma)
        if not (confirm or self.current.get(lemma) or self._is_removed(lemma)):
            raise self._unlisted(lemma, "correct it, or give --confirm to stop its tagging")
        self.record({lemma: REMOVING})

    def check_output(self, output: StrPath) -> None:
        """Refuse to replace the overrides, or any file but a lexicon that nobody has edited."""
        if os.path.realpath(output) == os.path.realpath(self.overrides):
            raise InputError("this is the overrides file", path=output, remedy="choose another")
        if _has_content(output) and not is_build_output(output):
            problem = "this file is not as a build wrote it, so replacing it could lose your edits"
            remedy = "give it as --lexicon, and choose another output"
            raise InputError(problem, path=output, remedy=remedy)

    def save(self, output: StrPath) -> None:
        """Write `current` as a lexicon file, which may be the one that is being kept."""
        self.check_output(output)
        overrides = self.overrides if _has_content(self.overrides) else None
        write_merged(Sources(extend=self.path, overrides=overrides), output, editing=True)


def _typed_lemma(text: str) -> str:
    return parse_lemma(without_placeholders(text), None, None)
