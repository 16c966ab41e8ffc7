"""PV adequacy: weighing the evidence on each output, and naming the reason for the verdict."""

import json
from collections.abc import Iterator, Mapping, Sequence
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.inputs.streams import Stream, Text
from mtplug.evaluation.phrasal.adequacy.encoding import Encoding
from mtplug.evaluation.phrasal.adequacy.evidence import Evidence, Wanted, gather
from mtplug.evaluation.phrasal.adequacy.listing import listed
from mtplug.evaluation.phrasal.adequacy.paraphrases import Paraphrases
from mtplug.evaluation.phrasal.learning import examples
from mtplug.evaluation.phrasal.learning.glossary import Glossary
from mtplug.evaluation.phrasal.links import learnt_links, with_links
from mtplug.evaluation.phrasal.reading import Links, Reader, Reading
from mtplug.evaluation.phrasal.source import Source
from mtplug.evaluation.phrasal.verdicts import Reason, Verdict
from mtplug.evaluation.phrasal.words import target_spans
from mtplug.io.reading import StrPath
from mtplug.support.arrays import Doubles

# For each kind of help, the weight of each piece of evidence. benchmarks/adequacy_fit.py fits them.
WEIGHTS = files(__package__) / "weights.json"
BIAS = "bias"

# A word must pass one of these before its evidence is weighed.
_LEAST_TIES = {
    "related": 0.1,
    "equivalent": 0.15,
    "paraphrases_reference": 0.3,
    "paraphrases_lemma": 0.35,
    "shared_root": 0.3,
    "same_prefix": 0,
    "near_reference": 0.5,
    "near_lemma": 0.5,
}
_LEAST_CONTENT, _MOST_OTHER_CONTEXT, _WHOLLY_TAKEN = 0.2, 0.6, 0.95
_SURE_FORM, _SURE_FORMS_FOUND, _MOST_TAKEN, _SURE_SCORE = 0.7, 0.8, 0.5, 10.0
_LEAST_SHOWN = 0.25
_LEAST_FORM, _LEAST_LITERAL, _LEAST_LOST_PREFIX, _LEAST_STAND_IN = 0.3, 0.25, 0.5, 0.5


class _Finding(NamedTuple):
    """A verdict against one reference, with the score that ranks it among those against others."""

    score: float
    reason: Reason
    rows: Sequence[int]


