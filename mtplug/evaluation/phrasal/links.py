"""Which tokens of a reference translate each phrasal verb."""

from bisect import bisect_right
from collections import defaultdict

import numpy as np

from mtplug.evaluation.inputs.reading import StreamReader
from mtplug.evaluation.inputs.streams import Stream, Text, align
from mtplug.evaluation.phrasal.reading import Links, Reading
from mtplug.evaluation.phrasal.source import BLANK_SEPARATED, Source, positions
from mtplug.evaluation.phrasal.words import target_spans, target_tokens
from mtplug.moses.alignment import parse_links, parse_points
from mtplug.moses.tokens import is_word

_LEAST_STRENGTH, _LEAST_CONTENT = 0.2, 0.15


def given_links(source: Source, reference: Stream, alignment: Text) -> Links:
    """Read the links off an alignment whose points count the blank-separated words of each line."""
    points = StreamReader().read(alignment, "source", "the alignment")[0]
    for line in points.lines[:1]:  # Another format has another number of lines, so name it first.
        parse_points(line, points.origin, 1)
    points = align(points, reference)
    links: Links = []
    for segment, lines in enumerate(zip(source.lines, reference.lines, strict=True)):
        ours, theirs = ([word.start() for word in BLANK_SEPARATED.finditer(one)] for one in lines)
        given = parse_links(
            points.lines[segment], len(ours), len(theirs), points.origin, segment + 1
        )
        if segment not in source.pvs:
            continue
        tokens_of, linked_to = defaultdict(list), defaultdict(set)
        tokens = zip(target_spans(lines[1]), target_tokens(lines[1]), strict=True)
        for position, ((start, _), token) in enumerate(tokens):
            if is_word(token):
                tokens_of[bisect_right(theirs, start) - 1].append(position)
        for word, other in given:
            linked_to[word].update(tokens_of[other])
        spans = source.spans(segment)
        for pv in source.pvs[segment]:
            words = (bisect_right(ours, spans[position][0]) - 1 for position in positions(pv))
            links.append(tuple(sorted({at for word in words for at in linked_to[word]})))
    return links


def learnt_links(reference: Reading) -> Links:
    """The aligner's links. Function words alone do not count, since almost any output has them."""
    linked = (reference.own > _LEAST_STRENGTH) & (reference.content > 0)
    enough = reference.highest(linked * reference.content) > _LEAST_CONTENT
    return reference.tokens(np.flatnonzero(linked & enough[reference.uses]))


def with_links(reference: Reading, links: Links) -> Reading:
    """The reading with given links in place of the aligner's."""
    words = np.stack([reference.uses, reference.text.places, reference.text.prefixes]).T.tolist()
    own = [place in links[use] or prefix in links[use] for use, place, prefix in words]
    return reference._replace(own=np.array(own, np.float64))
