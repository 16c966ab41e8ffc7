"""Making a bilingual gold set: translate monolingual pairs, then keep what judges agree on."""

import random
from collections import defaultdict
from collections.abc import Sequence

from mtplug.entailment.evaluation.labelled import (
    LabelledPairs,
    Votes,
    read_labelled,
    read_votes,
    write_labelled,
)
from mtplug.entailment.learning.links import Links, read_dictionary
from mtplug.entailment.vocabulary import fold
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.support.errors import InputError


def translate_pairs(pairs: LabelledPairs, dictionary: Links, most: int = 2) -> LabelledPairs:
    """Replace each second word by up to `most` translations, the heaviest or first listed.

    A translated pair that would get both labels is dropped, as is a word without a translation.
    """
    translations = defaultdict(list)
    for word, translation in sorted(dictionary, key=lambda link: -dictionary[link]):
        translations[fold(word)].append(translation)
    labels = defaultdict(set)
    for first, second, label in pairs.rows():
        for translation in translations[fold(second)][:most]:
            labels[first, translation].add(label)
    return LabelledPairs.of((*pair, seen.pop()) for pair, seen in labels.items() if len(seen) == 1)


def balanced_set(
    votes: Votes, agreement: int = 4, negatives: LabelledPairs | None = None, *, seed: int = 1
) -> LabelledPairs:
    """Choose equally many positive and negative pairs on which the judges agree.

    A pair's label needs `agreement` votes and a majority. False `negatives` need no votes.
    """
    agreed: dict[bool, list[tuple[str, str]]] = {True: [], False: []}
    for pair, cast in votes.items():
        for label, pairs in agreed.items():
            if cast.count(label) >= max(agreement, len(cast) // 2 + 1):
                pairs.append(pair)
    unjudged = [(a, b) for a, b, label in (negatives.rows() if negatives else []) if not label]
    agreed[False] += [pair for pair in dict.fromkeys(unjudged) if pair not in votes]
    size = min(map(len, agreed.values()))
    if not size:
        raise InputError(
            f"{agreement} votes agree on {len(agreed[True])} positive and {len(agreed[False])} "
            "negative pairs, which makes no balanced set",
            remedy="lower --agreement, or add --negatives",
        )
    sample = random.Random(seed).sample
    rows = ((*pair, label) for label, pairs in agreed.items() for pair in sample(pairs, size))
    return LabelledPairs.of(sorted(rows))


@guarded
def write_candidates(pairs: StrPath, dictionary: StrPath, output: StrPath, most: int = 2) -> str:
    """Translate the second words of a file of labelled pairs for judges; return a summary."""
    given = read_labelled(pairs)
    translated = translate_pairs(given, read_dictionary(dictionary), most)
    write_labelled(translated, output)
    return f"{len(given.labels):,} pairs gave {len(translated.labels):,}."


@guarded
def write_gold_set(
    votes: Sequence[StrPath],
    output: StrPath,
    agreement: int = 4,
    negatives: StrPath | None = None,
    *,
    seed: int = 1,
) -> str:
    """Make a balanced gold set from files of votes, and return a summary."""
    cast, unjudged = read_votes(votes), read_labelled(negatives) if negatives else None
    chosen = balanced_set(cast, agreement, unjudged, seed=seed)
    write_labelled(chosen, output)
    return f"{len(cast):,} judged pairs gave {chosen.labels.sum():,} of each label."
