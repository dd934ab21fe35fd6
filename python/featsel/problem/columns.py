"""Columns as users name them."""

from collections.abc import Collection
from difflib import get_close_matches
from numbers import Integral
from typing import Annotated, Any, TypeAlias

import numpy as np

from featsel.runtime.parameters import Rule
from featsel.runtime.types import Array

_COLUMNS = Rule(
    "names, positions or a mask", lambda value: isinstance(value, Collection | Integral)
)
Columns: TypeAlias = Annotated[Collection[Any] | int, _COLUMNS] | None


def as_list(columns: Any) -> list[Any]:
    if columns is None:
        return []
    return [columns] if isinstance(columns, str | Integral) else list(columns)


def column_mask(columns: Any, parameter: str, count: int, names: Array | None) -> Array:
    """The mask of the `columns` that a `parameter` gives by name, by index or as a mask."""
    wanted = as_list(columns)
    if wanted and all(isinstance(item, bool | np.bool_) for item in wanted):
        if len(wanted) != count:
            raise ValueError(f"{parameter} is a mask of {len(wanted)}, but X has {count} columns")
        return np.array(wanted)
    mask = np.zeros(count, bool)
    index_of = {name: i for i, name in enumerate(names)} if wanted and names is not None else {}
    for item in wanted:
        if isinstance(item, Integral) and -count <= int(item) < count:
            mask[int(item)] = True
        elif not isinstance(item, str):
            raise ValueError(f"{parameter} has {item!r}, but X has columns 0 to {count - 1}")
        elif item in index_of:
            mask[index_of[item]] = True
        elif names is None:
            raise ValueError(f"{parameter} has the name {item!r}, but X has no column names")
        else:
            hint = "".join(f"; did you mean {n!r}?" for n in get_close_matches(item, index_of, 1))
            raise ValueError(f"{parameter} has {item!r}, which is not a column of X{hint}")
    return mask


def column_label(column: int, names: Array | None) -> str:
    return f"column {column}" if names is None else f"column {names[column]!r}"
