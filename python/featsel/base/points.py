"""Rows as points whose Manhattan distance is ReliefF's, with gaps and nominal columns.

A numeric gap is max(u, 1 - u) from the value u. That is |u - 1/2| + 1/2, so it becomes the
middle of the range, and an offset of 1/2 that its row adds to every distance. A nominal column
becomes indicators. So the core needs to know neither.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from featsel import _featsel
from featsel.base.containers import canonical, for_core, matrix_parts
from featsel.base.data import Data
from featsel.base.levels import number_levels
from featsel.base.types import Array, Table


@dataclass
class Points:
    coordinates: Table
    # Of each coordinate: its least value, what a step of 1 adds to a distance, and its column.
    least: Array
    scale: Array
    origins: Array
    # Rows x columns, sparse.
    offsets: Table
    # Of each column.
    constant: Array

    def for_core(self, scored: Array) -> "_featsel.Points":
        space = self.least, self.scale
        offsets = self.offsets @ np.ones(len(self.constant))
        return matrix_parts(self.coordinates), space, offsets, scored.astype(np.uint32)

    def scores(self, sums: "_featsel.Sums") -> Array:
        """Each column's differences, summed over a rule's weighted pairs."""
        of_coordinates, of_rows, constant = sums
        scores = np.bincount(self.origins, of_coordinates * self.scale, len(self.constant))
        # Hits and misses cancel, which leaves rounding that must not decide a tie.
        return (scores + self.offsets.T @ of_rows + constant).round(13) + 0.0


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
    if data.is_sparse or sum(block.shape[1] for block in blocks) > 6 * data.columns:
        coordinates = canonical(sparse.hstack(list(map(sparse.csr_array, blocks)), "csr"), data.job)
    else:
        coordinates = for_core(np.hstack([*blocks[:-1], blocks[-1].toarray()]))
    places = np.concatenate([columns for columns, _ in parts]).argsort()
    return Points(
        coordinates,
        np.concatenate([part.least for _, part in parts]),
        np.concatenate([part.scale for _, part in parts]),
        np.concatenate([columns[part.origins] for columns, part in parts]),
        sparse.hstack([part.offsets for _, part in parts], "csc")[:, places],
        np.concatenate([part.constant for _, part in parts])[places],
    )


def _numeric(data: Data) -> Points:
    data = data.by_rows()
    X, extent, gaps = data.values, data.extent(allow_nan=True), (np.empty(0, int),) * 2
    if np.isnan(extent.mean).any():
        X, middle = X.astype(np.float64), extent.least / 2 + extent.greatest / 2
        if data.is_sparse:
            at = np.flatnonzero(np.isnan(X.data))
            gaps = X.indptr.searchsorted(at, "right") - 1, X.indices[at]
            X.data[at] = middle[gaps[1]]
        else:
            gaps = np.isnan(X).nonzero()
            X[gaps] = middle[gaps[1]]
    spans = extent.greatest - extent.least
    varies = spans > 0
    offsets = sparse.coo_array((0.5 * varies[gaps[1]], gaps), shape=X.shape)
    scale = varies / np.maximum(spans, 1e-300)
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
    offsets = indicators @ sparse.csr_array(
        ((codes == 0) * (1 - chance[owners]) / 2, owners, np.arange(len(keys) + 1)),
        (len(keys), data.columns),
    )
    coordinates = sparse.hstack([stored, indicators], "csr")
    return Points(
        coordinates, np.zeros(len(origins)), scale * varies[origins], origins, offsets, ~varies
    )
