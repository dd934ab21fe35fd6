"""From y as the user gives it to a `Target`."""

from typing import Any

import numpy as np

from featsel._featsel import LARGEST, SMALLEST
from featsel.problem.cells import Cells, cells_of, is_series
from featsel.problem.column_types import (
    BadColumn,
    as_floats,
    is_number,
    levels_of,
    read_column,
    spells_dates,
)
from featsel.problem.levels import is_missing, number_levels
from featsel.problem.target import Labels, Numbers, Target
from featsel.problem.task import FEW_VALUES, Task, task_of
from featsel.problem.text import Parsed
from featsel.problem.times import time_letter
from featsel.problem.vectors import as_array, as_vector, read_weights
from featsel.runtime.types import Array

MOST_CLASSES = 100_000
SET_TASK = "set task='classification' or, if the method takes a numeric y, task='regression'"


def read_target(
    y: Any,
    sample_weight: Any,
    rows: int,
    owner: str,
    task: Task | None = None,
    *,
    several: bool = False,
) -> Target:
    """Without a `task`, y's type and values tell it. `several` allows a column for each output."""
    if y is None:
        raise ValueError(f"{owner} requires y to be passed, but the target y is None")
    if is_series(y):
        cells = cells_of(y)
        y, task = cells.expanded(), task or (None if cells.categories is None else "classification")
    y = as_array(y, "y")
    if y.dtype.names:
        raise ValueError(
            f"y has the fields {', '.join(y.dtype.names)}, as a survival outcome does, but {owner} "
            "takes classes or a quantity; pass one field"
        )
    has_outputs = several and y.ndim == 2 and y.shape[1] > 1
    y = y if has_outputs else as_vector(y)
    if len(y) != rows:
        raise ValueError(f"X has {rows} rows, but y has {len(y)} (inconsistent numbers of samples)")
    if not rows:
        raise ValueError("y has 0 sample(s)")
    weights = read_weights(sample_weight, rows)
    try:
        if has_outputs:
            return Numbers(np.column_stack([_quantity(own) for own in y.T]), weights)
        return _one_output(y, weights, task)
    except BadColumn as error:
        raise ValueError(f"y {error}") from None


def read_labels(y: Any, rows: int, owner: str) -> Labels:
    """For what knows nothing but classes, and has no `task` to ask."""
    labels = read_target(y, None, rows, owner, "classification")
    assert isinstance(labels, Labels)
    labels.require_variety(owner)
    if labels.classes.dtype.kind == "f" and (np.rint(labels.classes) != labels.classes).any():
        raise ValueError(f"Unknown label type: y is continuous, but {owner} needs classes")
    return labels


def guess_task(classes: Array, counts: Array) -> Task:
    """Tells the task from y's distinct values and their counts, or refuses if in doubt."""
    if classes.dtype.kind in "iuf":
        if task := task_of(classes.astype(np.float64), counts):
            return task
        raise ValueError(
            f"y has {len(classes):,} whole values from {classes[0]:g} to {classes[-1]:g}, which "
            f"may be classes or a quantity: {SET_TASK}"
        )
    if isinstance(classes[0], tuple):
        raise ValueError(
            f"y holds tuples such as {classes[0]!r}, as a survival outcome does; pass one of their "
            "parts or, if they are classes, set task='classification'"
        )
    if len(classes) <= FEW_VALUES:
        return "classification"
    if time_letter(classes[0]):
        return "regression"
    if _spells_a_quantity(classes, counts):
        raise ValueError(
            f"y is text that looks like a quantity, such as {classes.tolist()[-1]!r}: {SET_TASK}"
        )
    if len(classes) > 2 * FEW_VALUES and counts.max() == 1:
        raise ValueError(
            f"every label of y is distinct, starting with {classes.tolist()[0]!r}: {SET_TASK}"
        )
    return "classification"


def _spells_a_quantity(classes: Array, counts: Array) -> bool:
    if spells_dates(classes.tolist()):
        return True
    parsed = Parsed.of(classes)
    if not parsed.census(counts).is_numeric:
        return False
    numbers, places = number_levels(parsed.numbers)
    if not len(numbers):  # As with a currency sign before each.
        return bool(2 * np.sum(counts == 1) > len(counts))
    return task_of(numbers, np.bincount(places + 1, counts)[1:]) == "regression"


def _one_output(y: Array, weights: Array, task: Task | None) -> Target:
    if y.dtype == object and all(is_number(label) or is_missing(label) for label in y):
        y = _as_numbers(y)
    if y.dtype.kind == "f":
        _refuse_gaps(y)
    has_fractions = y.dtype.kind == "f" and (np.rint(y) != y).any()
    if task == "regression" or (task is None and has_fractions):
        return Numbers(_quantity(y), weights)
    classes, codes = levels_of(Cells(y))
    _refuse_rows(codes < 0, "a missing label")
    labels = Labels.of(classes, codes, weights)
    # A row counts once here, so that survey weights do not hide the rare values.
    if task is None and guess_task(labels.classes, labels.carriers()) == "regression":
        return Numbers(_quantity(y), weights)
    if len(labels.classes) > MOST_CLASSES:
        raise ValueError(
            f"y has {len(labels.classes):,} classes, and the limit is {MOST_CLASSES:,}; if it is a "
            "quantity, set task='regression'"
        )
    return labels


def _as_numbers(y: Array) -> Array:
    """Python's numbers in the dtype that numpy gives them, and Decimals as floats."""
    plain = np.array([None if is_missing(label) else label for label in y])
    is_huge = plain.dtype == object and all(isinstance(label, int) for label in plain)
    return as_floats(plain) if plain.dtype == object and not is_huge else plain


def _quantity(y: Array) -> Array:
    values, found = read_column(Cells(y), None, is_typed=False)
    if found.kind == "nominal":
        raise ValueError(f"task='regression' needs a numeric y, not one that holds {y[0]!r}")
    values = values.astype(np.float64)
    _refuse_gaps(values)
    if (size := np.abs(values).max()) > LARGEST or 0 < size < SMALLEST:
        raise ValueError(f"y reaches {size:.2g} in size, which cannot be squared; rescale it")
    return values


def _refuse_gaps(y: Array) -> None:
    _refuse_rows(np.isnan(y), "a missing label (NaN)")
    _refuse_rows(np.isinf(y), "an infinity")


def _refuse_rows(rows: Array, problem: str) -> None:
    if rows.any():
        raise ValueError(f"y has {problem} in row {rows.argmax()}")
