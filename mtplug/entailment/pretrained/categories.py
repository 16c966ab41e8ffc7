"""Asking a masked language model which categories each English noun belongs to."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from scipy import sparse

from mtplug.entailment.pretrained.cache import cached_rows
from mtplug.entailment.vocabulary import UNKNOWN, Vocabulary
from mtplug.io.reading import StrPath
from mtplug.support.arrays import Singles, Sparse
from mtplug.support.encoders import Encoder
from mtplug.support.errors import InputError

# Patterns of the kind that Hearst (1992) used to find hypernyms in text.
_PATTERNS = ("such as {noun} or other {mask}.", "the {noun} or any other {mask}.")
_NOUNS = 14_000
_ANSWERS = 100


def _answer(model: Encoder, questions: Sequence[str]) -> Singles:
    """For each question, the likeliest pieces at its mask, followed by their probabilities."""
    import torch

    def read(batch: Any) -> Any:
        masked = batch == model.tokenizer.mask_token_id
        # The output layer is a third of the work, and only the mask needs it.
        output = model.model.get_output_embeddings()
        with output.register_forward_pre_hook(lambda _, states: states[0][masked]):
            likeliest = model.model(batch).logits.float().softmax(-1).topk(_ANSWERS)
        return torch.cat([likeliest.indices.float(), likeliest.values], 1)

    return model.apply(questions, read)


def load_masked_model(name: StrPath) -> Encoder:
    model = Encoder(name, "AutoModelForMaskedLM")
    # Given any other encoder, transformers would add an output layer of random weights.
    if not any(kind.endswith("ForMaskedLM") for kind in model.model.config.architectures or ()):
        raise InputError("this is no masked language model", path=name, remedy="give one like BERT")
    return model


def ask_categories(model: Encoder, nouns: Sequence[str], english: Vocabulary) -> Sparse:
    """A matrix of words × words: the probability that a noun's category is called by each word."""
    nouns, mask = nouns[:_NOUNS], model.tokenizer.mask_token
    pieces = model.tokenizer.batch_decode([[n] for n in range(model.model.config.vocab_size)])
    row_of_piece, members = english.rows(pieces), english.rows(nouns)
    questions = [pattern.format(noun=noun, mask=mask) for pattern in _PATTERNS for noun in nouns]
    job, label = f"{_ANSWERS} answers {model.fingerprint}", "Asking for categories"
    found = cached_rows(job, partial(_answer, model), questions, np.float32, label)
    answers, chances = np.hsplit(found, 2)
    columns = row_of_piece[answers.astype(int)]
    rows = np.broadcast_to(np.tile(members, len(_PATTERNS))[:, None], columns.shape)
    usable = (columns != UNKNOWN) & (columns != rows)
    chances = chances * usable
    chances /= len(_PATTERNS) * np.maximum(chances.sum(axis=1, keepdims=True), 1e-9)
    cells = chances[usable], (rows[usable], columns[usable])
    return sparse.csr_array(cells, shape=(len(english), len(english)))
