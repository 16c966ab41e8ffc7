"""From an experiment file to its steps, each planned once however many setups need it."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, Literal

from mtplug.experiment.config import Experiment, Parallel, Train
from mtplug.experiment.setups import MOVED, NETWORK, PAIRS, PLAIN, Setup, parse_setup
from mtplug.experiment.steps.model import files_of, xml_mode
from mtplug.lexicon import load_lexicon
from mtplug.version import __version__

Part = Literal["dev", "test"]
#: The network leaves Moses few and good rows, so that more rows or a wider search gain nothing.
_NETWORK_KEEP, _NETWORK_POPS = 40, 100
_MOSES_MIRA_STEP = 0.01
_PREPARATION = {"language", "tokenize", "lowercase", "factored"}
_OPTIMIZERS = {"auto": "expected BLEU", "mira": "batch MIRA", "mert": "MERT"}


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
    """List the steps that an experiment takes to report on one part, each after those it needs."""
    planner = _Planner(experiment)
    planner.for_export()
    planner.report(part)
    return list(planner.steps.values())


def fingerprint(path: Path) -> str:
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
        self._fingerprint = cache(fingerprint)
        self._tagger = f"mtplug {__version__}, lexicon {load_lexicon(experiment.lexicon).sha256}"
        self._xml = xml_mode(experiment)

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
        if variant == PAIRS:
            text, links = self.text(PLAIN, part), self.alignment(PLAIN)
            return self._add(name, "rewriting.add_pairs", tags=True, text=text, alignment=links)
        if variant != PLAIN:
            text = self.text(PLAIN, part)
            if self._keeps_alignment(variant):
                links = self.alignment(PLAIN)
                return self._add(name, "rewriting.move", tags=True, text=text, alignment=links)
            return self._add(name, "rewriting.rewrite", tags=True, how=variant, text=text)
        if self._is_raw(part) and self.experiment.text.truecases:
            text = self._tokenised(f"text/cased/{part}", part)
            return self._add(name, "text.truecase", text=text, truecasers=self.truecasers())
        return self._tokenised(name, part)

    def _is_raw(self, part: str) -> bool:
        """Word-aligned text is prepared already."""
        return self.experiment.text.tokenize and not (part == "train" and self._train.alignment)

    def _tokenised(self, name: str, part: str) -> Step:
        text = self.experiment.text
        settings = text.model_dump(include=_PREPARATION)
        settings["lowercase"] &= not text.truecases
        if part == "monolingual":
            target = self._train.monolingual
            return self._add(name, "text.prepare_monolingual", target=target, settings=settings)
        settings["tokenize"] = self._is_raw(part)
        if part != "train" and self._xml:
            settings["xml"] = self._xml
        files: Parallel = getattr(self.experiment, part)
        arguments: dict[str, Any] = {"source": files.source, "target": files.target}
        arguments |= files.model_dump(include={"alignment", "max_sentence_length", "first_pairs"})
        return self._add(name, "text.prepare", settings=settings, **arguments)

    @property
    def _largest_part(self) -> str:
        return "train" if self.experiment.train else "tune"

    def truecasers(self) -> Step:
        part, text = self._largest_part, self.experiment.text
        variant = "cased" if self._is_raw(part) else PLAIN
        return self._add(
            "truecasers",
            "text.learn_truecasers",
            text=self._tokenised(f"text/{variant}/{part}", part),
            source=text.truecaser,
            target=text.target_truecaser,
        )

    def for_export(self) -> Step:
        part, text = self._largest_part, self.experiment.text
        files: Parallel = getattr(self.experiment, part)
        return self._add(
            "for-export",
            "for_export.gather",
            tags=True,
            text=self.text(PLAIN, part),
            raw=(files.source, files.target),
            model=None if self.experiment.train else self.model(PLAIN),
            settings=text.model_dump(include=_PREPARATION),
            truecasers=self.truecasers() if text.truecases else None,
        )

    def _keeps_alignment(self, variant: str) -> bool:
        """A user's model is not trained again, so its points move along with the particles."""
        return variant == MOVED and self.experiment.model is not None

    def alignment(self, variant: str) -> Step:
        text = self.text(variant, "train")
        if (variant == PLAIN and self._train.alignment) or self._keeps_alignment(variant):
            return text
        factored = self.experiment.text.factored
        return self._add(f"alignments/{variant}", "alignment.align", text=text, factored=factored)

    def language_models(self) -> Step:
        if self._train.language_model:
            return self._add("lm", "training.link_lm", model=self._train.language_model)
        texts = [self.text(PLAIN, "train")]
        if self._train.monolingual:
            if self._is_raw("monolingual") and self.experiment.text.truecases:
                texts.append(self.text(PLAIN, "monolingual"))
            else:
                texts.append(self._tokenised("text/monolingual", "monolingual"))
        factored = self.experiment.text.factored
        return self._add(
            "lm", "training.build_lms", texts=texts, order=self._train.order, factored=factored
        )

    def model(self, variant: str) -> Step:
        if ini := self.experiment.model:
            return self._add(f"models/{PLAIN}", "model.adopt", ini=ini, reads=files_of(ini))
        return self._add(
            f"models/{variant}",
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

    def context(self, setup: Setup) -> Step:
        inputs: dict[str, Any] = {
            "text": self.text(setup.text, "train"),
            "alignment": self.alignment(setup.text),
        }
        if not setup.network:
            return self._add(f"context/{setup.text}", "context.learn", tags=True, **inputs)
        return self._add(
            f"context/{setup.text}+{setup.network}",
            "context.learn_network",
            tags=True,
            phrasal_verbs=setup.network == NETWORK,
            budget=self._train.network_tokens,
            **inputs,
        )

    def engine(self, setup: Setup) -> Step:
        """The setup's untuned system, for any input."""
        decoder, text = self.experiment.decoder, self.experiment.text
        trained_on = PLAIN if self.experiment.model else setup.text
        model = self.model(trained_on)
        whole = self._add(
            f"systems/{trained_on}/whole",
            "system.complete",
            model=model,
            language_models=None if self.experiment.model else self.language_models(),
        )
        keep, pop_limit, index = decoder.keep_translations, decoder.pop_limit, trained_on
        if setup.network:
            keep, pop_limit = (
                min(keep or _NETWORK_KEEP, _NETWORK_KEEP),
                min(pop_limit, _NETWORK_POPS),
            )
            index += "-short"
        return self._add(
            f"engines/{setup.label}",
            "system.make_engine",
            tags=bool(setup.columns or setup.rewrite),
            factored=text.factored,
            model=whole,
            index=self._add(f"indexes/{index}", "system.index", model=model, keep=keep),
            keep=keep,
            program=decoder.program,
            pop_limit=pop_limit,
            xml=self._xml,
            placeholders=text.placeholders,
            rewrite=setup.rewrite,
            columns=setup.columns,
            entailment=self.entailment() if "entailment" in setup.columns else None,
            context=self.context(setup) if "context" in setup.columns else None,
        )

    def tuning(self, name: str, run: int) -> Step:
        setup, tune = parse_setup(name), self.experiment.tune
        engine, text = self.engine(setup), self.text(PLAIN, "tune")
        rows = self._add(f"rows/{setup.label}", "system.write_rows", engine=engine, text=text)
        shared: dict[str, Any] = {"rows": rows, "text": text, "nbest": tune.nbest, "seed": run}
        if tune.optimizer == "auto" and not setup.long_steps:
            iterations = tune.baseline_iterations + tune.iterations
            shared |= {"rescoring": engine} if setup.network else {}
            return self._add(f"tuned/{name}/{run}", "tuning.tune", iterations=iterations, **shared)
        warm = tune.baseline_iterations and not setup.from_defaults
        step = _MOSES_MIRA_STEP if setup.long_steps else tune.mira_step
        return self._add(
            f"tuned/{name}/{run}",
            "tuning.tune_with_moses",
            start=self.tuning("from-defaults", run) if warm else None,
            iterations=tune.baseline_iterations if setup.from_defaults else tune.iterations,
            mira_step=None if tune.optimizer == "mert" else step,
            **shared,
        )

    def translation(self, name: str, run: int, part: Part) -> Step:
        runs = range(1, self.experiment.runs_by_setup[name] + 1)
        decoded = self._add(
            f"decoded/{name}/{part}",
            "decoding.translate",
            engine=self.engine(parse_setup(name)),
            tunings=[self.tuning(name, number) for number in runs],
            text=self.text(PLAIN, part),
        )
        folder = f"output/{name}/{run}/{part}"
        return self._add(folder, "decoding.take_run", decoded=decoded, run=run)

    def report(self, part: Part) -> Step:
        runs = {name: range(1, n + 1) for name, n in self.experiment.runs_by_setup.items()}
        return self._add(
            f"report/{part}",
            "report.write_report",
            tags=True,
            outputs={name: [self.translation(name, n, part) for n in runs[name]] for name in runs},
            tunings={name: [self.tuning(name, n) for n in runs[name]] for name in runs},
            baseline=self.engine(Setup()),
            optimizer=_OPTIMIZERS[self.experiment.tune.optimizer],
            text=self.text(PLAIN, part),
            training_text=self.text(PLAIN, "train") if self.experiment.train else None,
            xml=bool(self._xml),
        )
