"""The inputs of run.py, each made from the public data when a job first names it.

An input is a file or a folder inside tiny/, usual/ or large/. Its recipe runs in that place.
"""

import contextlib
import csv
import dataclasses
import os
import random
import re
import shlex
import shutil
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import cycle, dropwhile, groupby, islice
from pathlib import Path

from annotate import real_table
from harness import MTPLUG, data_dir, run_once
from lexicon_dump import FOOTER, HEADER, assemble, write_dumps, write_repeated
from scoring import lines_of, wrap, write_set

from mtplug.io.reading import read_lines, read_text
from mtplug.lexicon import Lexicon, load_lexicon
from mtplug.lexicon.storage import write_lexicon

SIZES = ("tiny", "usual", "large")
TABLE_ROWS, TEXT_LINES, SEGMENTS = 600_000, 5000, 2000
CONTEXT_LINES, TREEBANK_SENTENCES, MODEL_WORDS, WORD_PAIRS = 50, 1200, 5000, 10_000
DUMP_BYTES = 10_000_000
TRANSLATED_LINES = 500
LONG_RUN = 5000

# Recipes and jobs run in other folders.
for variable in {"MTPLUG_DATA", "MOSES_HOME"} & {*os.environ}:
    os.environ[variable] = os.environ[variable] and os.path.abspath(os.environ[variable])

Recipe = Callable[[Path, str], object]
Row = list[str]


def mtplug_command(arguments: str) -> str:
    return f"{shlex.join(MTPLUG)} {arguments}"


def amount(usual: int, size: str) -> int:
    return {"tiny": 10, "usual": usual, "large": 10 * usual}[size]


def write_lines(path: Path, lines: Iterable[str]) -> None:
    path.write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")


def head(name: str, usual: int) -> Recipe:
    def make(path: Path, size: str) -> None:
        write_lines(path, islice(read_lines(data_dir() / name), amount(usual, size)))

    return make


def shell(command: str) -> Recipe:
    def make(_path: Path, size: str) -> None:
        require(command.rpartition(" ")[0], size)  # The last word is the output.
        run_once(command)

    return make


def real_rows() -> Iterator[Row]:
    """The Europarl table from `be` on, so that even ten rows apply to ten lines of text."""
    lines = dropwhile(lambda line: not line.startswith("be |||"), read_lines(real_table()))
    return (line.split(" ||| ", 2) for line in lines)


def other_sources(language: str, change=lambda words: words) -> Iterator[Row]:
    """Real rows under phrases of another text. Lengths are kept, so the alignments stay valid."""
    text = read_text(data_dir() / f"parallel/mixed-en-bg/train.{language}.gz")
    words, rng = re.findall(r"\w+|[.,?!]", text.lower()), random.Random(1)
    for source, rows in groupby(real_rows(), lambda row: row[0]):
        start = rng.randrange(len(words) - 10)
        phrase = " ".join(change(words[start : start + source.count(" ") + 1]))
        yield from ([phrase, *row[1:]] for row in rows)


def factored() -> Iterator[Row]:
    """Lemmas and tags are guessed from the lexicon."""
    entries = load_lexicon().entries
    factors = {form: f"{entry.words[0]}|VB" for entry in entries for form in entry.forms}
    factors |= {word: f"{word}|RP" for word in ("up", "down", "out", "off", "back", "away")}
    return other_sources("en", lambda words: [f"{w}|{factors.get(w, f'{w}|NN')}" for w in words])


def hierarchical() -> Iterator[Row]:
    for source, target, rest in other_sources("en"):
        words = source.split()
        if len(words) > 2:
            words[1] = "[X][X]"
            scores, _, counts = rest.split(" ||| ", 2)
            rest = f"{scores} ||| 1-{len(target.split())} ||| {counts}"
            target += " [X][X]"
        yield [f"{' '.join(words)} [X]", f"{target} [X]", rest]


def long_runs() -> Iterator[Row]:
    """Each source phrase has five words, the most that an alignment can point to."""
    sources = (row[0] for row in other_sources("en") if row[0].count(" ") == 4)
    rows = real_rows()
    for source, _ in groupby(sources):
        yield from ([source, *row[1:]] for row in islice(rows, LONG_RUN))


