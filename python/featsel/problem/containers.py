"""The containers that users bring: arrays, sparse matrices and frames."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from narwhals import dependencies
from scipy import sparse
from sklearn.utils import check_array

from featsel import _featsel
from featsel.problem.frames import frame_cells, is_frame, take_frame_columns
from featsel.runtime.records import Matrix
from featsel.runtime.threads import Job
from featsel.runtime.types import Array, Table

COMPRESSED = ("csr", "csc")


def is_array_like(value: Any) -> bool:
    """numpy would walk through anything with a length and items, and through some for ever."""
    if hasattr(value, "__array__") or hasattr(value, "__array_interface__"):
        return True
    if isinstance(value, str | bytes) or not isinstance(value, Sequence):
        return False
    samples = {type(item): item for item in value}.values()
    nested = (item for item in samples if hasattr(item, "__len__") and hasattr(item, "__getitem__"))
    return all(isinstance(item, str | bytes | dict) or is_array_like(item) for item in nested)


def as_container(X: Table) -> Table:
    """X as a two-dimensional array, sparse matrix or frame."""
    if sparse.issparse(X):
        if X.ndim != 2:
            raise ValueError(f"X has the shape {X.shape}. Reshape your data to rows x columns")
        return X
    if isinstance(X, np.ma.MaskedArray) and np.ma.is_masked(X):
        X = np.where(X.mask, np.nan, X.data)
    if is_frame(X):
        return X
    if not is_array_like(X):
        hint = "; call its collect() first" if hasattr(X, "collect") else ""
        raise TypeError(
            f"X must be an array, a sparse matrix or a frame, not {type(X).__name__}{hint}"
        )
    array = np.asarray(X)
    if array.dtype.kind in "SU" and not isinstance(X, np.ndarray):
        array = np.asarray(X, dtype=object)  # The numbers of a mixed list stay numbers.
    if array.dtype.names:
        raise TypeError("X is a structured array; make a frame of it, as with pandas.DataFrame(X)")
    if array.ndim != 2:
        check_array(array, dtype=None, ensure_all_finite=False)  # Raises, with advice.
    return array


def for_core(array: Array) -> Array:
    """The array itself if the core can read it, else a copy that it can."""
    dtype = array.dtype
    if dtype.kind == "c":
        raise ValueError("Complex data not supported")
    if dtype.kind not in "biuf":
        raise ValueError(f"X has the type {dtype}; convert it to numbers")
    if dtype.kind == "f" and dtype.itemsize not in (4, 8):
        return array.astype(np.float32 if dtype.itemsize < 4 else np.float64)
    if dtype.isnative and array.flags.aligned and array.flags.forc:
        return array
    return array.astype(dtype.newbyteorder("="))


def matrix_parts(X: Table) -> Matrix:
    """An array that passed `for_core`, or a CSR or CSC matrix, as the core takes it."""
    if isinstance(X, np.ndarray):
        return Matrix(X.shape[0], X.shape[1], X.flags.c_contiguous, _bools_as_bytes(X.ravel("K")))
    values, indices, starts = map(for_core, (X.data, X.indices, X.indptr))
    return Matrix(
        X.shape[0], X.shape[1], X.format == "csr", _bools_as_bytes(values), indices, starts
    )


def _bools_as_bytes(values: Array) -> Array:
    return values.view(np.uint8) if values.dtype == bool else values


def canonical(X: Table, job: Job) -> Table:
    """A sparse matrix as CSR or CSC with sorted, distinct indices. Corrupt indices raise."""
    if X.format in COMPRESSED and _featsel.is_canonical(job, matrix_parts(X)):
        return X
    # Duplicates of a narrow integer type would wrap when summed.
    dtype = X.dtype if X.dtype.kind in "bc" else np.float64
    if X.format not in COMPRESSED:
        X = _checked_coo(X, dtype).tocsr()
    else:
        X = with_stored(X, X.data.astype(dtype))
    X.sum_duplicates()
    return X


def _checked_coo(X: Table, dtype: Any = None) -> Table:
    try:
        X = X.tocoo(copy=False)
        return type(X)((np.asarray(X.data, dtype), (X.row, X.col)), shape=X.shape)
    except ValueError as error:
        raise ValueError(f"X is a corrupt sparse matrix: {error}") from None


def in_format_of(X: Table, result: Table) -> Table:
    return result.asformat(X.format) if sparse.issparse(X) and sparse.issparse(result) else result


def take_columns(X: Table, columns: Array, job: Job) -> Table:
    """The ascending `columns` of a container, in the same format and dtypes."""
    if isinstance(X, np.ndarray):
        return X.take(columns, axis=1) if X.flags.c_contiguous else X[:, columns]
    if not sparse.issparse(X):
        return take_frame_columns(X, columns)
    if X.format in COMPRESSED:
        _featsel.is_canonical(job, matrix_parts(X))  # Corrupt indices would be read past an end.
        return X[:, columns] if X.format == "csc" else take_csr_columns(X, columns, job)
    entries, places = _checked_coo(X), np.full(X.shape[1], -1, np.int32)
    places[columns] = np.arange(len(columns))
    kept = places[entries.col] >= 0
    parts = entries.data[kept], (entries.row[kept], places[entries.col[kept]])
    return type(entries)(parts, shape=(X.shape[0], len(columns))).asformat(X.format)


def put_columns(X: Table, mask: Array, job: Job) -> Table:
    """An array or a CSC matrix with X's columns where the `mask` is set, and zeros elsewhere."""
    if X.shape[1] != mask.sum():
        raise ValueError(f"X has {X.shape[1]} columns, but {mask.sum()} were selected")
    if sparse.issparse(X):
        X, starts = canonical(X, job).tocsc(), np.r_[0, mask.cumsum()]
        return type(X)((X.data, X.indices, X.indptr[starts]), (X.shape[0], len(mask)), copy=True)
    is_polars = dependencies.is_polars_dataframe(X) and X.shape[1]
    values = (
        np.column_stack([own.expanded() for own in frame_cells(X)]) if is_polars else np.asarray(X)
    )
    wide = np.zeros((len(values), len(mask)), values.dtype)
    wide[:, mask] = values
    return wide


