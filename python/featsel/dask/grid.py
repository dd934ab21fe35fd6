"""A Dask array or frame as a grid of blocks, and the pure tasks that read them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import dask
import numpy as np
from dask.delayed import Delayed
from scipy import sparse

from featsel.problem.containers import as_container, take_columns
from featsel.problem.data import Data
from featsel.problem.read_data import read_data
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

# The most values of a dense shard, which holds all rows of some columns.
SHARD_VALUES = 1 << 23
FAN_IN = 4


def task(function: Callable[..., Any], *arguments: Any) -> Delayed:
    return dask.delayed(function)(*arguments)


def shared(value: Any) -> Delayed:
    """A value that many tasks read. It enters the graph once, so a lost worker cannot lose it."""
    return persisted([dask.delayed(value, traverse=False)])[0]


def persisted(tasks: Sequence[Delayed]) -> list[Delayed]:
    return list(dask.persist(*tasks))


def computed(tasks: Sequence[Any]) -> list[Any]:
    return list(dask.compute(*tasks))


def tree(join: Callable[..., Any], parts: Sequence[Delayed]) -> Delayed:
    """Joins neighbours in a shape that depends only on their number, so that sums repeat."""
    while len(parts) > 1:
        parts = [task(join, *parts[at : at + FAN_IN]) for at in range(0, len(parts), FAN_IN)]
    return parts[0]


@dataclass(frozen=True)
class Place:
    """Where a block lies, and how to read it."""

    row: int
    column: int
    nominal: Array
    owner: str
    takes_nominal: bool
    threads: int

    def run(self, work: Callable[..., Any], block: Table, *arguments: Any) -> Any:
        """`work` on the block as `Data`. Errors count rows and columns as the whole matrix does."""
        try:
            job = Job(self.threads)
            data = read_data(block, job, self.owner, categorical=self.nominal)
            return work(data, *arguments)
        except ValueError as error:
            message = re.sub(
                r"\B'.*?'\B|\b(row|column) (\d+)",  # Quoted names stay as they are.
                lambda at: f"{at[1]} {int(at[2]) + getattr(self, at[1])}" if at[1] else at[0],
                str(error),
            )
            raise ValueError(message) from None


@dataclass
class Grid:
    # Bands of rows x stripes of columns. None is empty.
    blocks: list[list[Delayed]]
    bands: list[slice]
    stripes: list[slice]
    # All the columns, and no row.
    header: Data
    takes_nominal: bool
    is_sparse: bool

    @classmethod
    def of(cls, X: Any, owner: str, categorical: Any, takes_nominal: bool, threads: int) -> "Grid":
        if X.ndim != 2:
            raise ValueError(f"X must have rows and columns, but it has {X.ndim} dimension(s)")
        if hasattr(X, "columns"):
            blocks = [[part] for part in X.to_delayed()]
            chunks = X.map_partitions(len).compute().tolist(), [X.shape[1]]
            sample = X._meta_nonempty
        else:
            X = X.copy().compute_chunk_sizes() if np.isnan(X.shape).any() else X
            blocks, chunks = X.to_delayed().tolist(), X.chunks
            sample = sparse.csr_array((1, X.shape[1]))
        if not all(map(sum, chunks)):
            raise ValueError(f"X has the shape {tuple(map(sum, chunks))}, so it is empty")
        header = read_data(sample, Job(threads), owner, categorical=categorical)
        if not takes_nominal:
            header.refuse_nominal()
        bands, stripes = (
            [slice(*ends) for ends in pairwise(np.cumsum([0, *own]).tolist()) if ends[0] < ends[1]]
            for own in chunks
        )
        blocks = [
            [block for block, width in zip(band, chunks[1], strict=True) if width]
            for band, height in zip(blocks, chunks[0], strict=True)
            if height
        ]
        return cls(blocks, bands, stripes, header, takes_nominal, sparse.issparse(X._meta))

    @property
    def rows(self) -> int:
        return self.bands[-1].stop

    def read(self, work: Callable[..., Any], band: int, stripe: int, *arguments: Any) -> Delayed:
        columns, header = self.stripes[stripe], self.header
        nominal = np.flatnonzero(header.nominal[columns])
        place = Place(
            self.bands[band].start,
            columns.start,
            nominal,
            header.owner,
            self.takes_nominal,
            header.job.threads,
        )
        return task(
            Place.run,
            dask.delayed(place, traverse=False),
            work,
            self.blocks[band][stripe],
            *arguments,
        )

    def is_tall(self, cells: int) -> bool:
        """Whether whole columns are large, and a table of `cells` for each is less than a block."""
        widths = [stripe.stop - stripe.start for stripe in self.stripes]
        if len(self.bands) == 1 or self.rows * max(widths) <= SHARD_VALUES:
            return False
        stored = self.rows / len(self.bands)
        if self.is_sparse:
            stored *= self.blocks[0][0].nnz.compute() / (widths[0] * self.bands[0].stop)
        return cells <= stored

    def in_shards(self) -> "Grid":
        """With one band. If there were several, the data moves between workers."""
        if len(self.bands) == 1:
            return self
        shards, stripes = [], []
        for at, stripe in enumerate(self.stripes):
            width = stripe.stop - stripe.start
            # As many shards as there were blocks, unless fewer are small enough.
            step = max(-(-width // len(self.bands)), SHARD_VALUES // self.rows)
            for start in range(0, width, step):
                columns = slice(start, min(start + step, width))
                shards.append(
                    task(_stack, *(task(_cut, band[at], columns) for band in self.blocks))
                )
                stripes.append(slice(stripe.start + start, stripe.start + columns.stop))
        return replace(self, blocks=[shards], bands=[slice(0, self.rows)], stripes=stripes)


def _cut(block: Table, columns: slice) -> Table:
    return take_columns(as_container(block), np.arange(columns.start, columns.stop), Job(1))


def _stack(*parts: Table) -> Table:
    if any(map(sparse.issparse, parts)):
        return sparse.vstack(list(map(sparse.csr_array, parts)), "csr")
    if isinstance(parts[0], np.ndarray):
        return np.vstack(parts)
    import pandas

    return pandas.concat(parts)
