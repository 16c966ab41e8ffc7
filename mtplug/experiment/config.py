"""The experiment file."""

import os
import re
import tomllib
from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from mtplug.experiment.setups import MOVED, PLAIN, parse_setup
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath, read_text
from mtplug.support.errors import InputError, refuse_newer

VERSION = 1


def _locate(path: Path, info: ValidationInfo) -> Path:
    """Expand `~` and `${NAME}`, and start relative paths at the experiment file."""

    def expand(variable: re.Match[str]) -> str:
        if not os.environ.get(variable[1]):
            raise ValueError(f"set the environment variable {variable[1]}")
        return (
            os.path.abspath(os.environ[variable[1]])
            if not variable.start()
            else os.environ[variable[1]]
        )

    expanded = os.path.expanduser(re.sub(r"\$\{(\w+)\}", expand, str(path)))
    return Path(os.path.abspath(os.path.join(info.context or "", expanded)))


def _check_setup(name: str) -> str:
    name = name.lower().replace(" ", "")
    parse_setup(name)
    return name


Location = Annotated[Path, AfterValidator(_locate)]
SetupName = Annotated[str, AfterValidator(_check_setup)]
Language = Annotated[str, Field(pattern=r"^[a-z]{2,3}$")]


class _Section(BaseModel):
    model_config = ConfigDict(frozen=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        given = {key.lower().replace("-", "_"): value for key, value in given.items()}
        for key in sorted(given.keys() - cls.model_fields.keys()):
            choices = get_close_matches(key, cls.model_fields, n=1) or cls.model_fields
            raise ValueError(f"there is no setting {key!r} here; try {', '.join(choices)}")
        return given


class Text(_Section):
    """How raw text is prepared."""

    language: Language | None = None
    tokenize: bool = True
    lowercase: bool = True
    truecase: bool = False
    truecaser: Location | None = None
    target_truecaser: Location | None = None
    factored: bool = False
    xml: Literal["exclusive", "inclusive", "constraint"] | None = None
    placeholders: bool = False

    @property
    def truecases(self) -> bool:
        return bool(self.truecase or self.truecaser or self.target_truecaser)


class Parallel(_Section):
    """Two line-aligned files."""

    source: Location
    target: Location


class Train(Parallel):
    """The training text, and what is made of it."""

    alignment: Location | None = None
    monolingual: Location | None = None
    language_model: Location | None = None
    order: int = Field(5, ge=2, le=6)
    max_phrase_length: int = Field(5, ge=1, le=20)
    max_sentence_length: int = Field(80, ge=1, le=100)
    network_tokens: PositiveInt | None = None
    first_pairs: PositiveInt | None = None


class Tune(Parallel):
    """The tuning set and the optimiser."""

    optimizer: Literal["auto", "mira", "mert"] = "auto"
    mira_step: float = Field(0.00005, gt=0, le=1)
    nbest: PositiveInt = 100
    baseline_iterations: NonNegativeInt = 10
    iterations: int = Field(5, ge=2)


class Decoder(_Section):
    """The search."""

    program: Literal["auto", "moses", "moses2"] = "auto"
    pop_limit: PositiveInt = 1000
    keep_translations: NonNegativeInt = 100


class Experiment(_Section):
    """An experiment file, checked, with absolute paths. docs/experiment.md explains each key."""

    version: int = VERSION
    setups: list[SetupName] = ["baseline", "dynamic-4"]
    setups_once: list[SetupName] = []
    runs: int = Field(3, ge=1, le=100)
    threads: PositiveInt = 4
    moses: Location | None = None
    model: Location | None = None
    lexicon: Location | None = None
    entailment: Location | None = None
    text: Text = Text()
    train: Train | None = None
    tune: Tune
    dev: Parallel | None = None
    test: Parallel
    decoder: Decoder = Decoder()

    @property
    def runs_by_setup(self) -> dict[str, int]:
        """How often each setup is tuned. The baseline always takes part, and comes first."""
        repeated = dict.fromkeys(["baseline", *self.setups], self.runs)
        return repeated | {name: 1 for name in self.setups_once if name not in repeated}

    @model_validator(mode="after")
    def _check_model(self) -> Self:
        if self.model is None and self.train is None:
            raise ValueError('give a [train] section, or a trained model as model = "moses.ini"')
        if self.model and self.train and (self.train.monolingual or self.train.language_model):
            raise ValueError("a trained model keeps its own language model, so [train] takes none")
        if self.train and self.train.monolingual and self.train.language_model:
            raise ValueError("give either train.monolingual or train.language_model, not both")
        if self.text.tokenize and self.text.language is None:
            raise ValueError(
                'under [text], give the target language, as in language = "fr", '
                "or tokenize = false if the text is tokenised"
            )
        aligned = self.train and self.train.alignment and not self.model
        if self.text.tokenize and (self.text.factored or aligned):
            raise ValueError("factored or word-aligned text needs tokenize = false under [text]")
        if (
            self.text.truecases
            and self.text.lowercase
            and "lowercase" in self.text.model_fields_set
        ):
            raise ValueError("under [text], give either lowercase = true or truecasing, not both")
        if self.text.tokenize and self.text.truecases and not (self.text.truecaser or self.train):
            raise ValueError(
                'truecasing needs truecaser = "MODEL", or text under [train] to learn from'
            )
        if self.text.factored and self.train and self.train.language_model:
            raise ValueError("a factored system builds two language models: give train.monolingual")
        if self.text.factored and self.decoder.program == "moses2":
            raise ValueError('moses2 cannot generate word forms: use program = "moses"')
        return self

    @model_validator(mode="after")
    def _check_setups(self) -> Self:
        for name in self.runs_by_setup:
            setup = parse_setup(name)
            if setup.text not in (PLAIN, MOVED) and self.model:
                raise ValueError(f"the setup {name} retrains, so it needs [train] without model")
            if "entailment" in setup.columns and not (self.entailment or self.train):
                raise ValueError(
                    f'the setup {name} needs entailment = "MODEL", made by `mtplug entail train`, '
                    "or the model's training text under [train]"
                )
            if "context" in setup.columns and self.train is None:
                raise ValueError(
                    f"the setup {name} learns from the model's training text: give its source, "
                    "target and, if you have it, alignment under [train]"
                )
            if "context" in setup.columns and self.text.factored:
                raise ValueError(f"the setup {name} needs unfactored text")
            if setup.from_defaults and not self.tune.baseline_iterations:
                raise ValueError(f"the setup {name} needs tune.baseline_iterations above 0")
        return self


def _describe(problem: Mapping[str, Any]) -> str:
    message = "is missing" if problem["type"] == "missing" else problem["msg"]
    key = ".".join(part for part in problem["loc"] if isinstance(part, str))
    return f"{key}{': ' if key else ''}{message.removeprefix('Value error, ')}"


@guarded
def load_experiment(path: StrPath, **overrides: Any) -> Experiment:
    """Read and check an experiment's TOML file, for `run_experiment`.

    `overrides` replace its top-level settings, as in `runs=1`.
    """
    try:
        settings = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(
            f"this is not valid TOML: {error}",
            path=path,
            remedy='write each setting as name = "text", with forward slashes in paths',
        ) from error
    if isinstance(version := settings.get("version"), int):
        refuse_newer(version, VERSION, path)
    try:
        return Experiment.model_validate(settings | overrides, context=Path(path).parent)
    except ValidationError as error:
        raise InputError("; ".join(map(_describe, error.errors())), path=path) from error
