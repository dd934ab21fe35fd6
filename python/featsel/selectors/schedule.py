"""The rounds of a backward elimination."""

from typing import Any, Literal, TypeAlias

import numpy as np

from featsel.runtime.parameters import Count, Fraction
from featsel.runtime.records import Schedule
from featsel.runtime.types import Array

Step: TypeAlias = Count | Fraction | Literal["halving"]


def schedule(step: Any, left_out: Array, keep: list[int], least: int = 1) -> Schedule:
    """The columns in the mask `left_out` take no part, unless they are kept."""
    taking_part = ~left_out
    taking_part[keep] = True
    if not taking_part.any():
        taking_part[0] = True  # A round needs a column.
    sizes, least = [int(taking_part.sum())], max(least, len(keep))
    while (size := sizes[-1]) > least:
        if step == "halving":
            sizes.append(max(least, 1 << ((size - 1).bit_length() - 1)))
        else:
            sizes.append(max(least, size - max(1, int(step if step >= 1 else step * size + 1e-9))))
    return Schedule(np.flatnonzero(taking_part).astype(np.uintp), keep, sizes)
