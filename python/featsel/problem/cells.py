"""One column of pandas, polars or Arrow as numpy arrays, with no type lost on the way."""

from typing import Any, NamedTuple

import numpy as np
from narwhals import dependencies

from featsel.problem.levels import number_levels
from featsel.runtime.types import Array


class Cells(NamedTuple):
    # With `categories`, each row's place among them, or -1 where it is missing.
    values: Array
    categories: Array | None = None
    ordered: bool = False

    def expanded(self) -> Array:
        """Each row's value, with None for a missing category."""
        if self.categories is None:
            return self.values
        if (self.values < 0).any():
            return np.append(self.categories.astype(object), np.array(None))[self.values]
        return self.categories[self.values]

    def levels(self) -> tuple[Array, Array]:
        """The distinct values that occur, sorted, and each row's place among them or -1."""
        if self.categories is None:
            return number_levels(self.values)
        used = np.bincount(self.values + 1, minlength=len(self.categories) + 1)[1:] > 0
        levels, codes = number_levels(self.categories[used])
        places = np.full(len(used) + 1, -1)
        places[:-1][used] = codes
        return levels, places[self.values]


def is_arrow(value: Any) -> bool:
    return type(value).__module__.startswith("pyarrow")


def is_series(value: Any) -> bool:
    is_pandas = type(value).__module__.startswith("pandas") and getattr(value, "ndim", 0) == 1
    is_arrow_array = is_arrow(value) and hasattr(value, "null_count")
    return is_pandas or is_arrow_array or dependencies.is_polars_series(value)


def cells_of(series: Any) -> Cells:
    if dependencies.is_polars_series(series):
        return _of_polars(series)
    return _of_arrow(series) if is_arrow(series) else _of_pandas(series)


def _of_pandas(series: Any) -> Cells:
    import pandas

    array, dtype = getattr(series, "array", series), series.dtype
    if isinstance(dtype, pandas.CategoricalDtype):
        codes = np.asarray(array.codes, np.intp)
        return Cells(codes, np.asarray(dtype.categories), bool(dtype.ordered))
    if isinstance(dtype, pandas.ArrowDtype):
        import pyarrow

        return _of_arrow(pyarrow.array(array))
    if isinstance(dtype, pandas.PeriodDtype):
        array = array.to_timestamp()
    if isinstance(dtype, pandas.DatetimeTZDtype):
        array = array.tz_convert(None)
    return Cells(np.asarray(array))


def _of_polars(series: Any) -> Cells:
    """Only through calls that need none of polars' threads, which a forked process lacks."""
    import polars

    dtype = series.dtype
    if dtype == polars.Enum:
        codes = np.nan_to_num(series.to_physical().to_numpy().astype(np.float64), nan=-1)
        return Cells(codes.astype(np.intp), dtype.categories.to_numpy(), ordered=True)
    if dtype == polars.Categorical:
        levels, codes = number_levels(series.to_numpy())
        return Cells(codes, levels)
    return Cells((series.cast(polars.Float64) if is_too_wide(dtype) else series).to_numpy())


def is_too_wide(dtype: Any) -> bool:
    """Whether a type of polars has numbers of 128 bits, which numpy lacks."""
    return dtype.is_decimal() or dtype.base_type().__name__.endswith("Int128")


def _of_arrow(array: Any) -> Cells:
    import pyarrow

    if not pyarrow.types.is_dictionary(array.type):
        return Cells(array.to_numpy(zero_copy_only=False))
    if isinstance(array, pyarrow.ChunkedArray):
        array = array.combine_chunks()
    codes = array.indices.cast("int64").fill_null(-1).to_numpy()
    categories = _of_arrow(array.dictionary).values
    if len(categories) and isinstance(categories[0], dict):  # Intervals, as from `pandas.cut`.
        categories = np.fromiter((tuple(own.values()) for own in categories), object)
    return Cells(codes, categories, array.type.ordered)
