"""What is checked before any long step: the programs, the folder and every input."""

import os
import re
import shutil
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from mtplug.entailment.model_file import load_model
from mtplug.experiment.config import Experiment, Parallel, Text, Train
from mtplug.experiment.plan import Part, Step
from mtplug.experiment.programs import MERT_MOSES, NORMALIZER, TOKENIZER, TRAIN_MODEL, find_aligner
from mtplug.experiment.setups import PLAIN, parse_setup
from mtplug.experiment.steps.model import read_users_model
from mtplug.io.reading import open_input, read_lines, read_parallel
from mtplug.lexicon import load_lexicon
from mtplug.moses.alignment import read_aligned
from mtplug.support.errors import InputError, MtplugError

# Moses' scripts paste paths into shell commands, and moses.ini has no quoting.
_UNQUOTABLE = re.compile(r"[^\w/.+@-]")
_PLAIN_LINE = re.compile(r"[^|]*")
_FACTORED_LINE = re.compile(r"[ \t]*(?:[^| \t]+\|[^| \t]+\|[^| \t]+(?:[ \t]+|$))*")

_TRAINERS = ["extract", "score", "consolidate", "lexical-reordering-score"]
_TUNERS = ["mert", "extractor", "kbmira", "pro", "evaluator"]
_PROGRAMS = {
    "alignment.align": ["bin/symal"],
    "training.build_lms": ["bin/lmplz", "bin/build_binary"],
    "training.train": [TRAIN_MODEL, *(f"bin/{name}" for name in _TRAINERS)],
    "tuning.tune": [MERT_MOSES, *(f"bin/{name}" for name in _TUNERS)],
}


def find_moses(experiment: Experiment) -> Path | None:
    home = experiment.moses or os.environ.get("MOSES_HOME")
    return Path(home).resolve() if home else None


def check_experiment(
    experiment: Experiment, folder: Path, part: Part, *, dry_run: bool = False
) -> None:
    """Raise one error that lists all that is wrong. A dry run needs no programs."""
    if getattr(experiment, part) is None:
        raise MtplugError(f"the experiment file has no [{part}] section. Add one.")
    problems = []
    for check in _input_checks(experiment, folder, part):
        try:
            check()
        except MtplugError as error:
            problems.append(str(error))
    if not dry_run:
        problems += _missing_programs(experiment)
    if problems:
        raise MtplugError("\n  ".join(["the experiment cannot start:", *dict.fromkeys(problems)]))


def check_inputs_survive(steps: list[Step], folder: Path) -> None:
    """Refuse an input that lies in a folder which a step would empty."""
    emptied = {folder / step.name for step in steps}
    for path in {Path(name) for step in steps for name in step.fingerprints}:
        if path.is_absolute() and emptied.intersection(path.resolve().parents):
            remedy = "copy it elsewhere, or choose another folder with -o"
            raise InputError("the experiment would overwrite this input", path=path, remedy=remedy)


def _check_quotable(path: Path) -> None:
    if found := _UNQUOTABLE.search(str(path)):
        raise InputError(
            f"Moses cannot work with a path that holds {found[0]!r}",
            path=path,
            remedy="use one made of letters, digits and . _ - + @",
        )


def _missing_programs(experiment: Experiment) -> Iterator[str]:
    actions = _actions(experiment)
    if shutil.which("perl") is None:
        yield "Perl is missing, and Moses' scripts need it. Install it."
    if "alignment.align" in actions and find_aligner() is None:
        yield "The word aligner is missing. Run: pip install eflomal"
    home = find_moses(experiment)
    if home is None:
        yield 'Moses was not found. Set MOSES_HOME, or moses = "FOLDER", to a built mosesdecoder.'
        return
    if found := _UNQUOTABLE.search(str(home)):
        yield f"{home}: Moses' scripts fail in a folder whose path holds {found[0]!r}. Move it."
    needed = [f"bin/{experiment.decoder.program}"]
    needed += ["bin/CreateProbingPT"] * (experiment.decoder.program == "moses2")
    needed += [NORMALIZER, TOKENIZER] * experiment.text.tokenize
    needed += [program for action in sorted(actions) for program in _PROGRAMS[action]]
    if missing := [program for program in needed if not os.access(home / program, os.X_OK)]:
        yield f"{home} lacks {', '.join(missing)}. Point MOSES_HOME at a fully built mosesdecoder."


def _actions(experiment: Experiment) -> set[str]:
    """Which of the steps that need programs will be planned."""
    actions = {"tuning.tune"}
    if train := experiment.train:
        actions.add("training.train")
        if not train.language_model:
            actions.add("training.build_lms")
        if not train.alignment or any(
            parse_setup(n).text != PLAIN for n in experiment.runs_by_setup
        ):
            actions.add("alignment.align")
    return actions


def _input_checks(
    experiment: Experiment, folder: Path, part: Part
) -> Iterator[Callable[[], object]]:
    yield partial(_check_quotable, folder)
    train = experiment.train
    sets = [files for files in (train, experiment.tune, getattr(experiment, part)) if files]
    for files in sets:
        yield partial(_check_parallel, files, experiment.text)
    if train and train.monolingual:
        yield partial(_check_text, train.monolingual, experiment.text)
    if train and train.language_model:
        yield partial(_check_readable, train.language_model)
    if experiment.model:
        yield partial(read_users_model, experiment.model)
    if experiment.entailment:
        yield partial(load_model, experiment.entailment)
    yield partial(load_lexicon, experiment.lexicon)


def _check_readable(path: Path) -> None:
    with open_input(path) as stream:
        stream.read(1)


def _check_text(path: Path, settings: Text) -> None:
    pattern = _FACTORED_LINE if settings.factored else _PLAIN_LINE
    has_words = False
    for number, line in enumerate(read_lines(path), 1):
        has_words = has_words or bool(line.strip())
        if settings.tokenize or pattern.fullmatch(line):
            continue
        if settings.factored:
            problem, remedy = "a token is not word|lemma|pos", "give every token three factors"
        else:
            problem = "a token holds |, which Moses reserves"
            remedy = "write it as &#124;, or set tokenize = true or factored = true under [text]"
        raise InputError(problem, path=path, line=number, remedy=remedy)
    if not has_words:
        raise InputError("the file is empty", path=path, remedy="give one sentence a line")


def _check_parallel(files: Parallel, settings: Text) -> None:
    _check_text(files.source, settings)
    _check_text(files.target, settings)
    if isinstance(files, Train) and files.alignment:
        deque(read_aligned(files.source, files.target, files.alignment), 0)
    else:
        deque(read_parallel(files.source, files.target), 0)
