"""The rounds of a backward elimination."""

from typing import Any, Literal, TypeAlias

import numpy as np

from featsel.numerics.scaled import Scaled, spread_of
from featsel.problem.data import Data
from featsel.runtime.memory import batches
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


def copies_of(keep: list[int], data: Data) -> Array:
    """The mask of the columns that repeat a kept one, in any unit."""
    copies = np.zeros(data.columns, bool)
    if not keep:
        return copies
    spread = spread_of(data)
    factors = spread.unit_variance(data.rows)
    originals = Scaled.of(data.take_columns(np.array(keep)), spread.mean[keep], factors[keep])
    for some in originals.blocks():
        kept = originals.take(some).dense()
        each = kept.shape[1] + len(data.stored) // data.columns
        for part in batches(data.columns, each, 1 << 22):
            Z = Scaled.of(data.take_columns(part), spread.mean[part], factors[part])
            copies[part] |= np.abs(Z.transposed_times(kept)).max(axis=1) >= (1 - 1e-9) * data.rows
    return copies
