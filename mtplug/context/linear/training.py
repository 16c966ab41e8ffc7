"""Learning a context model from word-aligned text."""

import math
from array import array
from itertools import tee
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.context.linear.classifier import (
    CHOICE,
    MAX_OPTIONS,
    REACH,
    WEIGHTS,
    Numbers,
    Options,
    learn,
)
from mtplug.context.linear.model import ContextModel
from mtplug.context.linear.sentences import (
    ENDING_LETTERS,
    STEM_LETTERS,
    Sentences,
    hash_of,
    translations,
)
from mtplug.io.reading import StrPath
from mtplug.io.writing import raw_output
from mtplug.moses.alignment import read_aligned
from mtplug.support.errors import InputError
from mtplug.support.progress import progress
from mtplug.tagging import Tagger
from mtplug.tagging.text.streaming import tag_in_step

MAX_TOKENS = 200_000_000
#: A phrasal verb's word gets options of its own once it has been seen so often.
_UNIT_USES = 20
#: A word seen at least so often has no option for a translation that it had once.
_COMMON = 8
#: The commonest words are learnt from about so many of their tokens.
_TOKENS_OF_A_WORD = 60_000
_CHUNK = 50_000
_ANY_OTHER = "<other>"


class _Corpus(NamedTuple):
    sentences: Sentences
    spellings: list[str]
    translated: Numbers  # by token: its translation's number in `spellings`


def _read(source: StrPath, target: StrPath, alignment: StrPath, tagger: Tagger) -> _Corpus:
    pairs, ahead = tee(read_aligned(source, target, alignment, label="Reading"))
    tagged = tag_in_step((" ".join(pair.source) for pair in ahead), tagger, source)
    sentences, numbers, translated = Sentences(), {"": 0}, array("i", [0] * REACH)
    for pair, pvs in zip(pairs, tagged, strict=True):
        if sentences.add(pair.source, pvs) > MAX_TOKENS:
            problem = f"the text is longer than the limit of {MAX_TOKENS:,} tokens"
            raise InputError(problem, path=source, remedy="train on a part of it")
        texts = translations(len(pair.source), pair.target, pair.links)
        translated.extend([numbers.setdefault(text, len(numbers)) for text in texts] + [0] * REACH)
    if len(numbers) == 1:
        raise InputError("it has no alignment points", path=alignment, remedy="check the file")
    for path, texts in ((source, sentences.types), (target, list(numbers))):
        if 2 * sum("|" in text for text in texts) >= len(texts):
            raise InputError("its tokens have factors", path=path, remedy="give the words alone")
    return _Corpus(sentences, list(numbers), np.array(translated, np.int32))


def _choices(sentences: Sentences) -> list[str]:
    uses = np.bincount(sentences.tokens).tolist()
    names = (
        name if count >= _UNIT_USES else name.partition(" ")[0]
        for name, count in zip(sentences.types, uses, strict=True)
    )
    return list(dict.fromkeys(names))


def _shared_parts(translation: str) -> list[int]:
    """Hashes of the longest word's stem and ending, and of the words around it."""
    head = max(translation.split(), key=len, default="")
    ending = head[-ENDING_LETTERS:] if len(head) >= STEM_LETTERS else head
    parts = head[:STEM_LETTERS], ending, translation.replace(head, "_", 1)
    return [hash_of(part) & 0xFF for part in parts]


def _options(
    chosen: Numbers, corpus: _Corpus, count: int
) -> tuple[Options, list[str], NDArray[np.int8]]:
    """Each choice's commonest translations, their spellings, and the option each token took."""
    keys = chosen.astype(np.int64) * len(corpus.spellings) + corpus.translated
    pairs, pair_of_token, uses = np.unique(keys, return_inverse=True, return_counts=True)
    choice, translation = np.divmod(pairs, len(corpus.spellings))
    totals = np.bincount(choice, uses, count)
    places = np.empty(len(pairs), np.int64)
    places[np.lexsort((-uses, choice))] = np.arange(len(pairs)) - choice.searchsorted(choice) + 1
    places[
        (places >= MAX_OPTIONS) | ((uses == 1) & (totals[choice] >= _COMMON)) | (choice == 0)
    ] = 0
    begin = np.append(0, (np.bincount(choice, places > 0, count) + 1).cumsum()).astype(np.int32)
    counts = np.bincount(begin[choice] + places, uses, begin[-1])
    counts[begin[:-1]] += 1
    prior = np.log(counts / np.repeat(totals + 1, np.diff(begin))).astype(np.float32)
    texts = [_ANY_OTHER] * int(begin[-1])
    for pair in np.flatnonzero(places).tolist():
        texts[begin[choice[pair]] + places[pair]] = corpus.spellings[translation[pair]]
    own = np.arange(len(texts)) - np.repeat(begin[:-1], np.diff(begin))
    parts = np.column_stack([own, [_shared_parts(text) for text in texts]]).astype(np.uint8)
    return Options(begin, prior, parts), texts, places.astype(np.int8)[pair_of_token]


def _fit(corpus: _Corpus, seed: int) -> ContextModel:
    choices = _choices(corpus.sentences)
    tokens = corpus.sentences.table({name: number for number, name in enumerate(choices)})
    chosen = tokens[:, CHOICE]
    options, texts, answers = _options(chosen, corpus, len(choices))
    random = np.random.default_rng(seed)
    kept = random.random(len(tokens)) * np.bincount(chosen)[chosen] < _TOKENS_OF_A_WORD
    order = random.permutation(np.flatnonzero(kept & (chosen > 0)))
    weights, history = np.zeros(WEIGHTS, np.float32), np.ones(WEIGHTS, np.float32)
    loss, last = 0.0, order
    with progress("Learning", len(order)) as advance:
        for last in np.array_split(order, len(order) // _CHUNK + 1):
            loss = learn(tokens, last, answers, options, weights, history) / len(last)
            advance(len(last))
    plain_loss = -options.prior[options.begin[chosen[last]] + answers[last]].mean()
    record = {
        "tokens": int(np.count_nonzero(chosen)),
        "seed": seed,
        "perplexity": math.exp(loss),
        "perplexity_without_context": math.exp(plain_loss),
    }
    return ContextModel(choices, texts, options, weights, record)


def train_context(
    source: StrPath,
    target: StrPath,
    alignment: StrPath,
    output: StrPath,
    *,
    tagger: Tagger | None = None,
    seed: int = 1,
) -> ContextModel:
    """Learn from the text and alignment that the Moses model was trained on, and save the model."""
    with raw_output(output, inputs=[source, target, alignment]) as stream:
        model = _fit(_read(source, target, alignment, tagger or Tagger()), seed)
        stream.write(model.to_bytes())
    return model
