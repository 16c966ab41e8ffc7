"""The tagger: the matcher proposes, and a trained model within grammatical limits decides."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from mtplug.lexicon import Lexicon, inflect, load_lexicon
from mtplug.moses.tokens import Factors, split_tokens
from mtplug.support.errors import InputError
from mtplug.tagging import matches
from mtplug.tagging.matcher import Matcher, Proposal
from mtplug.tagging.matches import KINDS, Bytes, Matches, Offsets, PhrasalVerb, Table, text_ranges
from mtplug.tagging.model import evidence, judge, usage, word_classes
from mtplug.tagging.model.file import TaggerModel, load_model
from mtplug.tagging.model.judge import Verdicts
from mtplug.tagging.model.word_sorts import word_sorts
from mtplug.tagging.model.word_traits import extend_traits
from mtplug.tagging.scanning import UNKNOWN

# After any verb, these may make a particle verb that the lexicon lacks.
OPEN_PARTICLES = ("up", "out", "off", "down", "away", "back", "over", "around", "aside", "in", "on")
_BATCH_CHARACTERS = 1 << 18


class Explanation(NamedTuple):
    """A candidate, the verdict on it, and the model's odds that the particle is the verb's."""

    lemma: str
    verb: int
    particles: tuple[int, ...]
    accepted: bool
    kind: str | None
    reason: str
    confidence: float


class Tagger:
    """Finds phrasal verbs in tokenised English. One tagger may serve many threads.

    In sentences it also finds particle verbs that the lexicon lacks, unless `unlisted` is off.
    In table phrases it finds the lexicon's entries only. A `strict` tagger keeps only the uses that
    PARSEME and STREUSLE would annotate, and so drops most literal and many prepositional ones.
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
        self.matcher = matcher = Matcher(
            self.lexicon, factors, known=self.model.words, open_particles=OPEN_PARTICLES
        )
        self._traits = extend_traits(
            self.model.traits, matcher.vocabulary.words, matcher.verb_forms, matcher.verb_lemmas
        )
        self._entry_bits = usage.entry_bits(self.lexicon.entries)
        self._sorts = word_sorts(matcher.vocabulary.numbers)

    def find(self, data: Bytes, starts: Offsets, ends: Offsets, *, phrases: bool) -> Matches:
        """Find the phrasal verbs in byte ranges: table source phrases, or else whole sentences."""
        candidates, verdicts = self.verdicts(data, starts, ends, phrases)
        return Matches.of(candidates, verdicts.kinds)

    def tag(self, line: str) -> list[PhrasalVerb]:
        """The phrasal verbs of one tokenised sentence."""
        return self.tag_batch([line])[0]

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
            if entry >= 0:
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
                kind >= 0,
                KINDS[kind] if kind >= 0 else None,
                judge.REASONS[reason],
                confidence,
            )
            for (_, entry, origin, verb, first, length), kind, reason, confidence in zip(
                *(array.tolist() for array in (candidates, *verdicts)), strict=True
            )
            if entry >= 0
        ]

    def verdicts(
        self, data: Bytes, starts: Offsets, ends: Offsets, phrases: bool
    ) -> tuple[Table, Verdicts]:
        """Every candidate, with the verdict on it."""
        unlisted = self.unlisted and not phrases
        proposal = self.matcher.propose(data, starts, ends, phrases=phrases, unlisted=unlisted)
        word_classes.classify(*proposal, self._traits, self.model.class_weights)
        tokens, candidates = plausible(proposal) if unlisted else proposal
        facts = evidence.gather(tokens, candidates, self._entry_bits, self._sorts)
        weights = self.model.phrase_weights if phrases else self.model.sentence_weights
        shares = judge.probabilities(facts, weights)
        verdicts = judge.decide(tokens, candidates, facts, shares)
        if self.strict:
            judge.keep_lexicalised(verdicts, judge.probabilities(facts, self.model.strict_weights))
        return candidates, verdicts

    def _unlisted_lemma(self, verb: str, particle: str) -> str:
        def factor(token: str, number: int | None) -> str:
            parts = token.strip("\ufeff\r\n").lower().split(self.factors.delimiter)
            return parts[min(number or 0, len(parts) - 1)]

        particle = factor(particle, self.factors.text)
        if self.factors.lemma is not None:
            return f"{factor(verb, self.factors.lemma)} {particle}"
        form, vocabulary = factor(verb, self.factors.word), self.matcher.vocabulary
        stem = self._traits.stem[vocabulary.numbers.get(form, UNKNOWN)]
        return f"{vocabulary.words[stem] if stem != UNKNOWN else guess_lemma(form)} {particle}"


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


def plausible(proposal: Proposal) -> Proposal:
    """Drop the unlisted candidates whose first word is hardly a verb."""
    tokens, candidates = proposal
    verbness = tokens[candidates[:, matches.VERB], word_classes.VERBNESS]
    return Proposal(tokens, candidates[(verbness > 1) | (candidates[:, matches.ENTRY] >= 0)])


def guess_lemma(form: str) -> str:
    """The likeliest regular verb to have this form, for a word that no dictionary lists."""
    for ending in ("ing", "ed", "es", "s"):
        if form.endswith(ending):
            stem = form.removesuffix(ending)
            undoubled = stem[:-1] if stem[-2:-1] == stem[-1:] not in "flsz" else stem
            silent_e = stem[-1:] in "cuv" or stem.endswith(("iz", "gl", "bl", "dl", "kl", "pl"))
            guesses = (stem[:-1] + "y", stem + "e" * silent_e if undoubled == stem else undoubled)
            for guess in (*guesses, stem + "e"):
                if guess.isalpha() and form in inflect(guess):
                    return guess
    return form
