"""The student: the small network that ships, which learns from the teacher's labels."""

from collections.abc import Callable, Sequence
from itertools import chain

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from mtplug.moses.tokens import Factors
from mtplug.support.encoders import mixed_precision
from mtplug.tagging.matches import text_ranges
from mtplug.tagging.model.network import DIRECTIONS, ENDING_BUCKETS, GATES, REACH, WIDTH, Network
from mtplug.tagging.model.word_classes import Traits
from mtplug.tagging.scanning import BOUNDARY, UNKNOWN
from mtplug.tagging.training.heads import SKETCH_WIDTH, Head, Logits, adam, gold_loss, optimise
from mtplug.tagging.training.variants import informal
from mtplug.tagging.training.windows import TAG_SIZES, Gold, Window
from mtplug.tagging.vocabulary import RESERVED, Vocabulary

EMBEDDING, UNITS, HIDDEN = 80, 128, 128
BATCH, GOLD_BATCH, RATE = 384, 48, 4e-3
MATRIX_RATE, DECAY = 5e-3, 0.1
DROPOUT, WORD_DROPOUT = 0.1, 0.04
INFORMAL_WINDOWS, INFORMAL_WORDS = 0.15, 0.5  # the share of windows, and of the words in each
TEMPERATURE, TAG_WEIGHT, LEXICALISED_WEIGHT, STATE_WEIGHT = 1.5, 2.0, 0.5, 2.0
_COMPONENTS = 320  # of the teacher's embeddings
_OWN_VECTORS = 3000  # The commonest words also get a vector that is free to move.
_MEASURED = 5000  # So many windows tell the mean and spread of the teacher's states.
_GATE_ORDER = [0, 1, 3, 2]  # PyTorch has the update before the output gate, and we after it.


