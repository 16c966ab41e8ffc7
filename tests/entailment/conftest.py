import numpy as np
import pytest

from mtplug.entailment import Codes, Model, save_model

ENGLISH = {
    "dog": [3, 1, 0, 0],
    "animal": [2, 2, 1, 0],
    "cat": [0, 3, 0, 0],
    "call": [0, 0, 1, 0],
    "off": [1, 0, 0, 0],
    "call_off": [0, 0, 0, 2],
    "void": [0, 0, 0, 0],
}
FRENCH = {
    "chien": [3, 1, 0, 0],
    "bête": [1, 3, 2, 0],
    "chat": [0, 3, 0, 0],
    "appeler": [0, 0, 1, 0],
    "annuler": [0, 0, 0, 1],
    "l'eau": [1, 0, 1, 0],
}


@pytest.fixture
def model():
    """Codes small enough to score by hand. With no generality, the default is balAPinc."""
    return Model(*(Codes.of(list(c), np.array(list(c.values()))) for c in (ENGLISH, FRENCH)))


@pytest.fixture
def model_file(model, tmp_path):
    save_model(model, tmp_path / "en-fr.model")
    return tmp_path / "en-fr.model"


@pytest.fixture
def write(tmp_path):
    def write_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write_file
