"""Moving or joining a sentence's phrasal verbs, as the system's training text had them."""

from collections.abc import Sequence

from mtplug.moses.tokens import split_tokens
from mtplug.tagging import PhrasalVerb
from mtplug.tagging.text.rewriting import JOINER, join_line, move_line
from mtplug.translation.engine.sentences import Sentence

JOINED, MOVED = "joined", "moved"
REWRITES = {JOINED: join_line, MOVED: move_line}


def rewrite(sentence: Sentence, pvs: Sequence[PhrasalVerb], how: str) -> tuple[Sentence, list[int]]:
    """The new sentence, and the place in it of each old word. Marked-up verbs stay as they are."""
    pvs = [pv for pv in pvs if not sentence.has_markup_on(pv)]
    numbers = REWRITES[how](" ".join(map(str, range(len(sentence.words)))), pvs).split()
    new_place = {int(old): new for new, own in enumerate(numbers) for old in own.split(JOINER)}
    places = [new_place[old] for old in range(len(sentence.words))]
    return sentence.rearranged(split_tokens(REWRITES[how](sentence.text, pvs)), places), places
