"""Assembling the features that a command or an experiment's setup names."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from mtplug import features
from mtplug.features.protocol import Feature
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.lexicon.storage import as_lexicon
from mtplug.moses.tokens import Factors

if TYPE_CHECKING:
    from mtplug.context import Context


@guarded
def make_features(
    columns: Sequence[str] = (),
    *,
    lexicon: StrPath | None = None,
    training_text: StrPath | None = None,
    text_factors: Factors | None = None,
    entailment: StrPath | None = None,
    context: "Context | None" = None,
    expressions: Sequence[StrPath] = (),
    plugins: Sequence[str] = (),
) -> list[Feature]:
    """The features in the order of their columns. `columns` names the phrasal-verb ones."""
    entries = as_lexicon(lexicon)
    made: list[Feature] = []
    if columns:
        made.append(
            features.PhrasalVerbs(
                columns, entries, training_text=training_text, text_factors=text_factors
            )
        )
    if entailment:
        made.append(features.Entailment(entailment, entries))
    if context:
        made.append(context)
    return [*made, *map(features.Expressions, expressions), *map(features.load_plugin, plugins)]
