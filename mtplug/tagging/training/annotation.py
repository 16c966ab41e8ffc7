"""What annotated sentences teach: each word's class, and how a particle relates to a verb."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from mtplug.io.reading import StrPath, read_lines
from mtplug.lexicon import particles
from mtplug.moses.tokeniser import tokenise_english
from mtplug.moses.tokens import unescape
from mtplug.tagging.matches import MAX_PHRASE_LENGTH
from mtplug.tagging.model import word_classes as classes
from mtplug.tagging.training.marked import Marked
from mtplug.tagging.training.relations import Relation
from mtplug.tagging.training.treebank import Sentence, Word
from mtplug.tagging.vocabulary import JOINING_HYPHEN

MAX_SHIFT = 6
ADVERBIAL = particles.ADVERBS | particles.ADVERBS_OR_PREPOSITIONS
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


class Labelled(NamedTuple):
    """A sentence that the student has labelled: by a particle's position, its verb's and more."""

    text: str
    links: dict[int, tuple[int, Relation, bool]]  # the relation, and whether it is lexicalised


class Corpus(NamedTuple):
    """All that there is to train on. The `lines` are plain text, lowercased and tokenised."""

    sentences: list[Sentence]
    marked: list[Marked]
    lines: list[str]


Annotated = TypeVar("Annotated", bound=Sentence | Marked | Labelled)


class Span(NamedTuple, Generic[Annotated]):
    """A sentence, or a phrase cut from it that starts at word `start`."""

    sentence: Annotated
    start: int
    text: str


def word_class(word: Word) -> int:
    """The coarse class of a word, from its Universal Dependencies columns."""
    form = word.form.lower()
    if word.relation == "compound:prt" or (word.upos == "ADV" and form in ADVERBIAL):
        return classes.PARTICLE
    if word.upos == "VERB":
        if form.endswith("ing") and "VerbForm=Fin" not in word.features and word.lemma != form:
            return classes.GERUND
        return classes.PARTICIPLE if "VerbForm=Part" in word.features else classes.VERB
    if word.upos == "PART":
        if word.relation == "advmod":
            return classes.ADVERB
        if (form, word.relation) == ("to", "case"):
            return classes.PREPOSITION
        return classes.TO if form[0] == "t" or form == "na" else classes.DETERMINER
    if word.upos == "PRON" and word.relation == "nmod:poss":
        return classes.DETERMINER
    if word.upos == "DET" and not word.relation.startswith("det"):
        return classes.PRONOUN
    return _CLASSES.get(word.upos, classes.OTHER)


def _tree_relation(words: Sequence[Word], verb: int, particle: int) -> Relation:
    word = words[particle]
    if words[verb].upos != "VERB" or word.head < 0:
        return Relation.UNRELATED
    if word.head == verb:
        if word.relation == "compound:prt":
            return Relation.PARTICLE
        if word.upos in ("ADP", "SCONJ") and word.relation != "advmod":
            return Relation.PREPOSITIONAL  # stranded, as in `the one I deal with`
        is_free = word.relation in ("conj", "parataxis") or (
            word.upos == "NOUN" and word.form.lower() in particles.PARTICLES
        )
        # Treebanks hang `right away` on the verb, but it tells the time.
        pair = f"{words[particle - 1].form} {word.form}".lower()
        is_time = pair in ("right away", "straight away")
        # In `let me go to bed`, the second verb has a clause of its own.
        is_clause = word.upos == "VERB" and particle > verb + 1
        is_clause &= any(w.head == particle and w.upos != "PUNCT" for w in words[particle:])
        return Relation.UNRELATED if is_free or is_time or is_clause else Relation.LITERAL
    head = words[word.head]
    if word.form.lower() in particles.ADVERBS and head.head == verb and head.upos == "ADV":
        # Treebanks hang it on the next adverb in `sit down here` as in `live down here`.
        return Relation.PARTICLE | Relation.LITERAL | Relation.UNRELATED
    if word.relation == "advmod" and head.head == verb and head.relation.startswith("obl"):
        # Treebanks hang the adverb of `went back to school` now on the verb, now on the noun.
        is_open = words[min(particle + 1, word.head)].relation == "case"
        return Relation.LITERAL | Relation.UNRELATED if is_open else Relation.UNRELATED
    # Some treebanks call every `to` a PART, so only its relation shows an infinitive.
    if word.relation == "case" or (word.relation == "mark" and word.upos != "PART"):
        governs = head.head == verb and head.relation.startswith(("obl", "advcl", "xcomp", "ccomp"))
        is_pair = words[verb].head == word.head and particle == verb + 1  # `based on the facts`
        if governs or is_pair or word.head < verb:
            return Relation.PREPOSITIONAL
    return Relation.UNRELATED


def relation(sentence: Sentence | Marked | Labelled, verb: int, particle: int) -> Relation:
    """What a dependency tree, a mark or a label tells of a pair of words."""
    if isinstance(sentence, Labelled):
        linked, label, _ = sentence.links.get(particle, (verb, Relation.UNKNOWN, False))
        return label if linked == verb else Relation.UNRELATED
    if isinstance(sentence, Marked):
        return sentence.relation(verb, particle)
    return _tree_relation(sentence.words, verb, particle)


def lexicalised(sentence: Sentence | Marked | Labelled, verb: int, particle: int) -> bool | None:
    """Whether a related pair is annotated as a verbal expression; None if there is no telling."""
    if isinstance(sentence, Marked) or Relation.UNRELATED in relation(sentence, verb, particle):
        return None
    if isinstance(sentence, Labelled):
        return sentence.links[particle][-1]
    if sentence.expressions is None:
        return None
    annotated = (p for category, p in sentence.expressions if category.startswith(("VPC", "IAV")))
    return any(positions[:2] == (verb, particle) for positions in annotated)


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


def spans(sentences: Iterable[Annotated]) -> list[Span[Annotated]]:
    """The sentences as they are."""
    return [Span(sentence, 0, sentence.text) for sentence in sentences]


def read_plain(path: StrPath) -> Iterator[str]:
    """Yield raw or tokenised lines as lowercased tokens, every other one with Moses' `don 't`."""
    for number, line in enumerate(read_lines(path, label="Reading")):
        text = " ".join(
            tokenise_english(unescape(line).lower().replace("’", "'").replace("|", "/"))
        )
        yield text.replace(" n't", "n 't") if number % 2 else text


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
