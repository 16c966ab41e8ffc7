"""Training a tagger model: from treebanks alone, or further with a teacher and plain text."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.lexicon import Lexicon, load_lexicon
from mtplug.support.errors import InputError, require_extra
from mtplug.support.progress import progress
from mtplug.tagging.model.file import TaggerModel
from mtplug.tagging.model.linear import Weights
from mtplug.tagging.model.network import Network
from mtplug.tagging.training import TEACHER, annotation
from mtplug.tagging.training.annotation import Corpus, Labelled
from mtplug.tagging.training.dictionary import read_dictionary
from mtplug.tagging.training.linear import Classifier, Examples, LinearTrainer
from mtplug.tagging.training.marked import read_marked
from mtplug.tagging.training.treebank import Sentence, read_treebank
from mtplug.tagging.vocabulary import RESERVED

FOLDS = 4
CUTTINGS = 3  # how many ways each sentence is cut into phrases
# Annotation outweighs the student's labels, above all for `--strict`.
_GOLD_REPEATS, _STRICT_REPEATS = 4, 8
# How often a word must occur to be known. Rare numbers and marks stay out, so that the stand-ins
# for them get weights.
_MIN_IN_TREEBANKS, _MIN_IN_TEXT, _MIN_SYMBOL = 2, 12, 10


def read_corpus(
    treebanks: Sequence[StrPath],
    examples: Sequence[StrPath],
    texts: Sequence[StrPath],
    exclude: Sequence[StrPath],
) -> Corpus:
    """Read each distinct sentence once, unless a treebank in `exclude` has it."""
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
    lines = dict.fromkeys(line for path in texts for line in annotation.read_plain(path))
    return Corpus(sentences, marked, [line for line in lines if line not in excluded])


def make_trainer(corpus: Corpus, wordnet: StrPath, lexicon: Lexicon, seed: int) -> LinearTrainer:
    """Choose the words that the model will know."""
    spans = annotation.whole(corpus.sentences)
    seen = Counter(form for span in spans for form in span.text.split(" "))
    in_text = Counter(form for line in corpus.lines for form in line.split(" "))
    kept = [
        word
        for word, count in seen.items()
        if count >= (_MIN_IN_TREEBANKS if word.isalpha() else _MIN_SYMBOL) and "|" not in word
    ]
    kept += [word for word, count in in_text.items() if count >= _MIN_IN_TEXT and word.isalpha()]
    dictionary = read_dictionary(wordnet, filter(str.isalpha, kept))
    words = list(dict.fromkeys((*RESERVED, *sorted({*kept, *dictionary.families}))))
    return LinearTrainer(words, dictionary, lexicon, np.random.default_rng(seed))


def _folds(sentences: Sequence[Sentence]) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
    """Yield each fold with the rest. Neighbours stay together, since they share their words."""
    run = max(1, len(sentences) // (FOLDS * 20))
    for fold in range(FOLDS):
        yield (
            [s for index, s in enumerate(sentences) if index // run % FOLDS == fold],
            [s for index, s in enumerate(sentences) if index // run % FOLDS != fold],
        )


class Annotations(NamedTuple):
    """What the annotated sentences give: word classes, and examples in sentences and phrases."""

    classifier: Classifier
    in_sentences: Examples
    in_phrases: Examples


def learn_annotations(trainer: LinearTrainer, corpus: Corpus) -> Annotations:
    with progress("Training", FOLDS + 1) as advance:
        parts = []
        for held, rest in _folds(corpus.sentences):  # so that word classes err as on new text
            spans = annotation.whole(annotation.with_reordered(held))
            parts.append(trainer.whole_and_cut(spans, trainer.fit_classifier(rest), CUTTINGS))
            advance(1)
        classifier = trainer.fit_classifier(corpus.sentences)
        parts.append(trainer.whole_and_cut(annotation.spans(corpus.marked), classifier, CUTTINGS))
        return Annotations(classifier, *(Examples.join(*p) for p in zip(*parts, strict=True)))


def fit_annotated(trainer: LinearTrainer, gold: Annotations) -> TaggerModel:
    """Train a model without a network. So few examples call for much dropout."""
    return TaggerModel(
        trainer.words,
        *gold.classifier,
        trainer.fit_scorer(gold.in_sentences, epochs=16, dropout=0.5),
        trainer.fit_scorer(gold.in_phrases, epochs=8, dropout=0.5),
        trainer.fit_scorer(gold.in_sentences.for_strictness(), epochs=40, dropout=0.5),
    )


def fit_distilled(
    trainer: LinearTrainer, gold: Annotations, labelled: Sequence[Labelled], network: Network
) -> TaggerModel:
    """Train the linear models on the student's labels as well."""
    spans = annotation.spans(labelled)
    in_sentences, in_phrases = trainer.whole_and_cut(spans, gold.classifier, CUTTINGS)
    strict = Examples.join(in_sentences, *[gold.in_sentences] * _STRICT_REPEATS).for_strictness()

    def fit(taught: Examples, annotated: Examples, epochs: int) -> Weights:
        settled = annotated.settled_by(trainer.fit_scorer(taught, epochs=2, dropout=0.25))
        examples = Examples.join(taught, *[settled] * _GOLD_REPEATS)
        return trainer.fit_scorer(examples, epochs, dropout=0.25)

    return TaggerModel(
        trainer.words,
        *gold.classifier,
        fit(in_sentences, gold.in_sentences, epochs=8),
        fit(in_phrases, gold.in_phrases, epochs=6),
        trainer.fit_scorer(strict, epochs=8, dropout=0.4),
        network,
    )


@guarded
def train_tagger(
    treebanks: Sequence[StrPath],
    wordnet: StrPath,
    *,
    examples: Sequence[StrPath] = (),
    exclude: Sequence[StrPath] = (),
    texts: Sequence[StrPath] = (),
    teacher: StrPath = TEACHER,
    checkpoints: StrPath | None = None,
    lexicon: Lexicon | None = None,
    seed: int = 1,
) -> TaggerModel:
    """Train a tagger model on CoNLL-U or `.cupt` files. `wordnet` is the folder of `index.verb`.

    `examples` are tables of marked sentences. No sentence counts if a file in `exclude` has it.
    With `texts` of plain English, the encoder `teacher` is fine-tuned and labels them, and the
    model learns from that. This needs the extra `pretrained`, and resumes from `checkpoints`.
    """
    if texts:
        require_extra("torch", "pretrained")
    corpus = read_corpus(treebanks, examples, texts, exclude)
    trainer = make_trainer(corpus, wordnet, load_lexicon() if lexicon is None else lexicon, seed)
    gold = learn_annotations(trainer, corpus)
    model = fit_annotated(trainer, gold)
    if not texts:
        return model
    from mtplug.tagging.training.distilling import Distiller

    distiller = Distiller(trainer, model, corpus, teacher, checkpoints, seed)
    return fit_distilled(trainer, gold, distiller.labelled(), distiller.student.export())
