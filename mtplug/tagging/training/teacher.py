"""The teacher: a pretrained encoder, fine-tuned on treebanks, that labels text for the student."""

import math
from collections.abc import Callable, Sequence
from functools import cache
from itertools import chain
from typing import TypeVar

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from mtplug.io.reading import StrPath
from mtplug.support.encoders import load_pretrained, mixed_precision
from mtplug.support.errors import InputError
from mtplug.support.progress import progress
from mtplug.tagging.training import TEACHER
from mtplug.tagging.training.checkpoints import Tensors
from mtplug.tagging.training.heads import SKETCH_WIDTH, Head, Logits, adam, gold_loss, optimise
from mtplug.tagging.training.windows import Gold, Window
from mtplug.tagging.vocabulary import JOINING_HYPHEN

# An encoder's middle layers know most about syntax, and its lowest need no tuning.
LAYER_SHARE, FROZEN_SHARE = 2 / 3, 1 / 4
BATCH, RATE, HEAD_RATE = 32, 5e-4, 1e-3
_RANK = 32
_HIDDEN = 256
_PIECES_A_WORD = 3
_LABELLING_BATCH, _EMBEDDING_BATCH = 128, 512
_AS_WRITTEN = {"i": " I", JOINING_HYPHEN: "-", "n't": "n't"}
_CLINGING = tuple("'.,!?;:)%")

Part = TypeVar("Part", bound=nn.Module)


class Adapted(nn.Module):
    """A frozen linear layer with a correction of low rank (LoRA), which is cheap to train."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        self.layer = layer
        self.down = nn.Linear(layer.in_features, _RANK, bias=False, device=layer.weight.device)
        self.up = nn.Linear(_RANK, layer.out_features, bias=False, device=layer.weight.device)
        nn.init.zeros_(self.up.weight)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        corrected: torch.Tensor = self.layer(states) + self.up(self.down(states))
        return corrected

    @torch.no_grad()
    def merged(self) -> nn.Linear:
        self.layer.weight += self.up.weight @ self.down.weight
        return self.layer


def _replace(root: nn.Module, kind: type[Part], change: Callable[[Part], nn.Module]) -> None:
    for name, part in list(root.named_modules()):
        if isinstance(part, kind):
            root.set_submodule(name, change(part))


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
        layers = self.encoder.encoder.layer
        del layers[math.ceil(len(layers) * LAYER_SHARE) :]
        self.encoder.requires_grad_(False)
        with mixed_precision():
            if torch.is_autocast_enabled(self.encoder.device.type):
                self.encoder.bfloat16()  # Its weights stay as they are, so convert them only once.
        for layer in layers[int(len(layers) * FROZEN_SHARE) :]:
            _replace(layer, nn.Linear, Adapted)
        self.head = Head(self.encoder.config.hidden_size, _HIDDEN).to(self.encoder.device)
        self.pieces = cache(self._pieces)
        # A random projection keeps most of what the states tell, in far less room.
        sketch = nn.init.orthogonal_(torch.empty(self.encoder.config.hidden_size, SKETCH_WIDTH))
        self._sketch = sketch.to(self.encoder.device)

    def _pieces(self, word: str) -> list[int]:
        """The pieces of a word as it would stand in untokenised text."""
        if not word:
            return []
        text = _AS_WRITTEN.get(word, word if word.startswith(_CLINGING) else f" {word}")
        pieces: list[int] = self.tokenizer.encode(text, add_special_tokens=False)
        return pieces[:_PIECES_A_WORD] or [self.tokenizer.unk_token_id]

    def _numbered(self, windows: Sequence[Window]) -> tuple[torch.Tensor, torch.Tensor]:
        """The encoder's input, and how many pieces each word has."""
        words = [[self.pieces(word) for word in window] for window in windows]
        first, last = self.tokenizer.cls_token_id, self.tokenizer.sep_token_id
        rows = [torch.tensor([first, *chain(*pieces), last]) for pieces in words]
        padding, device = self.tokenizer.pad_token_id, self.encoder.device
        numbers = nn.utils.rnn.pad_sequence(rows, True, padding).to(device)
        return numbers, torch.tensor([list(map(len, pieces)) for pieces in words], device=device)

    def _encode(self, numbers: torch.Tensor) -> torch.Tensor:
        with mixed_precision():
            is_text = numbers != self.tokenizer.pad_token_id
            states: torch.Tensor = self.encoder(numbers, attention_mask=is_text).last_hidden_state
        return states

    def forward(self, windows: Sequence[Window]) -> Logits:
        numbers, lengths = self._numbered(windows)
        states, starts = self._encode(numbers), lengths.cumsum(1) - lengths + 1
        with mixed_precision():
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
        tuned = [weights for weights in self.encoder.parameters() if weights.requires_grad]
        groups = [
            {"params": tuned, "lr": RATE * pace},
            {"params": self.head.parameters(), "lr": HEAD_RATE * pace},
        ]
        optimise(
            "Training the teacher",
            [adam(groups)],
            batches,
            lambda rows: gold_loss(self([gold.windows[row] for row in rows]), gold, rows),
        )

    def learnt(self) -> Tensors:
        """The weights that `fit` changes."""
        return {name: part.detach() for name, part in self.named_parameters() if part.requires_grad}

    def settle(self, learnt: Tensors) -> None:
        """Take these weights and end the training, which makes labelling faster."""
        self.load_state_dict(learnt, strict=False)
        _replace(self.encoder, Adapted, Adapted.merged)

    @torch.no_grad()
    def label(self, windows: Sequence[Window]) -> Logits:
        """The teacher's outputs for each window, in half precision."""
        batches = self._batches(windows, np.arange(len(windows)), _LABELLING_BATCH)
        parts = []
        with progress("Labelling", len(windows)) as advance:
            for rows in batches:
                logits = self([windows[row] for row in rows])
                logits = logits._replace(states=logits.states.float() @ self._sketch)
                parts.append([part.half().cpu() for part in logits])
                advance(len(rows))
        order = np.argsort(np.concatenate(batches))
        return Logits(*(torch.cat(column)[order] for column in zip(*parts, strict=True)))

    @torch.no_grad()
    def embed(self, words: Sequence[str]) -> torch.Tensor:
        """Each word alone, as the mean of its pieces at the input and again halfway up.

        There the pieces of a rare word have been put together.
        """
        alone = [(word,) for word in words]
        vectors = torch.empty(len(words), 2, self.encoder.config.hidden_size)
        table, layers = self.encoder.get_input_embeddings(), self.encoder.encoder.layer
        self.encoder.encoder.layer = layers[: len(layers) // 2]
        for rows in self._batches(alone, np.arange(len(words)), _EMBEDDING_BATCH):
            numbers, lengths = self._numbered([alone[row] for row in rows])
            states = self._encode(numbers)
            is_piece = torch.arange(numbers.shape[1] - 1, device=numbers.device) < lengths
            both = torch.stack((table(numbers), states), 1)[:, :, 1:].float()
            vectors[rows] = ((is_piece / lengths)[:, None, :, None] * both).sum(2).cpu()
        self.encoder.encoder.layer = layers
        return ((vectors - vectors.mean(0)) / vectors.std(0)).flatten(1)
