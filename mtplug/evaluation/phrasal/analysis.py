"""The phrasal verbs of a test set's source, and whether each output translates them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, islice
from operator import attrgetter
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mtplug.evaluation.inputs.streams import Text
from mtplug.evaluation.inputs.testset import TestSet
from mtplug.evaluation.phrasal.adequacy.measure import Adequacy
from mtplug.evaluation.phrasal.links import given_links
from mtplug.evaluation.phrasal.source import Source, positions, require_english
from mtplug.evaluation.phrasal.verdicts import Reason, Verdict
from mtplug.evaluation.phrasal.words import Span, target_spans, target_tokens
from mtplug.io.reading import StrPath
from mtplug.support.arrays import Doubles
from mtplug.tagging import Tagger

SUBSETS = ("split", "adjacent", "idiomatic", "compositional")

_ENOUGH_TO_ALIGN = 100
_ROUGH_NOTE = "So few segments align only roughly: add --training-text or --alignment."
_UNAIDED_NOTE = (
    "PV adequacy knows few synonyms from a test set alone: add --training-text or --encoder."
)


@dataclass(frozen=True)
class Use:
    """One occurrence of a phrasal verb in the source."""

    segment: int
    lemma: str
    split: bool
    idiomatic: bool | None
    spans: tuple[Span, ...]
    # For each reference, the positions of the tokens that translate it.
    links: tuple[tuple[int, ...], ...] = ()
    # For each output, whether it has all those words of some reference.
    hits: tuple[bool, ...] = ()
    # For each reference, the character offsets of the words that translate it.
    reference_spans: tuple[tuple[Span, ...], ...] = ()
    # A verdict for each output, or none if nothing shows what a right translation would be.
    verdicts: tuple[Verdict, ...] = ()

    @property
    def judged(self) -> bool:
        return bool(self.verdicts)

    @property
    def aligned(self) -> bool:
        return any(self.links)

    @property
    def subsets(self) -> list[str]:
        """Which of `SUBSETS` it is in. Unknown idiomaticity is in neither of that pair."""
        meaning = {True: ["idiomatic"], False: ["compositional"], None: []}[self.idiomatic]
        return ["split" if self.split else "adjacent", *meaning]


@dataclass(frozen=True)
class PhrasalAnalysis:
    """Every use of a phrasal verb, in order, and the settings that found and aligned them."""

    uses: list[Use]
    test_set: TestSet
    signature: str
    notes: list[str]

    def slices(self) -> Iterator[tuple[str, NDArray[np.bool_], list[Use]]]:
        """Each slice's name, segments and uses. With two PVs, a segment may be in any two."""
        with_pv = self._segments_of(self.uses)
        yield "with_pv", with_pv, self.uses
        yield "without_pv", ~with_pv, []
        yield "all", np.ones_like(with_pv), self.uses
        for name in SUBSETS:
            uses = [use for use in self.uses if name in use.subsets]
            yield name, self._segments_of(uses), uses

    def _segments_of(self, uses: Sequence[Use]) -> NDArray[np.bool_]:
        chosen = np.zeros(len(self.test_set), np.bool_)
        chosen[[use.segment for use in uses]] = True
        return chosen

    def hit_table(self, uses: Sequence[Use]) -> Doubles:
        """Hits and chances, as (segments, outputs, 2). An unaligned use is no chance."""
        table = np.zeros((len(self.test_set), len(self.test_set.outputs), 2))
        for use in uses:
            table[use.segment, :, 0] += use.hits
            table[use.segment, :, 1] += use.aligned
        return table

    def adequacy_table(self, uses: Sequence[Use]) -> Doubles:
        """Adequate and judged uses, as (segments, outputs, 2)."""
        table = np.zeros((len(self.test_set), len(self.test_set.outputs), 2))
        for use in uses:
            for output, found in enumerate(use.verdicts):
                table[use.segment, output] += found.adequate, 1
        return table

    def reason_shares(self, uses: Sequence[Use]) -> list[dict[Reason, float]]:
        """For each system, the percentage of its verdicts, over all its runs, with each reason."""
        outputs = zip(*(use.verdicts for use in uses if use.judged), strict=True)
        shares = []
        for runs in self.test_set.systems.values():
            counts = Counter(found.reason for run in islice(outputs, len(runs)) for found in run)
            shares.append({one: 100 * counts[one] / max(counts.total(), 1) for one in Reason})
        return shares


