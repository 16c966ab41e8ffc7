"""Annotated models of every shape load, translate as before and tune in a real Moses."""

import os
import re
import shutil
import subprocess
import sysconfig
from string import Template

import pytest

from mtplug import annotate
from mtplug.context import train_context
from mtplug.context.annotation.context import Context
from mtplug.features.columns.phrasal import PUBLISHED, PhrasalVerbs
from mtplug.moses import MosesConfig
from mtplug.moses.config.weights import read_weights, write_weights
from mtplug.moses.tokens import Factors
from mtplug.support.resources import MOSES_CONFIGS

LEGACY = Template("""[input-factors]
0
[mapping]
0 T 0
[ttable-file]
0 0 0 4 $model/phrase-table.gz
[lmodel-file]
8 0 3 $lm
[ttable-limit]
20
[weight-d]
0.3
[weight-l]
0.5
[weight-t]
0.2
0.2
0.2
0.2
[weight-w]
-1
[distortion-limit]
6
""")
TRAINING = {
    "plain": ["-reordering", "msd-bidirectional-fe"],
    "hierarchical": ["-hierarchical", "-glue-grammar"],
    "factored": [
        *("-translation-factors", "1,2-1,2", "-generation-factors", "1,2-0"),
        *("-reordering", "msd-bidirectional-fe", "-reordering-factors", "1,2-1,2"),
        *("-decoding-steps", "t0,g0", "-input-factor-max", "2"),
    ],
    # No reordering table: binarising one needs a Moses built with cmph.
    "probing": [],
}
TAGS = {"call": "VBP", "give": "VBP", "turn": "VBP", "off": "RP", "up": "RP", "the": "DT"}
SHAPES = [*TRAINING, "legacy", "filtered"]


