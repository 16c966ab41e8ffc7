"""What is checked before any long step: the programs, the folder and every input."""

import os
import re
import shutil
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from mtplug import entailment
from mtplug.experiment.config import Experiment, Parallel, Train
from mtplug.experiment.plan import Part, Step
from mtplug.experiment.programs import MERT_MOSES, TRAIN_MODEL, find_aligner
from mtplug.experiment.setups import PLAIN, parse_setup
from mtplug.experiment.steps.model import read_users_model, xml_mode
from mtplug.io.reading import decode, open_input, read_blocks, read_parallel
from mtplug.lexicon import load_lexicon
from mtplug.moses.table.kinds import read_head
from mtplug.support.errors import InputError, MtplugError
from mtplug.translation.engine.assembly import lack_for_context
from mtplug.translation.engine.index import text_tables
from mtplug.translation.engine.sentences import check_prepared
from mtplug.translation.text.tokenising import NORMALIZER, TOKENIZER
from mtplug.translation.text.truecasing import Truecaser

# Moses' scripts paste paths into shell commands, and moses.ini has no quoting.
_UNQUOTABLE = re.compile(r"[^\w/.+@-]")
#: A model with a larger share of capitalised words was not trained on lowercased text.
_CASED_SHARE = 0.02

_TRAINERS = ["extract", "score", "consolidate", "lexical-reordering-score"]
_TUNERS = ["mert", "extractor", "kbmira", "pro", "evaluator"]
_PROGRAMS = {
    "alignment.align": ["bin/symal"],
    "training.build_lms": ["bin/lmplz", "bin/build_binary"],
    "training.train": [TRAIN_MODEL, *(f"bin/{name}" for name in _TRAINERS)],
    "tuning.tune_with_moses": [MERT_MOSES, *(f"bin/{name}" for name in _TUNERS)],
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
    needed = [f"bin/{experiment.decoder.program.replace('auto', 'moses')}"]
    needed += [NORMALIZER, TOKENIZER] * experiment.text.tokenize
    needed += [program for action in sorted(actions) for program in _PROGRAMS[action]]
    if missing := [program for program in needed if not os.access(home / program, os.X_OK)]:
        yield f"{home} lacks {', '.join(missing)}. Point MOSES_HOME at a fully built mosesdecoder."


def _actions(experiment: Experiment) -> set[str]:
    """Which of the steps that need programs will be planned."""
    setups = list(map(parse_setup, experiment.runs_by_setup))
    actions = set()
    if experiment.tune.optimizer != "auto" or any(setup.long_steps for setup in setups):
        actions.add("tuning.tune_with_moses")
    if train := experiment.train:
        if experiment.model:
            learnt = {"context"} if experiment.entailment else {"context", "entailment"}
            aligns = not train.alignment and any(learnt.intersection(s.columns) for s in setups)
        else:
            actions.add("training.train")
            aligns = not train.alignment or any(setup.text != PLAIN for setup in setups)
            if not train.language_model:
                actions.add("training.build_lms")
        if aligns:
            actions.add("alignment.align")
    return actions


def _input_checks(
    experiment: Experiment, folder: Path, part: Part
) -> Iterator[Callable[[], object]]:
    yield partial(_check_quotable, folder)
    train, text = experiment.train, experiment.text
    for files in filter(None, (train, experiment.tune, getattr(experiment, part))):
        yield partial(_check_parallel, files, experiment)
    if train and train.monolingual:
        yield partial(_check_text, train.monolingual, not text.tokenize, text.factored)
    if train and train.language_model:
        yield partial(_check_readable, train.language_model)
    if experiment.model:
        yield partial(_check_model, experiment.model, experiment)
    if experiment.entailment:
        yield partial(entailment.load_model, experiment.entailment)
    for truecaser in filter(None, (text.truecaser, text.target_truecaser)):
        yield partial(Truecaser, truecaser)
    yield partial(load_lexicon, experiment.lexicon)


def _check_readable(path: Path) -> None:
    with open_input(path) as stream:
        stream.read(1)


def _check_model(ini: Path, experiment: Experiment) -> None:
    """Refuse a trained model that lacks what a setup or a setting needs."""
    config, text = read_users_model(ini), experiment.text
    for name in experiment.runs_by_setup:
        if "context" in parse_setup(name).columns and (lack := lack_for_context(config)):
            raise config.error(None, f"the setup {name} needs {lack}", "leave that setup out")
    if len(config.lines("input-factors")) > 1 and not text.factored:
        problem = "its input has several factors"
        raise config.error(None, problem, "give word|lemma|pos text, with factored = true")
    if text.tokenize and text.lowercase and not text.truecases:
        rows = read_head(text_tables(config)[0][1]).decode(errors="replace").split("\n")
        words = [word for row in rows for word in row.partition("|||")[0].split() if word.isalpha()]
        if sum(word.istitle() for word in words) > _CASED_SHARE * len(words):
            problem = "its source words have capitals, but the experiment would lowercase the text"
            remedy = 'under [text], give truecaser = "MODEL", truecase = true or lowercase = false'
            raise config.error(None, problem, remedy)


def _check_text(path: Path, prepared: bool, factored: bool, xml: bool = False) -> int:
    """Return the number of lines."""
    count, has_words = 0, False
    for block in read_blocks(path, keep_bom=False):
        text = decode(block, path, count + 1).removesuffix("\n")
        has_words = has_words or bool(text.strip())
        if prepared and (factored or xml or "|" in text):
            for number, line in enumerate(text.split("\n"), count + 1):
                check_prepared(line.removesuffix("\r"), factored, xml, path, number)
        count += text.count("\n") + 1
    if not has_words:
        raise InputError("the file is empty", path=path, remedy="give one sentence a line")
    return count


def _check_parallel(files: Parallel, experiment: Experiment) -> None:
    is_training = isinstance(files, Train)
    alignment = files.alignment if isinstance(files, Train) else None
    prepared, factored = bool(alignment) or not experiment.text.tokenize, experiment.text.factored
    xml = not is_training and bool(xml_mode(experiment))
    count = _check_text(files.source, prepared, factored, xml)
    if count != _check_text(files.target, prepared, factored):
        for _ in read_parallel(files.source, files.target):  # This ends by giving both counts.
            pass
    if alignment:
        from mtplug.moses.alignment_kernels import check_aligned

        check_aligned(files.source, files.target, alignment)
