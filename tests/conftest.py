import os
from importlib.util import find_spec
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from mtplug.cli import app

# No deadline: the first example pays for Numba's compiling.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_runtest_setup(item):
    if item.get_closest_marker("pretrained") and not find_spec("transformers"):
        pytest.skip("install the extra `pretrained`")


def folder_from(variable, purpose):
    folder = os.environ.get(variable)
    if not folder or not Path(folder).is_dir():
        pytest.skip(f"set {variable} to {purpose}")
    return Path(folder)


@pytest.fixture(scope="session")
def data_dir():
    return folder_from("MTPLUG_DATA", "the folder of public data sets")


@pytest.fixture(scope="session")
def moses_home():
    return folder_from("MOSES_HOME", "a built mosesdecoder")


@pytest.fixture
def cli():
    """Run `mtplug ARGUMENTS` in this process. A traceback fails the test."""

    def run(*arguments, stdin=None):
        return CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)

    return run


@pytest.fixture
def stand_in_moses(monkeypatch):
    """Small programs in the place of Moses' decoder and tokeniser."""
    home = Path(__file__).parent / "fixtures/stand-in-moses"
    monkeypatch.setenv("MOSES_HOME", str(home))
    return home
