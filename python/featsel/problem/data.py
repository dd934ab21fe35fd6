"""X as the core reads it, and the errors for values that a method cannot take."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NoReturn

import numpy as np

from featsel import _featsel
from featsel._featsel import SMALLEST
from featsel.problem.columns import column_label
from featsel.problem.containers import (
    as_dense,
    find_gaps,
    for_core,
    matrix_parts,
    take_columns,
    take_csr_columns,
)
from featsel.problem.extent import Extent
from featsel.problem.levels import number_levels
from featsel.problem.schema import Schema
from featsel.runtime.records import Kinds, Matrix
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table


@dataclass
class Data:
    """An array or a canonical CSR or CSC matrix, with what is needed to pass over it."""

    values: Table
    schema: Schema
    # The mask of the columns whose values are unordered categories.
    nominal: Array
    job: Job
    # The estimator that errors name.
    owner: str

    @property
    def names(self) -> Array | None:
        return self.schema.names

    @property
    def rows(self) -> int:
        return self.values.shape[0]

    @property
    def columns(self) -> int:
        return self.values.shape[1]

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    @property
    def stored(self) -> Array:
        return self.values.data if self.is_sparse else self.values.ravel("K")

    @property
    def matrix(self) -> Matrix:
        return matrix_parts(self.values)

    @property
    def kinds(self) -> Kinds:
        return Kinds(self.nominal, self.identifiers.tolist())

    def by_rows(self) -> "Data":
        return replace(self, values=self.values.tocsr()) if self.is_sparse else self

    def take_rows(self, rows: Array | slice) -> "Data":
        """The rows in a mask, a list of indices or a slice."""
        if not isinstance(rows, slice) and rows.dtype == bool and rows.all():
            return self
        return replace(
            self, values=self.values[rows] if self.is_sparse else for_core(self.values[rows])
        )

    def take_columns(self, columns: Array | slice) -> "Data":
        """The columns in a list of distinct indices, or a slice."""
        X = self.values
        if self.is_sparse:
            if X.format == "csr" and not isinstance(columns, slice):
                X = take_csr_columns(X, columns, self.job)
            else:
                X = X[:, columns]
            X.has_sorted_indices = False
            X.sort_indices()
        else:
            X = for_core(
                X[:, columns] if isinstance(columns, slice) else take_columns(X, columns, self.job)
            )
        return replace(
            self, values=X, schema=self.schema.take(columns), nominal=self.nominal[columns]
        )

    def with_columns(self, values: Table, nominal: Array) -> "Data":
        """Other columns, which have no names."""
        return replace(self, values=values, schema=Schema(len(nominal)), nominal=nominal)

    def levels(self, column: int) -> tuple[Array, Array]:
        """A nominal column's categories as the user gave them, and each row's place or -1."""
        levels, codes = number_levels(as_dense(self.values[:, [column]]).ravel())
        own = self.schema.type_of(column)
        return levels if own is None or own.levels is None else own.levels[
            levels.astype(int)
        ], codes

    def refuse_nominal(self, owner: str) -> None:
        if self.nominal.any():
            raise ValueError(
                f"{column_label(int(self.nominal.argmax()), self.names)} is nominal, which "
                f"{owner} cannot take. Encode it first. Some selectors take it as it is, "
                "such as MRMR"
            )

    def extent(self, *, allow_nan: bool = False) -> Extent:
        """Refuses infinity, and values too large or too small to square."""
        extent = self.measure()
        if extent.beyond_limits().any() or (not allow_nan and extent.has_gaps.any()):
            self.refuse_values(allow_nan=allow_nan)
        return extent

    def measure(self) -> Extent:
        """As `extent`, but it refuses nothing."""
        return Extent(*_featsel.extent(self.job, self.matrix).reshape(-1, 4).T)

    def bounds(self) -> "_featsel.Bounds":
        """The least and the greatest stored value, and whether any is NaN."""
        return _featsel.bounds(self.job, self.matrix)

    def require_finite(self) -> None:
        if self.values.dtype.kind == "f":
            bounds = self.bounds()
            if bounds["has_gaps"] or bounds["least"] == -np.inf or bounds["greatest"] == np.inf:
                self.refuse_values(allow_nan=False)

    def filled(self, fillers: Array) -> tuple[Table, tuple[Array, Array]]:
        """A copy with each column's filler in its gaps, and their rows and columns."""
        X = self.by_rows().values.astype(np.float64)
        if self.is_sparse:
            at, rows, columns = find_gaps(X)
            X.data[at] = fillers[columns]
        else:
            rows, columns = np.isnan(X).nonzero()
            X[rows, columns] = fillers[columns]
        return X, (rows, columns)

    def refuse_values(self, *, allow_nan: bool) -> NoReturn:
        """Finds what a pass tripped over."""
        stored = self.stored
        if place := self.first_place(np.isinf(stored)):
            raise ValueError(f"X has an infinity in {place}")
        if not allow_nan and (place := self.first_place(np.isnan(stored))):
            raise ValueError(
                f"X has NaN in {place}, which {self.owner} cannot take. Impute it first. "
                "Some selectors take NaN as it is, such as FTest"
            )
        extent = self.measure()
        column = int(extent.beyond_limits().argmax())
        if (size := extent.sizes[column]) < SMALLEST:
            raise ValueError(
                f"{column_label(column, self.names)} has no value above {size:.2g} in size, which "
                f"is too small to square; rescale it to above {SMALLEST:g}"
            )
        place = self.first_place(np.abs(stored) == np.nanmax(np.abs(stored)))
        raise ValueError(f"X has a value too large to square in {place}; rescale that column")

    def first_place(self, among_stored: Array) -> str | None:
        if not among_stored.any():
            return None
        position = int(among_stored.argmax())
        matrix = self.matrix
        if matrix.indices is None or matrix.starts is None:
            lane, index = divmod(position, self.columns if matrix.by_rows else self.rows)
        else:
            lane = int(matrix.starts.searchsorted(position, "right")) - 1
            index = matrix.indices[position]
        row, column = (lane, index) if matrix.by_rows else (index, lane)
        return f"{column_label(column, self.names)}, row {row}"

    @cached_property
    def identifiers(self) -> Array:
        """The nominal columns in which no value occurs twice."""
        columns = np.flatnonzero(self.nominal)
        # A few rows rule out nearly every column, and bound what is made dense.
        for rows in (32, 1024, self.rows):
            if not len(columns):
                break
            part = np.sort(as_dense(self.values[:rows][:, columns]), axis=0)
            columns = columns[(part[1:] != part[:-1]).all(axis=0)]
        return columns
