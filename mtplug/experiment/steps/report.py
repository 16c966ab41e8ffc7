"""Scoring every run, and reporting the scores beside the tuned weights."""

from pathlib import Path

from mtplug import evaluation
from mtplug.experiment.steps.model import read_model
from mtplug.experiment.steps.rewriting import make_tagger
from mtplug.experiment.steps.text import SOURCE, TARGET, WORD, WORDS, read_factor
from mtplug.experiment.steps.tuning import OUTPUT
from mtplug.moses.config.weights import read_weights

_FORMATS = ("md", "html", "json")


def _weights_table(tunings: dict[str, list[Path]], optimizer: str) -> evaluation.Table:
    features = list(read_weights(read_model(tunings["baseline"][0])))
    rows = []
    for name, runs in tunings.items():
        for number, tuned in enumerate(runs, 1):
            weights = read_weights(read_model(tuned))
            cells = (" ".join(f"{float(w):.3f}" for w in weights.get(f, ())) for f in features)
            rows.append([name, str(number), *cells])
    notes = [
        f"Tuned with {optimizer}. tuned/SYSTEM/RUN/moses.ini has the weights in full.",
        "A system's new columns are the last weights of its translation model.",
    ]
    header = ["System", "Run", *features]
    return evaluation.Table("Tuned weights", header, rows, notes, labels=len(header))


def write_report(
    folder: Path,
    outputs: dict[str, list[Path]],
    tunings: dict[str, list[Path]],
    optimizer: str,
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
        training_text=(words(training_text / SOURCE), words(training_text / TARGET))
        if training_text
        else None,
        tokenize="none",
    )
    tables = [_weights_table(tunings, optimizer)]
    for suffix in _FORMATS:
        evaluation.write_report(report, folder / f"report.{suffix}", tables=tables)
