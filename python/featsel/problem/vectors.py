"""What comes with each row: y, a weight and a group."""

from typing import Any

import numpy as np
from narwhals import dependencies
from sklearn.utils import column_or_1d

from featsel.problem.cells import cells_of, is_series
from featsel.problem.containers import is_array_like
from featsel.problem.frames import frame_cells, is_frame
from featsel.problem.levels import number_levels
from featsel.runtime.types import Array, Table

# Weights multiply squares, so they have less room than the values.
MOST_WEIGHT = 1e20


def as_array(values: Any, name: str) -> Array:
    """A series, a frame, a list or an array, with None or NaN for each missing value."""
    if is_series(values):
        return cells_of(values).expanded()
    if is_frame(values):
        return np.column_stack([cells.expanded() for cells in frame_cells(values)])
    if not is_array_like(values):
        raise ValueError(
            f"{name} should be a 1d array with a value for each row, not {type(values).__name__}"
        )
    array = np.asarray(values)
    if isinstance(values, np.ma.MaskedArray) and np.ma.is_masked(values):
        return np.where(values.mask, np.array(None), array)
    is_mixed = isinstance(values, list | tuple) and len(set(map(type, values))) > 1
    # NaN among strings would become "nan".
    return np.asarray(values, dtype=object) if is_mixed and array.dtype.kind in "SU" else array


def is_category(values: Any) -> bool:
    return is_series(values) and cells_of(values).categories is not None


def as_vector(values: Any, name: str = "y") -> Array:
    array = as_array(values, name)
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name}")
    if array.ndim == 2 and array.shape[1] == 1:
        return column_or_1d(array, warn=True)
    if array.ndim != 1:
        raise ValueError(f"{name} should be a 1d array, got the shape {array.shape}")
    return array


def read_weights(sample_weight: Any, rows: int) -> Array:
    if sample_weight is None:
        return np.ones(rows)
    try:
        weights = as_array(sample_weight, "sample_weight").astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"sample_weight must hold a number for each row: {error}") from None
    if weights.shape != (rows,):
        raise ValueError(f"sample_weight has the shape {weights.shape}, but there are {rows} rows")
    if not (sound := (weights >= 0) & (weights < np.inf)).all():
        row = sound.argmin()
        raise ValueError(
            f"sample_weight must be finite and not negative; row {row} has {weights[row]}"
        )
    if not weights.any():
        raise ValueError("sample_weight is zero on every row")
    if not 1 / MOST_WEIGHT <= weights.max() <= MOST_WEIGHT:
        raise ValueError(f"sample_weight reaches {weights.max():g}; scale it to a mean of 1")
    return weights


def read_groups(groups: Any, rows: int) -> Array:
    """Each row's group as a number."""
    codes = number_levels(as_vector(groups, "groups"))[1]
    if len(codes) != rows:
        raise ValueError(f"X has {rows} rows, but groups has {len(codes)}")
    if codes.min() < 0:
        raise ValueError(f"groups has a missing value in row {codes.argmin()}")
    if not codes.any():
        raise ValueError("groups has one value, so no group can be held out")
    return codes


def require_same_order(X: Table, **vectors: Any) -> None:
    """Rows are paired by position. An index that says otherwise is most likely a mistake."""
    if (index := _index_of(X)) is None:
        return
    for name, values in vectors.items():
        other = _index_of(values)
        if other is None or len(other) != len(index) or index.equals(other):
            continue
        if other.nlevels == index.nlevels and other.isin(index).all() and index.isin(other).all():
            raise ValueError(
                f"the index of {name} holds the labels of X's index in another order. To pair the "
                f"rows by label, pass {name}.loc[X.index]; by position, {name}.to_numpy()"
            )


def _index_of(values: Any) -> Any:
    is_pandas = dependencies.is_pandas_dataframe(values) or dependencies.is_pandas_series(values)
    return values.index if is_pandas else None
