"""Time `mtplug annotate`, gzip to gzip, beside pigz and awk and beside ISA-L doing nothing else.

    python benchmarks/annotate.py [--parts 5] [--runs 3] [--keep FOLDER]

The table is `--parts` copies of phrase-table-fifth.gz. Each copy's source phrases start with a word
of its own, so that none repeats from one part to the next. Needs pigz, awk and GNU time.
"""

import argparse
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from harness import MTPLUG, compare, data_dir, print_table, run_once

PEER = "pigz, awk appending constants, pigz -1"
_RECOMPRESS = """
import shutil, sys
from isal import igzip_threaded as gz
with gz.open(sys.argv[1]) as source, gz.open(sys.argv[2], "wb", 1, threads=-1) as target:
    shutil.copyfileobj(source, target, 1 << 20)
"""


def real_table() -> Path:
    return data_dir() / "parallel/europarl-en-fr/phrase-table-fifth.gz"


def large_table(folder: Path, parts: int) -> Path:
    table = folder / f"table-{parts}.gz"
    if not table.exists():
        part = f"pigz -dc {shlex.quote(str(real_table()))} | sed 's/^/p'$n' /'"
        run_once(f"for n in $(seq {parts}); do {part}; done | pigz -4 > {shlex.quote(str(table))}")
    return table


def awk_pipeline(table: Path, output: Path, read: str = "pigz -dc", write: str = "pigz -1") -> str:
    awk = shutil.which("mawk") or "awk"  # Three times as fast as gawk at this.
    append = awk + """ -F ' [|][|][|] ' -v 'OFS= ||| ' '{ $3 = $3 " 1 1 1 1"; print }'"""
    source, target = shlex.quote(str(table)), shlex.quote(str(output))
    return f"{read} {source} | LC_ALL=C {append} | {write} > {target}"


def measure(table: Path, folder: Path, runs: int) -> None:
    ours, theirs, other = (folder / f"{name}.gz" for name in ("ours", "theirs", "other"))
    annotate = [*MTPLUG, "annotate", table, "-o"]
    commands = {
        PEER: awk_pipeline(table, theirs),
        "ISA-L recompressing, nothing else": [sys.executable, "-c", _RECOMPRESS, table, other],
        "mtplug annotate": [*annotate, ours],
        "mtplug annotate --threads 1": [*annotate, other, "--threads", "1"],
    }
    timings = compare(commands, runs)
    rows = [(name, *t, timings[PEER].seconds / t.seconds) for name, t in timings.items()]
    print_table([table.name, "Seconds", "Peak MB", "Times the pipeline's speed"], rows)
    print(
        f"Output size against the pipeline's: {ours.stat().st_size / theirs.stat().st_size:.3f}\n"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", type=int, default=5)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="keep the large table here for the next run")
    options = parser.parse_args()
    run_once([*MTPLUG, "demo"])  # Compiles.
    with tempfile.TemporaryDirectory() as scratch:
        for table in (large_table(options.keep or Path(scratch), options.parts), real_table()):
            measure(table, Path(scratch), options.runs)


if __name__ == "__main__":
    main()
