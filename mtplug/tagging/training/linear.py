"""Training the linear models: that of word classes, and those that score candidates."""

from collections.abc import Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mtplug.lexicon import Entry, Lexicon
from mtplug.moses.tokens import Factors
from mtplug.support.arrays import Numbers
from mtplug.tagging.matcher import Proposal
from mtplug.tagging.matches import (
    LITERAL,
    PARTICLE,
    PREPOSITIONAL,
    UNLISTED,
    Candidates,
    text_ranges,
)
from mtplug.tagging.model import entries, features, word_classes
from mtplug.tagging.model.features import UNRELATED, Records
from mtplug.tagging.model.linear import Weights
from mtplug.tagging.model.scorer import Scorer
from mtplug.tagging.model.word_classes import CLASSES, Traits
from mtplug.tagging.scanning import BOUNDARY, CUT, Tokens
from mtplug.tagging.training import annotation
from mtplug.tagging.training.annotation import Annotated, Span
from mtplug.tagging.training.dictionary import Dictionary, learn_traits
from mtplug.tagging.training.fitting import fit, hash_features
from mtplug.tagging.training.relations import Relation
from mtplug.tagging.training.treebank import Sentence
from mtplug.tagging.vocabulary import JOINING_HYPHEN

NO_LABEL = -1
LESS_KNOWN_SHARE = 0.2
_OUTCOMES = {
    Relation.PARTICLE: PARTICLE,
    Relation.LITERAL: LITERAL,
    Relation.SELECTED: PREPOSITIONAL,
    Relation.PREPOSITIONAL: PREPOSITIONAL,
    Relation.FREE: UNRELATED,
    Relation.UNRELATED: UNRELATED,
}
_STRICT_OUTCOMES = {True: PARTICLE, False: UNRELATED, None: NO_LABEL}


class Classifier(NamedTuple):
    traits: Traits
    weights: Weights


class Examples(NamedTuple):
    """Candidates' records, with the outcome of each and, for `--strict`, whether it counts."""

    records: Records
    labels: Numbers
    strict_labels: Numbers

    @staticmethod
    def join(*parts: "Examples") -> "Examples":
        return Examples(*map(np.concatenate, zip(*parts, strict=True)))

    def settled_by(self, weights: Weights) -> "Examples":
        """A treebank does not tell a selected preposition from a free one, so `weights` do."""
        guesses = features.probabilities(self.records, weights)
        is_free = (self.labels == PREPOSITIONAL) & (
            guesses[:, UNRELATED] > guesses[:, PREPOSITIONAL]
        )
        return self._replace(labels=np.where(is_free, UNRELATED, self.labels))

    def for_strictness(self) -> "Examples":
        return Examples(self.records, self.strict_labels, self.strict_labels)


