"""Input that every scorer accepts, but whose score is likely to mislead."""

import unicodedata
from collections.abc import Callable, Iterator

from mtplug.evaluation.inputs.streams import Stream
from mtplug.evaluation.inputs.testset import TestSet
from mtplug.evaluation.metrics.conventions import Convention

_SAMPLE_LINES = 500


def _share(stream: Stream, holds: Callable[[str], bool]) -> float:
    sample = stream.lines[:_SAMPLE_LINES]
    return sum(map(holds, sample)) / len(sample)


def _is_decomposed(line: str) -> bool:
    return not unicodedata.is_normalized("NFC", line)


def cautions(test_set: TestSet, convention: Convention) -> Iterator[str]:
    """Sentences to print under the scores."""
    # Tokenising again splits `&apos;` in three, and so counts one match several times.
    spaced = _share(test_set.outputs[0], lambda line: line.rstrip().endswith(" ."))
    if convention.like is None and convention.tokenize == "13a" and spaced > 0.5:
        yield "The output looks tokenised: detokenise it, or use --tokenize none."
    streams = [*test_set.references, *test_set.outputs]
    shares = {stream.label: _share(stream, _is_decomposed) for stream in streams}
    if max(shares.values()) > 0.1 + 2 * min(shares.values()):
        yield (
            f"Accents in {max(shares, key=shares.__getitem__)} are separate characters, which do "
            "not match composed ones: normalise every file to NFC."
        )
