"""Scoring every run, and reporting the scores beside the tuned weights."""

from collections.abc import Iterator
from pathlib import Path

from mtplug import evaluation
from mtplug.experiment.steps.model import read_model
from mtplug.experiment.steps.rewriting import make_tagger
from mtplug.experiment.steps.text import SOURCE, TARGET, WORD, WORDS, read_factor
from mtplug.experiment.steps.tuning import OUTPUT
from mtplug.moses.weights import read_weights

_FORMATS = ("md", "html", "json")


def _weight_rows(tunings: dict[str, list[Path]]) -> Iterator[list[str]]:
    for name, runs in tunings.items():
        for number, tuned in enumerate(runs, 1):
            weights = read_weights(read_model(tuned))
            listed = (
                f"{feature}= {' '.join(f'{float(value):.3f}' for value in values)}"
                for feature, values in weights.items()
            )
            yield [name, str(number), "; ".join(listed)]


def write_report(
    folder: Path,
    outputs: dict[str, list[Path]],
    tunings: dict[str, list[Path]],
    text: Path,
    training_text: Path | None,
    lexicon: Path | None,
    factored: bool,
) -> None:
    def words(path: Path) -> list[str]:
        return list(read_factor(path, WORD))

    report = evaluation.score(
        {name: evaluation.Runs(*(run / OUTPUT for run in runs)) for name, runs in outputs.items()},
        [text / WORDS],
        source=text / SOURCE,
        tagger=make_tagger(lexicon, factored),
        training_text=training_text
        and (words(training_text / SOURCE), words(training_text / TARGET)),
        tokenize="none",
    )
    note = "A setup's new columns are the last weights of its translation model."
    header = ["System", "Run", "Weights"]
    table = evaluation.Table("Tuned weights", header, list(_weight_rows(tunings)), [note], labels=3)
    for suffix in _FORMATS:
        evaluation.write_report(report, folder / f"report.{suffix}", tables=[table])
