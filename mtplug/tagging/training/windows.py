"""What the networks learn from: the words around a particle, and what is known of them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.lexicon import Lexicon, particles
from mtplug.tagging.model.network import AFTER, BEFORE, REACH, WIDTH
from mtplug.tagging.model.word_classes import CLASSES
from mtplug.tagging.training import annotation
from mtplug.tagging.training.annotation import Span
from mtplug.tagging.training.marked import Marked
from mtplug.tagging.training.relations import LINKS, Relation
from mtplug.tagging.training.treebank import Sentence

Window = tuple[str, ...]  # WIDTH words, with "" beyond the ends of the sentence

_DEPENDENCIES = (
    *("nsubj", "obj", "iobj", "obl", "nmod", "advmod", "advcl", "acl", "xcomp", "ccomp", "amod"),
    *("case", "mark", "det", "aux", "cop", "compound", "conj", "cc", "nummod", "root", "fixed"),
)
_FARTHEST_HEAD = 6
#: Both networks also learn to parse a little: each word's class, relation and distance to its head.
TAG_SIZES = (len(CLASSES), len(_DEPENDENCIES) + 1, 2 * _FARTHEST_HEAD + 1)
NO_TAG = -1
#: Of the prepositions that are plainly no particles, this share is enough to learn from.
PLAIN_SHARE = 0.2


class Gold(NamedTuple):
    """Annotated windows. An outcome is a verb's place with one of LINKS, or last, no verb."""

    windows: list[Window]
    possible: NDArray[np.bool_]  # by window and outcome
    lexicalised: NDArray[np.float32]  # by window and verb's place; NaN if there is no telling
    tags: NDArray[np.int64]  # by window, word and kind of tag


def window_at(words: Sequence[str], particle: int) -> Window:
    """The words that a network reads to judge the one at `particle`."""
    places = range(particle - BEFORE, particle + AFTER + 1)
    return tuple(words[at] if 0 <= at < len(words) else "" for at in places)


def _possible(sentence: Sentence | Marked, particle: int) -> list[bool]:
    relations = [
        annotation.relation(sentence, verb, particle) if verb >= 0 else Relation.UNRELATED
        for verb in range(particle - REACH, particle)
    ]
    may_be_free = all(Relation.UNRELATED in relation for relation in relations)
    return [*(link in relation for relation in relations for link in LINKS), may_be_free]


def _tags(sentence: Sentence | Marked, particle: int) -> NDArray[np.int64]:
    tags = np.full((WIDTH, len(TAG_SIZES)), NO_TAG)
    if isinstance(sentence, Sentence):
        start = particle - BEFORE
        for at in range(max(start, 0), min(start + WIDTH, len(sentence.words))):
            word = sentence.words[at]
            name = word.relation.partition(":")[0]
            dependency = _DEPENDENCIES.index(name) + 1 if name in _DEPENDENCIES else 0
            distance = word.head - at if word.head >= 0 else 0
            head = min(max(distance, -_FARTHEST_HEAD), _FARTHEST_HEAD) + _FARTHEST_HEAD
            tags[at - start] = annotation.word_class(word), dependency, head
    return tags


def _centres(
    spans: Iterable[Span[Sentence] | Span[Marked]], lexicon: Lexicon, random: np.random.Generator
) -> Iterator[tuple[Sentence | Marked, list[str], int]]:
    listed = {
        (form, entry.words[1]) for entry in lexicon for form in entry.forms if entry.words[1:]
    }
    for sentence, _, text in spans:
        words = text.split(" ")
        if isinstance(sentence, Marked):
            yield sentence, words, sentence.particle
            continue
        for at, word in enumerate(words):
            if at == 0 or word not in particles.PARTICLES:
                continue
            follows_its_verb = any((form, word) in listed for form in words[:at][-REACH:])
            is_plain = sentence.words[at].relation in ("case", "mark")
            if word in particles.PREPOSITIONS:
                wanted = follows_its_verb and (
                    sentence.expressions is not None or random.random() < PLAIN_SHARE
                )
            else:
                wanted = follows_its_verb or word in particles.ADVERBS or not is_plain
                wanted = wanted or random.random() < PLAIN_SHARE
            if wanted:
                yield sentence, words, at


def gold_windows(
    spans: Iterable[Span[Sentence] | Span[Marked]], lexicon: Lexicon, random: np.random.Generator
) -> Gold:
    """A window for each particle that has something to teach."""
    centres = list(_centres(spans, lexicon, random))
    lexicalised = [
        [
            annotation.lexicalised(sentence, verb, at) if verb >= 0 else None
            for verb in range(at - REACH, at)
        ]
        for sentence, _, at in centres
    ]
    return Gold(
        [window_at(words, at) for _, words, at in centres],
        np.array([_possible(sentence, at) for sentence, _, at in centres]),
        np.array(lexicalised, np.float32),
        np.array([_tags(sentence, at) for sentence, _, at in centres]),
    )
