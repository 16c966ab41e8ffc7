"""Words as sums of pieces, so that related words share what is learnt."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mtplug.context.network.layers import NO_PIECE
from mtplug.lexicon.irregular import PAST_FORMS
from mtplug.support.arrays import Numbers
from mtplug.support.kernels import inlined, kernel
from mtplug.tagging import PhrasalVerb

SOURCE_PIECES = 7
#: The columns of a target word's pieces.
WORD, STEM, ENDING = range(3)
TARGET_PIECES = 7
#: A source word's translation is read up to this many words.
OPTION_WORDS = 4
#: Besides its head's pieces an option has its frame, alone and with two of them, and other words.
OPTION_PIECES = TARGET_PIECES + 3 + OPTION_WORDS - 1
FRAME_ROWS = 1 << 16
_BASE_OF = {form: verb for verb, forms in PAST_FORMS.items() for form in forms}
_EQUIVALENTS = 2
AUXILIARIES = ("be", "have")


class SourceType(NamedTuple):
    """A source word as the network sees it. In a phrasal verb, `role` is 0 for the verb."""

    word: str
    unit: str = ""
    role: int = 0
    kind: str = ""
    split: bool = False
    verb_ending: str = ""

    @property
    def group(self) -> str:
        """The words whose translations compete with this one's."""
        return self.unit if self.unit and not self.role else english_stem(self.word)


def english_stem(word: str) -> str:
    """A rough stem that the forms of a verb share: `cancel` for `cancelled` and `cancels`."""
    word = _BASE_OF.get(word, word)
    for ending in ("ing", "ed", "s"):
        if word.endswith(ending) and len(word) - len(ending) > 2 and not word.endswith("ss"):
            word = word.removesuffix(ending)
            break
    if len(word) > 3 and (word[-1] in "eiy" or word[-1] == word[-2]):
        word = word[:-1]
    return word[:-1] if len(word) > 3 and word[-1] == "i" else word


def _inflection(word: str) -> str:
    if word in _BASE_OF:
        return "ed"
    return next((ending for ending in ("ing", "ed", "s") if word.endswith(ending)), "")


def source_types(words: Sequence[str], pvs: Iterable[PhrasalVerb]) -> list[SourceType]:
    types = [SourceType(word.lower()) for word in words]
    for pv in pvs:
        split, ending = pv.particles[0] > pv.verb + 1, _inflection(types[pv.verb].word)
        for role, at in enumerate((pv.verb, *pv.particles)):
            types[at] = SourceType(types[at].word, pv.lemma, role, pv.kind, split, ending)
    return types


def source_pieces(each: SourceType, equivalents: Mapping[str, Sequence[str]]) -> list[str]:
    word, stem = each.word, english_stem(each.word)
    own, ending = [f"word {word}", f"stem {stem}"], f"ending {word[-2:]} {_inflection(word)}"
    if not each.unit:
        return [*own, ending]
    others = [] if each.role else list(map(english_stem, equivalents.get(each.unit, ())))
    if others and stem not in others and each.kind == "particle":
        # What the bare verb means would mislead, so it has a piece for such uses alone.
        own = [f"idiom {stem}"]
    place = f"place {each.role} {each.kind} {each.split} {each.verb_ending}"
    meanings = (f"stem {other}" for other in others[:_EQUIVALENTS])
    return [*own, ending, f"unit {each.unit} {each.role}", place, *meanings]


def target_pieces(word: str) -> list[str]:
    """The word, its stem and its ending, then a shorter and a longer start and two shorter ends."""
    word = word.lower()
    starts = [f"start{size} {word[:size]}" for size in (4, 3, 6)]
    ends = [f"end{size} {word[-size:]}" for size in (3, 2, 1)]
    return [f"word {word}", starts[0], ends[0], *starts[1:], *ends[1:]]


def common_pieces(pieces: Iterable[Iterable[str]], uses: Iterable[int]) -> dict[str, int]:
    """Each piece's uses, commonest first. Only a phrasal verb is kept for a single use."""
    counts: Counter[str] = Counter()
    for own, count in zip(pieces, uses, strict=True):
        for piece in own:
            counts[piece] += count
    return {p: count for p, count in counts.most_common() if count > 1 or p.startswith("unit ")}


def numbered(pieces: Iterable[Sequence[str]], numbers: Mapping[str, int], width: int) -> Numbers:
    rows = [
        [numbers.get(p, NO_PIECE) for p in own] + [NO_PIECE] * (width - len(own)) for own in pieces
    ]
    return np.array(rows, np.int32).reshape(-1, width)


@inlined
def _frame_row(first: int, key: int, kind: int) -> int:
    return first + (((key * 4 + kind) * 0x9E3779B97F4A7C1 >> 24) & (FRAME_ROWS - 1))


@kernel
def option_pieces(options: Numbers, of_word: Numbers, first_frame_row: int) -> Numbers:
    """The pieces of each run of words, whose rarest word is its head and the rest its frame.

    Words are numbered from 1, commonest first. Frames are hashed to the table's last rows.
    """
    pieces = np.zeros((len(options), OPTION_PIECES), np.int32)
    for item in range(len(options)):
        words, own, head = options[item], pieces[item], 0
        for at in range(OPTION_WORDS):
            if words[at] > words[head]:
                head = at
        frame, filled = 0, TARGET_PIECES + 3
        for at in range(OPTION_WORDS):
            if words[at]:
                frame = frame * 1_000_003 + (1 if at == head else words[at] + 1)
                if at != head:
                    own[filled] = _frame_row(first_frame_row, words[at], 0)
                    filled += 1
        for column in range(TARGET_PIECES):
            own[column] = of_word[words[head], column]
        own[TARGET_PIECES] = _frame_row(first_frame_row, frame, 1)
        if words[1]:
            own[TARGET_PIECES + 1] = _frame_row(first_frame_row, frame * 1_000_003 + own[STEM], 2)
            own[TARGET_PIECES + 2] = _frame_row(first_frame_row, frame * 1_000_003 + own[ENDING], 3)
    return pieces
