"""Columns that hide from the Relief family by deciding who the neighbours are.

A step in a binary or nominal column can outweigh those in dozens of continuous ones. A row's
neighbours then all share its level, and the column scores as useless however much it matters.
Neighbours that are found without it show its worth.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from featsel.runtime.threads import Job
from featsel.runtime.types import Array
from featsel.selectors.neighbours.points import Points

# A column begins to hide where neighbours differ in it by this share of what random rows do.
# Above it, a strong binary column keeps enough of its score to stand clear of noise.
VISIBLE = 0.1
# Twins differ in the same pairs of rows, but for this share, so each would hide the other.
TWINS = 0.3
# The pairs of rows on which twins are told, which measure that share to a few hundredths.
TWIN_PAIRS = 512
# For ten neighbours to agree in more independent binary columns takes about a million rows. So
# further hidden columns are related, like the indicators of one category, and can share a search.
MOST_SEARCHES = 16


@dataclass
class Hidden:
    """Columns to leave out of one search for neighbours."""

    columns: Array
    # How far each is hidden, from 0 to 1.
    depth: Array
    # How much random rows differ in each.
    usual: Array

    def chance(self, rows: float) -> Array:
        """About three standard errors of a useless column's score from so many rows."""
        return 1.5 * np.sqrt(self.usual / rows)

    def lift(self, scores: Array, again: Array, chance: Array) -> None:
        """Moves `scores` up towards what they are `again`, less `chance`, so that noise stays."""
        gains = again[self.columns] - chance - scores[self.columns]
        scores[self.columns] += self.depth * gains.clip(0)


def hidden_columns(job: Job, points: Points, rows: Array, neighbours: Array) -> Iterator[Hidden]:
    """Found from one of the `neighbours` of each of the `rows`."""
    rng = np.random.default_rng(0)
    strangers = rng.integers(points.coordinates.shape[0], size=len(rows))
    near, far = points.summed_differences(job, rows, np.array([neighbours, strangers]))
    # One step is added, since a column that seldom differs at all can miss every neighbour by luck.
    columns = np.flatnonzero(near + 1 < VISIBLE * far)
    if not len(columns):
        return
    depth, usual = 1 - (near[columns] + 1) / (VISIBLE * far[columns]), far[columns] / len(rows)
    pairs = rng.integers(points.coordinates.shape[0], size=(2, TWIN_PAIRS))
    searches = _families(points.differences(pairs[0], pairs[1], columns)) % MOST_SEARCHES
    for search in np.unique(searches):
        own = searches == search
        yield Hidden(columns[own], depth[own], usual[own])


def _families(steps: Array) -> Array:
    """Numbers the columns of `steps` from 0, and gives twins the same number."""
    families, left = np.zeros(steps.shape[1], int), np.arange(steps.shape[1])
    while len(left):
        first = steps[:, left[:1]]
        left = left[np.abs(steps[:, left] - first).sum(axis=0) > TWINS * np.abs(first).sum()]
        families[left] += 1
    return families
