"""Distilling: the teacher labels doubtful windows for the student, which labels whole sentences."""

import json
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import torch

from mtplug.io.archives import as_array
from mtplug.io.reading import StrPath
from mtplug.lexicon import particles
from mtplug.tagging.model.file import TaggerModel
from mtplug.tagging.model.network import REACH
from mtplug.tagging.training import annotation, choosing
from mtplug.tagging.training.annotation import Corpus, Labelled
from mtplug.tagging.training.checkpoints import Checkpoints, Tensors
from mtplug.tagging.training.heads import Logits
from mtplug.tagging.training.linear import LinearTrainer
from mtplug.tagging.training.relations import LINKS, Relation
from mtplug.tagging.training.student import Student
from mtplug.tagging.training.teacher import Teacher
from mtplug.tagging.training.treebank import Sentence
from mtplug.tagging.training.windows import Gold, Window, gold_windows, window_at

TEACHER_EPOCHS, _LAST_PASS_ONE_IN, _LAST_PASS_PACE = 1, 2, 0.6
OFFERED_PLACES, WINDOWS_A_CHECKPOINT = 450_000, 2_500
# The teacher labels what the linear model doubts, and then what a first student doubts.
FIRST_WINDOWS, FIRST_EPOCHS = 60_000, 5
LATER_WINDOWS, EPOCHS = 110_000, 14
_OTHER_LINES = 250_000  # The student labels so many lines without an adverb, and all with one.


class Lessons(NamedTuple):
    """Windows with the teacher's labels."""

    windows: list[Window]
    labels: Logits

    @staticmethod
    def join(*parts: "Lessons") -> "Lessons":
        windows = [window for part in parts for window in part.windows]
        columns = zip(*(part.labels for part in parts), strict=True)
        return Lessons(windows, Logits(*map(torch.cat, columns)))


class Distiller:
    """Trains the networks. `rough` is a model without one, which shows where text is difficult."""

    def __init__(
        self,
        trainer: LinearTrainer,
        rough: TaggerModel,
        corpus: Corpus,
        encoder: StrPath,
        checkpoints: StrPath | None,
        seed: int,
    ) -> None:
        self._scorer, self._rough, self._corpus = trainer.scorer, rough, corpus
        self._encoder, self._seed = encoder, seed
        texts = [sentence.text for sentence in corpus.sentences]
        self._kept = Checkpoints(checkpoints).resting_on(texts, corpus.marked, str(encoder), seed)
        self._kept_for_text = self._kept.resting_on(corpus.lines)

    def _random(self) -> np.random.Generator:
        """Each stage starts from the seed, so that it does not matter which ran before it."""
        torch.manual_seed(self._seed)
        return np.random.default_rng(self._seed)

    def _gold(self, sentences: Sequence[Sentence]) -> Gold:
        marked, lexicon = annotation.spans(self._corpus.marked), self._scorer.matcher.lexicon
        return gold_windows([*annotation.whole(sentences), *marked], lexicon, self._random())

    @cached_property
    def _all_gold(self) -> Gold:
        return self._gold(annotation.with_reordered(self._corpus.sentences))

    @cached_property
    def teacher(self) -> Teacher:
        random, teacher = self._random(), Teacher(self._encoder)

        def train() -> Tensors:
            teacher.fit(self._all_gold, TEACHER_EPOCHS, 1, random)
            # In a last pass, the marked examples settle what the treebanks leave open.
            sentences = self._corpus.sentences
            some = random.permutation(len(sentences))[: len(sentences) // _LAST_PASS_ONE_IN]
            teacher.fit(self._gold([sentences[at] for at in some]), 1, _LAST_PASS_PACE, random)
            return teacher.learnt()

        teacher.settle(self._kept.stage("teacher", train))
        return teacher

    def _chosen(self, name: str, choose: Callable[[], list[Window]]) -> list[Window]:
        stored = self._kept_for_text.stage(name, lambda: {name: torch.tensor(as_array(choose()))})
        return list(map(tuple, json.loads(stored[name].numpy().tobytes())))

    def _lessons(self, name: str, windows: list[Window]) -> list[Lessons]:
        def label(part: list[Window]) -> Tensors:
            return self.teacher.label(part)._asdict()

        lessons = []
        for start in range(0, len(windows), WINDOWS_A_CHECKPOINT):
            part = windows[start : start + WINDOWS_A_CHECKPOINT]
            labels = self._kept.resting_on(part).stage(f"{name}-{start}", partial(label, part))
            lessons.append(Lessons(part, Logits(**labels)))
        return lessons

    def _student(self, name: str, lessons: Callable[[], list[Lessons]], epochs: int) -> Student:
        words, stage = self._rough.words, self._kept_for_text.stage
        stored = stage("embeddings", lambda: {"words": self.teacher.embed(words).half()})
        self._random()
        student = Student(words, self._rough.traits, stored["words"].float())

        def train() -> Tensors:
            student.fit(*Lessons.join(*lessons()), self._all_gold, epochs, self._random())
            return student.state_dict()

        student.load_state_dict(stage(name, train))
        return student.eval()

    @cached_property
    def _offered(self) -> dict[Window, bool]:
        lines, random = self._corpus.lines, self._random()
        return choosing.offer(lines, self._scorer, self._rough, OFFERED_PLACES, random)

    def _first_lessons(self) -> list[Lessons]:
        windows = self._chosen("first-windows", lambda: list(islice(self._offered, FIRST_WINDOWS)))
        return self._lessons("first-labels", windows)

    def _later_windows(self) -> list[Window]:
        rest = dict(islice(self._offered.items(), FIRST_WINDOWS, None))
        if not rest:
            return []
        student = self._student("first-student", self._first_lessons, FIRST_EPOCHS)
        outcomes, _ = student.label([*rest])
        links = outcomes.softmax(1)[:, :-1].unflatten(1, (REACH, len(LINKS))).numpy()
        return choosing.hardest(rest, links, LATER_WINDOWS, self._random())

    def _all_lessons(self) -> list[Lessons]:
        first, later = self._first_lessons(), self._chosen("later-windows", self._later_windows)
        return first + self._lessons("later-labels", later)

    @cached_property
    def student(self) -> Student:
        return self._student("student", self._all_lessons, EPOCHS)

    def labelled(self) -> list[Labelled]:
        """Sentences of the text with the student's verdicts, for the linear model to learn from."""
        lines = self._corpus.lines
        plain = [line for line in lines if particles.ADVERBS.isdisjoint(line.split(" "))]
        skipped = {plain[at] for at in self._random().permutation(len(plain))[_OTHER_LINES:]}
        kept = [line for line in lines if line not in skipped]
        sentences = [Labelled(text, {}) for text in kept + [m.text for m in self._corpus.marked]]
        doubts = choosing.doubts([s.text for s in sentences], self._scorer, self._rough)
        places = [(sentences[line], at) for line, at, _ in doubts]
        windows = [window_at(sentence.text.split(" "), at) for sentence, at in places]
        outcomes, lexicalised = self.student.label(windows)
        relations = [(place, link) for place in range(REACH) for link in LINKS]
        relations.append((0, Relation.UNRELATED))
        for (sentence, at), outcome, counts in zip(
            places, outcomes.argmax(1).tolist(), (lexicalised > 0).tolist(), strict=True
        ):
            place, relation = relations[outcome]
            if relation == Relation.FREE and sentence.text.split(" ")[at] in particles.ADVERBS:
                relation = Relation.SELECTED  # as in `Scorer.rescore`
            sentence.links[at] = at - REACH + place, relation, counts[place]
        return sentences
