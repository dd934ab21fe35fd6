"""Finding the copies among the columns of a grid."""

import numpy as np

from featsel.dask.grid import Grid
from featsel.dask.tasks import computed, literal, persisted, tree
from featsel.numerics.copies import Copies, Projections, confirm, random_vectors, suspects
from featsel.problem.data import Data
from featsel.problem.problem import Problem
from featsel.runtime.types import Array


def copies_in(grid: Grid, problem: Problem) -> Copies:
    weights, bands = problem.target.weights, range(len(grid.bands))
    vectors = random_vectors(weights)
    given = persisted([literal(vectors[band]) for band in grid.bands])
    stripes = (
        tree(_add, [grid.read(Projections.of, band, stripe, given[band]) for band in bands])
        for stripe in range(len(grid.stripes))
    )
    parts = computed(list(stripes))
    found = Projections(
        np.vstack([own.values for own in parts]), np.vstack([own.dense_gaps() for own in parts])
    )
    pairs = suspects(found, vectors, grid.header.nominal, problem.keep)
    if not len(pairs.columns):
        return pairs
    involved, local = pairs.within()
    grid = grid.take_columns(involved).in_one_stripe()
    # Text is coded block by block, which keeps equal columns equal.
    verdicts = [
        grid.read(_confirm, at, 0, literal(local), literal(weights[band] > 0))
        for at, band in enumerate(grid.bands)
        if weights[band].any()
    ]
    return pairs.take(np.all(computed(verdicts), axis=0))


def _add(*parts: Projections) -> Projections:
    gaps = [own.gaps for own in parts if own.gaps is not None]
    return Projections(
        np.sum([own.values for own in parts], axis=0), np.sum(gaps, axis=0) if gaps else None
    )


def _confirm(data: Data, pairs: Copies, rows: Array) -> Array:
    return confirm(data.take_rows(rows), pairs)
