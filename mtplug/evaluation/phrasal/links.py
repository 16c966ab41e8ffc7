"""Which words of a reference translate each phrasal verb of the source."""

from collections import Counter
from collections.abc import Iterator, Sequence

from mtplug.evaluation.inputs.reading import StreamReader
from mtplug.evaluation.inputs.streams import Stream, Text, align
from mtplug.evaluation.phrasal.aligner import MAX_TOKENS, Pair, Strengths, link_strengths
from mtplug.evaluation.phrasal.words import (
    MOSES_TOKEN,
    Span,
    fold,
    source_pattern,
    target_spans,
    target_tokens,
)
from mtplug.moses.alignment import parse_links
from mtplug.tagging import PhrasalVerb, Tagger

# For each phrasal verb in order, and each reference, positions in `target_tokens`.
Links = list[list[list[int]]]

MAX_TRAINING_PAIRS = 10_000
_EXAMPLES_OF_A_VERB = 40
_LINK_THRESHOLD = 0.2


def _core(pv: PhrasalVerb) -> list[int]:
    """The words that carry the verb's meaning: a particle does, but a preposition stands apart."""
    return [pv.verb, pv.particles[0]] if pv.kind == "particle" else [pv.verb]


class Source:
    """English text, raw or tokenised, with the phrasal verbs of each segment that has any."""

    def __init__(self, lines: Sequence[str], tagger: Tagger) -> None:
        self.lines, self.tagger = lines, tagger
        self._token = source_pattern(lines)
        if self._token is not MOSES_TOKEN:
            lines = [" ".join(self._token.findall(line)) for line in lines]
        self.pvs = {segment: pvs for segment, pvs in enumerate(tagger.tag_lines(lines)) if pvs}

    def spans(self, segment: int) -> list[Span]:
        """Where the tokens that the tagger counts stand in the line."""
        return [found.span() for found in self._token.finditer(self.lines[segment])]

    def words(self, segment: int) -> list[str]:
        """The tokens as the aligner sees them, with the base form of each PV's verb in its core."""
        factors, tokens = self.tagger.factors, self._token.findall(self.lines[segment])
        if factors.delimiter in self.lines[segment]:
            wanted = (factors.text or 0) + 1
            tokens = [token.split(factors.delimiter)[:wanted][-1] for token in tokens]
        words = [fold(token) for token in tokens]
        for pv in self.pvs.get(segment, ()):
            for position in _core(pv):
                words[position] = pv.lemma.split()[0]
        return words

    def pair(self, segment: int, translation: Stream) -> Pair:
        """A sentence pair to align, which is empty if it is too long for that."""
        pair = self.words(segment), target_tokens(translation.lines[segment])
        return pair if max(map(len, pair)) <= MAX_TOKENS else ([], [])


def given_links(source: Source, reference: Stream, alignment: Text) -> Links:
    """Read the links off an alignment whose points count the blank-separated words of each line."""
    points = align(StreamReader().read(alignment, "source", "the alignment")[0], reference)
    links: Links = []
    for segment, lines in enumerate(zip(source.lines, reference.lines, strict=True)):
        ours, theirs = ([word.span() for word in MOSES_TOKEN.finditer(line)] for line in lines)
        given = parse_links(
            points.lines[segment], len(ours), len(theirs), points.origin, segment + 1
        )
        for pv in source.pvs.get(segment, ()):
            spans = source.spans(segment)
            starts = [spans[position][0] for position in (pv.verb, *pv.particles)]
            linked = [theirs[j] for i, j in given if any(at in range(*ours[i]) for at in starts)]
            tokens = enumerate(target_spans(lines[1]))
            links.append(
                [[n for n, (at, _) in tokens if any(at in range(*word) for word in linked)]]
            )
    return links


def learnt_links(
    source: Source, references: Sequence[Stream], training_text: tuple[Text, Text] | None
) -> Links:
    """Align the source to its references. The outputs play no part, so no system is favoured."""
    extra = list(_training_pairs(source, training_text)) if training_text else []
    if not source.pvs:
        return []
    others = [segment for segment in range(len(source.lines)) if segment not in source.pvs]
    room = max(0, MAX_TRAINING_PAIRS // len(references) - len(source.pvs))
    segments = [*source.pvs, *others[:room]]
    pairs = [source.pair(segment, reference) for segment in segments for reference in references]
    strengths = iter(link_strengths(pairs + extra))
    links: Links = []
    for pvs in source.pvs.values():
        matrices = [next(strengths) for _ in references]
        links += [[_linked(pv, matrix) for matrix in matrices] for pv in pvs]
    return links


def _linked(pv: PhrasalVerb, strengths: Strengths) -> list[int]:
    """Nothing unless the core is linked: a lone preposition is in almost any output."""
    if not strengths.size or strengths[_core(pv)].sum() <= _LINK_THRESHOLD:
        return []
    together = strengths[[pv.verb, *pv.particles]].sum(axis=0)
    return [position for position, strength in enumerate(together) if strength > _LINK_THRESHOLD]


def _training_pairs(test: Source, training_text: tuple[Text, Text]) -> Iterator[Pair]:
    """A bounded share of the text: examples of the test set's phrasal verbs before all else."""
    reader = StreamReader()
    english = reader.read(training_text[0], "source", "the training source")[0]
    foreign = align(reader.read(training_text[1], "reference", "the training target")[0], english)
    source = Source(english.lines, test.tagger)
    needed = Counter({pv.lemma: _EXAMPLES_OF_A_VERB for pvs in test.pvs.values() for pv in pvs})
    examples = []
    for segment, pvs in source.pvs.items():
        if any(needed[pv.lemma] > 0 for pv in pvs):
            needed.subtract(pv.lemma for pv in pvs)
            examples.append(segment)
    segments = dict.fromkeys([*examples, *range(min(len(source.lines), MAX_TRAINING_PAIRS))])
    return (source.pair(segment, foreign) for segment in list(segments)[:MAX_TRAINING_PAIRS])
