"""Writing one tuned setup of an experiment as a system that needs nothing but Moses."""

import json
import shutil
from collections.abc import Iterator
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from mtplug.experiment.folder import check_manifest, read_order, read_receipt
from mtplug.experiment.old_folders import is_old, rebuild
from mtplug.experiment.plan import fingerprint
from mtplug.experiment.steps.for_export import FOR_EXPORT, TEXT_FORM
from mtplug.experiment.steps.text import WORDS
from mtplug.experiment.steps.tuning import OUTCOME, Outcome
from mtplug.io.folders import atomic_directory
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath, read_lines
from mtplug.support.errors import InputError
from mtplug.translation.engine.weighting import tuned_config
from mtplug.translation.system import INDEX, INI, MANIFEST, RECASER, SECOND_PASS, System, TextForm
from mtplug.translation.text.recasing import Recaser
from mtplug.version import __version__

_AGAIN = "repeat the `mtplug experiment` command until it ends"
#: These steps link to the user's own files instead of copying them.
_LINKING_ACTIONS = ("model.adopt", "training.link_lm", "entailment.link")


@guarded
def export_system(
    experiment: StrPath,
    setup: str,
    output: StrPath,
    *,
    run: int | None = None,
    language: str | None = None,
    cased_text: StrPath | None = None,
) -> dict[str, Any]:
    """Write a setup of an experiment's folder as a system, and return the record of its origin.

    The `run` is by default the one that was best on the tuning set. `language` and `cased_text`
    improve the spacing and the capitals of a system that was trained on prepared text.
    """
    folder, setup = Path(experiment).resolve(), setup.lower().replace(" ", "")
    check_manifest(folder, "this is not an experiment's folder", "name the one that holds tuned/")
    if Path(output).resolve().is_relative_to(folder):
        problem = "this lies in the experiment's folder, whose steps would overwrite it"
        raise InputError(problem, path=output, remedy="choose a folder outside it")
    tuned, bleu = _choose_run(folder, setup, run)
    record = {
        "mtplug": __version__,
        "exported": datetime.now(UTC).isoformat(timespec="seconds"),
        "experiment": str(folder),
        "setup": setup,
        "run": int(Path(tuned).name),
        "tuning_bleu": round(bleu, 2),
        "inputs": _inputs(folder, tuned),
    }
    with (
        atomic_directory(output, [MANIFEST, INI, INDEX]) as staging,
        TemporaryDirectory(dir=staging) as scratch,
    ):
        if is_old(folder, tuned):
            engine, extras = rebuild(folder, setup, tuned, Path(scratch))
        else:
            rows = read_order(folder, tuned)["arguments"]["rows"]
            engine = folder / read_order(folder, rows)["arguments"]["engine"]
            extras = folder / FOR_EXPORT
            if not _is_current(folder, FOR_EXPORT):
                raise InputError(f"the step {FOR_EXPORT} is not done", path=folder, remedy=_AGAIN)
        form = TextForm(**json.loads((extras / TEXT_FORM).read_bytes()))
        for source in (extras, engine):
            _copy_contents(source, staging)
        if cased_text and form.recases:
            Recaser.learn(("", line) for line in read_lines(cased_text)).write(staging / RECASER)
        (staging / INI).write_bytes(bytes(tuned_config(engine, folder / tuned)))
        if (folder / tuned / SECOND_PASS).exists():
            shutil.copyfile(folder / tuned / SECOND_PASS, staging / SECOND_PASS)
        system = System.read(engine)
        shutil.rmtree(scratch)
        files = sorted(filter(Path.is_file, staging.rglob("*")))
        sizes = {str(f.relative_to(staging)): f.stat().st_size for f in files if f.name != INI}
        form = replace(form, language=language or form.language)
        replace(system, text=form, made_from=record, sizes=sizes).write(staging)
    return record


def _copy_contents(source: Path, target: Path) -> None:
    """Copy a step's files, and what its links lead to."""
    left_out = shutil.ignore_patterns("done.json", TEXT_FORM, MANIFEST)
    shutil.copytree(
        source, target, ignore=left_out, copy_function=shutil.copyfile, dirs_exist_ok=True
    )


def _lineage(folder: Path, step: str) -> Iterator[tuple[str, dict[str, Any]]]:
    """A step and all that it rests on, each with its order."""
    pending, seen = [step], {step}
    while pending:
        order = read_order(folder, name := pending.pop())
        yield name, order
        pending += sorted(set(order["needs"]) - seen)
        seen.update(order["needs"])


def _is_current(folder: Path, step: str) -> bool:
    """Whether it and all before it are done, and none was redone after a step that read it."""
    if not read_receipt(folder, step):
        return False
    for name, order in _lineage(folder, step):
        own, *earlier = (read_receipt(folder, each) for each in (name, *order["needs"]))
        if not (own and all(other and other["finished"] <= own["started"] for other in earlier)):
            return False
    return True


def _choose_run(folder: Path, setup: str, run: int | None) -> tuple[str, float]:
    """The step that tuned the run, and its BLEU on the tuning set."""
    done = [receipt.parent for receipt in sorted(folder.glob("tuned/*/*/done.json"))]
    own = [f"tuned/{setup}/{each.name}" for each in done if each.parent.name == setup]
    if not own:
        names = ", ".join(dict.fromkeys(each.parent.name for each in done))
        remedy = f"choose from {names}" if names else _AGAIN
        raise InputError(f"no setup {setup!r} has been tuned here", path=folder, remedy=remedy)
    if run and not (own := [step for step in own if Path(step).name == str(run)]):
        raise InputError(f"{setup} has no run {run}", path=folder, remedy="leave out --run")
    scores = {step: _tuning_bleu(folder, step) for step in own if _is_current(folder, step)}
    if not scores:
        problem = f"the models of {setup} have changed since it was tuned"
        raise InputError(problem, path=folder, remedy=_AGAIN)
    return max(scores.items(), key=lambda scored: scored[1])


def _tuning_bleu(folder: Path, step: str) -> float:
    if (folder / step / OUTCOME).exists():
        return Outcome.read(folder / step).bleu
    text = read_order(folder, step)["arguments"]["text"]
    return Outcome.of_mert_moses(folder / step, folder / text / WORDS).bleu


def _inputs(folder: Path, step: str) -> dict[str, str]:
    """The digests of the user's files behind a step. Those to be copied must be unchanged."""
    inputs: dict[str, str] = {}
    for _, order in _lineage(folder, step):
        inputs |= order["fingerprints"]
        for name, digest in order["fingerprints"].items():
            if order["action"] in _LINKING_ACTIONS and fingerprint(Path(name)) != digest:
                problem = "this file has changed or gone since the experiment used it"
                raise InputError(problem, path=name, remedy=f"put it back, or {_AGAIN}")
    return dict(sorted(inputs.items()))
