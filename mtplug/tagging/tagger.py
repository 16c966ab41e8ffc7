"""The tagger: the matcher proposes candidates, and a trained model decides on them."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mtplug.lexicon import Lexicon, load_lexicon
from mtplug.lexicon.inflection import base_forms
from mtplug.moses.tokeniser import ENGLISH_TOKEN, tokenise_english
from mtplug.moses.tokens import Factors, escape, split_tokens, unescape
from mtplug.support.arrays import Bytes, Offsets
from mtplug.support.errors import InputError
from mtplug.tagging import decision
from mtplug.tagging.clinging import loosen
from mtplug.tagging.decision import Reason, Verdicts
from mtplug.tagging.matcher import checked_ranges
from mtplug.tagging.matches import (
    KINDS,
    REJECTED,
    UNLISTED,
    Candidates,
    Matches,
    PhrasalVerb,
    TaggedText,
    text_ranges,
)
from mtplug.tagging.model.file import TaggerModel, load_model
from mtplug.tagging.model.scorer import Scorer
from mtplug.tagging.scanning import UNKNOWN

_BATCH_CHARACTERS = 1 << 18


class Explanation(NamedTuple):
    """What `Tagger.explain` says of one candidate: whether it was accepted, why, and how surely."""

    lemma: str
    verb: int
    particles: tuple[int, ...]
    accepted: bool
    kind: str | None
    reason: str
    confidence: float


class Tagger:
    """Find the phrasal verbs in English sentences or table phrases. Threads may share a tagger.

    In sentences it also finds particle verbs and literal pairs that the lexicon lacks, unless
    `unlisted` is off. In table phrases it finds the lexicon's entries only. A `strict` tagger keeps
    only the uses that PARSEME and STREUSLE would annotate, which drops many of the other kinds.
    """

    def __init__(
        self,
        lexicon: Lexicon | None = None,
        *,
        factors: Factors = Factors(),  # noqa: B008
        model: TaggerModel | None = None,
        unlisted: bool = True,
        strict: bool = False,
    ) -> None:
        if factors.text is None:
            raise InputError(
                "no factor holds a word or a lemma", remedy="name one, as in word,lemma,pos"
            )
        self.lexicon = load_lexicon() if lexicon is None else lexicon
        self.model = model or load_model()
        self.factors, self.unlisted, self.strict = factors, unlisted, strict
        self._scorer = Scorer(self.lexicon, factors, self.model.words)
        self._traits = self._scorer.extended(self.model.traits)
        self.matcher = self._scorer.matcher

    def find(self, data: Bytes, starts: Offsets, ends: Offsets, *, phrases: bool) -> Matches:
        """Find the phrasal verbs in byte ranges: table source phrases, or else whole sentences."""
        candidates, verdicts = self.verdicts(data, starts, ends, phrases)
        return Matches.of(candidates, verdicts.kinds)

    def tag(self, line: str) -> list[PhrasalVerb]:
        """The phrasal verbs of one sentence. Positions count its blank-separated tokens."""
        return self.tag_batch([line])[0]

    def tag_raw(self, text: str) -> TaggedText:
        """Tokenise raw text, and give its phrasal verbs, tokens and character offsets."""
        self.refuse_factors()
        found = list(ENGLISH_TOKEN.finditer(text))
        tokens = [token[0] for token in found]
        return TaggedText(self.tag(escape(" ".join(tokens))), tokens, [t.span() for t in found])

    def refuse_factors(self) -> None:
        """Stop if this tagger expects factors, which raw text cannot have."""
        if self.factors != Factors():
            raise InputError("raw text has no factors", remedy="leave out --raw or --factors")

    def tag_lines(self, lines: Iterable[str]) -> Iterator[list[PhrasalVerb]]:
        """Yield the phrasal verbs of each sentence. Far faster than `tag` line by line."""
        for batch in batches(lines):
            yield from self.tag_batch(batch)

    def tag_batch(self, lines: Sequence[str], *, phrases: bool = False) -> list[list[PhrasalVerb]]:
        """The phrasal verbs of each of some sentences, or table phrases."""
        found = self.find(*text_ranges(lines), phrases=phrases)
        columns = found.unit, found.entry, found.kind, found.verb, found.particle
        tagged: list[list[PhrasalVerb]] = [[] for _ in lines]
        split: tuple[int, list[str]] = (-1, [])
        for unit, entry, kind, verb, first, count in zip(
            *(column.tolist() for column in (*columns, found.particle_count)), strict=True
        ):
            if entry != UNLISTED:
                lemma = self.lexicon.entries[entry].lemma
            else:
                split = split if split[0] == unit else (unit, split_tokens(lines[unit]))
                lemma = self._unlisted_lemma(split[1][verb], split[1][first])
            particles = tuple(range(first, first + count))
            tagged[unit].append(PhrasalVerb(lemma, KINDS[kind], verb, particles))
        return tagged

    def explain(self, phrase: str, *, phrases: bool = True) -> list[Explanation]:
        """Each listed candidate in a table phrase (or a sentence), and why it stands or falls."""
        candidates, verdicts = self.verdicts(*text_ranges([phrase]), phrases)
        return [
            Explanation(
                self.lexicon.entries[entry].lemma,
                verb - origin,
                tuple(range(first - origin, first - origin + length)),
                kind != REJECTED,
                None if kind == REJECTED else KINDS[kind],
                decision.WORDING[reason],
                confidence,
            )
            for (_, entry, origin, verb, first, length), kind, reason, confidence in zip(
                *(array.tolist() for array in (candidates, *verdicts)), strict=True
            )
            if entry != UNLISTED
        ]

    def verdicts(
        self, data: Bytes, starts: Offsets, ends: Offsets, phrases: bool
    ) -> tuple[Candidates, Verdicts]:
        """Every candidate, with the verdict on it."""
        model, ranges = self.model, checked_ranges(data, starts, ends)
        loosened = None if phrases else loosen(*ranges, self.matcher)
        proposal = self.matcher.propose(
            *(loosened.ranges if loosened else ranges),
            phrases=phrases,
            unlisted=self.unlisted and not phrases,
        )
        candidates = proposal.candidates
        if not len(candidates):  # as in most single sentences, which are then done in no time
            return candidates, decision.NO_VERDICTS
        described = self._scorer.describe(proposal, self._traits, model.class_weights)
        weights = model.phrase_weights if phrases else model.sentence_weights
        probabilities = described.probabilities(weights)
        if model.network and not phrases:
            self._scorer.rescore(proposal, described.flags, probabilities, model.network)
        is_distilled = model.network is not None
        verdicts = decision.decide(proposal, described, probabilities, phrases, is_distilled)
        gives_way = decision.means_again(
            proposal, verdicts, self.matcher.vocabulary.numbers["back"]
        )
        if loosened:
            verdicts.reject(~loosened.restore(candidates), Reason.DETACHED)
        decision.drop_overlaps(proposal, verdicts, gives_way)
        if self.strict:
            strictly = described.probabilities(model.strict_weights)
            decision.keep_lexicalised(verdicts, described.flags, strictly)
        return candidates, verdicts

    def _unlisted_lemma(self, verb: str, particle: str) -> str:
        factors, vocabulary = self.factors, self.matcher.vocabulary
        particle = _words(factors.text_of(particle))[0]
        if factors.lemma is not None:
            return f"{_words(factors.factor_of(verb, factors.lemma))[-1]} {particle}"
        form = _words(factors.text_of(verb))[-1]
        stem = self._traits.stem[vocabulary.numbers.get(form, UNKNOWN)]
        lemma = vocabulary.words[stem] if stem != UNKNOWN else [*base_forms(form), form][0]
        return f"{lemma} {particle}"


def _words(token: str) -> list[str]:
    """The lowercased words of a token, without the punctuation and clitics that cling to them."""
    if (token := token.lower()).isalpha():
        return [token]
    return [word for word in tokenise_english(unescape(token)) if word[0].isalpha()] or [token]


def batches(lines: Iterable[str]) -> Iterator[list[str]]:
    """Group lines into batches of a bounded size in memory."""
    batch, size = [], 0
    for line in lines:
        batch.append(line)
        size += len(line) + 16
        if size >= _BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
