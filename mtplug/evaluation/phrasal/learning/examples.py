"""The sentence pairs that the measure learns from: references, training text and a dictionary."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.inputs.reading import StreamReader
from mtplug.evaluation.inputs.streams import Stream, Text, align
from mtplug.evaluation.metrics.numbering import TokenNumbers
from mtplug.evaluation.phrasal.learning.aligner import pair_keys
from mtplug.evaluation.phrasal.source import (
    Source,
    english_stem,
    positions,
    require_english,
    sample,
)
from mtplug.evaluation.phrasal.words import target_tokens
from mtplug.io.reading import StrPath
from mtplug.lexicon.entry import without_placeholders
from mtplug.lexicon.sources.dictionaries import dictionary_rows
from mtplug.moses.tokens import is_word
from mtplug.support.arrays import Ints
from mtplug.support.errors import InputError
from mtplug.support.segments import Segments, range_places
from mtplug.tagging import PhrasalVerb

# The aligner's work grows with the product of a pair's lengths. This bounds its sum.
TRAINING_CELLS = 10_000_000
_OTHER_REFERENCE_CELLS = 2_000_000
_STEM_LENGTH, _ENOUGH_EXAMPLES = 5, 25
# Examples of the test set's phrasal verbs are taken this many times as readily as other words'.
_VERB_PREFERENCE = 10
_FURTHEST_PARTICLE = 5
_ENOUGH_WORDS, _COMMON_WORDS, _LEAST_SHARED_WORDS = 300, 30, 3
# A dictionary's word for a phrasal verb is trusted as if it had been seen this often.
_USES_AN_ENTRY, _LOANWORDS = 4, 2


class Example(NamedTuple):
    """English stems and a line that translates them."""

    english: list[str]
    translation: str
    pvs: Sequence[PhrasalVerb] = ()
    # The English stems that show in which sense a phrasal verb is used.
    context: Sequence[str] = ()


def _examples(source: Source, segments: Sequence[int], lines: Sequence[str]) -> Iterator[Example]:
    for segment in segments:
        pvs = source.pvs.get(segment, ())
        stems = source.stems(segment)
        inside = {at for pv in pvs for at in positions(pv)}
        context = [stem for at, stem in enumerate(stems) if at not in inside] if pvs else []
        yield Example(stems, lines[segment], pvs, context)


def reference_examples(source: Source, references: Sequence[Stream]) -> Iterator[Example]:
    """Every segment that has a phrasal verb, and a bounded share of the rest."""
    others = [segment for segment in range(len(source.lines)) if segment not in source.pvs]
    cells = np.cumsum([len(source.words(segment)) ** 2 * len(references) for segment in others])
    segments = [*source.pvs, *others[: np.searchsorted(cells, _OTHER_REFERENCE_CELLS)]]
    for reference in references:
        # With the test sentence as a context, the measure would choose senses as a system does.
        yield from (
            one._replace(context=()) for one in _examples(source, segments, reference.lines)
        )


def training_examples(
    test: Source, reference: Stream, training_text: tuple[Text, Text]
) -> Iterator[Example]:
    """A bounded share of the text, with some examples of every word before many of any."""
    reader = StreamReader()
    english = reader.read(training_text[0], "source", "the training source")[0]
    foreign = align(reader.read(training_text[1], "reference", "the training target")[0], english)
    require_english(english)
    _require_same_language(foreign, reference)
    chosen = _most_instructive(english.lines, foreign.lines, test.lemmas).tolist()
    source = Source([english.lines[row] for row in chosen], test.tagger)
    return _examples(source, range(len(chosen)), [foreign.lines[row] for row in chosen])


def _require_same_language(training: Stream, reference: Stream) -> None:
    """Any two texts of one language share many of their commonest words."""
    counts = [Counter(filter(is_word, target_tokens(sample(one)))) for one in (training, reference)]
    ours, theirs = (dict(count.most_common(_COMMON_WORDS)).keys() for count in counts)
    if min(map(len, counts)) > _ENOUGH_WORDS and len(ours & theirs) < _LEAST_SHARED_WORDS:
        raise InputError(
            f"this is not in the language of {reference.label}: their commonest words differ",
            path=training.origin,
            remedy="give training text from English into that language",
        )


def _most_instructive(english: list[str], foreign: list[str], lemmas: Collection[str]) -> Ints:
    """A pair's turn is the number of shorter pairs that have its rarest word."""
    stems = TokenNumbers(lambda word: list(map(english_stem, target_tokens(word)[:1] or "-")))
    starts = TokenNumbers(lambda word: [token[:_STEM_LENGTH] for token in target_tokens(word)])
    ours, theirs = stems.encode(map(str.split, english)), starts.encode(map(str.split, foreign))
    cells = (ours.lengths + 1) * theirs.lengths
    turns = np.full(len(cells), np.inf)
    rows = np.repeat(np.arange(len(cells)), theirs.lengths)
    np.minimum.at(turns, rows, _ranks(theirs.tokens, cells[rows]))
    rows, verbs = _likely_uses(ours, stems.numbers, lemmas)
    np.minimum.at(turns, rows, _ranks(verbs, cells[rows]) / _VERB_PREFERENCE)
    order = np.argsort((turns + 1) * np.sqrt(cells + 1), kind="stable")
    order = order[turns[order] < _ENOUGH_EXAMPLES]
    return np.sort(order[np.cumsum(cells[order]) <= TRAINING_CELLS])


