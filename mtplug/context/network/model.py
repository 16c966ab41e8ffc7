"""The context network and its file. See docs/formats/context-model.md.

A bidirectional LSTM reads the sentence. From a token's state, one head scores the options that the
token may become. The other scores a target word anchored there, given the target words before it,
and points at the next anchor.
"""

import hashlib
import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mtplug.context.network import layers
from mtplug.context.network.layers import Backward, Learner
from mtplug.context.network.ordering import KEY_SIZE, POINTER_SIZE
from mtplug.context.network.pairs import JUMP, JUMPS, PAST_COLUMNS
from mtplug.context.network.pieces import (
    ENDING,
    FRAME_ROWS,
    OPTION_WORDS,
    SOURCE_PIECES,
    STEM,
    TARGET_PIECES,
    WORD,
    SourceType,
    numbered,
    option_pieces,
    source_pieces,
    target_pieces,
)
from mtplug.io import archives
from mtplug.moses.table.fields import words_of
from mtplug.support.arrays import Flags, Ints, Numbers, Singles
from mtplug.support.hashing import ABSENT, HashIndex

KIND, VERSION = "context", 2
_MIXERS = np.random.default_rng(0).integers(1 << 62, size=PAST_COLUMNS + 1)
_INPUT_RATE, _INPUT_DAMPING = 0.1, 0.002


class Sizes(NamedTuple):
    source: int = 128
    state: int = 128
    hidden: int = 256
    past: int = 48
    target: int = 128


class Weights(NamedTuple):
    source: Singles
    lstm_entry: Singles
    lstm_recurrence: Singles
    to_choice: Singles
    choice_query: Singles
    options: Singles
    to_word: Singles
    past: Singles
    from_past: Singles
    word_query: Singles
    words: Singles
    turns: Singles

    @staticmethod
    def shapes(sources: int, targets: int, sizes: Sizes) -> dict[str, tuple[int, ...]]:
        """For so many source and target pieces. Each affine map has a further row, its bias."""
        read = sizes.source + 2 * sizes.state + 1
        return {
            "source": (1 + sources, sizes.source),
            "lstm_entry": (2, sizes.source + 1, 4 * sizes.state),
            "lstm_recurrence": (2, sizes.state, 4 * sizes.state),
            "to_choice": (read, sizes.hidden),
            "choice_query": (sizes.hidden + 1, sizes.target),
            "options": (1 + targets + FRAME_ROWS, sizes.target),
            "to_word": (read, sizes.hidden + KEY_SIZE),
            "past": (1 + targets + JUMPS, sizes.past),
            "from_past": (PAST_COLUMNS * sizes.past + 1, sizes.hidden),
            "word_query": (sizes.hidden + 1, sizes.target + POINTER_SIZE),
            "words": (1 + targets, sizes.target),
            "turns": (1 + targets, POINTER_SIZE),
        }


class Targets(NamedTuple):
    """Target words, each with its anchor's row among the states, and its past."""

    words: Numbers
    anchors: Numbers
    pasts: Numbers


class Prediction(NamedTuple):
    """A query and a pointer for each target word, and a key for each source token."""

    queries: Singles
    pointers: Singles
    keys: Singles


class Forms(NamedTuple):
    """What each target word is, by its number. No word at all is number 0."""

    #: The commonest word that it seems a form of.
    lemmas: Numbers
    #: Whether it can be a verb's separated prefix, and whether a verb would be lost in it.
    is_prefix: Flags
    is_function_word: Flags


class Offers(NamedTuple):
    """Verb v may be given `options[begin[v]:begin[v + 1]]`, whether or not the table has them."""

    begin: Numbers
    options: Numbers
    #: The log odds of each option's lemma against one that the verb is not known to have.
    odds: Singles


