"""The English side: its tokens, its phrasal verbs, and its words as the aligner sees them."""

import re
from collections.abc import Sequence
from functools import lru_cache

from mtplug.evaluation.inputs.streams import Stream
from mtplug.evaluation.phrasal.words import Span, fold
from mtplug.lexicon.irregular import PAST_FORMS
from mtplug.moses.tokeniser import ENGLISH_TOKEN
from mtplug.support.errors import InputError
from mtplug.tagging import PhrasalVerb, Tagger

BLANK_SEPARATED = re.compile(r"[^ \t]+")

_SAMPLE_LINES = 2000
_ADVERBIAL = ("particle", "literal")
_BASE_FORMS = {
    form: base for base, forms in PAST_FORMS.items() for form in forms if form not in PAST_FORMS
}
_ENDING = re.compile(r"(?<=\w{2})(?:ie[ds]|y(?:ing|s|ed)?)$|(?<=\w{3})(?:ing|e[ds]?|(?<!s)s)$")
_DOUBLED = re.compile(r"(?<=\w{2})([bdgmnprt])\1$")
# A fifth of English text is these words, which other languages hardly have.
_COMMON_ENGLISH = re.compile(
    r"\b(?:the|and|of|that|you|it|with|this|they|she|have|are|not|at|from|his|what|up|out|off)\b"
)
_ENOUGH_WORDS, _LEAST_COMMON_SHARE = 100, 0.02


@lru_cache(maxsize=1 << 17)
def english_stem(token: str) -> str:
    """What the forms of a word share: `giv` for `gives` and `gave`."""
    word = fold(token)
    word = _BASE_FORMS.get(word, word)
    return _DOUBLED.sub(r"\1", _ENDING.sub("", {"goes": "go", "going": "go"}.get(word, word)))


def sample(text: Stream) -> str:
    """Enough lines, from all over a text, to tell its language."""
    return " ".join(text.lines[:: len(text.lines) // _SAMPLE_LINES + 1])


def require_english(source: Stream) -> None:
    """Stop if a text has next to none of the commonest English words."""
    text = sample(source).lower()
    words, common = len(text.split()), len(_COMMON_ENGLISH.findall(text))
    if words >= _ENOUGH_WORDS and common < _LEAST_COMMON_SHARE * words:
        raise InputError(
            f"this is not English: {common:,} of {words:,} words are such as `the`, `and` or `of`",
            path=source.origin,
            remedy="give the English side here, since phrasal verbs are looked for in English",
        )


def _token_pattern(lines: Sequence[str]) -> re.Pattern[str]:
    """English is split further if its punctuation mostly clings to its words."""
    start = "\n".join(lines[:_SAMPLE_LINES])
    clinging = len(re.findall(r"\w[,.?!](?!\S)", start))
    apart = len(re.findall(r"[ |][,.?!](?![^\s|])", start))  # A token, or a factor of one.
    return ENGLISH_TOKEN if clinging > apart else BLANK_SEPARATED


class Source:
    """English text, raw or tokenised, with the phrasal verbs of each segment that has any."""

    def __init__(self, lines: Sequence[str], tagger: Tagger) -> None:
        self.lines, self.tagger = lines, tagger
        self._token = _token_pattern(lines)
        self._tokens = list(map(self._token.findall, lines))
        tagged = tagger.tag_lines(map(" ".join, self._tokens))
        self.pvs = {segment: pvs for segment, pvs in enumerate(tagged) if pvs}
        self.lemmas = {pv.lemma for pvs in self.pvs.values() for pv in pvs}

    def spans(self, segment: int) -> list[Span]:
        """Where the tokens that the tagger counts stand in the line."""
        return [found.span() for found in self._token.finditer(self.lines[segment])]

    def words(self, segment: int) -> list[str]:
        """The tokens without any other factors."""
        factors, tokens = self.tagger.factors, self._tokens[segment]
        factored = factors.delimiter in self.lines[segment]
        return list(map(factors.text_of, tokens)) if factored else tokens

    def stems(self, segment: int) -> list[str]:
        """The words' stems. A phrasal verb's lemma stands in for its particle, if it has one."""
        stems = list(map(english_stem, self.words(segment)))
        for pv in self.pvs.get(segment, ()):
            stems[pv.verb] = bare_verb(pv.lemma)
            if pv.kind in _ADVERBIAL:
                stems[pv.particles[0]] = pv.lemma
        return stems


def bare_verb(lemma: str) -> str:
    """The stem of a phrasal verb's first word."""
    return english_stem(lemma.partition(" ")[0])


def positions(pv: PhrasalVerb) -> tuple[int, ...]:
    return pv.verb, *pv.particles
