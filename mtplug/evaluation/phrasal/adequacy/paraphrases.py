"""Evidence for a free translation: a word that paraphrases the phrasal verb or the reference's."""

import numpy as np
from scipy import sparse

from mtplug.evaluation.phrasal.adequacy.evidence import Evidence, Wanted
from mtplug.evaluation.phrasal.reading import Reader, Reading
from mtplug.evaluation.phrasal.source import bare_verb, english_stem
from mtplug.support.arrays import Doubles, Flags, Ints, Numbers

_MAIN_SENSES, _UNLISTED_SENSES = 6, 2
_RAREST_TRANSLATION, _RAREST_PARAPHRASE = 0.004, 0.002


def _at_least(matrix: sparse.csr_array, least: float) -> sparse.csr_array:
    return matrix * (matrix >= least)


def _overlap(ours: sparse.csr_array, theirs: sparse.csr_array) -> Doubles:
    """The root of each row's dot product, so that a small overlap counts for something."""
    overlap: Doubles = np.sqrt((ours * theirs).sum(axis=1))
    return overlap


class Paraphrases:
    """What else each phrasal verb may be called, by the lexicon and by the examples.

    A word's paraphrases are the translations of its English meanings (Bannard and Callison-Burch
    2005). They tie it to a phrasal verb that no example shows it translating.
    """

    def __init__(self, reader: Reader) -> None:
        self._reader, numbers = reader, reader.glossary.english.numbers
        self._translations = _at_least(reader.glossary.translations, _RAREST_TRANSLATION)
        self._roots = self._translations.sqrt()
        lemmas = [pv.lemma for _, pv in reader.uses]
        entries = map(reader.source.tagger.lexicon.get, lemmas)
        senses = [entry.senses if entry else () for entry in entries]
        # The chance that a translation of the verb, taken blindly, is in the sense at hand.
        self._sense_share = 1 / np.array([len(found) or _UNLISTED_SENSES for found in senses])
        self._equivalents = [
            self._marked(
                [
                    {english_stem(word) for one in found[at : at + 1] for word in one.equivalents}
                    - {bare_verb(lemma)}
                    for lemma, found in zip(lemmas, senses, strict=True)
                ]
            )
            for at in range(_MAIN_SENSES)
        ]
        self._lemmas = self._marked([{lemma} for lemma in lemmas])
        self._particles = self._marked([{_particle(lemma)} for lemma in lemmas])
        # For each English stem or phrasal verb, its particle if it has one.
        self._particle_of = self._marked([{_particle(english)} for english in numbers])

    def _marked(self, rows: list[set[str]]) -> sparse.csr_array:
        """A row for each set, with ones in the columns of its English stems."""
        numbers = self._reader.glossary.english.numbers
        cells = [(at, numbers[one]) for at, row in enumerate(rows) for one in row if one in numbers]
        places = np.array(cells, np.int64).reshape(-1, 2).T
        return sparse.csr_array((np.ones(len(cells)), places), (len(rows), len(numbers)))

    def _paraphrases(self, meanings: sparse.csr_array) -> sparse.csr_array:
        return _at_least(meanings @ self._translations, _RAREST_PARAPHRASE).sqrt()

    def _by_sense(self, meanings: sparse.csr_array, uses: Ints) -> Doubles:
        """How far words translate the one-word equivalents of each sense, as (senses, words)."""
        return np.array([_overlap(meanings, one[uses]) for one in self._equivalents])

    def gather(self, output: Reading, wanted: Wanted, candidates: Flags) -> Evidence:
        """The evidence on the words that are `candidates`. The others get zeros."""
        rows, every_use = np.flatnonzero(candidates), np.arange(len(output.lines))
        uses, reader = output.uses[rows], self._reader
        ours, theirs = output.meanings[output.meaning[rows]], wanted.meanings()
        # The phrasal verb itself is no pivot, since it would join all of its senses.
        ours, theirs = ours - ours * self._lemmas[uses], theirs - theirs * self._lemmas
        our_words, their_words = self._paraphrases(ours), self._paraphrases(theirs)
        our_senses, their_senses = self._by_sense(ours, uses), self._by_sense(theirs, every_use)
        equivalent, their_senses = our_senses.max(axis=0), their_senses[:, uses]
        same_sense = np.sqrt(our_senses * their_senses).max(axis=0)
        usual = self._roots[reader.lemmas]
        stems = reader.glossary.spelling.stems[output.words[rows]]
        as_verb, as_lemma = (self._share(one[uses], stems) for one in (reader.verbs, reader.lemmas))
        found = {
            "equivalent": equivalent,
            "equivalent_of_this_sense": equivalent * self._sense_share[uses],
            "equivalent_of_other_sense": np.sqrt(equivalent * their_senses.max(axis=0))
            - same_sense,
            "paraphrases_reference": _overlap(our_words, their_words[uses]),
            "paraphrases_lemma": _overlap(our_words, usual[uses]),
            "reference_paraphrases_lemma": _overlap(their_words, usual)[uses],
            "commoner_for_verb": (as_verb - as_lemma).clip(0),
            "as_particle": _overlap(ours, self._particles[uses]),
            "same_particle": _overlap(ours @ self._particle_of, self._particles[uses]),
            "many_senses": 1 - self._sense_share[uses],
            "many_translations": 1 - _overlap(*[usual.power(2)] * 2)[uses],
        }
        values = np.zeros((len(found), len(candidates)))
        values[:, rows] = list(found.values())
        return dict(zip(found, values, strict=True))

    def _share(self, english: Ints, stems: Numbers) -> Doubles:
        """The root of each stem's share among an English word's translations."""
        shares, known = np.zeros(len(stems)), stems < self._roots.shape[1]
        if known.any():
            shares[known] = self._roots[english[known], stems[known]]
        return shares


def _particle(lemma: str) -> str:
    """The stem of a phrasal verb's second word, or a blank, which no stem is, for a single word."""
    return english_stem(lemma.split()[1]) if " " in lemma.strip() else " "
