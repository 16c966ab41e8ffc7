"""What a corpus can add to a lexicon: new entries, and evidence of separability."""

from collections.abc import Iterator, Sequence, Set
from math import log, sqrt
from typing import NamedTuple

import numpy as np

from mtplug.io.guard import guarded, record_input
from mtplug.io.reading import StrPath
from mtplug.io.writing import check_output, text_output
from mtplug.lexicon import Lexicon, load_lexicon
from mtplug.lexicon.evidence import Record
from mtplug.lexicon.particles import ADVERBS, PARTICLES, PREPOSITIONS, is_verb_word
from mtplug.lexicon.storage import write_rows
from mtplug.moses.tokens import Factors
from mtplug.support.arrays import Flags, Ints
from mtplug.tagging.curation.concordance import Concordance, Uses, group_by
from mtplug.tagging.curation.verbs import Verbs, flag_words
from mtplug.tagging.tagger import Tagger

# One split use may be the tagger's mistake.
MIN_SPLIT_USES = 2
# Roughly the share of a verb's uses that each word follows by chance, as the start of an adjunct.
_CHANCE = dict.fromkeys(PARTICLES - ADVERBS, 0.008) | {"in": 0.08, "by": 0.05, "home": 0.02}
_CHANCE |= dict.fromkeys(("at", "on", "to", "for", "with", "as", "of", "before", "after"), 0.02)
_OTHER_CHANCE = 0.004
# A verb such as `come` has so many particles that none stands out, so frequency alone will do.
_USES_THAT_SUFFICE = 5
_OBJECT = r"me|you|him|her|it|us|them|\w+sel(?:f|ves)"
_FIRST_WORDS = PARTICLES | {"alone", "asleep", "astray", "free", "home", "like", "loose", "open"}
_SECOND_WORDS = {"against", "at", "for", "from", "in", "of", "on", "to", "with"}


class Proposal(NamedTuple):
    """A phrasal verb that the lexicon lacks, and some numbered lines that hold it.

    The `score` is positive if its last word follows the verb more often than by chance.
    """

    lemma: str
    uses: int
    split_uses: int
    examples: list[tuple[int, str]]
    score: float


def _starts_phrase(corpus: Concordance, verbs: Verbs, places: Ints, words: Set[str]) -> Flags:
    """Whether one of the words stands at each place, other than the `to` of an infinitive."""
    here, following = corpus.text[places], corpus.text[places + 1]
    infinitive = flag_words(corpus.words, "to")[here] & verbs.is_infinitive[following]
    starts: Flags = flag_words(corpus.words, words.__contains__)[here] & ~infinitive
    return starts


def _pairs(corpus: Concordance, verbs: Verbs) -> Uses:
    """Each verb with a particle or preposition that follows it, or follows a pronoun after it."""
    words, text, verb = corpus.words, corpus.text, np.flatnonzero(verbs.is_verb)
    first = verb + 1 + flag_words(words, _OBJECT)[text[verb + 1]]
    is_agent = verbs.is_past[text[verb]] & flag_words(words, "by")[text[first]]
    is_noun = ~verbs.is_certain[verb] | flag_words(words, "(?:kind|sort)s?")[text[verb]]
    is_noun &= flag_words(words, "of")[text[first]]
    chosen = _starts_phrase(corpus, verbs, first, _FIRST_WORDS) & ~is_agent & ~is_noun
    return Uses(verb, first, first).select(chosen)


def _by_lemma(corpus: Concordance, verbs: Verbs, uses: Uses) -> dict[str, Uses]:
    """Group uses that have equally many particles."""
    text, sizes = corpus.text, (len(verbs.names), len(corpus.words), len(corpus.words))
    parts = (verbs.lemmas[text[uses.verb]], text[uses.first], text[uses.last])
    grouped = {}
    for _, places in group_by(np.ravel_multi_index(parts, sizes)):
        verb, first, last = (part[places[0]] for part in uses)
        particles = (corpus.words[word] for word in text[first : last + 1])
        grouped[" ".join([verbs.names[verbs.lemmas[text[verb]]], *particles])] = uses.select(places)
    return grouped