class Adequacy:
    """Judges each output by itself, against the references and what the examples teach.

    `links` holds the aligned tokens of each reference, or of the first alone if they are given.
    `wanted_words` holds those tokens of each reference that outputs are compared with.
    """

    def __init__(
        self,
        source: Source,
        references: Sequence[Stream],
        given: Links | None = None,
        training_text: tuple[Text, Text] | None = None,
        dictionary: StrPath | None = None,
        encoder: str | None = None,
    ) -> None:
        pairs = list(examples.reference_examples(source, references))
        pairs += (
            examples.training_examples(source, references[0], training_text)
            if training_text
            else ()
        )
        pairs += examples.dictionary_examples(source, dictionary) if dictionary else ()
        self.reader = Reader(source, Glossary(pairs if source.pvs else []))
        self._paraphrases = Paraphrases(self.reader)
        readings = [self.reader.read(reference.lines) for reference in references]
        self.links = list(map(learnt_links, readings)) if given is None else [given]
        self._encoding = Encoding(encoder, self.reader, readings[0]) if encoder else None
        if self._encoding:
            readings = list(map(self._encoding.realigned, readings))
        if given is not None:
            readings[0] = with_links(readings[0], given)
        self.wanted = [Wanted.of(reading, encoded=bool(encoder)) for reading in readings]
        self.wanted_words = [
            one.reading.tokens(one.rows[one.found[:, None] & (one.relative > _LEAST_SHOWN)])
            for one in self.wanted
        ]
        helps = {"encoder": encoder, "training text": training_text}
        kind = " and ".join(filter(helps.get, helps)) or "references"
        self.weights: Mapping[str, float] = json.loads(WEIGHTS.read_text("utf-8"))[kind]

    def read(self, lines: Sequence[str]) -> Reading:
        reading = self.reader.read(lines)
        return self._encoding.realigned(reading) if self._encoding else reading

    def evidence(self, output: Reading, wanted: Wanted) -> Evidence:
        found = gather(self.reader, output, wanted)
        found |= self._paraphrases.gather(output, wanted, _candidates(found))
        found["seen_in_any_sense"] = found["seen"] * found["many_senses"]
        return found | self._encoding.gather(output, wanted) if self._encoding else found

    def verdicts(self, lines: Sequence[str]) -> list[Verdict | None]:
        """For each use, the best verdict that a reference gives, if any has words for the verb."""
        output = self.read(lines)
        best: dict[int, tuple[_Finding, int]] = {}
        for number, wanted in enumerate(self.wanted):
            for use, finding in self._findings(output, wanted):
                if use not in best or _rank(finding) > _rank(best[use][0]):
                    best[use] = finding, number
        rows = [row for finding, _ in best.values() for row in finding.rows]
        places = output.tokens(np.array(rows, np.int64))
        verdicts: list[Verdict | None] = [None] * len(output.lines)
        for use, (finding, number) in best.items():
            spans = target_spans(output.lines[use])
            verdicts[use] = Verdict(finding.reason, tuple(spans[at] for at in places[use]), number)
        return verdicts

    def _findings(self, output: Reading, wanted: Wanted) -> Iterator[tuple[int, _Finding]]:
        judged = np.flatnonzero(wanted.found).tolist()
        if not judged or not len(output.words):
            yield from ((use, _Finding(0, Reason.LEFT_OUT, [])) for use in judged)
            return
        evidence = self.evidence(output, wanted)
        word_scores = self._scores(evidence)
        best, scores = output.best(word_scores)
        others = listed(self.reader, output, wanted.reading, evidence, word_scores)
        extra = output.total(others)
        same = output.words[best] == wanted.reading.words[wanted.rows[:, 0]]
        faults = [(reason, *output.best(signs)) for reason, signs in _faults(output, evidence)]
        for use in judged:
            row, score = int(best[use]), float(scores[use])
            if score > 0 and extra[use]:
                first, last = output.text.words.offsets[use : use + 2]
                rows = [row, *(first + np.flatnonzero(others[first:last]))]
                yield use, _Finding(score, Reason.SEVERAL_LISTED, rows)
            elif score > 0:
                form = Reason.OTHER_FORM if evidence["form"][row] > _LEAST_FORM else None
                reason = Reason.SAME_WORD if same[use] else form or Reason.OTHER_TRANSLATION
                yield use, _Finding(score, reason, [row])
            else:
                found = ((why, [rows[use]]) for why, rows, signs in faults if signs[use] > 0)
                yield use, _Finding(score, *next(found, (Reason.LEFT_OUT, [])))

    def _scores(self, evidence: Evidence) -> Doubles:
        """The log odds that each word conveys the verb."""
        weights = dict(self.weights)
        scores = weights.pop(BIAS) + sum(evidence[name] * value for name, value in weights.items())
        # The reference's own words need no weighing, and a word that nothing vouches for gets none.
        sure = (evidence["form"] > _SURE_FORM) & (evidence["forms_found"] > _SURE_FORMS_FOUND)
        sure &= (evidence["taken"] < _MOST_TAKEN) & (evidence["any_english"] == 0)
        return np.select(
            [sure, vouched_for(evidence)],
            [np.maximum(scores, 0) + _SURE_SCORE * evidence["form"], scores],
            -np.inf,
        )


def vouched_for(evidence: Evidence) -> NDArray[np.bool_]:
    """Whether something ties each word to this verb in this sense, and to no other word."""
    ties = [evidence[name] > least for name, least in _LEAST_TIES.items() if name in evidence]
    alike = np.maximum(evidence["form"], evidence["other_meaning"]) > _LEAST_FORM
    same_sense = alike | (evidence["other_context"] < _MOST_OTHER_CONTEXT)
    vouched: NDArray[np.bool_] = _candidates(evidence) & np.any(ties, axis=0) & same_sense
    return vouched


def _candidates(evidence: Evidence) -> NDArray[np.bool_]:
    """The words that the rest of the sentence does not need, other than stray function words."""
    meaningful = (evidence["content"] > _LEAST_CONTENT) | (evidence["form"] > _LEAST_FORM)
    return meaningful & (evidence["taken"] < _WHOLLY_TAKEN)


def _rank(finding: _Finding) -> tuple[bool, float]:
    return finding.reason.adequate, finding.score


def _faults(output: Reading, evidence: Evidence) -> Iterator[tuple[Reason, Doubles]]:
    """The reasons for a rejection in the order of their precedence, positive at a word to blame."""
    yield Reason.LEFT_IN_ENGLISH, evidence["english"]
    literal = evidence["literal"] - _LEAST_LITERAL
    yield Reason.LITERAL, np.maximum(literal, evidence["lost_prefix"] - _LEAST_LOST_PREFIX)
    yield Reason.WRONG, evidence["unexplained"] * (1 + output.own) - _LEAST_STAND_IN
