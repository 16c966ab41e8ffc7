"""Time the scorer beside sacreBLEU and mteval, and count its false alarms.

python benchmarks/scoring.py [speed] [metrics] [mteval] [scaling] [source] [calibration]
"""

import os
import random
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from harness import MTPLUG, compare, data_dir, print_table

from mtplug.evaluation.inputs.testset import load_test_set
from mtplug.evaluation.metrics.conventions import Convention
from mtplug.evaluation.metrics.formulas import bleu, nist
from mtplug.evaluation.metrics.statistics import Tokenized
from mtplug.evaluation.significance import Metric, assess
from mtplug.io.reading import read_lines

SACREBLEU = [sys.executable, "-m", "sacrebleu"]


def lines_of(*names):
    return [line for name in names for line in read_lines(data_dir() / name)]


def garble(line, rng):
    """A stand-in for a translation, of about 30 BLEU."""
    words = line.split()
    kept = (word for word in words if rng.random() < 0.95)
    return " ".join(word if rng.random() < 0.67 else rng.choice(words) for word in kept)


def write_set(folder, references):
    """A reference and two outputs. No line is repeated to fill the set, which would help caches."""
    rng = random.Random(1)
    texts = [references, *([garble(line, rng) for line in references] for _ in range(2))]
    paths = [folder / name for name in ("reference", "first", "second")]
    for path, lines in zip(paths, texts, strict=True):
        path.write_text("".join(f"{line}\n" for line in lines))
    return paths


def speed(folder):
    rows = []
    raw = lines_of("parallel/mixed-en-bg/train.bg.gz")
    for size, runs in ((500, 9), (30_000, 1)):
        reference, first, second = write_set(folder, raw[:size])
        jobs = {
            "two systems, paired test": ([first, second], ["--paired-bs", "-f", "text"]),
            "one system": ([first], []),
        }
        for job, (outputs, flags) in jobs.items():
            commands = {
                "ours": [*MTPLUG, "score", *outputs, "-r", reference],
                "peer": [*SACREBLEU, reference, "-i", *outputs, *flags],
            }
            ours, peer = compare(commands, runs).values()
            rows.append([size, job, *ours, *peer, peer.seconds / ours.seconds])
    print_table(["Segments", "Job", "mtplug s", "MB", "sacreBLEU s", "MB", "Ratio"], rows)


def metrics(folder):
    """Real outputs, since TER's work depends on how they differ from the reference."""
    name = "scoring/multeval/{}.gz"
    texts = [
        "refs.test2010.lc.tok.en.0",
        *(f"hyps.lc.tok.en.{s}.opt0" for s in ("baseline", "sys1")),
    ]
    jobs = {
        "chrF++": (["-m", "chrf++"], ["-m", "chrf", "--chrf-word-order", "2"]),
        "TER": (["-m", "ter"], ["-m", "ter"]),
    }
    rows = []
    for size, runs in ((250, 3), (2489, 1)):
        reference, *outputs = paths = [folder / text for text in texts]
        for path in paths:
            path.write_text(
                "".join(f"{line}\n" for line in lines_of(name.format(path.name))[:size])
            )
        for job, (flags, theirs) in jobs.items():
            commands = {
                "ours": [*MTPLUG, "score", *outputs, "-r", reference, *flags],
                "peer": [
                    *SACREBLEU,
                    reference,
                    "-i",
                    *outputs,
                    *theirs,
                    "--paired-bs",
                    "-f",
                    "text",
                ],
            }
            ours, peer = compare(commands, runs).values()
            rows.append([size, job, *ours, *peer, peer.seconds / ours.seconds])
    print_table(["Segments", "Two systems", "mtplug s", "MB", "sacreBLEU s", "MB", "Ratio"], rows)


def wrap(path, tag):
    lines = list(read_lines(path))
    parts = [f'<{tag} setid="set" srclang="en" trglang="bg">']
    for start in range(0, len(lines), 30):
        segments = (f'<seg id="{n}">{line}</seg>' for n, line in enumerate(lines[start:][:30], 1))
        parts += [f'<doc sysid="{path.name}" docid="d{start}">', *segments, "</doc>"]
    wrapped = path.with_name(f"{tag}.sgm")
    wrapped.write_text("\n".join([*parts, f"</{tag}>\n"]))
    return wrapped


def mteval(folder):
    if "MOSES_HOME" not in os.environ:
        print("Set MOSES_HOME to time mteval.\n")
        return
    reference, output, _ = write_set(folder, lines_of("parallel/mixed-en-bg/train.bg.gz")[:3000])
    files = ["-s", wrap(reference, "srcset"), "-r", wrap(reference, "refset")]
    files += ["-t", wrap(output, "tstset")]
    script = Path(os.environ["MOSES_HOME"], "scripts/generic/mteval-v13a.pl")
    commands = {"ours": [*MTPLUG, "mteval", *files], "peer": ["perl", script, *files]}
    ours, peer = compare(commands, 1).values()
    row = [3000, *ours, *peer, peer.seconds / ours.seconds]
    print_table(["Segments", "mtplug mteval s", "MB", "mteval-v13a.pl s", "MB", "Ratio"], [row])


