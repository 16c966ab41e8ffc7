"""Truecasing: a sentence's first word gets its usual case. The models are Moses' own kind."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from mtplug.io.reading import StrPath, read_lines
from mtplug.io.writing import text_output
from mtplug.moses.tokens import unescape
from mtplug.support.errors import InputError
from mtplug.translation.engine.sentences import TAG_OR_WORD
from mtplug.translation.system import Casing
from mtplug.translation.text.tokenising import UNBREAKABLE

# As in Moses' truecase.perl.
_SENTENCE_ENDS = {".", ":", "?", "!"}
_OPENERS = {"(", "[", '"', "'", "&apos;", "&quot;", "&#91;", "&#93;"}
#: In truecased text at least so many lines start with a small letter.
_TRUECASED_SHARE = 0.25
_ENTRY = re.compile(r"\S+ \([\d.]+/[\d.]+\)(?: \S+ \([\d.]+\))*\s*")


def _with_starts(line: str) -> Iterator[tuple[str, bool]]:
    """Each token or XML tag, and whether it begins a sentence."""
    starts = True
    for token in TAG_OR_WORD.findall(line):
        yield token, starts
        if not token.startswith("<"):
            starts = token in _SENTENCE_ENDS or (starts and token in _OPENERS)


def train_truecaser(lines: Iterable[str], output: StrPath) -> None:
    """Count the forms of each word in tokenised lines. A sentence's first capital says nothing."""
    words = (each for line in lines for each in _with_starts(line))
    counts = Counter(word for word, starts in words if not starts or word[0].islower())
    forms = defaultdict(list)
    for word, count in counts.most_common():
        if word.lower() != word.upper() and not word.startswith("<"):
            forms[word.lower()].append((word, count))
    with text_output(output) as stream:
        for (best, most), *others in forms.values():
            total = most + sum(count for _, count in others)
            rest = "".join(f" {word} ({count})" for word, count in others)
            stream.write(f"{best} ({most}/{total}){rest}\n")


class Truecaser:
    """Does what truecase.perl does with a model of train-truecaser.perl."""

    def __init__(self, model: StrPath) -> None:
        self._best: dict[str, str] = {}
        self._known: set[str] = set()
        for number, line in enumerate(read_lines(model), 1):
            if forms := line.split(" ")[::2] if line.strip() else None:
                if not _ENTRY.fullmatch(line):
                    problem = "this is not a line of a truecaser, such as `the (9/10) The (1)`"
                    remedy = "give a model that Moses' train-truecaser.perl wrote"
                    raise InputError(problem, path=model, line=number, remedy=remedy)
                self._best[forms[0].lower()] = forms[0]
                self._known.update(forms)

    def truecase(self, line: str) -> str:
        return " ".join(
            word if word in self._known and not starts else self._best.get(word.lower(), word)
            for word, starts in _with_starts(line)
        )


def casing_of(lines: Iterable[str]) -> Casing:
    """Whether prepared lines are lowercased, truecased, or cased as they were written."""
    plain = [UNBREAKABLE.sub("", unescape(line)).strip() for line in lines]
    if all(line == line.lower() for line in plain):
        return "lower"
    small = sum(line[:1].islower() for line in plain)
    return "true" if small > _TRUECASED_SHARE * len(plain) else "natural"