def _ranks(kinds: NDArray[np.integer], costs: Ints) -> Ints:
    """For each item, how many of its kind come before it in the order of rising cost."""
    order = np.argsort(pair_keys(kinds, costs.clip(max=TRAINING_CELLS)), kind="stable")
    counts = np.bincount(kinds)
    ranks = np.empty(len(kinds), np.int64)
    ranks[order] = range_places(np.zeros_like(counts), counts)
    return ranks


def _likely_uses(
    text: Segments, numbers: dict[str, int], lemmas: Collection[str]
) -> tuple[Ints, Ints]:
    """The segments where a lemma's first two words stand close, and a number for each lemma."""
    pairs = ([numbers.get(english_stem(word), -1) for word in one.split()] for one in lemmas)
    wanted = np.unique([verb * len(numbers) + particle for verb, particle, *_ in pairs])
    verbs = np.flatnonzero(np.isin(text.tokens, wanted // max(len(numbers), 1)))
    later = text.tokens.take(verbs[:, None] + np.arange(1, _FURTHEST_PARTICLE + 1), mode="clip")
    keys = text.tokens[verbs, None].astype(np.int64) * len(numbers) + later
    found = np.isin(keys, wanted)
    rows = np.searchsorted(text.offsets, verbs[found.nonzero()[0]], "right") - 1
    return rows, np.searchsorted(wanted, keys[found])


def dictionary_examples(test: Source, path: StrPath) -> list[Example]:
    """Each entry for a single word or for a phrasal verb of the test set, as a tiny pair."""
    lemmas, senses = test.lemmas, defaultdict[tuple[str, str], list[str]](list)
    for headword, translations, definition, _ in dictionary_rows(path):
        lemma = without_placeholders(headword) if headword.split()[1:] else english_stem(headword)
        if lemma in lemmas or (lemma and " " not in lemma):
            # Without a definition, translations are of one sense if they share a row.
            words = target_tokens(definition) or translations
            sense = list(map(english_stem, words)) if lemma in lemmas else []
            for translation in translations:
                senses[lemma, translation] += sense
    english = {stem for segment in test.pvs for stem in test.stems(segment)}
    first, second = ({pair[side] for pair in senses} & english for side in (0, 1))
    if not senses or len(second) > len(first) + _LOANWORDS:
        raise InputError(
            "its rows do not give an English word and then its translation",
            path=path,
            remedy="put a tab between the two, or name the columns source and target",
        )
    entries = [Example([lemma], target, (), sense) for (lemma, target), sense in senses.items()]
    return entries + [one for one in entries if one.english[0] in lemmas] * (_USES_AN_ENTRY - 1)
