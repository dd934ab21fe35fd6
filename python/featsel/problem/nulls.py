"""The one way to break the link between X and y: a shuffle that respects groups of rows."""

import numpy as np

from featsel.problem.folds import places_in_class
from featsel.runtime.types import Array


def shuffled_rows(count: int, groups: Array | None, rng: np.random.RandomState) -> Array:
    """For each row, the row whose values it takes.

    Rows of one group are alike, and must stay so. Each group therefore takes the rows of one
    other, in random order, and goes through them again if they are too few.
    """
    if groups is None:
        return rng.permutation(count)
    _, group_of, sizes = np.unique(groups, return_inverse=True, return_counts=True)
    donors = rng.permutation(len(sizes))[group_of]
    by_group, starts = np.argsort(group_of, kind="stable"), sizes.cumsum() - sizes
    turns = rng.randint(sizes)[donors] + places_in_class(group_of, rng)
    return by_group[starts[donors] + turns % sizes[donors]]
