"""Which words of a corpus are verbs, and of what lemma, judged by the words before them.

No list of verbs is needed, so `ssh` and `rebase` are found as well as `rely`.
"""

import re
from collections.abc import Callable, Iterable
from itertools import compress

import numpy as np

from mtplug.lexicon.inflection import base_forms
from mtplug.lexicon.particles import PARTICLES
from mtplug.support.arrays import Flags, Ints
from mtplug.tagging.curation.concordance import LINE_END, Concordance

# A verb nearly always follows the first kind of word, and often the second.
_SURE_CUE = "can|cannot|could|will|would|shall|should|must|might|may|'ll|n't|'t|i|we|they|he|she"
_LIKELY_CUE = f"to|you|it|who|which|please|then|do|does|did|{LINE_END}"
_BEFORE_INFINITIVE = "(?:need|want)s?|able|how|order|have|has|try|trying"
_AUXILIARY = "be|am|is|are|was|were|been|being|'m|'re|has|have|had|having|'ve"
_DETERMINER = "the|an?|my|your|his|its|our|their|no|every|each|any|another"
_NOUN_PREPOSITION = "at|by|for|from|in|of|with"
_ADVERB = (
    "not|never|also|just|still|always|often|now|already|all|both|even|ever|soon|first|again|too"
    r"|therefore|thus|instead|quite|almost|simply|sincerely|perhaps|rather|\w{2,}(?:[^ep]|[tv]e)ly"
)
_OTHER_FUNCTION_WORD = (
    "and|or|but|if|that|this|these|those|there|here|so|than|when|where|what|how|why|while|because"
    r"|me|him|her|us|them|one|some|very|more|most|much|well|\w+sel(?:f|ves)"
    "|(?:some|any|every|no)(?:thing|body|one)|neither|none|according|including|going|used|supposed"
)
_FUNCTION_WORD = "|".join(
    (_SURE_CUE, _LIKELY_CUE, _AUXILIARY, _DETERMINER, _ADVERB, _OTHER_FUNCTION_WORD, *PARTICLES)
)
# `can ssh into` shows a verb, however often `ssh` is a noun elsewhere.
_DIRECTION = "into|onto|against|up|out|off"
_WORD = r"[a-z]{2,}(?:-[a-z]+)*"
# A word is a verb if this share of its uses follow a sure cue.
_LEAST_CUED_SHARE = 0.02
# Shares of a word's uses that stand where a noun does: it is hardly ever one, or often.
_RARELY_NOUN, _OFTEN_NOUN = 0.03, 0.2


def flag_words(words: Iterable[str], test: str | Callable[[str], object]) -> Flags:
    """Whether each word matches a pattern or passes a test."""
    passes = re.compile(test).fullmatch if isinstance(test, str) else test
    return np.array([bool(passes(word)) for word in words], np.bool_)


def _words_before(corpus: Concordance) -> Ints:
    """The word before each token, passing over two adverbs at most."""
    before: Ints = np.roll(corpus.text, 1)
    is_adverb = flag_words(corpus.words, _ADVERB)
    for back in (2, 3):
        skipped = np.flatnonzero(is_adverb[before])
        before[skipped] = corpus.text[skipped - back]
    return before


class Verbs:
    """The verbs of a corpus. Those that are `known` need less evidence.

    By word: `lemmas` has a place in `names`, and there are `is_past` and `is_infinitive`.
    By lemma: `is_active` is false of the like of `ashamed`, which has no other form.
    By token: `is_verb`, and `is_certain` where the word before leaves no doubt.
    """

    def __init__(self, corpus: Concordance, known: set[str]) -> None:
        words, text, before = corpus.words, corpus.text, _words_before(corpus)
        like_noun = np.roll(flag_words(words, _NOUN_PREPOSITION)[text], 1)
        like_noun &= ~flag_words(words, ".+ing")[text]
        like_noun |= np.roll(flag_words(words, _DETERMINER)[text], 1)
        after_sure, after_likely, after_auxiliary = (
            flag_words(words, cue)[before] for cue in (_SURE_CUE, _LIKELY_CUE, _AUXILIARY)
        )
        after_sure &= ~np.roll(after_auxiliary, 1)  # `is he aware of`
        infinitives = np.flatnonzero(flag_words(words, _BEFORE_INFINITIVE)[text]) + 2
        after_sure[infinitives] |= flag_words(words, "to")[text[infinitives - 1]]
        total = np.bincount(text, minlength=len(words))
        cued, as_noun = (
            np.bincount(text[places], minlength=len(words)) / np.maximum(total, 1)
            for places in (after_sure, like_noun)
        )
        is_open = flag_words(words, _WORD) & ~flag_words(words, _FUNCTION_WORD)
        sure = np.flatnonzero(after_sure)
        sure = sure[flag_words(words, _DIRECTION)[text.take(sure + 1, mode="clip")]]
        is_cued = cued >= _LEAST_CUED_SHARE
        is_cued[text[sure]] = True
        is_cued &= is_open
        bases = known | {word for word in compress(words, is_cued) if not base_forms(word)}
        attested = set(words)
        lemmas = np.array(words, object)
        lemmas[is_open] = [_lemma(word, bases, attested) for word in compress(words, is_open)]
        names, self.lemmas = np.unique(lemmas, return_inverse=True)
        self.names: list[str] = names.tolist()

        is_inflected = lemmas != np.array(words, object)
        is_gerund = is_inflected & flag_words(words, ".+ing")
        self.is_past: Flags = is_inflected & ~is_gerund & ~flag_words(words, ".+s")
        self.is_active = flag_words(self.names, known.__contains__)
        self.is_active[self.lemmas[is_cued | is_gerund]] = True
        is_form = self.is_past | (is_open & self.is_active[self.lemmas])
        is_seldom_else = is_form & (as_noun <= _RARELY_NOUN) & (is_inflected | is_cued)
        self.is_certain: Flags = (self.is_past | is_seldom_else)[text] & ~like_noun
        self.is_certain |= (is_form[text] & after_sure) | (is_gerund[text] & after_auxiliary)
        self.is_verb: Flags = self.is_certain | (is_form[text] & after_likely)
        self.is_infinitive: Flags = is_form & ~is_inflected & (is_cued | (as_noun <= _OFTEN_NOUN))
        self.is_infinitive |= flag_words(words, f"be|have|do|{_ADVERB}")


def _lemma(word: str, verbs: set[str], attested: set[str]) -> str:
    """A known verb is the best guess, and next to that a word which the corpus holds."""
    guesses = [] if word in verbs else base_forms(word)
    for likely in (verbs, attested):
        if found := [guess for guess in guesses if guess in likely]:
            return found[0]
    return guesses[0] if guesses and word.endswith(("ed", "ing", "es")) else word
