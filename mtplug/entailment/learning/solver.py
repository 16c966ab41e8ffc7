"""Non-negative sparse coding of one language, or of two whose codes are tied by links.

With vectors X, codes A >= 0, atoms D of norm at most 1 and links S, minimise

    sum over languages of [ ½ ‖A D − X‖² + λ ‖A‖₁ ]  +  ½ λx sum_ij S_ij ‖Ae_i − Af_j‖²

(Vyas and Carpuat 2016). Mini-batches place the atoms; block coordinate descent with momentum on
the atoms then runs over all words.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, pairwise

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from threadpoolctl import threadpool_limits

from mtplug.entailment.learning import descent
from mtplug.entailment.learning.descent import Groups, Quadratic, Ties
from mtplug.entailment.learning.settings import Settings
from mtplug.entailment.learning.vectors import unit_rows
from mtplug.support.arrays import Doubles, Ints, Singles, Sparse
from mtplug.support.errors import InputError
from mtplug.support.progress import progress
from mtplug.support.threads import map_in_order

MAX_CODE_VALUES = 500_000_000
# Work is cut into pieces of a fixed size, so the result does not depend on the number of threads.
_CHUNK = 4096
_WARM_UP_BATCHES = 100
_WARM_UP_WORDS_PER_ATOM = 10
_MOMENTUM = 0.8


@dataclass(frozen=True)
class Factorisation:
    """What `factorise` returns: each language's codes (words × K) and atoms (K × width)."""

    codes: list[Singles]
    atoms: list[Singles]
    objectives: list[float]
    """The objective after each round, as a mean over all words."""
    converged: bool


class _Problem:
    """The objective, with the words of all languages numbered in one run."""

    def __init__(
        self, vectors: Sequence[Singles], links: Sparse, settings: Settings, threads: int | None
    ) -> None:
        self.vectors, self.sparsities, self.threads = vectors, settings.sparsities, threads
        sizes = [len(side) for side in vectors]
        self.size, self.offsets = sum(sizes), np.cumsum([0, *sizes])
        self.sides = np.repeat(np.arange(len(sizes)), sizes)
        self.chunks = [(s, row) for s, n in enumerate(sizes) for row in range(0, n, _CHUNK)]
        if links is None:
            ties = sparse.csr_array((self.size, self.size))
        else:
            ties = sparse.block_array([[None, links], [links.T, None]], format="csr")
            ties = ties * settings.link_weight
        self.ties = Ties(ties.indptr.astype(int), ties.indices.astype(int), ties.data.astype("f"))
        labels = connected_components(ties, directed=False)[1]
        self.members = np.argsort(labels, kind="stable")
        self.bounds = np.concatenate([[0], np.cumsum(np.bincount(labels))])
        self.energy = sum(np.einsum("ij,ij->i", x, x).sum(dtype=float) for x in vectors) / 2

    def _rows(self, chunk: tuple[int, int], table: Singles) -> tuple[Singles, Singles]:
        """A chunk's vectors, and its rows of a table that has one for every word."""
        side, row = chunk
        vectors = self.vectors[side][row : row + _CHUNK]
        return vectors, table[self.offsets[side] + row :][: len(vectors)]

    def fit_codes(
        self, codes: Singles, atoms: list[Singles], tolerance: float, sweeps: int
    ) -> None:
        slopes = np.empty_like(codes)
        grams = np.stack([side @ side.T for side in atoms])
        objective = Quadratic(slopes, grams, self.sides, self.ties)

        def correlate(chunk: tuple[int, int]) -> None:
            vectors, out = self._rows(chunk, slopes)
            np.matmul(vectors, atoms[chunk[0]].T, out=out)
            out -= self.sparsities[chunk[0]]

        def descend(first: int) -> None:
            groups = Groups(self.members, self.bounds[first : first + _CHUNK + 1])
            descent.descend_codes(codes, objective, groups, tolerance, sweeps)

        list(map_in_order(correlate, self.chunks, self.threads))
        list(map_in_order(descend, range(0, len(self.bounds) - 1, _CHUNK), self.threads))

    def products(self, codes: Singles) -> list[tuple[Doubles, Doubles]]:
        """AᵀA and AᵀX of each language: all that the atoms' step needs to know of the words."""
        size = codes.shape[1]
        sums = [(np.zeros((size, size)), np.zeros((size, x.shape[1]))) for x in self.vectors]

        def multiply(chunk: tuple[int, int]) -> tuple[Singles, Singles]:
            vectors, rows = self._rows(chunk, codes)
            return descent.code_products(rows, vectors)

        parts = map_in_order(multiply, self.chunks, self.threads)
        for (side, _), part in zip(self.chunks, parts, strict=True):
            for total, term in zip(sums[side], part, strict=True):
                total += term
        return sums

    def fit_atoms(self, codes: Singles, atoms: list[Singles], random: np.random.Generator) -> float:
        """Improve the atoms in place, and return the mean objective."""
        total = self.energy + descent.disagreement(codes, self.ties)
        for side, (usage, targets) in enumerate(self.products(codes)):
            descent.descend_atoms(atoms[side], usage, targets, 2)
            _redraw_unused(atoms[side], usage, self.vectors[side], random)
            exact = atoms[side].astype(float)
            total += np.vdot(exact, usage @ exact / 2 - targets)
            total += self.sparsities[side] * self.split(codes)[side].sum(1).sum(dtype=float)
        return float(total / self.size)

    def split(self, codes: Singles) -> list[Singles]:
        return [codes[start:end] for start, end in pairwise(self.offsets)]


