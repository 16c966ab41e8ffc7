"""What a corpus can add to a lexicon: new entries, and evidence of separability."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from mtplug.io.reading import StrPath
from mtplug.io.writing import text_output
from mtplug.lexicon import Lexicon
from mtplug.lexicon.evidence import Record
from mtplug.lexicon.particles import has_phrasal_shape
from mtplug.lexicon.storage import write_rows
from mtplug.moses.tokens import Factors
from mtplug.support.errors import InputError
from mtplug.tagging.tagger import Tagger
from mtplug.tagging.text.coverage import Survey, commonest, survey

# One split use may be the tagger's mistake.
MIN_SPLIT_USES = 2


class Proposal(NamedTuple):
    """A particle verb that the lexicon lacks, and some numbered lines that hold it."""

    lemma: str
    uses: int
    split_uses: int
    examples: list[tuple[int, str]]


def _survey_text(corpus: StrPath, tagger: Tagger, threads: int | None) -> Survey:
    found = survey(corpus, tagger, threads)
    if found.is_table:
        raise InputError(
            "this is a phrase table", path=corpus, remedy="give the text that it was trained on"
        )
    return found


def _row(proposal: Proposal) -> list[object]:
    separable = "yes" if proposal.split_uses >= MIN_SPLIT_USES else ""
    examples = (f"{number}: {text}" for number, text in proposal.examples)
    return [proposal.lemma, separable, proposal.uses, proposal.split_uses, " // ".join(examples)]


def propose_entries(
    corpus: StrPath,
    output: StrPath | None = None,
    tagger: Tagger | None = None,
    *,
    min_count: int = 2,
    other_inputs: Sequence[StrPath | None] = (),
    threads: int | None = None,
) -> list[Proposal]:
    """Find the unlisted particle verbs of tokenised text, commonest first.

    The `output` is a table to review, which a build can then read as it is.
    """
    found = _survey_text(corpus, tagger or Tagger(), threads)
    proposals = [
        Proposal(lemma, uses, found.split[lemma], found.examples[lemma])
        for lemma, uses in commonest(found.unlisted)
        if uses >= min_count and has_phrasal_shape(lemma)
    ]
    if output is not None:
        with text_output(output, inputs=[corpus, *other_inputs]) as stream:
            header = ["lemma", "separable", "uses", "split_uses", "examples"]
            write_rows(stream, [header, *map(_row, proposals)])
    return proposals


class CorpusEvidence(NamedTuple):
    """Tokenised text as a source for `build_lexicon`: its split uses show what is separable."""

    path: StrPath
    factors: Factors = Factors()

    def observe(self, lexicon: Lexicon, threads: int | None) -> Iterator[Record]:
        tagger = Tagger(lexicon, factors=self.factors, unlisted=False)
        for lemma, uses in _survey_text(self.path, tagger, threads).split.items():
            if uses >= MIN_SPLIT_USES:
                yield Record.of(lemma, "corpus", [("separable", True, "split")])
