"""Whether an output conveys a phrasal verb, and why."""

from enum import StrEnum
from typing import NamedTuple

from mtplug.evaluation.phrasal.words import Span


class Reason(StrEnum):
    """Why a translation was accepted (the first three) or rejected."""

    SAME_WORD = "same_word"
    OTHER_FORM = "other_form"
    OTHER_TRANSLATION = "other_translation"
    LITERAL = "literal"
    LEFT_OUT = "left_out"
    LEFT_IN_ENGLISH = "left_in_english"
    SEVERAL_LISTED = "several_listed"
    WRONG = "wrong"

    @property
    def adequate(self) -> bool:
        return self in (Reason.SAME_WORD, Reason.OTHER_FORM, Reason.OTHER_TRANSLATION)

    @property
    def label(self) -> str:
        """The reason as a table or a page shows it."""
        return self.replace("_", " ").replace("english", "English")


class Verdict(NamedTuple):
    """The judgement of one output's translation of one phrasal verb."""

    reason: Reason
    # The output's words that the verdict rests on, as character offsets in its line.
    spans: tuple[Span, ...]
    # The reference that it was compared with, counted from 0.
    reference: int

    @property
    def adequate(self) -> bool:
        return self.reason.adequate
