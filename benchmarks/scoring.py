"""Time the scorer beside sacreBLEU and mteval, and check its tests and its aligner.

python benchmarks/scoring.py [speed] [mteval] [scaling] [calibration] [aligner]
"""

import os
import random
import sys
import tempfile
from pathlib import Path

import numpy as np
from harness import MTPLUG, compare, data_dir, print_table

from mtplug.evaluation import Runs, score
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


def calibration(_folder, trials=1000):
    """Real outputs are dealt at random to two systems, so any difference between them is chance."""
    name = "scoring/multeval/hyps.lc.tok.en.{}.opt{}.gz"
    runs = [lines_of(name.format(system, n)) for system in ("baseline", "sys1") for n in range(3)]
    outputs, references = (
        np.array(runs, object),
        lines_of("scoring/multeval/refs.test2010.lc.tok.en.0.gz"),
    )
    rng, rows = np.random.default_rng(1), []
    for size, each in ((10, 1), (30, 1), (300, 1), (100, 3)):
        alarms = np.zeros(2)
        for seed in range(trials):
            chosen = rng.choice(len(references), size, replace=False)
            dealt = rng.permuted(outputs[:, chosen], axis=0).tolist()
            systems = [Runs(*dealt[:each]), Runs(*dealt[-each:])]
            reference = [references[row] for row in chosen]
            samples = 1000 if each == 1 else 100
            report = score(systems, [reference], tokenize="none", samples=samples, seed=seed)
            found = [report.systems[1].metrics[metric].comparison for metric in ("bleu", "nist")]
            alarms += [comparison.p < 0.05 for comparison in found]
        rows.append([found[0].test, size, each, *(f"{n / trials:.1%}" for n in alarms)])
    print_table(["Test", "Segments", "Runs", "False positives, BLEU", "NIST"], rows)


def aligner(_folder):
    """The words learnt for each PV, against those that eflomal finds with all 151,000 pairs."""
    texts = [lines_of(f"parallel/europarl-en-fr/train.{part}.gz") for part in ("en", "fr", "align")]

    def links(part, **settings):
        english, french = (text[part] for text in texts[:2])
        uses = score([french], [french], source=english, **settings).phrasal.uses
        return {(n, at) for n, use in enumerate(uses) for at in use.links[0]}

    rows, training = [], tuple(text[:140_000] for text in texts[:2])
    for size, text in ((50, None), (500, None), (2000, None), (2000, training)):
        found, gold = set(), set()
        for start in range(145_000, 147_000, size):
            part = slice(start, start + size)
            found |= {(start, link) for link in links(part, training_text=text)}
            gold |= {(start, link) for link in links(part, alignment=texts[2][part])}
        both = len(found & gold)
        rows.append([size, "yes" if text else "no", both / len(found), both / len(gold)])
    print_table(["Segments", "Training text", "Precision", "Recall"], rows)


def main():
    parts = {part.__name__: part for part in (speed, mteval, scaling, calibration, aligner)}
    with tempfile.TemporaryDirectory() as folder:
        for name in sys.argv[1:] or parts:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
