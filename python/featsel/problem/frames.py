"""Data frames: their labels and columns, whichever library they come from."""

from collections.abc import Iterator
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from narwhals import dependencies

from featsel.problem.cells import Cells, cells_of, is_arrow, is_too_wide
from featsel.runtime.forks import polars_may_hang
from featsel.runtime.types import Array, Table


def is_frame(X: Table) -> bool:
    if isinstance(X, np.ndarray):
        return False
    return dependencies.is_into_dataframe(X) or (is_arrow(X) and hasattr(X, "column_names"))


def frame_labels(X: Table) -> Array:
    """The column labels, of any type. numpy's strings become Python's."""
    labels = X.column_names if is_arrow(X) else list(X.columns)
    if np.str_ in set(map(type, labels)):
        labels = [str(label) if isinstance(label, str) else label for label in labels]
    return np.fromiter(labels, object, len(labels))


def take_frame_columns(X: Table, columns: Array) -> Table:
    if dependencies.is_pandas_dataframe(X):
        return X.take(columns, axis=1)
    if is_arrow(X):
        return X.select(columns.tolist())
    return nw.from_native(X, eager_only=True)[:, columns].to_native()


def numeric_block(X: Table) -> tuple[Array, Array]:
    """The mask of the columns that their library converts in one call, and their values.

    That matters on wide frames, and often makes no copy.
    """
    if dependencies.is_pandas_dataframe(X):
        return _pandas_block(X)
    plain = np.zeros(X.shape[1], bool)
    if dependencies.is_polars_dataframe(X) and not polars_may_hang():
        dtypes: list[Any] = list(map(type, X.dtypes))
        numeric = {own for own in set(dtypes) if own.is_numeric() and not is_too_wide(own)}
        plain = np.array([dtype in numeric for dtype in dtypes], bool)
    if not plain.any():
        return plain, np.empty((X.shape[0], 0), bool)
    return plain, (X if plain.all() else X[:, plain.nonzero()[0]]).to_numpy()


def _pandas_block(X: Table) -> tuple[Array, Array]:
    dtypes = X.dtypes.tolist()
    numeric = {own for own in set(dtypes) if isinstance(own, np.dtype) and own.kind in "biuf"}
    plain = np.array([dtype in numeric for dtype in dtypes], bool)
    part = X if plain.all() else X.iloc[:, plain]
    return plain, part.to_numpy(np.result_type(bool, *numeric))


def frame_series(X: Table, columns: Array) -> Iterator[Any]:
    if dependencies.is_polars_dataframe(X):
        return map(X.get_columns().__getitem__, columns.tolist())
    if is_arrow(X):
        return map(X.column, columns.tolist())
    frame = X if dependencies.is_pandas_dataframe(X) else nw.from_native(X).to_pandas()
    return (frame.iloc[:, column] for column in columns.tolist())


def frame_cells(X: Table) -> list[Cells]:
    return [*map(cells_of, frame_series(X, np.arange(X.shape[1])))]


def sparse_array_of(series: Any) -> Any:
    """The array behind a pandas column that stores only its non-zeros, or else None."""
    array = getattr(series, "array", None)
    is_numeric = hasattr(array, "sp_values") and series.dtype.kind in "biuf"
    return array if is_numeric and np.array_equal(series.dtype.fill_value, 0) else None
