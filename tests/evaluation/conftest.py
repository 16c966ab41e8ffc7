from types import SimpleNamespace

import pytest

from mtplug.lexicon import load_lexicon
from mtplug.tagging import Tagger

# Source, reference, alignment, a literal output and a better one.
ROWS = [
    (
        "they called the meeting off .",
        "ils annulent la réunion .",
        "0-0 1-1 2-2 3-3 4-1 5-4",
        "ils appellent la réunion dehors .",
        "ils annulent la réunion .",
    ),
    (
        "she gave up the plan .",
        "elle a abandonné le projet .",
        "0-0 1-1 1-2 2-2 3-3 4-4 5-5",
        "elle a donné le projet .",
        "elle a Abandonné le plan .",
    ),
    (
        "he picked up the book .",
        "il ramasse le livre .",
        "0-0 1-1 2-1 3-2 4-3 5-4",
        "il ramasse le livre .",
        "il prend le livre .",
    ),
    (
        "the book is red .",
        "le livre est rouge .",
        "",
        "le livre est rouge .",
        "le livre est rose .",
    ),
    ("we gave up .", "tant pis .", "3-2", "nous donnons .", "nous donnons ."),
]


@pytest.fixture(scope="session")
def tagger(tmp_path_factory):
    path = tmp_path_factory.mktemp("lexicon") / "verbs.tsv"
    rows = ["lemma,transitive,separable,idiomatic", "call off,yes,yes,yes", "give up,yes,yes,yes"]
    path.write_text("\n".join([*rows, "pick up,yes,yes,no"]))
    return Tagger(load_lexicon(path))


@pytest.fixture
def texts():
    names = ("source", "reference", "alignment", "literal", "better")
    return SimpleNamespace(**dict(zip(names, map(list, zip(*ROWS, strict=True)), strict=True)))


@pytest.fixture
def files(texts, tmp_path, monkeypatch):
    """The same texts, as files of those names in the current folder."""
    monkeypatch.chdir(tmp_path)
    for name, lines in vars(texts).items():
        (tmp_path / name).write_text("\n".join(lines) + "\n")
