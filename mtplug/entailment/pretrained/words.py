"""A language's commonest words, from wordfreq's lists and simplemma's lemmas."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

import regex

from mtplug.entailment.vocabulary import Vocabulary, fold
from mtplug.moses.tokens import without_accents
from mtplug.support.errors import InputError

ENGLISH = "en"
_FORMS_A_WORD = 4
#: Forms this common may be words in their own right, as `meeting` and `arrivée` are.
_COMMON = 10_000
# Past this rank, what the lemmatiser does not know is mostly names and misspellings.
_TRUSTED = {ENGLISH: _COMMON}
_TRUSTED_ELSEWHERE = 100_000
# Every list holds stray English words, which are at least this many times commoner in English.
_STRAY = 10
_FAMILIAR_IN_ENGLISH = 3e-6
_WORD = regex.compile(r"[\p{L}\p{M}]+")
_LEMMATISER_CODES = {"fil": "tl", "sh": "hbs"}
_ELIDED = ("le", "de", "que", "ne", "se", "ce", "je", "me", "jusque", "lorsque")
# Moses' tokeniser splits these off.
_CLITICS = {
    ENGLISH: {"'s": "is", "'t": "not", "'re": "are", "'ve": "have", "'ll": "will", "'m": "am"},
    "fr": {f"{word[:-1]}'": word for word in _ELIDED},
}
_NO_NOUN_ENDINGS = ("ly", "ous", "able", "ible", "ed", "ful", "less")
_SHORTEST_NOUN = 3
_MOST_VERB_USE = 0.35
_LEAST_VERB_USE = 0.1
_LEAST_PLURAL_USE = 0.04


def check_language(language: str) -> None:
    import wordfreq

    if language not in (known := sorted(wordfreq.available_languages())):
        problem = f"there is no frequency list for the language {language!r}"
        raise InputError(problem, remedy=f"use one of {', '.join(known)}")


def looks_english(word: str) -> bool:
    import wordfreq

    frequency: float = wordfreq.get_frequency_dict(ENGLISH).get(fold(word), 0)
    return frequency > _FAMILIAR_IN_ENGLISH


def _lemma(form: str, language: str) -> str | None:
    """The dictionary's lemma, capitalised if it is a name or a German noun; None if it has none."""
    import simplemma
    from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

    language = _LEMMATISER_CODES.get(language, language)
    if language not in SUPPORTED_LANGUAGES:
        return None
    lemma: str = simplemma.lemmatize(form, language)
    return lemma if lemma != form or simplemma.is_known(form, language) else None


