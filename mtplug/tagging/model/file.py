"""The tagger's trained model and its file. See docs/formats/tagger.md."""

import io
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from zipfile import ZipFile

import numpy as np

from mtplug.io.archives import pack, unpack
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.tagging.model import features, word_classes
from mtplug.tagging.model.linear import Weights
from mtplug.tagging.model.network import Network
from mtplug.tagging.model.word_classes import Traits
from mtplug.tagging.scanning import BOUNDARY, CUT
from mtplug.tagging.vocabulary import RESERVED

KIND, VERSION = "tagger", 2
SHIPPED = Path(__file__).with_name("english.npz")
_SHAPES = {
    "class_weights": (word_classes.WEIGHT_ROWS, len(word_classes.CLASSES)),
    "sentence_weights": (features.WEIGHT_ROWS, features.OUTCOMES),
    "phrase_weights": (features.WEIGHT_ROWS, features.OUTCOMES),
    "strict_weights": (features.WEIGHT_ROWS, features.OUTCOMES),
}


@dataclass(frozen=True, eq=False)
class TaggerModel:
    """The weights that a `Tagger` uses. Get one from `load_model` or `train_tagger`.

    A model has a `network` only if it was trained with a teacher.
    """

    words: list[str]
    traits: Traits
    class_weights: Weights
    sentence_weights: Weights
    phrase_weights: Weights
    strict_weights: Weights
    network: Network | None = None

    def to_bytes(self) -> bytes:
        """The content of a model file: plain NumPy arrays in a zip archive."""
        words = np.frombuffer("\n".join(self.words).encode(), np.uint8)
        weights = {name: getattr(self, name) for name in _SHAPES}
        arrays = {"words": words, "traits": np.stack(self.traits), **weights}
        content = io.BytesIO(pack(KIND, VERSION, arrays))
        if self.network:  # Compressed, it would be hardly smaller, and much slower to load.
            with ZipFile(content, "a") as archive:
                for name, array in self.network._asdict().items():
                    with archive.open(f"{name}.npy", "w") as member:
                        np.save(member, array)
        return content.getvalue()


@guarded
def load_model(path: StrPath | None = None) -> TaggerModel:
    """Read a model written by `mtplug tagger train`, or the shipped one."""
    return _shipped() if path is None else _read(path)


@cache
def _shipped() -> TaggerModel:
    return _read(SHIPPED)


def _read(path: StrPath) -> TaggerModel:
    with unpack(path, KIND, VERSION, "give a file written by `mtplug tagger train`") as (_, arrays):
        has_network = any(name in arrays for name in Network._fields)
        model = TaggerModel(
            arrays["words"].tobytes().decode().split("\n"),
            Traits(*arrays["traits"].astype(np.int32)),
            **{name: np.ascontiguousarray(arrays[name], np.int8) for name in _SHAPES},
            network=Network(*(arrays[name] for name in Network._fields)) if has_network else None,
        )
        if not _is_sound(model):
            raise ValueError("the arrays do not fit together")
    return model


def _is_sound(model: TaggerModel) -> bool:
    """Check what the kernels, which test no bounds, rely on, and that the network runs."""
    words, traits, network = model.words, model.traits, model.network
    return bool(
        all(getattr(model, name).shape == shape for name, shape in _SHAPES.items())
        and tuple(words[: len(RESERVED)]) == RESERVED
        and traits.stem.shape == (len(set(words)),) == (len(words),)
        and 0 <= traits.stem.min() <= traits.stem.max() < len(words)
        and -1 <= traits.certain.min() <= traits.certain.max() <= word_classes.EDGE
        and (traits.certain[[CUT, BOUNDARY]] == word_classes.EDGE).all()
        and (network is None or network.fits(len(words)))
    )
