"""The vocabulary of the English-French model: each language's commonest words, by wordfreq."""

from collections import Counter
from typing import NamedTuple

import simplemma
import wordfreq

_LISTED = {"en": 80_000, "fr": 110_000}
# Up to this rank every word is kept; after it, only those that a dictionary has as common words.
_COMMON = 20_000
_ELIDED = ("le", "de", "que", "ne", "se", "ce", "je", "me", "jusque", "lorsque")
# Moses' tokeniser splits these off.
_CLITICS = {
    "en": {"'s": "is", "'t": "not", "'re": "are", "'ve": "have", "'ll": "will", "'m": "am"},
    "fr": {f"{word[:-1]}'": word for word in _ELIDED},
}


class Words(NamedTuple):
    """Inflected forms share their lemma's code, which halves the encoding."""

    lemma_of: dict[str, str]
    frequencies: dict[str, float]
    """The share of running text of each lemma with its forms, commonest first."""

    def rows(self) -> dict[str, int]:
        """The place in `frequencies` of every form, commonest first, and of every lemma."""
        places = {lemma: place for place, lemma in enumerate(self.frequencies)}
        return {word: places[lemma] for word, lemma in self.lemma_of.items()} | places

    def nouns(self) -> list[str]:
        """The English lemmas that have a form in -s and none in -ed, commonest first."""
        plural, past = (
            {lemma for word, lemma in self.lemma_of.items() if word != lemma and word.endswith(end)}
            for end in ("s", "ed")
        )
        return [w for w in self.frequencies if len(w) > 2 and w in plural and w not in past]


def _lemma(word: str, rank: int, language: str) -> str | None:
    lemma = simplemma.lemmatize(word, language)
    if lemma[0].isupper() or not simplemma.is_known(word, language):
        return word if rank < _COMMON else None
    # A common participle is often a noun of its own: meeting, arrivée.
    participle = word.endswith("ing") if language == "en" else not word.endswith(("s", "x"))
    return word if participle and rank < _COMMON / 2 else lemma


def vocabulary(language: str) -> Words:
    shares = wordfreq.get_frequency_dict(language)
    lemma_of = {
        word: lemma
        for rank, word in enumerate(wordfreq.top_n_list(language, _LISTED[language]))
        if word.isalpha() and (lemma := _lemma(word, rank, language))
    }
    frequencies = Counter()
    for word, lemma in lemma_of.items():
        frequencies[lemma] += shares[word]
    clitics = {clitic: lemma_of[word] for clitic, word in _CLITICS[language].items()}
    return Words(clitics | lemma_of, dict(frequencies.most_common()))
