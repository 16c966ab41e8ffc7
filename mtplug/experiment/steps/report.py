"""Scoring every run, and reporting the scores beside the tuned weights."""

from pathlib import Path

from mtplug import evaluation
from mtplug.experiment.steps.decoding import OUTPUT
from mtplug.experiment.steps.model import read_model
from mtplug.experiment.steps.rewriting import make_tagger
from mtplug.experiment.steps.text import SOURCE, TARGET, WORDS, read_factor
from mtplug.experiment.steps.tuning import Outcome, is_untuned
from mtplug.io.reading import read_lines
from mtplug.moses.config.weights import read_weights
from mtplug.translation.engine.sentences import Sentence
from mtplug.translation.system import WORD

_FORMATS = ("md", "html", "json")
_UNFAIR = (
    "THIS IS NO FAIR COMPARISON, so no difference was tested: in run {runs}, the baseline's tuning "
    "never left Moses' untuned weights, and any tuned system may beat it. Tune on more sentences, "
    "for more iterations, or with another optimizer."
)


def _weights_table(tunings: dict[str, list[Path]], optimizer: str) -> evaluation.Table:
    features = list(read_weights(read_model(tunings["baseline"][0])))
    rows = []
    for name, runs in tunings.items():
        for number, tuned in enumerate(runs, 1):
            weights = read_weights(read_model(tuned))
            cells = (" ".join(f"{float(w):.3f}" for w in weights.get(f, ())) for f in features)
            outcome = Outcome.read(tuned)
            progress = f"{outcome.history[0]:.2f} to {outcome.bleu:.2f} in {len(outcome.history)}"
            rows.append([name, str(number), progress, *cells])
    notes = [
        f"Tuned with {optimizer}. tuned/SYSTEM/RUN/moses.ini has the weights in full.",
        "A system's new columns are the last weights of its translation model.",
    ]
    header = ["System", "Run", "Tuning BLEU, passes", *features]
    return evaluation.Table("Tuned weights", header, rows, notes, labels=len(header))


def write_report(
    folder: Path,
    outputs: dict[str, list[Path]],
    tunings: dict[str, list[Path]],
    baseline: Path,
    optimizer: str,
    text: Path,
    training_text: Path | None,
    lexicon: Path | None,
    factored: bool,
    xml: bool,
) -> None:
    def words(path: Path) -> list[str]:
        return list(read_factor(path, WORD))

    untuned = [run.name for run in tunings["baseline"] if is_untuned(run, baseline)]
    report = evaluation.score(
        {name: evaluation.Runs(*(run / OUTPUT for run in runs)) for name, runs in outputs.items()},
        [text / WORDS],
        source=[Sentence.parse(line, xml).text for line in read_lines(text / SOURCE)],
        tagger=make_tagger(lexicon, factored),
        training_text=(words(training_text / SOURCE), words(training_text / TARGET))
        if training_text
        else None,
        tokenize="none",
        samples=0 if untuned else None,
    )
    if untuned:
        report.notes.insert(0, _UNFAIR.format(runs=", ".join(untuned)))
    tables = [_weights_table(tunings, optimizer)]
    for suffix in _FORMATS:
        evaluation.write_report(report, folder / f"report.{suffix}", tables=tables)