class Student(nn.Module):
    """Reads windows as pairs of a word's number and its ending's bucket."""

    pretrained: Tensor
    own_rows: Tensor
    traits: Tensor

    def __init__(self, words: Sequence[str], traits: Traits, embeddings: Tensor) -> None:
        super().__init__()
        self.words, self.vocabulary = words, Vocabulary(words)
        centred = embeddings - embeddings.mean(0)
        axes = torch.linalg.eigh(centred.T @ centred).eigenvectors[:, -_COMPONENTS:]
        reduced = centred @ axes
        self.register_buffer("pretrained", functional.layer_norm(reduced, reduced.shape[1:]))
        self.pretrained[: RESERVED.index("something")] = 0  # These stand for no spelling.
        self.register_buffer("own_rows", torch.zeros(len(words), dtype=torch.int64))
        # The teacher knows a rare word only by its pieces, so these add what WordNet knows of it.
        shared = np.stack((traits.stem, traits.family, traits.usual), 1)
        shared[:, 1:] += (shared.max(0) + 1).cumsum()[:-1]  # so that no two traits share a number
        distinct, rows = np.unique(shared, return_inverse=True)
        self.register_buffer("traits", torch.as_tensor(rows))
        self.projection = nn.Linear(reduced.shape[1], EMBEDDING, bias=False)
        self.own = nn.Embedding(_OWN_VECTORS + 1, EMBEDDING, padding_idx=0)
        self.shared = nn.Embedding(len(distinct), EMBEDDING)
        self.endings = nn.Embedding(ENDING_BUCKETS, EMBEDDING)
        for table in (self.own, self.shared, self.endings):
            nn.init.zeros_(table.weight)
        self.lstm = nn.LSTM(EMBEDDING, UNITS, num_layers=2, bidirectional=True, batch_first=True)
        self.head = Head(DIRECTIONS * UNITS, HIDDEN)
        self.sketch = nn.Linear(DIRECTIONS * UNITS, SKETCH_WIDTH)

    def _read(self, words: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """The number and the bucket of each word, as the tagger will read it."""
        tokens, origins = self.vocabulary.read(*text_ranges(words), Factors(), phrases=False)
        first = tokens[origins[:-1]]  # For the empty word, this is the boundary that follows.
        numbers = np.where(first["word"] < len(self.words), first["word"], UNKNOWN)
        return numbers.astype(np.int64), first["ending"].astype(np.int64) % ENDING_BUCKETS

    def encode(self, windows: Sequence[Window], spell: Callable[[str], str] = str) -> Tensor:
        distinct = {word: place for place, word in enumerate(dict.fromkeys(chain(*windows)))}
        places = np.array([[distinct[word] for word in window] for window in windows])
        numbers, buckets = self._read(list(map(spell, distinct)))
        buckets = np.where(numbers == UNKNOWN, buckets, self._read(self.words)[1][numbers])
        return torch.as_tensor(np.stack((numbers, buckets), 1)[places])

    def _embed(self, numbers: Tensor, buckets: Tensor) -> Tensor:
        distinct, places = numbers.unique(return_inverse=True)
        vectors = self.projection(self.pretrained[distinct]) + self.own(self.own_rows[distinct])
        vectors = vectors + self.shared(self.traits[distinct]).sum(1)
        embedded: Tensor = functional.embedding(places, vectors) + self.endings(buckets)
        return embedded

    def forward(self, windows: Tensor) -> Logits:
        numbers, buckets = windows.unbind(2)
        present = numbers != BOUNDARY
        if self.training:
            forgotten = present & (torch.rand(numbers.shape) < WORD_DROPOUT)
            numbers = numbers.masked_fill(forgotten, UNKNOWN)
        with mixed_precision():
            inputs = self._embed(numbers, buckets)
            inputs = inputs * functional.dropout(
                torch.ones_like(inputs[:, :1]), DROPOUT, self.training
            )
            logits: Logits = self.head(self.lstm(inputs)[0], present)
            return logits._replace(states=self.sketch(logits.states))

    def fit(
        self,
        windows: Sequence[Window],
        labels: Logits,
        gold: Gold,
        epochs: int,
        random: np.random.Generator,
    ) -> None:
        """Learn the teacher's `labels` for the windows, with some annotated ones in each batch."""
        taught, annotated = self.encode(windows), self.encode(gold.windows)
        respelt = self.encode(windows, informal)
        some = labels.states[:_MEASURED][taught[:_MEASURED, :, 0] != BOUNDARY].float()
        centre, spread = some.mean(0), some.std(0)
        counts = torch.cat((taught, respelt))[..., 0].flatten().bincount(minlength=len(self.words))
        counts[: len(RESERVED)] = counts.max()
        commonest = counts.argsort(descending=True, stable=True)[:_OWN_VECTORS]
        self.own_rows[commonest] = torch.arange(len(commonest)) + 1

        def loss(rows: NDArray[np.int64]) -> Tensor:
            gold_rows = random.integers(len(annotated), size=GOLD_BATCH)
            is_informal = torch.rand(len(rows), 1, 1) < INFORMAL_WINDOWS
            is_informal = is_informal & (torch.rand(len(rows), WIDTH, 1) < INFORMAL_WORDS)
            seen = torch.where(is_informal, respelt[rows], taught[rows])
            logits = self(torch.cat((seen, annotated[gold_rows])))
            theirs = labels.take(rows)
            theirs = theirs._replace(states=(theirs.states - centre) / spread)
            present = taught[rows, :, 0] != BOUNDARY
            imitation = _imitation_loss(logits.take(np.s_[: len(rows)]), theirs, present)
            annotation = gold_loss(logits.take(np.s_[len(rows) :]), gold, gold_rows)
            return imitation + annotation * (GOLD_BATCH / BATCH)

        order = np.concatenate([random.permutation(len(taught)) for _ in range(epochs)])
        batches = np.split(order, range(BATCH, len(order), BATCH))
        layers = self.lstm, self.projection, self.head.verb, self.head.particle
        matrices = dict.fromkeys(p for layer in layers for p in layer.parameters() if p.ndim > 1)
        optimisers = [  # Muon, which suits only whole matrices, learns in fewer steps than Adam.
            torch.optim.Muon(matrices, MATRIX_RATE, DECAY, adjust_lr_fn="match_rms_adamw"),
            adam([p for p in self.parameters() if p not in matrices], RATE, weight_decay=DECAY),
        ]
        optimise("Training the student", optimisers, batches, loss)
        self.eval()

    @torch.no_grad()
    def label(self, windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
        """The `outcomes` and `lexicalised` of `Logits`, for each window."""
        parts = [self(batch)[:2] for batch in self.encode(windows).split(BATCH)]
        outcomes, lexicalised = map(torch.cat, zip(*parts, strict=True))
        return outcomes, lexicalised

    @torch.no_grad()
    def export(self) -> Network:
        """The weights as `model.network` reads them, with each word's embedding worked out."""
        numbers = torch.tensor([*range(len(self.words)), *[UNKNOWN] * ENDING_BUCKETS])
        buckets = torch.tensor([*self._read(self.words)[1], *range(ENDING_BUCKETS)])
        embeddings = self._embed(numbers, buckets)
        scales = embeddings.abs().amax(0) / np.iinfo(np.int8).max
        head = self.head
        arrays = (
            *((embeddings / scales).round().to(torch.int8), scales),
            *(self._export_layer(0), self._export_layer(1)),
            *(head.verb.weight.T, head.particle.weight.T, head.distance),
            *(head.output.weight[:-1].T, head.output.bias[:-1]),
        )
        return Network(*(np.ascontiguousarray(array.detach().numpy()) for array in arrays))

    def _export_layer(self, layer: int) -> Tensor:
        directions = []
        for suffix in ("", "_reverse"):
            inputs, states, *biases = (
                self.lstm.get_parameter(f"{name}_l{layer}{suffix}")
                for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            )
            weights = torch.column_stack((inputs, states, torch.add(*biases)))
            gates = weights.unflatten(0, (GATES, UNITS))[_GATE_ORDER].mT
            gates[:-1] /= 2
            directions.append(gates)
        return torch.stack(directions)


def _imitation_loss(ours: Logits, theirs: Logits, present: Tensor) -> Tensor:
    softened = (theirs.outcomes / TEMPERATURE).softmax(1)
    loss = TEMPERATURE**2 * functional.cross_entropy(ours.outcomes / TEMPERATURE, softened)
    linked = softened[:, :-1].unflatten(1, (REACH, -1)).sum(2)
    loss += functional.binary_cross_entropy_with_logits(
        ours.lexicalised, theirs.lexicalised.sigmoid(), linked, reduction="sum"
    ) * (LEXICALISED_WEIGHT / len(linked))
    loss += STATE_WEIGHT * functional.mse_loss(ours.states[present], theirs.states[present])
    targets = torch.cat([part.softmax(1) for part in theirs.tags[present].split(TAG_SIZES, 1)], 1)
    guesses = torch.cat([part.log_softmax(1) for part in ours.tags[present].split(TAG_SIZES, 1)], 1)
    return loss - TAG_WEIGHT * (targets * guesses).sum(1).mean() / len(TAG_SIZES)
