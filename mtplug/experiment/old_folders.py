"""Release 0.1.0 tuned on filtered tables, so its folders lack the engine that `export` copies."""

from pathlib import Path
from typing import Any

from pydantic import validate_call

from mtplug.experiment.folder import read_order
from mtplug.experiment.setups import PLAIN, parse_setup
from mtplug.experiment.steps import for_export, system
from mtplug.experiment.steps.model import read_model, write_model
from mtplug.moses.config.paths import rewrite_paths


def is_old(folder: Path, tuned: str) -> bool:
    return "rows" not in read_order(folder, tuned)["arguments"]


def rebuild(folder: Path, name: str, tuned: str, scratch: Path) -> tuple[Path, Path]:
    """Do today's steps for an old run in `scratch`. Return the engine's and the extras' folders."""

    def arguments(step: str) -> dict[str, Any]:
        return dict(read_order(folder, step)["arguments"])

    def step_folder(step: str | None) -> Path | None:
        return folder / step if step else None

    setup, tuning = parse_setup(name), arguments(tuned)
    assembly, keep = arguments(tuning["system"]), arguments(f"filtered/{setup.text}/tune")["keep"]
    columns = arguments(assembly["model"]) if setup.columns else {}
    lexicon = (columns or arguments(f"text/{setup.text}/tune")).get("lexicon")
    part = "train" if assembly["language_models"] else "tune"
    text, trained = arguments(f"text/{PLAIN}/{part}"), folder / f"models/{setup.text}"
    factored, raw = text["settings"]["factored"], (text["source"], text["target"])
    model, whole, index, engine, extras = made = [scratch / str(number) for number in range(5)]
    for each in made:
        each.mkdir()
    # The folder may have moved since its model was given absolute paths.
    config, files = read_model(trained), {file.name: str(file) for file in trained.iterdir()}
    rewrite_paths(config, lambda path: files.get(Path(path).name, path))
    write_model(model, config)
    system.complete(whole, model, step_folder(assembly["language_models"]))
    system.index(index, model, keep)
    system.make_engine(
        engine,
        model=whole,
        index=index,
        keep=keep,
        program=tuning["program"],
        pop_limit=tuning["pop_limit"],
        factored=factored,
        rewrite=setup.rewrite,
        columns=list(setup.columns),
        entailment=step_folder(columns.get("entailment")),
        context=step_folder(columns.get("context")),
        lexicon=lexicon and Path(lexicon),
    )
    validate_call(for_export.gather)(
        extras,
        text=folder / f"text/{PLAIN}/{part}",
        raw=raw if all(Path(file).is_file() for file in raw) else None,
        settings=text["settings"],
        truecasers=None,
        model=None if part == "train" else model,
        lexicon=lexicon,
        factored=factored,
    )
    return engine, extras
