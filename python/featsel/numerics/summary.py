"""Counts and centred moments of each column, by group of rows."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import reduce
from itertools import accumulate
from operator import add

import numpy as np

from featsel import _featsel
from featsel.problem.data import Data
from featsel.problem.target import one_group, one_row
from featsel.runtime.memory import batches, require_memory
from featsel.runtime.records import Grouping
from featsel.runtime.types import Array
from featsel.stored import Stored

TINY = np.finfo(np.float64).tiny


@dataclass(slots=True)
class Moments:
    """Of some columns, over the observed rows of one group. Adding two joins their groups."""

    count: Array
    # Less the summary's origin.
    mean: Array
    # The sum of squared deviations from the mean.
    squares: Array
    nonzeros: Array

    def __add__(self, other: "Moments") -> "Moments":
        count, step = self.count + other.count, other.mean - self.mean
        move = step * (other.count / np.maximum(count, TINY))
        squares = self.squares + other.squares + step * move * self.count
        return Moments(count, self.mean + move, squares, self.nonzeros + other.nonzeros)

    def weighted(self, factor: float) -> "Moments":
        return Moments(
            factor * self.count, self.mean, factor * self.squares, factor * self.nonzeros
        )

    def store(self, cells: Array) -> None:
        for slot, values in enumerate([self.count, self.mean, self.squares, self.nonzeros]):
            cells[..., slot] = values

    def scatter_against(self, other: "Moments") -> Array:
        """The sum of squares between two groups."""
        return (self.mean - other.mean) ** 2 * (
            self.count * other.count / (self.count + other.count)
        )

    @property
    def deviation(self) -> Array:
        """The population standard deviation."""
        return np.sqrt(self.squares / self.count)

    @property
    def variance(self) -> Array:
        """The sample variance. NaN where one row or less was seen."""
        return self.squares / np.where(self.count > 1, self.count - 1, np.nan)


@dataclass
class Summary(Stored):
    # Groups x columns x the fields of `Moments`. A fifth field means that X has NaN.
    cells: Array
    origin: Array
    constant: Array
    # What one row weighs: 1, or the least weight if that is smaller.
    one_row: float
    # The groups to set against the rest.
    contrasted: Sequence[int] = ()

    @property
    def has_gaps(self) -> bool:
        return self.cells.shape[2] > 4

    def with_slots(self, slots: int) -> Array:
        """A copy of the cells."""
        return np.pad(self.cells, [(0, 0), (0, 0), (0, slots - self.cells.shape[2])])

    def __add__(self, other: "Summary") -> "Summary":
        """Of the same groups and columns, in other rows."""
        cells = self.with_slots(max(self.cells.shape[2], other.cells.shape[2]))
        origin, constant = np.empty_like(self.origin), self.constant & other.constant
        for columns in self._blocks():
            a, b = self.part(columns), other.part(columns)
            seen = [own.cells[:, :, 0] > 0 for own in (a, b)]
            origin[columns] = np.where(seen[0].any(axis=0), a.origin, b.origin)
            own, new = (Moments(*np.moveaxis(part.cells, 2, 0)[:4]) for part in (a, b))
            new.mean = (new.mean + (b.origin - origin[columns])) * seen[1]
            (own + new).store(cells[:, columns])
            # Two constants make one only if they are the same.
            values = np.vstack([part.cells[:, :, 1] + part.origin for part in (a, b)])
            values[~np.vstack(seen)] = np.nan
            constant[columns] &= ~(np.fmin.reduce(values) < np.fmax.reduce(values))
        return Summary(cells, origin, constant, min(self.one_row, other.one_row))

    def _blocks(self) -> list[slice]:
        """Of columns, so that temporaries stay in cache."""
        return batches(len(self.origin), min(max(len(self.cells), 4), 32), 1 << 15)

    def counts(self) -> Array:
        """Groups x columns. Without gaps, one column stands for all."""
        return self.cells[:, : None if self.has_gaps else 1, 0]

    def groups(self) -> list[Moments]:
        groups = zip(self.counts(), self.cells, strict=True)
        return [Moments(count, cells[:, 1], cells[:, 2], cells[:, 3]) for count, cells in groups]

    def total(self) -> Moments:
        return reduce(add, self.groups())

    def contrasts(self) -> Iterator[tuple[Moments, Moments]]:
        """Each contrasted group and the rest. The rest is a sum, as a difference would cancel."""
        groups = self.groups()
        before, after = list(accumulate(groups[:-1])), list(accumulate(groups[:0:-1]))[::-1]
        for place in self.contrasted:
            yield groups[place], reduce(add, before[place - 1 : place] + after[place : place + 1])

    def scatter(self) -> tuple[Array, Array]:
        """The sums of squares between and within the groups."""
        if len(self.cells) == 2:
            first, second = self.groups()
            return first.scatter_against(second), first.squares + second.squares
        counts, means = self.counts(), self.cells[:, :, 1].copy()
        means -= np.einsum("gc,gc->c", counts / counts.sum(axis=0), means)
        means *= means
        return np.einsum("gc,gc->c", counts, means), self.cells[:, :, 2].sum(axis=0)

    def occupancy(self) -> tuple[Array, Array]:
        """The weight of each column's observed rows, and the number of groups that have some."""
        counts = self.counts()
        return counts.sum(axis=0), (counts > 0).sum(axis=0)

    def has_replicates(self) -> Array:
        """Whether some group has two observed rows. Any column separates lone rows."""
        rows, groups = self.occupancy()
        return rows > (groups + 0.5) * self.one_row

    def part(self, columns: slice | Array) -> "Summary":
        cells = self.cells[:, columns]
        return Summary(
            cells, self.origin[columns], self.constant[columns], self.one_row, self.contrasted
        )

    def map(self, formula: Callable[["Summary"], Array]) -> Array:
        """Applies a formula to one block of columns after another."""
        out = np.empty(len(self.origin))
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            for columns in self._blocks():
                out[columns] = formula(self.part(columns))
        return out


def summarize(data: Data, grouping: Grouping | None = None, *, allow_nan: bool = True) -> Summary:
    """One pass, which also refuses infinity. Without a grouping, all rows are one group."""
    grouping = grouping or one_group(np.ones(data.rows))
    groups = grouping.classes * len(grouping.weights) // data.rows
    shape = f"{data.owner} on {groups:,} classes x {data.columns:,} columns"
    require_memory(5 * groups * data.columns, shape, "fit it on some columns at a time")
    found = _featsel.summarize(data.job, data.matrix, grouping)
    cells = found["cells"].reshape(groups, data.columns, -1)
    summary = Summary(cells, found["origin"], found["constant"], one_row(grouping.weights))
    if not found["in_range"] or (summary.has_gaps and not allow_nan):
        data.refuse_values(allow_nan=allow_nan)
    return summary