class Prefixes(NamedTuple):
    """Verb v's `pairs` of a lemma and a prefix or 0, each with its share of that lemma's uses."""

    begin: Numbers
    pairs: Numbers
    shares: Singles


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """`words` are the target's, commonest first and numbered from 1, with their log `shares`."""

    source_pieces: list[str]
    target_pieces: list[str]
    words: list[str]
    shares: Singles
    equivalents: dict[str, list[str]]

    @cached_property
    def _source_numbers(self) -> dict[str, int]:
        return {piece: number for number, piece in enumerate(self.source_pieces, 1)}

    @cached_property
    def _words(self) -> HashIndex:
        return HashIndex(words_of(self.words).hashes)

    @property
    def unknown(self) -> int:
        return len(self.words) + 1

    @property
    def edge(self) -> int:
        """The word before a sentence."""
        return len(self.words) + 2

    @cached_property
    def of_word(self) -> Numbers:
        """The pieces of no word, of each word, of an unknown one and of the edge."""
        numbers = {piece: number for number, piece in enumerate(self.target_pieces, 1)}
        return numbered([[], *map(target_pieces, self.words), [], ["edge"]], numbers, TARGET_PIECES)

    def word_numbers(self, hashes: Ints) -> Numbers:
        places = self._words.places(hashes)
        return np.where(places == ABSENT, self.unknown, places + 1)

    def text_of(self, option: Iterable[int]) -> str:
        return " ".join(self.words[number - 1] for number in option if number)

    def of_types(self, types: Sequence[SourceType]) -> Numbers:
        pieces = (source_pieces(each, self.equivalents) for each in types)
        return numbered(pieces, self._source_numbers, SOURCE_PIECES)

    def of_options(self, options: Numbers) -> Numbers:
        return option_pieces(options, self.of_word, 1 + len(self.target_pieces))

    def option_priors(self, options: Numbers) -> Singles:
        """The log share of an option's rarest word, and a cost for each further word."""
        further = np.count_nonzero(options[:, 1:], axis=1).astype(np.float32)
        priors: Singles = self.shares[options.max(axis=1)] - 3 * further
        return priors

    @cached_property
    def of_past_word(self) -> Numbers:
        return np.ascontiguousarray(self.of_word[:, [WORD, STEM, ENDING]])

    def of_pasts(self, pasts: Numbers) -> Numbers:
        """The pieces of each column of each past, one row for each."""
        pieces = np.zeros((*pasts.shape, self.of_past_word.shape[1]), np.int32)
        pieces[:, :JUMP] = self.of_past_word[pasts[:, :JUMP]]
        pieces[:, JUMP, 0] = np.where(pasts[:, JUMP], pasts[:, JUMP] + len(self.target_pieces), 0)
        return pieces.reshape(-1, pieces.shape[2])


