"""Training the tagger's model on Universal Dependencies treebanks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtplug.errors import InputError
from mtplug.files import StrPath
from mtplug.lexicon import Entry, Lexicon, load_lexicon
from mtplug.lexicon.particles import PARTICLES
from mtplug.moses.tokens import Factors
from mtplug.progress import progress
from mtplug.tagging import evidence, examples, linear, matches, usage, word_classes
from mtplug.tagging.examples import Span
from mtplug.tagging.fitting import fit
from mtplug.tagging.linear import Weights
from mtplug.tagging.matcher import Matcher
from mtplug.tagging.matches import Table, text_ranges
from mtplug.tagging.model import TaggerModel
from mtplug.tagging.scanning import BOUNDARY, CUT, TOKEN_COLUMNS, WORD
from mtplug.tagging.tagger import plausible
from mtplug.tagging.treebank import Sentence, read_treebank
from mtplug.tagging.vocabulary import JOINING_HYPHEN, RESERVED
from mtplug.tagging.word_classes import CLASS, CLASSES, Traits
from mtplug.tagging.word_traits import extend_traits, learn_traits, read_dictionary

FOLDS = 5
LESS_KNOWN_SHARE = 0.3
CUTTINGS = 4  # how many ways each sentence is cut into phrases


class Classifier(NamedTuple):
    traits: Traits
    weights: Weights


class Examples(NamedTuple):
    """Rows of `evidence.gather`, with what the dependency tree and the expressions say of each."""

    facts: Table
    labels: Table
    lexicalised: Table

    def for_strictness(self) -> "Examples":
        known = (self.lexicalised >= 0) & (self.facts[:, evidence.ENTRY] & usage.LISTED > 0)
        return Examples(self.facts[known], self.lexicalised[known], self.lexicalised[known])


class Trainer:
    """Holds the vocabulary that all the stages of one training share."""

    def __init__(
        self, sentences: Sequence[Sentence], wordnet: StrPath, lexicon: Lexicon, seed: int
    ) -> None:
        self.random = np.random.default_rng(seed)
        seen = Counter(form for span in examples.whole(sentences) for form in span.text.split(" "))
        # Rare numbers and marks stay out, so that the stand-ins for them get weights.
        kept = [w for w, n in seen.items() if (n > 1 if w.isalpha() else n > 9) and "|" not in w]
        self.dictionary = read_dictionary(wordnet, filter(str.isalpha, kept))
        self.words = list(dict.fromkeys((*RESERVED, *sorted({*kept, *self.dictionary.families}))))
        self.matcher = Matcher(lexicon, known=self.words, open_particles=sorted(PARTICLES))
        self.entry_bits = usage.entry_bits([*lexicon, *(Entry(e.lemma, e.forms) for e in lexicon)])

    def _extended(self, traits: Traits) -> Traits:
        matcher = self.matcher
        words = matcher.vocabulary.words
        return extend_traits(traits, words, matcher.verb_forms, matcher.verb_lemmas)

    def _labelled_tokens(self, spans: Sequence[Span], phrases: bool) -> tuple[Table, Table]:
        ranges = text_ranges([span.text for span in spans])
        tokens, origins = self.matcher.vocabulary.read(*ranges, Factors(), phrases)
        labels = np.full(len(tokens), word_classes.EDGE, np.int32)
        for (sentence, start, text), origin in zip(spans, origins.tolist(), strict=False):
            forms = text.split(" ")
            labels[origin : origin + len(forms)] = [
                word_classes.NOUN if form == JOINING_HYPHEN else examples.word_class(word)
                for form, word in zip(forms, sentence.words[start:], strict=False)
            ]
        labels[np.isin(tokens[:, WORD], (CUT, BOUNDARY))] = word_classes.EDGE
        return tokens, labels

    def fit_classifier(self, sentences: Sequence[Sentence]) -> Classifier:
        """Learn word classes, from whole sentences and from phrases cut out of them."""
        sentences = examples.with_reordered(sentences)
        tokens, labels = self._labelled_tokens(examples.whole(sentences), phrases=False)
        counts = np.zeros((len(self.matcher.vocabulary.words), len(CLASSES) + 1), np.int64)
        np.add.at(counts, (tokens[:, WORD], labels), 1)
        traits = learn_traits(self.words, self.dictionary, counts[: len(self.words), :-1])
        pieces = self._labelled_tokens(list(examples.cut(sentences, self.random)), phrases=True)
        tokens, labels = np.vstack((tokens, pieces[0])), np.append(labels, pieces[1])
        word_classes.describe(tokens, self._extended(traits))
        rows = np.flatnonzero(labels != word_classes.EDGE)
        tokens[:, CLASS] = labels
        shape = (word_classes.WEIGHT_ROWS, len(CLASSES))
        hashed = _hashed(tokens, rows * TOKEN_COLUMNS, word_classes.FEATURES, shape[0])
        weights = fit(
            hashed, labels[rows], shape, epochs=4, rate=0.15, dropout=0.2, random=self.random
        )
        return Classifier(traits, weights)

    def examples(self, spans: Sequence[Span], classifier: Classifier, phrases: bool) -> Examples:
        """Every pairing of a likely verb with a particle or preposition, listed or not."""
        ranges = text_ranges([span.text for span in spans])
        proposal = self.matcher.propose(*ranges, phrases=phrases, unlisted=True)
        traits = self._extended(classifier.traits)
        word_classes.classify(*proposal, traits, classifier.weights)
        tokens, candidates = plausible(proposal)
        candidates = np.vstack((candidates, self._with_less_known(candidates)))
        labels = []
        for unit, _, origin, verb, first, _ in candidates.tolist():
            sentence, start, _ = spans[unit]
            pair = verb + start - origin, first + start - origin
            labels.append(
                (examples.relation(sentence.words, *pair), examples.lexicalised(sentence, *pair))
            )
        facts = evidence.gather(tokens, candidates, self.entry_bits)
        return Examples(facts, *np.array(labels, np.int32).reshape(-1, 2).T)

    def _with_less_known(self, candidates: Table) -> Table:
        """Copies of some listed candidates, as if the lexicon lacked their flags or entry."""
        chosen = self.random.random(len(candidates)) < LESS_KNOWN_SHARE
        copies: Table = candidates[chosen & (candidates[:, matches.ENTRY] >= 0)]
        copies[::2, matches.ENTRY] += len(self.matcher.lexicon)
        copies[1::2, matches.ENTRY], copies[1::2, matches.LENGTH] = -1, 1
        return copies

    def held_out_examples(
        self, sentences: Sequence[Sentence]
    ) -> Iterator[tuple[Examples, Examples]]:
        """Sentence and phrase examples, fold by fold, whose word classes err as on new text."""
        for held, rest in folds(sentences):
            classifier, held = self.fit_classifier(rest), examples.with_reordered(held)
            pieces = [span for _ in range(CUTTINGS) for span in examples.cut(held, self.random)]
            yield (
                self.examples(examples.whole(held), classifier, phrases=False),
                self.examples(pieces, classifier, phrases=True),
            )

    def fit_judge(self, parts: Iterable[Examples], epochs: int) -> Weights:
        facts, labels, _ = map(np.concatenate, zip(*parts, strict=True))
        starts = np.arange(len(facts)) * facts.shape[1]
        hashed = _hashed(facts, starts, evidence.FEATURES, evidence.WEIGHT_ROWS)
        shape = (evidence.WEIGHT_ROWS, evidence.OUTCOMES)
        return fit(
            hashed, labels, shape, epochs=epochs, rate=0.04, dropout=0.55, random=self.random
        )


def folds(sentences: Sequence[Sentence]) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
    """Yield each fold with the rest. Neighbours stay together, since they share their words."""
    run = max(1, len(sentences) // (FOLDS * 20))
    for fold in range(FOLDS):
        yield (
            [s for index, s in enumerate(sentences) if index // run % FOLDS == fold],
            [s for index, s in enumerate(sentences) if index // run % FOLDS != fold],
        )


def _hashed(table: Table, starts: np.ndarray, features: Table, size: int) -> Table:
    hashed = np.empty((len(starts), len(features)), np.int32)
    linear.hash_rows(table.ravel(), starts.astype(np.int32), features, size, hashed)
    return hashed


def train_on(
    sentences: Sequence[Sentence], wordnet: StrPath, lexicon: Lexicon, seed: int = 1
) -> TaggerModel:
    """Train a model on annotated sentences."""
    with progress("Training", FOLDS + 1) as advance:
        trainer = Trainer(sentences, wordnet, lexicon, seed)
        parts = []
        for part in trainer.held_out_examples(sentences):
            parts.append(part)
            advance(1)
        in_sentences, in_phrases = zip(*parts, strict=True)
        return TaggerModel(
            trainer.words,
            *trainer.fit_classifier(sentences),
            trainer.fit_judge(in_sentences, epochs=24),
            trainer.fit_judge(in_phrases, epochs=10),
            trainer.fit_judge(map(Examples.for_strictness, in_sentences), epochs=60),
        )


def train_tagger(
    treebanks: Sequence[StrPath],
    wordnet: StrPath,
    *,
    exclude: Sequence[StrPath] = (),
    lexicon: Lexicon | None = None,
    seed: int = 1,
) -> TaggerModel:
    """Train on CoNLL-U or `.cupt` files. `wordnet` is the folder that holds `index.verb`.

    A sentence counts once however often it is given, and not at all if a file in `exclude` has it.
    """
    excluded = {sentence.text for path in exclude for sentence in read_treebank(path)}
    by_text: dict[str, Sentence] = {}
    for sentence in (sentence for path in treebanks for sentence in read_treebank(path)):
        if sentence.expressions is not None or sentence.text not in by_text:
            by_text[sentence.text] = sentence
    sentences = [sentence for text, sentence in by_text.items() if text not in excluded]
    if not any(word.relation == "compound:prt" for s in sentences for word in s.words):
        raise InputError(
            "no word in the training files has the relation compound:prt",
            remedy="give an English Universal Dependencies treebank",
        )
    return train_on(sentences, wordnet, load_lexicon() if lexicon is None else lexicon, seed)