def find_uses(source: Source) -> list[Use]:
    """The phrasal verbs of a tagged source, not yet aligned."""
    uses = []
    for segment, found in source.pvs.items():
        spans = source.spans(segment)
        for pv in found:
            entry = source.tagger.lexicon.get(pv.lemma)
            # The tagger judges this very use, and the lexicon only the verb in general.
            idiomatic = False if pv.kind == "literal" else entry.idiomatic if entry else None
            places = tuple(spans[position] for position in positions(pv))
            uses.append(Use(segment, pv.lemma, pv.particles[0] > pv.verb + 1, idiomatic, places))
    return uses


def analyse(
    test_set: TestSet,
    tagger: Tagger | None,
    alignment: Text | None,
    training_text: tuple[Text, Text] | None,
    dictionary: StrPath | None = None,
    encoder: str | None = None,
) -> PhrasalAnalysis:
    """Find the source's phrasal verbs, align them to the references, and judge the outputs."""
    assert test_set.source is not None
    require_english(test_set.source)
    source = Source(test_set.source.lines, tagger or Tagger())
    given = None if alignment is None else given_links(source, test_set.references[0], alignment)
    measure = Adequacy(source, test_set.references, given, training_text, dictionary, encoder)
    verdicts = zip(*(measure.verdicts(output.lines) for output in test_set.outputs), strict=True)
    links, wanted = zip(*measure.links, strict=True), zip(*measure.wanted_words, strict=True)
    uses = []
    for segment, group in groupby(find_uses(source), attrgetter("segment")):
        lines = _Lines(test_set, segment)
        for use, linked, words, found in zip(group, links, wanted, verdicts, strict=False):
            spans = lines.spans(words if any(words) else linked)
            judged = tuple(filter(None, found))
            hits = lines.hits(linked)
            uses.append(
                replace(use, links=linked, hits=hits, reference_spans=spans, verdicts=judged)
            )
    method = "given" if alignment is not None else "learnt+text" if training_text else "learnt"
    helps = {"text": training_text, "dictionary": dictionary, Path(encoder or "").name: encoder}
    evidence = "+".join(["references", *filter(helps.get, helps)])
    signature = f"lex:{source.tagger.lexicon.sha256[:8]}|adequacy:{evidence}|align:{method}"
    notes = []
    if method == "learnt" and len(test_set) < _ENOUGH_TO_ALIGN and any(use.aligned for use in uses):
        notes.append(_ROUGH_NOTE)
    if not (training_text or encoder) and any(use.judged for use in uses):
        notes.append(_UNAIDED_NOTE)
    return PhrasalAnalysis(uses, test_set, signature, notes)


class _Lines:
    """One segment's references and outputs, cut into tokens once for all its uses."""

    def __init__(self, test_set: TestSet, segment: int) -> None:
        references = [reference.lines[segment] for reference in test_set.references]
        self._tokens = list(map(target_tokens, references))
        self._spans = list(map(target_spans, references))
        self._outputs = [Counter(target_tokens(one.lines[segment])) for one in test_set.outputs]

    def spans(self, links: Sequence[Sequence[int]]) -> tuple[tuple[Span, ...], ...]:
        return tuple(tuple(self._spans[n][at] for at in places) for n, places in enumerate(links))

    def hits(self, links: Sequence[Sequence[int]]) -> tuple[bool, ...]:
        """PV accuracy's rule: an output has all the linked words of some reference."""
        wanted = [Counter(self._tokens[n][at] for at in places) for n, places in enumerate(links)]
        return tuple(
            any(all(output[word] >= n for word, n in words.items()) for words in wanted if words)
            for output in self._outputs
        )
