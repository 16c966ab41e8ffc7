import random
from contextlib import chdir

import pytest

from mtplug.experiment import load_experiment, plan_steps
from mtplug.experiment.folder import claim, due_steps, write_orders
from mtplug.experiment.worker import carry_out

SUBJECTS = {"we": "nous", "they": "ils", "you": "vous"}
THINGS = {
    "meeting": "réunion",
    "game": "partie",
    "strike": "grève",
    "idea": "idée",
    "lamp": "lampe",
}
VERBS = {
    "call off": "annulons",
    "give up": "abandonnons",
    "turn on": "allumons",
    "call": "appelons",
    "give": "donnons",
    "see": "voyons",
}
ENDINGS = {"": "", "today": "maintenant", "on monday": "le lundi", "again": "encore"}


def sentence_pair(chance):
    parts = [chance.choice(list(words)) for words in (SUBJECTS, VERBS, THINGS, ENDINGS)]
    subject, verb, thing, ending = parts
    head, *particle = verb.split()
    middle = [*particle, "the", thing] if chance.random() < 0.6 else ["the", thing, *particle]
    # Two articles, so that the decoder has choices to get wrong.
    article = chance.choice(["la", "la", "cette"])
    target = [SUBJECTS[subject], VERBS[verb], article, THINGS[thing], ENDINGS[ending], "."]
    return [
        " ".join(filter(None, side)) for side in ([subject, head, *middle, ending, "."], target)
    ]


@pytest.fixture(scope="session")
def write_corpus():
    """Write train, tune and test in a toy language pair, as PART.en and PART.fr."""

    def write(folder, token=str):
        chance = random.Random(1)
        folder.mkdir(parents=True, exist_ok=True)
        for part, size in {"train": 300, "tune": 15, "test": 20}.items():
            sides = zip(*(sentence_pair(chance) for _ in range(size)), strict=True)
            for language, lines in zip(("en", "fr"), sides, strict=True):
                text = "".join(" ".join(map(token, line.split())) + "\n" for line in lines)
                (folder / f"{part}.{language}").write_text(text, encoding="utf-8")

    return write


@pytest.fixture(scope="session")
def write_config():
    """Write toy.toml beside a toy corpus. Each keyword adds lines to the section of its name."""

    def write(folder, top="", *, text="tokenize = false", train="", tune="", decoder=""):
        sections = {"text": text, "decoder": decoder}
        for part, extra in {"train": train, "tune": tune, "test": ""}.items():
            if extra is not None:
                sections[part] = f'source = "{part}.en"\ntarget = "{part}.fr"\n{extra}'
        body = "".join(f"[{name}]\n{lines}\n" for name, lines in sections.items())
        (folder / "toy.toml").write_text(f"{top}\n{body}", encoding="utf-8")
        return folder / "toy.toml"

    return write


@pytest.fixture
def corpus(tmp_path, write_corpus):
    write_corpus(tmp_path / "data")
    return tmp_path / "data"


@pytest.fixture(scope="session")
def run_steps():
    """Do an experiment's due steps in this process, which is far quicker than through Snakemake."""

    def run(config, folder, **overrides):
        steps = plan_steps(load_experiment(config, **overrides))
        with claim(folder), chdir(folder):
            write_orders(folder, steps)
            for name in due_steps(folder, steps):
                carry_out(name)
        return folder

    return run
