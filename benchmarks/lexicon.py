"""The lexicon's quality, its proposals, and the speed of a build from a Wiktionary dump."""

import argparse
import importlib.util
import sys
import tempfile
from pathlib import Path

from harness import MTPLUG, compare, data_dir, print_table, run_once
from lexicon_dump import write_dumps, write_repeated
from lexicon_proposals import report_proposals
from lexicon_quality import report_quality

from mtplug.lexicon import load_lexicon

# wiktextract downloads NLTK's Brown corpus whenever it is imported. Here it must be installed.
WIKTEXTRACT = """
import os, sys, nltk
os.chdir(sys.argv[2])  # It leaves files in its working directory.
nltk.download = lambda *_, **__: True
from wikitextprocessor import Wtp
from wiktextract import WiktionaryConfig, parse_wiktionary
parse_wiktionary(Wtp(num_threads=2), sys.argv[1], WiktionaryConfig(), lambda word: None)
"""


def build(dump: Path, output: Path, *options: str | Path) -> list[str | Path]:
    return [*MTPLUG, "lexicon", "build", "--wiktionary", dump, *options, "-o", output]


def report_speed(folder: Path, runs: int) -> None:
    single, multi = folder / "single.xml.bz2", folder / "multi.xml.bz2"
    outputs = [folder / f"{number}.tsv" for number in range(3)]
    commands = {
        ("one stream", "bzcat"): ["bzcat", single],
        ("one stream", "mtplug"): build(single, outputs[0]),
        ("multistream", "bzcat"): ["bzcat", multi],
        ("multistream", "mtplug"): build(multi, outputs[1]),
        ("multistream", "--index"): build(multi, outputs[2], "--index", folder / "index.txt.bz2"),
    }
    timings = compare(commands, runs)
    rows = [
        (dump, tool, t.seconds, t.seconds / timings[dump, "bzcat"].seconds, round(t.megabytes))
        for (dump, tool), t in timings.items()
    ]
    print_table(["Dump", "Command", "Seconds", "Share of bzcat's time", "MB"], rows)
    lexicon = load_lexicon(outputs[0])
    if len({output.read_bytes() for output in outputs}) > 1:
        sys.exit("The three lexicons differ.")
    if not (lexicon.get("look forward to") and lexicon.get("get rid of")):
        sys.exit("An entry is missing.")
    print(f"All three builds wrote the same {len(lexicon)} entries.\n")


def report_memory(folder: Path) -> None:
    write_repeated(folder / "multi.xml.bz2", large := folder / "large.xml.bz2", 10)
    seconds, megabytes = run_once(build(large, folder / "large.tsv"))
    print(f"Ten times the multistream dump: {seconds:.1f} s, {megabytes:.0f} MB.\n")


def report_peer(folder: Path, python: str) -> None:
    if python == sys.executable and not importlib.util.find_spec("wiktextract"):
        print("wiktextract is not installed, so it was not timed.")
        return
    sample = data_dir() / "wiktionary" / "enwiktionary-2018-test-pages-articles.xml.bz2"
    commands = {
        "wiktextract": [python, "-c", WIKTEXTRACT, sample.resolve(), folder],
        "mtplug": build(sample, folder / "sample.tsv"),
    }
    rows = [(name, t.seconds, round(t.megabytes)) for name, t in compare(commands, 1).items()]
    print_table(["On the 1,394-page sample", "Seconds", "MB"], rows)


def main() -> None:
    parts = ["quality", "proposals", "speed", "memory", "peer"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--megabytes", type=int, default=300, help="of XML in the assembled dump")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep and reuse the dumps")
    parser.add_argument("--peer-python", default=sys.executable, help="one that has wiktextract")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = options.keep or Path(scratch)
        folder.mkdir(parents=True, exist_ok=True)
        if "quality" in options.only:
            report_quality()
        if "proposals" in options.only:
            report_proposals()
        if {"speed", "memory"} & {*options.only} and not (folder / "index.txt.bz2").exists():
            write_dumps(folder, options.megabytes * 10**6)
        if "speed" in options.only:
            report_speed(folder, options.runs)
        if "memory" in options.only:
            report_memory(folder)
        if "peer" in options.only:
            report_peer(folder, options.peer_python)


if __name__ == "__main__":
    main()
