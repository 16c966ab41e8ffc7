"""Choosing again among Moses' best hypotheses, with a score that Moses cannot compute."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from mtplug.moses.tokens import split_tokens

if TYPE_CHECKING:
    from mtplug.context.rows import Rescorer

#: The name of the rescorer's score among the weights.
RESCORER = "Rescorer"
_FEATURE = re.compile(r"(\S+)=((?: [^\s=]+(?!\S))+)")


@dataclass(frozen=True)
class SecondPass:
    """The length of the n-best lists, and weights by feature name for choosing from them."""

    nbest: int
    weights: dict[str, list[float]]

    def winners(
        self,
        lists: bytes,
        rescorers: "Sequence[Rescorer | None]",
        first_weights: Mapping[str, Sequence[str]],
    ) -> dict[int, list[str]]:
        """The best hypothesis of each sentence that has a rescorer, by the sentence's index."""
        changes = {
            name: [new - float(old) for new, old in zip(self.weights[name], first, strict=True)]
            for name, first in first_weights.items()
            if name in self.weights
        }
        hypotheses: dict[int, list[list[str]]] = defaultdict(list)
        scores: dict[int, list[float]] = defaultdict(list)
        for line in filter(None, lists.decode(errors="replace").split("\n")):
            number, words, features, total = line.split("|||")[:4]
            hypotheses[int(number)].append(split_tokens(words))
            # Starting from Moses' total keeps what it does not list, such as unknown words.
            gains = (
                change * float(value)
                for name, values in _FEATURE.findall(features)
                for change, value in zip(changes.get(name, ()), values.split(), strict=False)
            )
            scores[int(number)].append(float(total) + sum(gains))
        (weight,), winners = self.weights[RESCORER], {}
        for index, own in hypotheses.items():
            if rescorer := rescorers[index]:
                totals = weight * rescorer(own).astype(float) + scores[index]
                winners[index] = own[int(totals.argmax())]
        return winners
