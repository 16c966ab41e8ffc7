"""The weights that one tuning run gave a system."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mtplug.io.reading import read_text
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.weights import read_weights, write_all_weights
from mtplug.translation.engine.answers import Phrase
from mtplug.translation.engine.second_pass import SecondPass
from mtplug.translation.system import INI, SECOND_PASS

if TYPE_CHECKING:
    from mtplug.translation.engine.rows import Rescorers


class FirstPass(NamedTuple):
    """Moses' translations of a batch and, for a second pass, its n-best lists."""

    translations: list[list[Phrase]]
    lists: bytes


def tuned_config(system: Path, tuned: Path) -> MosesConfig:
    """A system's moses.ini with the weights of the moses.ini in another folder."""
    config = MosesConfig.read(system / INI)
    write_all_weights(config, read_weights(MosesConfig.read(tuned / INI)))
    return config


class Weighting(NamedTuple):
    config: MosesConfig
    second_pass: SecondPass | None

    @classmethod
    def read(cls, system: Path, tuned: Path) -> "Weighting":
        config, file = tuned_config(system, tuned), tuned / SECOND_PASS
        return cls(config, SecondPass(**json.loads(read_text(file))) if file.exists() else None)

    def choose_again(self, first: FirstPass, rescorers: "Rescorers") -> list[list[Phrase]]:
        """The translations after the second pass, if there is one."""
        translations, lists = first
        if self.second_pass and lists:
            winners = self.second_pass.winners(lists, rescorers, read_weights(self.config))
            for index, words in winners.items():
                own = [word for phrase in translations[index] for word in phrase.words]
                if words != own and (rescorer := rescorers[index]):
                    sources = rescorer.sources(" ".join(words))
                    translations[index] = list(map(Phrase, ([w] for w in words), sources))
        return translations
