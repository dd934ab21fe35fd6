"""Numbering the distinct values of labels and of nominal columns."""

from typing import Any

import numpy as np

from featsel.runtime.types import Array


def is_missing(value: Any) -> bool:
    """True for None, NaN, NaT and pandas' NA, whose comparisons have no truth value."""
    same = value == value
    return value is None or not (isinstance(same, bool | np.bool_) and same)


def number_levels(values: Array) -> tuple[Array, Array]:
    """The distinct values, sorted, and each value's place among them (-1 where it is missing)."""
    if values.dtype.kind == "T":  # numpy's search fails on its strings of any length.
        values = values.astype(object)
    if values.dtype == object:
        return _number_objects(values)
    if values.dtype.kind in "biu" and len(values):
        least = int(values.min())
        if int(values.max()) < min(least + 65_536 + 4 * len(values), 2**63):
            offsets = values.astype(np.intp) - least
            present = np.bincount(offsets) > 0
            levels = (present.nonzero()[0] + least).astype(values.dtype)
            return levels, (present.cumsum() - 1)[offsets]
    levels = np.unique(values)
    levels = levels[levels == levels]
    return levels, np.where(values == values, levels.searchsorted(values), -1)


def _number_objects(values: Array) -> tuple[Array, Array]:
    items = values.tolist()
    places = dict.fromkeys(items, -1)
    levels = [level for level in places if not is_missing(level)]
    try:
        levels.sort()
    except TypeError:
        levels.sort(key=lambda level: (type(level).__name__, str(level)))
    places.update(zip(levels, range(len(levels)), strict=True))
    codes = np.fromiter(map(places.__getitem__, items), np.intp, len(items))
    return np.fromiter(levels, object, len(levels)), codes
