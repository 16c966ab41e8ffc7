"""What teacher and student share: their last layers, their losses and their training loop."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.optim import AdamW, Optimizer
from torch.optim.lr_scheduler import LambdaLR

from mtplug.support.progress import progress
from mtplug.tagging.model.network import BEFORE, REACH
from mtplug.tagging.training.relations import LINKS
from mtplug.tagging.training.windows import NO_TAG, TAG_SIZES, Gold

adam = partial(AdamW, betas=(0.9, 0.98), fused=True)

SKETCH_WIDTH = 128  # of the teacher's states, as the student learns them
_IMPOSSIBLE = -1e4
_WARM_UP = 0.06
_TAG_WEIGHT, _LEXICALISED_WEIGHT = 0.5, 0.5


class Logits(NamedTuple):
    """A network's outputs for some windows. The first are shaped like the fields of `Gold`."""

    outcomes: Tensor
    lexicalised: Tensor
    tags: Tensor
    states: Tensor  # by window and word: what the head was given

    def take(self, rows: Any) -> "Logits":
        return Logits(*(part[rows].float() for part in self))


class Head(nn.Module):
    """Scores each word before the particle as its verb, and tags every word."""

    def __init__(self, width: int, hidden: int) -> None:
        super().__init__()
        self.verb = nn.Linear(width, hidden, bias=False)
        self.particle = nn.Linear(width, hidden, bias=False)
        self.distance = nn.Parameter(torch.zeros(REACH, hidden))
        self.output = nn.Linear(hidden, len(LINKS) + 1)
        self.tags = nn.Linear(width, sum(TAG_SIZES))
        nn.init.constant_(self.output.bias[: len(LINKS)], -np.log(REACH * len(LINKS)))

    def forward(self, states: Tensor, present: Tensor) -> Logits:
        verbs = slice(BEFORE - REACH, BEFORE)
        pairs = self.verb(states[:, verbs]) + self.particle(states[:, BEFORE, None]) + self.distance
        scores = self.output(pairs.relu()).float()
        links = scores[..., :-1].masked_fill(~present[:, verbs, None], _IMPOSSIBLE)
        outcomes = functional.pad(links.flatten(1), (0, 1))  # No verb at all scores 0.
        return Logits(outcomes, scores[..., -1], self.tags(states).float(), states)


def gold_loss(logits: Logits, gold: Gold, rows: Any) -> Tensor:
    """The loss against annotation, which is content with any outcome that it leaves open."""
    possible, lexicalised, tags = (
        torch.as_tensor(part[rows], device=logits.tags.device) for part in gold[1:]
    )
    loss = -logits.outcomes.log_softmax(1).masked_fill(~possible, _IMPOSSIBLE).logsumexp(1).sum()
    known = ~lexicalised.isnan()
    loss += _LEXICALISED_WEIGHT * functional.binary_cross_entropy_with_logits(
        logits.lexicalised[known], lexicalised[known], reduction="sum"
    )
    for scores, labels in zip(logits.tags.split(TAG_SIZES, 2), tags.unbind(2), strict=True):
        losses = functional.cross_entropy(
            scores.flatten(0, 1), labels.flatten(), ignore_index=NO_TAG, reduction="sum"
        )
        loss += _TAG_WEIGHT * losses / labels.shape[1]
    return loss / len(possible)


def optimise(
    label: str,
    optimisers: Sequence[Optimizer],
    batches: Sequence[Any],
    loss: Callable[[Any], Tensor],
) -> None:
    """Take a step for each batch, at rates that rise briefly and then fall to 0."""
    steps = len(batches)
    schedules = [
        LambdaLR(optimiser, lambda step: min((step + 1) / (_WARM_UP * steps), 1 - step / steps))
        for optimiser in optimisers
    ]
    parameters = [p for each in optimisers for group in each.param_groups for p in group["params"]]
    with progress(label, steps) as advance:
        for batch in batches:
            loss(batch).backward()
            nn.utils.clip_grad_norm_(parameters, 1.0, foreach=True)
            for optimiser, schedule in zip(optimisers, schedules, strict=True):
                optimiser.step()
                schedule.step()
                optimiser.zero_grad()
            advance(1)
