"""What a treebank teaches: each word's class, and how a particle relates to a verb."""

from collections.abc import Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from mtplug.lexicon import particles
from mtplug.tagging.matches import LITERAL, PARTICLE, PREPOSITIONAL
from mtplug.tagging.model import word_classes as classes
from mtplug.tagging.model.evidence import UNRELATED
from mtplug.tagging.training.marked import Marked
from mtplug.tagging.training.treebank import Sentence, Word
from mtplug.tagging.vocabulary import JOINING_HYPHEN

MAX_PHRASE_LENGTH = 7  # Moses' default
MAX_SHIFT = 6
_ADVERBIAL = particles.ADVERBS | particles.ADVERBS_OR_PREPOSITIONS
_CLASSES = {
    "NOUN": classes.NOUN,
    "PROPN": classes.NOUN,
    "SYM": classes.NOUN,
    "AUX": classes.AUXILIARY,
    "ADJ": classes.ADJECTIVE,
    "NUM": classes.NUMBER,
    "DET": classes.DETERMINER,
    "PRON": classes.PRONOUN,
    "ADV": classes.ADVERB,
    "ADP": classes.PREPOSITION,
    "SCONJ": classes.SUBORDINATOR,
    "CCONJ": classes.COORDINATOR,
}


Annotated = TypeVar("Annotated", bound=Sentence | Marked)


class Span(NamedTuple, Generic[Annotated]):
    """A sentence, or a phrase cut from it that starts at word `start`."""

    sentence: Annotated
    start: int
    text: str


def word_class(word: Word) -> int:
    """The coarse class of a word, from its Universal Dependencies columns."""
    form = word.form.lower()
    if word.relation == "compound:prt" or (word.upos == "ADV" and form in _ADVERBIAL):
        return classes.PARTICLE
    if word.upos == "VERB":
        if form.endswith("ing") and "VerbForm=Fin" not in word.features and word.lemma != form:
            return classes.GERUND
        return classes.PARTICIPLE if "VerbForm=Part" in word.features else classes.VERB
    if word.upos == "PART":
        negation = word.relation == "advmod"
        return classes.ADVERB if negation else classes.TO if form[0] == "t" else classes.DETERMINER
    if word.upos == "PRON" and word.relation == "nmod:poss":
        return classes.DETERMINER
    if word.upos == "DET" and not word.relation.startswith("det"):
        return classes.PRONOUN
    return _CLASSES.get(word.upos, classes.OTHER)


def relation(words: Sequence[Word], verb: int, particle: int) -> int:
    """The kind that the dependency tree gives a pair of words, or UNRELATED."""
    word = words[particle]
    if words[verb].upos != "VERB":
        return UNRELATED
    if word.head == verb:
        if word.relation == "compound:prt":
            return PARTICLE
        if word.upos in ("ADP", "SCONJ") and word.relation != "advmod":
            return PREPOSITIONAL  # stranded, as in `the one I deal with`
        return UNRELATED if word.relation in ("conj", "parataxis") else LITERAL
    if word.head < 0:
        return UNRELATED
    head = words[word.head]
    if word.relation == "advmod" and head.head == verb and head.relation.startswith(("obl", "adv")):
        return LITERAL if word.form.lower() != "about" else UNRELATED  # `went back to school`
    if word.relation in ("case", "mark") and word.upos != "PART":
        governs = head.head == verb and head.relation.startswith(("obl", "advcl", "xcomp", "ccomp"))
        is_pair = words[verb].head == word.head and particle == verb + 1  # `based on the facts`
        return PREPOSITIONAL if governs or is_pair or word.head < verb else UNRELATED
    return UNRELATED


def lexicalised(sentence: Sentence, verb: int, particle: int) -> int:
    """PARTICLE for a pair in a VPC or IAV, UNRELATED for another, and -1 if there is no telling."""
    if sentence.expressions is None or relation(sentence.words, verb, particle) == UNRELATED:
        return -1
    annotated = (p for category, p in sentence.expressions if category.startswith(("VPC", "IAV")))
    return PARTICLE if any(p[:2] == (verb, particle) for p in annotated) else UNRELATED


def labels(sentence: Sentence | Marked, verb: int, particle: int) -> tuple[int, int]:
    """A pair's `relation`, and whether it is `lexicalised`. Either is -1 if there is no telling."""
    if isinstance(sentence, Marked):
        return sentence.relation(verb, particle), -1
    return relation(sentence.words, verb, particle), lexicalised(sentence, verb, particle)


def reordered(sentence: Sentence) -> Iterator[Sentence]:
    """`picked the box up` for `picked up the box`, and the reverse: treebanks have few of each."""
    words = sentence.words
    for particle, word in enumerate(words):
        verb = word.head
        if word.relation != "compound:prt":
            continue
        objects = [n for n, w in enumerate(words) if w.head == verb and w.relation == "obj"]
        if not objects or min(objects[0], particle) < verb:
            continue
        order = [n for n in range(len(words)) if n != particle]
        noun = objects[0]
        is_short = noun - verb <= MAX_SHIFT and all(w.head != noun for w in words[noun:])
        if particle == verb + 1 and is_short:
            order.insert(noun, particle)
        elif particle == noun + 1 and words[noun].upos != "PRON":
            order.insert(verb + 1, particle)
        else:
            continue
        place = {old: new for new, old in enumerate(order)} | {-1: -1}
        yield Sentence([words[n]._replace(head=place[words[n].head]) for n in order], None)


def with_reordered(sentences: Sequence[Sentence]) -> list[Sentence]:
    return [*sentences, *(other for sentence in sentences for other in reordered(sentence))]


def moses_style(words: Sequence[Word]) -> list[str]:
    """The same tokens as Moses would cut them: `don 't`, and `@-@` inside a word."""
    forms = [word.form.lower().replace(" ", "\u00a0") for word in words]
    for position in range(1, len(forms)):
        if forms[position] == "n't":
            forms[position - 1 : position + 1] = forms[position - 1] + "n", "'t"
        elif forms[position] == "-" and words[position - 1].glued and words[position].glued:
            forms[position] = JOINING_HYPHEN
    return forms


def whole(sentences: Sequence[Sentence]) -> list[Span[Sentence]]:
    """The sentences, every other one in Moses style."""
    return [
        Span(sentence, 0, " ".join(moses_style(sentence.words)) if index % 2 else sentence.text)
        for index, sentence in enumerate(sentences)
    ]


def cut(spans: Sequence[Span[Annotated]], random: np.random.Generator) -> Iterator[Span[Annotated]]:
    """Cut each sentence into phrases of random lengths."""
    for sentence, _, text in spans:
        forms = text.split(" ")
        end = 0
        for length in random.integers(2, MAX_PHRASE_LENGTH + 1, len(forms)).tolist():
            start, end = end, end + length - (end == 0)
            if start >= len(forms):
                break
            yield Span(sentence, start, " ".join(forms[start:end]))
