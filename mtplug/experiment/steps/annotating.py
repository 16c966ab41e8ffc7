"""Adding a setup's columns to a filtered model."""

from pathlib import Path

from mtplug.experiment.steps.entailment import MODEL
from mtplug.experiment.steps.model import INI
from mtplug.experiment.steps.text import SOURCE, factors_of
from mtplug.features.annotation import annotate
from mtplug.features.context import Context
from mtplug.features.entailment import Entailment
from mtplug.features.phrasal import COLUMNS, PhrasalVerbs
from mtplug.features.protocol import Feature


def add_columns(
    folder: Path,
    model: Path,
    columns: list[str],
    entailment: Path | None,
    lexicon: Path | None,
    factored: bool,
    context: Path | None = None,
    text: Path | None = None,
) -> None:
    features: list[Feature] = []
    if phrasal := [column for column in columns if column in COLUMNS]:
        features.append(PhrasalVerbs(phrasal, lexicon))
    if entailment:
        features.append(Entailment(entailment / MODEL))
    if context and text:
        # The filtered table is pruned already.
        features.append(Context(context / MODEL, text / SOURCE, lexicon, keep=0))
    annotate(model / INI, folder, features, factors=factors_of(factored), threads=1)
