"""Mutual information and its greedy criteria, from tables that add up over blocks."""

from typing import Any

import numpy as np
from dask.delayed import Delayed

from featsel import _featsel
from featsel.base.result import Result
from featsel.base.search import path_of, plan_of
from featsel.dask.codes import Block, add_tables, bin_blocks, bin_shards, entropies_of
from featsel.dask.grid import Grid
from featsel.dask.search import StripedSearch
from featsel.dask.tasks import computed, persisted, shared, task, tree
from featsel.numerics.binning import binning_of, classes_of
from featsel.problem.problem import Problem
from featsel.problem.target import Numbers, Target
from featsel.runtime.records import Binning, Criterion, Grouping, LastPick
from featsel.runtime.types import Array
from featsel.selectors.information import MIM, Greedy, graded_ranking


class BinnedGrid:
    """The bins of every block, held by the workers."""

    def __init__(self, grid: Grid, target: Target, binning: Binning) -> None:
        class_of, classes, weights = classes_of(target, grid.header, binning.textbook)
        # A sketch holds some of the values, with whole weights that add up exactly.
        can_sketch = (
            _featsel.are_repeats(weights)
            and binning.method in ("quantile", "uniform")
            and not grid.header.nominal.any()
        )
        if not (
            can_sketch and grid.is_tall(((binning.bins or _featsel.USUAL_BINS) + 1) ** 2 * classes)
        ):
            grid = grid.in_shards()
        self.grid = grid
        self.rows = [
            shared(Grouping(class_of[band], classes, weights[band])) for band in grid.bands
        ]
        masses, total = np.bincount(class_of, weights, classes), weights.sum()
        observations = _featsel.observations_of(weights, binning.textbook)
        self.class_entropy = int(_featsel.entropies(masses, classes)[0])
        self.class_sizes = (masses * (observations / total)).tolist()
        if len(self.rows) == 1:
            self.blocks = bin_shards(grid, self.rows[0], isinstance(target, Numbers), binning)
            kinds = computed([block.kinds for block in self.blocks[0]])
            self.constant, identifiers = map(np.concatenate, zip(*kinds, strict=True))
            self.identifiers = np.flatnonzero(identifiers)
        else:
            self.blocks, constants = bin_blocks(grid, self.rows, total, observations, binning)
            self.constant, self.identifiers = np.concatenate(computed(constants)), np.empty(0, int)

    def entropies(self, partners: list[Any]) -> list[Delayed]:
        """Each stripe's, beside a partner column that comes band by band."""
        if len(self.rows) == 1:
            return [task(Block.entropies, own, self.rows[0], partners[0]) for own in self.blocks[0]]
        tables = (
            [task(Block.tables, *own) for own in zip(stripe, self.rows, partners, strict=True)]
            for stripe in zip(*self.blocks, strict=True)
        )
        return [task(entropies_of, tree(add_tables, parts)) for parts in tables]


class Criteria(StripedSearch):
    def __init__(self, binned: BinnedGrid, criterion: Criterion, keep: list[int]) -> None:
        self.binned, self.picks = binned, 0
        self.criterion = shared(criterion)
        self.alone = persisted(binned.entropies([None] * len(binned.rows)))
        is_kept = np.isin(np.arange(len(binned.constant)), keep)
        stripes = zip(self.alone, binned.grid.stripes, strict=True)
        self.states = persisted(
            [task(_start, self.criterion, own, is_kept[at]) for own, at in stripes]
        )
        super().__init__(binned.grid, [state["scores"] for state in self.states])

    def contenders(self) -> list[Delayed]:
        best = task(min, [task(_best_grade, state) for state in self.states])
        return [task(_scores_of_grade, state, best) for state in self.states]

    def scores_after(self, stripe: int, column: int) -> list[Delayed]:
        self.picks += 1
        partners = [task(Block.column, band[stripe], column) for band in self.binned.blocks]
        pick = self.alone[stripe][:, column]
        parts = enumerate(
            zip(self.alone, self.states, self.binned.entropies(partners), strict=True)
        )
        self.states = persisted(
            [
                task(
                    _advance,
                    self.criterion,
                    *own,
                    pick,
                    self.picks,
                    column if at == stripe else None,
                )
                for at, own in parts
            ]
        )
        return [state["scores"] for state in self.states]


def learn(selector: MIM | Greedy, grid: Grid, problem: Problem) -> Result:
    binned = BinnedGrid(grid, problem.target, binning_of(selector.bins, selector.textbook))
    problem.data.identifiers = binned.identifiers
    # Before any pick, every criterion gives a column its relevance.
    name, beta = getattr(selector, "criterion", "MRMR"), getattr(selector, "beta", 0.0)
    varied = int(np.count_nonzero(~binned.constant))
    criterion = Criterion(
        name, beta, binned.class_entropy, binned.class_sizes, varied, bool(selector.textbook)
    )
    search = Criteria(binned, criterion, problem.keep)
    relevance = np.concatenate(computed(search.scores)).clip(0)
    if isinstance(selector, MIM):
        grades = np.concatenate(computed([state["grades"] for state in search.states]))
        return graded_ranking(problem, relevance, grades, binned.constant)
    picks = _featsel.search(problem.data.job, search, plan_of(selector, problem))
    return path_of(selector, problem, picks, relevance, binned.constant)


def _start(criterion: Criterion, alone: Array, is_kept: Array) -> "_featsel.Standing":
    standing = _featsel.advance_criterion(criterion, alone.ravel(), None)
    _, _, levels = alone
    standing["scores"][(levels < 2) & ~is_kept] = -np.inf
    return standing


def _best_grade(standing: "_featsel.Standing") -> int:
    grades = standing["grades"][standing["scores"] > -np.inf]
    return int(grades.min(initial=np.iinfo(grades.dtype).max))


def _scores_of_grade(standing: "_featsel.Standing", grade: int) -> Array:
    return np.where(standing["grades"] == grade, standing["scores"], -np.inf)


def _advance(
    criterion: Criterion,
    alone: Array,
    earlier: "_featsel.Standing",
    beside: Array,
    pick: Array,
    picks: int,
    taken: int | None,
) -> "_featsel.Standing":
    """A stripe's standing after a pick, which is its column `taken` if it lies in this stripe."""
    last = LastPick(earlier["totals"], earlier["grades"], beside.ravel(), pick.tolist(), picks)
    standing = _featsel.advance_criterion(criterion, alone.ravel(), last)
    standing["scores"][np.isneginf(earlier["scores"])] = -np.inf
    if taken is not None:
        standing["scores"][taken] = -np.inf
    return standing
