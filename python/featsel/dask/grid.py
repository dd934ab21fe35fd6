"""A Dask array or frame as a grid of blocks, and the pure tasks that read them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any

import numpy as np
from dask.delayed import Delayed
from scipy import sparse

from featsel.dask.source import Source
from featsel.dask.tasks import literal, task
from featsel.problem.containers import as_container, join_columns, take_columns
from featsel.problem.data import Data
from featsel.problem.read_data import read_data
from featsel.problem.schema import Schema
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

# The most values of a dense shard, which holds all rows of some columns.
SHARD_VALUES = 1 << 23


@dataclass(frozen=True)
class Place:
    """Where a block lies, and how to read it."""

    row: int
    column: int
    schema: Schema
    owner: str
    threads: int

    def run(self, work: Callable[..., Any], block: Table, *arguments: Any) -> Any:
        """`work` on the block as `Data`. Errors count rows and columns as the whole matrix does."""
        try:
            data = read_data(block, Job(self.threads), self.owner, known=self.schema)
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
    # All the columns, and no values.
    header: Data
    is_sparse: bool

    @classmethod
    def of(cls, source: Source, owner: str, threads: int) -> "Grid":
        chunks, schema = (source.heights, source.widths), source.schema
        if not all(map(sum, chunks)):
            raise ValueError(f"X has the shape {tuple(map(sum, chunks))}, so it is empty")
        header = read_data(sparse.csr_array((1, schema.count)), Job(threads), owner, known=schema)
        bands, stripes = map(_ranges, chunks)
        blocks = [
            [block for block, width in zip(band, source.widths, strict=True) if width]
            for band, height in zip(source.blocks, source.heights, strict=True)
            if height
        ]
        return cls(blocks, bands, stripes, replace(header, schema=schema), source.is_sparse)

    @property
    def rows(self) -> int:
        return self.bands[-1].stop

    def read(self, work: Callable[..., Any], band: int, stripe: int, *arguments: Any) -> Delayed:
        columns, header = self.stripes[stripe], self.header
        start, types = self.bands[band].start, header.schema.take(columns).types
        schema = Schema(columns.stop - columns.start, types=types)
        place = Place(start, columns.start, schema, header.owner, header.job.threads)
        return task(Place.run, literal(place), work, self.blocks[band][stripe], *arguments)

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
                columns = np.arange(start, min(start + step, width))
                shards.append(
                    task(_stack, *(task(_cut, band[at], columns) for band in self.blocks))
                )
                stripes.append(slice(stripe.start + start, stripe.start + start + len(columns)))
        return replace(self, blocks=[shards], bands=[slice(0, self.rows)], stripes=stripes)

    def take_columns(self, columns: Array) -> "Grid":
        """With these columns, which ascend."""
        places = [
            columns[(columns >= own.start) & (columns < own.stop)] - own.start
            for own in self.stripes
        ]
        blocks = [
            [task(_cut, block, own) for block, own in zip(band, places, strict=True) if len(own)]
            for band in self.blocks
        ]
        stripes = _ranges([*map(len, places)])
        return replace(
            self, blocks=blocks, stripes=stripes, header=self.header.take_columns(columns)
        )

    def in_one_stripe(self) -> "Grid":
        """For a few columns."""
        if len(self.stripes) == 1:
            return self
        blocks = [[task(_side_by_side, *band)] for band in self.blocks]
        return replace(self, blocks=blocks, stripes=[slice(0, self.header.columns)])


def _ranges(sizes: list[int]) -> list[slice]:
    """Consecutive ranges of these sizes, without the empty ones."""
    return [slice(*ends) for ends in pairwise(np.cumsum([0, *sizes]).tolist()) if ends[0] < ends[1]]


def _side_by_side(*blocks: Table) -> Table:
    return join_columns(list(blocks), any(map(sparse.issparse, blocks)), Job(1))


def _cut(block: Table, columns: Array) -> Table:
    return take_columns(as_container(block), columns, Job(1))


def _stack(*parts: Table) -> Table:
    if any(map(sparse.issparse, parts)):
        return sparse.vstack(list(map(sparse.csr_array, parts)), "csr")
    if isinstance(parts[0], np.ndarray):
        return np.vstack(parts)
    import pandas

    return pandas.concat(parts)
