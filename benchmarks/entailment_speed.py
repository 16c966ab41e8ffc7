"""Time the entailment learner, its scoring and its table columns.

    python benchmarks/entailment_speed.py solver VECTORS.npy
    python benchmarks/entailment_speed.py published-size VECTORS.npy
    python benchmarks/entailment_speed.py score MODEL
    python benchmarks/entailment_speed.py annotate MODEL [TABLE]

VECTORS.npy is a matrix of word vectors, such as the file vocab/vectors of spaCy's en_core_web_lg.
MODEL is an English-French model. TABLE is by default five copies of phrase-table-fifth.gz.
"""

import argparse
import resource
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from annotate import PEER, awk_pipeline, large_table
from harness import MTPLUG, compare, print_table, run_once
from threadpoolctl import threadpool_limits

from mtplug import entailment
from mtplug.entailment import Settings, Vectors

WORDS = 50_000
PAIRS = 1_000_000


def timed(work: Callable[[], object]) -> tuple[float, object]:
    start = time.perf_counter()
    result = work()
    return time.perf_counter() - start, result


def solver(path: Path) -> None:
    """Time to reach the objective of SPAMS' dictionary, on one core. Its coding is not timed."""
    import spams

    vectors = entailment.standardise(np.load(path, mmap_mode="r")[:WORDS])
    columns, shared = vectors.T, {"lambda1": 0.5, "mode": 2, "numThreads": 1}

    def objective(codes: np.ndarray, atoms: np.ndarray) -> float:
        return float(
            np.square(codes @ atoms - vectors).sum(dtype=float) / 2 + 0.5 * codes.sum()
        ) / len(vectors)

    entailment.factorise([vectors[:200]])  # Compiles.
    options = {"K": 100, "posAlpha": True, "iter": 1000, "batchsize": 512, "verbose": False}
    with threadpool_limits(1):
        theirs, atoms = timed(partial(spams.trainDL, columns, **options, **shared))
        goal = objective(spams.lasso(columns, D=atoms, pos=True, **shared).T.toarray(), atoms.T)
        rows = [("SPAMS trainDL", theirs, f"{goal:.4f}", 1.0)]
        for rounds in range(1, 10):
            settings = Settings(max_rounds=rounds, tolerance=1e-5)
            ours, found = timed(partial(entailment.factorise, [vectors], None, settings, threads=1))
            reached = objective(found.codes[0], found.atoms[0])
            rows.append((f"mtplug, {rounds} round(s)", ours, f"{reached:.4f}", theirs / ours))
            if reached <= goal:
                break
    print_table(["Solver", "Seconds", "Mean objective", "Times SPAMS' speed"], rows)


def published_size(path: Path) -> None:
    """Two languages of 2,000 dimensions, each a noisy non-linear image of the given vectors."""
    base = entailment.standardise(np.load(path, mmap_mode="r")[:WORDS], 1)
    random, words, sides = np.random.default_rng(1), [f"w{n}" for n in range(len(base))], []
    for _ in range(2):
        noisy = base + random.standard_normal(base.shape, "f") / 40
        wide = noisy @ random.standard_normal((base.shape[1], 2000), "f")
        sides.append(Vectors(words, np.tanh(wide, out=wide)))
    # One link in five goes astray, so that some words are tied to several.
    others = np.where(random.random(len(words)) < 0.2, random.permutation(words), words)
    links = dict.fromkeys(zip(words, others.tolist(), strict=True), 1.0)
    seconds, model = timed(partial(entailment.train, *sides, links))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    print(f"{entailment.describe(model)}\n{seconds:.1f} s, {peak:.0f} MB at the peak\n")


def score(path: Path) -> None:
    model, random = entailment.load_model(path), np.random.default_rng(1)
    first, second = (
        [side.words[row] for row in random.integers(len(side), size=PAIRS).tolist()]
        for side in (model.source, model.target)
    )
    model.score(first[:1], second[:1])  # Compiles.
    seconds = {"Model.score": timed(partial(model.score, first, second))[0]}
    with tempfile.NamedTemporaryFile("w", encoding="utf-8") as pairs:
        print(*map("\t".join, zip(first, second, strict=True)), sep="\n", file=pairs, flush=True)
        command = [*MTPLUG, "entail", "score", path, pairs.name]
        seconds["mtplug entail score, with start-up"] = run_once(command).seconds
    rows = [(name, spent, PAIRS / spent / 1e6) for name, spent in seconds.items()]
    print_table(["A million random pairs", "Seconds", "Million pairs a second"], rows)


def annotate(path: Path, table: Path | None = None) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        output, table = Path(scratch) / "table.gz", table or large_table(Path(scratch), 5)
        both = [*MTPLUG, "annotate", table, "--entailment", path, "-o", output]
        commands = {
            PEER: awk_pipeline(table, Path(scratch) / "peer.gz"),
            "entailment and phrasal verbs": both,
        }
        run_once(both)  # Compiles.
        timings = compare(commands, runs=2)
    rows = [(name, *t, timings[PEER].seconds / t.seconds) for name, t in timings.items()]
    print_table([table.name, "Seconds", "Peak MB", "Times the pipeline's speed"], rows)


def main() -> None:
    jobs = {
        job.__name__.replace("_", "-"): job for job in (solver, published_size, score, annotate)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("files", type=Path, nargs="+")
    options = parser.parse_args()
    jobs[options.job](*options.files)


if __name__ == "__main__":
    main()
