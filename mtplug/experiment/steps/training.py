"""Training language models and translation models with Moses' own programs."""

import os
from pathlib import Path
from tempfile import TemporaryDirectory

from mtplug.experiment.programs import TRAIN_MODEL, moses, run, step_threads
from mtplug.experiment.steps.text import (
    ALIGNMENT,
    TARGET,
    read_factor,
    write_lines,
)
from mtplug.translation.system import LEMMA, POS, WORD

# Lemma and POS are translated together, and the word form is generated from them.
_FACTORED = {
    "-alignment-factors": f"{LEMMA}-{LEMMA}",
    "-translation-factors": f"{LEMMA},{POS}-{LEMMA},{POS}",
    "-reordering-factors": f"{LEMMA},{POS}-{LEMMA},{POS}",
    "-generation-factors": f"{LEMMA},{POS}-{WORD}",
    "-decoding-steps": "t0,g0",
    "-input-factor-max": POS,
}


def build_lms(folder: Path, texts: list[Path], order: int, factored: bool) -> None:
    """Write `FACTOR.lm` for the word, or for the lemma and the POS."""
    for factor in (LEMMA, POS) if factored else (WORD,):
        with TemporaryDirectory(dir=folder) as scratch:
            corpus, arpa = Path(scratch, "text"), Path(scratch, "arpa")
            write_lines(
                corpus, (line for text in texts for line in read_factor(text / TARGET, factor))
            )
            # Kneser-Ney finds no discounts in a vocabulary as small as a POS tag set.
            options = ["-o", order, "-S", "10%", "-T", scratch, "--discount_fallback"]
            run(moses("bin/lmplz"), *options, stdin=corpus, stdout=arpa)
            run(moses("bin/build_binary"), arpa, folder / f"{factor}.lm")


def link_lm(folder: Path, model: Path) -> None:
    """Give the user's language model a name that Moses can read."""
    (folder / f"{WORD}.lm").symlink_to(model)


def train(
    folder: Path, text: Path, alignment: Path, max_phrase_length: int, factored: bool
) -> None:
    """Write the tables, and a moses.ini that has no language model yet."""
    os.environ["PIGZ"] = "--fast"
    with TemporaryDirectory(dir=folder) as scratch:
        # The script writes beside its corpus, and insists on a language model that it never reads.
        for file in (*text.glob("text.???"), alignment / ALIGNMENT):
            Path(scratch, file.name).symlink_to(file.absolute())
        stem = Path(scratch, "text").absolute()
        options = {
            "-first-step": 4,
            "-model-dir": folder.absolute(),
            "-corpus": stem,
            "-f": "src",
            "-e": "tgt",
            "-alignment-file": stem,
            "-alignment": "align",
            "-extract-file": stem.with_name("extract"),
            "-max-phrase-length": max_phrase_length,
            "-reordering": "msd-bidirectional-fe",
            "-score-options": "--GoodTuring",
            "-lm": f"{WORD}:5:{stem}.tgt:8",
            "-cores": step_threads(),
            "-sort-buffer-size": "10%",
        } | (_FACTORED if factored else {})
        run(moses(TRAIN_MODEL), *(part for option in options.items() for part in option))
