"""The rule that tells whether a y of whole numbers holds classes or a quantity."""

from typing import Literal

import numpy as np

from featsel.runtime.types import Array

Task = Literal["classification", "regression"]
# Up to this many values are always classes.
FEW_VALUES = 10


def task_of(values: Array, counts: Array) -> Task | None:
    """Of y's distinct numbers, ascending, and the rows that have each. None if it may be either.

    Label codes count up from about 0, and a quantity has rare values. A y that shows both signs,
    as counts do, or neither, is ambiguous.
    """
    if (np.rint(values) != values).any():
        return "regression"
    if len(values) <= FEW_VALUES:
        return "classification"
    thins_out = _largest_are_rare(counts) or _has_one_hump(counts)
    if _count_up(values):
        return None if thins_out else "classification"
    return "regression" if thins_out or 5 * np.sum(counts == 1) >= len(values) else None


def _count_up(values: Array) -> bool:
    """In equal steps from about 0. A fold may lack the first codes, and up to half of all."""
    steps = np.diff(values)
    step = steps.min()
    is_even = not (steps % step).any()
    return bool(is_even and abs(values[0]) <= 2 * step and steps.mean() <= 2 * step)


def _largest_are_rare(counts: Array) -> bool:
    """Classes that are numbered by size end in small ones too, but seldom in ones this small."""
    return bool(counts[-3:].mean() <= np.sqrt(counts.mean()))


def _has_one_hump(counts: Array) -> bool:
    """Whether the counts rise and fall smoothly. Those of unrelated classes would jump about."""
    roots = np.sqrt(counts)
    # The ratio of von Neumann (1941), which is 2 for numbers in random order.
    is_smooth = np.sum(np.diff(roots) ** 2) < 2 / 3 * len(roots) * roots.var()
    return bool(is_smooth and 2 * counts[0] < counts.max())
