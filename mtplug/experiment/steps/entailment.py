"""The entailment model, the user's own or one learnt from the training text."""

from pathlib import Path
from tempfile import TemporaryDirectory

from mtplug import entailment
from mtplug.experiment.programs import step_threads
from mtplug.experiment.steps.text import ALIGNMENT, SOURCE, TARGET, read_translated, write_lines

MODEL = "model"


def link(folder: Path, model: Path) -> None:
    (folder / MODEL).symlink_to(model)


def learn(folder: Path, text: Path, alignment: Path, factored: bool) -> None:
    """Learn from the factor that the phrase table translates."""
    with TemporaryDirectory(dir=folder) as scratch:
        source, target = Path(scratch, SOURCE), Path(scratch, TARGET)
        for copy in (source, target):
            write_lines(copy, read_translated(text / copy.name, factored))
        files = entailment.TrainingFiles(
            source_text=source, target_text=target, alignment=alignment / ALIGNMENT
        )
        entailment.train_files(files, folder / MODEL, threads=step_threads())
