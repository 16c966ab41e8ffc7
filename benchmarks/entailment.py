"""Judge the models that `mtplug entail train --pretrained` makes.

    python benchmarks/entailment.py FOLDER [--languages fr ru de bg] [--tuning-half]

FOLDER holds en-fr.model and so on; a model that is missing is trained first. The tuning pairs and
the dictionaries' verbs are each split in two by a hash of the English word. One half chose the
settings, and the other is reported.
"""

import argparse
import zlib
from collections import defaultdict
from pathlib import Path

import numpy as np
from harness import MTPLUG, data_dir, print_table, run_once

from mtplug import entailment, load_lexicon
from mtplug.entailment import Evaluation, LabelledPairs, Model
from mtplug.io.reading import read_lines

TASKS = {"hypo": "hypernym or hyponym", "cohypo": "hypernym or co-hyponym"}
MEASURES = ("default", "balapinc", "cosine")
ENGLISH_SETS = ("baroni2012", "kotlerman2010", "turney2014")


def is_tuning_word(word: str) -> bool:
    return zlib.crc32(word.lower().encode()) % 2 == 0


def trained(folder: Path, language: str) -> Model:
    path = folder / f"en-{language}.model"
    if not path.exists():
        cost = run_once([*MTPLUG, "entail", "train", "--pretrained", "en", language, "-o", path])
        print_table(["Training", "Seconds", "Peak MB"], [(path.name, *cost)])
    return entailment.load_model(path)


def judge(model: Model, pairs: LabelledPairs, measure: str) -> Evaluation:
    scores = model.score(pairs.first, pairs.second, measure=measure)
    return entailment.evaluate(scores, pairs.labels)


def auc_row(name: str, model: Model, pairs: LabelledPairs) -> list[str]:
    found = [judge(model, pairs, measure) for measure in MEASURES]
    figures = [*(each.auc for each in found), found[0].accuracy, found[0].f, found[0].coverage]
    return [name, str(len(pairs.labels)), *(f"{figure:.3f}" for figure in figures)]


def labelled_pairs(models: dict[str, Model], tuning: bool) -> None:
    folder, rows = data_dir() / "entailment", []
    for language, model in models.items():
        for task, name in TASKS.items():
            if (path := folder / f"hyper-{task}.{language}_tune.txt.gz").exists():
                every = entailment.read_labelled(path).rows()
                half = LabelledPairs.of(row for row in every if is_tuning_word(row[1]) == tuning)
                rows.append(auc_row(f"{language}, {name}", model.reversed(), half))
    if "fr" in models and not tuning:
        final = entailment.read_labelled(folder / "final_dataset.tsv.gz")
        authors = entailment.import_text(*(folder / f"bisparse_{n}.txt.gz" for n in ("en", "fr")))
        rows.append(auc_row("final_dataset", models["fr"], final))
        rows.append(auc_row("final_dataset, the authors' vectors", authors, final))
        english = Model(models["fr"].source, models["fr"].source)
        for name in ENGLISH_SETS:
            rows.append(auc_row(name, english, entailment.read_labelled(folder / f"{name}.tsv.gz")))
    print_table(["Pairs", "Size", *(f"AUC {m}" for m in MEASURES), "Accuracy", "F", "Known"], rows)


def known_scores(model: Model, verb: str, translations: set[str]) -> np.ndarray:
    scores = model.score([verb] * len(translations), sorted(translations))
    return scores[~np.isnan(scores)]


def phrasal_verbs(models: dict[str, Model], tuning: bool) -> None:
    """Translations that a phrasal verb shares with its bare verb count for neither."""
    rows = []
    for language, model in models.items():
        if not (path := data_dir() / f"dictionaries/en-{language}.tsv.gz").exists():
            continue
        translations, wins = defaultdict(set), []
        for source, target, part_of_speech, *_ in (line.split("\t") for line in read_lines(path)):
            if part_of_speech == "v":
                translations[source].add(target)
        for verb in (entry.lemma for entry in load_lexicon()):
            bare = verb.split()[0]
            own = known_scores(model, verb, translations[verb] - translations[bare])
            others = known_scores(model, verb, translations[bare] - translations[verb])
            if is_tuning_word(bare) == tuning and len(own) and len(others):
                wins.append((own.mean() > others.mean(), own.max() > others.max()))
        rows.append([language, str(len(wins)), *(f"{share:.0%}" for share in np.mean(wins, 0))])
    print_table(["Own translation above the bare verb's", "Verbs", "By mean", "By best"], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--languages", nargs="+", default=["fr", "ru", "de", "bg"])
    parser.add_argument("--tuning-half", action="store_true", help="to choose settings")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    models = {language: trained(options.folder, language) for language in options.languages}
    labelled_pairs(models, options.tuning_half)
    phrasal_verbs(models, options.tuning_half)


if __name__ == "__main__":
    main()
