"""Training from pretrained encoders: the words, their vectors, and what the user's files add."""

import gc
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from mtplug.entailment.codes import Codes
from mtplug.entailment.learning.links import Links, known_links, refuse_swapped
from mtplug.entailment.learning.settings import Settings
from mtplug.entailment.learning.solver import MAX_CODE_VALUES
from mtplug.entailment.learning.training_files import TrainingFiles, TrainingInputs, read_inputs
from mtplug.entailment.learning.vectors import unit_rows
from mtplug.entailment.model import Model
from mtplug.entailment.model_file import write_model
from mtplug.entailment.pretrained.cache import cached_rows
from mtplug.entailment.pretrained.categories import ask_categories, load_masked_model
from mtplug.entailment.pretrained.pivot import Meanings, Pivot, cut_codes
from mtplug.entailment.pretrained.words import ENGLISH, WordList, check_language, looks_english
from mtplug.entailment.vocabulary import UNKNOWN, Vocabulary
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.io.writing import atomic_output
from mtplug.support.arrays import Flags, Singles, Sparse
from mtplug.support.encoders import Encoder
from mtplug.support.errors import InputError, require_extra
from mtplug.support.progress import progress
from mtplug.version import __version__

ENCODER = "sentence-transformers/LaBSE"
MASKED_MODEL = "distilbert/distilbert-base-uncased"
SETTINGS = Settings(dimensions=1536, tolerance=1e-3)
MAX_WORDS = 50_000
_FEWEST = 100
_PIVOT_WORDS = 30_000
_SAME_MEANING = 0.6
# An encoder sees mostly `give` in `give up`, so this much of the first word is taken away.
_FIRST_WORD_SHARE = 0.85
_LINK_WEIGHT = 3.0

_Expressions = Mapping[str, Sequence[str]]
"""Each expression with its paraphrases."""


class _Language(NamedTuple):
    is_english: bool
    vocabulary: Vocabulary
    vectors: Singles
    """A row for each word. The expressions, which come last in the vocabulary, have none."""
    contrasts: Singles | None
    """For each expression, what sets it apart from its first word."""


class _Encoded(NamedTuple):
    pivot_vectors: Singles
    categories: Sparse
    is_verb: Flags
    sides: list[_Language]


def _embed(encoder: Encoder, texts: Sequence[str], label: str) -> Singles:
    """The vectors stay in half precision, since the encoder leaves little memory."""
    spaced = [text.replace("_", " ") for text in texts]
    job = f"mean {encoder.fingerprint}"
    return cached_rows(job, encoder.embed, spaced, np.float16, f"Encoding {label}")


def _settle_forms(encoder: Encoder, words: WordList) -> dict[str, str]:
    """Make words of the common forms that mean something else than their lemma.

    But where the encoder takes the lemma for English, as it does German `Tier`, the form is right.
    Return such lemmas, each with the form to encode in its place.
    """
    stand_ins: dict[str, str] = {}
    if forms := words.common_inflections():
        texts = [*forms, *map(words.lemma_of.__getitem__, forms)]
        vectors = _embed(encoder, texts, f"the commonest forms of {words.language}")
        own, lemmas = np.split(unit_rows(vectors - vectors.mean(axis=0, dtype="f")), 2)
        for place in np.flatnonzero((own * lemmas).sum(axis=1) < _SAME_MEANING):
            form, lemma = forms[place], words.lemma_of[forms[place]]
            if looks_english(lemma) and not looks_english(form) and lemma not in stand_ins:
                stand_ins[lemma] = form
            else:
                words.lemma_of[form] = form
    return stand_ins


def _contrasts(encoder: Encoder, expressions: _Expressions, centre: Singles) -> Singles:
    """An expression's vector and the mean of its paraphrases', each less its first word's."""
    firsts = [expression.split()[0] for expression in expressions]
    texts = list(dict.fromkeys(chain(expressions, firsts, *expressions.values())))
    vectors = unit_rows(_embed(encoder, [f"to {text}" for text in texts], "expressions") - centre)
    vector_of, contrasts = dict(zip(texts, vectors, strict=True)), []
    for first, (expression, paraphrases) in zip(firsts, expressions.items(), strict=True):
        views = [vector_of[expression]]
        if paraphrases:
            weights = 1 / np.sqrt(np.arange(1, len(paraphrases) + 1))
            views.append(np.average([vector_of[text] for text in paraphrases], 0, weights))
        contrasts.append(np.mean(views, axis=0) - _FIRST_WORD_SHARE * vector_of[first])
    return np.array(contrasts, np.float32)