@dataclass(frozen=True, eq=False)
class ContextNetwork:
    """A trained network, with the options that it may offer to each of its phrasal `verbs`."""

    vocabulary: Vocabulary
    weights: Weights
    verbs: list[str]
    offers: Offers
    fitting: Prefixes
    forms: Forms
    record: dict[str, Any]

    @cached_property
    def _verb_numbers(self) -> dict[str, int]:
        return {lemma: number for number, lemma in enumerate(self.verbs)}

    def _own(self, lemma: str, lists: Offers | Prefixes) -> tuple[Numbers, Singles]:
        (begin, items, values), number = lists, self._verb_numbers.get(lemma)
        own = slice(0) if number is None else slice(begin[number], begin[number + 1])
        return items[own], values[own]

    def offers_to(self, lemma: str) -> tuple[Numbers, Singles]:
        return self._own(lemma, self.offers)

    def prefixes_of(self, lemma: str) -> tuple[Numbers, Singles]:
        return self._own(lemma, self.fitting)

    @cached_property
    def prefixes(self) -> Numbers:
        """No word, and then each separable prefix."""
        return np.append(0, np.flatnonzero(self.forms.is_prefix)).astype(np.int32)

    def _embed(
        self, table: Singles, pieces: Numbers, learner: Learner | None
    ) -> tuple[Singles, Callable[[Singles], None]]:
        vectors, undrop = layers.dropped(layers.sum_pieces(table, pieces), learner)

        def backward(gradient: Singles) -> None:
            assert learner
            slopes = undrop(gradient.reshape(vectors.shape))
            learner.step_rows(table, pieces, slopes, _INPUT_RATE, _INPUT_DAMPING)

        return vectors, backward

    def read(
        self, pieces: Numbers, learner: Learner | None = None
    ) -> tuple[Singles, Callable[[Singles], None]]:
        """From (time, sentence, pieces) to a state for each token, in that order."""
        length, count, _ = pieces.shape
        own = self.weights
        vectors, unembed = self._embed(own.source, pieces.reshape(length * count, -1), learner)
        vectors = vectors.reshape(length, count, -1)
        states, unread = layers.bidirectional_lstm(
            own.lstm_entry, own.lstm_recurrence, vectors, learner
        )
        states, undrop = layers.dropped(states, learner)

        def backward(gradient: Singles) -> None:
            for_states, direct = np.split(gradient.reshape(length, count, -1), [states.shape[2]], 2)
            unembed(unread(undrop(for_states)) + direct)

        return np.concatenate([states, vectors], axis=2).reshape(length * count, -1), backward

    def choice_queries(
        self, states: Singles, learner: Learner | None = None
    ) -> tuple[Singles, Backward]:
        """For each token, the vector whose product with an option's is that option's score."""
        hidden, first = layers.dense(self.weights.to_choice, states, learner)
        queries, second = layers.rectified(self.weights.choice_query, hidden, learner)
        return queries, lambda gradient: first(second(gradient))

    def predict(
        self, states: Singles, anchors: Numbers, pasts: Numbers, learner: Learner | None = None
    ) -> tuple[Prediction, Callable[[Prediction], Singles]]:
        """What is expected of each target word and of the next one's anchor."""
        own = self.weights
        projected, unproject = layers.dense(own.to_word, states, learner)
        anchored, keys = np.split(projected, [-KEY_SIZE], axis=1)
        past, unembed = self._embed(own.past, self.vocabulary.of_pasts(pasts), learner)
        past = past.reshape(len(pasts), len(own.from_past) - 1)
        hidden, unpast = layers.dense(own.from_past, past, learner)
        hidden += anchored[anchors]
        outputs, unoutput = layers.rectified(own.word_query, hidden, learner)
        queries, pointers = np.split(outputs, [-POINTER_SIZE], axis=1)

        def backward(slopes: Prediction) -> Singles:
            for_hidden = unoutput(np.hstack([slopes.queries, slopes.pointers]))
            unembed(unpast(for_hidden))
            for_anchored = layers.sum_by(for_hidden, anchors, len(states))
            return unproject(np.hstack([for_anchored, slopes.keys]))

        return Prediction(queries.copy(), pointers, keys.copy()), backward

    def turns(
        self, words: Numbers, learner: Learner | None = None
    ) -> tuple[Singles, Callable[[Singles], None]]:
        """What each word adds to the pointer that was predicted for it."""
        return self._embed(self.weights.turns, self.vocabulary.of_past_word[words], learner)

    def option_scores(self, queries: Singles, tokens: Numbers, options: Numbers) -> Singles:
        """The score of each option as the translation of its token."""
        pieces = self.vocabulary.of_options(options)
        scores = layers.dot_pieces(self.weights.options, pieces, queries, tokens)
        return scores + self.vocabulary.option_priors(options)

    def scores_for(self, query: Singles, options: Numbers) -> Singles:
        """The score of each option as the translation of one token."""
        return self.option_scores(query[None], np.zeros(len(options), np.int32), options)

    def fluency(self, states: Singles, targets: Targets) -> tuple[Singles, Prediction, Numbers]:
        """About each word's log probability, since training keeps their sum near 1.

        Many words have the same anchor and past. So there also come the distinct predictions, and
        the place of each word's among them.
        """
        keys = np.column_stack([targets.pasts, targets.anchors]) @ _MIXERS
        first = HashIndex(keys).places(keys)
        is_first = first == np.arange(len(first))
        places = (is_first.cumsum(dtype=np.int32) - 1)[first]
        predicted, _ = self.predict(states, targets.anchors[is_first], targets.pasts[is_first])
        pieces = self.vocabulary.of_word[targets.words]
        scores = layers.dot_pieces(self.weights.words, pieces, predicted.queries, places)
        return np.minimum(scores + self.vocabulary.shares[targets.words], 0), predicted, places

    @cached_property
    def sha256(self) -> str:
        """The hash of the LSTM's weights, which any change in training changes."""
        return hashlib.sha256(self.weights.lstm_entry.astype(np.float16).tobytes()).hexdigest()

    def to_bytes(self) -> bytes:
        names = vars(self.vocabulary)
        texts = {name: names[name] for name in _TEXTS} | {"verbs": self.verbs}
        arrays = {
            name: values.astype(np.float16) for name, values in self.weights._asdict().items()
        }
        arrays |= {"texts": archives.as_array(texts), "shares": self.vocabulary.shares}
        for name in _PARTS:
            arrays |= {f"{name}_{k}": values for k, values in getattr(self, name)._asdict().items()}
        return archives.pack(KIND, VERSION, arrays, record=self.record)

    @classmethod
    def from_archive(cls, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> "ContextNetwork":
        texts = json.loads(arrays["texts"].tobytes())
        shares = arrays["shares"].astype(np.float32)
        vocabulary = Vocabulary(shares=shares, **{name: texts[name] for name in _TEXTS})
        weights = Weights(*(np.ascontiguousarray(arrays[n], np.float32) for n in Weights._fields))
        parts: dict[str, Any] = {
            name: kind._make(
                np.ascontiguousarray(arrays[f"{name}_{field}"], dtype)
                for field, dtype in zip(kind._fields, dtypes, strict=True)
            )
            for name, (kind, dtypes) in _PARTS.items()
        }
        network = cls(vocabulary, weights, texts["verbs"], record=header["record"], **parts)
        if not network._fits_together():
            raise ValueError("its arrays do not fit together")
        return network

    def _fits_together(self) -> bool:
        """The compiled loops trust these bounds."""
        vocabulary, offers, fitting = self.vocabulary, self.offers, self.fitting
        counts = len(vocabulary.source_pieces), len(vocabulary.target_pieces)
        shapes = Weights.shapes(*counts, Sizes(**self.record["sizes"]))
        return (
            shapes == {name: values.shape for name, values in self.weights._asdict().items()}
            and {each.shape for each in (vocabulary.shares, *self.forms)}
            == {(vocabulary.edge + 1,)}
            and len(words_of(vocabulary.words).hashes) == len(vocabulary.words)
            and offers.begin.shape == fitting.begin.shape == (len(self.verbs) + 1,)
            and offers.options.shape == (offers.begin[-1], OPTION_WORDS)
            and 0
            <= offers.options.min(initial=0)
            <= offers.options.max(initial=0)
            < vocabulary.unknown
        )

    def __str__(self) -> str:
        record = self.record
        return (
            f"Read {record['tokens']:,} tokens {record['passes']:.1f} times, and learnt "
            f"{len(self.vocabulary.words):,} target words and "
            f"{record['phrasal_verbs']:,} phrasal verbs."
        )


_TEXTS = ("source_pieces", "target_pieces", "words", "equivalents")
#: The network's groups of arrays, with the type of each array.
_PARTS: dict[str, tuple[Any, tuple[type, ...]]] = {
    "offers": (Offers, (np.int32, np.int32, np.float32)),
    "fitting": (Prefixes, (np.int32, np.int32, np.float32)),
    "forms": (Forms, (np.int32, np.bool_, np.bool_)),
}
