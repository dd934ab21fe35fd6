"""Finding the columns that repeat another: exactly, or in another unit and from another origin.

Copies have parallel projections on random vectors, so one pass finds the suspects. A comparison
row by row then confirms each. Both steps work on blocks of rows, for a distributed table.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from featsel import _featsel
from featsel.problem.containers import matrix_parts, with_stored
from featsel.problem.data import Data
from featsel.problem.problem import Problem
from featsel.runtime.memory import batches
from featsel.runtime.types import Array, Table

# A copy may differ by rounding alone, which is this share of a value in each precision. Any more
# can be signal, as between the times at which something starts and ends.
DOUBLE, SINGLE = 1e-12, 2.0**-22
# Directions are compared on a grid of so many steps, whose lines such rounding seldom crosses.
GRID = 64
# So many rows tell most dense columns apart, which spares a pass over the rest.
FIRST_ROWS = 128


class Copies(NamedTuple):
    """Each of the `columns` is `slopes` times its original, plus a constant."""

    columns: Array
    originals: Array
    slopes: Array

    def take(self, which: Array | slice) -> "Copies":
        return Copies(self.columns[which], self.originals[which], self.slopes[which])

    def within(self) -> tuple[Array, "Copies"]:
        """The columns that are involved, and the same pairs by their places among those."""
        involved, places = np.unique([self.columns, self.originals], return_inverse=True)
        columns, originals = places.reshape(2, -1)
        return involved, Copies(columns, originals, self.slopes)


NO_COPIES = Copies(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))


@dataclass
class Projections:
    """Columns x 8: the products with the vectors of the observed values, and of the gaps' mask."""

    values: Array
    gaps: Array | None = None

    @classmethod
    def of(cls, data: Data, vectors: Array) -> "Projections":
        found = cls(_project(data, data.values, vectors))
        if len(columns := np.flatnonzero(np.isnan(found.values[:, 0]))):
            part, found.gaps = data.take_columns(columns), np.zeros_like(found.values)
            is_gap = np.isnan(part.stored)
            observed = with_stored(part.values, np.where(is_gap, 0, part.stored))
            found.values[columns] = _project(part, observed, vectors)
            found.gaps[columns] = _project(part, with_stored(part.values, is_gap), vectors)
        return found

    def dense_gaps(self) -> Array:
        return np.zeros_like(self.values) if self.gaps is None else self.gaps


def _project(data: Data, X: Table, vectors: Array) -> Array:
    return _featsel.project(data.job, matrix_parts(X), vectors.ravel()).reshape(-1, 8)


def random_vectors(weights: Array) -> Array:
    """Rows x 8, and 0 on rows without weight. The first is constant, and so gives the sums."""
    vectors = np.random.default_rng(0).uniform(-1, 1, (len(weights), 8))
    vectors[:, 0] = 1
    vectors[weights == 0] = 0
    return vectors


def suspects(found: Projections, vectors: Array, nominal: Array, keep: list[int]) -> Copies:
    """Of parallel columns the original is the first, unless another is kept."""
    observed = vectors.sum(axis=0) - (0 if found.gaps is None else found.gaps)
    with np.errstate(all="ignore"):
        centred = found.values[:, 1:] - found.values[:, :1] * (
            observed[..., 1:] / observed[..., :1]
        )
        sizes = np.copysign(np.abs(centred) @ np.ones(7), centred[:, 0])
        # Of a constant only rounding is left.
        varies = np.abs(sizes) > 1e-14 * np.abs(found.values[:, 0])
        centred *= (7 * GRID / sizes)[:, None]
        mixer = np.random.default_rng(1).random(9)
        keys = np.rint(centred, out=centred) @ mixer[:7] + mixer[7] * nominal
    if found.gaps is not None:
        keys += mixer[8] * found.gaps[:, 1]
    columns = np.r_[np.array(keep, np.intp)[varies[keep]], np.flatnonzero(varies)]
    _, firsts, groups = np.unique(keys[columns].round(9), return_index=True, return_inverse=True)
    originals = columns[firsts][groups]
    is_copy = (columns != originals) & ~np.isin(columns, keep)
    columns, originals = columns[is_copy], originals[is_copy]
    return Copies(columns, originals, sizes[columns] / sizes[originals])


def confirm(data: Data, pairs: Copies) -> Array:
    """Whether the steps from each row to the next are in proportion.

    Each is judged at the size of its own values, so a shared outlier cannot hide a difference.
    """
    X = sparse.csc_array(data.values) if data.is_sparse else data.values
    agree = np.ones(len(pairs.columns), bool)
    for part in batches(len(agree), 1 + len(data.stored) // data.columns):
        own, other = (X[:, columns[part]].astype(np.float64) for columns in pairs[:2])
        precision = np.maximum(_precision(own), _precision(other))
        other = other * pairs.slopes[part]
        errors, slack = own - other, (abs(own) + abs(other)) * precision
        if data.is_sparse:
            errors, slack = errors.tocsr(), slack.tocsr()
        agree[part] = _nowhere_positive(abs(errors[1:] - errors[:-1]) - slack[1:] - slack[:-1])
    return agree


def _precision(X: Table) -> Array:
    """Of each column. It was rounded to float32 if it fits one, unless its numbers are whole."""
    with np.errstate(over="ignore"):
        fits_single = _nowhere_positive(abs(X - X.astype(np.float32)))
    return np.where(fits_single & ~_nowhere_positive(abs(X - np.rint(X))), SINGLE, DOUBLE)


def _nowhere_positive(X: Table) -> Array:
    return (X > 0).sum(axis=0) == 0


def find_copies(problem: Problem) -> Copies:
    data, head = problem.data, np.flatnonzero(problem.target.weights)[:FIRST_ROWS]
    if not data.is_sparse and data.rows > FIRST_ROWS:
        columns = _not_unique(data.take_rows(head))
        if 2 * len(columns) < data.columns:
            found = _find(problem.take_columns(columns)) if len(columns) else NO_COPIES
            return Copies(columns[found.columns], columns[found.originals], found.slopes)
    return _find(problem)


def _not_unique(head: Data) -> Array:
    """The columns that may be copies or have one, as far as these rows tell."""
    vectors = random_vectors(np.ones(head.rows))
    pairs = suspects(Projections.of(head, vectors), vectors, head.nominal, [])
    return np.union1d(pairs.within()[0], np.flatnonzero(head.measure().spans == 0))


def _find(problem: Problem) -> Copies:
    data, weights = problem.data, problem.target.weights
    vectors = random_vectors(weights)
    pairs = suspects(Projections.of(data, vectors), vectors, data.nominal, problem.keep)
    if not len(pairs.columns):
        return pairs
    involved, local = pairs.within()
    return pairs.take(confirm(data.take_columns(involved).take_rows(weights > 0), local))
