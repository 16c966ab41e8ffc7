"""`mtplug lexicon review` at the terminal."""

from collections.abc import Sequence

import click

from mtplug.lexicon import PROPERTIES, LexiconEditor
from mtplug.lexicon.editing import REMOVING, Cells, keeping
from mtplug.lexicon.evidence import VALUE_NAMES
from mtplug.support.errors import InputError
from mtplug.tagging.curation.reviewing import PROPOSAL, Question, open_conflicts

_PROPERTY_KEYS = dict(zip("tisd", PROPERTIES, strict=True))
_KEYS = """Type a letter and Enter.
  y  keep it as shown           t i s d  switch a property      e  type its senses
  n  remove it, or reject it    Enter    pass over it           b  go back      q  quit"""


def _say(text: str = "") -> None:
    click.echo(text, err=True)


def _ask(prompt: str) -> str:
    return str(click.prompt(prompt, default="", show_default=False, err=True)).strip()


def _show(question: Question, number: int, total: int) -> None:
    entry = question.entry
    lemma = click.style(entry.lemma, bold=True)
    _say(f"\n[{number:,}/{total:,}] {lemma}: {question.reason}, {question.uses:,} use(s)")
    marked = {*entry.forms, *entry.words}
    for line, text in question.examples:
        words = (click.style(w, bold=True) if w.lower() in marked else w for w in text.split(" "))
        _say(f"  {line:>8}: {' '.join(words)}")
    for conflict in open_conflicts(entry):
        _say(f"  Sources disagree on {conflict}")
    if senses := [", ".join(sense.equivalents) or sense.definition for sense in entry.senses]:
        _say(f"  Senses: {' | '.join(senses)}")


def _answer(question: Question) -> Cells | str:
    """A decision, or the key that moves on without one."""
    lemma, values, senses = question.entry.lemma, question.entry.properties, None
    while True:
        shown = (
            f"[{key}] {name} {VALUE_NAMES[values[name]]}" for key, name in _PROPERTY_KEYS.items()
        )
        _say(f"  {'   '.join(shown)}")
        typed = _ask("  Add it?" if question.reason == PROPOSAL else "  Keep it?").lower()
        is_changed = senses is not None or values != question.entry.properties
        if typed in ("y", "yes"):
            try:
                return keeping(lemma, values, senses=senses)
            except InputError as error:
                _say(f"  {error.problem.capitalize()}.")
        elif typed in ("n", "no"):
            return REMOVING
        elif typed in ("b", "q") or not (typed or is_changed):
            return typed
        elif typed == "e":
            senses = _ask("  Senses, as in `cancel, abandon | recall`") or None
        elif typed and set(typed) <= _PROPERTY_KEYS.keys():
            values |= {name: not values[name] for name in map(_PROPERTY_KEYS.__getitem__, typed)}
        else:
            _say(_KEYS if typed else "  Type y to keep your changes, or b or q to drop them.")


def ask_all(questions: Sequence[Question], editor: LexiconEditor) -> int:
    """Go through the questions, recording each decision as it is made, and return their number."""
    decided, at = set(), 0
    _say(_KEYS if questions else "There is nothing left to review.")
    try:
        while at < len(questions):
            question = questions[at]
            if entry := editor.current.get(question.entry.lemma):  # It may have been decided.
                question = question._replace(entry=entry)
            _show(question, at + 1, len(questions))
            if (answer := _answer(question)) == "q":
                break
            if isinstance(answer, dict):
                editor.record({question.entry.lemma: answer})
                decided.add(question.entry.lemma)
                _say("  Removed; b goes back." if answer is REMOVING else "  Kept.")
            at = max(at - 1, 0) if answer == "b" else at + 1
    except click.Abort:  # Ctrl-C and the end of the input are ways to quit.
        _say()
    return len(decided)
