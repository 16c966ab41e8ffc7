"""Turning what Moses printed for a batch into its translations."""

import re
from collections.abc import Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import NamedTuple

from mtplug.moses.tokens import split_tokens
from mtplug.translation.engine.decoder import Answer
from mtplug.translation.engine.sentences import Sentence

_POINTS = "alignments"
_SEGMENT = re.compile(r"\|(\d+)-(\d+)\|")


class Phrase(NamedTuple):
    """Some target words, and the places of the source words that they translate."""

    words: list[str]
    source: Sequence[int]


class LostSentenceError(Exception):
    """Moses gave no translation of the batch's sentence with this index."""

    def __init__(self, index: int, reason: str) -> None:
        super().__init__(reason)
        self.index = index


def trace_options(chart: bool) -> list[str]:
    """Make Moses say where its words come from. A chart has word alignments, but no segments."""
    return ["-alignment-output-file", _POINTS] if chart else ["-report-segmentation"]


def _aligned_words(line: str, points: str) -> list[Phrase]:
    sources: dict[int, list[int]] = {}
    for point in points.split():
        source, target = (int(place) - 1 for place in point.split("-"))  # Both sides count <s>.
        sources.setdefault(target, []).append(source)
    return [Phrase([word], sources.get(at, ())) for at, word in enumerate(split_tokens(line))]


def _segments(line: str) -> list[Phrase]:
    *pieces, rest = _SEGMENT.split(line)
    phrases = [
        Phrase(split_tokens(words), range(int(first), int(last) + 1))
        for words, first, last in zip(pieces[::3], pieces[1::3], pieces[2::3], strict=True)
    ]
    return phrases + ([Phrase(split_tokens(rest), ())] if rest.strip() else [])


def read_answer(answer: Answer, sentences: Sequence[Sentence], folder: Path) -> list[list[Phrase]]:
    """The phrases of each sentence's translation, in the target's order."""
    *lines, _unfinished = answer.output.decode(errors="replace").split("\n")
    if (folder / _POINTS).exists():
        points = chain((folder / _POINTS).read_text().split("\n"), repeat(""))
        translations = list(map(_aligned_words, lines, points))
    else:
        translations = list(map(_segments, lines))
    if answer.failure:
        raise LostSentenceError(min(len(lines), len(sentences) - 1), answer.failure)
    if len(lines) != len(sentences):
        # The first translation that does not fit its sentence shows where a line went astray.
        misfits = (
            index
            for index, (phrases, sentence) in enumerate(zip(translations, sentences, strict=False))
            if sum(len(phrase.source) for phrase in phrases) != len(sentence.words)
        )
        index = next(misfits, min(len(lines), len(sentences) - 1))
        raise LostSentenceError(index, f"it gave {len(lines)} lines for {len(sentences)}")
    if [] in translations:
        raise LostSentenceError(translations.index([]), "it gave an empty line")
    return translations
