"""The teacher: a pretrained encoder, fine-tuned on treebanks, that labels text for the student."""

from collections.abc import Sequence
from functools import cache
from itertools import accumulate, chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from mtplug.io.reading import StrPath
from mtplug.support.encoders import load_pretrained, mixed_precision
from mtplug.support.errors import InputError
from mtplug.support.progress import progress
from mtplug.tagging.training import TEACHER
from mtplug.tagging.training.heads import Head, Logits, adam, gold_loss, optimise
from mtplug.tagging.training.windows import Gold, Window
from mtplug.tagging.vocabulary import JOINING_HYPHEN

# An encoder's middle layers know most about syntax, and its lowest need no tuning.
LAYERS, FROZEN_LAYERS = 9, 2
BATCH, RATE, HEAD_RATE = 32, 7e-5, 1e-3
_HIDDEN = 256
_PIECES_A_WORD = 3
_LABELLING_BATCH = 128
_AS_WRITTEN = {"i": " I", JOINING_HYPHEN: "-", "n't": "n't"}
_CLINGING = tuple("'.,!?;:)%")


class Teacher(nn.Module):
    """A BERT-like encoder, by name or from a folder, under a `Head`."""

    def __init__(self, encoder: StrPath) -> None:
        super().__init__()
        # Dropout would take a third of the time, and two epochs are too few to need it.
        self.tokenizer, self.encoder = load_pretrained(
            encoder, hidden_dropout_prob=0.0, attention_probs_dropout_prob=0.0
        )
        if not hasattr(getattr(self.encoder, "encoder", None), "layer"):
            remedy = f"give one that is, such as {TEACHER}"
            raise InputError("this encoder is not built like BERT", path=encoder, remedy=remedy)
        del self.encoder.encoder.layer[LAYERS:]
        self.head = Head(self.encoder.config.hidden_size, _HIDDEN).to(self.encoder.device)
        self.pieces = cache(self._pieces)

    def _pieces(self, word: str) -> list[int]:
        """The pieces of a word as it would stand in untokenised text."""
        if not word:
            return []
        text = _AS_WRITTEN.get(word, word if word.startswith(_CLINGING) else f" {word}")
        pieces: list[int] = self.tokenizer.encode(text, add_special_tokens=False)
        return pieces[:_PIECES_A_WORD] or [self.tokenizer.unk_token_id]

    def forward(self, windows: Sequence[Window]) -> Logits:
        words = [[self.pieces(word) for word in window] for window in windows]
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        rows = [torch.tensor([first, *chain(*pieces), last]) for pieces in words]
        padding, device = self.tokenizer.pad_token_id, self.encoder.device
        numbers = nn.utils.rnn.pad_sequence(rows, True, padding).to(device)
        lengths = torch.tensor([list(map(len, pieces)) for pieces in words], device=device)
        starts = lengths.cumsum(1) - lengths + 1
        with mixed_precision():
            states = self.encoder(numbers, attention_mask=numbers != padding).last_hidden_state
            logits: Logits = self.head(states.take_along_dim(starts[..., None], 1), lengths > 0)
        return logits

    def _batches(
        self, windows: Sequence[Window], order: NDArray[np.int64], size: int
    ) -> list[NDArray[np.int64]]:
        """Group windows of like length, which need little padding."""
        lengths = [sum(len(self.pieces(word)) for word in windows[row]) for row in order]
        return np.split(order[np.argsort(lengths, kind="stable")], range(size, len(order), size))

    def fit(self, gold: Gold, epochs: int, pace: float, random: np.random.Generator) -> None:
        """Fine-tune on annotated windows, at `pace` times the usual rates."""
        batches = []
        for _ in range(epochs):
            epoch = self._batches(gold.windows, random.permutation(len(gold.windows)), BATCH)
            batches += [epoch[at] for at in random.permutation(len(epoch))]
        tuned = self.encoder.encoder.layer[FROZEN_LAYERS:]
        self.encoder.requires_grad_(False)
        tuned.requires_grad_(True)
        groups = [
            {"params": tuned.parameters(), "lr": RATE * pace},
            {"params": self.head.parameters(), "lr": HEAD_RATE * pace},
        ]
        optimise(
            "Training the teacher",
            [adam(groups)],
            batches,
            lambda rows: gold_loss(self([gold.windows[row] for row in rows]), gold, rows),
        )

    @torch.no_grad()
    def label(self, windows: Sequence[Window]) -> Logits:
        """The teacher's outputs for each window, in half precision."""
        batches = self._batches(windows, np.arange(len(windows)), _LABELLING_BATCH)
        parts = []
        with progress("Labelling", len(windows)) as advance, mixed_precision():
            if torch.is_autocast_enabled(self.encoder.device.type):
                self.encoder.bfloat16()  # Training is over, and this spares many conversions.
            for rows in batches:
                parts.append([part.half().cpu() for part in self([windows[row] for row in rows])])
                advance(len(rows))
        order = np.argsort(np.concatenate(batches))
        return Logits(*(torch.cat(column)[order] for column in zip(*parts, strict=True)))

    @torch.no_grad()
    def embed(self, words: Sequence[str]) -> torch.Tensor:
        """The mean of the input embeddings of each word's pieces."""
        pieces = [self.pieces(word) for word in words]
        table = self.encoder.get_input_embeddings().weight.float().cpu()
        starts = torch.tensor([0, *accumulate(map(len, pieces[:-1]))])
        return nn.functional.embedding_bag(torch.tensor([*chain(*pieces)]), table, starts)
