"""All that a univariate selector needs of some rows. Two tallies add up to that of both."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from featsel import _featsel
from featsel.numerics.summary import TINY, Summary, summarize
from featsel.problem.data import Data
from featsel.problem.levels import number_levels
from featsel.problem.target import Labels, Numbers, Target, TooFewRows, one_group, one_row
from featsel.runtime.types import Array
from featsel.stored import Stored


@dataclass
class Tally(Stored):
    """Its groups are the classes. For a numeric y they are two soft ones: with y scaled to u in
    [0, 1], a row belongs to a "low" group with weight 1 - u and to a "high" group with weight u.
    """

    summary: Summary
    # The rows that have weight, their weight, and whether all weights are whole.
    carriers: int
    weight: float
    is_whole: bool
    # Of classes: their labels, and by class their weight and their rows, of which weight 2 is two.
    classes: Array | None = None
    sizes: Any = None
    # Of a numeric y: its range; the sum of squares of u where each column is observed; and u's
    # histogram, as values and weights.
    bounds: Any = None
    squares: Any = None
    histogram: Any = None
    # Columns whose commonest value is not zero, and those values. `nonzeros` counts the others.
    backgrounds: Any = None
    # Classes x columns: the weight of the values above zero.
    positives: Any = None

    @classmethod
    def of(cls, data: Data, target: Target) -> "Tally":
        weights = target.weights
        summary = replace(summarize(data, target.grouping), one_row=one_row(weights))
        tally = cls(
            summary,
            int(np.count_nonzero(weights)),
            weights.sum(),
            not target.is_weighted or _featsel.are_repeats(weights),
        )
        if isinstance(target, Labels):
            return replace(
                tally, classes=target.classes, sizes=np.array([target.sizes, target.rows()])
            )
        assert isinstance(target, Numbers)
        u, carried = target.in_unit_range(), target.values[weights > 0]
        low, high = summary.groups()
        mean = high.count / np.maximum(low.count + high.count, TINY)
        if summary.has_gaps:
            raw = summarize(data, one_group(weights * u**2)).total().count
            squares = raw - high.count * mean
        else:
            squares = np.atleast_1d(np.sum(weights * (u - mean) ** 2))
        bounds = np.array([carried.min(), carried.max()])
        return replace(tally, bounds=bounds, squares=squares, histogram=_histogram(u, weights))

    def labels(self) -> Labels:
        """With one row for each class, which weighs as many as the class has."""
        assert self.classes is not None
        return Labels(self.classes, np.arange(len(self.classes)), self.sizes[1], self.sizes[0])

    def require_variety(self, owner: str) -> None:
        if self.classes is not None:
            self.labels().require_variety(owner)
        elif self.bounds[0] == self.bounds[1]:
            raise TooFewRows(f"y is constant over its {self.carriers} sample(s)")

    def __add__(self, other: "Tally") -> "Tally":
        """Both must have counted against the same `backgrounds`."""
        if self.classes is None:
            bounds = np.array(
                [min(self.bounds[0], other.bounds[0]), max(self.bounds[1], other.bounds[1])]
            )
            a, b = self.within(bounds), other.within(bounds)
            (count_a, mean_a), (count_b, mean_b) = a.observed(), b.observed()
            between = (
                (mean_a - mean_b) ** 2 * count_a * count_b / np.maximum(count_a + count_b, TINY)
            )
            histogram = _histogram(*np.hstack([a.histogram, b.histogram]))
            joined = replace(a, squares=a.squares + b.squares + between, histogram=histogram)
        else:
            classes, places = _united(self.classes, other.classes)
            a, b = (own.among(classes, at) for own, at in zip((self, other), places, strict=True))
            positives = None if a.positives is None else a.positives + b.positives
            joined = replace(a, sizes=a.sizes + b.sizes, positives=positives)
        return replace(
            joined,
            summary=a.summary + b.summary,
            carriers=a.carriers + b.carriers,
            weight=a.weight + b.weight,
            is_whole=a.is_whole and b.is_whole,
        )

    def observed(self) -> tuple[Array, Array]:
        """Where each column is observed: the weight of the rows, and their mean u."""
        low, high = self.summary.counts()
        return low + high, high / np.maximum(low + high, TINY)

    def within(self, bounds: Array) -> "Tally":
        """In a wider range, each soft group is a mixture of the two old ones."""
        if (bounds == self.bounds).all():
            return self
        ends, groups = (self.bounds - bounds[0]) / np.ptp(bounds), self.summary.groups()
        mixed = [
            groups[0].weighted(low) + groups[1].weighted(high) for low, high in (1 - ends, ends)
        ]
        cells = self.summary.cells.copy()
        for own, group in zip(cells, mixed, strict=True):
            group.store(own)
        values, masses = self.histogram
        return replace(
            self,
            summary=replace(self.summary, cells=cells),
            bounds=bounds,
            squares=self.squares * np.ptp(ends) ** 2,
            histogram=np.array([ends[0] + values * np.ptp(ends), masses]),
        )

    def among(self, classes: Array, places: Array) -> "Tally":
        """With empty groups for the classes that it lacks."""
        if np.array_equal(places, np.arange(len(classes))):
            return replace(self, classes=classes)

        def spread(values: Array) -> Array:
            wider = np.zeros((len(classes), *values.shape[1:]))
            wider[places] = values
            return wider

        summary = replace(self.summary, cells=spread(self.summary.cells))
        positives = None if self.positives is None else spread(self.positives)
        return replace(
            self,
            summary=summary,
            classes=classes,
            sizes=spread(self.sizes.T).T,
            positives=positives,
        )


def side_by_side(tallies: list[Tally]) -> Tally:
    """Of the same rows, and of one range of columns after another."""
    summaries, first = [tally.summary for tally in tallies], tallies[0]
    slots = max(summary.cells.shape[2] for summary in summaries)
    summary = Summary(
        np.hstack([summary.with_slots(slots) for summary in summaries]),
        np.concatenate([summary.origin for summary in summaries]),
        np.concatenate([summary.constant for summary in summaries]),
        first.summary.one_row,
    )
    joined, widths = replace(first, summary=summary), [len(own.origin) for own in summaries]
    if first.squares is not None:
        joined.squares = np.concatenate(
            [
                np.broadcast_to(own.squares, width)
                for own, width in zip(tallies, widths, strict=True)
            ]
        )
    if first.positives is not None:
        joined.positives = np.hstack([own.positives for own in tallies])
    if first.backgrounds is not None:
        columns, values = zip(*(own.backgrounds for own in tallies), strict=True)
        starts = np.cumsum([0, *widths[:-1]])
        joined.backgrounds = np.concatenate([*map(np.add, columns, starts)]), np.concatenate(values)
    return joined


def _histogram(u: Array, weights: Array) -> Array:
    """Up to 256 values, and their weights."""
    bins = (u * 255.99).astype(np.intp)
    masses, sums = np.bincount(bins, weights), np.bincount(bins, weights * u)
    return np.array([sums[masses > 0] / masses[masses > 0], masses[masses > 0]])


def _united(first: Array, second: Any) -> tuple[Array, list[Array]]:
    """All classes, and the places of each side's among them."""
    if (first.dtype.kind in "biuf") != (second.dtype.kind in "biuf"):
        raise ValueError(
            f"y has the label {second.tolist()[0]!r}, but earlier rows had {first.tolist()[0]!r}"
        )
    classes, places = number_levels(np.concatenate([first, second]))
    return classes, np.split(places, [len(first)])
