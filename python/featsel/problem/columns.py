"""Columns as users name them."""

from collections.abc import Collection, Hashable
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


def column_places(columns: Any, parameter: str, count: int, names: Array | None) -> list[int]:
    """As `column_mask`, but ascending indices."""
    if columns is None:
        return []
    return np.flatnonzero(column_mask(columns, parameter, count, names)).tolist()


def column_mask(columns: Any, parameter: str, count: int, names: Array | None) -> Array:
    """The mask of the `columns` that a `parameter` gives by name, by index or as a mask."""
    wanted = as_list(columns)
    if wanted and all(isinstance(item, bool | np.bool_) for item in wanted):
        if len(wanted) != count:
            raise ValueError(f"{parameter} is a mask of {len(wanted)}, but X has {count} columns")
        index = list(columns.index) if hasattr(columns, "iloc") else None
        if index is None or names is None or index == list(names) or set(index) != set(names):
            return np.array(wanted)
        chosen = {label for label, is_chosen in zip(index, wanted, strict=True) if is_chosen}
        return np.array([name in chosen for name in names])
    mask = np.zeros(count, bool)
    labels = {item for item in wanted if isinstance(item, Hashable) and not _is_position(item)}
    places = _places(labels, names) if labels and names is not None else {}
    for item in wanted:
        if _is_position(item) and -count <= item < count:
            mask[int(item)] = True
        elif isinstance(item, Hashable) and item in places:
            mask[places[item]] = True
        else:
            raise ValueError(f"{parameter} has {_unknown(item, count, names)}")
    return mask


def _is_position(item: Any) -> bool:
    return isinstance(item, Integral)


def _places(labels: set[Any], names: Array) -> dict[Any, list[int]]:
    """Where each of the `labels` stands. A name that is no string also goes by its text."""
    places: dict[Any, list[int]] = {}
    for place, name in enumerate(names):
        if (key := name if name in labels else str(name)) in labels:
            places.setdefault(key, []).append(place)
    return places


def _unknown(item: Any, count: int, names: Array | None) -> str:
    if names is None and isinstance(item, str):
        return f"the name {item!r}, but X has no column names"
    close = [] if names is None else get_close_matches(str(item), list(map(str, names)), 1)
    hint = f"; did you mean {close[0]!r}?" if close else ""
    if names is None or _is_position(item):
        return f"{item!r}, but an int is a position, and X has columns 0 to {count - 1}{hint}"
    return f"{item!r}, which is not a column of X{hint}"


def column_label(column: int, names: Array | None) -> str:
    return f"column {int(column) if names is None else names[column : column + 1].item()!r}"
