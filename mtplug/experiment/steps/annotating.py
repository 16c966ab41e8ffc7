"""Adding a setup's columns to a filtered model."""

from pathlib import Path

from mtplug.context.annotation.context import Context
from mtplug.experiment.steps.entailment import MODEL
from mtplug.experiment.steps.model import INI
from mtplug.experiment.steps.text import SOURCE, factors_of
from mtplug.features.annotation.dispatch import annotate
from mtplug.features.columns.phrasal import COLUMNS
from mtplug.features.factory import make_features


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
    features = make_features(
        [column for column in columns if column in COLUMNS],
        lexicon=lexicon,
        entailment=entailment and entailment / MODEL,
        # The filtered table is pruned already.
        context=context and text and Context(context / MODEL, text / SOURCE, lexicon, keep=0),
    )
    annotate(model / INI, folder, features, factors=factors_of(factored), threads=1)