class LinearTrainer:
    """Holds the vocabulary that all the stages of one training share."""

    def __init__(
        self,
        words: list[str],
        dictionary: Dictionary,
        lexicon: Lexicon,
        random: np.random.Generator,
    ) -> None:
        self.words, self.dictionary, self.random = words, dictionary, random
        self.scorer = Scorer(lexicon, Factors(), words)
        # After the entries come their copies without properties: see `_less_known`.
        bare = (Entry(entry.lemma, entry.forms) for entry in lexicon)
        self.scorer.entry_flags = entries.entry_flags([*lexicon, *bare])

    def _labelled_tokens(
        self, spans: Sequence[Span[Sentence]], phrases: bool
    ) -> tuple[Tokens, Numbers]:
        ranges = text_ranges([span.text for span in spans])
        tokens, origins = self.scorer.matcher.vocabulary.read(*ranges, Factors(), phrases)
        labels = np.full(len(tokens), word_classes.EDGE, np.int32)
        for (sentence, start, text), origin in zip(spans, origins.tolist(), strict=False):
            forms = text.split(" ")
            labels[origin : origin + len(forms)] = [
                word_classes.NOUN if form == JOINING_HYPHEN else annotation.word_class(word)
                for form, word in zip(forms, sentence.words[start:], strict=False)
            ]
        labels[np.isin(tokens["word"], (CUT, BOUNDARY))] = word_classes.EDGE
        return tokens, labels

    def fit_classifier(self, sentences: Sequence[Sentence]) -> Classifier:
        """Learn word classes, from whole sentences and from phrases cut out of them."""
        spans = annotation.whole(annotation.with_reordered(sentences))
        tokens, labels = self._labelled_tokens(spans, phrases=False)
        counts = np.zeros((len(self.scorer.matcher.vocabulary.words), len(CLASSES) + 1), np.int64)
        np.add.at(counts, (tokens["word"], labels), 1)
        traits = learn_traits(self.words, self.dictionary, counts[: len(self.words), :-1])
        pieces = self._labelled_tokens(list(annotation.cut(spans, self.random)), phrases=True)
        tokens, labels = np.append(tokens, pieces[0]), np.append(labels, pieces[1])
        word_classes.describe(tokens, self.scorer.extended(traits))
        rows = np.flatnonzero(labels != word_classes.EDGE)
        tokens["class"] = labels
        shape = (word_classes.WEIGHT_ROWS, len(CLASSES))
        hashed = hash_features(tokens, rows, word_classes.FEATURES, word_classes.WEIGHT_ROWS)
        weights = fit(
            hashed, labels[rows], shape, epochs=4, rate=0.15, dropout=0.2, random=self.random
        )
        return Classifier(traits, weights)

    def examples(
        self, spans: Sequence[Span[Annotated]], classifier: Classifier, phrases: bool
    ) -> Examples:
        """Every pairing of a likely verb with a particle, listed or not, that has a label."""
        ranges = text_ranges([span.text for span in spans])
        tokens, candidates = self.scorer.matcher.propose(*ranges, phrases=phrases, unlisted=True)
        candidates = np.append(candidates, self._less_known(candidates))
        traits = self.scorer.extended(classifier.traits)
        described = self.scorer.describe(Proposal(tokens, candidates), traits, classifier.weights)
        labels = []
        places = candidates[described.plausible][["unit", "origin", "verb", "first"]]
        for unit, origin, verb, first in places.tolist():
            sentence, start, _ = spans[unit]
            pair = verb - origin + start, first - origin + start
            outcome = _OUTCOMES.get(annotation.relation(sentence, *pair), NO_LABEL)
            labels.append((outcome, _STRICT_OUTCOMES[annotation.lexicalised(sentence, *pair)]))
        return Examples(described.records, *np.array(labels, np.int32).reshape(-1, 2).T)

    def _less_known(self, candidates: Candidates) -> Candidates:
        """Copies of some listed candidates, as if the lexicon lacked their properties or entry."""
        chosen = self.random.random(len(candidates)) < LESS_KNOWN_SHARE
        copies: Candidates = candidates[chosen & (candidates["entry"] != UNLISTED)]
        copies["entry"][::2] += len(self.scorer.matcher.lexicon)
        copies["entry"][1::2], copies["length"][1::2] = UNLISTED, 1
        return copies

    def whole_and_cut(
        self, spans: Sequence[Span[Annotated]], classifier: Classifier, cuttings: int
    ) -> tuple[Examples, Examples]:
        """Examples from sentences, and from phrases. The classifier should not have seen them."""
        pieces = [piece for _ in range(cuttings) for piece in annotation.cut(spans, self.random)]
        return (
            self.examples(spans, classifier, phrases=False),
            self.examples(pieces, classifier, phrases=True),
        )

    def fit_scorer(self, examples: Examples, epochs: int, dropout: float) -> Weights:
        """Learn whether a word is the verb's adverb, and apart from that, which kind of adverb."""
        records, labels, _ = examples
        size, rows = features.WEIGHT_ROWS, np.flatnonzero(labels != NO_LABEL)
        hashed, labels = hash_features(records, rows, features.FEATURES, size), labels[rows]
        learn = partial(fit, epochs=epochs, rate=0.05, dropout=dropout, random=self.random)
        weights = learn(hashed, np.maximum(labels - LITERAL, 0), (size, features.OUTCOMES - 1))
        is_adverb = (labels <= LITERAL) & (records["group"][rows] > 0)
        hashed = np.ascontiguousarray(hashed[is_adverb, : features.KIND_FEATURES])
        kinds = learn(hashed, labels[is_adverb], (size, LITERAL + 1))
        lead = kinds[:, LITERAL].astype(np.int32) - kinds[:, PARTICLE]
        return np.insert(weights, LITERAL, lead.clip(-127, 127), axis=1)
