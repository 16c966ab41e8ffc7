"""Time `mtplug annotate` beside pigz and awk, and beside ISA-L doing nothing else.

    python benchmarks/annotate.py [--table TABLE.gz] [--runs 3] [--keep FOLDER]

The large table is your own, or else five copies of phrase-table-fifth.gz whose source phrases each
start with a word of their copy's own. Needs pigz, bzip2, awk and GNU time.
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
    reader = "bzip2" if table.suffix == ".bz2" else "pigz"
    peer = PEER.replace("pigz", reader, 1)
    commands = {
        peer: awk_pipeline(table, theirs, f"{reader} -dc"),
        "mtplug annotate": [*MTPLUG, "annotate", table, "-o", ours],
    }
    if reader == "pigz":
        commands["ISA-L recompressing alone"] = [sys.executable, "-c", _RECOMPRESS, table, other]
    timings = compare(commands, runs)
    rows = [(name, *t, timings[peer].seconds / t.seconds) for name, t in timings.items()]
    print_table([table.name, "Seconds", "Peak MB", "Times the pipeline's speed"], rows)
    print(f"Size against the pipeline's: {ours.stat().st_size / theirs.stat().st_size:.3f}\n")


def as_bzip2(table: Path, folder: Path) -> Path:
    packed = folder / f"{table.stem}.bz2"
    if not packed.exists():
        run_once(f"pigz -dc {shlex.quote(str(table))} | bzip2 > {shlex.quote(str(packed))}")
    return packed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", type=Path, help="a large gzipped table")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="keep the made inputs here for the next run")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kept = options.keep or Path(scratch)
        first = run_once(["env", f"NUMBA_CACHE_DIR={scratch}", *MTPLUG, "demo"])
        run_once([*MTPLUG, "demo"])
        later = run_once([*MTPLUG, "demo"])
        print(f"Twelve rows: {first.seconds:.1f} s the first time, then {later.seconds:.2f} s.\n")
        large = options.table or large_table(kept, 5)
        for table in (large, real_table(), as_bzip2(real_table(), kept)):
            measure(table, Path(scratch), options.runs)


if __name__ == "__main__":
    main()
