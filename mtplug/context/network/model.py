"""The context network and its file. See docs/formats/context-model.md.

A bidirectional LSTM reads the sentence. From a token's state, one head scores the options that the
token may become. The other scores a target word anchored there, given the target words before it,
and points at the next anchor.
"""

import hashlib
import json
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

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
from mtplug.support.arrays import Numbers, Singles

KIND, VERSION = "context", 2
_FUNCTION_WORD_SHARE = math.log(0.005)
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


class Offers(NamedTuple):
    """Verb v may be given `options[begin[v]:begin[v + 1]]`, whether or not the table has them."""

    begin: Numbers
    options: Numbers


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
    def _word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words, 1)}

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

    def word_numbers(self, words: Sequence[str]) -> list[int]:
        numbers, unknown = self._word_numbers, self.unknown
        return [numbers.get(word, unknown) for word in words]

    def has_meaning(self, words: Numbers) -> NDArray[np.bool_]:
        """Whether each is a word at all, and not among the very commonest."""
        return self.shares[words] < _FUNCTION_WORD_SHARE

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
    #: By word number, whether a verb would be lost in it. No word at all is number 0.
    function_words: NDArray[np.bool_]
    record: dict[str, Any]

    @cached_property
    def _verb_numbers(self) -> dict[str, int]:
        return {lemma: number for number, lemma in enumerate(self.verbs)}

    def offers_to(self, lemma: str) -> Numbers:
        begin, options = self.offers
        number = self._verb_numbers.get(lemma)
        return options[:0] if number is None else options[begin[number] : begin[number + 1]]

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
        self, states: Singles, targets: Targets, learner: Learner | None = None
    ) -> tuple[Prediction, Callable[[Prediction], Singles]]:
        """What is expected of each target word and of the next one's anchor."""
        own, (words, anchors, pasts) = self.weights, targets
        projected, unproject = layers.dense(own.to_word, states, learner)
        anchored, keys = np.split(projected, [-KEY_SIZE], axis=1)
        past, unembed = self._embed(own.past, self.vocabulary.of_pasts(pasts), learner)
        past = past.reshape(len(pasts), len(own.from_past) - 1)
        hidden, unpast = layers.dense(own.from_past, past, learner)
        hidden += anchored[anchors]
        outputs, unoutput = layers.rectified(own.word_query, hidden, learner)
        queries, pointers = np.split(outputs, [-POINTER_SIZE], axis=1)
        turns, unturn = self._embed(own.turns, self.vocabulary.of_past_word[words], learner)

        def backward(slopes: Prediction) -> Singles:
            unturn(slopes.pointers)
            for_hidden = unoutput(np.hstack([slopes.queries, slopes.pointers]))
            unembed(unpast(for_hidden))
            for_anchored = layers.sum_by(for_hidden, anchors, len(states))
            return unproject(np.hstack([for_anchored, slopes.keys]))

        return Prediction(queries.copy(), pointers + turns, keys.copy()), backward

    def option_scores(self, queries: Singles, tokens: Numbers, options: Numbers) -> Singles:
        """The score of each option as the translation of its token."""
        pieces = self.vocabulary.of_options(options)
        scores = layers.dot_pieces(self.weights.options, pieces, queries, tokens)
        return scores + self.vocabulary.option_priors(options)

    def word_scores(self, queries: Singles, words: Numbers) -> Singles:
        """About the log probability of each word, since training keeps their sum near 1."""
        pieces, each = self.vocabulary.of_word[words], np.arange(len(words), dtype=np.int32)
        scores = layers.dot_pieces(self.weights.words, pieces, queries, each)
        scores += self.vocabulary.shares[words]
        return scores.clip(max=0)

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
        arrays |= {f"offer_{name}": values for name, values in self.offers._asdict().items()}
        arrays["function_words"] = self.function_words
        return archives.pack(KIND, VERSION, arrays, record=self.record)

    @classmethod
    def from_archive(cls, header: Mapping[str, Any], arrays: Mapping[str, Any]) -> "ContextNetwork":
        texts = json.loads(arrays["texts"].tobytes())
        shares = arrays["shares"].astype(np.float32)
        vocabulary = Vocabulary(shares=shares, **{name: texts[name] for name in _TEXTS})
        weights = Weights(*(np.ascontiguousarray(arrays[n], np.float32) for n in Weights._fields))
        offers = Offers(
            *(np.ascontiguousarray(arrays[f"offer_{n}"], np.int32) for n in Offers._fields)
        )
        function_words = arrays["function_words"].astype(np.bool_)
        counts = len(vocabulary.source_pieces), len(vocabulary.target_pieces)
        shapes = Weights.shapes(*counts, Sizes(**header["record"]["sizes"]))
        # The compiled loops trust these bounds.
        if not (
            shapes == {name: values.shape for name, values in weights._asdict().items()}
            and shares.shape == function_words.shape == (vocabulary.edge + 1,)
            and offers.begin.shape == (len(texts["verbs"]) + 1,)
            and 0
            <= offers.options.min(initial=0)
            <= offers.options.max(initial=0)
            < vocabulary.unknown
            and offers.options.shape == (offers.begin[-1], OPTION_WORDS)
        ):
            raise ValueError("its arrays do not fit together")
        return cls(vocabulary, weights, texts["verbs"], offers, function_words, header["record"])

    def __str__(self) -> str:
        record = self.record
        return (
            f"Read {record['tokens']:,} tokens {record['passes']:.1f} times, and learnt "
            f"{len(self.vocabulary.words):,} target words and "
            f"{record['phrasal_verbs']:,} phrasal verbs."
        )


_TEXTS = ("source_pieces", "target_pieces", "words", "equivalents")
