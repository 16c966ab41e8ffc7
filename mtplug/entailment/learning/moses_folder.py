"""Finding the word-aligned text in the folder of a Moses training run."""

import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice, permutations
from pathlib import Path

from mtplug.io.reading import StrPath, read_blocks, read_lines
from mtplug.moses.alignment import AlignedPair, parse_links, read_aligned
from mtplug.support.errors import InputError

_PACKED = r"(?:\.(?:gz|bz2|xz|zst))"
_METHOD = r"(?:grow[\w-]*|intersect\w*|union|srctotgt|tgttosrc|berkeley|align)"
_ALIGNMENT = re.compile(rf"(?P<stem>.+)\.{_METHOD}{_PACKED}?")
_TEXT = re.compile(
    rf"(?P<stem>.+)(?!{_PACKED}$)\.(?!ini|vcb|snt|log|txt)(?P<language>[a-z]{{2,3}}){_PACKED}?"
)
_NUMBERED = re.compile(r"(?P<source>\w+)-(?P<target>\w+)-int-train\.snt")
_SAMPLE = 5000
_NAME_THE_FILES = "name the files with --source-text, --target-text and --alignment"


@dataclass(frozen=True)
class TrainingText:
    """Word-aligned text: its languages' suffixes, the files that hold it, and a way to read it."""

    languages: tuple[str, str]
    files: tuple[Path, ...]
    read: Callable[[], Iterator[AlignedPair]]


def _read_numbered(snt: Path, source: Path, target: Path, alignment: Path) -> Iterator[AlignedPair]:
    """Read GIZA's copy of the corpus: a count, the target and the source, in word numbers."""
    tables = [
        dict(row.split("\t")[:2] for row in read_lines(v) if "\t" in row) for v in (source, target)
    ]
    lines = read_lines(snt, label="Reading text")
    triples = zip(lines, lines, lines, read_lines(alignment), strict=False)
    for number, (_, target_line, source_line, points) in enumerate(triples, 1):
        try:
            words = [tables[0][token] for token in source_line.split()]
            translation = [tables[1][token] for token in target_line.split()]
        except KeyError as error:
            problem = f"word number {error} is in neither {source.name} nor {target.name}"
            raise InputError(problem, path=snt, line=3 * number, remedy=_NAME_THE_FILES) from error
        links = parse_links(points, len(words), len(translation), alignment, number)
        yield AlignedPair(words, translation, links)


def _count_lines(path: Path) -> int:
    return sum(block.count(b"\n") + (not block.endswith(b"\n")) for block in read_blocks(path))


def _candidates(files: list[Path], alignment: Path) -> Iterator[list[TrainingText]]:
    """Each corpus as long as the alignment, in both directions. GIZA's own copy comes first."""
    size = _count_lines(alignment)
    numbered, corpora = [], dict[Path, dict[str, Path]]()
    for file in files:
        if found := _NUMBERED.fullmatch(file.name):
            words = [file.with_name(f"{language}.vcb") for language in found.groups()]
            if all(map(Path.is_file, words)) and _count_lines(file) == 3 * size:
                read = partial(_read_numbered, file, words[0], words[1], alignment)
                numbered.append(TrainingText((found[1], found[2]), (file, *words, alignment), read))
        elif found := _TEXT.fullmatch(file.name):
            corpora.setdefault(file.with_name(found["stem"]), {})[found["language"]] = file
    # Of a factored model, aligned.0.* are the surface words, and GIZA may have seen only lemmas.
    surface = alignment.with_name(_ALIGNMENT.sub(r"\g<stem>.0", alignment.name))
    for stem in sorted(corpora, key=lambda stem: stem != surface):
        if numbered and stem != surface:
            break
        if len(corpora[stem]) < 2:
            continue
        sides = {name: f for name, f in corpora[stem].items() if _count_lines(f) == size}
        paths = {(e, f): (sides[e], sides[f], alignment) for e, f in permutations(sides, 2)}
        yield [
            TrainingText(pair, three, partial(read_aligned, *three, label="Reading text"))
            for pair, three in paths.items()
        ]
    yield numbered


def _fits(text: TrainingText) -> bool:
    try:
        return sum(1 for _ in islice(text.read(), _SAMPLE)) > 0
    except InputError:
        return False


def _files_in(root: Path) -> list[Path]:
    return sorted(
        f for depth in ("*", "*/*", "*/*/*") for f in root.glob(depth) if os.path.isfile(f)
    )


def find_training_text(folder: StrPath, source_language: str | None = None) -> TrainingText:
    """Find the alignment in train-model.perl's root or EMS's folder, and the text that it fits.

    The source is the side within whose sentences the first number of each point falls.
    """
    root = Path(folder)
    if not root.is_dir():
        raise InputError("there is no such folder", path=folder, remedy="check the path")
    files = _files_in(root)
    alignments = [file for file in files if _ALIGNMENT.fullmatch(file.name)]
    alignments = [file for file in alignments if file.name.startswith("aligned.")] or alignments
    if len(alignments) != 1:
        found = ", ".join(str(file.relative_to(root)) for file in alignments) or "none"
        problem = f"expected one alignment such as model/aligned.grow-diag-final-and, found {found}"
        raise InputError(problem, path=folder, remedy=_NAME_THE_FILES)
    if alignments[0].parent == root and root.resolve().name == "model":
        files, alignments = _files_in(root.resolve().parent), [root.resolve() / alignments[0].name]
    for directions in _candidates(files, alignments[0]):
        fitting = [t for t in directions if source_language in (None, t.languages[0]) and _fits(t)]
        if len(fitting) == 1:
            return fitting[0]
        if fitting:
            raise InputError(
                f"cannot tell whether {' or '.join(fitting[0].languages)} is the source language",
                path=folder,
                remedy="say which with --source-language",
            )
    named = f" with {source_language!r} as its source" if source_language else ""
    raise InputError(
        f"no text here fits {alignments[0].name}{named}: "
        "the line counts differ, or its points lie outside the sentences",
        path=folder,
        remedy=_NAME_THE_FILES,
    )
