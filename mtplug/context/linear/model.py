"""A trained context model and its file. See docs/formats/context-model.md."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from mtplug.context.linear.classifier import MAX_OPTIONS, PARTS, WEIGHTS, Options
from mtplug.io import archives
from mtplug.support.arrays import Singles

KIND, VERSION = "context", 1


@dataclass(frozen=True, eq=False)
class ContextModel:
    """A model from `train_context`, to give to `Context`. Printing it tells how well it learnt.

    `choices` are the words that have a choice of translations, and choice 0 is that of unknown
    words. `translations` spells each of the `options`.
    """

    choices: list[str]
    translations: list[str]
    options: Options
    weights: Singles
    record: dict[str, Any]

    @cached_property
    def choice_numbers(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.choices)}

    @cached_property
    def sha256(self) -> str:
        """The hash of the weights, which any change in training changes."""
        return hashlib.sha256(self.weights.astype(np.float16).tobytes()).hexdigest()

    def options_of(self, choice: int) -> dict[str, int]:
        """A choice's translations, each with its place among the options."""
        first, last = self.options.begin[choice : choice + 2]
        return {text: place for place, text in enumerate(self.translations[first + 1 : last], 1)}

    def to_bytes(self) -> bytes:
        arrays = {
            "choices": archives.as_array(self.choices),
            "translations": archives.as_array(self.translations),
            **self.options._asdict(),
            "weights": self.weights.astype(np.float16),
        }
        return archives.pack(KIND, VERSION, arrays, record=self.record)

    def __str__(self) -> str:
        record = self.record
        return (
            f"Learnt {len(self.choices) - 1:,} words from {record['tokens']:,} tokens. "
            f"Perplexity on tokens not yet learnt from: {record['perplexity_without_context']:.2f} "
            f"by frequency alone, {record['perplexity']:.2f} in context."
        )

    @classmethod
    def from_archive(cls, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> "ContextModel":
        choices, texts = (json.loads(arrays[n].tobytes()) for n in ("choices", "translations"))
        kinds = {"begin": np.int32, "prior": np.float32, "parts": np.uint8, "weights": np.float32}
        begin, prior, parts, weights = (np.ascontiguousarray(arrays[n], kinds[n]) for n in kinds)
        sizes = np.diff(begin)
        # The compiled loops trust these bounds.
        if not (
            (begin.shape, begin[0], begin[-1]) == ((len(choices) + 1,), 0, len(texts))
            and (prior.shape, parts.shape) == ((len(texts),), (len(texts), PARTS))
            and 0 < sizes.min() <= sizes.max() <= MAX_OPTIONS
            and weights.shape == (WEIGHTS,)
        ):
            raise ValueError("its arrays do not fit together")
        return cls(choices, texts, Options(begin, prior, parts), weights, header["record"])
