"""At weight 0 the context columns change no translation and no score, in either decoder."""

import random
import re
import subprocess

import pytest

import mtplug

WORDS = ["article", "6", "7", "call", "off", "the", "bank"]
TEXT = "article 7 6\ncall the bank off\n\nthe zebra article 6 7\nzebra crossing the bank\n"
FEATURES = """\
[input-factors]
0
[mapping]
0 T 0
[distortion-limit]
6
[feature]
UnknownWordPenalty
WordPenalty
Distortion
PhraseDictionaryMemory name=T num-features=4 path=pt input-factor=0 output-factor=0
"""
REORDERING = (
    "LexicalReordering name=R num-features=6 type=wbe-msd-bidirectional-fe-allff path=ro "
    "input-factor=0 output-factor=0\n"
)
WEIGHTS = "[weight]\nUnknownWordPenalty0= 1\nWordPenalty0= -1\nDistortion0= .1\nT= .2 .2 .2 .2\n"
CONFIGS = {
    "plain": FEATURES + WEIGHTS,
    "reordering": FEATURES + REORDERING + WEIGHTS + "R= .3 .3 .3 .3 .3 .3\n",
    "two tables": FEATURES.replace("0 T 0", "0 T 0\n1 T 1")
    + "PhraseDictionaryMemory name=U num-features=4 path=far input-factor=0 output-factor=0\n"
    + WEIGHTS
    + "U= .2 .2 .2 .2\n",
    "factored target": FEATURES.replace("=pt", "=factored").replace(
        "ut-factor=0\n", "ut-factor=0,1\n"
    )
    + WEIGHTS
    + "[output-factors]\n0\n1\n",
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, chance = tmp_path_factory.mktemp("transparency"), random.Random(1)
    phrases = [*WORDS, *(f"{a} {b}" for a in WORDS for b in WORDS[::2]), "zebra crossing"]
    pairs = sorted(f"{p} ||| {p.upper()}{n} |||" for p in phrases for n in "abc")

    def scores(count):
        return " ".join(f"{chance.uniform(0.1, 1):.3f}" for _ in range(count))

    rows = "".join(f"{pair} {scores(4)} ||| 0-0 ||| 1 1 1\n" for pair in pairs)
    files = {
        "pt": rows,
        "factored": re.sub(
            r"(?m)(?<=\| )[^|]+(?= \|\|\| 0\.)", lambda m: m[0].replace(" ", "|x ") + "|x", rows
        ),
        "ro": "".join(f"{pair} {scores(6)}\n" for pair in pairs),
        "far": "far ||| LOIN ||| 1 1 1 1 ||| 0-0\n",
        "text": TEXT,
        "en": f"{' '.join(WORDS)}\n" * 20,
        "fr": f"{' '.join(f'{word.upper()}a' for word in WORDS)}\n" * 20,
        "links": f"{' '.join(f'{n}-{n}' for n in range(len(WORDS)))}\n" * 20,
    }
    for name, content in files.items():
        (folder / name).write_text(content)
    mtplug.train_context(folder / "en", folder / "fr", folder / "links", folder / "model")
    return folder


def best(moses_home, program, folder, config, text):
    """Each line's translation and total score."""
    command = [moses_home / "bin" / program, "-f", config, "-i", text, "-n-best-list", "best", "1"]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    rows = (line.split("|||") for line in reversed((folder / "best").read_text().splitlines()))
    return {int(row[0]): (row[1].strip(), round(float(row[3]), 2)) for row in rows}


def binarised(moses_home, config):
    text = config.read_text()
    width, path = re.search(r"name=T num-features=(\d+) path=(\S+)", text).groups()
    probing = config.with_name(f"probing{width}")
    options = ["--input-pt", path, "--output-dir", probing, "--num-scores", width, "--log-prob"]
    program = moses_home / "bin/CreateProbingPT"
    subprocess.run([program, *options], cwd=config.parent, check=True, capture_output=True)
    text = text.replace(f"path={path}", f"path={probing}")
    config.write_text(text.replace("PhraseDictionaryMemory name=T", "ProbingPT name=T"))


@pytest.mark.parametrize(
    ("name", "program", "probing"),
    [
        *((name, "moses", False) for name in CONFIGS),
        # With target factors, moses2 itself crashes on an unknown word.
        *((name, "moses2", False) for name in CONFIGS if name != "factored target"),
        ("reordering", "moses2", True),
        ("reordering", "moses", True),
    ],
)
def test_weight_0_is_the_baseline(moses_home, folder, tmp_path, name, program, probing):
    config = folder / "moses.ini"
    config.write_text(CONFIGS[name])
    context = mtplug.Context(folder / "model", folder / "text")
    summary = mtplug.annotate(config, tmp_path / "out", [context])
    if probing:
        binarised(moses_home, config)
        binarised(moses_home, summary.config)
    expected = best(moses_home, program, folder, config, "text")
    assert "ARTICLE" in expected[0][0]
    assert best(moses_home, program, folder, summary.config, summary.input) == expected
