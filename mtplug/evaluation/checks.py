"""Input that can be read and scored, but whose score would mislead."""

import math
import re
import unicodedata
from collections.abc import Callable, Collection, Iterator

import numpy as np

from mtplug.evaluation.inputs.streams import Stream
from mtplug.evaluation.inputs.testset import TestSet
from mtplug.evaluation.metrics.conventions import Convention
from mtplug.evaluation.metrics.formulas import BLEU_ORDERS
from mtplug.evaluation.metrics.tokenizers import fitting_tokenizer
from mtplug.support.arrays import Doubles
from mtplug.support.errors import InputError

# The marks of subword-nmt, SentencePiece, OpenNMT, byte-level BPE and WordPiece.
_SUBWORD_MARK = re.compile(r"@@(?<=\S@@)(?= |$)|▁|￭|Ġ(?<= Ġ)(?=\S+ Ġ)|##(?<=\w ##)(?=\w)")
_SUBWORD_SHARE = 0.02
# What Moses adds to its output on request: factors, as in `chat|NN`, and spans, as in `|0-1|`.
_MOSES_MARK = re.compile(r"\|\w")

# The lengths of sentences and of their translations correlate at about 0.9, and those of
# unrelated sentences at about 0. That shows only in enough lines whose lengths vary.
_LEAST_CORRELATION = 0.35
_LEAST_LINES = 30
_LEAST_LOG_DEVIATION = 0.25
_STRETCH_LINES = 100


def _share(stream: Stream, holds: Callable[[str], object]) -> float:
    sample = stream.sample()
    return len(list(filter(holds, sample))) / len(sample)


def text_notes(test_set: TestSet, convention: Convention, metrics: Collection[str]) -> list[str]:
    """Sentences to print under the scores, about how the texts are written."""
    return [*_accent_notes(test_set), *_token_notes(test_set, convention, metrics)]


def _token_notes(
    test_set: TestSet, convention: Convention, metrics: Collection[str]
) -> Iterator[str]:
    for stream in filter(None, (*test_set.outputs, *test_set.references, test_set.source)):
        if _share(stream, _SUBWORD_MARK.search) > _SUBWORD_SHARE:
            mark = next(filter(None, map(_SUBWORD_MARK.search, stream.sample())))[0]
            yield (
                f"{stream.label} has subword marks ({mark}), so these scores count pieces of "
                "words and compare with no others: join the pieces, and score again."
            )
            return
    for stream in (*test_set.outputs, *test_set.references):
        if _share(stream, _MOSES_MARK.search) > 0.5:
            yield f"{stream.label} has Moses' factors or phrase spans (|): score the words alone."
            return
    # Tokenising again splits `&apos;` in three, and so counts one match several times.
    spaced = max(_share(one, lambda line: line.rstrip().endswith(" .")) for one in test_set.outputs)
    if convention.like is None and convention.tokenize == "13a" and spaced > 0.5:
        yield "The output looks tokenised: detokenise it, or use --tokenize none."
    reference = test_set.references[0]
    if (fitting := fitting_tokenizer(reference.sample())) != "13a":
        if convention.tokenize in ("13a", "intl", "none"):
            yield f"Unless this text is split into words, score it with --tokenize {fitting}."
        if "ter" in metrics or "chrf++" in metrics:
            yield "TER and chrF++ find words by their blanks: split this text into words first."
    elif all(len(convention.tokenizer(line)) < BLEU_ORDERS for line in reference.lines):
        yield f"No reference has the {BLEU_ORDERS} tokens that BLEU needs, so go by chrF."


def _accent_notes(test_set: TestSet) -> Iterator[str]:
    shares = {
        stream.label: _share(stream, lambda line: not unicodedata.is_normalized("NFC", line))
        for stream in (*test_set.references, *test_set.outputs)
    }
    if max(shares.values()) > 0.1 + 2 * min(shares.values()):
        yield (
            f"Accents in {max(shares, key=shares.__getitem__)} are separate characters, which do "
            "not match composed ones: normalise every file to NFC."
        )


def _unrelated(lengths: Doubles) -> bool:
    """Whether two rows of sentence lengths show that the sentences are not translations."""
    logs = np.log(lengths[:, lengths.all(axis=0)])
    if logs.shape[1] < _LEAST_LINES or logs.std(axis=1).min() < _LEAST_LOG_DEVIATION:
        return False
    return bool(np.corrcoef(logs)[0, 1] < _LEAST_CORRELATION)


def check_source(source: Stream, reference: Stream) -> list[str]:
    """Refuse a source that the reference does not translate, and note a stretch that looks so."""
    lengths = np.array([[len(line) for line in one.lines] for one in (source, reference)], float)
    if _unrelated(lengths):
        raise InputError(
            f"this source does not fit {reference.label}: the lengths of their lines are unrelated",
            path=source.origin,
            remedy="give the source of this test set, with its lines in the same order",
        )
    if source.lines == reference.lines:
        return ["The source is the same text as the reference, so the PV figures mean nothing."]
    start = 0
    for stretch in np.array_split(lengths, math.ceil(len(source.lines) / _STRETCH_LINES), axis=1):
        stop = start + stretch.shape[1]
        if _unrelated(stretch):
            return [
                f"The source does not seem to fit the reference in lines {start + 1:,} to "
                f"{stop:,}: check that no line was lost or added there or just before."
            ]
        start = stop
    return []
