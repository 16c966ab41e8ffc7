"""Annotated models of every shape load, translate as before and tune in a real Moses."""

import json
import os
import re
import shutil
import subprocess
import sysconfig
from string import Template

import pytest

from mtplug import Translator, annotate, export_system
from mtplug.context import train_context
from mtplug.context.annotation.context import Context
from mtplug.features.columns.phrasal import PUBLISHED, PhrasalVerbs
from mtplug.io.reading import read_lines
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
    "factored": [
        *("-translation-factors", "1,2-1,2", "-generation-factors", "1,2-0"),
        *("-reordering", "msd-bidirectional-fe", "-reordering-factors", "1,2-1,2"),
        *("-decoding-steps", "t0,g0", "-input-factor-max", "2"),
    ],
    # No reordering table: binarising one needs a Moses built with cmph.
    "probing": [],
}
TAGS = {"call": "VBP", "give": "VBP", "turn": "VBP", "off": "RP", "up": "RP", "the": "DT"}
CHART = """[mapping]
0 T 0
1 T 1
[non-terminals]
X
[search-algorithm]
3
[inputtype]
3
[max-chart-span]
20
1000
"""
GLUE = """<s> [X] ||| <s> [S] ||| 1 ||| ||| 0
[X][S] </s> [X] ||| [X][S] </s> [S] ||| 1 ||| 0-0 ||| 0
[X][S] [X][X] [X] ||| [X][S] [X][X] [S] ||| 2.718 ||| 0-0 1-1 ||| 0
"""
SPLIT_RULE = "call [X][X] off [X] ||| annulons [X][X] [X] ||| 1 1 1 1 ||| 0-0 1-1 2-0 ||| 1 1 1\n"
SHAPES = [*TRAINING, "hierarchical", "legacy", "filtered"]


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

    def hierarchical(self):
        """The plain model's phrases as rules, and one with a gap."""
        plain, model = self.original("plain"), self.folder / "hierarchical"
        model.mkdir(exist_ok=True)
        rows = read_lines(plain.with_name("phrase-table.gz"))
        rules = [row.replace(" |||", " [X] |||", 2) + "\n" for row in rows]
        (model / "rule-table").write_text("".join(sorted([*rules, SPLIT_RULE])), encoding="utf-8")
        (model / "glue-grammar").write_text(GLUE)
        ini = re.sub(r"(?m)^(Lexical|Distortion|\[mapping]\n).*", "", plain.read_text())
        ini = ini.replace("plain/phrase-table.gz", "hierarchical/rule-table") + CHART
        glue = f"PhraseDictionaryMemory name=Glue num-features=1 path={model}/glue-grammar"
        ini += f"[feature]\n{glue} input-factor=0 output-factor=0\n[weight]\nGlue= 1\n"
        (model / "moses.ini").write_text(ini)
        return model / "moses.ini"

    def original(self, shape):
        if shape == "hierarchical":
            return self.hierarchical()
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


def exported_and_scored(run, setup, source, tmp_path):
    """The tokens of the exported system, one line at a time, and those that were scored."""
    export_system(run, setup, tmp_path / "system")
    with Translator(tmp_path / "system") as translator:
        lines = [next(translator.translate_lines([line], explain=True)) for line in source]
    return lines, (run / f"output/{setup}/1/test/output.tgt").read_text().splitlines()


@pytest.mark.parametrize("shape", ["plain", "hierarchical", "factored", "two tables"])
def test_models_of_every_shape_run_on_the_engine(
    workshop, shape, tmp_path, write_config, run_steps
):
    shutil.copytree(workshop.text(shape), tmp_path, dirs_exist_ok=True)
    ini = workshop.original(shape).read_text()
    if shape == "two tables":
        second = re.search(r"PhraseDictionaryMemory.*", ini)[0].replace("Model0", "Model1")
        ini += f"[feature]\n{second}\n[mapping]\n1 T 1\n[weight]\nTranslationModel1= .1 .1 .1 .1\n"
    (tmp_path / "moses.ini").write_text(ini)
    top = 'model = "moses.ini"\nruns = 1\nsetups = ["dynamic-1"]'
    text = f"tokenize = false\nfactored = {str(shape == 'factored').lower()}"
    run = run_steps(write_config(tmp_path, top, text=text, train=None), tmp_path / "run")
    source = (tmp_path / "test.en").read_text().splitlines()
    lines, scored = exported_and_scored(run, "dynamic-1", source, tmp_path)
    assert [line.tokens for line in lines] == scored
    assert any("annulons" in verb.translation for line in lines for verb in line.verbs)


def test_markup_and_placeholders_reach_moses(workshop, tmp_path, write_config, run_steps):
    shutil.copytree(workshop.text("plain"), tmp_path, dirs_exist_ok=True)
    source = [
        'We call the <n translation="Fête">game</n> off.',
        'We see the <ne translation="@num@" entity="12">@num@</ne> today.',
    ]
    (tmp_path / "test.en").write_text("\n".join(source))
    (tmp_path / "test.fr").write_text("Nous annulons la Fête.\nNous voyons la 12.")
    top = f'model = "{workshop.original("plain")}"\nruns = 1\nsetups = ["moved+context"]'
    text, train = (
        'language = "fr"\nplaceholders = true',
        f'alignment = "{workshop.folder}/train.points"',
    )
    run = run_steps(write_config(tmp_path, top, text=text, train=train), tmp_path / "run")
    lines, scored = exported_and_scored(run, "moved+context", source, tmp_path)
    assert [line.tokens for line in lines] == scored
    assert re.fullmatch(r"Nous annulons \w+ Fête\.", lines[0].text)
    assert re.fullmatch(r"Nous voyons \w+ 12 maintenant\.", lines[1].text)


def test_mert_and_the_setups_that_retrain(workshop, tmp_path, write_config, run_steps):
    pytest.importorskip("eflomal")
    shutil.copytree(workshop.text("plain"), tmp_path, dirs_exist_ok=True)
    tune = 'optimizer = "mert"\nbaseline_iterations = 1\niterations = 2\nnbest = 10'
    config = write_config(
        tmp_path, 'runs = 1\nsetups = ["static", "bilingual+entailment"]', tune=tune
    )
    run = run_steps(config, tmp_path / "run")
    systems = json.loads((run / "report/test/report.json").read_text())["systems"]
    assert all(system["bleu"] > 40 for system in systems)
    lines, _ = exported_and_scored(run, "static", ["we call the game off .", "zork"], tmp_path)
    assert [line.text.split()[:2] for line in lines] == [["Nous", "annulons"], ["Zork"]]
