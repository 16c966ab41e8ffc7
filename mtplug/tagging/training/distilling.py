"""Distilling: the teacher labels doubtful windows for the student, which labels whole sentences."""

import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from mtplug.io.archives import as_array, pack, unpack
from mtplug.io.reading import StrPath
from mtplug.io.writing import raw_output
from mtplug.lexicon import particles
from mtplug.support.errors import InputError
from mtplug.tagging.matches import PREPOSITIONAL, text_ranges
from mtplug.tagging.model import entries
from mtplug.tagging.model.file import TaggerModel
from mtplug.tagging.model.network import REACH
from mtplug.tagging.tagger import batches
from mtplug.tagging.training import annotation
from mtplug.tagging.training.annotation import Corpus, Labelled
from mtplug.tagging.training.heads import Logits
from mtplug.tagging.training.linear import LinearTrainer
from mtplug.tagging.training.relations import LINKS, Relation
from mtplug.tagging.training.student import Student
from mtplug.tagging.training.teacher import Teacher
from mtplug.tagging.training.treebank import Sentence
from mtplug.tagging.training.variants import with_variants
from mtplug.tagging.training.windows import Gold, Window, gold_windows, window_at

Tensors = dict[str, Tensor]

TEACHER_EPOCHS, _LAST_PASS_ONE_IN, _LAST_PASS_PACE = 2, 6, 0.5
TAUGHT_WINDOWS, WINDOWS_A_CHECKPOINT = 155_000, 5_000
#: Added to the linear model's doubt, so that the student also sees some plain cases of each sort.
_ADVERB_DOUBT, _PREPOSITION_DOUBT, _LEAST_DOUBT = 0.04, 0.015, 0.0003
_OTHER_LINES = 250_000  # The student labels so many lines without an adverb, and all with one.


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
        self._encoder, self._checkpoints, self._seed = encoder, checkpoints, seed
        texts = [sentence.text for sentence in corpus.sentences], corpus.marked, corpus.lines
        inputs = *texts, str(encoder), seed, TAUGHT_WINDOWS
        self._fingerprint = hashlib.sha256(repr(inputs).encode()).hexdigest()

    def _random(self) -> np.random.Generator:
        """Each stage starts from the seed, so that it does not matter which ran before it."""
        torch.manual_seed(self._seed)
        return np.random.default_rng(self._seed)

    def _stage(self, name: str, compute: Callable[[], Tensors]) -> Tensors:
        """A stage's result, from its checkpoint if an earlier run on the same inputs left one."""
        if self._checkpoints is None:
            return compute()
        path = Path(self._checkpoints, f"{name}-{self._fingerprint[:12]}.npz")
        if path.exists():
            with unpack(path, "checkpoint", 1, "delete it") as (_, arrays):
                return {key: torch.from_numpy(arrays[key]) for key in arrays if key != "header"}
        result = compute()
        path.parent.mkdir(parents=True, exist_ok=True)
        with raw_output(path) as stream:
            stream.write(pack("checkpoint", 1, {k: v.cpu().numpy() for k, v in result.items()}))
        return result

    def _gold(self, sentences: Sequence[Sentence]) -> Gold:
        marked, lexicon = annotation.spans(self._corpus.marked), self._scorer.matcher.lexicon
        return gold_windows([*annotation.whole(sentences), *marked], lexicon, self._random())

    @cached_property
    def teacher(self) -> Teacher:
        random, teacher = self._random(), Teacher(self._encoder)

        def train() -> Tensors:
            sentences = self._corpus.sentences
            teacher.fit(self._gold(sentences), TEACHER_EPOCHS, 1, random)
            # In a last pass, the marked examples settle what the treebanks leave open.
            some = random.permutation(len(sentences))[: len(sentences) // _LAST_PASS_ONE_IN]
            teacher.fit(self._gold([sentences[at] for at in some]), 1, _LAST_PASS_PACE, random)
            return teacher.state_dict()

        teacher.load_state_dict(self._stage("teacher", train))
        return teacher

    def _doubts(self, lines: Sequence[str]) -> Iterator[tuple[int, int, float]]:
        """Yield the line and the position of each possible particle, and how doubtful it is."""
        scorer, rough = self._scorer, self._rough
        traits = scorer.extended(rough.traits)
        done = 0
        for batch in batches(lines):
            proposal = scorer.matcher.propose(*text_ranges(batch), phrases=False, unlisted=True)
            described = scorer.describe(proposal, traits, rough.class_weights)
            probabilities = described.probabilities(rough.sentence_weights)
            doubts = scorer.doubt(proposal, described.flags, probabilities) + _LEAST_DOUBT
            tokens, candidates = proposal
            doubts[scorer.is_adverb[tokens["word"]]] += _ADVERB_DOUBT
            may_be_selected = (described.flags & entries.PREPOSITIONAL) != 0
            may_be_selected &= probabilities.argmax(axis=1) == PREPOSITIONAL
            doubts[candidates["first"][may_be_selected]] += _PREPOSITION_DOUBT
            plausible = candidates[described.plausible]
            plausible = plausible[scorer.is_particle[tokens["word"][plausible["first"]]]]
            centres = plausible[np.unique(plausible["first"], return_index=True)[1]]
            columns = centres["unit"] + done, centres["first"] - centres["origin"]
            yield from zip(*(c.tolist() for c in (*columns, doubts[centres["first"]])), strict=True)
            done += len(batch)

    @cached_property
    def _chosen(self) -> list[Window]:
        """Distinct windows of the text, drawn in proportion to their doubt, with variants."""
        lines = self._corpus.lines
        places = np.fromiter(self._doubts(lines), [("line", int), ("at", int), ("doubt", float)])
        if not len(places):
            remedy = "give English text, a sentence a line"
            raise InputError("the text has no verb with a particle to learn from", remedy=remedy)
        random = self._random()
        draws = random.exponential(size=len(places)) / places["doubt"]
        drawn = places[draws.argsort()[:TAUGHT_WINDOWS]].tolist()
        windows = with_variants(((lines[line].split(" "), at) for line, at, _ in drawn), random)
        return list(dict.fromkeys(windows))[:TAUGHT_WINDOWS]

    def taught(self) -> tuple[list[Window], Logits]:
        """The chosen windows, with the teacher's labels."""

        def label(start: int) -> Tensors:
            windows = self._chosen[start : start + WINDOWS_A_CHECKPOINT]
            stored = {"windows": torch.tensor(as_array(windows))}
            return stored | self.teacher.label(windows)._asdict()

        starts = range(0, len(self._chosen), WINDOWS_A_CHECKPOINT)
        parts = [self._stage(f"labels-{start}", partial(label, start)) for start in starts]
        windows = [
            tuple(w) for part in parts for w in json.loads(part["windows"].numpy().tobytes())
        ]
        return windows, Logits(*(torch.cat([p[name] for p in parts]) for name in Logits._fields))

    @cached_property
    def student(self) -> Student:
        taught = self.taught()
        words, embeddings = self._rough.words, self.teacher.embed(self._rough.words)
        random, student = self._random(), Student(words, self._rough.traits, embeddings)

        def train() -> Tensors:
            gold = self._gold(annotation.with_reordered(self._corpus.sentences))
            student.fit(*taught, gold, random)
            return student.state_dict()

        student.load_state_dict(self._stage("student", train))
        return student.eval()

    def labelled(self) -> list[Labelled]:
        """Sentences of the text with the student's verdicts, for the linear model to learn from."""
        lines = self._corpus.lines
        plain = [line for line in lines if particles.ADVERBS.isdisjoint(line.split(" "))]
        skipped = {plain[at] for at in self._random().permutation(len(plain))[_OTHER_LINES:]}
        kept = [line for line in lines if line not in skipped]
        sentences = [Labelled(text, {}) for text in kept + [m.text for m in self._corpus.marked]]
        places = [(sentences[n], at) for n, at, _ in self._doubts([s.text for s in sentences])]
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
