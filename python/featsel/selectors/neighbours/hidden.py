"""Columns that hide from the Relief family by deciding who the neighbours are.

A step in a binary or nominal column can outweigh those in dozens of continuous ones. A row's
neighbours then all share its level, and the column scores as useless however much it matters.
Neighbours that are found without it show its worth.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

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


class Steps(NamedTuple):
    """Each column's mean difference from a neighbour and from a random row, over some rows."""

    near: Array
    usual: Array
    rows: int


def steps_of(job: Job, points: Points, rows: Array, neighbours: Array) -> Steps:
    strangers = np.random.default_rng(0).permutation(points.coordinates.shape[0])[: len(rows)]
    near, usual = points.summed_differences(job, rows, np.array([neighbours, strangers]))
    return Steps(near / len(rows), usual / len(rows), len(rows))


def hidden_columns(points: Points, steps: Steps) -> Iterator[Hidden]:
    # One step is added, since a column that seldom differs at all can miss every neighbour by luck.
    near = steps.near + 1 / steps.rows
    columns = np.flatnonzero(near < VISIBLE * steps.usual)
    if not len(columns):
        return
    usual = steps.usual[columns]
    depth = 1 - near[columns] / (VISIBLE * usual)
    pairs = np.random.default_rng(0).integers(points.coordinates.shape[0], size=(2, TWIN_PAIRS))
    searches = _families(points.differences(pairs[0], pairs[1], columns)) % MOST_SEARCHES
    for search in np.unique(searches):
        own = searches == search
        yield Hidden(columns[own], depth[own], usual[own])


def _families(differences: Array) -> Array:
    """Numbers the columns of `differences` from 0, and gives twins the same number."""
    families, left = np.zeros(differences.shape[1], int), np.arange(differences.shape[1])
    while len(left):
        first = differences[:, left[:1]]
        left = left[np.abs(differences[:, left] - first).sum(axis=0) > TWINS * np.abs(first).sum()]
        families[left] += 1
    return families
