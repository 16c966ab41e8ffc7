"""From an experiment file to its steps, each planned once however many setups need it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

from mtplug.experiment.config import Experiment, Parallel, Train
from mtplug.experiment.setups import PLAIN, Setup, parse_setup
from mtplug.experiment.steps.model import files_of
from mtplug.lexicon import load_lexicon
from mtplug.version import __version__

Part = Literal["dev", "test"]
_MOSES_MIRA_STEP = 0.01


@dataclass(frozen=True)
class Step:
    """One call of a function in `steps`, which fills the folder `name`."""

    name: str
    action: str
    arguments: dict[str, Any]
    needs: list[str]
    """The steps whose folders it reads."""
    fingerprints: dict[str, str] = field(default_factory=dict)
    """What else it depends on. The step is redone when one of these changes."""


def plan_steps(experiment: Experiment, part: Part = "test") -> list[Step]:
    """The steps that lead to the report on one part of the data, each after those it needs."""
    planner = _Planner(experiment)
    for name in experiment.runs_by_setup if experiment.train else ():
        planner.whole_system(parse_setup(name).text)
    planner.report(part)
    return list(planner.steps.values())


def _fingerprint(path: Path) -> str:
    """A digest of the content, so that a file's new date alone redoes nothing."""
    digest = hashlib.sha256()
    for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
        if file.is_file():
            with file.open("rb") as stream:
                digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()