def _redraw_unused(
    atoms: Singles, usage: Doubles, vectors: Singles, random: np.random.Generator
) -> None:
    unused = np.flatnonzero(usage.diagonal() == 0)
    atoms[unused] = unit_rows(vectors[random.integers(len(vectors), size=len(unused))])


def _warm_up(
    vectors: Sequence[Singles],
    pool: Sequence[Ints],
    settings: Settings,
    random: np.random.Generator,
) -> list[Singles]:
    """Learn atoms from mini-batches. Linked words are joined end to end, so both sides agree."""
    size = min(len(pool[0]), _WARM_UP_WORDS_PER_ATOM * settings.dimensions, _CHUNK)
    order = cycle(random.permutation(len(pool[0])).tolist())

    def draw(count: int) -> Singles:
        chosen = np.fromiter(order, int, count)
        parts = [x[rows[chosen]] for x, rows in zip(vectors, pool, strict=True)]
        batch: Singles = parts[0] if len(parts) == 1 else np.hstack(parts) * 0.5**0.5
        return batch

    atoms = unit_rows(draw(settings.dimensions))
    languages = np.zeros(size, int)
    untied = Ties(np.zeros(size + 1, int), np.zeros(0, int), np.zeros(0, "f"))
    singly = Groups(np.arange(size), np.arange(size + 1))
    # Long strides carry the atoms quickly to their places; short ones then average the noise out.
    for stride in np.linspace(1.8, 0.05, _WARM_UP_BATCHES, dtype="f"):
        batch, codes = draw(size), np.zeros((size, len(atoms)), "f")
        slopes, grams = batch @ atoms.T - np.float32(settings.sparsity), (atoms @ atoms.T)[None]
        objective = Quadratic(slopes, grams, languages, untied)
        descent.descend_codes(codes, objective, singly, tolerance=0.0, sweeps=3)
        usage, targets = (total.astype(float) for total in descent.code_products(codes, batch))
        best = atoms.copy()
        descent.descend_atoms(best, usage, targets, 1)
        atoms = unit_rows(atoms + stride * (best - atoms))
        _redraw_unused(atoms, usage, batch, random)
    edges = np.cumsum([0, *(x.shape[1] for x in vectors)])
    return [unit_rows(atoms[:, start:end]) for start, end in pairwise(edges)]


def _descend(
    problem: _Problem, atoms: list[Singles], settings: Settings, random: np.random.Generator
) -> Factorisation:
    codes = np.zeros((problem.size, settings.dimensions), np.float32)
    objectives: list[float] = []
    before, converged = atoms, False
    slack = settings.tolerance**0.5 * (problem.energy / problem.size) ** 0.5
    with progress("Learning sparse codes") as advance:
        while len(objectives) < settings.max_rounds and not converged:
            ahead = [new + _MOMENTUM * (new - old) for new, old in zip(atoms, before, strict=True)]
            ahead = [a / np.maximum(1, np.linalg.norm(a, axis=1, keepdims=True)) for a in ahead]
            trial = codes.copy()
            problem.fit_codes(trial, ahead, slack, 10)
            objective = problem.fit_atoms(trial, ahead, random)
            gain = objectives[-1] - objective if objectives else np.inf
            if gain < 0 and before is not atoms:  # The momentum overshot: go again without it.
                before = atoms
                continue
            before, atoms, codes = atoms, ahead, trial
            objectives.append(objective)
            converged = gain <= settings.tolerance * objective
            advance(1)
        if converged:
            problem.fit_codes(codes, atoms, slack / 10, 100)
    return Factorisation(problem.split(codes), atoms, objectives, converged)


def _check(vectors: Sequence[Singles], links: Sparse, settings: Settings) -> None:
    if len(vectors) != (1 if links is None else 2):
        raise InputError("give one matrix of vectors, or two and the links between their rows")
    if not all(x.ndim == 2 and x.size and np.isfinite(x.sum(1)).all() for x in vectors):
        raise InputError("the vectors must be a matrix of finite numbers, one row a word")
    if (values := sum(map(len, vectors)) * settings.dimensions) > MAX_CODE_VALUES:
        raise InputError(
            f"words times dimensions is {values:,}, over the limit of {MAX_CODE_VALUES:,}",
            remedy="use fewer words or fewer dimensions",
        )
    if links is not None:
        if links.shape != tuple(map(len, vectors)):
            raise InputError("the links need a row a source word and a column a target word")
        if not links.count_nonzero():
            raise InputError("there are no links at all, so nothing would tie the two languages")
        if not (np.isfinite(links.data) & (links.data >= 0)).all():
            raise InputError("the weights of links must be finite and not negative")


def factorise(
    vectors: Sequence[Singles],
    links: Sparse = None,
    settings: Settings | None = None,
    *,
    threads: int | None = None,
) -> Factorisation:
    """Find sparse non-negative codes for one matrix of vectors, or for two and their links."""
    settings = settings or Settings()
    vectors = [np.ascontiguousarray(side, np.float32) for side in vectors]
    links = None if links is None else sparse.csr_array(links)
    _check(vectors, links, settings)
    random = np.random.default_rng(settings.seed)
    pool = [np.arange(len(vectors[0]))] if links is None else links.nonzero()
    with threadpool_limits(1, "blas"):
        atoms = _warm_up(vectors, pool, settings, random)
        return _descend(_Problem(vectors, links, settings, threads), atoms, settings, random)
