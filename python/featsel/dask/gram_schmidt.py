"""`GramSchmidt` over shards. The driver holds the basis, and each shard its remainders."""

from dataclasses import dataclass

import numpy as np
from dask.delayed import Delayed

from featsel import _featsel
from featsel.base.result import Result
from featsel.base.search import path_of, plan_of
from featsel.dask.grid import Grid
from featsel.dask.search import StripedSearch
from featsel.dask.tasks import computed, persisted, shared, task
from featsel.problem.containers import as_dense
from featsel.problem.data import Data
from featsel.problem.problem import Problem
from featsel.problem.target import Target
from featsel.runtime.records import Candidates
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.gram_schmidt import GramSchmidt, candidates_of, outputs_of


@dataclass
class Shard:
    """Some whole columns, with the fields of their `Candidates`."""

    data: Data
    shift: Array
    norms: Array
    weights: Array
    constant: Array

    def candidates(self) -> Candidates:
        return Candidates(self.data.matrix, self.shift, self.norms, self.weights)

    def __sizeof__(self) -> int:
        """So that Dask knows when to spill."""
        return self.data.stored.nbytes * (2 if self.data.is_sparse else 1)


class Projections(StripedSearch):
    def __init__(self, grid: Grid, target: Target, center: bool) -> None:
        weights, outputs = outputs_of(target, center)
        self.basis = _featsel.Basis(weights, outputs.ravel(), center)
        given, stripes = shared(target.weights), range(len(grid.stripes))
        self.shards = persisted([grid.read(_shard, 0, at, given, center) for at in stripes])
        given = shared(outputs.ravel())
        self.states = persisted([task(_start, shard, given) for shard in self.shards])
        super().__init__(grid, [task(_scores, state) for state in self.states])

    def propose(self) -> int | None:
        column = super().propose()
        return None if self.basis.explains_all() else column

    def scores_after(self, stripe: int, column: int) -> list[Delayed]:
        parts = task(_column, self.shards[stripe], column), self.scores[stripe][column]
        values, score = computed(parts)
        if score == -np.inf:  # A kept column may add nothing to the earlier ones.
            return self.scores
        step = shared(self.basis.add(Job(1), values))
        self.states = persisted(
            [
                task(_deflate, shard, state, step, column if at == stripe else None)
                for at, (shard, state) in enumerate(zip(self.shards, self.states, strict=True))
            ]
        )
        return [task(_scores, state) for state in self.states]


def learn(selector: GramSchmidt, grid: Grid, problem: Problem) -> Result:
    search = Projections(grid.in_shards(), problem.target, bool(selector.center))
    scores = np.concatenate(computed(search.scores)).clip(0)
    constant = np.concatenate(computed([shard.constant for shard in search.shards]))
    picks = _featsel.search(problem.data.job, search, plan_of(selector, problem))
    return path_of(selector, problem, picks, scores, constant, fills_up=False)


def _shard(data: Data, weights: Array, center: bool) -> Shard:
    data, weights = data.take_rows(weights > 0), weights[weights > 0]
    candidates, constant = candidates_of(data, weights, center)
    return Shard(data, candidates.shift, candidates.norms, weights, constant)


def _start(shard: Shard, outputs: Array) -> "_featsel.Remainders":
    return _featsel.first_remainders(shard.data.job, shard.candidates(), outputs)


def _column(shard: Shard, column: int) -> Array:
    values = as_dense(shard.data.take_columns(np.array([column])).values).ravel()
    return values.astype(np.float64) - shard.shift[column]


def _deflate(
    shard: Shard, state: "_featsel.Remainders", step: "_featsel.Step", taken: int | None
) -> "_featsel.Remainders":
    return _featsel.next_remainders(shard.data.job, shard.candidates(), state, step, taken)


def _scores(state: "_featsel.Remainders") -> Array:
    return np.where(state["scores"] < 0, -np.inf, state["scores"])