@dataclass
class WordList:
    """Lemmas and their inflected forms, which share the lemma's code and so need no encoding."""

    language: str
    lemma_of: dict[str, str]
    """Each form's lemma. The commonest forms come first."""
    frequencies: dict[str, float]
    """Each form's share of running text; 0 for one that the frequency list lacks."""

    @classmethod
    def commonest(cls, language: str, size: int) -> "WordList":
        import wordfreq

        frequencies, lemma_of = wordfreq.get_frequency_dict(language), {}
        english, unaccented = wordfreq.get_frequency_dict(ENGLISH), dict[str, str]()
        for rank, form in enumerate(islice(frequencies, _FORMS_A_WORD * size)):
            if not _WORD.fullmatch(form):
                continue
            # People type `medicament` for `médicament`, which comes earlier, being commoner.
            if lemma := _lemma(form, language) or unaccented.get(form):
                unaccented.setdefault(without_accents(form), lemma)
            if language == ENGLISH and lemma:
                is_name, is_gerund = lemma[0].isupper(), form.endswith("ing") and rank < _COMMON
                lemma = None if is_name or is_gerund else lemma
            is_stray = english.get(form, 0) > _STRAY * frequencies[form]
            if lemma or (rank < _TRUSTED.get(language, _TRUSTED_ELSEWHERE) and not is_stray):
                lemma_of[form] = lemma or form
        kept = set(cls(language, lemma_of, frequencies).lemmas()[:size])
        lemma_of = {form: lemma for form, lemma in lemma_of.items() if lemma in kept}
        return cls(language, lemma_of, {form: frequencies[form] for form in lemma_of})

    def lemma_frequencies(self) -> dict[str, float]:
        totals = defaultdict[str, float](float)
        for form, lemma in self.lemma_of.items():
            totals[lemma] += self.frequencies[form]
        return totals

    def lemmas(self) -> list[str]:
        """The lemmas, commonest first."""
        totals = self.lemma_frequencies()
        return sorted(totals, key=totals.__getitem__, reverse=True)

    def common_inflections(self) -> list[str]:
        common = islice(self.lemma_of.items(), _COMMON)
        return [form for form, lemma in common if form != fold(lemma)]

    def add(self, forms: Iterable[str], most: int) -> None:
        """Add the first `most` of these that are words and are not yet listed."""
        listed = self.vocabulary(self.lemmas())
        new = (form for form in forms if _WORD.search(form) and listed.row(form) < 0)
        for form in islice(dict.fromkeys(map(fold, new)), most):
            self.lemma_of[form] = _lemma(form, self.language) or form
            self.frequencies[form] = 0

    def vocabulary(self, lemmas: list[str], expressions: Sequence[str] = ()) -> Vocabulary:
        """The lemmas and then the expressions, whose first word inflects, with their forms."""
        rows = {lemma: row for row, lemma in enumerate(lemmas)}
        forms = {form: rows[lemma] for form, lemma in self.lemma_of.items() if lemma in rows}
        clitics = _CLITICS.get(self.language, {}).items()
        forms |= {clitic: forms[form] for clitic, form in clitics if form in forms}
        words = [*lemmas, *map(fold, expressions)]
        inflections = defaultdict(list)
        for form, lemma in self.lemma_of.items() if expressions else ():
            inflections[lemma].append(form)
        for row, expression in enumerate(words[len(lemmas) :], len(lemmas)):
            first, _, rest = expression.partition("_")
            forms |= {f"{form}_{rest}": row for form in inflections[first]}
        spelt = set(words)
        return Vocabulary(words, {form: row for form, row in forms.items() if form not in spelt})

    def english_verbs(self) -> set[str]:
        """The lemmas that often end in `ed` or `ing`."""
        as_verb, totals = defaultdict[str, float](float), self.lemma_frequencies()
        for form, listed in self.lemma_of.items():
            if form.endswith(("ed", "ing")) and (lemma := _lemma(form, ENGLISH) or form) != form:
                as_verb[lemma] += self.frequencies[form]
                if listed != lemma:  # A common gerund is listed as a word of its own.
                    totals[lemma] += self.frequencies[form]
        return {lemma for lemma, use in as_verb.items() if use > _LEAST_VERB_USE * totals[lemma]}

    def english_nouns(self) -> list[str]:
        """The lemmas whose forms suggest a noun, commonest first."""
        as_plural, as_verb = defaultdict[str, float](float), defaultdict[str, float](float)
        for form, lemma in self.lemma_of.items():
            if form != lemma and form.endswith(("s", "ed", "ing")):
                (as_plural if form.endswith("s") else as_verb)[lemma] += self.frequencies[form]

        def is_noun(lemma: str, total: float) -> bool:
            if len(lemma) < _SHORTEST_NOUN or as_verb[lemma] > _MOST_VERB_USE * total:
                return False
            describes = lemma.endswith(_NO_NOUN_ENDINGS) or f"{lemma}ly" in self.lemma_of
            is_name = not (_lemma(lemma, ENGLISH) or "").islower()
            return not is_name and (as_plural[lemma] > _LEAST_PLURAL_USE * total or not describes)

        totals = self.lemma_frequencies()
        return [lemma for lemma in self.lemmas() if is_noun(lemma, totals[lemma])]
