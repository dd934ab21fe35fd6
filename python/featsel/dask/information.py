"""Mutual information and its greedy criteria, from tables that add up over blocks."""

from typing import Any

import numpy as np
from dask.delayed import Delayed

from featsel import _featsel
from featsel.dask.codes import Block, add_tables, bin_blocks, bin_shards, entropies_of
from featsel.dask.grid import Grid, computed, persisted, shared, task, tree
from featsel.dask.search import drive
from featsel.numerics.binning import binning_of, classes_of
from featsel.problem.target import Numbers
from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.information import MIM, Greedy


def learn(selector: MIM | Greedy, grid: Grid, target: Any, job: Job) -> tuple[Array, Array]:
    (class_of, classes, weights), binning = (
        classes_of(target, grid.header),
        binning_of(selector.bins),
    )
    # A sketch holds some of the values, with whole weights that add up exactly.
    is_whole = _featsel.are_repeats(weights)
    can_sketch = is_whole and selector.bins not in ("mdl", None) and not grid.header.nominal.any()
    if not (can_sketch and grid.is_tall(((binning[1] or _featsel.USUAL_BINS) + 1) ** 2 * classes)):
        grid = grid.in_shards()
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
    keep, size = selector._plan(grid.header) if isinstance(selector, Greedy) else ([], 0)
    is_open = ~constant | np.isin(np.arange(len(constant)), keep)
    stripes = zip(alone, grid.stripes, strict=True)
    states = persisted([task(_start, criterion, own, is_open[at]) for own, at in stripes])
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
        picks = drive(grid, job, (keep, size), [own[1] for own in states], accept)
        selector._record(grid.header, *picks, constant)
    return relevance, constant


def _start(criterion: tuple[str, float, int], alone: Array, is_open: Array) -> tuple[Array, Array]:
    """A stripe's totals and scores."""
    totals, scores = _featsel.advance_criterion(criterion, alone.ravel(), None)
    return totals, np.where(is_open, scores, -np.inf)


def _advance(
    criterion: tuple[str, float, int], alone: Array, step: Any, taken: int | None
) -> tuple[Array, Array]:
    """Likewise after a pick, which `taken` is if it lies in this stripe."""
    (totals, earlier), beside, pick, count = step
    totals, scores = _featsel.advance_criterion(
        criterion, alone.ravel(), (totals, beside.ravel(), pick.tolist(), count)
    )
    scores[np.isneginf(earlier)] = -np.inf
    if taken is not None:
        scores[taken] = -np.inf
    return totals, scores