class _Planner:
    """Each method plans a step, along with those it needs, and returns it."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment = experiment
        self.steps: dict[str, Step] = {}
        self._fingerprint = cache(_fingerprint)
        self._tagger = f"mtplug {__version__}, lexicon {load_lexicon(experiment.lexicon).sha256}"

    def _add(
        self,
        name: str,
        action: str,
        *,
        tags: bool = False,
        reads: Iterable[Path] = (),
        **arguments: Any,
    ) -> Step:
        """Among the arguments, a `Step` stands for its folder and a `Path` is a user's file.

        A step that `tags` is given the lexicon; `reads` are files that no argument names.
        """
        needs: list[str] = []
        fingerprints = {"tagger": self._tagger} if tags else {}

        def encode(value: Any) -> Any:
            if isinstance(value, Step):
                needs.append(value.name)
                return value.name
            if isinstance(value, Path):
                fingerprints[str(value)] = self._fingerprint(value)
                return str(value)
            if isinstance(value, dict):
                return {key: encode(item) for key, item in value.items()}
            return list(map(encode, value)) if isinstance(value, list | tuple) else value

        encode(list(reads))
        if tags:
            arguments |= {"lexicon": self.experiment.lexicon}
            arguments |= {"factored": self.experiment.text.factored}
        step = Step(name, action, encode(arguments), sorted(set(needs)), fingerprints)
        return self.steps.setdefault(name, step)

    @property
    def _train(self) -> Train:
        assert self.experiment.train is not None
        return self.experiment.train

    def text(self, variant: str, part: str) -> Step:
        name = f"text/{variant}/{part}"
        if variant == "pairs":
            if part != "train":
                return self.text(PLAIN, part)
            text, links = self.text(PLAIN, part), self.alignment(PLAIN)
            return self._add(name, "rewriting.add_pairs", tags=True, text=text, alignment=links)
        if variant != PLAIN:
            text = self.text(PLAIN, part)
            return self._add(name, "rewriting.rewrite", tags=True, how=variant, text=text)
        files: Parallel = getattr(self.experiment, part)
        arguments: dict[str, Any] = {"source": files.source, "target": files.target}
        training = {"alignment", "max_sentence_length", "first_pairs"}
        arguments |= files.model_dump(include=training)
        return self._add(name, "text.prepare", settings=dict(self.experiment.text), **arguments)

    def alignment(self, variant: str) -> Step:
        text = self.text(variant, "train")
        if variant == PLAIN and self._train.alignment:
            return text
        factored = self.experiment.text.factored
        return self._add(f"alignments/{variant}", "alignment.align", text=text, factored=factored)

    def language_models(self) -> Step:
        if self._train.language_model:
            return self._add("lm", "training.link_lm", model=self._train.language_model)
        texts = [self.text(PLAIN, "train")]
        if self._train.monolingual:
            texts.append(
                self._add(
                    "text/monolingual",
                    "text.prepare_monolingual",
                    target=self._train.monolingual,
                    settings=dict(self.experiment.text),
                )
            )
        factored = self.experiment.text.factored
        return self._add(
            "lm", "training.build_lms", texts=texts, order=self._train.order, factored=factored
        )

    def model(self, variant: str) -> Step:
        name = f"models/{variant}"
        if ini := self.experiment.model:
            return self._add(name, "model.adopt", ini=ini, reads=files_of(ini))
        return self._add(
            name,
            "training.train",
            text=self.text(variant, "train"),
            alignment=self.alignment(variant),
            max_phrase_length=self._train.max_phrase_length,
            factored=self.experiment.text.factored,
        )

    def entailment(self) -> Step:
        if self.experiment.entailment:
            return self._add("entailment", "entailment.link", model=self.experiment.entailment)
        return self._add(
            "entailment",
            "entailment.learn",
            text=self.text(PLAIN, "train"),
            alignment=self.alignment(PLAIN),
            factored=self.experiment.text.factored,
        )

    def _context(self, variant: str, part: str) -> dict[str, Any]:
        training = self.text(variant, "train")
        model = self._add(
            f"context/{variant}",
            "context.learn",
            tags=True,
            text=training,
            alignment=self.alignment(variant),
        )
        return {"context": model, "text": self.text(variant, part)}

    def whole_system(self, variant: str) -> Step:
        """A moses.ini for any input, for the user to keep."""
        return self._add(
            f"systems/{variant}/whole",
            "system.assemble",
            model=self.model(variant),
            language_models=self.language_models(),
            program="moses",
        )

    def system(self, setup: Setup, part: str) -> Step:
        """The setup's model, cut down to one input and ready for the decoder."""
        decoder = self.experiment.decoder
        model = self._add(
            f"filtered/{setup.text}/{part}",
            "filtering.filter_model",
            model=self.model(setup.text),
            text=self.text(setup.text, part),
            keep=decoder.keep_translations,
        )
        label = "+".join([setup.text, *setup.columns])
        if setup.columns:
            model = self._add(
                f"annotated/{label}/{part}",
                "annotating.add_columns",
                tags=True,
                model=model,
                columns=setup.columns,
                entailment=self.entailment() if "entailment" in setup.columns else None,
                **(self._context(setup.text, part) if "context" in setup.columns else {}),
            )
        return self._add(
            f"systems/{label}/{part}",
            "system.assemble",
            model=model,
            language_models=self.language_models() if self.experiment.train else None,
            program=decoder.program,
        )

    def _decoding(self, setup: Setup, part: str) -> dict[str, Any]:
        return {
            "system": self.system(setup, part),
            "text": self.text(setup.text, part),
            "program": self.experiment.decoder.program,
            "pop_limit": self.experiment.decoder.pop_limit,
        }

    def tuning(self, name: str, run: int) -> Step:
        setup, tune = parse_setup(name), self.experiment.tune
        start, iterations = None, tune.iterations
        step = _MOSES_MIRA_STEP if setup.long_steps else tune.mira_step
        if setup.from_defaults:
            iterations = tune.baseline_iterations
        elif tune.baseline_iterations:
            start = self.tuning("from-defaults", run)
        return self._add(
            f"tuned/{name}/{run}",
            "tuning.tune",
            start=start,
            iterations=iterations,
            mira_step=None if tune.optimizer == "mert" else step,
            nbest=tune.nbest,
            seed=run,
            **self._decoding(setup, "tune"),
        )

    def translation(self, name: str, run: int, part: Part) -> Step:
        return self._add(
            f"output/{name}/{run}/{part}",
            "tuning.translate",
            tuned=self.tuning(name, run),
            joined=parse_setup(name).text == "joined",
            **self._decoding(parse_setup(name), part),
        )

    def report(self, part: Part) -> Step:
        runs = {name: range(1, n + 1) for name, n in self.experiment.runs_by_setup.items()}
        return self._add(
            f"report/{part}",
            "report.write_report",
            tags=True,
            outputs={name: [self.translation(name, n, part) for n in runs[name]] for name in runs},
            tunings={name: [self.tuning(name, n) for n in runs[name]] for name in runs},
            optimizer="MERT" if self.experiment.tune.optimizer == "mert" else "batch MIRA",
            text=self.text(PLAIN, part),
            training_text=self.text(PLAIN, "train") if self.experiment.train else None,
        )
