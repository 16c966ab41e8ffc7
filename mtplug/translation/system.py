"""The folder that holds a translation system. docs/formats/system.md describes it."""

import glob
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Literal

from mtplug.io.reading import read_text
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.paths import rewrite_paths
from mtplug.moses.tokens import Factors
from mtplug.support.errors import InputError, refuse_newer

FORMAT, VERSION = "mtplug system", 1
MANIFEST, INI, INDEX, FILES = "system.json", "moses.ini", "tables.sqlite", "files"
LEXICON, ENTAILMENT, CONTEXT = "lexicon.tsv", "entailment.model", "context.model"
TRUECASER, RECASER, SECOND_PASS = "truecaser.txt", "recaser.json", "second-pass.json"
WORD, LEMMA, POS = 0, 1, 2
#: The one feature whose weight tuning leaves alone.
UNKNOWN_WORDS = "UnknownWordPenalty"
COPY_AGAIN = "copy or export the system again"

Casing = Literal["lower", "true", "natural"]


def factors_of(factored: bool) -> Factors:
    return Factors(WORD, LEMMA, POS) if factored else Factors()


@contextmanager
def reporting_damage(file: Path) -> Iterator[None]:
    """Blame a JSON file of a system for the errors of making sense of it."""
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(f"the file is damaged ({error})", path=file, remedy=COPY_AGAIN) from error


def weight_sum(weights: Mapping[str, Sequence[str]]) -> float:
    """The scale of a model's scores: the absolute sum of the weights that are tuned."""
    tuned = (own for name, own in weights.items() if not name.startswith(UNKNOWN_WORDS))
    return sum(abs(float(weight)) for own in tuned for weight in own)


@dataclass(frozen=True)
class TextForm:
    """The text that a system was trained on."""

    language: str | None = None
    casing: Casing = "lower"
    tokenised_by_user: bool = False
    #: Whether its translations are all in lower case, and so need their capitals back.
    recases: bool = False


@dataclass(frozen=True)
class System:
    """What a system does with a sentence, beyond what its moses.ini says."""

    program: str
    pop_limit: int
    keep: int = 0
    factored: bool = False
    #: "moved" or "joined", if phrasal verbs are rewritten before anything else.
    rewrite: str | None = None
    columns: list[str] = field(default_factory=list)
    #: The features whose rows come from the index.
    indexed: list[str] = field(default_factory=list)
    #: The phrase tables that get the columns, each with its own number of scores.
    widened: dict[str, int] = field(default_factory=dict)
    text: TextForm = TextForm()
    made_from: dict[str, Any] = field(default_factory=dict)
    #: The size of each file of an exported system, which shows up a copy that was cut short.
    sizes: dict[str, int] = field(default_factory=dict)

    def write(self, folder: Path) -> None:
        manifest = {"format": FORMAT, "version": VERSION} | asdict(self)
        (folder / MANIFEST).write_text(json.dumps(manifest, indent=2) + "\n")

    @classmethod
    def read(cls, folder: Path) -> "System":
        if not (folder / MANIFEST).is_file():
            problem = f"this is not a translation system, as it has no {MANIFEST}"
            raise InputError(problem, path=folder, remedy="make one with `mtplug export`")
        with reporting_damage(folder / MANIFEST):
            manifest = json.loads(read_text(folder / MANIFEST))
            if manifest.pop("format") != FORMAT:
                raise ValueError("it is of another format")
            refuse_newer(manifest.pop("version"), VERSION, folder)
            system = cls(**manifest | {"text": TextForm(**manifest["text"])})
        for name, size in system.sizes.items():
            if not (folder / name).is_file() or (folder / name).stat().st_size != size:
                problem = "the file is missing, or has changed since it was exported"
                raise InputError(problem, path=folder / name, remedy=COPY_AGAIN)
        return system


def link(path: Path, target: Path) -> None:
    """Link to a file, by a relative path if it is in the working folder, which can then move."""
    target = target.resolve()
    is_near = target.is_relative_to(Path.cwd())
    path.symlink_to(os.path.relpath(target, path.parent.resolve()) if is_near else target)


def link_files(config: MosesConfig, folder: Path) -> None:
    """Link each file that `config` names by an absolute path into the folder, and name it there."""
    (folder / FILES).mkdir()
    linked: dict[str, str] = {}

    def linked_name(name: str) -> str:
        if os.path.isabs(name) and name not in linked:
            linked[name] = f"{FILES}/{len(linked)}.{Path(name).name}"
            # A binary model is named by the stem of its files.
            for file in [name] if os.path.exists(name) else glob.glob(f"{glob.escape(name)}.*"):
                link(folder / (linked[name] + file.removeprefix(name)), Path(file))
        return linked.get(name, name)

    rewrite_paths(config, linked_name)
