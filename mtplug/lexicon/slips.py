"""Telling a mistyped lemma from a new one."""

from collections import defaultdict
from collections.abc import Iterable

from mtplug.lexicon.inflection import inflect
from mtplug.lexicon.particles import PARTICLES


def _is_one_slip(typed: str, meant: str) -> bool:
    """Whether one letter is added, dropped or changed, or two neighbours are swapped."""
    while typed and typed[:1] == meant[:1]:
        typed, meant = typed[1:], meant[1:]
    swapped = typed[:2] == meant[1::-1] and typed[2:] == meant[2:]
    return typed[1:] == meant or typed == meant[1:] or typed[1:] == meant[1:] or swapped


class KnownLemmas:
    """The lemmas that a new one may be a slip for."""

    def __init__(self, lemmas: Iterable[str]) -> None:
        self._tails: defaultdict[str, list[str]] = defaultdict(list)
        self._verbs: defaultdict[str, list[str]] = defaultdict(list)
        for lemma in sorted(set(lemmas)):
            verb, _, tail = lemma.partition(" ")
            self._tails[verb].append(tail)
            self._verbs[tail].append(verb)

    def __contains__(self, lemma: str) -> bool:
        verb, _, tail = lemma.partition(" ")
        return tail in self._tails.get(verb, ())

    def sharing_forms(self, lemma: str) -> str | None:
        """Another lemma whose uses this one would take, as `cal off` would take *called off*."""
        verb, _, tail = lemma.partition(" ")
        forms = set(inflect(verb))
        others = (other for other in self._verbs.get(tail, ()) if other != verb)
        return next((f"{other} {tail}" for other in others if forms & {*inflect(other)}), None)

    def meant_by(self, lemma: str) -> str | None:
        """The known lemma that this unknown one is likely a slip for."""
        if lemma in self:
            return None
        if other := self.sharing_forms(lemma):
            return other
        verb, _, tail = lemma.partition(" ")
        if verb not in self._tails:
            near = [f"{v} {tail}" for v in self._verbs.get(tail, ()) if _is_one_slip(verb, v)]
        elif tail == "of" or not PARTICLES.issuperset(tail.split()):  # `of` is a slip for `off`.
            near = [f"{verb} {t}" for t in self._tails[verb] if _is_one_slip(tail, t)]
        else:
            return None
        # People seldom get the start of a word wrong, and the verbs with most entries are common.
        return max(
            near,
            key=lambda each: (each[0] == lemma[0], len(self._tails[each.partition(" ")[0]])),
            default=None,
        )
