"""A grid's columns as bins, and their tables against a grouping of the rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from dask.delayed import Delayed
from scipy import sparse

from featsel import _featsel
from featsel.dask.grid import Grid
from featsel.dask.tasks import persisted, task, tree
from featsel.numerics.binning import naming_columns
from featsel.problem.containers import as_dense, matrix_parts, with_stored
from featsel.problem.data import Data
from featsel.runtime.memory import batches
from featsel.runtime.records import Binning, Grouping
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

# The most cells of the tables that a shard counts at once.
CELLS = 1 << 22


@dataclass
class Block:
    """The bins of some rows and columns. Bin 0 holds the zeros, so that sparse data stays so."""

    codes: Table
    # The most bins of any column of the stripe.
    levels: int
    threads: int
    # Of a shard alone: its constant columns and its identifiers.
    kinds: Any = None

    def __post_init__(self) -> None:
        codes = self.codes
        filled = codes.nnz if sparse.issparse(codes) else np.count_nonzero(codes)
        if 5 * filled < np.prod(codes.shape):
            self.codes = sparse.csc_array(codes).sorted_indices()
        else:
            self.codes = np.asfortranarray(as_dense(codes))

    def __sizeof__(self) -> int:
        """So that Dask knows when to spill."""
        return 5 * self.codes.nnz if sparse.issparse(self.codes) else self.codes.nbytes

    def column(self, at: int) -> Array:
        return as_dense(self.codes[:, [at]]).ravel()

    def tables(self, rows: Grouping, partner: Array | None, columns: slice = slice(None)) -> Array:
        """Columns x levels x the partner's levels x classes, of weights."""
        (class_of, classes, weights), part = rows, self.codes[:, columns]
        groups = 1 if partner is None else int(partner.max()) + 1
        group_of = class_of if partner is None else partner * np.uint32(classes) + class_of
        grouping = Grouping(group_of, groups * classes, weights)
        cells = _featsel.count_tables(Job(self.threads), matrix_parts(part), grouping, self.levels)
        return cells.reshape(-1, self.levels, groups, classes)

    def entropies(self, rows: Grouping, partner: Array | None) -> Array:
        """For a shard, whose tables are whole."""
        cells = self.levels * rows.classes * (1 if partner is None else int(partner.max()) + 1)
        parts = batches(self.codes.shape[1], cells, CELLS)
        return np.hstack([entropies_of(self.tables(rows, partner, part)) for part in parts])


def entropies_of(tables: Array) -> Array:
    """3 x columns: H(f, s) and H(f, s, Y) in the core's whole units, and the levels of (f, s).

    s is the partner.
    """
    pairs = tables.sum(axis=3)
    entropies = [_featsel.entropies(part.ravel(), part[0].size) for part in (pairs, tables)]
    return np.array([*entropies, np.count_nonzero(pairs, axis=(1, 2))])


def add_tables(*parts: Array) -> Array:
    """Some blocks may not have seen the partner's last levels."""
    total = max(parts, key=lambda part: part.shape[2]) * 0.0
    for part in parts:
        total[:, :, : part.shape[2]] += part
    return total


def bin_shards(grid: Grid, rows: Delayed, ordered: bool, binning: Binning) -> list[list[Delayed]]:
    """Exactly as a local fit does."""
    return [
        persisted(
            [
                grid.read(_bin_shard, 0, at, rows, ordered, binning)
                for at in range(len(grid.stripes))
            ]
        )
    ]


def _bin_shard(data: Data, rows: Grouping, ordered: bool, binning: Binning) -> Block:
    with naming_columns(data):
        table = _featsel.BinnedTable(data.job, data.matrix, rows, ordered, binning, data.kinds)
    parts = table.codes()
    codes = sparse.csc_array(
        (parts["values"], parts["indices"], parts["starts"]), data.values.shape
    )
    kinds = table.constant(), np.isin(np.arange(data.columns), data.identifiers)
    return Block(codes, int(codes.data.max(initial=0)) + 1, data.job.threads, kinds)


def bin_blocks(
    grid: Grid, rows: list[Delayed], total: float, observations: float, binning: Binning
) -> tuple[list[list[Delayed]], list[Delayed]]:
    """One pass agrees on the cuts, and one applies them. Also gives each stripe's constants."""
    bands, stripes = range(len(grid.bands)), range(len(grid.stripes))
    sketches = (
        tree(_merge, [grid.read(_sketch, band, at, rows[band]) for band in bands]) for at in stripes
    )
    cuts = persisted([task(_cuts, sketch, total, observations, binning) for sketch in sketches])
    blocks = [
        persisted([grid.read(_bin_block, band, at, cuts[at]) for at in stripes]) for band in bands
    ]
    return blocks, [own["constant"] for own in cuts]


def _sketch(data: Data, rows: Grouping) -> "_featsel.Sketch":
    with naming_columns(data):
        return _featsel.sketch(data.job, data.matrix, rows)


def _merge(*sketches: "_featsel.Sketch") -> "_featsel.Sketch":
    return _featsel.merge_sketches(Job(1), list(sketches))


def _cuts(
    sketch: "_featsel.Sketch", total: float, observations: float, binning: Binning
) -> "_featsel.SketchedCuts":
    return _featsel.cuts_of_sketch(Job(1), sketch, total, observations, binning)


def _bin_block(data: Data, found: "_featsel.SketchedCuts") -> Block:
    cuts, origins = found["cuts"], np.zeros(data.columns, np.int16)
    origins = _featsel.apply_cuts(data.job, matrix_parts(origins[None]), cuts, origins)
    levels, X = int(np.diff(cuts["starts"]).max()) + 2, data.values
    codes = _featsel.apply_cuts(data.job, data.matrix, cuts, origins)
    codes = with_stored(X, np.where(codes < 0, codes + levels, codes).astype(np.uint8))
    if data.is_sparse:
        codes.eliminate_zeros()
    return Block(codes, levels, data.job.threads)
