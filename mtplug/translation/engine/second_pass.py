"""Choosing again among Moses' best hypotheses, with a score that Moses cannot compute."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from mtplug.context.rows import RESCORER_WIDTH, Rescorer
from mtplug.moses.nbest import NBest, read_nbest
from mtplug.moses.tokens import split_tokens

#: The name of the rescorer's score among the weights.
RESCORER = "Rescorer"


@dataclass(frozen=True)
class SecondPass:
    """The length of the n-best lists, and weights by feature name for choosing from them."""

    nbest: int
    weights: dict[str, list[float]]

    def winners(
        self,
        lists: bytes,
        rescorers: Sequence[Rescorer | None],
        first_weights: Mapping[str, Sequence[str]],
    ) -> dict[int, list[str]]:
        """The best hypothesis of each sentence, by the sentence's index."""
        found = rescored(read_nbest(lists, first_weights), rescorers)
        # Starting from Moses' total keeps what it does not list, such as unknown words.
        scores = found.totals.copy()
        for name, values in found.features.items():
            change = np.subtract(self.weights[name], np.array(first_weights.get(name, 0), float))
            scores += (values * change).sum(axis=1)
        best = {index: own.start + int(scores[own].argmax()) for index, own in found.lists()}
        return dict(zip(best, map(split_tokens, found.texts([*best.values()])), strict=True))


def rescored(lists: NBest, rescorers: Sequence[Rescorer | None]) -> NBest:
    """The lists with one more feature, which is 0 for a sentence that has no rescorer."""
    values = np.zeros((len(lists.sentences), RESCORER_WIDTH))
    for index, own in lists.lists():
        if rescorer := rescorers[index]:
            values[own] = rescorer.scores(lists.texts(own))
    return lists._replace(features=lists.features | {RESCORER: values})
