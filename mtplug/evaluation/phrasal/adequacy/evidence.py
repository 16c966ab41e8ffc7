"""What speaks for and against each word of an output as the translation of a phrasal verb."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from mtplug.evaluation.phrasal.learning.aligner import pair_keys
from mtplug.evaluation.phrasal.learning.spelling import NO_PREFIX, Words
from mtplug.evaluation.phrasal.reading import Reader, Reading
from mtplug.evaluation.phrasal.source import positions
from mtplug.evaluation.phrasal.words import fold
from mtplug.support.arrays import Doubles, Ints

# Named values, mostly from 0 to 1, with an item for each word of an output's reading.
Evidence = dict[str, Doubles]

_WANTED_WORDS, _LEAST_WEIGHT, _LEAST_RELATIVE = 3, 0.03, 0.1
_LEAST_SPECIFICITY, _LEAST_SPECIFICITY_ENCODED, _NEGLIGIBLE = 0.02, 0.3, 0.02
_HALF_SURE_USES, _FOREIGN_USES = 2, 20


class Wanted(NamedTuple):
    """A reference's words for each use, as (uses, few) arrays, with the weightiest first."""

    reading: Reading
    rows: Ints
    weights: Doubles

    @classmethod
    def of(cls, reference: Reading, encoded: bool) -> "Wanted":
        """An encoder's links count even where no example has the word translate this verb."""
        least = _LEAST_SPECIFICITY_ENCODED if encoded else _LEAST_SPECIFICITY
        specificity = np.sqrt(reference.as_lemma + reference.as_verb + least)
        weights = reference.own * reference.content * specificity
        return cls(reference, *reference.ranked(weights, _WANTED_WORDS))

    @property
    def found(self) -> NDArray[np.bool_]:
        """Whether the reference has words for each use, so that an output can be judged."""
        return self.weights[:, 0] > _LEAST_WEIGHT

    @property
    def relative(self) -> Doubles:
        """Each word's weight as a share of the first's."""
        return self.weights / np.where(self.weights[:, :1], self.weights[:, :1], 1.0)

    def meanings(self) -> sparse.csr_array:
        """For each use, the English meanings of its words, and mostly those of the first."""
        shares = self.relative**2
        shares /= shares.sum(axis=1, keepdims=True).clip(1)
        uses, columns = np.nonzero(shares)
        cells = uses, self.reading.meaning[self.rows[uses, columns]]
        shape = len(shares), self.reading.meanings.shape[0]
        return sparse.csr_array((shares[uses, columns], cells), shape) @ self.reading.meanings


def _saturated(uses: Doubles) -> Doubles:
    return uses / (uses + _HALF_SURE_USES)


def gather(reader: Reader, output: Reading, wanted: Wanted) -> Evidence:
    """Compare each word with the reference's words and with the English verb."""
    reference, uses = wanted.reading, output.uses
    rows, relative = wanted.rows[uses], wanted.relative[uses]
    main, shares = rows[:, 0], relative / relative.sum(axis=1, keepdims=True).clip(1)

    def closest(values: Doubles) -> Doubles:
        best: Doubles = (values * relative).max(axis=1)
        return best

    def share_found(values: Doubles) -> Doubles:
        available = values * (1 - taken[:, None])
        found: Doubles = (output.highest(available)[uses] * shares).sum(axis=1)
        return found

    form, other_prefix, lost_prefix = _compare_forms(reader, output, reference.words[rows])
    meaning = _shared_meaning(output, reference, rows, relative)
    through_lemma = np.sqrt(output.as_lemma[:, None] * reference.as_lemma[rows])
    other_meaning = np.sqrt(closest((meaning - through_lemma).clip(0)))
    senses = reader.glossary.senses
    context, other_context = senses.compare_contexts(output.rendering, reference.rendering[main])
    # Where the reference has its verb twice and the output once, alignment says whose it is.
    taken = _used_for_other_words(output, wanted) * (1 - output.own * closest(form))
    free = (1 - output.elsewhere) * (1 - taken)
    literal = free * (np.sqrt(output.as_verb) - np.sqrt(reference.as_verb[main])).clip(0)
    seen = _saturated(output.as_lemma * output.examples)
    # The reference's own sentence is among the examples, and proves nothing.
    reference_seen = _saturated(((reference.as_lemma * reference.examples)[main] - 1).clip(0))
    spelling = reader.glossary.spelling
    our_prefix, their_prefix = (
        spelling.prefixes[at] for at in (output.words, reference.words[main])
    )
    familiar, reference_familiar = _saturated(output.examples), _saturated(reference.examples[main])
    # Where both words are known, their meanings tell more than a root: `remettre`, `permettre`.
    unfamiliar = 1 - familiar * reference_familiar
    related = closest(np.max([form, other_prefix, lost_prefix, meaning], axis=0))
    english = _copied(reader, output, reference)
    prepositional = np.array([pv.kind == "prepositional" for _, pv in reader.uses], np.float64)
    return {
        # The word against the reference's.
        "form": closest(form),
        "other_prefix": closest(other_prefix),
        "lost_prefix": closest(lost_prefix),
        "same_prefix": np.where((our_prefix == their_prefix) & (our_prefix != NO_PREFIX), 1.0, 0),
        "shared_root": spelling.shared_root(output.words, reference.words[main]) * unfamiliar,
        "other_meaning": other_meaning,
        "context": context,
        "other_context": other_context,
        "both_seen": seen * reference_seen,
        # The word against the English verb.
        "seen": seen,
        "as_verb": np.sqrt(output.as_verb),
        "as_transparent_verb": np.sqrt(output.as_verb) * reader.transparency[uses],
        "literal": literal,
        "english": english,
        "related": np.max([related, np.sqrt(output.as_lemma), np.sqrt(output.as_verb)], axis=0),
        # The word by itself.
        "content": output.content,
        "familiar": familiar,
        "taken": taken,
        "new": np.where(np.isin(output.stem_in_use, reference.stem_in_use), 0, 1.0),
        "unexplained": free * output.content,
        # The whole output.
        "forms_found": share_found(form),
        "aligned_words": output.total(output.own * output.content).clip(max=2)[uses] / 2,
        "lemma_found": np.sqrt(output.total(output.as_lemma * free).clip(max=1))[uses],
        "any_literal": output.highest(literal)[uses],
        "any_english": output.highest(english)[uses],
        # The use and its reference.
        "prepositional": prepositional[uses],
        "transparent": reader.transparency[uses],
        "reference_weight": wanted.weights[uses, 0],
        "reference_familiar": reference_familiar,
        "reference_literal": np.sqrt(reference.as_verb[main]),
    }


