"""X as the core reads it, and the errors for values that a method cannot take."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NoReturn

import numpy as np
from scipy import sparse

from featsel import _featsel
from featsel.problem.columns import column_label, column_mask
from featsel.problem.containers import (
    as_container,
    as_dense,
    canonical,
    find_gaps,
    for_core,
    matrix_parts,
    take_columns,
    take_csr_columns,
)
from featsel.problem.extent import LARGEST, Extent
from featsel.problem.frames import frame_names, frame_values
from featsel.problem.levels import as_floats, nominal_codes
from featsel.runtime.memory import require_memory
from featsel.runtime.records import Kinds, Matrix
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

# An estimate of what a method keeps for each row and column of a sparse X.
NUMBERS_PER_LANE = 24


@dataclass
class Data:
    """An array or a canonical CSR or CSC matrix, with what is needed to pass over it."""

    values: Table
    names: Array | None
    nominal: Array
    job: Job
    owner: str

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
        """By a mask, indices or a slice."""
        if not isinstance(rows, slice) and rows.dtype == bool and rows.all():
            return self
        return replace(
            self, values=self.values[rows] if self.is_sparse else for_core(self.values[rows])
        )

    def take_columns(self, columns: Array | slice) -> "Data":
        """By distinct indices or a slice."""
        names, X = None if self.names is None else self.names[columns], self.values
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
        return replace(self, values=X, names=names, nominal=self.nominal[columns])

    def extent(self, *, allow_nan: bool = False) -> Extent:
        """Refuses infinity. A column with NaN has no mean."""
        extent = Extent(*_featsel.extent(self.job, self.matrix).reshape(-1, 4).T)
        too_large = max(extent.greatest.max(), -extent.least.min()) > LARGEST
        if too_large or (not allow_nan and extent.has_gaps.any()):
            self.refuse_values(allow_nan=allow_nan)
        return extent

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


def read_data(
    X: Table, job: Job, owner: str, *, categorical: Any = None, takes_nominal: bool = False
) -> Data:
    """Checks everything but the values, which the first pass over them checks."""
    X, names = as_container(X), None
    for size, unit in zip(X.shape, ["sample", "feature"], strict=True):
        if size == 0:
            raise ValueError(
                f"X has 0 {unit}(s) (shape={X.shape}) while a minimum of 1 is required."
                + f" Did a selector before {owner} keep nothing?" * (unit == "feature")
            )
    if sparse.issparse(X):
        # Its shape costs nothing until a method keeps something for each row and column.
        shape = f"{owner} on {X.shape[0]:,} x {X.shape[1]:,}"
        require_memory(NUMBERS_PER_LANE * sum(X.shape), shape, "drop the empty columns and rows")
    if isinstance(X, np.ndarray) or sparse.issparse(X):
        nominal = column_mask(categorical, "categorical", X.shape[1], None)
    else:
        names = frame_names(X)
        X, nominal = frame_values(X)
        nominal |= column_mask(categorical, "categorical", X.shape[1], names)
    if not takes_nominal and nominal.any():
        raise ValueError(
            f"{column_label(int(nominal.argmax()), names)} is nominal, which {owner} cannot "
            "take. Encode it first. Some selectors take it as it is, such as MRMR"
        )
    if sparse.issparse(X):
        return Data(canonical(X, job), names, nominal, job, owner)
    if X.dtype.kind in "OSUT":
        X = _from_objects(X, nominal, names)
    return Data(for_core(X), names, nominal, job, owner)


def _from_objects(X: Array, nominal: Array, names: Array | None) -> Array:
    values = np.empty(X.shape, order="F")
    for column, items in enumerate(X.T):
        try:
            values[:, column] = nominal_codes(items) if nominal[column] else as_floats(items)
        except ValueError as error:
            raise ValueError(
                f"{column_label(column, names)} is not numeric ({error}). If it is nominal, "
                "list it in `categorical` of a selector that takes it, such as MRMR"
            ) from None
    return values
