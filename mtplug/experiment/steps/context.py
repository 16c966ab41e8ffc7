"""The model that chooses a word's translation by its sentence."""

from pathlib import Path

from mtplug.context import train_context
from mtplug.experiment.steps.entailment import MODEL
from mtplug.experiment.steps.rewriting import make_tagger
from mtplug.experiment.steps.text import ALIGNMENT, SOURCE, TARGET


def learn(folder: Path, text: Path, alignment: Path, lexicon: Path | None, factored: bool) -> None:
    files = (text / SOURCE, text / TARGET, alignment / ALIGNMENT)
    train_context(*files, folder / MODEL, tagger=make_tagger(lexicon, factored))


def learn_network(
    folder: Path,
    text: Path,
    alignment: Path,
    phrasal_verbs: bool,
    budget: int | None,
    lexicon: Path | None,
    factored: bool,
) -> None:
    from mtplug.context.network.training import train_network

    files = (text / SOURCE, text / TARGET, alignment / ALIGNMENT)
    tagger = make_tagger(lexicon, factored) if phrasal_verbs else None
    print(train_network(*files, folder / MODEL, tagger=tagger, budget=budget))
