"""Centred and scaled columns that stay sparse."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from featsel.numerics.summary import summarize
from featsel.problem.containers import as_dense
from featsel.problem.data import Data
from featsel.problem.target import one_group
from featsel.runtime.memory import batches
from featsel.runtime.types import Array, Table


class Spread(NamedTuple):
    """Each column's mean and spread."""

    mean: Array
    # The sum of squared deviations, which is 0 for a constant.
    squares: Array
    constant: Array
    # The mean if no value is zero, else 0: what can be subtracted and keep sparse data sparse.
    shift: Array

    def unit_variance(self, rows: int) -> Array:
        return np.sqrt(rows / np.where(self.squares > 0, self.squares, np.inf))


def spread_of(data: Data, weights: Array | None = None) -> Spread:
    """Refuses NaN and infinity. No weight may be zero."""
    grouping = None if weights is None else one_group(weights)
    summary = summarize(data, grouping, allow_nan=False)
    total = summary.total()
    mean = total.mean + summary.origin
    shift = mean * (total.nonzeros == total.count)
    return Spread(mean, total.squares * ~summary.constant, summary.constant, shift)


@dataclass
class Scaled:
    """The matrix `values - means`. Dense values have their means subtracted already."""

    values: Table
    means: Array

    @classmethod
    def of(cls, data: Data, mean: Array, scale: Array) -> "Scaled":
        X = data.values
        if data.is_sparse and data.rows * data.columns > max(4 * X.nnz, 1 << 16):
            X = sparse.csc_array(X, dtype=np.float64, copy=True)
            sizes = np.diff(X.indptr)
            shift = mean * (sizes == data.rows)
            X.data = (X.data - shift.repeat(sizes)) * scale.repeat(sizes)
            return cls(X, (mean - shift) * scale)
        X, Z = as_dense(X), np.empty(X.shape, order="F")
        # In blocks that stay in cache.
        for part in batches(data.columns, data.rows, 1 << 17):
            Z[:, part] = (X[:, part] - mean[part]) * scale[part]
        return cls(Z, np.zeros(data.columns))

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape

    def take(self, columns: Array | slice | list[int]) -> "Scaled":
        return Scaled(self.values[:, columns], self.means[columns])

    def stretched(self, factors: Array) -> "Scaled":
        if isinstance(self.values, np.ndarray):
            return Scaled(self.values * factors, self.means)
        return Scaled(self.values @ sparse.diags_array(factors), self.means * factors)

    def dense(self) -> Array:
        """The values as an array. Call it only on a few columns."""
        return as_dense(self.values) - self.means

    def blocks(self) -> list[slice]:
        """Ranges of columns that are few enough to make dense."""
        return batches(self.shape[1], self.shape[0])

    def times(self, weights: Array) -> Array:
        return self.values @ weights - self.means @ weights

    def transposed_times(self, vectors: Array) -> Array:
        # This way round, BLAS is quicker on a few vectors.
        return (vectors.T @ self.values).T - np.multiply.outer(self.means, vectors.sum(axis=0))

    def column_squares(self, weights: Array) -> Array:
        """Each column's sum of squares, with a weight for each row."""
        X, means = self.values, self.means
        if isinstance(X, np.ndarray):
            return np.einsum("ij,ij,i->j", X, X, weights)
        return (X * X).T @ weights - means * (2 * (X.T @ weights) - means * weights.sum())

    def row_squares(self) -> Array:
        X, means = self.values, self.means
        return (X * X).sum(axis=1) - 2 * (X @ means) + means @ means

    def row_products(self, other: "Scaled | None" = None) -> Array:
        other = other or self
        products = np.ascontiguousarray(as_dense(self.values @ other.values.T))
        if self.means.any() or other.means.any():
            products -= self.times(other.means)[:, None]
            products -= other.values @ self.means
        return products

    def column_products(self, weights: Array) -> Array:
        """The columns' Gram matrix, with a weight for each row."""
        X, means = self.values, self.means
        rooted = X if (weights == 1).all() else X * np.sqrt(weights)[:, None]
        products = np.ascontiguousarray(as_dense(rooted.T @ rooted))
        if means.any():
            products -= np.outer(self.transposed_times(weights), means)
            products -= np.outer(means, self.values.T @ weights)
        return products


def standardized(data: Data, scale: bool = True) -> tuple[Scaled, Spread, Array]:
    """The centred columns, their spread, and what they were multiplied by."""
    spread = spread_of(data)
    factors = spread.unit_variance(data.rows) if scale else 1.0 * ~spread.constant
    return Scaled.of(data, spread.mean, factors), spread, factors