def dense() -> Iterator[Row]:
    entries, rng = load_lexicon().entries, random.Random(1)

    def with_verb(words: list[str]) -> list[str]:
        entry, gap = rng.choice(entries), rng.randrange(3)
        return [rng.choice(entry.forms), *words[2:][:gap], *entry.words[1:], *words[2 + gap :]]

    return other_sources("en", with_verb)


def compressed(write: Recipe) -> Recipe:
    """A large table is the usual one's stream, ten times over."""

    def make(path: Path, size: str) -> None:
        if size != "large":
            write(path, size)
            return
        require(path.name, "usual")
        run_once(f"cat {f'../usual/{path} ' * 10}> {path}")

    return make


def table(rows: Callable[[], Iterator[Row]]) -> Recipe:
    def write(path: Path, size: str) -> None:
        lines = map(" ||| ".join, islice(rows(), amount(TABLE_ROWS, size)))
        write_lines(path.with_suffix(""), sorted(lines))
        run_once(["pigz", "-4f", path.with_suffix("")])

    return compressed(write)


def moses_model(folder: Path, size: str) -> None:
    require("europarl.gz", size)
    folder.mkdir()
    feature = f"PhraseDictionaryMemory name=TM0 num-features=4 path={Path('europarl.gz').resolve()}"
    lines = ["[input-factors]", "0", "[mapping]", "0 T 0", "[feature]"]
    lines += [f"{feature} input-factor=0 output-factor=0", "[weight]", "TM0= 0.2 0.2 0.2 0.2"]
    write_lines(folder / "moses.ini", lines)


def treebank(path: Path, size: str) -> None:
    sentences = read_text(data_dir() / "pv-gold/en_ewt-ud-train.conllu.gz").strip().split("\n\n")
    random.Random(1).shuffle(sentences)
    if size == "tiny":
        sentences = [sentence for sentence in sentences if "compound:prt" in sentence]
    write_lines(path, (f"{one}\n" for one in sentences[: amount(TREEBANK_SENTENCES, size)]))


def dump(folder: Path, size: str) -> None:
    folder.mkdir()
    if size == "tiny":
        page = next(page for title, page in assemble(1) if title == "look forward to")
        (folder / "multi.xml").write_bytes(HEADER + page.encode() + FOOTER)
        run_once(["bzip2", "-f", folder / "multi.xml"])
    elif size == "usual":
        write_dumps(folder, DUMP_BYTES)
    else:
        require(folder.name, "usual")
        write_repeated(Path("../usual", folder, "multi.xml.bz2"), folder / "multi.xml.bz2", 10)


def lexicon(path: Path, size: str) -> None:
    """The usual lexicon is the shipped one, and the large one adds a word to each lemma."""
    shipped = load_lexicon().entries
    copies = (
        dataclasses.replace(entry, lemma=entry.lemma + ending)
        for ending in ("", *(f" {letter}x" for letter in "abcdefghi"))
        for entry in shipped
    )
    with open(path, "w", encoding="utf-8") as stream:
        write_lexicon(stream, Lexicon(islice(copies, amount(len(shipped), size))))


def test_set(folder: Path, size: str) -> None:
    """Shuffled, since the corpus runs from genre to genre."""
    sides = (lines_of(f"parallel/mixed-en-bg/train.{side}.gz") for side in ("en", "bg"))
    pairs = list(zip(*sides, strict=True))
    random.Random(1).shuffle(pairs)
    english, bulgarian = zip(*pairs[: amount(SEGMENTS, size)], strict=True)
    folder.mkdir()
    write_lines(folder / "source", english)
    write_set(folder, bulgarian)
    for name, tag in (("source", "srcset"), ("reference", "refset"), ("first", "tstset")):
        wrap(folder / name, tag)


