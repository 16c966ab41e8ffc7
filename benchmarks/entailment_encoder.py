"""BERT's forward pass in NumPy, which spares the entailment benchmark gigabytes of PyTorch."""

import hashlib
import json
import os
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file
from threadpoolctl import threadpool_limits
from tokenizers import Tokenizer

from mtplug.io.writing import atomic_output
from mtplug.support.progress import progress
from mtplug.support.threads import map_in_order

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mtplug-benchmarks"
_TOKENS_AT_ONCE = 768
_TEXTS_A_FILE = 1000
_Pool = Callable[[np.ndarray], np.ndarray]
_DISTILBERT_NAMES = {
    "distilbert.": "",
    "transformer.": "encoder.",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    "ffn.lin1": "intermediate.dense",
    "ffn.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
}


def _gelu(x: np.ndarray) -> np.ndarray:
    gate = 0.0356774 * x
    gate *= x
    gate += 0.7978846
    gate *= x
    np.tanh(gate, out=gate)
    gate += 1
    gate *= x
    return np.multiply(gate, 0.5, out=gate)


def softmax(x: np.ndarray) -> np.ndarray:
    weights = np.exp(x - x.max(axis=-1, keepdims=True))
    return weights / weights.sum(axis=-1, keepdims=True)


class Encoder:
    """A BERT or DistilBERT model from the Hugging Face hub. Its results are kept in CACHE."""

    def __init__(self, name: str) -> None:
        files = ["config.json", "model.safetensors", "tokenizer.json"]
        self._folder = Path(snapshot_download(name, allow_patterns=files))
        config = json.loads((self._folder / "config.json").read_bytes())
        self._heads = config.get("num_attention_heads") or config["n_heads"]
        self._layers = config.get("num_hidden_layers") or config["n_layers"]
        self._tokenizer = Tokenizer.from_file(str(self._folder / "tokenizer.json")).compile()
        self._weights = {}
        for key, value in load_file(self._folder / "model.safetensors").items():
            for theirs, berts in _DISTILBERT_NAMES.items():
                key = key.replace(theirs, berts)
            self._weights[key] = value
        self._embeddings = self._weights["embeddings.word_embeddings.weight"]

    def _linear(self, x: np.ndarray, name: str) -> np.ndarray:
        product = x @ self._weights[f"{name}.weight"].T
        return np.add(product, self._weights[f"{name}.bias"], out=product)

    def _norm(self, x: np.ndarray, name: str) -> np.ndarray:
        x = x - x.mean(axis=1, keepdims=True)
        x /= np.sqrt(np.einsum("ij,ij->i", x, x) / x.shape[1] + 1e-12)[:, None]
        return x * self._weights[f"{name}.weight"] + self._weights[f"{name}.bias"]

    def _attend(self, x: np.ndarray, layer: str, texts: int) -> np.ndarray:
        shape = texts, len(x) // texts, self._heads, -1
        query, key, value = (
            self._linear(x, f"{layer}.attention.self.{part}").reshape(shape).swapaxes(1, 2)
            for part in ("query", "key", "value")
        )
        mixed = softmax(query @ key.swapaxes(2, 3) / key.shape[-1] ** 0.5) @ value
        return self._linear(
            mixed.swapaxes(1, 2).reshape(x.shape), f"{layer}.attention.output.dense"
        )

    def _states(self, ids: np.ndarray) -> np.ndarray:
        x = self._embeddings[ids]
        x += self._weights["embeddings.position_embeddings.weight"][: ids.shape[1]]
        x += self._weights.get("embeddings.token_type_embeddings.weight", [0])[0]
        x = self._norm(x.reshape(ids.size, -1), "embeddings.LayerNorm")
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            x = self._norm(
                x + self._attend(x, layer, len(ids)), f"{layer}.attention.output.LayerNorm"
            )
            wide = _gelu(self._linear(x, f"{layer}.intermediate.dense"))
            x = self._norm(
                x + self._linear(wide, f"{layer}.output.dense"), f"{layer}.output.LayerNorm"
            )
        return x.reshape(*ids.shape, -1)

    def _run(self, texts: Sequence[str], pool: _Pool) -> np.ndarray:
        parts = []
        with threadpool_limits(1), progress("Encoding", len(texts)) as advance:
            for start in range(0, len(texts), _TEXTS_A_FILE):
                parts.append(self._run_part(texts[start : start + _TEXTS_A_FILE], pool))
                advance(len(parts[-1]))
        return np.concatenate(parts)

    def _run_part(self, texts: Sequence[str], pool: _Pool) -> np.ndarray:
        """Apply `pool` to the token numbers of equally long texts, which need no padding."""
        key = hashlib.sha256(json.dumps([self._folder.name, texts]).encode()).hexdigest()
        if (cached := CACHE / f"{key[:20]}.npy").exists():
            return np.load(cached)
        ids = [found.ids for found in self._tokenizer.encode_batch(texts, padding=None)]
        lengths = np.array(list(map(len, ids)))
        batches = [
            batch
            for length in np.unique(lengths)
            for rows in [np.flatnonzero(lengths == length)]
            for batch in np.array_split(rows, 1 + len(rows) * length // _TOKENS_AT_ONCE)
        ]
        results = np.empty((len(texts), self._embeddings.shape[1]), np.float32)
        pooled = map_in_order(lambda rows: pool(np.array([ids[row] for row in rows])), batches)
        for rows, part in zip(batches, pooled, strict=True):
            results[rows] = part
        CACHE.mkdir(parents=True, exist_ok=True)
        with atomic_output(cached) as stream:
            np.save(stream, results)
        return results

    def embed(self, texts: Sequence[str]) -> np.ndarray:
        """The mean state of each text's tokens."""
        return self._run(texts, lambda ids: self._states(ids).mean(axis=1))

    def word_pieces(self) -> dict[str, int]:
        return json.loads((self._folder / "tokenizer.json").read_bytes())["model"]["vocab"]

    def fill_mask(self, texts: Sequence[str], pieces: Sequence[int]) -> np.ndarray:
        """DistilBERT's probability for each of the `pieces` at each text's one [MASK]."""
        mask = self.word_pieces()["[MASK]"]

        def at_mask(ids: np.ndarray) -> np.ndarray:
            state = _gelu(self._linear(self._states(ids)[ids == mask], "vocab_transform"))
            return self._norm(state, "vocab_layer_norm")

        logits = self._run(texts, at_mask) @ self._embeddings[pieces].T
        return softmax(logits + self._weights["vocab_projector.bias"][pieces])
