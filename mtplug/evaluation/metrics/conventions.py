"""The settings under which a score is computed: sacreBLEU's, or those of a Moses script."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.inputs.markup import collapse_blanks
from mtplug.evaluation.inputs.streams import Stream
from mtplug.evaluation.metrics import script_tokenizers, tokenizers
from mtplug.support.errors import InputError
from mtplug.version import __version__

# What BLEU makes of an order without a match; see `formulas.bleu_orders`.
Smoothing = Literal["exp", "mteval", "none"]

# The tokenisers that each script has, its default first.
SCRIPTS = {
    "multi-bleu": ("none",),
    "multi-bleu-detok": ("13a",),
    "mteval-v13a": ("13a", "intl"),
    "mteval-v14": ("13a", "intl"),
}


@dataclass(frozen=True)
class Convention:
    """Everything but the text that decides a score."""

    like: str | None
    tokenize: str
    lowercase: bool
    smoothing: Smoothing
    shortest_reference: bool = False
    isolate_non_ascii: bool = False

    @classmethod
    def choose(
        cls, like: str | None = None, tokenize: str | None = None, lowercase: bool | None = None
    ) -> "Convention":
        """Fill in what is not given with the defaults of sacreBLEU, or of the script."""
        if like is not None and like not in SCRIPTS:
            raise InputError(f"unknown script {like}", remedy=f"choose from {', '.join(SCRIPTS)}")
        offered = SCRIPTS[like] if like else tokenizers.NAMES
        if tokenize is not None and tokenize not in offered:
            raise InputError(
                f"{like or 'mtplug'} has no tokeniser {tokenize}",
                remedy=f"choose from {', '.join(offered)}",
            )
        is_mteval = (like or "").startswith("mteval")
        smoothing: Smoothing = "mteval" if is_mteval else "none" if like else "exp"
        folds = is_mteval if lowercase is None else lowercase
        return cls(like, tokenize or offered[0], folds, smoothing)

    @property
    def is_mteval(self) -> bool:
        return (self.like or "").startswith("mteval")

    @cached_property
    def tokenizer(self) -> tokenizers.Tokenizer:
        if self.like is None:
            return tokenizers.sacrebleu_tokenizer(self.tokenize, self.lowercase)
        if self.like == "multi-bleu":
            return script_tokenizers.multi_bleu_tokenizer(self.lowercase)
        if self.like == "multi-bleu-detok":
            return script_tokenizers.detok_tokenizer(self.lowercase)
        if self.tokenize == "13a":
            return script_tokenizers.mteval_tokenizer(self.lowercase)
        return script_tokenizers.international_tokenizer(
            self.lowercase,
            joins_hyphens=self.like == "mteval-v13a",
            isolate_non_ascii=self.isolate_non_ascii,
        )

    def lines(self, stream: Stream) -> list[str]:
        """A stream's segments as the imitated tool would have read them."""
        if self.is_mteval:
            as_sgml = self.tokenize == "intl" and stream.ids is None
            return list(map(collapse_blanks, stream.lines)) if as_sgml else stream.lines
        if stream.from_xml:
            return [collapse_blanks(line).strip(" ") for line in stream.lines]
        if self.like == "multi-bleu-detok" and stream.lacks_final_newline:
            return [*stream.lines[:-1], stream.lines[-1][:-1]]
        return stream.lines

    def present(self, references: Sequence[Stream]) -> NDArray[np.bool_]:
        """Which references each segment has, as (segments, references).

        An empty line is a missing reference if another has text, except to the scripts.
        """
        has_text = np.array([[bool(line.strip()) for line in one.lines] for one in references]).T
        present: NDArray[np.bool_] = has_text | ~has_text.any(axis=1, keepdims=True)
        return np.ones_like(present) if self.like else present

    def signature(self, references: Sequence[Stream], **extra: object) -> str:
        """The settings that someone needs to get the same numbers."""
        counts = self.present(references).sum(axis=1)
        fields = {
            "nrefs": counts[0] if counts.min() == counts.max() else "var",
            "case": "lc" if self.lowercase else "mixed",
            "tok": self.tokenizer.signature,
            "smooth": self.smoothing,
            "like": self.like,
            **extra,
            "mtplug": __version__,
        }
        return "|".join(f"{name}:{value}" for name, value in fields.items() if value is not None)
