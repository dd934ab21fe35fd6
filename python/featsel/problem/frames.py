"""Data frames: their numbers as one matrix, and taking their columns."""

from numbers import Number
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from featsel.problem.levels import as_floats, is_missing, nominal_codes
from featsel.runtime.types import Array, Table


def is_frame(X: Table) -> bool:
    return nw.dependencies.is_into_dataframe(X)


def frame_names(X: Table) -> Array | None:
    """As in scikit-learn, columns have names only if all of them are strings."""
    names = np.array(X.columns if _is_pandas(X) else _wrap(X).columns, dtype=object)
    return names if set(map(type, names)) == {str} else None


def take_frame_columns(X: Table, columns: Array) -> Table:
    return X.take(columns, axis=1) if _is_pandas(X) else _wrap(X)[:, columns].to_native()


def frame_values(X: Table) -> tuple[Table, Array]:
    """The frame as an array, or as CSC if it has sparse columns, and which columns are nominal."""
    plain, block = _plain_columns(X)
    nominal = np.zeros(len(plain), bool)
    if plain.all():
        return block, nominal

    frame, others, thin = _wrap(X), {}, {}
    for column in map(int, np.flatnonzero(~plain)):
        series = frame[:, column]
        array = series.to_native().array if _is_pandas(X) else None
        if getattr(array, "fill_value", None) == 0:
            thin[column] = array
        else:
            others[column], nominal[column] = _series_values(series)
    values = np.empty((len(frame), len(plain) - len(thin)), order="F")
    dense = np.setdiff1d(np.arange(len(plain)), list(thin))
    values[:, plain[dense]] = block
    for place, column_values in zip(dense.searchsorted(list(others)), others.values(), strict=True):
        values[:, place] = column_values
    if not thin:
        return values, nominal
    both = sparse.hstack([sparse.csc_array(values), _stack_sparse(list(thin.values()))], "csc")
    return both[:, np.argsort([*dense, *thin])], nominal


def _is_pandas(X: Table) -> bool:
    return nw.dependencies.is_pandas_dataframe(X)


def _wrap(X: Table) -> nw.DataFrame[Any]:
    return nw.from_native(X, eager_only=True)


def _plain_columns(X: Table) -> tuple[Array, Array]:
    """The columns that their library converts in one call, which matters on wide frames."""
    if _is_pandas(X):
        dtypes = X.dtypes.tolist()
        numeric = {d for d in set(dtypes) if isinstance(d, np.dtype) and d.kind in "biuf"}
        plain = np.array([dtype in numeric for dtype in dtypes], bool)
        part = X if plain.all() else X.iloc[:, plain]
        return plain, part.to_numpy(np.result_type(bool, *numeric))
    frame = _wrap(X)
    # narwhals takes long to translate a type, so polars is asked itself.
    dtypes = X.dtypes if nw.dependencies.is_polars_dataframe(X) else frame.schema.dtypes()
    plain = np.array([dtype.is_float() or dtype.is_integer() for dtype in dtypes], bool)
    if not plain.any():
        return plain, np.empty((len(frame), 0))
    return plain, (frame if plain.all() else frame[:, plain.nonzero()[0]]).to_numpy()


def _series_values(series: nw.Series[Any]) -> tuple[Array, bool]:
    """A column as floats, and whether they are the codes of a nominal one."""
    if series.dtype.is_temporal() or series.dtype.is_nested():
        raise ValueError(
            f"column {series.name!r} has the type {series.dtype}; convert it to numbers or drop it"
        )
    values = series.to_numpy()
    if isinstance(series.dtype, nw.Categorical | nw.Enum) or values.dtype.kind in "SUT":
        return nominal_codes(values), True
    if values.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: column {series.name!r}")
    if values.dtype != object or all(
        isinstance(v, Number | np.bool_) or is_missing(v) for v in values
    ):
        return as_floats(values), False
    return nominal_codes(values), True


def _stack_sparse(arrays: list[Any]) -> Table:
    starts = np.cumsum([0, *(array.npoints for array in arrays)])
    values = np.concatenate([array.sp_values for array in arrays])
    rows = np.concatenate([array.sp_index.indices for array in arrays])
    return sparse.csc_array((values, rows, starts), shape=(len(arrays[0]), len(arrays)))