def _candidates(corpus: Concordance, verbs: Verbs) -> Iterator[tuple[str, Uses, int]]:
    """Each lemma, its uses, and the number of uses of the lemma without its last word."""
    pairs, tagged = _pairs(corpus, verbs), corpus.uses
    unlisted = tagged.select(corpus.entries < 0)
    untagged = pairs.select(~np.isin(pairs.first, tagged.first))
    both = Uses(*map(np.concatenate, zip(unlisted, untagged, strict=True)))
    counts = np.bincount(verbs.lemmas[corpus.text[verbs.is_verb]], minlength=len(verbs.names))
    for lemma, uses in _by_lemma(corpus, verbs, both).items():
        yield lemma, uses, counts[verbs.lemmas[corpus.text[uses.verb[0]]]]
    may_go_on = flag_words(corpus.words, (PARTICLES - PREPOSITIONS).__contains__)
    pairs = pairs.select(may_go_on[corpus.text[pairs.first]])
    shorter, following = _by_lemma(corpus, verbs, pairs), pairs.first + 1
    goes_on = _starts_phrase(corpus, verbs, following, _SECOND_WORDS)
    triples = pairs._replace(last=following).select(goes_on & ~np.isin(following, tagged.last))
    for lemma, uses in _by_lemma(corpus, verbs, triples).items():
        yield lemma, uses, len(shorter[lemma.rpartition(" ")[0]].verb)


def _strength(uses: int, chances: int, last_word: str) -> float:
    """Positive if the word follows more often than by chance. It grows with number and share."""
    share = uses / (max(chances, uses) + _USES_THAT_SUFFICE)  # Two of two is not yet always.
    return log(uses + 1) * sqrt(share) * log(share / _CHANCE.get(last_word, _OTHER_CHANCE))


def find_proposals(corpus: Concordance, min_count: int = 2) -> list[Proposal]:
    """The unlisted verbs that a particle or preposition follows more than by chance, best first."""
    lexicon = corpus.lexicon
    verbs = Verbs(corpus, {entry.words[0] for entry in (*lexicon, *load_lexicon())})
    decided = {entry.lemma for entry in (*lexicon, *lexicon.removed)}
    ranked = []
    for lemma, uses, chances in _candidates(corpus, verbs):
        count, (verb, *particles) = len(uses.verb), lemma.split(" ")
        if count < min_count or lemma in decided or not is_verb_word(verb):
            continue
        strength = _strength(count, chances, particles[-1])
        if strength > 0 or count >= _USES_THAT_SUFFICE or particles[-1] in ADVERBS:
            is_adjective = not verbs.is_active[verbs.lemmas[corpus.text[uses.verb[0]]]]
            ranked.append((is_adjective, -strength, lemma, uses))
    return [
        Proposal(lemma, len(uses.verb), corpus.count_split(uses), corpus.examples(uses), -weakness)
        for _, weakness, lemma, uses in sorted(ranked)
    ]


def _row(proposal: Proposal) -> list[object]:
    separable = "yes" if proposal.split_uses >= MIN_SPLIT_USES else ""
    examples = (f"{number}: {text}" for number, text in proposal.examples)
    return [proposal.lemma, separable, proposal.uses, proposal.split_uses, " // ".join(examples)]


@guarded
def propose_entries(
    corpus: StrPath,
    output: StrPath | None = None,
    tagger: Tagger | None = None,
    *,
    min_count: int = 2,
    other_inputs: Sequence[StrPath | None] = (),
    raw: bool = False,
    threads: int | None = None,
) -> list[Proposal]:
    """Find the particle and prepositional verbs of a text that the lexicon lacks, likeliest first.

    The text is tokenised unless it is `raw`. The `output` is a table that a build can read.
    """
    record_input(corpus, *other_inputs)
    if output is not None:
        check_output(output)
    concordance = Concordance(corpus, tagger or Tagger(), raw=raw, threads=threads)
    proposals = find_proposals(concordance, min_count)
    if output is not None:
        with text_output(output) as stream:
            header = ["lemma", "separable", "uses", "split_uses", "examples"]
            write_rows(stream, [header, *map(_row, proposals)])
    return proposals


class CorpusEvidence(NamedTuple):
    """Tokenised text as a source for `build_lexicon`: its split uses show what is separable."""

    path: StrPath
    factors: Factors = Factors()

    def observe(self, lexicon: Lexicon, threads: int | None) -> Iterator[Record]:
        tagger = Tagger(lexicon, factors=self.factors, unlisted=False)
        corpus = Concordance(self.path, tagger, threads=threads)
        for lemma, uses in corpus.listed_uses().items():
            if corpus.count_split(uses) >= MIN_SPLIT_USES:
                yield Record.of(lemma, "corpus", [("separable", True, "split")])
