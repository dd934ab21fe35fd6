"""The rule that tells whether a y of whole numbers holds classes or a quantity."""

from typing import Literal

import numpy as np

from featsel.runtime.types import Array

Task = Literal["classification", "regression"]
# Up to this many values are always classes.
FEW_VALUES = 10


def task_of(values: Array, counts: Array) -> Task | None:
    """Tells the task from y's distinct numbers, ascending, and their counts. None if in doubt.

    Label codes count up from about 0, and a quantity has rare values. A y that shows both signs,
    as counts do, or neither, is ambiguous.
    """
    if (np.rint(values) != values).any():
        return "regression"
    if len(values) <= FEW_VALUES:
        return "classification"
    thins_out, single = _largest_are_rare(counts) or _rise_smoothly(counts), np.mean(counts == 1)
    if _count_up(values):
        # A fold of small classes leaves some of them one row, but not half.
        return None if thins_out or single >= 1 / 2 else "classification"
    return "regression" if thins_out or single >= 1 / 5 else None


def may_be_some_codes(y: Array) -> bool:
    """Whether y could be a small sample of many label codes, whose least would lie near 0."""
    if (np.rint(y) != y).any():
        return False
    mean_step = np.ptp(y) / len(np.unique(y))
    return bool(-1 <= y.min() <= FEW_VALUES * mean_step)


def _count_up(values: Array) -> bool:
    """Whether they go in equal steps from about 0. A fold may lack up to half of the codes."""
    steps = np.diff(values)
    step = steps.min()
    is_even = not (steps % step).any()
    return bool(is_even and abs(values[0]) <= 2 * step and steps.mean() <= 2 * step)


def _largest_are_rare(counts: Array) -> bool:
    """A quantity's extremes occur once or twice, or among very many rows next to never."""
    largest, usual = counts[-2:].mean(), counts.mean()
    return bool(largest <= min(2, usual / 4) or largest <= usual / 50)


def _rise_smoothly(counts: Array) -> bool:
    """The sizes of classes jump about from one code to the next or, if sorted, only fall."""
    roots = np.sqrt(counts)
    # The ratio of von Neumann (1941), which is 2 for numbers in random order.
    is_smooth = np.sum(np.diff(roots) ** 2) < 2 / 3 * len(roots) * roots.var()
    rise = np.max(roots - np.minimum.accumulate(roots))
    return bool(is_smooth and rise > np.ptp(roots) / 2)
