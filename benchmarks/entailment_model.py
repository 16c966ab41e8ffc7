"""The best unsupervised English-French model. It reads no labelled pair and no WordNet.

Dense vectors come from a multilingual encoder. A masked language model, asked to complete
"the dog or any other ...", says which words serve as categories: that gives each word's
generality, and draws categories and their members together before the codes are learnt.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from entailment_encoder import Encoder
from entailment_words import Words, vocabulary
from scipy import sparse

from mtplug.entailment import Codes, Model, Settings, Vectors, count_links, standardise, train
from mtplug.moses import read_aligned

ENCODER = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
MASKED_MODEL = "distilbert/distilbert-base-uncased"
PATTERN = "the {} or any other [MASK]."
NOUNS = 4000
# These, and the constants below, were chosen on the two French-English tuning sets.
SETTINGS = Settings(dimensions=100, sparsity=0.15, link_weight=1, tolerance=1e-3)
_GENERALITY_SLOPE = 0.5
_NEIGHBOURS = 10
_LEAST_LINK = 0.3


class Language(NamedTuple):
    words: Words
    encoded: np.ndarray
    dense: Vectors
    generality: np.ndarray


class Inputs(NamedTuple):
    english: Language
    french: Language
    translations: sparse.csr_array
    """For each French lemma, shares of English lemmas."""


def _unit(rows: np.ndarray) -> np.ndarray:
    return rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9)


def _nearest(french: np.ndarray, english: np.ndarray) -> sparse.csr_array:
    """Shares of each French word's nearest English words, discounting those near to everything."""
    hubness = np.concatenate(
        [
            np.partition(part @ french[:8000].T, -_NEIGHBOURS)[:, -_NEIGHBOURS:].mean(axis=1)
            for part in np.array_split(english, 20)
        ]
    )
    blocks = []
    for part in np.array_split(french, 40):
        closeness = part @ english.T - hubness / 2
        closeness -= closeness.max(axis=1, keepdims=True)
        rows, columns = np.nonzero(closeness > -0.1)
        cells = np.exp(closeness[rows, columns] / 0.03), (rows, columns)
        blocks.append(sparse.csr_array(cells, shape=closeness.shape))
    return _shares(sparse.vstack(blocks))


def _shares(matrix: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(sparse.diags_array(1 / matrix.sum(axis=1)) @ matrix, dtype=np.float32)


def _aligned(french: Words, english: Words, corpus: Path) -> sparse.csr_array:
    """p(e|f) · p(f|e) of the lemmas that the corpus aligns more than once."""
    counts = count_links(read_aligned(*(corpus / f"train.{n}.gz" for n in ("en", "fr", "align"))))
    f_rows, e_rows = french.rows(), english.rows()
    known = [
        (n, f_rows[f], e_rows[e]) for (e, f), n in counts.items() if e in e_rows and f in f_rows
    ]
    weights, *places = np.array(known).T
    shape = len(french.frequencies), len(english.frequencies)
    links = sparse.csr_array((weights.astype(float), places), shape=shape).tocoo()
    totals = links.sum(axis=1)[links.row] * links.sum(axis=0)[links.col]
    links.data = links.data**2 / totals * (links.data > 1)
    return links.tocsr()


def _categories(english: Words) -> tuple[np.ndarray, np.ndarray]:
    """Some common nouns' rows, and for each the probability of every other lemma in the pattern."""
    model, rows, nouns = Encoder(MASKED_MODEL), english.rows(), english.nouns()[:NOUNS]
    pieces = model.word_pieces()
    fillers = [word for word in english.lemma_of if word in pieces]
    filled = model.fill_mask(list(map(PATTERN.format, nouns)), [pieces[word] for word in fillers])
    cells = np.ones(len(fillers), "f"), (range(len(fillers)), [rows[word] for word in fillers])
    chances = filled @ sparse.csr_array(cells, shape=(len(fillers), len(english.frequencies)))
    members = np.array([rows[noun] for noun in nouns])
    chances[np.arange(len(members)), members] = 0
    return members, chances / chances.sum(axis=1, keepdims=True)


def _draw_together(vectors: np.ndarray, members: np.ndarray, chances: np.ndarray) -> np.ndarray:
    """Add to each word the mean of its members, and the mean of its categories."""
    mass, nouns = chances.sum(axis=0), vectors[members]
    below = _unit(chances.T @ nouns) * (mass / (mass + 0.3))[:, None]
    telling = np.sqrt(chances)
    telling = np.maximum(telling - telling.mean(axis=0), 0) * (chances > 0.002)
    asked = _unit(telling @ _unit(vectors + below))
    asked -= asked.mean(axis=0)
    # Ridge regression carries the answers over to the words that were not asked about.
    ridge = np.linalg.solve(
        nouns.T @ nouns + np.eye(nouns.shape[1], dtype="f") / 2, nouns.T @ asked
    )
    above = _unit(vectors @ ridge)
    above[members] = _unit(above[members] + asked)
    return standardise(vectors + 2 * below + above, 1)


def prepare(data: Path) -> Inputs:
    """Dense vectors, generality and translations."""
    english, french = words = vocabulary("en"), vocabulary("fr")
    encoder = Encoder(ENCODER)
    encoded = [standardise(encoder.embed(list(side.frequencies)), 1) for side in words]
    aligned = _aligned(french, english, data / "parallel/europarl-en-fr")
    translations = _shares(_nearest(encoded[1], encoded[0]) + 10 * aligned)
    members, chances = _categories(english)
    drawn = _draw_together(encoded[0], members, chances)
    generality = _GENERALITY_SLOPE * np.log1p(10 * chances.sum(axis=0))
    matrices = drawn, translations @ drawn + encoded[1] / 2
    dense = [
        Vectors(list(side.frequencies), matrix, np.array(list(side.frequencies.values())))
        for side, matrix in zip(words, matrices, strict=True)
    ]
    sides = map(Language, words, encoded, dense, (generality, translations @ generality))
    return Inputs(*sides, translations)


def with_forms(language: Language, matrix: sparse.csr_array, generality: np.ndarray) -> Codes:
    """Codes in which each inflected form has its lemma's row of `matrix`."""
    rows = language.words.rows()
    taken = list(rows.values())
    return Codes.of(list(rows), matrix[taken], generality[taken].astype(np.float32))


def best_model(inputs: Inputs) -> Model:
    english, french, translations = inputs
    cells = translations.tocoo()
    links = {
        (english.dense.words[e], french.dense.words[f]): share
        for f, e, share in zip(cells.row, cells.col, cells.data.tolist(), strict=True)
        if share >= _LEAST_LINK
    }
    lemmas = train(english.dense, french.dense, links, SETTINGS, weighted=True)
    origin = {"encoder": ENCODER, "generality": f"{MASKED_MODEL}: {PATTERN}"}
    return replace(
        lemmas,
        source=with_forms(english, lemmas.source.matrix(), english.generality),
        target=with_forms(french, lemmas.target.matrix(), french.generality),
        record={"inputs": origin, **lemmas.record},
    )
