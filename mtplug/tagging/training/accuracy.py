"""Scoring the tagger against a treebank, on whole sentences and on phrases cut from them."""

from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from itertools import islice, tee

import numpy as np

from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath
from mtplug.support.errors import InputError
from mtplug.tagging.matches import MAX_PHRASE_LENGTH, PARTICLE, Finder, PhrasalVerb, text_ranges
from mtplug.tagging.occurrences import TrainingTextTagger
from mtplug.tagging.tagger import Tagger
from mtplug.tagging.training.treebank import Sentence, read_treebank

Pair = tuple[int, int]  # the positions of a verb and of its first particle
Comparison = tuple[str, set[Pair], set[Pair]]  # its name, the gold pairs and ours

ATTACHED_WORDS = frozenset(
    "up out off down away back over around aside in on about along through by together apart"  # noqa: SIM905
    " forward across behind round ahead".split()
)

# Each comparison with a .cupt file: our kinds, and the PARSEME categories that they answer to.
_COMPARISONS = {
    "particle : VPC": (("particle",), ("VPC",)),
    "particle, literal : VPC": (("particle", "literal"), ("VPC",)),
    "prepositional : IAV": (("prepositional",), ("IAV",)),
    "particle, prepositional : VPC, IAV": (("particle", "prepositional"), ("VPC", "IAV")),
    "all three : VPC, IAV": (("particle", "literal", "prepositional"), ("VPC", "IAV")),
}


@dataclass
class Accuracy:
    """The precision, recall and F of one comparison that `evaluate_tagger` makes.

    `cases` is set where agreeing on absence can be counted too.
    """

    gold: int = 0
    found: int = 0
    correct: int = 0
    cases: int | None = None

    def add(self, gold: Set[object], found: Set[object]) -> None:
        self.gold += len(gold)
        self.found += len(found)
        self.correct += len(gold & found)

    @property
    def precision(self) -> float | None:
        return self.correct / self.found if self.found else None

    @property
    def recall(self) -> float | None:
        return self.correct / self.gold if self.gold else None

    @property
    def f(self) -> float | None:
        return 2 * self.correct / (self.gold + self.found) if self.gold + self.found else None

    @property
    def agreement(self) -> float | None:
        return 1 - (self.gold + self.found - 2 * self.correct) / self.cases if self.cases else None

    def as_dict(self) -> dict[str, float | None]:
        names = ("gold", "found", "correct", "precision", "recall", "f", "cases", "agreement")
        return {name: getattr(self, name) for name in names[: 6 if self.cases is None else 8]}


def gold_particles(sentence: Sentence) -> set[Pair]:
    return {(w.head, n) for n, w in enumerate(sentence.words) if w.relation == "compound:prt"}


def gold_attachments(sentence: Sentence) -> set[Pair]:
    """The ATTACHED_WORDS that depend on an earlier verb, as its particle or as its adverb."""
    words = sentence.words
    return {
        (word.head, at)
        for at, word in enumerate(words)
        if word.relation in ("compound:prt", "advmod") and word.form.lower() in ATTACHED_WORDS
        if 0 <= word.head < at and words[word.head].upos == "VERB"
    }


def _with_split(name: str, gold: set[Pair], found: set[Pair]) -> Iterator[Comparison]:
    yield name, gold, found
    gold, found = ({(v, p) for v, p in side if p != v + 1} for side in (gold, found))
    yield f"split {name}", gold, found


def _comparisons(sentence: Sentence, pvs: list[PhrasalVerb]) -> Iterator[Comparison]:
    def found(kinds: Sequence[str]) -> set[Pair]:
        return {(pv.verb, pv.particles[0]) for pv in pvs if pv.kind in kinds}

    if any(word.relation != "_" for word in sentence.words):
        yield from _with_split(
            "particle : compound:prt", gold_particles(sentence), found(["particle"])
        )
        words = [word.form.lower() for word in sentence.words]
        adverbs = {
            (pv.verb, pv.particles[0])
            for pv in pvs
            if pv.kind in ("particle", "literal") and not pv.lemma.startswith("be ")
            if words[pv.particles[0]] in ATTACHED_WORDS
        }
        yield from _with_split("attachment", gold_attachments(sentence), adverbs)
    if sentence.expressions is not None:
        for name, (kinds, categories) in _COMPARISONS.items():
            listed = (p for category, p in sentence.expressions if category.startswith(categories))
            yield name, {(p[0], p[min(1, len(p) - 1)]) for p in listed}, found(kinds)


def score_sentences(
    tagged: Iterable[tuple[Sentence, list[PhrasalVerb]]],
) -> dict[str, Accuracy]:
    """Compare any tagger's output with each annotation that the sentences have."""
    scores: dict[str, Accuracy] = {}
    for sentence, pvs in tagged:
        for name, gold, found in _comparisons(sentence, pvs):
            scores.setdefault(name, Accuracy()).add(gold, found)
    return scores


def _phrases(sentences: Iterable[Sentence]) -> Iterator[tuple[str, bool]]:
    """Every run of words that a table could hold, and whether it has a whole particle verb."""
    for sentence in sentences:
        words, gold = sentence.text.split(" "), gold_particles(sentence)
        for start in range(len(words)):
            for end in range(start + 2, min(start + MAX_PHRASE_LENGTH, len(words)) + 1):
                holds = any(start <= min(pair) and max(pair) < end for pair in gold)
                yield " ".join(words[start:end]), holds


def score_phrases(sentences: Sequence[Sentence], tagger: Tagger) -> dict[str, Accuracy]:
    """Score both ways of labelling phrases. The cases have a candidate or a gold particle verb."""
    in_context = TrainingTextTagger(tagger, [sentence.text for sentence in sentences])
    ways: dict[str, Finder] = {"phrases alone": tagger, "phrases by training text": in_context}
    scores = {name: Accuracy(cases=0) for name in ways}
    phrases = _phrases(sentences)
    while batch := list(islice(phrases, 50_000)):
        ranges = text_ranges([text for text, _ in batch])
        gold = np.flatnonzero([holds for _, holds in batch])
        cases = np.union1d(gold, tagger.verdicts(*ranges, phrases=True)[0]["unit"])
        for name, score in scores.items():
            matches = ways[name].find(*ranges, phrases=True)
            score.add(set(gold.tolist()), set(matches.unit[matches.kind == PARTICLE].tolist()))
            score.cases = (score.cases or 0) + len(cases)
    return scores


@guarded
def evaluate_tagger(
    treebanks: Sequence[StrPath], *, tagger: Tagger | None = None, phrases: bool = False
) -> dict[str, Accuracy]:
    """Tag the lowercased words of CoNLL-U or `.cupt` files, and score the result."""
    tagger = tagger or Tagger()
    sentences, ahead = tee(sentence for path in treebanks for sentence in read_treebank(path))
    kept = list(sentences) if phrases else None
    tagged = tagger.tag_lines(sentence.text for sentence in ahead)
    scores = score_sentences(zip(kept or sentences, tagged, strict=True))
    if not scores:
        raise InputError(
            "no sentence has dependency relations or multiword expressions to score against",
            path=", ".join(map(str, treebanks)),
            remedy="give an annotated CoNLL-U or .cupt file",
        )
    return scores | score_phrases(kept, tagger) if kept else scores
