"""Learning a context model from word-aligned text."""

import math
from array import array
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.context.corpus import Tagged, read_tagged
from mtplug.context.linear.classifier import CHOICE, MAX_OPTIONS, REACH, WEIGHTS, Options, learn
from mtplug.context.linear.model import ContextModel
from mtplug.context.linear.sentences import (
    ENDING_LETTERS,
    STEM_LETTERS,
    Sentences,
    hash_of,
    translations,
)
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.io.writing import raw_output
from mtplug.support.arrays import Numbers
from mtplug.support.progress import progress
from mtplug.tagging import Tagger

#: A phrasal verb's word gets options of its own once it has been seen so often.
_UNIT_USES = 20
#: A word seen at least so often has no option for a translation that it had once.
_COMMON = 8
#: The commonest words are learnt from about so many of their tokens.
_TOKENS_OF_A_WORD = 60_000
_CHUNK = 50_000
_ANY_OTHER, _OTHER_PLACE = "<other>", 0


class _Translated(NamedTuple):
    sentences: Sentences
    spellings: list[str]
    translated: Numbers  # by token: its translation's number in `spellings`


def _read(tagged: Tagged) -> _Translated:
    sentences, numbers, translated = Sentences(), {"": 0}, array("i", [0] * REACH)
    for pair, pvs in tagged:
        sentences.add(pair.source, pvs)
        texts = translations(len(pair.source), pair.target, pair.links)
        translated.extend([numbers.setdefault(text, len(numbers)) for text in texts] + [0] * REACH)
    return _Translated(sentences, list(numbers), np.array(translated, np.int32))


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


class _Tally(NamedTuple):
    """Each pair of a choice and a translation that the text has, in the order of the choices."""

    choice: NDArray[np.int64]
    translation: NDArray[np.int64]
    uses: NDArray[np.int64]
    of_token: NDArray[np.int64]

    @classmethod
    def of(cls, chosen: Numbers, text: _Translated) -> "_Tally":
        keys = chosen.astype(np.int64) * len(text.spellings) + text.translated
        pairs, of_token, uses = np.unique(keys, return_inverse=True, return_counts=True)
        choice, translation = np.divmod(pairs, len(text.spellings))
        return cls(choice, translation, uses, of_token)

    def places(self) -> NDArray[np.int64]:
        """Each pair's place among its choice's options, commonest first, or `_OTHER_PLACE`."""
        ranks = np.empty_like(self.uses)
        within_choice = np.arange(len(ranks)) - self.choice.searchsorted(self.choice)
        ranks[np.lexsort((-self.uses, self.choice))] = within_choice + 1
        is_fluke = (self.uses == 1) & (np.bincount(self.choice, self.uses)[self.choice] >= _COMMON)
        is_unknown_word = self.choice == 0
        return np.where((ranks >= MAX_OPTIONS) | is_fluke | is_unknown_word, _OTHER_PLACE, ranks)


def _options(
    chosen: Numbers, text: _Translated, count: int
) -> tuple[Options, list[str], NDArray[np.int8]]:
    """Each choice's commonest translations, their spellings, and the option each token took."""
    tally = _Tally.of(chosen, text)
    places = tally.places()
    named = np.flatnonzero(places != _OTHER_PLACE)
    sizes = np.bincount(tally.choice[named], minlength=count) + 1
    begin = np.append(0, sizes.cumsum()).astype(np.int32)
    option_of_pair = begin[tally.choice] + places

    uses = np.bincount(option_of_pair, tally.uses, begin[-1])
    uses[begin[:-1] + _OTHER_PLACE] += 1
    prior = np.log(uses / np.repeat(np.add.reduceat(uses, begin[:-1]), sizes)).astype(np.float32)

    texts = [_ANY_OTHER] * int(begin[-1])
    for pair in named.tolist():
        texts[option_of_pair[pair]] = text.spellings[tally.translation[pair]]
    own_places = np.arange(len(texts)) - np.repeat(begin[:-1], sizes)
    parts = np.column_stack([own_places, list(map(_shared_parts, texts))]).astype(np.uint8)
    return Options(begin, prior, parts), texts, places.astype(np.int8)[tally.of_token]


def _fit(corpus: _Translated, seed: int) -> ContextModel:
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


@guarded
def train_context(
    source: StrPath,
    target: StrPath,
    alignment: StrPath,
    output: StrPath,
    *,
    tagger: Tagger | None = None,
    seed: int = 1,
) -> ContextModel:
    """Train a model for `Context`, write it to `output`, and return it.

    Give the tokenised text and the word alignment that the Moses model was trained on.
    """
    with raw_output(output) as stream:
        model = _fit(_read(read_tagged(source, target, alignment, tagger or Tagger())), seed)
        stream.write(model.to_bytes())
    return model
