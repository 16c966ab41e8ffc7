"""Train the best unsupervised English-French entailment model, and judge it.

    python benchmarks/entailment.py [--save MODEL] [--tables]

The first run downloads two encoders (750 MB) from huggingface.co and encodes for about eight
core-minutes; the vectors are then kept in ~/.cache/mtplug-benchmarks. `--tables` adds the two
tables of Vyas and Carpuat (2016), and other signals of generality.
"""

import argparse
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from entailment_model import SETTINGS, Inputs, best_model, prepare, with_forms
from harness import data_dir, print_table
from scipy import sparse, special

from mtplug import entailment
from mtplug.entailment import Codes, Evaluation, LabelledPairs, Model
from mtplug.entailment.learning.training import generality_from
from mtplug.support.progress import show_progress

# Each set's file, and whether its first word is French.
SETS = {
    "final_dataset": ("final_dataset.tsv.gz", False),
    "hypernym or hyponym (tuned on)": ("hyper-hypo.fr_tune.txt.gz", True),
    "hypernym or co-hyponym (tuned on)": ("hyper-cohypo.fr_tune.txt.gz", True),
}
# Levy et al., sparse cosine and sparse balAPinc.
PUBLISHED_ENGLISH = {
    "baroni2012": (0.788, 0.745, 0.744),
    "bless2011": (0.197, 0.552, 0.546),
    "kotlerman2010": (0.461, 0.620, 0.618),
    "turney2014": (0.642, 0.576, 0.587),
}
MEASURES = ("cosine", "balapinc", "default")


def gold(name: str) -> LabelledPairs:
    return entailment.read_labelled(data_dir() / "entailment" / name)


def judge(model: Model, name: str, reverse: bool = False, measure: str = "default") -> Evaluation:
    pairs, facing = gold(name), model.reversed() if reverse else model
    scores = facing.score(pairs.first, pairs.second, measure=measure)
    return entailment.evaluate(scores, pairs.labels)


def cells(*figures: float) -> list[str]:
    return [f"{figure:.3f}" for figure in figures]


def targets(model: Model) -> None:
    files = (data_dir() / f"entailment/bisparse_{language}.txt.gz" for language in ("en", "fr"))
    authors, rows = entailment.import_text(*files), []
    for name, (file, reverse) in SETS.items():
        ours = judge(model, file, reverse)
        rivals = {
            "authors' vectors": judge(authors, file, reverse),
            "always yes": entailment.always_yes(gold(file).labels),
        }
        for system, found in {"mtplug": ours, **rivals}.items():
            p = "" if found is ours else f"{entailment.mcnemar(ours, found):.0e}"
            figures = cells(found.f, found.accuracy, found.auc, found.coverage)
            rows.append([name, system, *figures, p])
    print_table(["Pairs", "System", "F", "Accuracy", "AUC", "Coverage", "McNemar p"], rows)


def dense_stand_in(inputs: Inputs) -> Model:
    """The encoder's vectors, each axis split into two non-negative ones for balAPinc's sake."""
    sides = []
    for language in inputs[:2]:
        halves = np.maximum(np.hstack([language.encoded, -language.encoded]), 0)
        sides.append(with_forms(language, sparse.csr_array(halves), language.generality))
    return Model(*sides)


def published_tables(model: Model, inputs: Inputs) -> None:
    english, french, translations = inputs
    codes = entailment.train(english.dense, settings=SETTINGS).source.matrix()
    monolingual, best = with_forms(english, codes, english.generality), translations.argmax(axis=1)
    translated = Model(monolingual, with_forms(french, codes[best], english.generality[best]))
    systems = {
        "dense bilingual: the encoder, for BiCVM": (dense_stand_in(inputs), 0.528, 0.548),
        "translate first: the likeliest link": (translated, 0.663, 0.675),
        "sparse bilingual": (model, 0.687, 0.703),
    }
    rows = []
    for name, (system, *published) in systems.items():
        found = [judge(system, "final_dataset.tsv.gz", measure=measure) for measure in MEASURES]
        rows.append([name, *cells(*published), *map(three_figures, found)])
    published_header = ["Published cosine", "Published balAPinc"]
    print_table(["English-French", *published_header, *MEASURES], rows)
    rows, alone = [], Model(monolingual, monolingual)
    for name, published in PUBLISHED_ENGLISH.items():
        found = [judge(alone, f"{name}.tsv.gz", measure=measure) for measure in MEASURES]
        baseline = entailment.always_yes(gold(f"{name}.tsv.gz").labels).f
        rows.append([name, *cells(baseline, *published), *map(three_figures, found)])
    print_table(["English", "Always yes", "Levy et al.", *published_header, *MEASURES], rows)


def three_figures(found: Evaluation) -> str:
    return " / ".join(cells(found.f, found.accuracy, found.auc))


def entropy(codes: Codes) -> np.ndarray:
    matrix = codes.matrix()
    matrix.data = special.entr(matrix.data / matrix.sum(axis=1).repeat(np.diff(matrix.indptr)))
    return matrix.sum(axis=1)


def generality_signals(model: Model, inputs: Inputs) -> None:
    codes = model.source, model.target
    signals = {
        "none": [np.zeros(len(side), "f") for side in codes],
        "code entropy": list(map(entropy, codes)),
        "frequency": [
            generality_from(side.dense.frequencies)[list(side.words.rows().values())]
            for side in inputs[:2]
        ],
        "use as a category": [side.generality for side in codes],
    }
    rows = []
    for name, values in signals.items():
        variant = Model(*(replace(c, generality=g) for c, g in zip(codes, values, strict=True)))
        rows.append([name, *cells(*(judge(variant, *pairs).auc for pairs in SETS.values()))])
    print_table(["AUC by generality", *SETS], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--save", type=Path, metavar="MODEL", help="write the model here")
    parser.add_argument("--tables", action="store_true", help="also print the published tables")
    options = parser.parse_args()
    if options.save and not options.save.absolute().parent.is_dir():
        parser.error(f"the folder of {options.save} does not exist")
    show_progress()
    inputs = prepare(data_dir())
    model = best_model(inputs)
    print(entailment.describe(model), file=sys.stderr)
    if options.save:
        entailment.save_model(model, options.save)
    targets(model)
    if options.tables:
        published_tables(model, inputs)
        generality_signals(model, inputs)


if __name__ == "__main__":
    main()