def scaling(folder):
    lines = lines_of(*(f"parallel/europarl-en-fr/train.{side}.gz" for side in ("en", "fr")))
    random.Random(1).shuffle(lines)
    rows = []
    for size in (30_000, 300_000):
        reference, *outputs = write_set(folder, lines[:size])
        rows.append([size, *compare({"": [*MTPLUG, "score", *outputs, "-r", reference]}, 1)[""]])
    print_table(["Segments", "Two systems, paired test s", "MB"], rows)


def source(folder):
    english, french = (
        lines_of(f"parallel/europarl-en-fr/train.{side}.gz") for side in ("en", "fr")
    )
    rows = []
    for size, runs in ((2000, 3), (20_000, 1)):
        reference, *outputs = write_set(folder, french[:size])
        (folder / "source").write_text("".join(f"{line}\n" for line in english[:size]))
        command = [*MTPLUG, "score", *outputs, "-r", reference, "-s", folder / "source"]
        commands = {"text": command, "html": [*command, "-o", folder / "report.html"]}
        text, page = compare(commands, runs).values()
        rows.append([size, *text, *page])
    print_table(["Segments", "Two systems with --source s", "MB", "As HTML s", "MB"], rows)


# Each of the next five makes six runs of two systems, three each, from MultEval's six.
def dealt(rng, runs):
    """Each segment's outputs go to the runs at random."""
    return rng.permuted(runs, axis=1)


def swapped(rng, runs):
    """In half of the segments the systems swap all their runs, so runs resemble each other."""
    return np.where(rng.random((len(runs), 1)) < 0.5, runs, np.roll(runs, 3, axis=1))


def copied(rng, runs):
    """The same, but all the runs of a system are identical."""
    return swapped(rng, runs)[:, [0, 0, 0, 3, 3, 3]]


def alike(rng, runs):
    """Swapped runs that agree in nine segments of ten, as those of a stable tuning do."""
    return swapped(rng, np.where(rng.random(runs.shape) < 0.1, runs, runs[:, [0, 0, 0, 3, 3, 3]]))


def lucky(rng, runs):
    """Each run takes a share of its own from a better output, which is tuning noise."""
    return np.where(rng.random(runs.shape) < rng.random(6), runs[:, :1], runs[:, 3:4])


def calibration(_folder, trials=1000, samples=400):
    """How often two equally good systems, made of real outputs, get a star."""
    folder = data_dir() / "scoring/multeval"
    outputs = [path for name in ("baseline", "sys1") for path in sorted(folder.glob(f"*.{name}.*"))]
    test_set = load_test_set(outputs, list(folder.glob("refs.*")))
    tokens = Tokenized.of(test_set.references, test_set.outputs, Convention.choose(None, "none"))
    statistics, rng = tokens.statistics(), np.random.default_rng(1)
    formulas = {"BLEU": partial(bleu, smoothing="exp"), "NIST": nist}
    wanted = {name: Metric(formula, slice(None)) for name, formula in formulas.items()}

    def stars(null, size, ours, theirs):
        found = np.zeros(len(wanted))
        for seed in range(trials):
            segments = rng.choice(len(statistics), size, replace=False)
            runs = null(rng, np.tile(np.arange(6), (size, 1)))[
                :, [*range(ours), *range(3, 3 + theirs)]
            ]
            chosen = statistics[segments[:, None], runs]
            system = assess(chosen, wanted, {"a": ours, "b": theirs}, samples, seed)[1]
            found += [one.comparison.significant for one in system.metrics.values()]
        return [f"{count / trials:.1%}" for count in found]

    sizes = (3, 3), (1, 3)
    cases = [(swapped, size, 1, 1) for size in (20, 60, 300)]
    cases += [(null, 300, *runs) for null in (copied, swapped, dealt, lucky) for runs in sizes]
    cases += [(swapped, 100, 3, 3), (swapped, 1000, 3, 3), (lucky, 2489, 3, 3)]
    cases += [(alike, 1000, 3, 3), (alike, 300, 2, 3)]
    rows = [[case[0].__name__, *case[1:], *stars(*case)] for case in cases]
    print_table(["Outputs", "Segments", "Runs", "Against", *wanted], rows)


def main():
    every = speed, metrics, mteval, scaling, source, calibration
    parts = {part.__name__: part for part in every}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
