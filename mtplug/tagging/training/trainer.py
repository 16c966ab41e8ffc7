"""Training the tagger's model on Universal Dependencies treebanks."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mtplug.io.reading import StrPath
from mtplug.lexicon import Entry, Lexicon, load_lexicon
from mtplug.lexicon.particles import PARTICLES
from mtplug.moses.tokens import Factors
from mtplug.support.errors import InputError
from mtplug.support.progress import progress
from mtplug.tagging import matches
from mtplug.tagging.matcher import Matcher
from mtplug.tagging.matches import LITERAL, PARTICLE, Table, text_ranges
from mtplug.tagging.model import evidence, linear, usage, word_classes
from mtplug.tagging.model.file import TaggerModel
from mtplug.tagging.model.linear import Weights
from mtplug.tagging.model.word_classes import CLASS, CLASSES, Traits
from mtplug.tagging.model.word_sorts import word_sorts
from mtplug.tagging.model.word_traits import extend_traits, learn_traits, read_dictionary
from mtplug.tagging.scanning import BOUNDARY, CUT, TOKEN_COLUMNS, WORD
from mtplug.tagging.tagger import plausible
from mtplug.tagging.training import examples
from mtplug.tagging.training.examples import Annotated, Span
from mtplug.tagging.training.fitting import fit
from mtplug.tagging.training.marked import Marked, read_marked
from mtplug.tagging.training.treebank import Sentence, read_treebank
from mtplug.tagging.vocabulary import JOINING_HYPHEN, RESERVED

FOLDS = 5
LESS_KNOWN_SHARE = 0.3
CUTTINGS = 4  # how many ways each sentence is cut into phrases
# In telling particle verbs from literal pairs, a treebank's example outweighs a marked one.
TREEBANK_WEIGHT = 3


class Classifier(NamedTuple):
    traits: Traits
    weights: Weights


class Examples(NamedTuple):
    """Rows of `evidence.gather`, with what the dependency tree and the expressions say of each."""

    facts: Table
    labels: Table
    lexicalised: Table
    weights: Table

    def for_strictness(self) -> "Examples":
        known = (self.lexicalised >= 0) & (self.facts[:, evidence.ENTRY] & usage.LISTED > 0)
        labels = self.lexicalised[known]
        return Examples(self.facts[known], labels, labels, self.weights[known])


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
        self.sorts = word_sorts(self.matcher.vocabulary.numbers)

    def _extended(self, traits: Traits) -> Traits:
        matcher = self.matcher
        words = matcher.vocabulary.words
        return extend_traits(traits, words, matcher.verb_forms, matcher.verb_lemmas)

    def _labelled_tokens(
        self, spans: Sequence[Span[Sentence]], phrases: bool
    ) -> tuple[Table, Table]:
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
        spans = examples.whole(examples.with_reordered(sentences))
        tokens, labels = self._labelled_tokens(spans, phrases=False)
        counts = np.zeros((len(self.matcher.vocabulary.words), len(CLASSES) + 1), np.int64)
        np.add.at(counts, (tokens[:, WORD], labels), 1)
        traits = learn_traits(self.words, self.dictionary, counts[: len(self.words), :-1])
        pieces = self._labelled_tokens(list(examples.cut(spans, self.random)), phrases=True)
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

    def examples(
        self, spans: Sequence[Span[Annotated]], classifier: Classifier, phrases: bool
    ) -> Examples:
        """Every pairing of a likely verb with a particle or preposition, listed or not."""
        ranges = text_ranges([span.text for span in spans])
        proposal = self.matcher.propose(*ranges, phrases=phrases, unlisted=True)
        traits = self._extended(classifier.traits)
        word_classes.classify(*proposal, traits, classifier.weights)
        tokens, candidates = plausible(proposal)
        candidates = np.vstack((candidates, self._with_less_known(candidates)))
        labels = []
        for unit, _, origin, verb, first, _ in candidates.tolist():
            sentence = spans[unit].sentence
            shift = spans[unit].start - origin
            weight = 1 if isinstance(sentence, Marked) else TREEBANK_WEIGHT
            labels.append((*examples.labels(sentence, verb + shift, first + shift), weight))
        table = np.array(labels, np.int32).reshape(-1, 3)
        known = table[:, 0] >= 0
        facts = evidence.gather(tokens, candidates[known], self.entry_bits, self.sorts)
        return Examples(facts, *table[known].T)

    def _with_less_known(self, candidates: Table) -> Table:
        """Copies of some listed candidates, as if the lexicon lacked their flags or entry."""
        chosen = self.random.random(len(candidates)) < LESS_KNOWN_SHARE
        copies: Table = candidates[chosen & (candidates[:, matches.ENTRY] >= 0)]
        copies[::2, matches.ENTRY] += len(self.matcher.lexicon)
        copies[1::2, matches.ENTRY], copies[1::2, matches.LENGTH] = -1, 1
        return copies

    def whole_and_cut(
        self, spans: Sequence[Span[Annotated]], classifier: Classifier
    ) -> tuple[Examples, Examples]:
        """Examples from sentences, and from phrases. The classifier should not have seen them."""
        pieces = [piece for _ in range(CUTTINGS) for piece in examples.cut(spans, self.random)]
        return (
            self.examples(spans, classifier, phrases=False),
            self.examples(pieces, classifier, phrases=True),
        )

    def fit_judge(self, parts: Iterable[Examples], epochs: int) -> Weights:
        """Learn whether a word is the verb's adverb, and apart from that, which kind of adverb."""
        facts, labels, _, repeats = map(np.concatenate, zip(*parts, strict=True))
        size = evidence.WEIGHT_ROWS
        hashed = _hashed(facts, np.arange(len(facts)) * facts.shape[1], evidence.FEATURES, size)
        learn = partial(fit, random=self.random)
        relations = np.maximum(labels - LITERAL, 0)
        weights = learn(hashed, relations, (size, 3), epochs=epochs, rate=0.04, dropout=0.55)
        is_adverb = (labels <= LITERAL) & (facts[:, evidence.GROUP] > 0)
        rows = np.flatnonzero(is_adverb).repeat(repeats[is_adverb])
        hashed = np.ascontiguousarray(hashed[rows, : evidence.KIND_FEATURES])
        kinds = learn(hashed, labels[rows], (size, 2), epochs=6, rate=0.04, dropout=0.3)
        lead = kinds[:, LITERAL].astype(np.int32) - kinds[:, PARTICLE]
        return np.insert(weights, LITERAL, lead.clip(-127, 127), axis=1)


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
    sentences: Sequence[Sentence],
    marked: Sequence[Marked],
    wordnet: StrPath,
    lexicon: Lexicon,
    seed: int = 1,
) -> TaggerModel:
    """Train a model on annotated sentences."""
    with progress("Training", FOLDS + 1) as advance:
        trainer = Trainer(sentences, wordnet, lexicon, seed)
        parts = []
        for held, rest in folds(sentences):  # so that word classes err as they will on new text
            spans = examples.whole(examples.with_reordered(held))
            parts.append(trainer.whole_and_cut(spans, trainer.fit_classifier(rest)))
            advance(1)
        classifier = trainer.fit_classifier(sentences)
        parts.append(trainer.whole_and_cut([Span(m, 0, m.text) for m in marked], classifier))
        in_sentences, in_phrases = zip(*parts, strict=True)
        return TaggerModel(
            trainer.words,
            *classifier,
            trainer.fit_judge(in_sentences, epochs=24),
            trainer.fit_judge(in_phrases, epochs=10),
            trainer.fit_judge(map(Examples.for_strictness, in_sentences), epochs=60),
        )


def train_tagger(
    treebanks: Sequence[StrPath],
    wordnet: StrPath,
    *,
    examples: Sequence[StrPath] = (),
    exclude: Sequence[StrPath] = (),
    lexicon: Lexicon | None = None,
    seed: int = 1,
) -> TaggerModel:
    """Train on CoNLL-U or `.cupt` files. `wordnet` is the folder that holds `index.verb`.

    `examples` are tables of marked sentences. A treebank's sentence counts once however often it
    is given, and no sentence counts if a file in `exclude` has it.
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
    marked = [m for path in examples for m in read_marked(path) if m.text not in excluded]
    return train_on(
        sentences, marked, wordnet, load_lexicon() if lexicon is None else lexicon, seed
    )
