"""Preparing text. A text folder holds `text.src`, `text.tgt` and the target's bare `words`."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from mtplug.experiment.config import Text
from mtplug.experiment.programs import NORMALIZER, TOKENIZER, moses, run
from mtplug.io.reading import read_lines, read_parallel
from mtplug.io.writing import text_output
from mtplug.moses.tokens import Factors, split_tokens
from mtplug.support.errors import InputError

SOURCE, TARGET, ALIGNMENT, WORDS = "text.src", "text.tgt", "text.align", "words.tgt"
WORD, LEMMA, POS = 0, 1, 2
# As in Moses' clean-corpus-n.perl.
_MAX_LENGTH_RATIO = 9


def factors_of(factored: bool) -> Factors:
    return Factors(WORD, LEMMA, POS) if factored else Factors()


def write_lines(path: Path, lines: Iterable[str]) -> None:
    with text_output(path) as stream:
        stream.writelines(f"{line}\n" for line in lines)


def read_factor(path: Path, factor: int) -> Iterator[str]:
    """Yield the lines of a prepared text with one factor of each token."""
    for line in read_lines(path):
        yield " ".join(token.split("|")[factor] for token in split_tokens(line))


def read_translated(path: Path, factored: bool) -> Iterator[str]:
    """Yield the lines with the factor that is aligned and translated: the lemma, or the word."""
    return read_factor(path, LEMMA if factored else WORD)


def _prepare_side(lines: Iterable[str], output: Path, settings: Text, language: str | None) -> None:
    if settings.tokenize:
        raw, normal = output.with_suffix(".raw"), output.with_suffix(".normal")
        write_lines(raw, lines)
        run("perl", moses(NORMALIZER), "-l", language, stdin=raw, stdout=normal)
        run("perl", moses(TOKENIZER), "-q", "-l", language, stdin=normal, stdout=output)
        raw.unlink()
        normal.unlink()
        lines = map(str.lower, read_lines(output)) if settings.lowercase else read_lines(output)
    write_lines(output, (" ".join(split_tokens(line)) for line in lines))


def _drop_unalignable(paths: list[Path], longest: int) -> None:
    """Drop the pairs with an empty or overlong side, or sides of very different lengths."""
    kept = total = 0
    with ExitStack() as stack:
        outputs = [stack.enter_context(text_output(path)) for path in paths]
        for lines in read_parallel(*paths):
            total += 1
            short, long = sorted(len(split_tokens(line)) for line in lines[:2])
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
    _prepare_side(islice(read_lines(source), first_pairs), paths[0], settings, "en")
    _prepare_side(islice(read_lines(target), first_pairs), paths[1], settings, settings.language)
    if alignment:
        paths.append(folder / ALIGNMENT)
        write_lines(folder / ALIGNMENT, islice(read_lines(alignment), first_pairs))
    if max_sentence_length:
        _drop_unalignable(paths, max_sentence_length)
    else:
        write_lines(folder / WORDS, read_factor(folder / TARGET, WORD))


def prepare_monolingual(folder: Path, target: Path, settings: Text) -> None:
    _prepare_side(read_lines(target), folder / TARGET, settings, settings.language)
