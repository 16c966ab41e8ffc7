"""Giving a lowercased translation its capitals back: names, German nouns and the like.

Most words have one usual form. For the others, such as German `sie` and `Sie`, naive Bayes weighs
the two neighbours and whether the English says `you`.
"""

import json
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from mtplug.io.reading import read_text
from mtplug.translation.system import reporting_damage
from mtplug.translation.text.tokenising import UNBREAKABLE

_UNIT = re.compile(r"\w+|\S")
_YOU = re.compile(r"\byou", re.IGNORECASE)
_SENTENCE_ENDS = set(".!?:…")
_LEARNT_LINES = 300_000
#: A form that is rarer than this among a word's uses is taken for a slip.
_RAREST_SHARE = 0.01
#: The uses that a cue needs before it counts as much as the word's usual case.
_PRIOR_USES = 1.0
#: A shorter first word of the source, such as `On`, is more likely chance than a name.
_SHORTEST_NAME = 3

_Counts = dict[str, int]


def _inner_places(units: Sequence[str]) -> Iterator[int]:
    """The places of the words that begin no sentence."""
    starts = True
    for place, unit in enumerate(units):
        if unit[0].isalnum():
            if not starts:
                yield place
            starts = False
        else:
            starts = starts or unit in _SENTENCE_ENDS


def _cues(units: Sequence[str], place: int, says_you: bool) -> list[str]:
    before, after = "".join(units[place - 1 : place]), "".join(units[place + 1 : place + 2])
    word = units[place].lower()
    return [f"{before.lower()} {word}", f"{word} > {after.lower()}", f"{word} = {says_you}"]


@dataclass
class Recaser:
    """The counts of each word's forms inside sentences, in all and with each cue."""

    forms: dict[str, _Counts] = field(default_factory=dict)
    cues: dict[str, _Counts] = field(default_factory=dict)

    @classmethod
    def learn(cls, pairs: Iterable[tuple[str, ...]]) -> "Recaser":
        """Learn from raw English lines and their cased translations."""
        lines = [
            (bool(_YOU.search(source)), units, list(_inner_places(units)))
            for source, target in islice(pairs, _LEARNT_LINES)
            if not target.islower() and (units := _UNIT.findall(target))
        ]
        forms: dict[str, _Counts] = defaultdict(dict)
        uses = Counter(units[place] for _, units, places in lines for place in places)
        for form, count in uses.most_common():
            own = forms[form.lower()]
            if count >= _RAREST_SHARE * sum(own.values()):
                own[form] = count
        in_doubt = {form for own in forms.values() if len(own) > 1 for form in own}
        cues: dict[str, _Counts] = defaultdict(Counter)
        for says_you, units, places in lines:
            for place in places:
                if units[place] in in_doubt:
                    for cue in _cues(units, place, says_you):
                        cues[cue][units[place]] += 1
        return cls(dict(forms), dict(cues))

    def write(self, path: Path) -> None:
        path.write_text(json.dumps(vars(self), separators=(",", ":")))

    @classmethod
    def read(cls, path: Path) -> "Recaser":
        with reporting_damage(path):
            return cls(**json.loads(read_text(path)))

    def recase(self, tokens: Sequence[str], source: str) -> list[str]:
        """Recase unescaped tokens. A word that the raw `source` has too may take its case."""
        written: list[str] = _UNIT.findall(UNBREAKABLE.sub(" ", source))
        names = {written[place].lower(): written[place] for place in _inner_places(written)}
        first_words = {word.lower(): word for word in written if len(word) >= _SHORTEST_NAME}
        says_you = bool(_YOU.search(source))
        split = [[token] if UNBREAKABLE.match(token) else _UNIT.findall(token) for token in tokens]
        units: list[str] = [unit for own in split for unit in own]

        def best_form(place: int) -> str:
            word = units[place]
            if len(word) == 1 and word in written:  # A symbol such as `x` keeps its case.
                return word
            forms = self.forms.get(word)
            if not forms:
                return names.get(word) or first_words.get(word, word)
            if names.get(word, word) != word and names[word] in forms:
                return names[word]
            return self._likeliest(forms, _cues(units, place, says_you))

        cased = map(best_form, range(len(units)))
        return ["".join(islice(cased, len(own))) for own in split]

    def _likeliest(self, forms: _Counts, cues: list[str]) -> str:
        total = sum(forms.values())

        def odds(form: str) -> float:
            usual = forms[form] / total
            seen = (self.cues.get(cue, {}).get(form, 0) for cue in cues)
            return usual * math.prod(count / usual + _PRIOR_USES for count in seen)

        return max(forms, key=odds)