def take_csr_columns(X: Table, columns: Array, job: Job) -> Table:
    """Distinct `columns`, of a matrix with sound indices. Each row's entries keep their order."""
    entries = _featsel.find_columns(job, matrix_parts(X), columns.astype(np.uintp))
    found, counts = entries["places"], entries["counts"]
    places = np.empty(X.shape[1], X.indices.dtype)
    places[columns] = np.arange(len(columns))
    starts = np.concatenate([[0], counts.cumsum()]).astype(X.indptr.dtype)
    parts = X.data[found], places[X.indices[found]], starts
    return type(X)(parts, shape=(X.shape[0], len(columns)))


def as_dense(X: Table) -> Array:
    """X as an array. Call it only on a part that is small, or full."""
    return X.toarray() if sparse.issparse(X) else X


def find_gaps(X: Table) -> tuple[Array, Array, Array]:
    """The NaNs of a CSR matrix: their places among the stored values, rows and columns."""
    at = np.flatnonzero(np.isnan(X.data))
    return at, X.indptr.searchsorted(at, "right") - 1, X.indices[at]


def with_stored(X: Table, values: Array) -> Table:
    """A new array, CSR or CSC matrix like X, with `values` in place of those that it stores."""
    if isinstance(X, np.ndarray):
        return values.reshape(X.shape, order="C" if X.flags.c_contiguous else "F")
    return type(X)((values, X.indices.copy(), X.indptr.copy()), shape=X.shape)


def join_columns(parts: list[Table], stays_sparse: bool, job: Job) -> Table:
    """Arrays and sparse matrices side by side, as the core reads them."""
    if stays_sparse:
        return canonical(sparse.hstack([*map(sparse.csr_array, parts)], "csr"), job)
    return for_core(np.hstack([*map(as_dense, parts)]))
