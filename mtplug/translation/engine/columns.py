"""The models behind a system's new columns, each loaded only if the system uses it."""

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from mtplug import features, lexicon, tagging
from mtplug.translation.system import CONTEXT, ENTAILMENT, LEXICON, System, factors_of

if TYPE_CHECKING:
    from mtplug.context.stage import ContextStage


class Columns:
    """Static columns come first, and then those that the context stage adds."""

    def __init__(self, folder: Path, system: System) -> None:
        self._folder, self._system = folder, system

    @cached_property
    def tagger(self) -> "tagging.Tagger":
        from mtplug.tagging.sharing import shared_tagger

        entries = lexicon.load_lexicon(self._folder / LEXICON)
        return shared_tagger(entries, factors_of(self._system.factored))

    @cached_property
    def static(self) -> "list[features.Feature]":
        wanted = [name for name in self._system.columns if name != "context"]
        if not wanted:
            return []
        from mtplug.features.factory import make_features

        return make_features(
            [name for name in wanted if name != "entailment"],
            lexicon=self._folder / LEXICON,
            entailment=self._folder / ENTAILMENT if "entailment" in wanted else None,
        )

    @cached_property
    def stage(self) -> "ContextStage | None":
        if "context" not in self._system.columns:
            return None
        from mtplug.context.stage import ContextStage

        return ContextStage(self._folder / CONTEXT, self.tagger)

    def load(self) -> None:
        """Load now what would otherwise be loaded for the first sentence."""
        if self.names or self._system.rewrite:
            self.tagger.tag("give it up")

    @property
    def names(self) -> list[str]:
        static = [name for feature in self.static for name in feature.columns]
        return [*static, *(self.stage.columns if self.stage else ())]
