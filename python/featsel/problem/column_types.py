"""What kind of values a column holds, and those values as floats."""

import re
from collections.abc import Hashable
from dataclasses import dataclass
from decimal import Decimal
from numbers import Real
from types import NoneType
from typing import Any, Literal

import numpy as np

from featsel.problem.cells import Cells
from featsel.problem.text import NUMERIC_GAPS, Parsed
from featsel.problem.times import ISO_DATE, seconds, seconds_of, time_letter
from featsel.runtime.types import Array
from featsel.stored import Stored

Kind = Literal["number", "date", "duration", "ordinal", "nominal"]
_GAPS = NUMERIC_GAPS | {"NAT"}
DIGITS = re.compile(r"\s*[+-]?\d+\s*")


@dataclass(frozen=True, eq=False)
class ColumnType(Stored):
    kind: Kind
    # The categories of an ordinal or nominal column, which reads as their places. A nominal
    # column of numbers has none, and stays as it is.
    levels: Array | None = None


NUMBER, NOMINAL = ColumnType("number"), ColumnType("nominal")
# By numpy's letter for each. A time of day is the duration since midnight.
TIMES = {"M": ColumnType("date"), "m": ColumnType("duration")}


class BadColumn(ValueError):
    """Its message says what is wrong, and follows the column's name."""

    advice = ""


class StrayWord(BadColumn):
    advice = (
        ". If that is a missing value, replace it by NaN; if the values are categories, list the "
        "column in `categorical`, or give it a category dtype"
    )


class OddCell(BadColumn, TypeError):
    """scikit-learn expects a TypeError for a cell such as a dict."""


def read_column(
    cells: Cells, known: ColumnType | None, *, is_typed: bool = True
) -> tuple[Array, ColumnType]:
    """The column as numbers with NaN for gaps, and its type, which must be any `known` one.

    In a table that `is_typed`, as a frame is, someone chose to store a column as text.
    """
    if cells.values.dtype.kind == "S":
        cells = Cells(np.strings.decode(cells.values, errors="replace"))
    values, kind = cells.values, known and known.kind
    if values.ndim != 1:
        raise BadColumn("holds several values in each cell; give each a column of its own")
    if values.dtype.kind == "c":
        raise BadColumn("holds complex numbers. Complex data not supported")
    if cells.categories is None:
        if values.dtype.kind in "biuf" and kind in (None, "number", "nominal"):
            return values, NOMINAL if kind == "nominal" else NUMBER
        if (own := TIMES.get(values.dtype.kind)) and kind in (None, own.kind):
            return seconds(values), own
        if kind in (None, "number") and _holds_plain_numbers(values):
            return as_floats(values), NUMBER
    levels, codes = levels_of(cells)
    counts = np.bincount(codes + 1, minlength=len(levels) + 1)[1:]
    known = known or _type_of(cells, levels, counts, is_typed)
    if known.kind == "nominal":
        return np.where(codes < 0, np.nan, codes), ColumnType("nominal", levels)
    numbers, strays = _numbers_of(levels, known)
    if strays.any():
        row = int(np.append(strays, False)[codes].argmax())
        raise _stray(levels.tolist()[codes[row]], row, known, is_new=kind is None)
    return np.append(numbers, np.nan)[codes], known


def levels_of(cells: Cells) -> tuple[Array, Array]:
    try:
        return cells.levels()
    except TypeError:
        items = cells.expanded().tolist()
        row = next((at for at, item in enumerate(items) if not isinstance(item, Hashable)), 0)
        raise OddCell(
            f"holds a {type(items[row]).__name__} in row {row}, but each cell of the argument must "
            "be a string, a date or a number"
        ) from None


def is_number(value: Any) -> bool:
    return isinstance(value, Real | Decimal | np.bool_) and not isinstance(value, np.timedelta64)


def as_floats(values: Array) -> Array:
    """Python's numbers as floats, with NaN for None."""
    try:
        return values.astype(np.float64)
    except OverflowError:
        raise BadColumn("holds a number that is too large for a float") from None


def _holds_plain_numbers(values: Array) -> bool:
    """A quick way past the distinct values, of which a column of numbers has many."""
    plain = {float, int, bool, Decimal, np.float64, NoneType}
    return values.dtype == object and all(type(value) in plain for value in values)


def _type_of(cells: Cells, levels: Array, counts: Array, is_typed: bool) -> ColumnType:
    if cells.categories is not None:
        return ColumnType("ordinal", cells.categories) if cells.ordered else NOMINAL
    items = levels.tolist()
    types = {type(item): item for item in items}.values()
    if times := [letter for item in types if (letter := time_letter(item))]:
        return TIMES[min(times)]
    if all(map(is_number, types)):
        return NUMBER
    if any(isinstance(item, complex) for item in types):
        raise BadColumn("holds complex numbers. Complex data not supported")
    if spells_dates(items):
        return TIMES["M"]
    # Text that is all digits is how people keep postcodes and ids from being summed.
    if is_typed and all(isinstance(item, str) and DIGITS.fullmatch(item) for item in items):
        return NOMINAL
    return NUMBER if Parsed.of(levels).census(counts).is_numeric else NOMINAL


def _is_gap(item: Any) -> bool:
    return isinstance(item, str) and item.strip().upper() in _GAPS


def spells_dates(items: list[Any]) -> bool:
    """Whether most of these distinct values, gaps aside, are ISO 8601 dates."""
    dates = sum(isinstance(item, str) and ISO_DATE.fullmatch(item) is not None for item in items)
    return dates > 0 and 2 * dates > sum(not _is_gap(item) for item in items)


def _numbers_of(levels: Array, known: ColumnType) -> tuple[Array, Array]:
    """Each level as a float, and the mask of those that a column of this type cannot hold."""
    items = list(levels)
    if known.levels is not None:
        place_of = {level: place for place, level in enumerate(known.levels)}
        numbers = np.array([place_of.get(item, np.nan) for item in items], np.float64)
        return numbers, np.isnan(numbers)
    if known.kind != "number":
        numbers = np.array([*map(seconds_of, items)], np.float64)
        is_duration = np.array([time_letter(item) == "m" for item in items], bool)
        numbers[is_duration != (known.kind == "duration")] = np.nan
    else:
        numbers, is_plain = np.empty(len(items)), np.array([*map(is_number, items)], bool)
        numbers[is_plain] = as_floats(levels[is_plain])
        numbers[~is_plain] = Parsed.of(levels[~is_plain]).numbers
    return numbers, np.isnan(numbers) & ~np.array([*map(_is_gap, items)], bool)


def _stray(value: Any, row: int, known: ColumnType, *, is_new: bool) -> BadColumn:
    held = "other categories" if known.kind == "ordinal" else f"{known.kind}s"
    if is_new:
        return StrayWord(f"holds {held}, but row {row} has {value!r}")
    return BadColumn(f"held {held} in fit, but row {row} has {value!r}")
