"""`GramSchmidt` over shards of columns. The driver holds the basis, and a shard what is left of
its own columns.
"""

from typing import Any, NamedTuple

import numpy as np
from dask.delayed import Delayed

from featsel._featsel import EXPLAINED, SPENT
from featsel.dask.grid import Grid, computed, persisted, shared, task
from featsel.dask.search import drive
from featsel.numerics.scaled import Scaled, spread_of
from featsel.problem.data import Data
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.gram_schmidt import GramSchmidt, outputs_of


class Remainder(NamedTuple):
    """Of each column: its squared norm at first and now, and its products with the residuals."""

    norms: Array
    remaining: Array
    covariances: Array


def learn(selector: GramSchmidt, grid: Grid, target: Any, job: Job) -> tuple[Array, Array]:
    grid, center = grid.in_shards(), bool(selector.center)
    weights, outputs = outputs_of(target, center)
    given = shared(target.weights), shared(outputs * weights)
    shards = persisted(
        [grid.read(_centred, 0, at, given[0], center) for at in range(len(grid.stripes))]
    )
    states = persisted([task(_start, shard, given[1]) for shard in shards])
    first = [task(_scores, state) for state in states]
    alone, constant = (
        np.concatenate(computed(parts)) for parts in (first, [own[2] for own in shards])
    )
    basis = [np.full(len(weights), weights.sum() ** -0.5)] * center
    unexplained = [float(len(outputs))]

    def accept(stripe: int, column: int) -> list[Delayed] | None:
        values, norm = computed([task(_column, shards[stripe], column), shards[stripe][1][column]])
        for unit in 2 * basis:
            values = values - unit * (unit * weights @ values)
        if (left := values**2 @ weights) > SPENT * norm:
            basis.append(values / np.sqrt(left))
            explained = outputs @ (basis[-1] * weights)
            unexplained[0] -= explained @ explained
            step = shared((basis[-1] * weights, explained))
            states[:] = persisted(
                [task(_deflate, *pair, step) for pair in zip(shards, states, strict=True)]
            )
        return [task(_scores, state) for state in states] if unexplained[0] > EXPLAINED else None

    picks = drive(grid, job, selector._plan(grid.header), first, accept)
    selector._record(grid.header, *picks, constant)
    return alone.clip(0), constant


def _centred(data: Data, weights: Array, center: bool) -> tuple[Scaled, Array, Array]:
    """The columns, their squared norms, and which are constant."""
    data, weights = data.take_rows(weights > 0), weights[weights > 0]
    spread = spread_of(data, weights)
    Z = Scaled.of(data, spread.mean * center, np.ones(data.columns))
    return Z, Z.column_squares(weights) * ~spread.constant, spread.constant


def _start(shard: tuple[Scaled, Array, Array], outputs: Array) -> Remainder:
    return Remainder(shard[1], shard[1], shard[0].transposed_times(outputs.T))


def _column(shard: tuple[Scaled, Array, Array], column: int) -> Array:
    return shard[0].take([column]).dense()[:, 0]


def _deflate(
    shard: tuple[Scaled, Array, Array], state: Remainder, step: tuple[Array, Array]
) -> Remainder:
    along = shard[0].transposed_times(step[0])
    return Remainder(
        state.norms, state.remaining - along**2, state.covariances - np.outer(along, step[1])
    )


def _scores(state: Remainder) -> Array:
    is_open = (state.remaining > SPENT * state.norms) & (state.norms > 0)
    squares = (state.covariances**2).sum(axis=1)
    return np.divide(squares, state.remaining, out=np.full(len(squares), -np.inf), where=is_open)
