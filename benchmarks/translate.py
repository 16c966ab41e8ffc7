"""Time `mtplug translate` beside Moses on a baseline that is filtered and binarised already.

    python benchmarks/translate.py TEXT BASELINE [SYSTEM...] [--lines 50]

TEXT is prepared English. BASELINE and each SYSTEM are exported from one experiment that used
moses2. Needs MOSES_HOME and Linux.
"""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from itertools import pairwise
from pathlib import Path

from harness import MTPLUG, print_table

from mtplug.io.reading import read_lines
from mtplug.moses.config.ini import MosesConfig
from mtplug.moses.config.paths import make_absolute
from mtplug.support.threads import available_cores
from mtplug.translation.engine.decoder import Decoder, moses_file
from mtplug.translation.engine.engine import Engine
from mtplug.translation.engine.probing import BINARISER, binarise
from mtplug.translation.engine.rows import INPUT
from mtplug.translation.system import INI


def ready_moses(system: Path, text: Path, folder: Path) -> list[str | Path]:
    """The command that decodes the text from a probing table made for it beforehand."""
    with Engine(system) as engine:
        engine.write_batch(read_lines(text), folder)
        decoder = Decoder(engine.program(), engine.system.pop_limit)
    config = MosesConfig.read(folder / INI)
    make_absolute(config)
    binarise(config, folder, moses_file(None, BINARISER))
    (folder / INI).write_bytes(bytes(config))
    options = ["-threads", str(available_cores()), "-i", folder / INPUT, *decoder.search_options]
    return [decoder.program, "-f", folder / INI, *options]


def seconds(command: list[str | Path]) -> tuple[float, float]:
    """Wall time, and the processor time of the command and all that it starts."""
    start, before = time.perf_counter(), sum(os.times()[2:4])
    subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - start, sum(os.times()[2:4]) - before


def converse(system: Path, lines: list[str]) -> tuple[float, float, float]:
    """Seconds to the first answer, the median for later ones, and our own peak memory in MB."""
    times = [time.perf_counter()]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "bufsize": 1}
    with subprocess.Popen([*MTPLUG, "translate", system], **pipes) as process:
        for line in lines:
            process.stdin.write(f"{line}\n")
            process.stdout.readline()
            times.append(time.perf_counter())
        peak = re.search(r"VmHWM:\s*(\d+)", Path(f"/proc/{process.pid}/status").read_text())
    first, *later = (end - start for start, end in pairwise(times))
    return first, statistics.median(later), int(peak[1]) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", type=Path)
    parser.add_argument("systems", type=Path, nargs="+")
    parser.add_argument("--lines", type=int, default=50, help="lines to send one at a time")
    options = parser.parse_args()
    lines, rows = list(read_lines(options.text)), []
    with tempfile.TemporaryDirectory() as scratch:
        peer = seconds(ready_moses(options.systems[0], options.text, Path(scratch)))
    for system in options.systems:
        ours = seconds([*MTPLUG, "translate", system, options.text])
        shares = (f"{theirs / own:.0%}" for theirs, own in zip(peer, ours, strict=True))
        rows.append([system.name, *converse(system, lines[: options.lines]), *shares])
    print(f"Moses took {peer[0]:.1f} s for {len(lines)} lines, {peer[1]:.1f} s by processor time.")
    header = ["System", "First line, s", "Later lines, s", "MB", "Batch speed", "By processor time"]
    print_table(header, rows)


if __name__ == "__main__":
    main()