def _compare_forms(reader: Reader, output: Reading, theirs: Words) -> tuple[Doubles, ...]:
    """Likeness in spelling: with the reference word's prefix, with another, and without it."""
    spelling, ours = reader.glossary.spelling, np.broadcast_to(output.words[:, None], theirs.shape)
    likeness = spelling.likeness(ours, theirs)
    bare = spelling.prefixes[ours] == NO_PREFIX
    # A prefix counts wherever it stands, since word order is not what is judged.
    needed = pair_keys(output.uses[:, None], spelling.prefixes[theirs])
    loose = bare & np.isin(needed, pair_keys(output.uses, output.words))
    same = loose | (spelling.prefixes[ours] == spelling.prefixes[theirs])
    return tuple(np.where(case, likeness, 0) for case in (same, ~same & ~bare, ~same & bare))


def _shared_meaning(output: Reading, reference: Reading, rows: Ints, wanted: Doubles) -> Doubles:
    """Bhattacharyya's coefficient of two words' English meanings."""
    words, columns = np.nonzero(wanted * output.content[:, None] > _NEGLIGIBLE)
    ours = output.meanings.sqrt()[output.meaning[words]]
    theirs = reference.meanings.sqrt()[reference.meaning[rows[words, columns]]]
    shared = np.zeros(rows.shape)
    shared[words, columns] = (ours * theirs).sum(axis=1)
    return shared


def _used_for_other_words(output: Reading, wanted: Wanted) -> Doubles:
    """How far the rest of the sentence, to judge by the reference, needs all words of this stem."""
    reference = wanted.reading
    keys = np.concatenate([reference.stem_in_use, output.stem_in_use])
    distinct, numbers = np.unique(keys, return_inverse=True)
    theirs, ours = np.split(numbers, [len(reference.uses)])
    needed = 1 - reference.own
    needed[wanted.rows[wanted.relative > _LEAST_RELATIVE]] = 0
    spare = np.bincount(ours)[ours] - np.bincount(theirs, needed, len(distinct))[ours]
    taken: Doubles = 1.0 - spare.clip(0, 1)
    return taken


def _copied(reader: Reader, output: Reading, reference: Reading) -> Doubles:
    """1 for a word of the English verb that the target language hardly has."""
    words, source = reader.glossary.spelling.words, reader.source
    english = [{fold(source.words(at)[n]) for n in positions(pv)} for at, pv in reader.uses]
    ours, theirs = (pair_keys(one.uses, one.words) for one in (output, reference))
    copied = np.zeros(len(output.uses))
    for row in np.flatnonzero((output.examples < _FOREIGN_USES) & ~np.isin(ours, theirs)).tolist():
        if words[output.words[row]] in english[output.uses[row]]:
            copied[row] = 1
    return copied
