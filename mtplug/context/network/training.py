"""Training the context network."""

from collections.abc import Iterator
from itertools import chain, zip_longest

import numpy as np
from threadpoolctl import threadpool_limits

from mtplug.context.corpus import read_tagged
from mtplug.context.network.candidates import widened_groups
from mtplug.context.network.examples import (
    Examples,
    read_examples,
)
from mtplug.context.network.layers import NO_PIECE, Learner
from mtplug.context.network.model import ContextNetwork, Prediction, Sizes, Weights
from mtplug.context.network.ordering import Paths, follow
from mtplug.context.network.pairs import JUMP, PARTNER, PAST_WORDS
from mtplug.context.network.priors import counted
from mtplug.context.network.softmax import Groups, SampledSoftmax
from mtplug.context.rows import firsts
from mtplug.io.reading import StrPath
from mtplug.io.writing import raw_output
from mtplug.lexicon import Lexicon
from mtplug.support.arrays import Numbers
from mtplug.support.progress import progress
from mtplug.tagging import Tagger

#: Training reads so many source tokens, or the whole text this often if that is less.
TOKEN_BUDGET, MOST_PASSES = 20_000_000, 6
#: A tiny text is read more often, or there would be too few steps to learn from.
_LEAST_TOKENS = 100_000
_BATCH_TOKENS = 640
_EQUIVALENTS = 4
_DROPOUT = 0.2
#: The share of target words that are learnt with only a row's short past.
_SHORT_PAST = 0.25
_WARM_UP_BATCHES = 100
_OPTION_PULL, _WORD_PULL = 0.02, 0.1
_TABLES = {"source": 0.1, "past": 0.1, "options": 0.0, "words": 0.0, "turns": 0.0}


def _first_weights(examples: Examples, sizes: Sizes, random: np.random.Generator) -> Weights:
    vocabulary = examples.vocabulary
    shapes = Weights.shapes(len(vocabulary.source_pieces), len(vocabulary.target_pieces), sizes)
    arrays = {}
    for name, shape in shapes.items():
        spread = _TABLES.get(name, shape[-2] ** -0.5)
        arrays[name] = np.float32(spread) * random.standard_normal(shape, np.float32)
        if name in _TABLES:
            arrays[name][NO_PIECE] = 0
    # The cells start by keeping what they hold.
    arrays["lstm_entry"][:, -1, sizes.state : 2 * sizes.state] = 1
    return Weights(**arrays)