def _encode(encoder: Encoder, words: WordList, expressions: _Expressions) -> _Language:
    is_english = words.language == ENGLISH
    stand_ins = {} if is_english else _settle_forms(encoder, words)
    lemmas, expressions = words.lemmas(), expressions if is_english else {}
    texts = [stand_ins.get(lemma, lemma) for lemma in lemmas]
    vectors = _embed(encoder, texts, f"the words of {words.language}")
    contrasts = (
        _contrasts(encoder, expressions, vectors.mean(axis=0, dtype="f")) if expressions else None
    )
    return _Language(is_english, words.vocabulary(lemmas, list(expressions)), vectors, contrasts)


def _own_words(inputs: TrainingInputs, side: int) -> list[str]:
    """The words of the user's text, commonest first, and then those of the links."""
    written = inputs.corpora[side].words() if side in inputs.corpora else []
    return list(dict.fromkeys([*written, *(pair[side] for pair in inputs.links or ())]))


def _add_own_words(
    sides: Sequence[WordList], inputs: TrainingInputs, expressions: Sequence[str], most: int
) -> None:
    own = [_own_words(inputs, side) for side in range(len(sides))]
    listed = [words.vocabulary(words.lemmas()) for words in sides]
    fitting, swapped = (
        sum(int((v.rows(w) != UNKNOWN).sum()) for v, w in zip(order, own, strict=True))
        for order in (listed, listed[::-1])
    )
    refuse_swapped("your files", fitting, swapped)
    joined = Vocabulary(expressions)
    for words, forms in zip(sides, own, strict=True):
        words.add((form for form in forms if joined.row(form) == UNKNOWN), most)


def _encode_all(
    languages: Sequence[str],
    inputs: TrainingInputs,
    expressions: _Expressions,
    names: tuple[StrPath, StrPath],
    max_words: int,
) -> _Encoded:
    encoder, masked_model = Encoder(names[0]), load_masked_model(names[1])
    with progress("Listing words"):
        lists = {name: WordList.commonest(name, max_words) for name in {ENGLISH, *languages}}
        lemmas = lists[ENGLISH].lemmas()[:_PIVOT_WORDS]
        english, known = lists[ENGLISH].vocabulary(lemmas), set(lemmas)
        nouns = [noun for noun in lists[ENGLISH].english_nouns() if noun in known]
        verbs = lists[ENGLISH].english_verbs()
        is_verb = np.array([lemma in verbs for lemma in lemmas])
        _add_own_words([lists[name] for name in languages], inputs, list(expressions), max_words)
    categories = ask_categories(masked_model, nouns, english)
    del masked_model
    sides = [_encode(encoder, lists[name], expressions) for name in languages]
    vectors = _embed(encoder, lemmas, f"the words of {ENGLISH}")
    return _Encoded(vectors, categories, is_verb, sides)


def _meanings(language: _Language, pivot: Pivot) -> Meanings:
    if not language.is_english:
        return pivot.translate(language.vectors)
    parts = [pivot.meanings]
    if len(language.vectors) > len(pivot.vectors):
        parts.append(pivot.translate(language.vectors, start=len(pivot.vectors)))
    if language.contrasts is not None:
        parts.append(pivot.express(language.contrasts))
    return Meanings(*map(np.concatenate, zip(*parts, strict=True)))


def _mutual_shares(links: Links, source: Vocabulary, target: Vocabulary) -> Sparse:
    """p(target|source) · p(source|target), which is small for a word that links to anything."""
    cells = known_links(links, source, target).tocoo()
    totals = cells.sum(axis=1)[cells.row] * cells.sum(axis=0)[cells.col]
    shares = (cells.data**2 / totals).astype(np.float32)
    return sparse.csr_array((shares, cells.coords), shape=cells.shape)


