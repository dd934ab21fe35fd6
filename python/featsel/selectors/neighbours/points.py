"""Rows as points whose Manhattan distance is ReliefF's, with gaps and nominal columns.

A numeric gap is max(u, 1 - u) from the value u. That is |u - 1/2| + 1/2, so it becomes the
middle of the range, and an offset of 1/2 that its row adds to every distance. A nominal column
becomes indicators. So the core needs to know neither.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from featsel import _featsel
from featsel.problem.containers import find_gaps, join_columns, matrix_parts
from featsel.problem.data import Data
from featsel.problem.extent import Extent
from featsel.problem.levels import number_levels
from featsel.runtime.records import Neighbourhood, Space
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table


@dataclass
class Points:
    coordinates: Table
    # Of each coordinate: its least value, what a step of 1 adds to a distance, and its column.
    least: Array
    scale: Array
    origins: Array
    # Of each gap: its row, its column, and what it adds to its row's distances.
    gaps: tuple[Array, Array, Array]
    # Of each column.
    constant: Array

    def for_core(self, scored: Array) -> Neighbourhood:
        space = Space(self.least, self.scale)
        offsets = 1.0 * np.bincount(self.gaps[0], self.gaps[2], self.coordinates.shape[0])
        return Neighbourhood(
            matrix_parts(self.coordinates), space, offsets, scored.astype(np.uint32)
        )

    def without(self, columns: Array) -> "Points":
        """With distances that do not see the values of some columns."""
        return replace(self, scale=self.scale * ~np.isin(self.origins, columns))

    def differences(self, rows: Array, others: Array, columns: Array) -> Array:
        """Pairs of rows x the ascending `columns`, less the offsets of gaps."""
        own = np.flatnonzero(np.isin(self.origins, columns))
        a, b = (self.coordinates[part][:, own].astype(np.float64) for part in (rows, others))
        return abs(a - b) @ (self.scale[own, None] * (self.origins[own, None] == columns))

    def summed_differences(self, job: Job, rows: Array, partners: Array) -> Array:
        """For each set of `partners` to the `rows`, the sum of `differences` in every column."""
        pairs = rows.astype(np.uint32), partners.astype(np.uint32).ravel()
        sums = _featsel.pair_differences(job, matrix_parts(self.coordinates), *pairs)
        return np.array([self._by_column(own) for own in sums.reshape(len(partners), -1)])

    def _by_column(self, sums: Array) -> Array:
        return np.bincount(self.origins, sums * self.scale, len(self.constant))

    def scores(self, sums: "_featsel.Sums") -> Array:
        """Each column's differences, summed over a rule's weighted pairs."""
        scores = self._by_column(sums["columns"])
        rows, columns, offsets = self.gaps
        scores += np.bincount(columns, offsets * sums["rows"][rows], len(scores))
        return scores + sums["constant"]


def points_of(data: Data) -> Points:
    if not data.nominal.any():
        return _numeric(data)
    data.extent(allow_nan=True)  # An error must name the column as the user knows it.
    parts = [
        (columns, embed(data.take_columns(columns)))
        for embed, mask in [(_numeric, ~data.nominal), (_nominal, data.nominal)]
        if len(columns := np.flatnonzero(mask))
    ]
    blocks = [part.coordinates for _, part in parts]
    is_wide = sum(block.shape[1] for block in blocks) > 6 * data.columns
    coordinates = join_columns(blocks, data.is_sparse or is_wide, data.job)
    places = np.concatenate([columns for columns, _ in parts]).argsort()
    gaps = [(part.gaps[0], columns[part.gaps[1]], part.gaps[2]) for columns, part in parts]
    rows, owners, offsets = zip(*gaps, strict=True)
    return Points(
        coordinates,
        np.concatenate([part.least for _, part in parts]),
        np.concatenate([part.scale for _, part in parts]),
        np.concatenate([columns[part.origins] for columns, part in parts]),
        (np.concatenate(rows), np.concatenate(owners), np.concatenate(offsets)),
        np.concatenate([part.constant for _, part in parts])[places],
    )


def _numeric(data: Data) -> Points:
    data = data.by_rows()
    return numeric_points(data, data.extent(allow_nan=True))


def numeric_points(data: Data, extent: Extent) -> Points:
    """For numeric columns that are stored by rows."""
    X, gaps = data.values, (np.empty(0, int),) * 2
    if extent.has_gaps.any():
        X, gaps = data.filled(extent.least / 2 + extent.greatest / 2)
    varies, scale = extent.spans > 0, extent.to_unit_range
    offsets = (*gaps, 0.5 * varies[gaps[1]])
    return Points(X, extent.least.copy(), scale, np.arange(data.columns), offsets, ~varies)


def _nominal(data: Data) -> Points:
    """Each stored value sets two indicators, worth 1/2 each: its level's, and "not zero".

    With V levels a gap is 1 - 1/V from everything, even from another gap. That takes an offset
    of half as much, and a negative weight on the gaps' own indicator.
    """
    X = sparse.csr_array(data.values, copy=True)
    X.eliminate_zeros()
    values, codes = number_levels(X.data)
    keys, level_of = number_levels(X.indices * np.int64(len(values) + 1) + (codes + 1))
    owners, codes = np.divmod(keys, len(values) + 1)
    has_zeros = np.bincount(X.indices, minlength=data.columns) < data.rows
    levels = np.bincount(owners[codes > 0], minlength=data.columns) + has_zeros
    varies, chance = levels > 1, 1 / np.maximum(levels, 1)
    ones = np.ones(X.nnz, np.uint8)
    stored = sparse.csr_array((ones, X.indices, X.indptr), X.shape)
    indicators = sparse.csr_array((ones, level_of, X.indptr), (data.rows, len(keys)))
    origins = np.r_[np.arange(data.columns), owners]
    scale = np.r_[np.ones(data.columns), np.where(codes > 0, 1, -chance[owners])] / 2
    _, rows, columns = find_gaps(X)
    offsets = rows, columns, (1 - chance[columns]) / 2
    coordinates = sparse.hstack([stored, indicators], "csr")
    return Points(
        coordinates, np.zeros(len(origins)), scale * varies[origins], origins, offsets, ~varies
    )
