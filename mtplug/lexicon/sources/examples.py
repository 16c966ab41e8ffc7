"""Telling whether a dictionary's example puts the object between verb and particle."""

import re
from collections.abc import Collection, Iterable

from mtplug.lexicon.entry import normal_lemma
from mtplug.lexicon.inflection import inflect
from mtplug.lexicon.particles import ADVERBS, PARTICLES, PREPOSITIONS
from mtplug.moses.tokeniser import tokenise_english

_PRONOUN = re.compile(
    r"me|you|him|her|it|us|them|this|that|\w+sel(?:f|ves)|(?:some|every|any)(?:one|body|thing)"
)
_DETERMINER = re.compile(r"the|an?|my|your|his|her|its|our|their|th[eo]se|this|some")
# `came a long way back` has no object.
_MEASURE = re.compile(r"(?:way|while|bit|little|lot|time|moment|minute|hour|day|week|year|mile)s?")
_CLAUSE_WORD = re.compile(r"and|or|but|that|which|who|is|are|was|were")
_MAX_OBJECT_WORDS = 3


def is_object(words: list[str]) -> bool:
    """Whether these lower-case words are a pronoun or a short noun phrase."""
    if len(words) == 1:
        return bool(_PRONOUN.fullmatch(words[0]))
    return (
        bool(_DETERMINER.fullmatch(words[0]))
        and not _MEASURE.fullmatch(words[-1])
        and not any(
            word in PARTICLES or not word.lstrip("'’")[:1].isalpha() or _CLAUSE_WORD.fullmatch(word)
            for word in words[1:]
        )
    )


def _has_no_object(particle: str, following: list[str]) -> bool:
    """Whether the particle is an adverb here, and not the start of `on the table`."""
    if particle in PREPOSITIONS:
        return False
    if not following or not following[0][0].isalnum() or following[0] in PARTICLES:
        return True
    return particle in ADVERBS and not _DETERMINER.fullmatch(following[0])


def _is_split(tokens: list[str], forms: Collection[str], particle: str) -> bool:
    for verb, token in enumerate(tokens):
        if token not in forms:
            continue
        for end in range(verb + 2, min(verb + 2 + _MAX_OBJECT_WORDS, len(tokens))):
            between = tokens[verb + 1 : end]
            if tokens[end] != particle:
                continue
            if is_object(between) and _has_no_object(particle, tokens[end + 1 : end + 2]):
                return True
    return False


def shows_split(lemma: str, examples: Iterable[str], forms: Iterable[str] = ()) -> bool:
    """Whether an example splits this verb and particle, as in `write it off`."""
    verb, _, particle = normal_lemma(lemma).partition(" ")
    known = {*inflect(verb), *forms}
    sentences = (tokenise_english(text.lower().replace("one's", "his")) for text in examples)
    return any(_is_split(tokens, known, particle) for tokens in sentences)