def _drawn(own: Meanings, other: Meanings, shares: Sparse, fixed: int) -> Meanings:
    """Draw all but the `fixed` first words towards those that they are linked to."""
    free = np.arange(shares.shape[0]) >= fixed
    pull = sparse.diags_array(_LINK_WEIGHT * free, dtype=np.float32) @ shares
    total = 1 + pull.sum(axis=1)
    return Meanings(*(((a + pull @ b).T / total).T for a, b in zip(own, other, strict=True)))


def _codes(vocabulary: Vocabulary, meanings: Meanings) -> Codes:
    codes = Codes.of(vocabulary.words, cut_codes(meanings), meanings.generality)
    return replace(codes, forms=vocabulary.forms, inclusive=True)


def _check(
    languages: Sequence[str], files: TrainingFiles, settings: Settings, max_words: int
) -> None:
    for module in ("torch", "transformers", "platformdirs", "simplemma", "wordfreq"):
        require_extra(module, "pretrained")
    for language in languages:
        check_language(language)
    if files.source_vectors or files.target_vectors:
        raise InputError("the encoder gives the vectors", remedy="leave out the files of vectors")
    if min(max_words, settings.dimensions) < _FEWEST:
        raise InputError(f"pretrained codes need at least {_FEWEST} words and dimensions")
    if max_words * settings.dimensions > MAX_CODE_VALUES:
        problem = f"words times dimensions is over the limit of {MAX_CODE_VALUES:,}"
        raise InputError(problem, remedy="use fewer words or fewer dimensions")


@guarded
def train_pretrained(
    source: str,
    target: str,
    output: StrPath,
    files: TrainingFiles | None = None,
    settings: Settings = SETTINGS,
    *,
    expressions: Sequence[str] = (),
    paraphrases: Mapping[str, Sequence[str]] | None = None,
    encoder: StrPath = ENCODER,
    masked_model: StrPath = MASKED_MODEL,
    max_words: int = MAX_WORDS,
    source_language: str | None = None,
    threads: int | None = None,
) -> Model:
    """Train and save a model for two languages, such as `en` and `fr`, from pretrained encoders.

    `expressions` are English verbs of several words, such as `give up`, that become words of the
    model. `paraphrases` may give any of them English verbs of the same meaning, the best first.
    `files` may add words and links. `settings` should keep the default's 1,536 dimensions.
    This needs the extra `pretrained`.
    """
    languages, files = (source.lower(), target.lower()), files or TrainingFiles()
    _check(languages, files, settings, max_words)
    explained = {words: (paraphrases or {}).get(words, ()) for words in expressions if " " in words}
    with atomic_output(output) as stream:
        inputs = read_inputs(files, source_language)
        import_module("torch")  # The limit below reaches only the libraries that are loaded.
        with threadpool_limits(threads):
            encoded = _encode_all(languages, inputs, explained, (encoder, masked_model), max_words)
            gc.collect()  # The encoders are most of the memory in use.
            pivot = Pivot.learn(
                encoded.pivot_vectors, encoded.categories, encoded.is_verb, settings, threads
            )
            meanings = [_meanings(side, pivot) for side in encoded.sides]
        vocabularies, links = [side.vocabulary for side in encoded.sides], 0
        if inputs.links is not None:
            shares = _mutual_shares(inputs.links, *vocabularies)
            fixed = [len(pivot.vectors) if side.is_english else 0 for side in encoded.sides]
            meanings = list(map(_drawn, meanings, meanings[::-1], (shares, shares.T), fixed))
            links = shares.nnz
        record = {
            "mtplug": __version__,
            "languages": list(languages),
            "inputs": inputs.names,
            "encoders": [Path(name).name for name in (encoder, masked_model)],
            "settings": asdict(settings),
            "links": links,
            "objectives": pivot.descent.objectives,
            "converged": bool(pivot.descent.converged),
        }
        source_codes, target_codes = map(_codes, vocabularies, meanings)
        model = Model(source_codes, target_codes, record)
        write_model(model, stream)
    return model