def _batches(lengths: Numbers, twice: Numbers, random: np.random.Generator) -> Iterator[Numbers]:
    """Batches of equally long sentences, in a new order for each pass, without end.

    Each pass has some sentences `twice`.
    """
    while True:
        order = random.permutation(np.append(np.arange(len(lengths)), twice))
        batches = []
        for length in np.unique(lengths).tolist():
            alike = order[lengths[order] == length]
            batches += np.array_split(alike, -(-len(alike) * length // _BATCH_TOKENS))
        yield from (batches[number] for number in random.permutation(len(batches)))


def _shortened(pasts: Numbers, random: np.random.Generator) -> Numbers:
    """Forget the start of some pasts, as it is unknown within a row."""
    known = np.where(
        random.random(len(pasts)) < _SHORT_PAST, random.geometric(0.5, len(pasts)) - 1, PAST_WORDS
    )
    pasts[:, :PAST_WORDS][np.arange(PAST_WORDS) >= known[:, None]] = 0
    pasts[known == 0, JUMP] = 0
    remembered = (pasts[:, :PAST_WORDS] == pasts[:, PARTNER, None]).any(axis=1)
    pasts[(known < PAST_WORDS) & ~remembered, PARTNER] = 0
    return pasts


class _Trainer:
    def __init__(self, examples: Examples, sizes: Sizes, seed: int) -> None:
        self._examples, self.learner = examples, Learner(np.random.default_rng(seed), _DROPOUT)
        vocabulary, pairs = examples.vocabulary, examples.pairs
        weights = _first_weights(examples, sizes, self.learner.random)
        groups, offered = widened_groups(examples)
        record = {"seed": seed, "sizes": sizes._asdict(), "tokens": len(examples.types)}
        record["phrasal_verbs"] = len(examples.phrasal_groups)
        self.network = ContextNetwork(
            vocabulary, weights, list(offered), *counted(examples, offered), examples.forms, record
        )
        pieces, priors = (
            vocabulary.of_options(examples.options),
            vocabulary.option_priors(examples.options),
        )
        self._options = SampledSoftmax(
            weights.options, pieces, priors, groups, examples.choices, _OPTION_PULL
        )
        word_groups = Groups.tally(
            examples.groups[examples.anchors], pairs.words, len(examples.group_names)
        )
        self._words = SampledSoftmax(
            weights.words,
            vocabulary.of_word,
            vocabulary.shares,
            word_groups,
            pairs.words,
            _WORD_PULL,
        )
        self._word_starts = firsts(pairs.word_counts)
        # A rare piece is often hidden, so that the network learns to do without it.
        self._hiding = 0.02 + 1.5 / (examples.piece_uses + 3)

    def learn(self, sentences: Numbers) -> tuple[float, float, float]:
        """Take a step, and return the mean losses on options, words and order before it."""
        examples, learner, network = self._examples, self.learner, self.network
        starts, counts = examples.pairs.starts[sentences], examples.pairs.word_counts[sentences]
        tokens = starts + np.arange(examples.pairs.lengths[sentences[0]])[:, None]
        pieces = examples.of_type[examples.types[tokens]]
        pieces[learner.random.random(pieces.shape) < self._hiding[pieces]] = NO_PIECE
        states, unread = network.read(pieces, learner)

        queries, unchoose = network.choice_queries(states, learner)
        choices, groups = examples.choices[tokens.ravel()], examples.groups[tokens.ravel()]
        choice_loss, for_choices = self._options.learn(queries, choices, groups, learner)

        sentence = np.repeat(np.arange(len(sentences), dtype=np.int32), counts)
        shifts = self._word_starts[sentences] - firsts(counts)
        chosen = np.arange(len(sentence)) + shifts[sentence]
        words, positions = examples.pairs.words[chosen], examples.anchors[chosen] - starts[sentence]
        anchors = positions * len(sentences) + sentence
        pasts = _shortened(examples.pasts[chosen], learner.random)
        predicted, unpredict = network.predict(states, anchors, pasts, learner)
        turns, unturn = network.turns(words, learner)
        word_loss, for_words = self._words.learn(predicted.queries, words, groups[anchors], learner)

        slopes = Prediction(for_words, *map(np.zeros_like, (turns, predicted.keys)))
        each = (np.arange(size, dtype=np.int32) for size in (len(sentences), len(words)))
        paths = Paths(counts, next(each), positions, next(each))
        keys, key_slopes = (x.keys.reshape(*tokens.shape, -1) for x in (predicted, slopes))
        order_loss = -follow(
            paths, predicted.pointers + turns, keys, slopes.pointers, key_slopes
        ).sum()
        unturn(slopes.pointers)
        unread(unchoose(for_choices) + unpredict(slopes))
        return choice_loss / tokens.size, word_loss / len(words), float(order_loss) / len(words)


def fit(examples: Examples, seed: int, budget: int) -> ContextNetwork:
    """Train with steps that shrink to nothing as the budget is spent."""
    trainer, lengths = _Trainer(examples, Sizes(), seed), examples.pairs.lengths
    budget, spent = min(budget, max(MOST_PASSES * len(examples.types), _LEAST_TOKENS)), 0
    # The products are too small to gain from threads, and one thread makes a seed repeatable.
    with threadpool_limits(1), progress("Learning", budget) as advance:
        batches = _batches(lengths, examples.with_particles, trainer.learner.random)
        for number, batch in enumerate(batches, 1):
            trainer.learner.pace = min(number / _WARM_UP_BATCHES, 1, 1.5 * (1 - spent / budget))
            trainer.learn(batch)
            advance(size := int(lengths[batch].sum()))
            if (spent := spent + size) >= budget:
                break
    trainer.network.record["passes"] = budget / len(examples.types)
    return trainer.network


def equivalents_of(lexicon: Lexicon) -> dict[str, list[str]]:
    """One-word verbs for each entry: each sense's best, then each sense's next best.

    WordNet's synonyms alone are too often of the wrong sense.
    """
    found = {}
    for entry in lexicon.entries:
        senses = (sense for sense in entry.senses if sense.sources != ("wordnet",))
        ranked = chain.from_iterable(zip_longest(*(sense.equivalents for sense in senses)))
        if verbs := [verb for verb in dict.fromkeys(ranked) if verb]:
            found[entry.lemma] = verbs[:_EQUIVALENTS]
    return found


def train_network(
    source: StrPath,
    target: StrPath,
    alignment: StrPath,
    output: StrPath,
    *,
    tagger: Tagger | None,
    budget: int | None = None,
    seed: int = 1,
) -> ContextNetwork:
    """Train on word-aligned text and save the network. With no tagger it knows no phrasal verb."""
    with raw_output(output) as stream:
        equivalents = equivalents_of(tagger.lexicon) if tagger else {}
        examples = read_examples(read_tagged(source, target, alignment, tagger), equivalents)
        network = fit(examples, seed, budget or TOKEN_BUDGET)
        stream.write(network.to_bytes())
    return network
