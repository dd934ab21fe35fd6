"""Mutual information and its greedy criteria, from tables that add up over blocks."""

from typing import Any

import numpy as np
from dask.delayed import Delayed

from featsel import _featsel
from featsel.base.binning import binning_of, classes_of
from featsel.base.target import Numbers
from featsel.base.threads import Job
from featsel.base.types import Array
from featsel.dask.codes import Block, add_tables, bin_blocks, bin_shards, entropies_of
from featsel.dask.grid import Grid, computed, persisted, shared, task, tree
from featsel.dask.search import drive
from featsel.selectors.information import MIM, Greedy


def learn(selector: MIM | Greedy, grid: Grid, target: Any, job: Job) -> tuple[Array, Array]:
    (class_of, classes, weights), binning = (
        classes_of(target, grid.header),
        binning_of(selector.bins),
    )
    # A sketch holds values and whole weights. The other ways to bin need a column's rows.
    needs_rows = binning[0] == "mdl" or grid.header.nominal.any() or (weights % 1).any()
    grid = grid.in_shards() if needs_rows or grid.has_small_stripes() else grid
    rows = [shared((class_of[band], classes, weights[band])) for band in grid.bands]
    if len(rows) == 1:
        blocks = bin_shards(grid, rows[0], isinstance(target, Numbers), binning)
        kinds = computed([block.kinds for block in blocks[0]])
        constant, identifiers = map(np.concatenate, zip(*kinds, strict=True))
        grid.header.identifiers = np.flatnonzero(identifiers)
    else:
        blocks, constants = bin_blocks(grid, rows, weights.sum(), binning)
        constant = np.concatenate(computed(constants))

    def entropies(partners: list[Any]) -> list[Delayed]:
        if len(rows) == 1:
            return [task(Block.entropies, block, rows[0], partners[0]) for block in blocks[0]]
        return [
            task(
                entropies_of,
                tree(
                    add_tables,
                    [task(Block.tables, *own) for own in zip(stripe, rows, partners, strict=True)],
                ),
            )
            for stripe in zip(*blocks, strict=True)
        ]

    class_entropy = int(_featsel.entropies(np.bincount(class_of, weights, classes), classes)[0])
    alone = persisted(entropies([None] * len(rows)))
    criterion = (
        getattr(selector, "_criterion", "MRMR"),
        getattr(selector, "beta", 0.0),
        class_entropy,
    )
    states = persisted([task(_advance, criterion, own) for own in alone])
    relevance = np.concatenate(computed([state[1] for state in states])).clip(0)
    taken: list[int] = []

    def accept(stripe: int, column: int) -> list[Delayed]:
        taken.append(column)
        beside = entropies([task(Block.column, band[stripe], column) for band in blocks])
        pick = alone[stripe][:, column]
        states[:] = persisted(
            [
                task(
                    _advance,
                    criterion,
                    alone[at],
                    (state, beside[at], pick, len(taken)),
                    column if at == stripe else None,
                )
                for at, state in enumerate(states)
            ]
        )
        return [state[1] for state in states]

    if isinstance(selector, Greedy):
        picks = drive(grid, job, selector._plan(grid.header), [own[1] for own in states], accept)
        selector._record(grid.header, *picks, constant)
    return relevance, constant


def _advance(
    criterion: tuple[str, float, int], alone: Array, step: Any = None, taken: int | None = None
) -> tuple[Array, Array]:
    """A stripe's totals and scores: at first, or after a `step`, perhaps with a column `taken`."""
    if step is None:
        totals, scores = _featsel.advance_criterion(criterion, alone.ravel(), None)
        return totals, np.where(alone[0] > 0, scores, -np.inf)
    (totals, earlier), beside, pick, count = step
    totals, scores = _featsel.advance_criterion(
        criterion, alone.ravel(), (totals, beside.ravel(), pick.tolist(), count)
    )
    scores[np.isneginf(earlier)] = -np.inf
    if taken is not None:
        scores[taken] = -np.inf
    return totals, scores
