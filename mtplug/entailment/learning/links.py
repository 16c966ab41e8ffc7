"""Links between two vocabularies: where they are read from, and the matrix S made of them."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Mapping

import numpy as np
from scipy import sparse

from mtplug.entailment.pairs import parse_pairs
from mtplug.entailment.vocabulary import UNKNOWN, Vocabulary
from mtplug.io.guard import guarded
from mtplug.io.reading import StrPath, read_blocks, read_lines, read_text
from mtplug.io.sheets import Row, find_separator
from mtplug.moses.alignment import AlignedPair
from mtplug.moses.tokens import Factors, split_tokens
from mtplug.support.arrays import Sparse
from mtplug.support.errors import InputError

# The weight of each (source word, target word): a count or a probability.
Links = Mapping[tuple[str, str], float]

# A word with any further factors and, in a hierarchical rule, the label after it.
_WORD = rb"[ \t]*+([^ \t\n|]++(?:\|[^ \t\n|]++)*+)(?:[ \t]++\[[^ \t\n\[\]]++\])?[ \t]*+\|\|\|"
_WORD_FOR_WORD = re.compile(rb"^%s%s([^|\n]*)" % (_WORD, _WORD), re.M)
_WEIGHT_HEADER = re.compile(r"weight|count|prob|score|freq|p$", re.I)
_DIRECT_PROBABILITY = 2  # Its column among Moses' four usual scores.
_LEAST_SHARE = 0.05
_FACTORS = Factors()
_GROUPED_DIGITS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+")


def _weight(text: str, path: StrPath, line: int) -> float:
    if _GROUPED_DIGITS.fullmatch(text):
        problem = f"the comma in {text!r} may mark decimals or thousands"
        raise InputError(problem, path=path, line=line, remedy="write a point, or no mark at all")
    try:
        weight = float(text.replace(",", ".").removesuffix("%")) / (100 if "%" in text else 1)
    except ValueError:
        weight = math.nan
    if not 0 <= weight < math.inf:
        raise InputError(
            f"expected a count or a probability such as 0.25, found {text[:40]!r}",
            path=path,
            line=line,
        )
    return weight


def first_factor(token: str) -> str:
    """A token's word. A bar in text that has no factors is a word too."""
    return _FACTORS.text_of(token) or token


def count_links(pairs: Iterable[AlignedPair]) -> Links:
    """Count how often each two words are aligned."""
    counts: Counter[tuple[str, str]] = Counter()
    for source, target, points in pairs:
        counts.update([(source[i], target[j]) for i, j in points])
    return counts


def without_factors(links: Links) -> Links:
    """Add up the links of tokens that differ only in factors after the first."""
    merged: dict[tuple[str, str], float] = {}
    for (source, target), weight in links.items():
        pair = first_factor(source), first_factor(target)
        merged[pair] = merged.get(pair, 0) + weight
    return merged


def _weight_column(header: list[str], rows: list[Row]) -> int | None:
    """The third column, unless a header names another or shows that the third holds notes."""
    named = (n for n, name in enumerate(header[2:], 2) if _WEIGHT_HEADER.match(name))
    numeric = any(cell[:1].isdigit() for _, cells in rows for cell in cells[2:3])
    return next(named, 2 if numeric or not header else None)


@guarded
def read_dictionary(path: StrPath) -> Links:
    """Read links from rows of a source word, a target word and, if wanted, a weight."""
    text = read_text(path)
    _, header, rows = parse_pairs(text, path, _WEIGHT_HEADER.match)
    column, by_commas = _weight_column(header, rows), find_separator(text) == ","
    links: dict[tuple[str, str], float] = {}
    for number, cells in rows:
        given, following = [*(cells[column:] if column else []), "", ""][:2]
        if by_commas and len(cells) > len(header) and given.isdigit() and following.isdigit():
            problem = f"the weight {given},{following} holds the comma that separates the cells"
            raise InputError(problem, path=path, line=number, remedy="write a decimal point")
        pair = cells[0], cells[1]
        links[pair] = max(_weight(given, path, number) if given else 1.0, links.get(pair, 0))
    return links


@guarded
def read_lexical_table(path: StrPath) -> Links:
    """Read Moses' `lex.f2e`, whose lines are `target source p(target|source)`."""
    links = {}
    for number, line in enumerate(read_lines(path, label="Reading links"), 1):
        fields = split_tokens(line)
        if len(fields) not in (0, 3):
            raise InputError(
                f"expected `target source probability`, found {line[:60]!r}",
                path=path,
                line=number,
                remedy="give the lex.f2e of a Moses model",
            )
        if fields and "NULL" not in fields:
            links[fields[1], fields[0]] = _weight(fields[2], path, number)
    return without_factors(links)


@guarded
def read_table_links(path: StrPath) -> Links:
    """Read a phrase table's word-for-word rows, weighted by p(target|source)."""
    links, line = {}, 1
    for block in read_blocks(path, label="Reading links", keep_bom=False):
        counted = 0
        for row in _WORD_FOR_WORD.finditer(block):
            line, counted = line + block.count(b"\n", counted, row.start()), row.start()
            source, target, text = (field.decode(errors="replace") for field in row.groups())
            scores = text.split() or [""]
            column = _DIRECT_PROBABILITY if len(scores) >= 4 else 0
            links[source, target] = _weight(scores[column], path, line)
        line += block.count(b"\n", counted)
    return without_factors(links)


def refuse_swapped(what: str, fitting: int, swapped: int) -> None:
    """Stop if far more of something fits the two languages when it is turned round."""
    if swapped > 2 * fitting:
        raise InputError(
            f"{what} seem to run from target to source: {fitting:,} entries fit the languages "
            f"as given, and {swapped:,} when turned round",
            remedy="swap the two languages, or give files whose source word is the source's",
        )


def known_links(links: Links, source: Vocabulary, target: Vocabulary) -> Sparse:
    """The links' weights as a matrix of source words × target words."""
    firsts, seconds = [pair[0] for pair in links], [pair[1] for pair in links]
    rows, columns = source.rows(firsts), target.rows(seconds)
    weights = np.fromiter(links.values(), float)
    known = (rows != UNKNOWN) & (columns != UNKNOWN) & (weights > 0)
    swapped = (target.rows(firsts) != UNKNOWN) & (source.rows(seconds) != UNKNOWN)
    refuse_swapped("the links", known.sum(), swapped.sum())
    if not known.any():
        raise InputError(
            f"there are no links at all between words that have vectors ({len(links):,} were read)",
            remedy="check that the links and the vectors are of the same two languages",
        )
    shape = len(source), len(target)
    return sparse.csr_array((weights[known], (rows[known], columns[known])), shape=shape)


def link_matrix(links: Links, source: Vocabulary, target: Vocabulary, *, weighted: bool) -> Sparse:
    """S, whose rows sum to 1: each source word's heaviest link, or its links by their weight.

    Of equally heavy links the earliest target word counts as the heaviest. Weighted links below a
    twentieth of their word's heaviest are dropped, being mostly errors of alignment.
    """
    matrix = known_links(links, source, target).tocoo()
    heaviest = matrix.max(axis=1).toarray().ravel()[matrix.row]
    kept = np.flatnonzero(matrix.data >= heaviest * (_LEAST_SHARE if weighted else 1))
    if not weighted:
        kept = kept[np.unique(matrix.row[kept], return_index=True)[1]]
    rows, weights = matrix.row[kept], matrix.data[kept]
    shares = weights / np.bincount(rows, weights)[rows]
    return sparse.csr_array((shares, (rows, matrix.col[kept])), shape=matrix.shape)
