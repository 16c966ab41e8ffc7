"""Whether an output conveys a phrasal verb, and why."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from mtplug.evaluation.phrasal.words import Span, target_spans, target_tokens


class Reason(StrEnum):
    """Why a translation was accepted (the first three) or rejected."""

    SAME_WORD = "same_word"
    OTHER_FORM = "other_form"
    OTHER_TRANSLATION = "other_translation"
    LITERAL = "literal"
    LEFT_OUT = "left_out"
    LEFT_IN_ENGLISH = "left_in_english"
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


def verdict(output: str, english: Sequence[str], wanted: Sequence[Sequence[str]]) -> Verdict:
    """Compare an output with each reference's words for the verb."""
    words = list(zip(target_tokens(output), target_spans(output), strict=True))
    heads = {number: max(found, key=len) for number, found in enumerate(wanted) if found}
    for reason, letters in ((Reason.SAME_WORD, None), (Reason.OTHER_FORM, 4)):
        for number, head in heads.items():
            if spans := [span for word, span in words if word[:letters] == head[:letters]]:
                return Verdict(reason, tuple(spans[:1]), number)
    copied = tuple(span for word, span in words if word == english[0])
    return Verdict(Reason.LEFT_IN_ENGLISH if copied else Reason.WRONG, copied, min(heads))
