"""At weight 0 the context columns change no translation and no score, in either decoder."""

import itertools
import random
import re
import subprocess
from collections import Counter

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


def with_own_files(text, folder, place):
    """A configuration of Moses' regression tests, with small text files for those that it names."""
    chance, numbers = random.Random(2), itertools.count()
    pairs = [row.split(" ||| ")[:2] for row in (folder / "pt").read_text().splitlines()]
    words = sorted({word for _, target in pairs for word in target.split()})

    def written(lines):
        (file := place / f"file{next(numbers)}").write_text("".join(f"{x}\n" for x in lines))
        return file

    def table(width, factors=1, tail=" ||| 0-0 ||| 1 1 1"):
        targets = (" ".join("|".join([w] * factors) for w in t.split()) for _, t in pairs)
        scores = (" ".join(f"{chance.uniform(0.1, 1):.3f}" for _ in range(width)) for _ in pairs)
        rows = zip(pairs, targets, scores, strict=True)
        return written(f"{source} ||| {t} ||| {own}{tail}" for (source, _), t, own in rows)

    unigrams = [f"{-chance.uniform(1, 3):.3f}\t{w}\t0" for w in ["<unk>", "<s>", "</s>", *words]]
    counts = ["\\data\\", f"ngram 1={len(unigrams)}", "ngram 2=1", ""]
    lm = written(
        [*counts, "\\1-grams:", *unigrams, "", "\\2-grams:", "-1\t<s> </s>", "", "\\end\\"]
    )

    def feature(found):
        kind, settings = found[1], dict(re.findall(r"(\S+)=(\S+)", found[2]))
        width, file = int(settings.get("num-features", 0)), lm
        if kind.startswith(("Phrase", "Probing")):
            kind = "PhraseDictionaryMemory"
            file = table(width, settings.get("output-factor", "").count(",") + 1)
        elif kind == "LexicalReordering":
            file = table(width, tail="")
        elif kind == "Generation":
            file = written(f"{word} {word}{' 0.5' * width}" for word in words)
        settings = {k: v for k, v in settings.items() if "$" not in v} | {"path": file}
        return " ".join(
            [
                kind.replace("IRSTLM", "KENLM"),
                *map("=".join, ((k, str(v)) for k, v in settings.items())),
            ]
        )

    text = re.sub(r"(?m)^(\w+) (.*path=.*)$", feature, text)
    text = re.sub(
        r"(?m)^\d+ (\S+ \S+) (\d+) \$\S+", lambda m: f"0 {m[1]} {m[2]} {table(int(m[2]))}", text
    )
    text = re.sub(r"(?m)^\d+ (\d+ \d+) \$\S+", rf"8 \1 {lm}", text)
    return re.sub(r"(?m)^\[(weight-file|n-best-list|consensus-decoding)\][^\[]*", "", text)


def test_the_regression_tests_configurations(moses_home, data_dir, folder, tmp_path):
    """Each is refused, or is translated alike by every decoder that runs it without the columns."""
    compared = Counter()
    for file in sorted((data_dir / "moses/inis").glob("*.ini")):
        (place := tmp_path / file.stem).mkdir()
        (config := place / "moses.ini").write_text(with_own_files(file.read_text(), folder, place))
        try:
            context = mtplug.Context(folder / "model", folder / "text")
            summary = mtplug.annotate(config, place / "out", [context])
        except mtplug.InputError:
            compared["refused"] += 1
            continue
        for program in ("moses", "moses2"):
            try:
                expected = best(moses_home, program, place, config, folder / "text")
            except subprocess.CalledProcessError:
                continue
            found = best(moses_home, program, place, summary.config, summary.input)
            assert found == expected, (file.name, program)
            compared[program] += 1
    assert compared["moses"] >= 10
    assert compared["moses2"] >= 4
