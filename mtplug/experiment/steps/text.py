"""Preparing text. A text folder holds `text.src`, `text.tgt` and the target's bare `words`."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from mtplug.experiment.config import Text
from mtplug.io.reading import read_lines, read_parallel
from mtplug.io.writing import text_output
from mtplug.moses.tokens import split_tokens
from mtplug.support.errors import InputError
from mtplug.translation.system import LEMMA, WORD
from mtplug.translation.text.tokenising import Tokeniser
from mtplug.translation.text.truecasing import Truecaser, train_truecaser

SOURCE, TARGET, ALIGNMENT, WORDS = "text.src", "text.tgt", "text.align", "words.tgt"
# As in Moses' clean-corpus-n.perl.
_MAX_LENGTH_RATIO = 9
_BATCH_LINES = 20_000


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with text_output(path) as stream:
        stream.writelines(f"{line}\n" for line in lines)


def read_factor(path: Path, factor: int) -> Iterator[str]:
    """Yield the lines of a prepared text with one factor of each token."""
    for line in read_lines(path):
        yield " ".join(t.split("|")[factor] for t in split_tokens(line)) if "|" in line else line


def read_translated(path: Path, factored: bool) -> Iterator[str]:
    """Yield the lines with the factor that is aligned and translated: the lemma, or the word."""
    return read_factor(path, LEMMA if factored else WORD)


def _prepare_side(lines: Iterator[str], output: Path, settings: Text, *, english: bool) -> None:
    if not settings.tokenize:
        write_lines(output, (" ".join(split_tokens(line)) for line in lines))
        return
    language, xml = ("en", bool(settings.xml)) if english else (str(settings.language), False)
    batches = iter(lambda: list(islice(lines, _BATCH_LINES)), [])
    with Tokeniser(None, language, lowercase=settings.lowercase, xml=xml) as tokeniser:
        write_lines(output, (line for batch in batches for line in tokeniser.tokenise(batch)))


def _drop_unalignable(paths: list[Path], longest: int) -> None:
    """Drop the pairs with an empty or overlong side, or sides of very different lengths."""
    kept = total = 0
    with ExitStack() as stack:
        outputs = [stack.enter_context(text_output(path, editing=True)) for path in paths]
        for lines in read_parallel(*paths):
            total += 1
            short, long = sorted(line.count(" ") + 1 if line else 0 for line in lines[:2])
            if short > 0 and long <= min(longest, _MAX_LENGTH_RATIO * short):
                kept += 1
                for output, line in zip(outputs, lines, strict=True):
                    output.write(f"{line}\n")
    print(f"Kept {kept} of {total} sentence pairs.")
    if not kept:
        raise InputError("no training pair is usable", remedy="check train.max_sentence_length")


def prepare(
    folder: Path,
    source: Path,
    target: Path,
    settings: Text,
    alignment: Path | None = None,
    max_sentence_length: int | None = None,
    first_pairs: int | None = None,
) -> None:
    """Tokenise parallel text. Only training text, which has a length limit, loses lines."""
    paths = [folder / SOURCE, folder / TARGET]
    english, other = (islice(read_lines(side), first_pairs) for side in (source, target))
    with ThreadPoolExecutor() as pool:
        meanwhile = pool.submit(_prepare_side, other, paths[1], settings, english=False)
        _prepare_side(english, paths[0], settings, english=True)
        meanwhile.result()
    if alignment:
        paths.append(folder / ALIGNMENT)
        write_lines(folder / ALIGNMENT, islice(read_lines(alignment), first_pairs))
    if max_sentence_length:
        _drop_unalignable(paths, max_sentence_length)
    else:
        write_lines(folder / WORDS, read_factor(folder / TARGET, WORD))


def prepare_monolingual(folder: Path, target: Path, settings: Text) -> None:
    _prepare_side(read_lines(target), folder / TARGET, settings, english=False)


def learn_truecasers(folder: Path, text: Path, source: Path | None, target: Path | None) -> None:
    """Keep a truecaser under each side's name: the user's own, or one learnt from `text`."""
    for side, given in ((SOURCE, source), (TARGET, target)):
        if given:
            write_lines(folder / side, read_lines(given))
        else:
            train_truecaser(read_lines(text / side), folder / side)


def truecase(folder: Path, text: Path, truecasers: Path) -> None:
    for name, side in ((SOURCE, SOURCE), (TARGET, TARGET), (WORDS, TARGET)):
        if (text / name).exists():
            truecaser = Truecaser(truecasers / side)
            write_lines(folder / name, map(truecaser.truecase, read_lines(text / name)))
