"""Pretrained encoders, by name from huggingface.co or from a folder.

PyTorch and transformers come with the extra `pretrained`, and are imported on first use.
"""

import hashlib
import os
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mtplug.support.errors import InputError, require_extra
from mtplug.support.progress import progress

MULTILINGUAL_ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MAX_PIECES = 512
_PIECES_A_BATCH = 2048
_HASHED_WEIGHTS = 1 << 16

Rows = NDArray[np.float32]


def _device() -> Any:
    import torch

    return torch.accelerator.current_accelerator(check_available=True) or torch.device("cpu")


def mixed_precision() -> Any:
    """Wrap a forward pass in this, to use bfloat16 where the hardware has it.

    There it is several times as fast as float32, but it is far slower when emulated.
    """
    import torch

    if torch.cuda.is_available():
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = _device().type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16", False)
    return torch.autocast(_device().type, torch.bfloat16, enabled=native)


def load_pretrained(
    name: str | os.PathLike[str], kind: str = "AutoModel", **options: Any
) -> tuple[Any, Any]:
    """Load a tokenizer and a float32 model, and put the model on the GPU if there is one.

    `kind` names the class in transformers, and `options` go to its `from_pretrained`.
    """
    for module in ("torch", "transformers"):
        require_extra(module, "pretrained")
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    options = {"dtype": "float32", "use_safetensors": True, "trust_remote_code": False, **options}
    try:
        with progress(f"Loading {name}"):
            model = getattr(transformers, kind).from_pretrained(name, **options)
            tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
    except Exception as error:  # The hub, its HTTP client and each file format raise their own.
        if os.path.isdir(name):
            remedy = "the folder needs config.json, model.safetensors and the tokenizer's files"
        else:
            remedy = "check the name and the network, or give a folder that holds the encoder"
        cause = str(error).strip().partition("\n")[0]
        raise InputError(f"cannot load this encoder: {cause}", path=name, remedy=remedy) from error
    return tokenizer, model.to(_device())


class Encoder:
    """A pretrained model that turns words, phrases or sentences into vectors."""

    def __init__(
        self, name: str | os.PathLike[str] = MULTILINGUAL_ENCODER, kind: str = "AutoModel"
    ) -> None:
        self.name = os.fspath(name)
        self.tokenizer, self.model = load_pretrained(name, kind)

    @cached_property
    def fingerprint(self) -> str:
        """A hash of the start of each array of weights, under which results may be cached."""
        # Reading all weights would bring gigabytes of unused word pieces into memory.
        starts = (
            weights.detach().flatten()[:_HASHED_WEIGHTS] for weights in self.model.parameters()
        )
        return hashlib.sha256(b"".join(start.cpu().numpy() for start in starts)).hexdigest()

    def batches(self, pieces: Sequence[Sequence[int]]) -> Iterator[tuple[list[int], Any]]:
        """Group texts, given as piece numbers, by length: their places, and the model's input."""
        import torch

        lengths = np.array([len(text) for text in pieces])
        with progress("Encoding", len(pieces)) as advance:
            # Texts of one length need no padding, which would cost time and change the rounding.
            for length in np.unique(lengths):
                alike, size = np.flatnonzero(lengths == length), _PIECES_A_BATCH // length
                for start in range(0, len(alike), size):
                    places = alike[start : start + size].tolist()
                    yield places, torch.tensor([pieces[at] for at in places], device=_device())
                    advance(len(places))

    def apply(self, texts: Sequence[str], read: Callable[[Any], Any]) -> Rows:
        """A row for each text, which `read` computes from a batch of piece numbers."""
        import torch

        if not texts:
            return self.apply([""], read)[:0]
        pieces = self.tokenizer(list(texts), truncation=True, max_length=MAX_PIECES).input_ids
        with torch.no_grad(), mixed_precision():
            parts = [(at, read(batch).float().cpu().numpy()) for at, batch in self.batches(pieces)]
        order = np.argsort(np.concatenate([places for places, _ in parts]))
        return np.concatenate([rows for _, rows in parts])[order]

    def embed(self, texts: Sequence[str]) -> Rows:
        """A vector for each word, phrase or sentence: the mean of its pieces' last states."""
        return self.apply(texts, lambda batch: self.model(batch).last_hidden_state.float().mean(1))

    def embed_tokens(self, sentences: Sequence[Sequence[str]], layer: int = -1) -> list[Rows]:
        """For each tokenised sentence, a vector a token: the mean of its pieces in that layer.

        A token that has no piece, or lies past the first MAX_PIECES, gets zeros.
        """
        import torch

        width = self.model.config.hidden_size
        vectors = [np.zeros((len(sentence), width), np.float32) for sentence in sentences]
        if not sentences:
            return vectors
        encoded = self.tokenizer(
            [list(sentence) for sentence in sentences],
            is_split_into_words=True,
            truncation=True,
            max_length=MAX_PIECES,
        )
        for places, batch in self.batches(encoded.input_ids):
            with torch.no_grad(), mixed_precision():
                states = self.model(batch, output_hidden_states=True).hidden_states[layer]
            for at, rows in zip(places, states.float().cpu().numpy(), strict=True):
                owned = np.arange(len(sentences[at]))[:, None] == np.array(encoded.word_ids(at))
                vectors[at][:] = owned @ rows / np.maximum(owned.sum(axis=1, keepdims=True), 1)
        return vectors