def call(*command, cwd, stdin=None):
    done = subprocess.run(command, cwd=cwd, input=stdin, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr[-2000:]
    return done.stdout


def align(source, target):
    """The toy languages keep their word order, and half the particles go with their verb."""
    words, links, position = source.split(), [], 0
    for n, word in enumerate(words):
        if word in ("off", "up") or (word == "on" and words[n + 1] != "monday"):
            links += [f"{n}-1"] * (len(source) % 2)
        else:
            links.append(f"{n}-{position}")
            position += 1
    assert position == len(target.split())
    return " ".join(links)


class Workshop:
    """Trains each kind of model once."""

    def __init__(self, moses, folder, write_corpus):
        self.moses, self.folder = moses, folder
        write_corpus(folder / "words")
        write_corpus(folder / "factors", lambda word: f"{word}|{word}|{TAGS.get(word, 'NN')}")
        for target in folder.glob("words/t[ue]*.fr"):
            shutil.copy(target, folder / "factors")
        source, target = ((folder / f"words/train.{side}").read_text() for side in ("en", "fr"))
        points = map(align, source.splitlines(), target.splitlines())
        (folder / "train.points").write_text("\n".join(points) + "\n")
        inputs = ((folder / f"words/{part}.en").read_text() for part in ("tune", "test"))
        (folder / "inputs").write_text("".join(inputs))
        options = ["-o", "3", "-S", "40M", "--discount_fallback"]
        (folder / "lm").write_text(call(moses / "bin/lmplz", *options, cwd=folder, stdin=target))

    def text(self, shape):
        return self.folder / ("factors" if shape == "factored" else "words")

    def original(self, shape):
        kind = shape if shape in TRAINING else "plain"
        model = self.folder / kind
        if not model.exists():
            model.mkdir()
            call(
                self.moses / "scripts/training/train-model.perl",
                *("-first-step", "4", "-model-dir", model, "-corpus", self.text(kind) / "train"),
                *("-f", "en", "-e", "fr", "-lm", f"0:3:{self.folder}/lm:8", *TRAINING[kind]),
                *("-alignment-file", self.folder / "train", "-alignment", "points", "-cores", "1"),
                cwd=self.folder,
            )
        if shape != "legacy":
            return model / "moses.ini"
        (model / "legacy.ini").write_text(LEGACY.substitute(model=model, lm=self.folder / "lm"))
        return model / "legacy.ini"

    def annotated(self, shape):
        wide, filtered = self.folder / f"{shape}-pv", self.folder / f"{shape}-filtered"
        if not wide.exists():
            factors = Factors.parse("word,lemma,pos" if shape == "factored" else "word")
            annotate(self.original(shape), wide, factors=factors)
        if shape not in ("filtered", "probing"):
            return wide / "moses.ini"
        binarizer = ["-Binarizer", f"{self.moses}/bin/CreateProbingPT --num-scores 8"]
        if not filtered.exists():
            call(
                self.moses / "scripts/training/filter-model-given-input.pl",
                *(filtered, wide / "moses.ini", self.folder / "inputs"),
                *(binarizer if shape == "probing" else []),
                cwd=self.folder,
            )
        return filtered / "moses.ini"

    def decode(self, shape, ini, text=None):
        """The best translation of each test sentence, with its model score."""
        source = (text or self.text(shape) / "test.en").read_text()
        options = ["-f", ini, "-n-best-list", "-", "1"]
        rows = call(self.moses / "bin/moses", *options, cwd=self.folder, stdin=source).splitlines()
        return [(row.split("|||")[1], float(row.split("|||")[3])) for row in rows]


@pytest.fixture(scope="module")
def workshop(moses_home, tmp_path_factory, write_corpus):
    return Workshop(moses_home.resolve(), tmp_path_factory.mktemp("models"), write_corpus)


def widened_table(config):
    return next((name, found) for name, found in read_weights(config).items() if len(found) == 8)


@pytest.mark.parametrize("shape", SHAPES)
def test_weight_0_changes_nothing_and_another_weight_does(workshop, shape, tmp_path):
    before = workshop.decode(shape, workshop.original(shape))
    after = workshop.decode(shape, workshop.annotated(shape))
    assert len(before) == 20
    assert after == [(text, pytest.approx(score, abs=1e-3)) for text, score in before]

    config = MosesConfig.read(workshop.annotated(shape))
    name, weights = widened_table(config)
    write_weights(config, name, [*weights[:4], "5", *weights[5:]])
    (tmp_path / "moses.ini").write_bytes(bytes(config))
    rewarded = workshop.decode(shape, tmp_path / "moses.ini")
    gains = [new - old for (_, new), (_, old) in zip(rewarded, before, strict=True)]
    assert max(gains) > 3
    assert min(gains) == pytest.approx(0, abs=1e-3)


@pytest.mark.parametrize("optimizer", [[], ["--batch-mira"]], ids=["mert", "mira"])
@pytest.mark.parametrize("shape", SHAPES)
def test_tuning_keeps_a_weight_for_every_column(workshop, shape, optimizer, tmp_path):
    moses, text = workshop.moses, workshop.text(shape)
    ini = workshop.annotated(shape)
    if shape == "legacy":
        # mert-moses.pl would add a [weight] section, and Moses refuses that mixture of styles.
        converter = moses / "scripts/training/convert-moses-ini-to-v2.perl"
        converted = call("perl", converter, cwd=tmp_path, stdin=ini.read_text())
        ini = tmp_path / "converted.ini"
        ini.write_text(converted)
    call(
        moses / "scripts/training/mert-moses.pl",
        *(text / "tune.en", text / "tune.fr", moses / "bin/moses", ini),
        *("--mertdir", moses / "bin", "--working-dir", tmp_path, "--no-filter-phrase-table"),
        *("--maximum-iterations", "1", "--nbest", "30", "--predictable-seeds", *optimizer),
        cwd=tmp_path,
    )
    _, weights = widened_table(MosesConfig.read(tmp_path / "moses.ini"))
    assert weights[:4] != ["0.2"] * 4
    # MERT moves a weight only if that raises BLEU.
    assert any(map(float, weights[4:])) or not optimizer
    assert len(workshop.decode(shape, tmp_path / "moses.ini")) == 20


@pytest.mark.parametrize(
    "template", sorted(MOSES_CONFIGS.glob("*.ini")), ids=lambda path: path.stem
)
def test_a_shipped_template_translates(workshop, template, tmp_path):
    shape = "factored" if template.stem == "factored" else "plain"
    model, text = workshop.original(shape).parent, template.read_text()
    table = next(model.glob("phrase-table*.gz"))
    if added := len(read_weights(MosesConfig(text))["TranslationModel0"]) - 4:
        columns = PhrasalVerbs(PUBLISHED[:added])
        factors = Factors.parse("lemma,pos" if shape == "factored" else "word")
        annotate(table, table := tmp_path / "table", [columns], factors=factors)
    lms = dict.fromkeys(["LM", "LEMMA_LM", "POS_LM"], workshop.folder / "lm")
    (tmp_path / "moses.ini").write_text(Template(text).substitute(lms, MODEL=model, TABLE=table))
    translations = [text for text, _ in workshop.decode(shape, tmp_path / "moses.ini")]
    assert sum("annulons" in translation for translation in translations) > 1


def test_the_ems_recipe_tunes_and_scores(workshop, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", sysconfig.get_path("scripts"), prepend=os.pathsep)
    recipe = (MOSES_CONFIGS / "ems.config").read_text().replace("iterations 10", "iterations 1")
    folders = {
        "work": tmp_path,
        "mosesdecoder": workshop.moses,
        "model-pv": workshop.annotated("plain").parent,
        "data": workshop.text("plain"),
    }
    recipe = re.sub(r"/path/to/(\S+)", lambda found: str(folders[found[1]]), recipe)
    (tmp_path / "ems.config").write_text(recipe)
    ems = workshop.moses / "scripts/ems/experiment.perl"
    call(ems, "-config", "ems.config", "-exec", "-no-graph", "-sleep", "1", cwd=tmp_path)
    assert widened_table(MosesConfig.read(tmp_path / "tuning/moses.tuned.ini.1"))
    assert re.search(r"test: [4-9]\d\.\d\d .*BLEU", (tmp_path / "evaluation/report.1").read_text())


def test_the_shipped_file_for_a_trained_model_runs(workshop, cli, tmp_path):
    shutil.copytree(workshop.text("hierarchical"), tmp_path, dirs_exist_ok=True)
    shutil.copy(workshop.original("hierarchical"), tmp_path)
    config = tmp_path / "mine.toml"
    shipped = (MOSES_CONFIGS / "trained-model.toml").read_text()
    config.write_text(shipped.replace("[tune]", "[tune]\niterations = 2"))
    result = cli("experiment", config, "-o", tmp_path / "run", "--runs", 1)
    assert result.exit_code == 0, result.stderr
    assert "dynamic-4" in result.stdout
    assert "annulons" in (tmp_path / "run/output/dynamic-4/1/test/output.tgt").read_text()


def test_a_context_model_translates_as_before_and_tunes(workshop, tmp_path):
    moses, text = workshop.moses, workshop.text("plain")
    training = (text / "train.en", text / "train.fr", workshop.folder / "train.points")
    model = train_context(*training, tmp_path / "context.model")
    context = Context(model, text / "test.en", keep=0)
    numbered = annotate(workshop.original("plain"), tmp_path / "wide", [context]).input
    ini = tmp_path / "wide/moses.ini"
    before = workshop.decode("plain", workshop.original("plain"))
    after = workshop.decode("plain", ini, numbered)
    assert after == [(words, pytest.approx(score, abs=1e-3)) for words, score in before]

    # Without --no-filter-phrase-table, the script filters the model first.
    call(
        moses / "scripts/training/mert-moses.pl",
        *(numbered, text / "test.fr", moses / "bin/moses", ini, "--batch-mira"),
        *("--mertdir", moses / "bin", "--working-dir", tmp_path, "--maximum-iterations", "1"),
        cwd=tmp_path,
    )
    weights = read_weights(MosesConfig.read(tmp_path / "moses.ini"))["TranslationModel0"]
    assert len(weights) == 4 + len(Context.columns)
    assert any(map(float, weights[4:]))