def judged_sheets(folder: Path, size: str) -> None:
    folder.mkdir()
    shell(mtplug_command(f"{JUDGE_EXPORT} -o {folder}/blank.csv"))(folder, size)
    with open(folder / "blank.csv", encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    rng, column = random.Random(1), header.index("judgement")
    for judge in ("first", "second"):
        for row in rows:
            row[column] = rng.choice(["good", "acceptable", "incorrect"])
        with open(folder / f"{judge}.csv", "w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([header, *rows])


def word_pairs(columns: Callable[[str, str, str], list[str]]) -> Recipe:
    """Random words of the entailment model, with the labels True and False in turn."""

    def make(path: Path, size: str) -> None:
        require("codes.en codes.fr", size)
        rng, sides = random.Random(1), []
        for name in ("codes.en", "codes.fr"):
            words = [line.partition("\t")[0] for line in read_lines(name)]
            sides.append(rng.choices([*filter(str.strip, words)], k=amount(WORD_PAIRS, size)))
        write_lines(path, map("\t".join, map(columns, *sides, cycle(["True", "False"]))))

    return make


_PLAN = """
runs = 1
text = { tokenize = false }
train = { source = "text.en", target = "text.fr", alignment = "text.align" }
tune = { source = "input.en", target = "input.fr", baseline_iterations = 0, iterations = 2 }
test = { source = "input.en", target = "input.fr" }
"""


def trained(path: Path, size: str) -> None:
    """An experiment's folder. Only its speed matters, so it is tuned on its training text."""
    require(f"{CORPUS} input.en input.fr", size)
    Path("plan.toml").write_text(_PLAN)
    run_once(mtplug_command(f"experiment plan.toml -o {path}"))


CORPUS = "text.en text.fr text.align"
JUDGE_EXPORT = "judge export set/first set/second -r set/reference -s set/source"
RECIPES: dict[str, Recipe] = {
    "europarl.gz": table(real_rows),
    "plain.gz": table(partial(other_sources, "en")),
    "cyrillic.gz": table(partial(other_sources, "bg")),
    "factored.gz": table(factored),
    "hierarchical.gz": table(hierarchical),
    "runs.gz": table(long_runs),
    "dense.gz": table(dense),
    "plain.bz2": compressed(
        shell(f"pigz -dc plain.gz | sed -n 1,{TABLE_ROWS // 5}p | bzip2 > plain.bz2")
    ),
    "plain.xz": compressed(shell("pigz -dc plain.gz | xz -1 -T0 > plain.xz")),
    "plain.zst": compressed(shell("pigz -dc plain.gz | zstd > plain.zst")),
    "moses": moses_model,
    "text.en": head("parallel/europarl-en-fr/train.en.gz", TEXT_LINES),
    "text.fr": head("parallel/europarl-en-fr/train.fr.gz", TEXT_LINES),
    "text.align": head("parallel/europarl-en-fr/train.align.gz", TEXT_LINES),
    "input.en": head("parallel/europarl-en-fr/train.en.gz", CONTEXT_LINES),
    "input.fr": head("parallel/europarl-en-fr/train.fr.gz", CONTEXT_LINES),
    "unseen.en": head("parallel/tatoeba-en-fr/train.en.gz", TRANSLATED_LINES),
    "trained": trained,
    "system": shell(mtplug_command("export trained --setup dynamic-4 -o system")),
    "joined.en": shell(mtplug_command("text join text.en -o joined.en")),
    "context.model": shell(mtplug_command(f"context {CORPUS} -o context.model")),
    "treebank.conllu": treebank,
    "dump": dump,
    "lexicon.tsv": lexicon,
    "edited.tsv": shell("awk 'NR % 10' lexicon.tsv > edited.tsv"),
    "set": test_set,
    "sheets": judged_sheets,
    "codes.en": head("entailment/bisparse_en.txt.gz", MODEL_WORDS),
    "codes.fr": head("entailment/bisparse_fr.txt.gz", MODEL_WORDS),
    "entail.model": shell(mtplug_command("entail import codes.en codes.fr -o entail.model")),
    "pairs.tsv": word_pairs(lambda english, french, label: [english, french, label]),
    "votes.tsv": word_pairs(lambda english, french, label: [english, french, *[label] * 5]),
    "dictionary.tsv": word_pairs(lambda english, french, _: [french, english]),
}


def require(command: str, size: str) -> None:
    """Make the inputs that a command names, as NAME, NAME/FILE or ../SIZE/NAME."""
    for own_size, name in re.findall(r"(?:\.\./(\w+)/)?([^\s/]+)\S*", command):
        folder = Path("..", own_size or size)
        if name in RECIPES and not (done := folder / f".{name}.done").exists():
            with contextlib.chdir(folder):
                shutil.rmtree(name, ignore_errors=True)  # What an interrupted run left.
                RECIPES[name](Path(name), folder.name)
            done.touch()
